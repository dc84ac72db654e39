"""Shows an answer, and then has its sentences and its tables' cells judged."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from agent.context.concurrency import all_of
from agent.models.profile import DEFAULT_PROFILE, ModelProfile
from agent.modes.contract import RunParts
from agent.records import events as e
from agent.records.claims import Claim, Correction
from agent.records.tables import tables_of
from agent.records.values import conflicts_of
from agent.verifying.batches import judge_all
from agent.verifying.cells import CellCheck
from agent.verifying.check import Check
from agent.verifying.contract import Judge
from agent.verifying.evidence import citable_sources
from agent.verifying.judge import ModelJudge
from language.phrase import Phrase

UNJUDGED = Phrase(
    en="Some sentences were not checked, and have no mark. {why}",
    zh="有些句子没有核对，所以没有标记。{why}",
)
SWITCHED_OFF = Phrase(en="Checking by a model is switched off.", zh="模型核对已关闭。")
UNFINISHED = Phrase(en="The check did not finish.", zh="核对没有完成。")


class Remarks(NamedTuple):
    gaps: list[e.Gap]
    notes: list[Phrase]
    coverage: list[e.Coverage]
    is_salvage: bool = False
    corrections: Sequence[Correction] = ()


Remarker = Callable[[Sequence[Claim]], Remarks]


def judge_profile(parts: RunParts) -> ModelProfile:
    """A program's own judge is taken to be a capable one."""
    is_model = isinstance(parts.judge, ModelJudge)
    return parts.context.model.profile("checker") if is_model else DEFAULT_PROFILE


async def show_and_judge(
    parts: RunParts, check: Check, remarks: Remarker, deadline: float
) -> Phrase | None:
    """Record the answer, and again as judgements come in. Return why any did not come."""
    show, why = partial(show_answer, parts, check, remarks), None
    if not (judge := parts.judge):
        check.decide_without_judge()
        show(SWITCHED_OFF)
        return SWITCHED_OFF
    show(UNFINISHED)

    async def judge_sentences() -> None:
        nonlocal why
        if check.undecided:
            profile = judge_profile(parts)
            why = await judge_all(check, judge, profile, deadline, lambda: show(UNFINISHED))
            check.decide_without_judge()
            show(why)

    await all_of(judge_sentences(), _judge_cells(parts, judge, deadline))
    return why


async def _judge_cells(parts: RunParts, judge: Judge, deadline: float) -> None:
    """A cell that gets no verdict, for whatever reason, simply has no mark."""
    journal, profile = parts.context.journal, judge_profile(parts)
    tables = [table for table in tables_of(journal.run) if not table.lists_passages]
    items = [row.item for table in tables for row in table.rows]
    cells = (cell.finding for table in tables for cell in table.cells)
    unchecked = [finding for finding in cells if finding.verdict == "unchecked"]
    check = CellCheck(unchecked, items, citable_sources(journal.run), profile.is_small)

    def record() -> None:
        if judged := check.take_judged():
            journal.record(e.FindingsJudged(findings=judged))

    await judge_all(check, judge, profile, deadline, record)
    record()


def show_answer(parts: RunParts, check: Check, remarks: Remarker, why: Phrase | None) -> None:
    run = parts.context.journal.run
    text, claims = check.result()
    gaps, notes, coverage, is_salvage, corrections = remarks(claims)
    parts.context.journal.record(
        e.AnswerGiven(
            text=text,
            claims=claims,
            gaps=gaps,
            notes=notes,
            coverage=coverage,
            is_salvage=is_salvage,
            corrections=list(corrections),
            awaiting_judge=len(check.undecided),
            verbatim=check.verbatim,
            unjudged=UNJUDGED.fill(why=why) if check.undecided else None,
            conflicts=conflicts_of(
                run, [*run.item_findings, *(f for f in run.findings if not f.item)]
            ),
        )
    )
