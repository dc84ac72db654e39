"""The jobs: trees of look-ups about invented places, so that every fact has to be read."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count, product
from typing import Any

MODEL_SECONDS = SEARCH_SECONDS = 0.5
SLOW_SEARCH_SECONDS = 3.0
RESULT_CHARACTERS = 8000
LONG_PAGE_CHARACTERS = 20_000
FIELDS = ("toll", "rent", "levy", "wage", "tithe")

RAISED_LIMITS = {
    "PLAINPLAN_MAX_PLAN_STEPS": "120",
    "PLAINPLAN_MAX_RUN_STEPS": "200",
    "PLAINPLAN_MAX_MODEL_CALLS": "400",
}


@dataclass(frozen=True)
class Lookup:
    """Finds `value`: the `relation` of a place, or of what the look-ups that it `needs` found."""

    id: str
    relation: str
    value: str
    seconds: float
    place: str = ""
    needs: tuple["Lookup", ...] = ()

    @property
    def subject(self) -> str:
        return self.place or " and ".join(need.value for need in self.needs)

    @property
    def query(self) -> str:
        return f"{self.relation} of {self.subject}"

    @property
    def fact(self) -> str:
        return f"The {self.query} was {self.value}."

    @property
    def depth(self) -> int:
        return max((need.depth + 1 for need in self.needs), default=0)

    def tree(self) -> list["Lookup"]:
        return [*(lookup for need in self.needs for lookup in need.tree()), self]


class Listed(Lookup):
    """One of the items that a single search lists."""

    @property
    def fact(self) -> str:
        return f"One {self.query} was {self.value}."


class Cell(Lookup):
    """One field of a listed item. A search for the item finds all of its fields."""

    @property
    def query(self) -> str:
        return f"dues of {self.subject}"

    @property
    def fact(self) -> str:
        return f"The {self.relation} of {self.subject} was {self.value}."


@dataclass(frozen=True)
class Job:
    """The answer is right if it states the fact of every goal."""

    title: str
    wording: str
    goals: tuple[Lookup, ...]
    model_seconds: float = MODEL_SECONDS
    page_sizes: tuple[int, ...] = (RESULT_CHARACTERS,)
    settings: Mapping[str, str] = field(default_factory=dict)

    @property
    def lookups(self) -> list[Lookup]:
        return [lookup for wave in waves(*self.goals) for lookup in wave]

    @property
    def question(self) -> str:
        return self.asking(*self.goals)

    def asking(self, *goals: Lookup) -> str:
        groups = (", ".join(x.place for x in goal.tree() if x.place) for goal in goals)
        return f"{self.wording}: {'; '.join(dict.fromkeys(groups))}."


def waves(*goals: Lookup) -> list[list[Lookup]]:
    lookups = dict.fromkeys(lookup for goal in goals for lookup in goal.tree())
    return [[x for x in lookups if x.depth == n] for n in range(max(x.depth for x in goals) + 1)]


class _Inventor:
    """Makes the look-ups of one job, each with an id and names of its own."""

    def __init__(self, seed: str) -> None:
        self._ids = count(1)
        self._names = _names(seed)

    def lookup(self, relation: str, seconds: float, *needs: Lookup) -> Lookup:
        place = "" if needs else next(self._names)
        return Lookup(f"s{next(self._ids)}", relation, next(self._names), seconds, place, needs)

    def pyramid(self, seconds: float) -> Lookup:
        def ship() -> Lookup:
            return self.lookup("ship", seconds, *(self.lookup("founder", seconds) for _ in "ab"))

        return self.lookup("home port", seconds, ship(), ship(), ship())

    def chain(self, seconds: list[float]) -> Lookup:
        last = self.lookup("founder", seconds[0])
        for delay in seconds[1:]:
            last = self.lookup("heir", delay, last)
        return last


def _names(seed: str) -> Iterator[str]:
    """All of one length, so that none is part of another."""
    starts = ["Bel", "Cor", "Dun", "Fen", "Gar", "Hal", "Kel", "Mar", "Nor", "Pel", "Ros", "Tor"]
    middles = ["an", "em", "il", "or", "us"]
    ends = ["wick", "holm", "dale", "ford", "mere", "gate", "stow", "beck"]
    names = ["".join(parts) for parts in product(starts, middles, ends)]
    random.Random(seed).shuffle(names)
    return iter(names)


def _pyramids(title: str, many: int, seconds: float = SEARCH_SECONDS, **options: Any) -> Job:
    inventor = _Inventor(title)
    wording = "Find the towns' founders, each pair's ship, and the three ships' home port"
    return Job(title, wording, tuple(inventor.pyramid(seconds) for _ in range(many)), **options)


def _chains(title: str, delays: list[list[float]], **options: Any) -> Job:
    inventor = _Inventor(title)
    wording = f"Find each town's founder and follow {len(delays[0]) - 1} heirs on from them"
    return Job(title, wording, tuple(map(inventor.chain, delays)), **options)


def _wide(title: str, items: int) -> Job:
    names, amounts = _names(title), iter(random.Random(title).sample(range(2000, 9999), 5 * items))
    coast = next(names)
    listed = [Listed("s1", "harbour", next(names), SEARCH_SECONDS, coast) for _ in range(items)]
    cells = tuple(
        Cell("s2", name, f"{next(amounts)} crowns", SEARCH_SECONDS, needs=(item,))
        for item in listed
        for name in FIELDS
    )
    wording = f"Make a table of the {', '.join(FIELDS)} of every harbour of this coast"
    return Job(title, wording, cells, page_sizes=(LONG_PAGE_CHARACTERS,) * 3)


def _long_pages(title: str, chains: int, length: int) -> Job:
    return _chains(
        title,
        [[0.0] * length] * chains,
        model_seconds=0,
        page_sizes=(LONG_PAGE_CHARACTERS,) * 3,
        settings={"PLAINPLAN_MAX_TURNS": "13"},
    )


WARM_UP = _pyramids("Warm-up", 1, seconds=0, model_seconds=0)
WAVES = _pyramids("Ten look-ups in waves of 6, 3 and 1", 1)
CHAINS = _chains(
    "Three chains of three, with a slow search in each round",
    [[SLOW_SEARCH_SECONDS if n == slow else SEARCH_SECONDS for n in range(3)] for slow in range(3)],
)
TENFOLD = _pyramids("A hundred look-ups in waves of 60, 30 and 10", 10, settings=RAISED_LIMITS)
WIDE = _wide("20 items by 5 fields, over 60 long pages", 20)
WIDER = _wide("100 items by 5 fields, over 300 long pages", 100)
LONG_PAGES = (
    _long_pages("3 searches in a row", chains=1, length=3),
    _long_pages("12 in a row", chains=1, length=12),
    _long_pages("12 at once", chains=12, length=1),
)
