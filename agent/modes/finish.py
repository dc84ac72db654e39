"""The end of a run in any mode: write the answer, judge its sentences, and list what is missing."""

import asyncio
import re
from datetime import timedelta
from functools import partial

from agent.answering.answer import gaps_for_prompt, write_answer
from agent.answering.gaps import gaps_of
from agent.answering.salvage import salvage
from agent.answering.warnings import warnings_for
from agent.modes.contract import RunContext
from agent.records import events as e
from agent.records.claims import flagged
from agent.records.reply import Reply
from agent.records.run import Run
from agent.verifying.contract import CheckedAnswer, Citable, Judge
from language.phrase import Phrase

CUT = Phrase(
    en="The answer was cut off before its end. Ask for the rest.",
    zh="回答没有写完就被截断了。可以请它接着写。",
)
NOT_RECHECKED = Phrase(en="The thorough check did not finish. {why}", zh="仔细核对没有完成。{why}")


async def finish(context: RunContext, written: Reply | None, seconds: float) -> None:
    """End the run: with the model's answer, with the bare passages, or as failed."""
    journal, run = context.journal, context.journal.run
    deadline = asyncio.get_running_loop().time() + seconds
    write = partial(write_answer, run, context.model, context.toolset, deadline)
    gaps, notes = gaps_of(run), list(run.notes)
    reply = written or await write("answer", gaps=gaps_for_prompt(gaps))
    if isinstance(reply, Phrase):
        if not (found := salvage(run)):
            causes = dict.fromkeys([*(gap.why for gap in gaps[:1]), reply])
            journal.record(e.RunFailed(reason=Phrase.joined(list(causes))))
            return
        reply, gaps = Reply(text=found), [*gaps, e.Gap(why=reply)]
    checked = await _check(run, context.judge, reply.text)
    if reply.cut:
        gaps.append(e.Gap(why=CUT))
    elif run.start.thorough and run.sources and (doubted := flagged(checked.claims)):
        rewrite = await write("recheck", answer=checked.text, doubted=doubted)
        if isinstance(rewrite, Phrase) or rewrite.cut:
            notes.append(NOT_RECHECKED.fill(why=rewrite if isinstance(rewrite, Phrase) else CUT))
        else:
            checked = await _check(run, context.judge, rewrite.text)
    more_gaps, more_notes = warnings_for(run, checked.claims, bool(context.limits.max_cost))
    gaps, notes = list(dict.fromkeys(gaps + more_gaps)), list(dict.fromkeys(notes + more_notes))
    journal.record(e.AnswerGiven(text=checked.text, claims=checked.claims, gaps=gaps, notes=notes))


async def _check(run: Run, judge: Judge, text: str) -> CheckedAnswer:
    sources = [Citable(s.id, s.url, s.title, s.passages) for s in run.sources.values()]
    days = [f"{day:%A} {day}" for day in (run.today + timedelta(days=n) for n in range(3))]
    given = ["Plainplan", *days, *run.user_words, *(result.text for result in run.results())]
    text = re.sub(r"</?quoted>\n?", "", text)  # a small model copies the tags with the words
    return await asyncio.to_thread(judge, text, sources, given)
