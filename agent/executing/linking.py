"""Fills an action's references from findings or, failing those, by one small question."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from agent.context.model import Failure
from agent.context.run_context import RunContext
from agent.evidence.groups import step_evidence
from agent.evidence.packing import pack
from agent.models.shapes import NULL, TEXT, Keyed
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
Blanks = Keyed[str | float | list[str] | None]


async def filled_action(
    context: RunContext, step: Step, action: Action
) -> tuple[Action, dict[str, str]] | Phrase:
    """Return the action and what each reference stood for, or why one of them has no value."""
    run, tool = context.run, context.toolset.tools[action.tool]
    values: Values = {ITEM: [step.item]} if step.parent else {}
    needs = {run.steps[id_].parent or id_: run.steps[id_] for id_ in step.plan.depends_on}
    blanks = {}
    for id_ in filter(needs.__contains__, action.references(needs)):
        need, noted = needs[id_], _noted_values(run, step, id_, needs[id_])
        named = {
            ref
            for name in need.plan.find
            if f"{{{(ref := f'{id_}.{name}')}}}" in action.arguments_text
        }
        if noted and not named <= noted.keys():
            return NOT_FOUND.fill(title=need.title)
        if id_ not in noted and not (named and noted):
            blanks[id_] = need
        values |= noted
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
    context: RunContext, step: Step, action: Action, blanks: Mapping[str, Step]
) -> Values | Phrase:
    run, needs = context.run, list(blanks.values())
    addresses: Literal["all", "none"] = (
        "all" if context.toolset.tools[action.tool].opens else "none"
    )
    groups = [replace(step_evidence(run, need), addresses=addresses) for need in needs]

    def evidence(budget: int) -> str:
        # An open step may have written a whole text for this one; a search found a name.
        wanted = sum(budget if need.summary else min(TOKENS_A_BLANK, budget // 3) for need in needs)
        return pack(run, groups, min(budget, wanted))

    given = await context.model.ask(
        Blanks,
        "link",
        step_id=step.id,
        max_tokens=sum(1500 if need.summary else 100 for need in needs),
        narrow={need.id: {"anyOf": [TEXT, NULL]} for need in needs},
        evidence=evidence,
        arguments=f"{action.tool} {clip(action.arguments_text, 300)}",
        blanks=needs,
    )
    if isinstance(given, Failure):
        return given.reason if given.error else NOT_FOUND.fill(title=needs[0].title)
    values, is_search = {}, context.toolset.tools[action.tool].searches
    for id_, need in blanks.items():
        value = given.root.get(need.id)
        parts = value if isinstance(value, list) else [] if value is None else [value]
        text = ", ".join(
            f"{part:.15g}" if isinstance(part, float) else part for part in parts
        ).strip()
        if text in ("", f"{{{need.id}}}") or (is_search and not _was_read(run, need, text)):
            return NOT_FOUND.fill(title=need.title)
        values[id_] = [text]
    return values


def _was_read(run: Run, need: Step, value: str) -> bool:
    """A name to search for comes from the step's evidence, which "unknown" does not."""
    group, words = step_evidence(run, need, all_passages=True), set(terms(value))
    read = [group.heading, *(run.sources[id_].passages[at] for id_, at in group.passages)]
    return 2 * len(words.intersection(terms(" ".join(read)))) >= len(words)
