"""Chooses the few sentences of the sources that could decide a statement."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

from agent.evidence.source_text import SourceText
from agent.verifying.contract import Excerpt
from agent.verifying.statements import Statement
from language.phrase import language_of
from language.ranking import Index, Ranker
from language.tokens import tokens

BEST_MATCHES = 4
SHORT_SOURCE = 250  # tokens; so little is shown whole
MOST_TOKENS = 900

Place = tuple[int, int]  # a source's id, and the number of one of its pieces


def excerpt_of(text: SourceText, piece: int) -> Excerpt:
    """Return a piece of a source with its headings and the pieces on either side."""

    def alone(number: int) -> Excerpt:
        about = text.source.id, number, text.source.title
        return Excerpt(*about, text.piece_texts[number], text.headings_of(number))

    beside = (number for number in (piece - 1, piece + 1) if 0 <= number < len(text.pieces))
    return alone(piece)._replace(neighbours=tuple(map(alone, beside)))


class Excerpts:
    def __init__(self, texts: Mapping[int, SourceText], ranker: Ranker) -> None:
        self._texts = texts
        self._ranker = ranker

    def deciding(self, statement: Statement) -> tuple[list[Excerpt], bool]:
        """Return the excerpts, likeliest first, and whether they are only a guess.

        They are for a long source in another language, which shares no words to go by.
        """
        query = f"{statement.text} {statement.context}"
        ranked = [self._places[n] for n, _ in self._index.search(query)]
        own = [id_ for id_ in self._texts if id_ in statement.cited] or list(self._texts)
        matches = [place for place in ranked if place[0] in own]
        with_figures = [*self._with_figures(statement, own, matches)]
        # Small models cite the wrong source, so the best match of all gets a look too.
        best = [*with_figures, *matches[:2], *ranked[:1], *matches[2:BEST_MATCHES]]
        language = language_of(statement.text)
        foreign = [i for i in own if language_of(self._texts[i].text[:2000]) != language]
        is_short = sum(tokens(self._texts[id_].text) for id_ in own) <= SHORT_SOURCE
        rest = self._by_rank(own if is_short or not matches else foreign)
        chosen: dict[Place, Excerpt] = {}
        room = MOST_TOKENS
        for place in chain(best, rest):
            if place not in chosen:
                chosen[place] = excerpt_of(self._texts[place[0]], place[1])
                if (room := room - tokens(chosen[place].text)) < 0:
                    break
        return list(chosen.values()), bool(foreign) and not (is_short or with_figures)

    def _with_figures(
        self, statement: Statement, own: Sequence[int], matches: Sequence[Place]
    ) -> Iterator[Place]:
        """Yield, for each figure, the best-matching piece that holds it."""
        order = {place: rank for rank, place in enumerate(matches)}
        for figure in statement.figures:
            holders = [
                (id_, self._texts[id_].piece_at(stated.fact.start))
                for id_ in own
                for stated in self._texts[id_].figures.agreeing(figure)
            ]
            if holders:
                yield min(holders, key=lambda place: order.get(place, len(order)))

    def _by_rank(self, ids: Sequence[int]) -> Iterator[Place]:
        """Yield the pieces of the sources' best passages, which the answer was written from."""
        texts = [self._texts[id_] for id_ in ids]
        orders = [[*text.source.best, *range(len(text.source.passages))] for text in texts]
        for turn in range(max(map(len, orders), default=0)):
            for text, order in zip(texts, orders, strict=True):
                if turn < len(order):
                    start, end = text.passage_starts[order[turn] : order[turn] + 2]
                    numbers = range(text.piece_at(start), text.piece_at(end - 1) + 1)
                    yield from ((text.source.id, number) for number in numbers)

    @cached_property
    def _places(self) -> list[Place]:
        return [(id_, n) for id_, text in self._texts.items() for n in range(len(text.pieces))]

    @cached_property
    def _index(self) -> Index:
        pieces = [self._texts[id_].piece_texts[number] for id_, number in self._places]
        return self._ranker(pieces, [self._texts[id_].source.title for id_, _ in self._places])
