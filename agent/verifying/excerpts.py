"""Chooses the sentences of the sources that could decide a statement."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from urllib.parse import urlsplit

from agent.evidence.source_text import SourceText
from agent.verifying.contract import Excerpt, with_neighbours
from agent.verifying.statements import Statement
from language.locales import primary_language
from language.phrase import language_of
from language.ranking import Index, Ranker, in_turn
from language.tokens import tokens

BEST_MATCHES = 4
FIRST_LOOK = 900  # tokens; sources that are no longer are shown whole

Place = tuple[int, int]  # a source's id, and the number of one of its pieces


def excerpt_of(text: SourceText, piece: int) -> Excerpt:
    """Return a piece of a source with its headings and the pieces on either side."""
    source = text.source
    labels = (urlsplit(source.url).hostname, source.published, source.remark)
    origin = ", ".join(map(str, filter(None, labels)))

    def alone(number: int) -> Excerpt:
        words, headings = text.piece_texts[number], text.headings_of(number)
        is_last = number + 1 == len(text.pieces) and not source.is_unfinished
        return Excerpt(source.id, number, source.title, words, headings, (), origin, is_last)

    beside = (number for number in (piece - 1, piece + 1) if 0 <= number < len(text.pieces))
    return alone(piece)._replace(neighbours=tuple(map(alone, beside)))


class Excerpts:
    def __init__(self, texts: Mapping[int, SourceText], ranker: Ranker) -> None:
        self._texts = texts
        self._ranker = ranker

    def likeliest(self, statement: Statement, cited_only: bool) -> list[Excerpt]:
        """Return the few excerpts that settle most statements, likeliest first."""
        own, ranked = self._own(statement), self._ranked(statement)
        matches = [place for place in ranked if place[0] in own]
        # A writer may cite the wrong source, so the best match of all gets a look too.
        best = [*matches[:2], *ranked[: 0 if cited_only else 1], *matches[2:BEST_MATCHES]]
        is_short = sum(self._texts[id_].tokens for id_ in own) <= FIRST_LOOK
        rest = self._by_rank(own if is_short or not matches else self._foreign(statement))
        with_figures = self._with_figures(statement, own, matches)
        return self._fitting(chain(with_figures, best, rest), FIRST_LOOK)

    def widest(self, statement: Statement, room: int) -> list[Excerpt]:
        """Return all that the writer read of the cited sources and all that matches, as fits."""
        own = self._own(statement)
        matches = [place for place in self._ranked(statement) if place[0] in own]
        rest = in_turn([matches, list(self._by_rank(own))])
        return self._fitting(chain(self._with_figures(statement, own, matches), rest), room)

    def are_all(self, excerpts: Sequence[Excerpt], statement: Statement) -> bool:
        """Whether they leave out nothing of the statement's sources."""
        shown = {(x.source, x.place) for x in with_neighbours(excerpts)}
        return all(place in shown for place in self._by_rank(self._own(statement)))

    def may_have_missed(self, excerpts: Sequence[Excerpt], statement: Statement) -> bool:
        """Whether what bears on the statement may be among what was not shown."""
        is_foreign = len(self._foreign(statement)) >= (1 if statement.cited else len(self._texts))
        return is_foreign and not self.are_all(excerpts, statement)

    def _foreign(self, statement: Statement) -> list[int]:
        """Return its sources in another language, which share no words with it to go by."""
        language, script = primary_language(statement.language), language_of(statement.text)
        return [
            id_
            for id_ in self._own(statement)
            if self._texts[id_].language not in (language, "")
            or language_of(self._texts[id_].text[:2000]) != script
        ]

    def _own(self, statement: Statement) -> list[int]:
        return [id_ for id_ in self._texts if id_ in statement.cited] or list(self._texts)

    def _ranked(self, statement: Statement) -> list[Place]:
        alone, in_context = statement.text, f"{statement.text} {statement.context}"
        rankings = ([n for n, _ in self._index.search(query)] for query in (alone, in_context))
        return [self._places[number] for number in in_turn(rankings)]

    def _fitting(self, places: Iterator[Place], room: int) -> list[Excerpt]:
        chosen: dict[Place, Excerpt] = {}
        for place in places:
            if place not in chosen:
                chosen[place] = excerpt_of(self._texts[place[0]], place[1])
                if (room := room - tokens(chosen[place].text)) < 0:
                    break
        return list(chosen.values())

    def _with_figures(
        self, statement: Statement, own: Sequence[int], matches: Sequence[Place]
    ) -> Iterator[Place]:
        """Yield, for each figure, the best-matching piece that holds it."""
        order = {place: rank for rank, place in enumerate(matches)}
        for figure in statement.figures:
            holders = [
                (id_, self._texts[id_].piece_at(stated.start))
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
