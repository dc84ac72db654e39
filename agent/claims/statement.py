"""A sentence taken apart for comparing: its words, its figures and its names."""

from dataclasses import dataclass
from functools import cached_property

from agent.claims.figures import Figure, figures_in
from agent.claims.names import CODE, Name, names_in
from tools.text.terms import terms


@dataclass(frozen=True)
class Statement:
    """A sentence of an answer or of a source. Each part is worked out when first needed."""

    text: str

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
    def subject(self) -> frozenset[str]:
        """What it speaks of: the words that are left without its figures."""
        return self.words.difference(*(terms(figure.spelling) for figure in self.figures))

    def states(self, figure: Figure) -> bool:
        return any(figure.agrees_with(stated) for stated in self.figures)
