"""What changed between two texts: by line, and within a line by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from markupsafe import Markup, escape

_WORD = re.compile(r"[0-9A-Za-z\u00c0-\u1fff]+|\s+|.")  # each Chinese character is one
_MOST_WORDS = 3000  # the time grows with the square
_FEW = 7  # words and the spaces between them
_LEAST_ALIKE = 0.5


def changes(before: str, after: str) -> Iterator[tuple[int, int, str]]:
    """Yield each stretch of `before` that changed, as its start, its end and its new text."""
    old, new = _WORD.findall(before), _WORD.findall(after)
    at = [0, *accumulate(map(len, old))]
    matcher = SequenceMatcher(str.isspace, old, new, autojunk=len(new) > _MOST_WORDS)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if end - start == new_end - new_start <= _FEW:  # word for word, as "is 900" to "of 950"
            pairs = zip(range(start, end), new[new_start:new_end], strict=True)
            yield from ((at[n], at[n + 1], word) for n, word in pairs if old[n] != word)
        elif kind != "equal":
            yield at[start], at[end], "".join(new[new_start:new_end])


def difference_html(before: str, after: str) -> Markup:
    """Return the changed lines alone, with what went struck out and what came marked."""
    old, new = before.splitlines(), after.splitlines()
    lines = SequenceMatcher(lambda line: not line.strip(), old, new).get_opcodes()
    pairs = (("\n".join(old[a:b]), "\n".join(new[c:d])) for kind, a, b, c, d in lines)
    shown = (_marked(went.strip("\n"), came.strip("\n")) for went, came in pairs if went != came)
    return Markup().join(Markup("<p>{}</p>").format(html) for html in shown if html)


def _marked(before: str, after: str) -> Markup:
    """A text that was written anew is shown twice, as the few words in common would only jar."""
    stretches = list(changes(before, after))
    if sum(end - start for start, end, _ in stretches) > len(before) * (1 - _LEAST_ALIKE):
        return _tagged("del", before) + "\n" * bool(after) + _tagged("ins", after)
    html, at = Markup(), 0
    for start, end, text in stretches:
        html += escape(before[at:start]) + _tagged("del", before[start:end]) + _tagged("ins", text)
        at = end
    return html + escape(before[at:])


def _tagged(tag: str, text: str) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(tag, text) if text else Markup()
