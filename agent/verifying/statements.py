"""What an answer states: its sentences and table cells, each with what it is about."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from language.figures import Figure, figures_in
from language.markdown.layout import HIDDEN, without_math
from language.markdown.links import ADDRESS
from language.markdown.marks import brackets_in
from language.markdown.sentences import Sentence, sentences

_REFERS_BACK = re.compile(
    r"(?:It|Its|He|His|She|Her|They|Their|This|That|These|There)\b|[它他她其该这那此]"
)
_EMPTY_CELL = re.compile(r"\W*(?:n/?a|unknown|not found|未知|未找到|暂无)?\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Statement:
    sentence: Sentence
    text: str
    context: str
    cited: tuple[int, ...]
    asserts: bool = True  # a heading or a question does not

    @cached_property
    def figures(self) -> list[Figure]:
        """Those that a source must hold. A cell's do not include its row's or column's name."""
        return [figure for figure in _figures(self.sentence) if figure.is_firm]

    @cached_property
    def counts(self) -> list[Figure]:
        """Small numbers in words, which the writer may have counted up."""
        return [f for f in _figures(self.sentence) if f.is_count and not f.is_firm]


def pasted_statements(text: str) -> list[Statement]:
    """Return the statements of someone else's text, whose [n] cite none of our sources."""
    its_own = {number for bracket in brackets_in(text) for number in bracket.numbers}
    return [replace(statement, cited=()) for statement in statements(text, its_own)]


def statements(text: str, ids: Collection[int], given: str = "") -> Iterator[Statement]:
    heading = previous = ""
    header: list[Sentence] = []
    for group in _rows_together(list(sentences(text, ids, given))):
        first = group[0]
        if first.column is not None:
            if first.kind == "heading":
                header = group
            else:
                yield from _cells(group, header, heading)
            continue
        words = first.text
        leads_in = first.kind == "heading" or words.endswith((":", "："))
        is_question = words.endswith(("?", "？"))
        context = previous if _REFERS_BACK.match(words) else heading
        is_title = first.kind == "heading" or (leads_in and not _has_measure(first))
        asserts = not (is_title or is_question)
        yield Statement(first, words, context, tuple(first.cited), asserts)
        heading = words if leads_in else heading
        previous = previous if previous and _REFERS_BACK.match(words) else words


def _figures(sentence: Sentence) -> list[Figure]:
    return figures_in(ADDRESS.sub(" ", without_math(sentence.bare_text).replace(HIDDEN, " ")))


def _has_measure(sentence: Sentence) -> bool:
    """Whether it gives a price, a size or the like, which "Here are 3 tips:" does not."""
    return any(figure.is_firm and figure.units for figure in _figures(sentence))


def _rows_together(pieces: Sequence[Sentence]) -> list[list[Sentence]]:
    groups: list[list[Sentence]] = []
    for piece in pieces:
        if piece.column:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _cells(
    row: Sequence[Sentence], header: Sequence[Sentence], context: str
) -> Iterator[Statement]:
    """The row's first cell, or its second after a serial number, names what the rest are about."""
    named = int(len(row) > 2 and bool(re.fullmatch(r"\d{1,2}", row[0].text)))
    of_row = tuple(dict.fromkeys(source for cell in row for source in cell.cited))
    for column, cell in list(enumerate(row[: len(header)]))[named:]:
        is_name = column == named and len(row) > 1 and not _has_measure(cell)
        if not (is_name or _EMPTY_CELL.fullmatch(cell.text)):
            names = [row[named].text if column != named else "", header[column].text]
            text = f"{', '.join(filter(None, names))}: {cell.text}"
            yield Statement(cell, text, context, tuple(cell.cited) or of_row)
