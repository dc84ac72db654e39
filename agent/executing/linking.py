"""Fills an action's references from findings or, failing those, by one small question."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

from agent.context.model import Failure
from agent.context.run_context import RunContext
from agent.evidence.groups import step_evidence
from agent.evidence.packing import pack
from agent.models.shapes import NULL, TEXT, Keyed
from agent.records.findings import by_name, name_key
from agent.records.plan import ITEM, Action
from agent.records.run import Run, Step
from agent.records.values import by_subject, findings_of, standing
from language.phrase import Phrase
from language.terms import terms
from language.tokens import clip

TOKENS_A_BLANK = 700
NOT_FOUND = Phrase(
    en="It needed a fact that the step “{title}” did not find.",
    zh="它需要的信息，在“{title}”这一步里没有找到。",
)

Values = dict[str, list[str]]  # by reference, such as "s1" and "s1.price"


class Blank(NamedTuple):
    """A reference that no finding fills, as the model is shown it."""

    id: str
    title: str
    need: Step


async def filled_action(
    context: RunContext, step: Step, action: Action
) -> tuple[Action, dict[str, str]] | Phrase:
    """Return the action and what each reference stood for, or why one of them has no value."""
    run, tool = context.run, context.toolset.tools[action.tool]
    values: Values = {ITEM: [step.item]} if step.parent else {}
    needs = {run.steps[id_].parent or id_: run.steps[id_] for id_ in step.plan.depends_on}
    blanks: dict[str, Blank] = {}
    for id_ in filter(needs.__contains__, action.references(needs)):
        need, fields = needs[id_], action.fields_of(id_)
        noted, sought = _noted_values(run, step, id_, need), by_name(need.plan.find)
        values |= noted
        for field in fields:
            name = sought.get(name_key(field))
            # Where there is just one value to be had, it hardly matters what it is called.
            is_the_one = len(fields) == 1 and (not noted or (not name and len(sought) < 2))
            suffix = f".{field}" if field and not is_the_one else ""
            if found := noted.get(f"{id_}.{name}" if name else id_ + suffix):
                values[id_ + suffix] = found
            elif name and noted:
                return NOT_FOUND.fill(title=need.title)
            else:
                blanks[id_ + suffix] = Blank(need.id + suffix, need.title, need)
    if blanks:
        if isinstance(given := await _ask_model(context, step, action, blanks), Phrase):
            return given
        values |= given
    # A search gets just one of several values, since a query for all of them finds none.
    texts = {ref: found[0] if tool.searches else ", ".join(found) for ref, found in values.items()}
    return action.filled({ref: tool.escape(text) for ref, text in texts.items()}, values), texts


def _noted_values(run: Run, step: Step, id_: str, need: Step) -> Values:
    """Return what `need` found or, if the step is done for one of its items, found of that item."""
    item = step.item if step.parent and run.steps[step.parent].plan.list_step == id_ else ""
    findings = [f for f in findings_of(run, need) if not item or f.item == item or need.parent]
    values: Values = {}
    for group in by_subject(findings):
        values.setdefault(f"{id_}.{group[0].field}", []).extend(
            f.value for f in standing(run, group)
        )
    first = f"{id_}.{need.plan.find[0]}" if need.plan.find else id_
    if own := [item] if item else values.get(first):
        values[id_] = values[first] = own
    return values


async def _ask_model(
    context: RunContext, step: Step, action: Action, blanks: Mapping[str, Blank]
) -> Values | Phrase:
    run, tool = context.run, context.toolset.tools[action.tool]
    needs = list({blank.need.id: blank.need for blank in blanks.values()}.values())
    addresses: Literal["all", "none"] = "all" if tool.opens else "none"
    groups = [replace(step_evidence(run, need), addresses=addresses) for need in needs]

    def evidence(budget: int) -> str:
        # An open step may have written a whole text for this one; a search found a name.
        wanted = sum(budget if need.summary else min(TOKENS_A_BLANK, budget // 3) for need in needs)
        return pack(run, groups, min(budget, wanted))

    given = await context.model.ask(
        Keyed[str | float | list[str] | None],
        "link",
        step_id=step.id,
        max_tokens=sum(1500 if blank.need.summary else 100 for blank in blanks.values()),
        narrow={blank.id: {"anyOf": [TEXT, NULL]} for blank in blanks.values()},
        evidence=evidence,
        arguments=f"{action.tool} {clip(action.arguments_text, 300)}",
        blanks=list(blanks.values()),
    )
    if isinstance(given, Failure):
        return given.reason if given.error else NOT_FOUND.fill(title=needs[0].title)
    values = {}
    for ref, (key, title, need) in blanks.items():
        value = given.root.get(key)
        parts = value if isinstance(value, list) else [] if value is None else [value]
        text = ", ".join(
            f"{part:.15g}" if isinstance(part, float) else part for part in parts
        ).strip()
        if text in ("", f"{{{key}}}") or (tool.searches and not _was_read(run, need, text)):
            return NOT_FOUND.fill(title=title)
        values[ref] = [text]
    return values


def _was_read(run: Run, need: Step, value: str) -> bool:
    """A name to search for comes from the step's evidence, which "unknown" does not."""
    group, words = step_evidence(run, need, all_passages=True), set(terms(value))
    read = [group.heading, *(run.sources[id_].passages[at] for id_, at in group.passages)]
    return 2 * len(words.intersection(terms(" ".join(read)))) >= len(words)
