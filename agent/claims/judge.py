"""From a sentence's matches with the sources to its verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.claims.figures import Figure
from agent.claims.links import ADDRESS
from agent.claims.match import Detail, Match, compare
from agent.claims.reading import Reading
from agent.claims.statement import Statement
from agent.claims.tone import tone_of
from agent.claims.verdict import Citable, Verdict
from tools.text.terms import terms
from tools.text.times import ClockTime

ENOUGH_WORDS = 0.5  # the share of a sentence's words that its sources must have
ENOUGH_WORDS_BESIDE_FIGURES = 0.35
OTHER_SOURCES_TRIED = 3

_TIMETABLE = re.compile(
    r"train|flight|bus|ferry|depart|open|clos|[班列火动]车|高铁|航班|发车|开[放门馆]|[闭关][门馆园]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    sources: list[int]
    match: Match | None = None
    missing: list[str] = field(default_factory=list)


class Judge:
    def __init__(self, sources: Sequence[Citable], given: Sequence[str]) -> None:
        self._readings = {source.id: Reading(source) for source in sources}
        self._given = Statement("\n".join(given))

    def judge(self, sentence: str, cited: list[int], heading: str) -> Finding:
        tone = tone_of(sentence)
        claim = Statement(ADDRESS.sub(" ", sentence))
        details: list[Detail] = [*(f for f in claim.figures if not f.is_idle), *claim.names]
        if tone == "advice":
            details = [detail for detail in details if _cannot_be_advised(detail, sentence)]
        if tone == "talk" or not (details or (tone == "fact" and claim.subject)):
            return Finding("unchecked", cited)
        owed = [detail for detail in details if not self._is_given(detail)]
        if not self._readings:
            missing = [detail.spelling for detail in owed if _is_exact(detail)]
            return Finding("unsupported" if missing else "unchecked", [], missing=missing)

        topic = Statement(heading).words if claim.subject else self._given.words
        matches = [compare(claim, topic, self._readings[number]) for number in cited]
        if not self._bear_out(claim, details, owed, _cover(matches, owed)):
            matches += [
                compare(claim, topic, other) for other in self._likeliest(claim, topic, cited)
            ]
        used = _cover(matches, owed)
        if self._bear_out(claim, details, owed, used):
            kept = [m.source for m in matches[: len(cited)] if m.found or m.words or m.is_foreign]
            sources = [match.source for match in used]
            is_cited = set(sources) <= set(cited)
            return Finding("supported", kept or cited if is_cited else sorted(sources), used[0])

        missing = list(dict.fromkeys(detail.spelling for detail in _lacking(used, owed)))
        rests_on_given = any(isinstance(d, Figure) and d not in owed for d in details) or (
            _share(claim, self._given.words) >= ENOUGH_WORDS
        )
        is_foreign = any(match.is_foreign for match in matches[: len(cited)] or matches)
        if not missing and (tone == "advice" or rests_on_given or is_foreign):
            return Finding("unchecked", cited)
        nearest = next((match for match in used if match.source in cited), used[0])
        return Finding("unsupported", cited, nearest, missing)

    def _is_given(self, detail: Detail) -> bool:
        if isinstance(detail, Figure):
            return self._given.states(detail)
        return self._given.words.issuperset(terms(" ".join(detail.words))) or all(
            word in self._given.text for word in detail.words
        )

    def _likeliest(
        self, claim: Statement, topic: frozenset[str], cited: list[int]
    ) -> list[Reading]:
        clues = claim.words | {figure.spelling.lower() for figure in claim.figures}
        others = [reading for number, reading in self._readings.items() if number not in cited]
        others.sort(key=lambda reading: -reading.promise(clues, topic))
        return others[:OTHER_SOURCES_TRIED]

    def _bear_out(
        self, claim: Statement, details: list[Detail], owed: list[Detail], used: list[Match]
    ) -> bool:
        if not used or _lacking(used, owed):
            return False
        found = [detail for detail in details if any(detail in match.found for match in used)]
        figures = [detail for detail in details if isinstance(detail, Figure)]
        if figures and not any(figure in found for figure in figures):
            return False  # they were all given
        if used[0].is_foreign:
            return any(map(_is_exact, found))
        words = frozenset[str]().union(*(match.words for match in used))
        needed = ENOUGH_WORDS_BESIDE_FIGURES if any(map(_is_exact, found)) else ENOUGH_WORDS
        return _share(claim, words) >= needed


def _cover(matches: list[Match], owed: list[Detail]) -> list[Match]:
    """The best match, then those that have a detail that is still lacking."""
    ranked = sorted(
        matches, key=lambda m: (len(m.missing.intersection(owed)) - len(m.found), -m.closeness)
    )
    used = ranked[:1]
    for match in ranked[1:]:
        if match.found.intersection(_lacking(used, owed)):
            used.append(match)
    return used


def _lacking(used: list[Match], owed: list[Detail]) -> list[Detail]:
    return [d for d in owed if d in used[0].missing and not any(d in m.found for m in used)]


def _share(claim: Statement, words: frozenset[str]) -> float:
    return len(claim.subject & words) / len(claim.subject) if claim.subject else 1


def _is_exact(detail: Detail) -> bool:
    """A figure or code that is unlikely to match by chance."""
    if isinstance(detail, Figure):
        return not detail.is_small_count
    return detail.spelling[-1].isdigit()


def _cannot_be_advised(detail: Detail, sentence: str) -> bool:
    """ "Leave at 8:00" is only advice. "Take the 08:05 train for 120 yuan" also states facts."""
    if not isinstance(detail, Figure):
        return _is_exact(detail)
    if isinstance(detail.fact, ClockTime):
        return bool(_TIMETABLE.search(sentence))
    return detail.is_price and not detail.is_rough
