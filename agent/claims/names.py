"""The names in a sentence: people, places, works and codes such as G1234."""

import re
from dataclasses import dataclass

import rjieba

from tools.text.dates import MONTHS, WEEKDAYS
from tools.text.terms import HAN, STOP_WORDS, terms, unaccented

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

    @property
    def is_chinese(self) -> bool:
        return bool(_CHINESE_RUN.match(self.spelling))


def names_in(text: str) -> list[Name]:
    text = unaccented(text)
    names = [Name(code, (code.lower(),), True) for code in CODE.findall(text)]
    names += [Name(title, (title.casefold(),), True) for title in _TITLE.findall(text)]
    for match in _CAPITALISED.finditer(text):
        words = [word for word in re.findall(_WORD, match[0]) if not _is_ordinary(word)]
        opens = bool(_OPENS.search(text[max(0, match.start() - 3) : match.start()]))
        alone = words == [match[0]] and not match[0].isupper()
        is_sure = not (opens and (alone or _LABEL.match(text, match.end())))
        if words:
            spelling = match[0][match[0].index(words[0]) :]
            names.append(Name(spelling, tuple(map(str.lower, words)), is_sure))
    for run in _CHINESE_RUN.findall(_TITLE.sub(" ", text)):
        names += [
            Name(word, (_PLACE_KIND.sub("", word),), False)
            for word, tag in rjieba.tag(run)
            if tag.startswith(_NAME_TAGS) and len(word) > 1
        ]
    return list(dict.fromkeys(names))


def _is_ordinary(word: str) -> bool:
    return word.lower() in STOP_WORDS or _NOT_NAMES.issuperset(terms(word))
