"""A sentence taken apart for comparing: its words, its figures and its names."""

import re
from dataclasses import dataclass
from functools import cached_property

from agent.verifying.figures import UNIT_WORDS, Figure, figures_in
from agent.verifying.names import CODE, Name, names_in
from language.phrase import Language, language_of
from language.terms import HAN, terms

Detail = Figure | Name

_OTHER_SCRIPTS = re.compile(f"[^A-Za-z{HAN}]+")
_FRAME = terms("answer 答案")
_CLAUSE_END = re.compile(r"[，、；;（(]|,(?!\d)| and | but | while ")


@dataclass(frozen=True)
class Statement:
    """A sentence of an answer or of a source. Each part is worked out when first needed."""

    text: str

    @cached_property
    def language(self) -> Language:
        """A Korean or Japanese name in brackets does not stop a text being Chinese."""
        return language_of(_OTHER_SCRIPTS.sub(" ", self.text))

    @cached_property
    def words(self) -> frozenset[str]:
        """Its search terms, less the bare numbers."""
        return frozenset(term for term in terms(self.text) if not term[0].isdigit())

    @cached_property
    def figures(self) -> list[Figure]:
        return figures_in(CODE.sub(lambda code: "_" * len(code[0]), self.text))

    @cached_property
    def names(self) -> list[Name]:
        return names_in(self.text)

    @cached_property
    def details(self) -> list[Detail]:
        """What a source must have, to bear it out."""
        return [*(figure for figure in self.figures if not figure.is_idle), *self.names]

    @cached_property
    def subject(self) -> frozenset[str]:
        """What it speaks of: the words that are left without its figures and their units."""
        return self.words.difference(UNIT_WORDS, *(terms(f.spelling) for f in self.figures))

    @cached_property
    def clues(self) -> frozenset[str]:
        """What to look for in a source, with each figure as it is likely to be written there."""
        return self.words.union(*(figure.clues for figure in self.figures))

    @property
    def is_bare_name(self) -> bool:
        """Nothing but a name, as in "Paris" or "The answer is Paris"."""
        rest = self.subject.difference(_FRAME, *(terms(name.spelling) for name in self.names))
        return bool(self.names) and not rest and not self.figures

    def share_in(self, words: frozenset[str]) -> float:
        return len(self.subject & words) / len(self.subject) if self.subject else 1

    def states(self, figure: Figure) -> bool:
        return any(figure.agrees_with(stated) for stated in self.figures)

    def clause_of(self, figure: Figure) -> frozenset[str]:
        """The subject's words in the figure's own clause."""
        before = _CLAUSE_END.split(self.text[: figure.fact.start])[-1]
        after = _CLAUSE_END.split(self.text[figure.fact.end :])[0]
        return self.subject.intersection(terms(f"{before} {after}"))
