"""Comparing one sentence with one source."""

from dataclasses import dataclass

from agent.claims.figures import Figure
from agent.claims.names import Name
from agent.claims.reading import Line, Reading
from agent.claims.statement import Statement
from tools.phrase import language_of
from tools.text.dates import Day
from tools.text.times import ClockTime

Detail = Figure | Name

DATELINE_WORDS = 6


@dataclass(frozen=True)
class Match:
    source: int
    passage: str  # the nearest to the sentence
    words: frozenset[str]  # the sentence's words that the source has
    found: frozenset[Detail]
    missing: frozenset[Detail]  # a detail that is in neither could not be judged
    is_foreign: bool  # the source is in the other language
    closeness: float  # of the best line, to choose between sources that match


def compare(claim: Statement, topic: frozenset[str], reading: Reading) -> Match:
    """`topic` has the words of the heading or question that the sentence stands under."""
    is_foreign = _has_letters(claim) and language_of(claim.text) != reading.language
    clues = claim.words | topic | {figure.spelling.lower() for figure in claim.figures}
    lines = reading.lines_about(clues)
    stated = [figure for figure in claim.figures if not figure.is_idle]

    def closeness(line: Line) -> float:
        near = line.around | reading.title.words
        return (
            len(claim.subject & line.statement.words)
            + (len(claim.subject & near) + len(topic & near)) / 4
            + 2 * sum(map(line.statement.states, stated))
        )

    nearest = max(lines, key=closeness, default=None)
    judged: dict[Detail, bool | None] = {}
    for figure in stated:
        judged[figure] = _has_figure(figure, claim, reading, lines, is_foreign)
    for name in claim.names:
        judged[name] = _has_name(name, claim, reading, nearest, is_foreign)
    return Match(
        source=reading.source.id,
        passage=reading.source.passages[nearest.passage].strip() if nearest else "",
        words=claim.subject & reading.title.words.union(*(line.statement.words for line in lines)),
        found=frozenset(detail for detail, outcome in judged.items() if outcome),
        missing=frozenset(detail for detail, outcome in judged.items() if outcome is False),
        is_foreign=is_foreign,
        closeness=closeness(nearest) if nearest else 0,
    )


def _has_letters(claim: Statement) -> bool:
    return bool(claim.subject)


def _has_figure(
    figure: Figure, claim: Statement, reading: Reading, lines: list[Line], is_foreign: bool
) -> bool | None:
    holders = [line for line in lines if line.statement.states(figure)]
    if reading.title.states(figure):
        return True
    if (
        isinstance(figure.fact, Day)
        and figure.fact.year
        and str(figure.fact.year) not in reading.text
    ):
        return False
    if is_foreign:
        return bool(holders) or (None if figure.is_small_count or figure.is_rough else False)
    subject = claim.subject - reading.title.words or claim.subject
    return any(
        _is_near(figure, subject, line) and not _is_outdone(figure, claim, line, lines)
        for line in holders
    )


def _is_near(figure: Figure, subject: frozenset[str], line: Line) -> bool:
    is_date = figure.is_year or isinstance(figure.fact, Day)
    if is_date and len(line.statement.subject) <= DATELINE_WORDS:
        return True  # a page's own date dates all that it reports
    return not subject or bool(subject & line.around)


def _is_outdone(figure: Figure, claim: Statement, holder: Line, lines: list[Line]) -> bool:
    """Whether another line fits the sentence better, and gives another price or time."""
    shared = claim.subject & holder.statement.words
    return any(
        shared < claim.subject & line.statement.words
        and any(_is_rival(figure, other) for other in line.statement.figures)
        and not any(
            _is_rival(figure, mine) and line.statement.states(mine) for mine in claim.figures
        )
        for line in lines
    )


def _is_rival(figure: Figure, other: Figure) -> bool:
    if isinstance(figure.fact, ClockTime):
        return isinstance(other.fact, ClockTime)
    return bool(figure.unit) and figure.unit == other.unit


def _has_name(
    name: Name, claim: Statement, reading: Reading, nearest: Line | None, is_foreign: bool
) -> bool | None:
    present = [word for word in name.words if reading.has_word(word)]
    if len(present) == len(name.words) or (not name.is_chinese and reading.has_initials(name)):
        return True
    if is_foreign:
        return False if name.spelling[-1].isdigit() else None
    own = {word for mine in claim.names for word in mine.words}
    others = [n for n in nearest.statement.names if not own.issuperset(n.words)] if nearest else []
    if present:  # "Lipman" bears out Benjamin Lipman, but "Ruth Lipman" does not
        return False if any(set(present) & set(other.words) for other in others) else None
    return False if name.is_sure or others else None
