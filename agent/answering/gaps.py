"""What a run failed to find out.

Code lists all that went wrong. The writer, who knows what the answer says, can clear a look-up
that proved needless, but never a limit, a refusal or something that was not made.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from agent.records.events import Gap
from agent.records.failures import not_found, recovered
from agent.records.findings import name_key
from agent.records.run import Call, Run, Step
from agent.records.wording import SECTION, gap_line, listed
from language.phrase import Phrase
from language.tokens import clip
from tools.contract import Tool

Tools = Mapping[str, Tool]
Found = set[tuple[str, str]]  # the keys of items and fields that have a value

LEFT_OUT = Phrase(
    en="{count} of {total} items were left out, as the limit is {limit}.",
    zh="共 {total} 项，其中 {count} 项没有处理，因为上限是 {limit} 项。",
)
MAY_BE_MORE = Phrase(
    en="The model ran out of room for its notes, so there may be more.",
    zh="模型没能把笔记写完，所以可能还有遗漏。",
)
SEE_THE_DRAFT = Phrase(
    en="It does not pass its checks yet. Its problems are listed with it.",
    zh="它还没有通过核对，问题都列在它的开头。",
)
NAMED_AT_MOST = 8

# Nobody can clear it; a look-up failed; the reader took no note, though the writer may see more.
Kind = Literal["firm", "failed", "unnoted"]


class Setback(NamedTuple):
    what: Phrase | None
    why: Phrase
    kind: Kind


def gaps_of(run: Run, tools: Tools, missing: str | None = None) -> list[Gap]:
    """`missing` is what the writer says that the answer lacks, if it has said."""
    standing = ("firm", "failed", "unnoted")[: 3 if missing is None else 2 if missing else 1]
    setbacks = [setback for setback in _setbacks(run, tools) if setback.kind in standing]
    told = {setback.why for setback in setbacks}
    gaps = [Gap(why=Phrase.verbatim(clip(missing, 150)))] if missing else []
    gaps += [Gap(what=what, why=why) for what, why, _ in setbacks]
    gaps += [Gap(why=limit) for limit in run.allowance.limits_reached if limit not in told]
    return list(dict.fromkeys(gaps))


def gaps_for_prompt(gaps: Sequence[Gap]) -> str:
    share = 400 // max(1, len(gaps))
    return "\n".join(filter(None, (clip(f"- {gap_line(gap).en}", share) for gap in gaps)))


def _setbacks(run: Run, tools: Tools) -> Iterator[Setback]:
    yield from (Setback(None, why, "firm") for why in run.start.refused)
    found = {finding.key[:2] for finding in run.findings}
    for step in run.planned:
        title = Phrase.verbatim(step.title)
        if step.skip_cause == "user" or (
            step.reason and run.has_plan and _replaced(run, step, tools)
        ):
            continue
        if step.plan.section and step.reason:
            yield Setback(SECTION.fill(title=step.title), step.reason, "firm")
        elif step.children:
            yield from _of_children(run, step, found, tools)
        elif run.has_plan and step.reason:
            yield _of_failure(step, step.reason, tools)._replace(what=title)
        else:
            yield from _within(run, step, found, tools)
        if any(r.cut for one in (step, *run.children(step)) for r in one.readings):
            yield Setback(title, MAY_BE_MORE, "firm")


def _of_failure(step: Step, reason: Phrase, tools: Tools) -> Setback:
    for call in step.calls:
        if call.fault and call.fault.reason == reason:
            return _of_call(call, reason, tools)
    is_unnoted = reason == not_found(step.missing)
    return Setback(
        None,
        reason,
        "firm" if step.skip_cause == "limit" else "unnoted" if is_unnoted else "failed",
    )


def _of_call(call: Call, reason: Phrase, tools: Tools) -> Setback:
    fault, tool = call.fault, tools.get(call.action.tool)
    if fault and fault.attachment and fault.attachment.markdown:
        return Setback(call.label, SEE_THE_DRAFT, "firm")
    is_firm = (fault and fault.refused) or (tool and not tool.read_only)
    return Setback(call.label, reason, "firm" if is_firm else "failed")


def _within(run: Run, step: Step, found: Found, tools: Tools) -> Iterator[Setback]:
    """Yield the calls that failed, and what was sought in vain, in a step that went on."""
    failed = [c for c in step.calls if not (c.second_try or recovered(run, c, tools))]
    for setback in (_of_call(call, call.fault.reason, tools) for call in failed if call.fault):
        # What the step sought tells whether a failed look-up mattered.
        if setback.kind == "firm" or not (step.plan.find and step.findings):
            yield setback
    if step.reason and not any(c.fault and c.fault.reason == step.reason for c in failed):
        yield _of_failure(step, step.reason, tools)
    if any(call.found and call.found.text and not call.passages for call in step.calls):
        return  # a sum or a reply has nothing to quote, and is in the prompt as it is
    sought = {r.call_id: r for r in reversed(step.readings)}  # the first asks for every field
    heirs = [step, *(other for other in run.planned if other.plan.replaces == step.id)]
    own = {name_key(finding.field) for heir in heirs for finding in heir.findings}
    for call_id, reading in sought.items():
        item, readings = name_key(reading.item), (run.calls[call_id] if call_id else step).readings
        known = {field for about, field in found if about == item} if item else own
        fault = next((r.fault for r in readings if r.fault), None)
        missing = [field for field in reading.fields if name_key(field) not in known]
        if missing and (item or not fault):  # without notes the passages serve, but fill no cell
            what = run.calls[call_id].label if call_id else Phrase.verbatim(step.title)
            yield Setback(what, fault or not_found(missing), "failed" if fault else "unnoted")


def _of_children(run: Run, step: Step, found: Found, tools: Tools) -> Iterator[Setback]:
    """Items that lack the same thing share a line. An empty cell is plain to see, so it stays."""
    items: dict[tuple[Phrase, Kind], list[str]] = {}
    for child in run.children(step):
        names = {(name_key(child.item), name_key(name)) for name in child.plan.find}
        if child.skip_cause == "user" or (names and names <= found):
            continue
        own = (
            [_of_failure(child, child.reason, tools)]
            if child.reason
            else _within(run, child, found, tools)
        )
        for key in dict.fromkeys((why, kind) for _, why, kind in own):
            items.setdefault(key, []).append(child.item)
    for (why, kind), names_of_items in items.items():
        yield Setback(
            listed(names_of_items, NAMED_AT_MOST), why, "firm" if kind == "firm" else "failed"
        )
    if step.expansion and (count := step.expansion.left_out):
        limit = len(step.children)
        why = LEFT_OUT.fill(count=count, total=count + limit, limit=limit)
        yield Setback(Phrase.verbatim(step.title), why, "firm")


def _replaced(run: Run, step: Step, tools: Tools) -> bool:
    """Whether a later call, or a step that a revision put in its place, did what it failed to."""
    failed = [c for c in step.calls if c.fault and not (c.fault.misused or c.second_try)]
    if failed and all(recovered(run, call, tools) for call in failed):
        return True
    made = (c for c in step.calls if c.action.tool in tools and not tools[c.action.tool].read_only)
    if not all(recovered(run, call, tools) for call in made):
        return False  # whatever a later step found, the thing is not there
    born = {s.id: n for n, plan in reversed(list(enumerate(run.revisions))) for s in plan.steps}
    heirs = (o for o in run.planned if born[o.id] > born[step.id] and o.plan.replaces == step.id)
    return any(heir.status == "done" or _replaced(run, heir, tools) for heir in heirs)
