"""What code adds under an answer so that the reader knows what it rests on."""

from collections.abc import Sequence

from agent.answering.answer import Answer
from agent.context.run_context import RunContext
from agent.records.claims import Claim, flagged
from agent.records.events import Gap
from agent.records.run import Run
from language.phrase import Phrase

NOTHING_READ = Phrase(
    en="Nothing could be read, so any text above is from the model's memory and may be wrong.",
    zh="没有读到任何资料，所以上面的内容只是模型凭记忆写的，可能有误。",
)
NOT_LOOKED_UP = Phrase(
    en="Nothing was looked up, so any facts here are from the model's memory.",
    zh="没有查阅任何资料，所以其中的事实都来自模型的记忆。",
)
NO_NOTES = Phrase(
    en="{why} Where notes are missing, the answer was written from the best passages.",
    zh="{why}缺少笔记的部分，是直接根据最相关的段落写的。",
)
NO_PRICE = Phrase(
    en="This model's price is unknown, so the spending cap could not be applied.",
    zh="不知道这个模型的价格，所以花费上限没有生效。",
)


def warnings_for(
    context: RunContext, answer: Answer, claims: Sequence[Claim]
) -> tuple[list[Gap], list[Phrase]]:
    """Return further gaps, and notes."""
    run, gaps, notes = context.run, [], []
    # A small model takes questions for drafts, and a limit may have come before the look-ups.
    is_draft = run.brief and run.brief.kind == "document"
    needs_no_facts = answer.is_chat or (is_draft and not context.model.profile("planner").is_small)
    needs_facts = run.allowance.spent or not needs_no_facts
    if _sought_in_vain(run, claims):
        gaps.append(Gap(why=NOTHING_READ))
    elif not run.sources and (flagged(claims) or (needs_facts and not run.files)):
        notes.append(NOT_LOOKED_UP)
    if faults := [r.fault for step in run.steps.values() for r in step.readings if r.fault]:
        notes.append(NO_NOTES.fill(why=faults[0]))
    if context.limits.max_cost and run.usage.cost is None:
        notes.append(NO_PRICE)
    return gaps, [*notes, *(result.caveat for result in run.results() if result.caveat)]


def _sought_in_vain(run: Run, claims: Sequence[Claim]) -> bool:
    if any(r.passages for r in run.results()) or any(c.verdict == "supported" for c in claims):
        return False
    if any(call.fault for call in run.calls.values()):
        return not (any(run.results()) or run.attachments) or bool(flagged(claims))
    if run.calls or not run.revisions or not run.steps:
        return False
    return run.revisions[0].by == "fallback" or bool(flagged(claims))
