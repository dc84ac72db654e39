"""How far several sources, taken together, bear a sentence out."""

from dataclasses import replace

from agent.verifying.figures import Figure
from agent.verifying.match import Match
from agent.verifying.statement import Detail, Statement

# Shares of a sentence's words that its sources have. Between the two it may be a paraphrase.
ENOUGH_WORDS = 0.5
TOO_FEW_WORDS = 1 / 3
SHORT = 4  # words; in so few, any one detail is the point of the sentence


class Support:
    """The best match, and those others that have a detail which it lacks.

    `owed` are the details that need a source.
    """

    def __init__(self, claim: Statement, owed: list[Detail], matches: list[Match]) -> None:
        self.best, *others = sorted(
            (_without_overruled(claim, match, matches) for match in matches),
            key=lambda m: (-sum(1 + detail.is_exact for detail in m.found), -m.closeness),
        )
        self.used = [self.best]
        self.lacking = [detail for detail in owed if detail in self.best.missing]
        for match in others:
            if match.found.intersection(self.lacking):
                self.used.append(match)
                self.lacking = [detail for detail in self.lacking if detail not in match.found]
        self.words = frozenset[str]().union(*(match.words for match in self.used))
        self._claim, self._owed = claim, owed

    @property
    def is_enough(self) -> bool:
        found = frozenset[Detail]().union(*(match.found for match in self.used))
        figures = [detail for detail in self._claim.details if isinstance(detail, Figure)]
        unfound = [figure for figure in figures if figure not in found]
        if self.lacking or any(figure in self._owed for figure in unfound):
            return False
        if figures and unfound == figures:  # they were all given
            return False
        if any(match.may_be_chance for match in self.used):
            return False
        share = self._claim.share_in(self.words)
        if any(detail.is_exact for detail in found):
            return self.best.is_foreign or share >= TOO_FEW_WORDS
        return share >= ENOUGH_WORDS and not self.best.is_foreign


def _without_overruled(claim: Statement, match: Match, matches: list[Match]) -> Match:
    """Another park's price does not count where the page about this park gives a different one."""
    overruled = {
        figure
        for other in matches
        for figure in other.contradicted & match.found
        if (claim.clause_of(figure) & other.title_words) - match.words
        and claim.clause_of(figure) & match.words <= other.words
        and not match.is_foreign
    }
    return replace(match, found=match.found - overruled, missing=match.missing | overruled)
