"""From a sentence's matches with the sources to its verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.records.claims import Verdict
from agent.verifying.contract import Citable
from agent.verifying.echo import is_tied_to_question
from agent.verifying.figures import Figure
from agent.verifying.match import Comparison, Match
from agent.verifying.names import Name
from agent.verifying.reading import Reading
from agent.verifying.statement import Detail, Statement
from agent.verifying.support import ENOUGH_WORDS, SHORT, TOO_FEW_WORDS, Support
from agent.verifying.tone import may_be_opinion, tone_of
from language.markdown.links import ADDRESS
from language.times import ClockTime

OTHER_SOURCES_TRIED = 3
MOST_DETAILS = 60  # more is a model stuck in a loop, and comparing them takes ever longer

_TIMETABLE = re.compile(
    r"train|flight|bus|ferry|depart|open|clos|[班列火动]车|高铁|航班|发车|开[放门馆]|[闭关][门馆园]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    sources: list[int]
    match: Match | None = None
    missing: list[str] = field(default_factory=list)


class WordJudge:
    def __init__(self, sources: Sequence[Citable], given: Sequence[str]) -> None:
        self._readings = {source.id: Reading(source) for source in sources}
        self._given = Statement("\n".join(given))

    def judge(self, sentence: str, cited: list[int], heading: str) -> Judgement:
        tone = tone_of(sentence)
        claim = Statement(ADDRESS.sub(" ", sentence))
        details = [d for d in claim.details if tone == "fact" or _cannot_be_advised(d, sentence)]
        if tone == "talk" or not (details or (tone == "fact" and claim.subject)):
            return Judgement("unchecked", cited)
        if len(claim.details) > MOST_DETAILS:
            return Judgement("unchecked", cited)
        owed = [detail for detail in details if not self._is_given(detail)]
        if not self._readings:
            missing = _spellings([detail for detail in owed if detail.is_exact])
            return Judgement("unsupported" if missing else "unchecked", [], missing=missing)

        matches = self._matches(claim, owed, cited, heading)
        support = Support(claim, owed, matches)
        own = [match for match in matches if match.source in cited]
        if support.is_enough:
            sources = sorted(match.source for match in support.used)
            if set(sources) <= set(cited):  # keep the marks that have anything to do with it
                sources = [m.source for m in own if m.source in sources or m.words or m.is_foreign]
            if self._is_loose_echo(claim, owed, support):
                return Judgement("unchecked", sources)
            return Judgement("supported", sources, support.best)

        lacking, share = support.lacking, claim.share_in(support.words)
        may_be_translated = share < ENOUGH_WORDS and any(
            self._readings[number].language != claim.language for number in cited or self._readings
        )
        if may_be_translated:
            lacking = [detail for detail in lacking if detail.is_exact]
        may_be_reworded = share >= TOO_FEW_WORDS or (
            len(claim.subject - support.words) <= SHORT
            and any(detail.is_exact or claim.is_bare_name for detail in support.best.found)
        )
        needs_no_source = (
            tone == "advice" or may_be_opinion(sentence) or self._rests_on_given(claim)
        )
        is_excused = may_be_translated or may_be_reworded or needs_no_source
        if is_excused and not lacking:
            return Judgement("unchecked", cited)
        nearest = max(own, key=lambda match: match.closeness, default=support.best)
        return Judgement("unsupported", cited, nearest, _spellings(lacking))

    def unknown_names(self, answer: str) -> list[str]:
        """Where an answer is nothing but a name, those of its names that no source has."""
        claim, readings = Statement(answer), self._readings.values()
        if tone_of(answer) != "fact" or not claim.is_bare_name:
            return []
        if all(reading.language != claim.language for reading in readings):
            return []  # it may be a translation
        return [
            name.spelling
            for name in claim.names
            if not self._is_given(name) and not any(reading.mentions(name) for reading in readings)
        ]

    def _matches(
        self, claim: Statement, owed: list[Detail], cited: list[int], heading: str
    ) -> list[Match]:
        """With the cited sources and, where those are not enough, the likeliest others."""
        topic = Statement(heading).words if claim.subject else self._given.words
        matches = [
            Comparison(claim, topic, self._readings[n], is_cited=True).match() for n in cited
        ]
        if matches and self._is_settled(claim, Support(claim, owed, matches)):
            return matches
        others = [reading for number, reading in self._readings.items() if number not in cited]
        others.sort(key=lambda reading: -reading.promise(claim.clues, topic))
        # An answer often repeats the question and adds one name, which its last source alone has.
        added = [word for detail in owed if isinstance(detail, Name) for word in detail.words]
        tried = others[:OTHER_SOURCES_TRIED]
        tried += [r for r in others[len(tried) :] if added and all(map(r.has_word, added))][:1]
        for reading in tried:
            match = Comparison(claim, topic, reading, is_cited=False).match()
            if not (cited and match.may_be_chance):
                matches.append(match)
                if self._is_settled(claim, Support(claim, owed, matches)):
                    break
        return matches

    def _is_settled(self, claim: Statement, support: Support) -> bool:
        """Borne out, and no other source is by its title more about the sentence's subject."""
        unmatched = claim.subject - support.words
        titles = (reading.title.words for reading in self._readings.values())
        return support.is_enough and all(map(unmatched.isdisjoint, titles))

    def _is_loose_echo(self, claim: Statement, owed: list[Detail], support: Support) -> bool:
        if not owed or support.best.is_foreign or claim.share_in(self._given.words) < ENOUGH_WORDS:
            return False
        used = [self._readings[match.source] for match in support.used]
        return not is_tied_to_question(claim, owed, used)

    def _is_given(self, detail: Detail) -> bool:
        if isinstance(detail, Figure):
            return self._given.states(detail)
        return self._given.words >= Statement(" ".join(detail.words)).words

    def _rests_on_given(self, claim: Statement) -> bool:
        has_given_figure = any(map(self._given.states, claim.figures))
        return has_given_figure or claim.share_in(self._given.words) >= ENOUGH_WORDS


def _spellings(details: list[Detail]) -> list[str]:
    return list(dict.fromkeys(detail.spelling for detail in details))


def _cannot_be_advised(detail: Detail, sentence: str) -> bool:
    """Advice may choose when to set out, but not what a ticket costs or when a train leaves."""
    if isinstance(detail, Name):
        return detail.is_exact
    if isinstance(detail.fact, ClockTime):
        return bool(_TIMETABLE.search(sentence))
    return detail.is_price and not detail.is_rough
