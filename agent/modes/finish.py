"""The end of a run: write the answer, show it, and then have its sentences judged."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from agent.answering.answer import gaps_for_prompt, write_answer
from agent.answering.gaps import gaps_of
from agent.answering.salvage import salvage
from agent.answering.warnings import warnings_for
from agent.modes.contract import RunContext
from agent.records import events as e
from agent.records.claims import Claim, flagged
from agent.records.reply import Reply
from agent.verifying.batches import judge_all
from agent.verifying.check import Check
from agent.verifying.run_evidence import citable_sources, evidence_of
from agent.verifying.tidy import tidy
from language.phrase import Phrase

CUT = Phrase(
    en="The answer was cut off before its end. Ask for the rest.",
    zh="回答没有写完就被截断了。可以请它接着写。",
)
NOT_RECHECKED = Phrase(en="The thorough check did not finish. {why}", zh="仔细核对没有完成。{why}")
UNJUDGED = Phrase(
    en="Some sentences were not checked, and have no mark. {why}",
    zh="有些句子没有核对，所以没有标记。{why}",
)
SWITCHED_OFF = Phrase(en="Checking by a model is switched off.", zh="模型核对已关闭。")
UNFINISHED = Phrase(en="The check did not finish.", zh="核对没有完成。")

Remarks = Callable[[Sequence[Claim]], tuple[list[e.Gap], list[Phrase]]]


async def finish(context: RunContext, deadline: float, written: Reply | None = None) -> None:
    """End the run: with the model's answer, with the bare passages, or as failed."""
    journal, run = context.journal, context.journal.run
    write = partial(write_answer, run, context.model, context.toolset, deadline)
    gaps, notes = gaps_of(run), list(run.notes)
    reply = written or await write("answer", gaps=gaps_for_prompt(gaps))
    if isinstance(reply, Phrase):
        if not (found := salvage(run)):
            causes = dict.fromkeys([*(gap.why for gap in gaps[:1]), reply])
            journal.record(e.RunFailed(reason=Phrase.joined(list(causes))))
            return
        reply, gaps = Reply(text=found), [*gaps, e.Gap(why=reply)]
    if reply.cut:
        gaps.append(e.Gap(why=CUT))

    def remarks(claims: Sequence[Claim]) -> tuple[list[e.Gap], list[Phrase]]:
        more_gaps, more_notes = warnings_for(run, claims, bool(context.limits.max_cost))
        return list(dict.fromkeys(gaps + more_gaps)), list(dict.fromkeys(notes + more_notes))

    def check_of(text: str) -> Check:
        evidence = evidence_of(run, run.user_words, context.ranker)
        return Check(tidy(text, citable_sources(run)), evidence)

    check = await asyncio.to_thread(check_of, reply.text)
    await show_and_judge(context, check, remarks, deadline)
    text, claims = check.result()
    if run.start.thorough and run.sources and not reply.cut and flagged(claims):
        rewrite = await write("recheck", answer=text, doubted=flagged(claims))
        if isinstance(rewrite, Phrase) or rewrite.cut:
            notes.append(NOT_RECHECKED.fill(why=rewrite if isinstance(rewrite, Phrase) else CUT))
            _show(context, check, remarks, UNFINISHED)
        else:
            again = await asyncio.to_thread(check_of, rewrite.text)
            again.inherit(check)
            await show_and_judge(context, again, remarks, deadline)


async def show_and_judge(
    context: RunContext, check: Check, remarks: Remarks, deadline: float
) -> None:
    """Record the answer with code's verdicts, and again as each batch of judgements comes in."""
    show = partial(_show, context, check, remarks)
    show(UNFINISHED if context.judge else SWITCHED_OFF)
    if context.judge and check.undecided:
        show(await judge_all(check, context.judge, deadline, lambda: show(UNFINISHED)))


def _show(context: RunContext, check: Check, remarks: Remarks, why: Phrase | None) -> None:
    text, claims = check.result()
    gaps, notes = remarks(claims)
    context.journal.record(
        e.AnswerGiven(
            text=text,
            claims=claims,
            gaps=gaps,
            notes=notes,
            verbatim=check.verbatim,
            unjudged=UNJUDGED.fill(why=why) if check.undecided else None,
        )
    )
