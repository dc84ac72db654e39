"""Writing the answer, checking its claims, and saying what is missing."""

import asyncio
import re
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from agent import events as e
from agent.answering.gaps import gaps_of
from agent.answering.salvage import salvage
from agent.claims.check import CheckedAnswer, check_answer
from agent.claims.verdict import Citable, Claim
from agent.evidence.blocks import Block, call_block, conversation_blocks, step_block
from agent.evidence.briefing import briefing
from agent.executing.loop import SAID_NOTHING
from agent.models.contract import ModelError, Reply, Request, UserText
from agent.run import WHOLE_GOAL, Run
from agent.wording import gap_line
from agent.work import OutOfAllowance, Work
from tools.phrase import Phrase
from tools.text.terms import terms
from tools.text.tokens import clip

ANSWER_TOKENS = 1500

CUT = Phrase(
    en="The answer was cut off before its end. Ask for the rest.",
    zh="回答没有写完就被截断了。可以请它接着写。",
)
TOO_SLOW = Phrase(
    en="The model did not write the answer in time. Try again, or choose a faster model.",
    zh="模型没能按时写出回答。请重试，或换一个更快的模型。",
)
NOTHING_READ = Phrase(
    en="Nothing could be read, so any text above is from the model's memory and may be wrong.",
    zh="没有读到任何资料，所以上面的内容只是模型凭记忆写的，可能有误。",
)
NOT_LOOKED_UP = Phrase(
    en="Nothing was looked up, so any facts here are from the model's memory.",
    zh="没有查阅任何资料，所以其中的事实都来自模型的记忆。",
)
NO_PRICE = Phrase(
    en="This model's price is unknown, so the spending cap could not be applied.",
    zh="不知道这个模型的价格，所以花费上限没有生效。",
)
NOT_RECHECKED = Phrase(en="The thorough check did not finish. {why}", zh="仔细核对没有完成。{why}")


async def answer(work: Work, seconds: float) -> None:
    """Always ends the run: with the model's answer, with the bare findings, or as failed."""
    run, deadline = work.run, asyncio.get_running_loop().time() + seconds
    gaps, notes = gaps_of(run), list(run.notes)
    reply = _last_word(run) or await _write(work, "answer", deadline, gaps=_listed(gaps))
    if isinstance(reply, Phrase):
        if not (found := salvage(run)):
            causes = dict.fromkeys([*(gap.why for gap in gaps[:1]), reply])
            return work.record(e.RunFailed(reason=Phrase.joined(list(causes))))
        reply, gaps = Reply(text=found), [*gaps, e.Gap(why=reply)]
    checked = await _check(work, reply.text)
    if reply.cut:
        gaps.append(e.Gap(why=CUT))
    elif run.start.thorough and run.sources and (doubted := _doubted(checked.claims)):
        rewrite = await _write(work, "recheck", deadline, answer=checked.text, doubted=doubted)
        if isinstance(rewrite, Phrase) or rewrite.cut:
            notes.append(NOT_RECHECKED.fill(why=rewrite if isinstance(rewrite, Phrase) else CUT))
        else:
            checked = await _check(work, rewrite.text)
    if _sought_in_vain(run, checked.claims):
        gaps.append(e.Gap(why=NOTHING_READ))
    elif not run.sources and (_doubted(checked.claims) or not (run.files or _is_small_talk(run))):
        notes.append(NOT_LOOKED_UP)
    if work.limits.max_cost and run.usage.cost is None:
        notes.append(NO_PRICE)
    notes += [result.caveat for result in run.results() if result.caveat]
    gaps, notes = list(dict.fromkeys(gaps)), list(dict.fromkeys(notes))
    work.record(e.AnswerGiven(text=checked.text, claims=checked.claims, gaps=gaps, notes=notes))
    return None


def _last_word(run: Run) -> Reply | None:
    """A react loop that ended by itself has already written the answer."""
    step = run.steps.get(WHOLE_GOAL) if run.mode == "react" else None
    if not step or not step.turns:
        return None
    turn = step.turns[-1]
    complete = not turn.reply.calls and turn.heard == len(run.messages)
    return turn.reply if complete and _has_words(turn.reply) else None


async def _write(work: Work, template: str, deadline: float, **values: object) -> Reply | Phrase:
    """The model's text, or why there is none."""
    try:
        async with asyncio.timeout_at(deadline):
            draft = partial(_request, work, template, values)
            reply = await work.think("answer", draft, streamed=True)
    except TimeoutError:
        return TOO_SLOW
    except (ModelError, OutOfAllowance) as error:
        if isinstance(error, ModelError) and error.kind == "setting":
            raise
        return error.phrase
    return reply if _has_words(reply) else SAID_NOTHING


def _has_words(reply: Reply) -> bool:
    return any(character.isalnum() for character in reply.text)


def _request(work: Work, template: str, values: dict[str, object], budget: int) -> Request:
    run = work.run
    blocks: list[Block] = conversation_blocks(run)
    if run.mode == "react":
        blocks += [call_block(call, f"{call.label.en}\n") for call in run.calls.values()]
    else:
        # Failures have a list of their own; told twice, a small model just recites them.
        useful = (s for s in run.steps.values() if not s.reason or any(c.found for c in s.calls))
        blocks += map(step_block, useful)
    shown = ", ".join(attachment.kind for attachment in run.attachments)
    evidence = briefing(run, blocks, budget)
    system, user = work.prompt(template, evidence=evidence, shown=shown, **values)
    return Request(system, [UserText(user)], max_tokens=ANSWER_TOKENS)


async def _check(work: Work, text: str) -> CheckedAnswer:
    run = work.run
    sources = [Citable(s.id, s.url, s.title, s.passages) for s in run.sources.values()]
    days = [f"{day:%A} {day}" for day in (work.today + timedelta(days=n) for n in range(3))]
    given = ["Plainplan", *days, *run.user_words, *(result.text for result in run.results())]
    text = re.sub(r"</?quoted>\n?", "", text)  # a small model copies the tags with the words
    return await asyncio.to_thread(check_answer, text, sources, given)


def _sought_in_vain(run: Run, claims: Sequence[Claim]) -> bool:
    if any(r.findings for r in run.results()) or any(c.verdict == "supported" for c in claims):
        return False
    if any(call.fault for call in run.calls.values()):
        return not any(run.results()) or bool(_doubted(claims))
    if run.calls or not run.revisions or not run.steps:
        return False
    return run.revisions[0].by == "fallback" or bool(_doubted(claims))


def _is_small_talk(run: Run) -> bool:
    return len(terms(run.goal)) < 3


def _doubted(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.verdict == "unsupported"]


def _listed(gaps: Sequence[e.Gap]) -> str:
    share = 400 // max(1, len(gaps))
    return "\n".join(filter(None, (clip(f"- {gap_line(gap).en}", share) for gap in gaps)))
