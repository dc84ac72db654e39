"""A run as JSON: the public form that `--json` prints, and that import reads back."""

import json
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from agent.evidence.age import age_warning
from agent.evidence.groups import EvidenceGroup, call_evidence, step_evidence
from agent.evidence.notes import note_lines
from agent.evidence.packing import pack
from agent.export.tables import table_json
from agent.records import events as e
from agent.records.changes import Change, changes_of
from agent.records.findings import Conflict, Finding
from agent.records.fold import apply, fold
from agent.records.plan import PlanStep
from agent.records.run import Call, Run, Source, Step, Usage
from agent.records.tables import tables_of
from agent.records.validation import shape_faults
from agent.records.values import findings_of
from language.phrase import Phrase, PlainError

FORMAT = 1
STEP_EVIDENCE_TOKENS = 3000
CLAIM_FIELDS = {"text", "sources", "verdict", "reason", "quote", "passage", "missing", "working"}
CLAIM_FIELDS |= {"basis", "elsewhere"}

NOT_A_RUN = Phrase(
    en="That file is not a run exported by Plainplan. Choose one saved with Export → JSON.",
    zh="这个文件不是 Plainplan 导出的任务。请选择通过“导出 → JSON”保存的文件。",
)
NEWER_RUN = Phrase(
    en="That run was exported by a newer Plainplan. Upgrade to import it.",
    zh="这个任务由更新版本的 Plainplan 导出。请升级后再导入。",
)


def report(run: Run) -> dict[str, Any]:
    """Return the run's public form. Without a plan, each tool call is listed as a step."""
    language, claims = run.language, run.result.claims if run.result else []
    unjudged = run.result.unjudged if run.result else None
    if not run.has_plan:
        steps = [_call(run, call) for call in run.calls.values()]
    else:
        steps = [_step(run, step) for step in run.steps.values()]
    return {
        "format": FORMAT,
        "id": run.id,
        "goal": run.goal,
        "mode": run.mode,
        "status": run.status,
        "answer": run.answer,
        "error": run.failure and run.failure.say(language),
        "questions": [c.question.text.say(language) for c in run.asking if c.question],
        "steps": steps,
        "revisions": [
            {"reason": r.reason, "steps": [_planned(step) for step in r.steps]}
            for r in run.revisions
        ],
        "sources": [_source(run, source) for source in run.own_sources],
        "claims": [c.model_dump(include=CLAIM_FIELDS) for c in claims],
        "corrections": [
            {"before": c.before.model_dump(include=CLAIM_FIELDS), "after": c.after}
            for c in (run.result.corrections if run.result else [])
        ],
        "findings": [_finding(finding) for finding in run.findings],
        "tables": [table_json(table) for table in tables_of(run)],
        "conflicts": [_conflict(c) for c in (run.result.conflicts if run.result else [])],
        "coverage": [count.model_dump() for count in (run.result.coverage if run.result else [])],
        "brief": run.brief and run.brief.model_dump(),
        "depth": run.start.depth,
        "no_web": run.no_web,
        "refreshes": run.start.refreshes,
        "changes": [_change(c) for c in changes_of(run)] if run.start.refreshes else [],
        "unjudged": unjudged and unjudged.say(language),
        "files": [{"name": file.name, "path": file.path} for file in run.files],
        "attachments": [{"kind": a.kind, "data": a.data} for a in run.attachments],
        "events": [event.model_dump(mode="json") for event in run.events],
        "usage": _usage(run.usage) | {"seconds": round(run.seconds, 2)},
    }


def to_json(run: Run) -> str:
    return json.dumps(report(run), ensure_ascii=False, indent=2)


def from_json(data: bytes) -> Run:
    """Only the events are read; all else follows from them."""
    try:
        value = json.loads(data)
        if value["format"] > FORMAT:
            raise PlainError(NEWER_RUN)
        run = fold(str(value["id"]), [e.EVENT.validate_python(event) for event in value["events"]])
        run.no_web = bool(value.get("no_web"))
        report(run)  # events that point at nothing fail here rather than on the page
    except (ValueError, ValidationError, LookupError, TypeError, RecursionError) as error:
        raise PlainError(NOT_A_RUN) from error
    if any(shape_faults(revision.steps) for revision in run.revisions):
        raise PlainError(NOT_A_RUN)
    named = [*run.findings, *run.inherited_findings]
    named += [r.finding for c in (run.result.conflicts if run.result else []) for r in c.rivals]
    if any(finding.source not in run.sources for finding in named):
        raise PlainError(NOT_A_RUN)
    apply(run, [] if run.imported and run.status != "running" else [e.RunImported()])
    return run


def _planned(step: PlanStep) -> dict[str, Any]:
    unused = {name for name in ("find", "for_each", "section") if not getattr(step, name)}
    return step.model_dump(exclude={"replaces", *unused})


def _finding(finding: Finding) -> dict[str, Any]:
    return finding.model_dump(exclude={"verdict", "reason", *["place"] * (not finding.place)}) | {
        "item": finding.item or None
    }


def _conflict(conflict: Conflict) -> dict[str, Any]:
    values = [
        _finding(rival.finding) | {"published": rival.published and rival.published.isoformat()}
        for rival in conflict.rivals
    ]
    return {"values": values, "why": conflict.why}


def _change(change: Change) -> dict[str, Any]:
    return {
        "item": change.subject.item or None,
        "field": change.subject.field,
        "before": [finding.value for finding in change.before],
        "after": [finding.value for finding in change.after],
        "checked": change.checked,
    }


def _step(run: Run, step: Step) -> dict[str, Any]:
    words = "\n".join([step.summary, *(c.found.text for c in step.calls if c.found)]).strip()
    evidence = _in_words(
        run,
        EvidenceGroup(
            words, step_evidence(run, step).passages, notes=note_lines(run, findings_of(run, step))
        ),
    )
    return {
        "id": step.id,
        "title": step.title,
        "status": step.status,
        "depends_on": step.plan.depends_on,
        "action": step.action and step.action.model_dump(),
        "find": step.plan.find,
        "for_each": step.plan.for_each,
        "evidence": step.reason.say(run.language) if step.reason else evidence,
        "usage": _usage(step.usage),
    }


def _call(run: Run, call: Call) -> dict[str, Any]:
    language = run.language
    evidence = _in_words(run, call_evidence(run, call))
    return {
        "id": call.id,
        "title": call.label.say(language),
        "status": "skipped" if run.ended and not call.result else call.status,
        "depends_on": [],
        "action": call.action.model_dump(),
        "evidence": call.fault.reason.say(language) if call.fault else evidence,
    }


def _in_words(run: Run, group: EvidenceGroup) -> str:
    evidence = pack(run, [replace(group, best_last=False)], STEP_EVIDENCE_TOKENS)
    return evidence.replace("<quoted>", "").replace("</quoted>", "").strip()


def _source(run: Run, source: Source) -> dict[str, Any]:
    return {
        "id": source.id,
        "url": source.url,
        "title": source.title,
        "kind": source.kind,
        "published": source.published and source.published.isoformat(),
        "old": age_warning(run, source) is not None,
    }


def _usage(usage: Usage) -> dict[str, Any]:
    return {
        "model_calls": usage.model_calls,
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cost": usage.cost,
    }
