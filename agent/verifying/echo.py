"""A sentence that repeats the question and adds a name or a figure.

Every search result shares words with the question, so those say little about such a sentence.
"""

from collections.abc import Sequence

from agent.verifying.names import Name
from agent.verifying.reading import Line, Reading
from agent.verifying.statement import Detail, Statement
from language.terms import terms

ASKED_WORDS = 2 / 3  # the share of the repeated words that must stand with what was added


def is_tied_to_question(
    claim: Statement, added: Sequence[Detail], readings: Sequence[Reading]
) -> bool:
    """Whether the sources speak of what was asked about, and do so beside the added names."""
    asked_about = [name for name in claim.names if name.is_sure and name not in added]
    if not all(any(reading.mentions(name) for reading in readings) for name in asked_about):
        return False
    if not (names := [detail for detail in added if isinstance(detail, Name)]):
        return True
    lines = [(reading, line) for reading in readings for line in reading.lines_about(claim.clues)]
    asked = claim.subject.difference(*(terms(name.spelling) for name in names))
    beside = frozenset[str]().union(*(_words_beside(name, claim, lines) for name in names))
    return len(asked & beside) >= ASKED_WORDS * len(asked)


def _words_beside(
    name: Name, claim: Statement, lines: Sequence[tuple[Reading, Line]]
) -> frozenset[str]:
    """The sentence's words around the line that has most of the name, and then most of them."""
    own = Statement(" ".join(name.words)).words
    places = [
        (len(held), claim.subject & (line.around | reading.title.words))
        for reading, line in lines
        if (held := own & (line.statement.words | reading.title.words))
    ]
    return max(places, key=lambda place: (place[0], len(place[1])))[1] if places else frozenset()
