"""The end of a run: write the answer, show it, and then have its sentences judged."""

import asyncio
from collections.abc import Sequence
from functools import partial

from agent.answering.answer import (
    ANSWER_TOKENS,
    Writer,
    gaps_for_prompt,
    may_become_more,
    more_needed,
)
from agent.answering.coverage import Counts
from agent.answering.gaps import gaps_of
from agent.answering.length import asked_length
from agent.answering.report import FEWEST_CALLS, USUAL_LENGTH, WORDS_A_SECTION, write_report
from agent.answering.salvage import salvage
from agent.answering.trips import trip_answer
from agent.answering.warnings import length_notes, warnings_for
from agent.evidence.groups import run_evidence
from agent.models.profile import BUILTIN_PROFILE
from agent.modes.contract import RunContext
from agent.modes.judging import UNFINISHED, Remarks, show_and_judge, show_answer
from agent.records import events as e
from agent.records.claims import Claim, flagged
from agent.records.reply import Reply
from agent.verifying.check import Check
from agent.verifying.run_evidence import citable_sources, evidence_of
from agent.verifying.tidy import tidy
from language.phrase import Phrase
from language.tokens import tokens

LONGEST_ANSWER = 4000  # tokens, which nearly every provider allows

NO_REPORT = Phrase(
    en="The limits left too few model calls for a full report, so this is a short answer.",
    zh="剩余的模型调用次数不够写完整的报告，所以这里只是简短的回答。",
)
CUT = Phrase(
    en="The answer was cut off before its end. Ask for the rest.",
    zh="回答没有写完就被截断了。可以请它接着写。",
)
NOT_RECHECKED = Phrase(en="The thorough check did not finish. {why}", zh="仔细核对没有完成。{why}")


async def finish(
    context: RunContext, deadline: float, written: Reply | None = None, may_need_more: bool = False
) -> None:
    """End the run: with the model's answer, with the bare findings, or as failed.

    With `may_need_more`, the model may ask for a further step instead, and the run goes on.
    """
    journal, run = context.journal, context.journal.run
    writer = Writer(run, context.model, context.toolset, deadline)
    gaps, notes = gaps_of(run), list(run.notes)
    reply: Reply | Phrase | None = written
    if run.start.depth == "deep" and any(result.passages for result in run.results()):
        reply = await _report(context, writer, gaps, notes) or written
    reply = reply or await _answer(context, writer, gaps + Counts(run, None).gaps(), may_need_more)
    if may_need_more and isinstance(reply, Reply) and (more := more_needed(reply.text)) is not None:
        journal.record(e.MoreNeeded(reason=more))
        return
    is_salvage = isinstance(reply, Phrase)
    if isinstance(reply, Phrase):
        has_better = run.earlier_result and not run.earlier_result.is_salvage
        if has_better or not (found := salvage(run)):
            causes = dict.fromkeys([*(gap.why for gap in gaps[:1]), reply])
            journal.record(e.RunFailed(reason=Phrase.joined(list(causes))))
            return
        reply, gaps = Reply(text=found), [*gaps, e.Gap(why=reply)]
    elif reply.cut:
        gaps.append(e.Gap(why=CUT))
    else:
        notes += length_notes(run, reply.text)

    counts = Counts(run, writer.shown)

    def remarks(check: Check, claims: Sequence[Claim]) -> Remarks:
        more_gaps, more_notes = warnings_for(run, claims, bool(context.limits.max_cost))
        more_notes += counts.notes(id_ for claim in claims for id_ in claim.sources)
        all_gaps = dict.fromkeys([*gaps, *counts.gaps(), *more_gaps])
        all_notes = dict.fromkeys(notes + more_notes + check.notes)
        return Remarks(list(all_gaps), list(all_notes), counts.coverage(), is_salvage)

    def check_of(text: str) -> Check:
        evidence = evidence_of(run, run.user_words, context.ranker)
        return Check(tidy(text, citable_sources(run)), evidence)

    check = await asyncio.to_thread(check_of, reply.text)
    await show_and_judge(context, check, partial(remarks, check), deadline)
    text, claims = check.result()
    if run.start.thorough and run.sources and not reply.cut and flagged(claims):
        rewrite = await writer.write(
            "recheck",
            run_evidence(run),
            max_tokens=max(ANSWER_TOKENS, tokens(text) + 200),
            answer=text,
            doubted=flagged(claims),
        )
        if isinstance(rewrite, Phrase) or rewrite.cut:
            notes.append(NOT_RECHECKED.fill(why=rewrite if isinstance(rewrite, Phrase) else CUT))
            show_answer(context, check, partial(remarks, check), UNFINISHED)
        else:
            again = await asyncio.to_thread(check_of, rewrite.text)
            again.inherit(check)
            await show_and_judge(context, again, partial(remarks, again), deadline)


async def _answer(
    context: RunContext, writer: Writer, gaps: Sequence[e.Gap], may_need_more: bool
) -> Reply | Phrase:
    run, length = writer.run, asked_length(writer.run)
    is_small = context.model.evidence_tokens("answer") <= BUILTIN_PROFILE.evidence_tokens
    if is_small and not length and (text := trip_answer(run)):
        return Reply(text=text)
    return await writer.write(
        "answer",
        run_evidence(run),
        lambda text: context.journal.draft("" if may_become_more(text) else text),
        min(max(ANSWER_TOKENS, length.reply_tokens if length else 0), LONGEST_ANSWER),
        gaps=gaps_for_prompt(gaps),
        length=length and length.for_prompt(run),
        may_need_more=may_need_more,
    )


async def _report(
    context: RunContext, writer: Writer, gaps: list[e.Gap], notes: list[Phrase]
) -> Reply | Phrase | None:
    """Return None where a plain answer is better. Adds to `gaps` and `notes`."""
    length = asked_length(writer.run) or USUAL_LENGTH
    if length.words < 2 * WORDS_A_SECTION:
        return None
    if context.model.calls_left() < FEWEST_CALLS:
        notes.append(NO_REPORT)
        return None
    if isinstance(
        report := await write_report(writer, length, gaps_for_prompt(gaps), context.journal.draft),
        Phrase,
    ):
        return report
    gaps += report[1]
    return report[0]
