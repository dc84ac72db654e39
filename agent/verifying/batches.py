"""Puts what code could not decide to a judge, in batches."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from agent.context.concurrency import all_of
from agent.models.profile import ModelProfile
from agent.verifying.contract import Case, Judge, Judgement, with_neighbours
from language.phrase import Phrase, PlainError
from language.tokens import tokens

log = logging.getLogger(__name__)

SMALL_BATCH = 3  # a small model judges better the fewer it is given at once
LARGEST_BATCH = 40
SHARE_FOR_SOURCES = 0.8  # of a prompt's room; their titles and headings take the rest
BATCHES_AT_ONCE = 16

UNREADABLE = Phrase(
    en="The model's judgement could not be read. A stronger model may do better.",
    zh="无法读懂模型给出的判断。换一个更强的模型可能会好一些。",
)
OUT_OF_TIME = Phrase(en="The run's time limit was reached.", zh="已达到任务的时间上限。")
BROKE = Phrase(en="The judge broke unexpectedly ({kind}).", zh="核对程序意外出错（{kind}）。")


Entry = TypeVar("Entry")


class Judgeable(Protocol[Entry]):
    """An answer's sentences, or a table's cells."""

    @property
    def undecided(self) -> Sequence[Entry]: ...

    def case(self, entry: Entry) -> Case: ...

    def accept(self, entry: Entry, judgement: Judgement) -> None: ...


async def judge_all(
    check: Judgeable[Entry],
    judge: Judge,
    profile: ModelProfile,
    deadline: float | None = None,
    on_batch: Callable[[], None] = lambda: None,
) -> Phrase | None:
    """Judge what is undecided, and return why some of it still is, if so. Never raises.

    An entry that its judgement leaves undecided is put to the judge again, with a new case.
    """
    reasons: list[Phrase] = []
    judged: list[Entry] = []
    turns = asyncio.Semaphore(BATCHES_AT_ONCE)

    async def judge_batch(batch: Sequence[tuple[Entry, Case]]) -> None:
        try:
            async with turns:
                judgements = await judge([case for _, case in batch])
            for (entry, _), judgement in zip(batch, judgements, strict=True):
                if judgement:
                    check.accept(entry, judgement)
                    judged.append(entry)
        except PlainError as error:
            reasons.append(error.phrase)
        except Exception as error:  # the answer is on screen, and must outlive a faulty judge
            log.exception("judge broke")
            reasons.append(BROKE.fill(kind=type(error).__name__))
        if check.undecided:
            on_batch()

    entries = list(check.undecided)
    try:
        async with asyncio.timeout_at(deadline):
            while entries:
                batches = await asyncio.to_thread(_batches, check, entries, profile)
                await all_of(*map(judge_batch, batches))
                entries = [entry for entry in check.undecided if entry in judged]
                judged.clear()
    except TimeoutError:
        reasons.append(OUT_OF_TIME)
    return next(iter(reasons), UNREADABLE) if check.undecided else None


def _batches(
    check: Judgeable[Entry], entries: Sequence[Entry], profile: ModelProfile
) -> list[list[tuple[Entry, Case]]]:
    """Return as few batches as the model has room for. Cases share the excerpts that they can."""
    batches: list[list[tuple[Entry, Case]]] = []
    shown: set[str] = set()
    for entry in entries:
        case = check.case(entry)
        own = {x.text for x in with_neighbours(case.excerpts)}
        fits = sum(map(tokens, shown | own)) <= SHARE_FOR_SOURCES * profile.evidence_tokens
        most = SMALL_BATCH if profile.is_small else LARGEST_BATCH * fits
        if not batches or len(batches[-1]) >= most:
            batches.append([])
            shown = set()
        batches[-1].append((entry, case))
        shown |= own
    return batches
