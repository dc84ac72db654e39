"""Comparing one sentence with one source."""

import re
from dataclasses import dataclass

from agent.verifying.figures import Figure
from agent.verifying.names import Name
from agent.verifying.reading import Line, Reading
from agent.verifying.statement import Detail, Statement
from language.dates import Day
from language.times import ClockTime

LINES_WEIGHED = 8

_DATELINE = re.compile(r"publish|posted|updated|^by |发布|更新", re.IGNORECASE)


@dataclass(frozen=True)
class Match:
    source: int
    passage: str  # the nearest to the sentence
    closeness: float  # of that passage's best line
    words: frozenset[str]  # the sentence's words that the source has
    found: frozenset[Detail]
    missing: frozenset[Detail]  # a detail that is in neither could not be judged
    contradicted: frozenset[Figure]  # missing, and the nearest line has another of their kind
    title_words: frozenset[str]
    is_foreign: bool  # the source is in the other language
    may_be_chance: bool  # foreign, not cited, and sharing one detail at most


class Comparison:
    """`topic` has the words of the heading or question that the sentence stands under."""

    def __init__(
        self, claim: Statement, topic: frozenset[str], reading: Reading, is_cited: bool
    ) -> None:
        self._claim, self._topic, self._reading = claim, topic, reading
        self._is_cited = is_cited
        self._is_foreign = bool(claim.subject) and claim.language != reading.language
        self._lines = reading.lines_about(claim.clues | topic)
        likely = sorted(self._lines, key=lambda line: -len(self._shared(line)))
        has_words = likely and self._shared(likely[0]) and not self._is_foreign
        weighed = likely[:LINES_WEIGHED] if has_words else likely  # reading figures is slow
        self._nearest = max(weighed, key=self._closeness, default=None)

    def match(self) -> Match:
        reading, nearest = self._reading, self._nearest
        outcomes = {
            detail: self._has_name(detail) if isinstance(detail, Name) else self._has_figure(detail)
            for detail in self._claim.details
        }
        found = frozenset(detail for detail, outcome in outcomes.items() if outcome)
        missing = frozenset(detail for detail, outcome in outcomes.items() if outcome is False)
        words = reading.title.words.union(*(line.statement.words for line in self._lines))
        return Match(
            source=reading.source.id,
            passage=reading.source.passages[nearest.passage].strip() if nearest else "",
            closeness=self._closeness(nearest) if nearest else 0,
            words=self._claim.subject & words,
            found=found,
            missing=missing,
            contradicted=frozenset(
                f for f in self._claim.figures if f in missing and self._has_rival(f)
            ),
            title_words=reading.title.words,
            is_foreign=self._is_foreign,
            may_be_chance=self._is_foreign and not self._is_cited and len(found) < 2,
        )

    def _closeness(self, line: Line) -> float:
        near = line.around | self._reading.title.words
        shared = len(self._shared(line))
        nearby = len(self._claim.subject & near) + len(self._topic & near)
        return shared + nearby / 4 + 2 * sum(map(line.statement.states, self._claim.figures))

    def _shared(self, line: Line) -> frozenset[str]:
        return self._claim.subject & line.statement.words

    def _has_figure(self, figure: Figure) -> bool | None:
        if self._reading.title.states(figure):
            return True
        year = figure.fact.year if isinstance(figure.fact, Day) else None
        holders = [line for line in self._lines if line.statement.states(figure)]
        if year and not self._reading.has_year(year, holders):
            return False
        if self._is_foreign:
            return bool(holders) or (None if figure.is_small_count or figure.is_rough else False)
        if any(self._is_about_the_subject(figure, line) for line in holders):
            return True
        if figure.is_small_count and not figure.spelling[0].isdigit():
            # The writer may have counted "the two parks", unless the source counts otherwise.
            return False if self._has_rival(figure) else None
        return False

    def _has_rival(self, figure: Figure) -> bool:
        stated = self._nearest.statement.figures if self._nearest else []
        return any(figure.is_like(other) and not self._claim.states(other) for other in stated)

    def _is_about_the_subject(self, figure: Figure, holder: Line) -> bool:
        if figure.is_date and _is_dateline(holder.statement):
            return True  # a page's own date dates all that it reports
        subject = self._claim.subject
        if not isinstance(figure.fact, ClockTime):  # all of a page is near its title's words
            subject -= self._reading.title.words
        is_near = not subject or bool(subject & holder.around)
        return is_near and not self._is_outdone(figure, holder)

    def _is_outdone(self, figure: Figure, holder: Line) -> bool:
        """Whether words that fit the sentence better give another figure of the same kind."""
        shared, clause = self._shared(holder), self._claim.clause_of(figure)
        stated = filter(figure.agrees_with, holder.statement.figures)
        held = max((clause & holder.statement.clause_of(same) for same in stated), key=len)
        for line in self._lines:
            alike = [other for other in line.statement.figures if figure.is_like(other)]
            rivals = [other for other in alike if not self._claim.states(other)]
            if not rivals or not shared <= self._shared(line):
                continue
            if rivals == alike and self._fits_better(figure, self._shared(line), shared):
                return True
            # "Open until 17:30" is right, though it fits "opens at 8:00" better than "closes at".
            if not isinstance(figure.fact, ClockTime) and any(
                self._fits_better(figure, clause & line.statement.clause_of(rival), held)
                for rival in rivals
            ):
                return True
        return False

    def _fits_better(self, figure: Figure, words: frozenset[str], than: frozenset[str]) -> bool:
        """One more word is enough if it is a name, or tells prices apart as "child" does."""
        more = words - than
        names = Statement(" ".join(n.spelling for n in self._claim.names if n.is_sure)).words
        return words > than and bool(len(more) > 1 or figure.unit or more & names)

    def _has_name(self, name: Name) -> bool | None:
        present = {word for word in name.words if self._reading.has_word(word)}
        if len(present) == len(name.words) or self._reading.has_initials(name):
            return not self._is_displaced(name)
        if self._is_foreign:
            return False if name.is_exact else None
        if present:  # "Lipman" bears out Benjamin Lipman, but "Ruth Lipman" does not
            others = [other for line in self._lines for other in self._other_names(line)]
            return False if any(present.intersection(other.words) for other in others) else None
        line = self._nearest
        has_rival = line and self._other_names(line) and self._claim.share_in(line.around) > 1 / 3
        return False if name.is_sure or has_rival else None

    def _is_displaced(self, name: Name) -> bool:
        """Whether the source says the same thing with another name in this one's place."""
        line = self._nearest
        if not line or Statement(name.spelling).words & line.statement.words:
            return False
        is_same = 2 * len(self._shared(line)) > len(self._claim.subject)
        return is_same and any(
            other.between == name.between and (other.is_sure or not name.is_sure)
            for other in self._other_names(line)
        )

    def _other_names(self, line: Line) -> list[Name]:
        own = {word for name in self._claim.names for word in name.words}
        return [name for name in line.statement.names if not own.issuperset(name.words)]


def _is_dateline(line: Statement) -> bool:
    return not line.subject or (len(line.subject) < 8 and bool(_DATELINE.search(line.text)))
