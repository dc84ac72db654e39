"""Where the sentences of plain prose begin and end."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from language.brackets import NUMBERED
from language.detection import detect_language

# What still belongs to a sentence after its stop: closing quotes, emphasis and citations.
_TAIL = re.compile(
    r"[”」』）]*+(?:[\"'”’」』)）*_~]++(?![^\W\u2e80-\uffff]))?"
    rf"(?: ?{NUMBERED})*+(?:[*_]++(?!\w))?"
)
# A Chinese stop needs no judgement. A line that goes on in lower case was only wrapped.
_SURE_END = re.compile(rf"[。！？]+{_TAIL.pattern}|(?=\n(?! *[a-z(]))")
# sentencex never ends a sentence inside these, so a long quotation would be checked as one claim.
_UNQUOTED = str.maketrans(dict.fromkeys('"“”「」『』()（）[]*．', " "))


def sentence_spans(text: str, language: str = "") -> Iterator[tuple[int, int]]:
    """Yield spans that join up to the whole text. Space between sentences begins the later one."""
    edges = [0, *(match.end() for match in _SURE_END.finditer(text)), len(text)]
    for start, end in pairwise(dict.fromkeys(edges)):
        line, first = text[start:end].translate(_UNQUOTED), start
        parts = sentencex.segment(language.partition("-")[0] or "en", line)
        if len(parts) > 1 and (own := detect_language(line)) and own != language:
            parts = sentencex.segment(own, line)
        at = 0
        for words in filter(None, map(str.strip, parts)):
            at = line.find(words, at) + len(words)
            stop = tail.end() if (tail := _TAIL.match(text, start + at, end)) else start + at
            following = line[stop - start : stop - start + 80].lstrip()
            if stop > first and following and not "a" <= following[0] <= "z":
                yield first, stop
                first = stop
        yield first, end
