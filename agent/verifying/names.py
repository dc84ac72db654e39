"""The names in a sentence: people, places, works and codes such as G1234."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import rjieba

from language.dates import MONTHS, WEEKDAYS
from language.terms import HAN, STOP_WORDS, terms, unaccented

# Words that open sentences and labels, where a capital says nothing.
_ORDINARY = """
    according across additionally address admission adult afternoon against along although among
    another answer around away based beyond breakfast budget bus child children cost currently date
    day despite dinner distance duration early entry even evening every eventually fare fee few
    finally first following food founded free furthermore however hotel hours including initially
    instead last late later like located location lunch many meanwhile moreover morning name near
    nearby next night note now once one open opening originally out overall over parking people
    previously price recently route second several shortly since still student subsequently summary
    therefore third though three throughout thus ticket time today together tomorrow total train
    transport travel two under unlike upon visitor weather within without yes yet
    mr mrs ms dr prof sir st jr rmb cny usd eur gbp am pm
"""
_NOT_NAMES = frozenset(terms(_ORDINARY)) | frozenset(
    terms(" ".join(f"{word} {word[:3]}" for word in (*MONTHS, *WEEKDAYS)))
)
_WORD = r"[A-Z][A-Za-z]+"
_CAPITALISED = re.compile(rf"(?<![A-Za-z\d]){_WORD}(?:(?:[ -]| [A-Z]\. ){_WORD})*(?![a-z\d])")
CODE = re.compile(r"(?<![A-Za-z\d])[A-Z]{1,2}\d{1,5}(?![A-Za-z\d]|[.,:]\d)")
_OPENS = re.compile(r"(?:^|[:|.!?–—-] |[(\"“])$")
_OPENING_VERB = re.compile(r"\w{3,}(?:ing|ed|ly)(?:,| (?:an?|the|at|by|in|on|to|for|from|with)\b)")
_LABEL = re.compile(r" ?(?:[:|]|$)")
_TITLE = re.compile(r"《([^《》]{1,40})》")
_CHINESE_RUN = re.compile(rf"[{HAN}]+")
_NAME_TAGS = ("nr", "ns", "nt", "nz")
_PLACE_KIND = re.compile(r"(?<=..)[省市县区镇村]$")


@dataclass(frozen=True)
class Name:
    spelling: str
    words: tuple[str, ...]  # as they would stand in a folded text
    is_sure: bool  # or else it may be an ordinary word
    between: tuple[str, str]  # the few characters on either side

    @property
    def is_exact(self) -> bool:
        """A code, which is written the same way in any language."""
        return bool(CODE.fullmatch(self.spelling))


def names_in(text: str) -> list[Name]:
    text = unaccented(text)
    titles = [_name(text, *title.span(1), [title[1]], True) for title in _TITLE.finditer(text)]
    codes = [_name(text, *code.span(), [code[0]], True) for code in CODE.finditer(text)]
    return [*codes, *titles, *_capitalised(text), *_chinese(text)]


def _capitalised(text: str) -> Iterator[Name]:
    for match in _CAPITALISED.finditer(text):
        start, end = match.span()
        words = [word for word in re.findall(_WORD, match[0]) if not _is_ordinary(word)]
        opens = bool(_OPENS.search(text[max(0, start - 3) : start]))
        if not words or (opens and _OPENING_VERB.match(text, start)):
            continue
        alone = words == [match[0]] and not match[0].isupper()
        is_sure = not (opens and (alone or _LABEL.match(text, end)))
        yield _name(text, text.index(words[0], start), end, words, is_sure)


def _chinese(text: str) -> Iterator[Name]:
    """The segmenter takes some ordinary words for names, so only long place names are sure."""
    for run in _CHINESE_RUN.finditer(_TITLE.sub(lambda title: " " * len(title[0]), text)):
        start = run.start()
        for word, tag in rjieba.tag(run[0]):
            if tag.startswith(_NAME_TAGS) and len(word) > 1:
                is_sure = tag == "ns" and len(word) > 2 and rjieba.has_word(word)
                yield _name(text, start, start + len(word), [_PLACE_KIND.sub("", word)], is_sure)
            start += len(word)


def _name(text: str, start: int, end: int, words: list[str], is_sure: bool) -> Name:
    reach = 6 if text[start].isascii() else 2
    between = (text[max(0, start - reach) : start], text[end : end + reach])
    return Name(text[start:end], tuple(word.lower() for word in words), is_sure, between)


def _is_ordinary(word: str) -> bool:
    return word.lower() in STOP_WORDS or _NOT_NAMES.issuperset(terms(word))
