"""The end of a run: write the answer, show it, and then have its sentences judged."""

import asyncio
from collections.abc import Sequence
from functools import partial

from agent.answering.answer import corrected, write_answer
from agent.answering.coverage import CoverageCounter
from agent.answering.gaps import gaps_of
from agent.answering.warnings import warnings_for
from agent.answering.writer import Writer
from agent.modes.contract import RunParts
from agent.modes.judging import UNFINISHED, Remarks, show_and_judge, show_answer
from agent.records import events as e
from agent.records.claims import Claim, flagged
from agent.records.reply import Reply
from agent.verifying.check import Check
from agent.verifying.run_evidence import citable_sources, evidence_of
from agent.verifying.tidy import tidy
from language.phrase import Phrase

NOT_RECHECKED = Phrase(en="The thorough check did not finish. {why}", zh="仔细核对没有完成。{why}")


async def finish(
    parts: RunParts, deadline: float, last_turn: Reply | None = None, may_revise: bool = False
) -> None:
    """End the run: with the model's answer, with the bare findings, or as failed.

    With `may_revise`, the writer may ask for further steps instead, and the run goes on.
    """
    context, run, tools = parts.context, parts.context.run, parts.context.toolset.tools
    writer, setbacks = Writer(context, deadline), gaps_of(run, tools)
    answer = await write_answer(
        writer, setbacks + CoverageCounter(run, None).gaps(), last_turn, may_revise
    )
    if isinstance(answer, e.MoreNeeded):
        return context.journal.record(answer)
    if isinstance(answer, Phrase):
        causes = dict.fromkeys([*(gap.why for gap in setbacks[:1]), answer])
        return context.journal.record(e.RunFailed(reason=Phrase.joined(list(causes))))
    counts, notes = CoverageCounter(run, writer.shown), [*run.notes, *answer.notes]
    gaps = [*gaps_of(run, tools, answer.missing), *answer.gaps, *counts.gaps()]

    def remarks(check: Check, claims: Sequence[Claim]) -> Remarks:
        more_gaps, more_notes = warnings_for(run, answer, claims, bool(context.limits.max_cost))
        more_notes += counts.notes(id_ for claim in claims for id_ in claim.sources)
        all_gaps = dict.fromkeys(gaps + more_gaps)
        all_notes = dict.fromkeys(notes + more_notes + check.notes)
        return Remarks(list(all_gaps), list(all_notes), counts.coverage(), answer.is_salvage)

    def check_of(text: str) -> Check:
        evidence = evidence_of(run, run.user_words, context.ranker)
        return Check(
            tidy(text, citable_sources(run)), evidence, only=set() if answer.is_chat else None
        )

    check = await asyncio.to_thread(check_of, answer.text)
    await show_and_judge(parts, check, partial(remarks, check), deadline)
    text, claims = check.result()
    if run.start.thorough and run.sources and not answer.gaps and flagged(claims):
        if isinstance(rewritten := await corrected(writer, text, flagged(claims)), Phrase):
            notes.append(NOT_RECHECKED.fill(why=rewritten))
            show_answer(parts, check, partial(remarks, check), UNFINISHED)
        else:
            again = await asyncio.to_thread(check_of, rewritten)
            again.inherit(check)
            await show_and_judge(parts, again, partial(remarks, again), deadline)
    return None
