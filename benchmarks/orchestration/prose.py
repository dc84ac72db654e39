"""Pages of varied prose. They often name a look-up's subject and relation, and once its fact."""

import random
import re
from collections.abc import Sequence

from benchmarks.orchestration.jobs import Listed, Lookup
from tests.support.web import Page

SENTENCES = [
    "{When}, {people} {did} {thing} {where}.",
    "{People} {did} {thing} in {year}, although {remark}.",
    "It is said that {people} once {did} {thing} {where}, and {remark}.",
    "{Thing} stood {where} until {year}, when {people} {did} it.",
    "Some {number} letters describe {thing}, but {remark}.",
    "{When}, {name} came to be known for {thing} {where}.",
    "Accounts of {name} mention {people}, who {did} {thing} for {number} crowns.",
    "No {relation} is named in the papers about {thing}, and {remark}.",
]
CHOICES = {
    "when": "after the great frost|in the following spring|during the long peace|at harvest time|"
    "before the railway came|within a generation|late in the century|in a year of floods",
    "people": "the wool merchants|two travelling masons|the parish council|a retired surveyor|"
    "the salt carriers|visiting scholars|the miller's daughters|a company of weavers|local farmers",
    "did": "rebuilt|measured|sold|painted|enlarged|neglected|inspected|leased|insured|restored",
    "thing": "the corn exchange|a stone footbridge|the old rope works|a small observatory|"
    "the grammar school|an iron weighhouse|the bell tower|a row of almshouses|the lime kiln|"
    "a walled orchard|the customs shed|a public reading room",
    "where": "beside the estuary|on the northern road|behind the market|above the water meadows|"
    "near the toll gate|at the edge of the moor|below the quarry|across from the inn",
    "remark": "the cost was never recovered|few records of it survive|opinion remained divided|"
    "the work took longer than promised|a storm undid much of the effort|"
    "later writers doubt the story|trade had already moved elsewhere|nobody thought it remarkable",
}
HEADINGS = ["A history", "Notes and records", "A visitor's guide"]
SENTENCES_A_PARAGRAPH = 4


def pages_for(lookups: Sequence[Lookup], sizes: tuple[int, ...]) -> list[Page]:
    """The results of the look-ups' one query. Each fact is at a seeded place in one of them."""
    first = lookups[0]
    if isinstance(first, Listed):
        return [Page(f"Every {first.query}", "\n".join(lookup.fact for lookup in lookups))]
    chance = random.Random(first.query)
    holders = {lookup.fact: chance.randrange(len(sizes)) for lookup in lookups}
    return [
        Page(
            f"{HEADINGS[n]}: {first.subject}",
            _text(chance, lookups, size, [fact for fact, at in holders.items() if at == n]),
        )
        for n, size in enumerate(sizes)
    ]


def _text(chance: random.Random, lookups: Sequence[Lookup], size: int, facts: list[str]) -> str:
    sentences: list[str] = []
    room = size - sum(map(len, facts))
    while (room := room - len(sentence := _sentence(chance, lookups)) - 1) >= 0:
        sentences.append(sentence)
    for fact in facts:
        sentences.insert(chance.randrange(len(sentences)), fact)
    starts = range(0, len(sentences), SENTENCES_A_PARAGRAPH)
    return "\n".join(" ".join(sentences[n : n + SENTENCES_A_PARAGRAPH]) for n in starts)


def _sentence(chance: random.Random, lookups: Sequence[Lookup]) -> str:
    choices = CHOICES | {
        "name": lookups[0].subject.replace(" and ", "|"),
        "relation": "|".join(lookup.relation for lookup in lookups),
        "year": str(chance.randrange(1600, 1950)),
        "number": str(chance.randrange(12, 400)),
    }

    def fill(blank: re.Match[str]) -> str:
        words = chance.choice(choices[blank[1].lower()].split("|"))
        return words.capitalize() if blank[1].istitle() else words

    return re.sub(r"\{(\w+)\}", fill, chance.choice(SENTENCES))
