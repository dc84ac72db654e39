"""What a step, a call or the conversation has to put in a prompt."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agent.evidence.notes import note_lines, quoted_passages
from agent.records.events import ConversationRecalled, PassageRef
from agent.records.run import Call, Run, Step
from agent.records.values import findings_of
from language.ranking import in_turn
from language.tokens import clip

PASSAGES_BESIDE = 2  # a step's findings, in case the reader took the wrong thing from them
SHOWN_AT_MOST = 2  # earlier attachments in a prompt: enough for two that are compared


@dataclass(frozen=True)
class EvidenceGroup:
    """Evidence that gets one share of the budget: a heading, findings, then passages."""

    heading: str
    passages: Sequence[PassageRef] = ()
    addresses: Literal["all", "snippets", "none"] = "snippets"  # a snippet's page may be read yet
    # "sites" names each source's site; "full" also marks every cut. A short budget gets "brief".
    detail: Literal["brief", "sites", "full"] = "full"
    with_links: bool = True  # there is no need to go on from what gave all that was sought
    topic: str = ""  # what was looked for, where the heading does not say
    best_last: bool = True  # next to the question: small models answer from what is nearest
    notes: Sequence[str] = ()  # lines of findings
    spans_a_document: bool = False  # its notes do
    lines: Sequence[str] = ()  # what was said: each gets its share, and keeps what suits the topic
    is_whole: bool = False  # its heading comes on top of the budget, up to twice as much


def call_evidence(run: Run, call: Call, heading: str = "") -> EvidenceGroup:
    if call.fault:
        return EvidenceGroup(f"{heading}FAILED: {call.fault.reason.en}")
    if not call.found:
        return EvidenceGroup(f"{heading}Not finished.")
    findings = [finding for reading in call.readings for finding in reading.findings]
    missing = [name for name in call.find if name not in {f.field for f in findings}]
    is_complete = bool(findings) and not missing
    return EvidenceGroup(
        f"{heading}{call.found.text}{_not_found(missing if call.readings else [])}".strip(),
        quoted_passages(run, findings) if is_complete else call.found.passages,
        topic=call.action.words,
        notes=note_lines(run, findings),
        spans_a_document=any(reading.is_part for reading in call.readings),
    )


def step_evidence(
    run: Run, step: Step, with_action: bool = False, all_passages: bool = False
) -> EvidenceGroup:
    """A step that found all it sought shows its findings, their passages, and few more."""
    title = step.title if step.blanks or step.parent else step.plan.title
    lines = [f"Step {step.id} ({step.status.upper() if step.reason else step.status}): {title}"]
    if (action := step.action) and (
        with_action or (not step.findings and action != step.plan.action)
    ):
        lines.append(f"{action.tool} {clip(action.arguments_text, 80)}")
    if not step.settled:
        plan = step.plan.model_dump(include={"find", "for_each", "without"}, exclude_defaults=True)
        lines += [f"depends_on: {', '.join(step.plan.depends_on)}"] * bool(step.plan.depends_on)
        lines += [f"{name}: {json.dumps(v, ensure_ascii=False)}" for name, v in plan.items()]
    lines += [step.reason.en] if step.reason else []
    workers = [worker for worker in run.children(step) or [step] if not worker.is_left_out]
    lines += filter(None, (_outcome(worker) for worker in workers))
    findings = findings_of(run, step)
    orders = [order for worker in workers for order in _passages(run, worker, all_passages)]
    return EvidenceGroup(
        "\n".join(lines),
        in_turn(orders),
        with_links=not all(worker.findings and not worker.missing for worker in workers),
        notes=note_lines(run, findings),
        spans_a_document=any(reading.is_part for reading in step.readings),
    )


def _outcome(step: Step) -> str:
    """Return what the step and its tools said, and what it did not find."""
    said = [step.summary, *(call.found.text for call in step.calls if call.found)]
    if step.parent and step.reason:
        said = [f"{step.status.upper()}: {step.reason.en}"]
    text = "\n".join(filter(None, said))
    if step.status == "done" and step.findings:
        text += _not_found(step.missing)
    return f"{step.item}: {text.strip()}" if step.parent and text else text.strip()


def _passages(run: Run, step: Step, everything: bool) -> list[Sequence[PassageRef]]:
    quoted = quoted_passages(run, step.findings)
    if step.plan.find and not (step.missing or everything):
        best = [] if step.parent or not step.calls else step.calls[0].passages[:PASSAGES_BESIDE]
        return [[*quoted, *best]]
    return [quoted, *(call.passages for call in step.calls)]


def _not_found(names: Sequence[str]) -> str:
    return f"\nNo note was taken of: {', '.join(names)}" if names else ""


def conversation_evidence(run: Run) -> list[EvidenceGroup]:
    """Return the earlier turns, and what was read for them."""
    if not (recalled := run.recalled) or not recalled.exchanges:
        return []
    groups = _turns(recalled, run.goal)
    if rows := recalled.table_items:
        heading = f'Your last table has {len(rows)} rows. To add a column, use "for_each": "table".'
        groups.append(EvidenceGroup(heading))
    places = {item: place for place, item in enumerate(recalled.relevant_items)}
    findings = sorted(run.inherited_findings, key=lambda f: places.get(f.item, len(places)))
    notes = note_lines(run, findings)
    if notes or recalled.passages:
        heading = "Already read in this conversation:"
        groups.append(EvidenceGroup(heading, recalled.passages, notes=notes))
    remade = {(a.kind, a.name) for result in run.results() for a in result.attachments}
    shown = {(a.kind, a.name): a.data.get("for_model") for a in recalled.attachments if a.markdown}
    texts = [str(text) for key, text in shown.items() if text and key not in remade]
    return groups + [EvidenceGroup(text, is_whole=True) for text in texts[-SHOWN_AT_MOST:]]


def _turns(recalled: ConversationRecalled, goal: str) -> list[EvidenceGroup]:
    """All that the user said, since any of it may still hold; and the answers that may matter."""
    turns = dict(enumerate(recalled.exchanges, 1))
    answered = sorted({1, *(place + 1 for place in recalled.relevant), len(turns)})
    groups = []
    if others := [f"{number}. {x.goal}" for number, x in turns.items() if number not in answered]:
        heading = "The user's other earlier questions. read_earlier gives the answer to one:"
        groups.append(EvidenceGroup(heading, topic=goal, lines=others))
    for number in answered:
        name = "Previous question" if number == len(turns) else f"Earlier question {number}"
        lines = [f"{name}: {turns[number].goal}", f"Your answer: {turns[number].answer}"]
        groups.append(EvidenceGroup("", topic=goal, lines=lines))
    told = [f"- {words}" for x in turns.values() for words in (*x.asked, *x.added)]
    told += [f"- Leave out: {title}" for x in turns.values() for title in x.removed]
    if told:
        heading = "The user has also told you:"
        groups.append(EvidenceGroup(heading, topic=goal, lines=list(dict.fromkeys(told))))
    return groups


def evidence_by_step(run: Run, all_passages: bool = False) -> dict[str, EvidenceGroup]:
    """Return what each step found or, without a plan, each tool call."""
    if not run.has_plan:
        calls = run.calls.values()
        return {c.id: call_evidence(run, c, f"Step {c.id}: {c.label.en}\n") for c in calls}
    # Failures have a list of their own; told twice, a small model just recites them.
    wanted = (step for step in run.research if not step.is_left_out)
    useful = (s for s in wanted if not s.reason or s.children or any(c.found for c in s.calls))
    return {step.id: step_evidence(run, step, all_passages=all_passages) for step in useful}


def run_evidence(run: Run) -> list[EvidenceGroup]:
    """Return all that the answer can draw on."""
    return [*conversation_evidence(run), *evidence_by_step(run).values()]
