"""What an answer states: its sentences and table cells, each with what it is about."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from language.detection import detect_language
from language.figures import Figure, figures_in, with_hedges
from language.markdown.layout import HIDDEN, without_math
from language.markdown.links import ADDRESS, LINK, is_web_address
from language.markdown.marks import MARK, brackets_in
from language.markdown.sentences import Sentence, sentences

_TIMES = re.compile(r"(?<=\d)\*(?=\d)")


@dataclass(frozen=True)
class Statement:
    sentence: Sentence
    text: str
    context: str  # the sentence before it in its paragraph, or else its heading
    cited: tuple[int, ...]
    language: str
    asserts: bool = True  # a heading or a question does not
    links: tuple[str, ...] = ()  # the pages that a pasted sentence cites
    hedges: str = ""  # as a judge has read them

    @cached_property
    def numbers(self) -> list[Figure]:
        """A cell's do not include its row's or column's name."""
        return with_hedges(_figures(self.sentence, self.language), self.hedges, self.language)

    @property
    def figures(self) -> list[Figure]:
        """Those that a source must hold, unlike a small number in words."""
        return [figure for figure in self.numbers if figure.is_firm]


def pasted_statements(text: str) -> list[Statement]:
    """Return the statements of someone else's text, with the addresses that each one cites."""
    listed = {}  # the text's own list of sources
    for line in text.split("\n"):
        label = line.lstrip("-* ").replace("]", " ").partition(" ")[0].strip("[^.):")
        if label.isdecimal() and (addresses := _addresses(line)):
            listed[int(label[:9])] = addresses[0], line
    its_own = {number for bracket in brackets_in(text) for number in bracket.numbers}
    entries = [line for number, (_, line) in listed.items() if number in its_own]
    found: list[Statement] = []
    for statement in statements(text, its_own, language=detect_language(text)):
        sentence = statement.sentence
        numbers = [*statement.cited, *(n for b in sentence.brackets for n in b.numbers)]
        links = (*_addresses(sentence.markdown), *(listed[n][0] for n in numbers if n in listed))
        words = ADDRESS.sub("", MARK.sub("", LINK.sub(r"\g<words>", sentence.markdown)))
        has_words = any(map(str.isalpha, words)) or sentence.column is not None
        if any(sentence.markdown in line for line in entries):
            continue
        if found and links and not has_words:  # an address after the full stop
            found[-1] = replace(found[-1], links=found[-1].links + links)
            continue
        # Read as Markdown, 2*3*4 would be 234.
        typed = words.replace("**", "").replace(" .", ".").strip()
        own = typed if sentence.column is None else statement.text
        found.append(replace(statement, text=own, cited=(), links=links))
    return found


def statements(
    text: str, ids: Collection[int], given: str = "", language: str = ""
) -> Iterator[Statement]:
    heading, previous = "", None
    header: list[Sentence] = []
    for group in _rows_together(list(sentences(text, ids, given, language))):
        first = group[0]
        if first.column is not None:
            if first.kind == "heading":
                header = group
            else:
                yield from _cells(group, header, heading, language)
            continue
        words, context = first.text, heading
        if previous and "\n" not in text[previous.end : first.start]:
            context = previous.text
        leads_in = first.kind == "heading" or words.endswith((":", "："))
        is_title = first.kind == "heading" or (leads_in and not _has_measure(first, language))
        asserts = not (is_title or words.endswith(("?", "？")))
        yield Statement(first, words, context, tuple(first.cited), language, asserts)
        heading, previous = words if leads_in else heading, first


def _addresses(text: str) -> list[str]:
    found = (match["angled"] or match[0] for match in ADDRESS.finditer(text))
    whole = (f"https://{one}" if one.startswith("www.") else one for one in found)
    return [address for address in whole if is_web_address(address)]


def _figures(sentence: Sentence, language: str) -> list[Figure]:
    # An asterisk between digits is a sign, though Markdown reads it as emphasis.
    signed = replace(sentence, markdown=_TIMES.sub("×", sentence.markdown))
    prose = without_math(signed.bare_text).replace(HIDDEN, " ")
    return figures_in(ADDRESS.sub(" ", prose), language)


def _has_measure(sentence: Sentence, language: str) -> bool:
    """Whether it gives a price, a size or the like, which "Here are 3 tips:" does not."""
    return any(figure.is_firm and figure.units for figure in _figures(sentence, language))


def _rows_together(pieces: Sequence[Sentence]) -> list[list[Sentence]]:
    groups: list[list[Sentence]] = []
    for piece in pieces:
        if piece.column:
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _cells(
    row: Sequence[Sentence], header: Sequence[Sentence], context: str, language: str
) -> Iterator[Statement]:
    """The row's first cell, or its second after a serial number, names what the rest are about."""
    named = int(len(row) > 2 and row[0].text.isdecimal() and len(row[0].text) <= 2)
    of_row = tuple(dict.fromkeys(source for cell in row for source in cell.cited))
    for column, cell in list(enumerate(row[: len(header)]))[named:]:
        is_name = column == named and len(row) > 1 and not _has_measure(cell, language)
        if not is_name and any(map(str.isalnum, cell.text)):
            names = [row[named].text if column != named else "", header[column].text]
            text = f"{', '.join(filter(None, names))}: {cell.text}"
            yield Statement(cell, text, context, tuple(cell.cited) or of_row, language)
