"""Search terms: what is left of a text once spelling, inflection and filler are taken away."""

import re
import threading
import unicodedata
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

HAN = "\u3400-\u9fff"

_ENGLISH_FILLER = """
    a about after again all also am an and any are as at be because been before being between both
    but by can could d did do does doing during each every for from had has have having he her here
    hers herself him himself his how i if in into is it its itself just ll m me more most much my no
    nor not of on only or other our ours re s she should so some such t than that the their theirs
    them themselves then there these they this those through to too until ve very was we were what
    when where which while who whom whose why will with would you your yours
"""
_CHINESE_FILLER = """
    的 地 得 了 着 过 是 在 有 和 与 及 或 也 都 就 还 又 而 但 并 被 把 给 对 从 向 于 为 以 之 其
    这 那 该 此 个 些 等 吗 呢 吧 啊 呀 我 你 您 他 她 它 谁 哪 几 很 请 由 所 将 会 能 要 可 则
    我们 你们 他们 她们 它们 这个 那个 这些 那些 这里 那里 一个 一些 一种 什么 哪里 哪儿 哪个 哪些
    怎么 怎样 怎么样 如何 为什么 多少 是否 以及 或者 而且 但是 因为 所以 如果 可以 已经 其中 请问
"""
STOP_WORDS = frozenset((_ENGLISH_FILLER + _CHINESE_FILLER).split())

# Kana, Hangul, Thai, Lao, Burmese and Khmer: no space ends a word, or parts it from its ending.
_UNSPACED = "\u3041-\u30fa\u30fc\uac00-\ud7a3\u0e01-\u0edf\u1000-\u109f\u1780-\u17d3"
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are marks, which \w does not match
_RUN = re.compile(
    rf"[{HAN}]+|[{_UNSPACED}]+|[{_INDIC}]+|\d+(?:,\d{{3}})+(?!\d)|\d+\.\d+|[^\W{HAN}{_UNSPACED}]+"
)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_IDENTIFIER_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ACCENT = re.compile("[\u0300-\u036f\u05b0-\u05bc\u064b-\u0652]")  # with Hebrew and Arabic vowels
_PLAIN = dict(zip("øØłŁđĐı", "oOlLdDi", strict=True))  # these have no accent to take off
_STROKED = re.compile(f"[{''.join(_PLAIN)}]")
_IRREGULAR = {"children": "child", "men": "man", "women": "woman", "feet": "foot"}
LONGEST_CACHED = 40

_stemmer = snowballstemmer.stemmer("english")
_stemmer.maxCacheSize = 0  # ours is enough
_stemmer_lock = threading.Lock()  # a stemmer keeps state between calls


def terms(text: str) -> list[str]:
    """The text's terms in order, with repeats. A compound gives its parts as well as itself."""
    found: list[str] = []
    for run in _RUN.findall(unaccented(text)):
        found += _cached_terms(run) if len(run) <= LONGEST_CACHED else _run_terms(run)
    return found


def unaccented(text: str) -> str:
    """Zürich as Zurich, and full-width letters and digits as plain ones."""
    if text.isascii():
        return text
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _STROKED.sub(lambda letter: _PLAIN[letter[0]], unicodedata.normalize("NFC", bare))


def _run_terms(run: str) -> tuple[str, ...]:
    if _IS_UNSPACED(run):
        return tuple(a + b for a, b in pairwise(run)) or (run,)
    return _chinese_terms(run) if "\u3400" <= run[0] <= "\u9fff" else _word_terms(run)


_cached_terms = lru_cache(maxsize=50_000)(_run_terms)


def _chinese_terms(run: str) -> tuple[str, ...]:
    import rjieba  # its dictionary takes 35 MB, in every worker

    # Guessing at unknown words cuts one name differently in a question and in a page.
    # Without it a name falls into single characters, and their pairs stand for it.
    words = rjieba.cut_for_search(run, hmm=False)
    pairs = [a + b for a, b in pairwise(words) if len(a + b) == 2 and STOP_WORDS.isdisjoint((a, b))]
    return tuple(word for word in words + pairs if word not in STOP_WORDS)


def _word_terms(word: str) -> tuple[str, ...]:
    if len(word) > 1 and word.isupper() and word.isalpha() and word.lower() in STOP_WORDS:
        return (word.lower(),)  # WHO, IT
    parts = _IDENTIFIER_PART.findall(word) if word.isascii() and "," not in word else []
    whole = word.replace("_", "").replace(",", "")  # format_price finds formatPrice
    spellings = [whole, *parts] if len(parts) > 1 and "." not in word else [whole]
    kept = [s for s in map(str.casefold, spellings) if s and s not in STOP_WORDS]
    with _stemmer_lock:
        return tuple(_stemmer.stemWords([_IRREGULAR.get(word, word) for word in kept]))
