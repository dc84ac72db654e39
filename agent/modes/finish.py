"""The end of a run: write the answer, show it, and have it judged, and mend what is caught."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from agent.answering.answer import write_answer
from agent.answering.correction import corrected, corrections_of
from agent.answering.coverage import CoverageCounter
from agent.answering.gaps import gaps_of
from agent.answering.warnings import warnings_for
from agent.answering.writer import Writer
from agent.modes.contract import RunParts
from agent.modes.judging import UNFINISHED, Remarks, judge_profile, show_and_judge, show_answer
from agent.records import events as e
from agent.records.claims import Claim, Correction, flagged
from agent.records.reply import Reply
from agent.verifying.batches import judge_all
from agent.verifying.check import Check
from agent.verifying.evidence import citable_sources, evidence_of
from agent.verifying.tidy import tidy
from language.phrase import Phrase

NOT_CORRECTED = Phrase(
    en="The flagged sentences could not be corrected. {why}", zh="没能更正被标出的句子。{why}"
)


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
    corrections: list[Correction] = []

    def remarks(check: Check, claims: Sequence[Claim]) -> Remarks:
        more_gaps, more_notes = warnings_for(context, answer, claims)
        more_notes += counts.notes(id_ for claim in claims for id_ in claim.sources)
        all_gaps = list(dict.fromkeys(gaps + more_gaps))
        all_notes = list(dict.fromkeys(notes + more_notes + check.notes))
        return Remarks(all_gaps, all_notes, counts.coverage(), answer.is_salvage, corrections)

    evidence = evidence_of(run, run.user_words, context.ranker)
    is_draft = run.brief is not None and run.brief.kind == "document"
    check_of = partial(
        Check,
        evidence=evidence,
        profile=judge_profile(parts),
        wanted=lambda statement: not answer.is_chat and (statement.cited or not is_draft),
        language=run.brief.language if run.brief else "",
    )
    check = await asyncio.to_thread(lambda: check_of(tidy(answer.text, citable_sources(run))))
    why = await show_and_judge(parts, check, partial(remarks, check), deadline)
    if not answer.is_salvage and (mended := await _mend(parts, writer, check, check_of)):
        if isinstance(mended, Phrase):
            notes.append(NOT_CORRECTED.fill(why=mended))
        else:
            check, corrections = mended
        show_answer(parts, check, partial(remarks, check), why or UNFINISHED)
    return None


async def _mend(
    parts: RunParts, writer: Writer, check: Check, check_of: Callable[[str], Check]
) -> tuple[Check, list[Correction]] | Phrase | None:
    """Give the writer one chance at what is proved wrong or, if thorough, at all that is flagged.

    A correction is judged before it is shown, and dropped unless it passes.
    """
    run, (text, claims) = parts.context.run, check.result(as_written=True)
    doubted = [c for c in flagged(claims) if c.quote or c.working or run.start.thorough]
    if not (doubted and (parts.judge or run.start.thorough)):
        return None
    offered = await corrections_of(writer, text, doubted)
    if isinstance(offered, Phrase) or not offered:
        return offered if isinstance(offered, Phrase) else None
    sources = citable_sources(run)
    offered = [c.model_copy(update={"after": tidy(c.after, sources)}) for c in offered]
    rewritten, places = corrected(text, offered)
    trial = await asyncio.to_thread(check_of, rewritten)
    trial.inherit(check)
    if parts.judge:
        await judge_all(trial, parts.judge, judge_profile(parts), writer.deadline)
    trial.decide_without_judge()
    judged, kept = trial.result(as_written=True)[1], []
    for correction, place in zip(offered, places, strict=True):
        verdicts = {claim.verdict for claim in judged if claim.end - 1 in place}
        if "unsupported" not in verdicts and ("supported" in verdicts or run.start.thorough):
            kept.append(correction)
    if not kept:
        return None
    final = await asyncio.to_thread(check_of, tidy(corrected(text, kept)[0], sources))
    final.inherit(check)
    final.inherit(trial)
    final.decide_without_judge()
    return final, kept
