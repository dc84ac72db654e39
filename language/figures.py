"""A text's figures (its amounts, dates and clock times), and whether two of them agree.

    figures_in(text, language)           the figures of a sentence, in order
    FigureIndex(text, language)          the same for a long text, to look figures up in
    figure.agrees_with(stated)           proof that `stated` says the same
    figure.may_agree_with(stated)        false only with proof that it does not

`language` is the BCP 47 tag that the text is known to be in, or "" if it may be in any. Its own
words are heeded too. Where they do not settle whether 48.000 is 48 or 48,000, it may agree with
both, and proves neither. Without the argument, a text too short to tell is taken for English.

Words such as "about", "over" and "fell" are not read here. A model reads them, for `with_hedges`.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from language.amounts import Amount, find_amounts
from language.dates import PartialDate, find_dates
from language.detection import Languages, languages_of
from language.times import ClockTime, find_times
from language.units import (
    HOURS,
    KM,
    KM_AN_HOUR,
    MINUTES,
    Unit,
    Units,
    period_around,
    same_measure,
    unit_after,
    unit_before,
)

# One character for one, so that offsets hold.
_NARROW = str.maketrans("：．／－￥\u00a0\u2009億萬’٫٬", ":./-¥ \u202f亿万'.,")
for _zero in "０٠۰०০๐":  # full-width, Arabic, Persian, Devanagari, Bengali and Thai digits
    _NARROW |= {ord(_zero) + digit: ord("0") + digit for digit in range(10)}
_RANGE_END = re.compile(r" ?(?:[-–—~～至到]|to|and) ?\d[\d,.]*(?: [mb]illion|[万亿])?")
_MINUS = re.compile(r"(?:(?<![A-Za-z-])[-–－]|−|\b(?:minus|negative) |零下|负)[$€£¥]?$")
_IN_RANGE = re.compile(r"\d[^\s\d，。；,;|:：至到~～]{0,4} ?[-–－][$€£¥]?$")  # 3万-5万
_MAY_BE_A_DASH = re.compile(r"(?:^|[\n\u3400-\u9fff])(?<![是为到至约])-$")  # 成人票-120元
_IN_WORDS = {30: r"half[ -](?:an )?hour|半个?小时", 60: r"\ban hour"}
_SCALE = re.compile(r"[万亿千]|[mb]illion|thousand", re.IGNORECASE)
_REST_OF_HOURS = re.compile(r"(?: [a-z]{1,3})? ?(?P<minutes>\d\d?)|个半小时| and a half hours")
_NUMBERING = re.compile(r"(?:\b(?:Day|Step|Option|Tip)|方案|步骤|第) ?$")
_YEAR = re.compile(r"(?:1\d|20)\d\d")
_HEDGES, _UNREAD = "~<>-", "?"
_LEEWAY = 0.1  # how far a rough or rounded figure may be from the exact one


@dataclass(frozen=True)
class Figure:
    parsed: Amount | ClockTime | PartialDate
    spelling: str
    value: float = 0  # of an amount, with its sign
    units: Units = frozenset()
    period: str = ""  # of a rate: "days" in "5 euros a day"
    # "~" for "about 300", ">" for "over", "<" for "under", and "-" where either sign may be meant
    hedge: str = field(default="", compare=False)
    is_label: bool = False  # "Day 2", "the 1980s", and 5月, which is May elsewhere
    is_firm: bool = True  # unlike "two of them" or "Day 2", which a source need not spell out
    may_be_a_time: bool = False  # its language may write nine o'clock as 9 h

    @property
    def start(self) -> int:
        return self.parsed.start

    @property
    def is_year(self) -> bool:
        return bool(_YEAR.fullmatch(self.spelling))

    @property
    def is_count(self) -> bool:
        return not self.units and self.value in range(2, 13) and not self.is_label

    @property
    def loosely(self) -> "Figure":
        """This figure with any hedge that suits it: 300 may be "over 300", but 312 is exact."""
        return replace(self, hedge=_UNREAD)

    @property
    def _notch(self) -> float:
        """How far it is to the next number that is as round: 100 from 300, and 50 from 250."""
        assert isinstance(self.parsed, Amount)
        _, digits, places = self.parsed.value.normalize().as_tuple()
        return 10.0 ** int(places) * (5 if len(digits) > 1 and digits[-1] == 5 else 1)

    def agrees_with(self, stated: "Figure") -> bool:
        """Whether a text that says `stated` holds this figure, perhaps rounded or converted."""
        is_settled = len(self._readings()) == len(stated._readings()) == 1
        return is_settled and self._same(stated)

    def may_agree_with(self, stated: "Figure") -> bool:
        """Whether they agree in some reading of each."""
        return any(one._same(other) for one in self._readings() for other in stated._readings())

    def _readings(self) -> list["Figure"]:
        if not (isinstance(self.parsed, Amount) and self.parsed.rival):
            return [self]
        ratio = self.parsed.rival / self.parsed.value
        other = self.parsed._replace(value=self.parsed.rival, step=self.parsed.step * ratio)
        return [
            self,
            replace(self, parsed=other, value=float(other.value) * (self.value / abs(self.value))),
        ]

    def _same(self, stated: "Figure") -> bool:
        match self.parsed, stated.parsed:
            case Amount(), Amount():
                return self._same_amount(stated)
            case Amount(), PartialDate(year=year):
                return self.is_year and self.value == year
            case PartialDate(year=year, day=None), Amount():
                return stated.is_year and stated.value == year
            case Amount(), ClockTime(value=time) if self.units == HOURS:  # à 9 h
                return self.may_be_a_time and not time.minute and (self.value - time.hour) % 12 == 0
            case ClockTime() as mine, ClockTime() as theirs:
                hours = 12 if mine.either_half or theirs.either_half else 24
                same_hour = (mine.value.hour - theirs.value.hour) % hours == 0
                return same_hour and mine.value.minute == theirs.value.minute
            case PartialDate() as mine, PartialDate() as theirs:
                same_year = not (mine.year and theirs.year) or mine.year == theirs.year
                return same_year and mine.month == theirs.month and mine.day in (None, theirs.day)
        return False

    def rounds(self, exact: float) -> bool:
        """Whether this figure is `exact`, to the digits that it is written with."""
        assert isinstance(self.parsed, Amount)
        ratio, gap = exact / (self.value or 1), abs(self.value - exact)
        if (">" in self.hedge and 1 <= ratio < 2) or ("<" in self.hedge and 0.5 < ratio <= 1):
            return True
        if self.hedge == _UNREAD and 0.5 < ratio < 2 and gap < self._notch - 1e-9:
            return True
        leeway = abs(exact) * _LEEWAY
        allowed = leeway if "~" in self.hedge else min(float(self.parsed.step) / 2, leeway)
        return gap <= allowed + 1e-9

    def may_round(self, exact: float) -> bool:
        """Whether it is the nearest to `exact` of the numbers that are as round."""
        return abs(abs(self.value) - abs(exact)) <= min(self._notch / 2, abs(exact) * _LEEWAY)

    def conversion(self, stated: "Figure") -> tuple[float, Unit] | None:
        """Return `stated` in this figure's unit, where that is another of the same measure."""
        if self.units & stated.units:
            return None
        pairs = ((a, b) for a in self.units for b in stated.units if a.measure == b.measure)
        return next(((a.from_base(b.to_base(stated.value)), a) for a, b in pairs), None)

    def _same_amount(self, stated: "Figure") -> bool:
        assert isinstance(self.parsed, Amount) and isinstance(stated.parsed, Amount)
        if self.period and stated.period and self.period != stated.period:
            return False
        if self.units and stated.units and not self.units & stated.units:
            return bool((converted := self.conversion(stated)) and self.rounds(converted[0]))
        signs = (1, -1) if {"-", _UNREAD} & {*self.hedge, *stated.hedge} else (1,)
        is_rounder = self.hedge.strip("-") or stated.parsed.step < self.parsed.step
        may_round = is_rounder and not self.is_year
        values = (sign * stated.value for sign in signs)
        return any(self.rounds(value) if may_round else self.value == value for value in values)


class FigureIndex:
    """Finds the figures of a long text that agree with another, reading only those that could."""

    def __init__(self, text: str, language: str | None = None) -> None:
        self._text, self._languages = text, languages_of(text, language)
        found = _parse(text, self._languages)
        self._moments = [_moment(text, one) for one in found if not isinstance(one, Amount)]
        amounts = [one for one in found if isinstance(one, Amount)]
        self._amounts = sorted(
            (float(v), a.start, a) for a in amounts for v in {a.value, a.rival or a.value}
        )

    def agreeing(self, figure: Figure) -> list[Figure]:
        """Return the figures of the text that prove this one."""
        return [stated for stated in self._near(figure) if figure.agrees_with(stated)]

    def may_hold(self, figure: Figure) -> bool:
        """Whether the text may have the figure, in some reading or in a shorthand."""
        is_near = any(map(figure.may_agree_with, self._near(figure)))
        return is_near or any(re.search(pattern, self._text) for pattern in _shorthands(figure))

    def _near(self, figure: Figure) -> Iterator[Figure]:
        yield from self._moments
        for low, high in (ends for one in figure._readings() for ends in _written_as(one)):
            first = bisect_left(self._amounts, low, key=lambda entry: entry[0])
            last = bisect_right(self._amounts, high, key=lambda entry: entry[0])
            yield from (
                _amount(self._text, a, self._languages) for *_, a in self._amounts[first:last]
            )


def figures_in(text: str, language: str | None = None) -> list[Figure]:
    """Return the amounts, clock times and dates of the text, in order."""
    figures, done, languages = [], 0, languages_of(text, language)
    for parsed in _parse(text, languages):
        if not isinstance(parsed, Amount):
            figures.append(_moment(text, parsed))
        elif parsed.start >= done:
            figures.append(_amount(text, parsed, languages))
            done = figures[-1].parsed.end
            done += len(unit_after(text[done : done + 40], languages)[1])  # "pour cent" is no 100
    return figures


def with_hedges(figures: Sequence[Figure], hedges: str, language: str) -> list[Figure]:
    """Give figures the hedges that a model has read around them: "~300; >8 million; -5%"."""
    signs: dict[float, str] = {}
    for entry in map(str.strip, hedges.split(";")):
        words = entry.lstrip(f"{_HEDGES} ")
        signs |= {f.value: entry.removesuffix(words) for f in figures_in(words, language)}
    return [
        replace(f, hedge=f.hedge + signs.get(abs(f.value), "").replace(" ", "")) for f in figures
    ]


def _parse(text: str, languages: Languages) -> list[Amount | ClockTime | PartialDate]:
    """The digits of a date or a time are not amounts as well."""
    text, taken = text.translate(_NARROW), bytearray(len(text))
    found: list[Amount | ClockTime | PartialDate] = []
    for find in (find_dates, find_times, find_amounts):
        for one in find(text, languages):
            if not any(taken[one.start : one.end]):
                taken[one.start : one.end] = b"\1" * (one.end - one.start)
                found.append(one)
    return sorted(found, key=lambda one: one.start)


def _moment(text: str, parsed: ClockTime | PartialDate) -> Figure:
    is_bare_month = isinstance(parsed, PartialDate) and not (parsed.year or parsed.day)
    return Figure(parsed, text[parsed.start : parsed.end], is_firm=not is_bare_month)


def _amount(text: str, parsed: Amount, languages: Languages) -> Figure:
    before = text[max(0, parsed.start - 24) : parsed.start]
    after = text[parsed.end : parsed.end + 40].replace("\u00a0", " ").replace("\u202f", " ")
    number = text[parsed.start : parsed.end]
    if whole := _hours_and_minutes(parsed, after, languages):
        return Figure(whole, text[whole.start : whole.end], float(whole.value), MINUTES)
    rest = _RANGE_END.match(after)  # "5 to 10 km" names its unit once
    after = after[rest.end() :] if rest else after
    of_prefix, prefix = unit_before(before, languages)
    units, suffix = unit_after(after, languages)
    units = of_prefix & units or of_prefix or units
    is_in_range = bool(_IN_RANGE.search(before))
    minus = not is_in_range and _MINUS.search(before)
    sign = minus[0] if minus and not prefix.endswith(("-", "−")) else ""
    period = period_around(before.removesuffix(prefix), after[len(suffix) :], languages)
    if (units, period) == (KM, "h"):
        units, period = KM_AN_HOUR, ""
    may_be_a_dash = _MAY_BE_A_DASH.search(before) and all(u.measure != "heat" for u in units)
    is_small_word = not number[0].isdigit() and parsed.value <= 12
    is_label = bool(_NUMBERING.search(before) or re.match(r"月|s\b|年代", after))
    ends_range = is_in_range and not units and len(number) <= 2  # 1914–18
    return Figure(
        parsed,
        spelling=(sign.removesuffix(prefix) + prefix + number + ("" if rest else suffix)),
        value=-float(parsed.value) if minus else float(parsed.value),
        units=units,
        period=period,
        hedge="-" if may_be_a_dash else "",
        is_label=is_label,
        is_firm=not (is_small_word or is_label or ends_range),
        may_be_a_time=any(not tag.startswith(("en", "zh")) for tag in languages),
    )


def _hours_and_minutes(hours: Amount, after: str, languages: Languages) -> Amount | None:
    """Return "1 hour 30 minutes" as one amount of minutes."""
    units, word = unit_after(after, languages)
    if not (rest := _REST_OF_HOURS.match(after, len(word))):
        return None
    of_rest, last = unit_after(after[rest.end() :], languages)
    if rest["minutes"] and not (units == HOURS and (of_rest == MINUTES or last.strip() == "m")):
        return None
    end = hours.end + rest.end() + len(last)
    return hours._replace(end=end, value=hours.value * 60 + int(rest["minutes"] or 30))


def _shorthands(figure: Figure) -> Iterator[str]:
    """Yield patterns for what may stand for the figure in a range, a CSV row or a scaled column."""
    match figure.parsed:
        case PartialDate(day=int(day)):
            yield rf"(?:[-–至到~/]|to) ?0?{day}(?!\d)|(?<!\d)0?{day}[日.]? ?(?:[-–至到~/]|to)"
        case ClockTime(value=time):
            yield rf"(?<![\d:.])0?{time.hour} ?(?:h\b|[h.] ?{time.minute:02}(?!\d))"
            if not time.minute:
                yield rf"(?<![\d:]){time.hour % 12 or 12} ?(?:[-–至到~]|to) ?\d"
        case Amount() if figure.is_year:
            yield rf"\d{{4}}[-–/]{figure.spelling[2:]}(?!\d)"
        case Amount() if digits := re.search(r"\d[\d.]*", figure.spelling):
            number = re.escape(digits[0])
            if scale := _SCALE.search(figure.spelling):
                yield rf"(?s)\A(?=.*?[(（][^)）]{{0,9}}{scale[0]}).*?(?<![\d.]){number}(?!\d)"
            else:
                yield rf"[^\s\d],{number},\d"
    for unit in figure.units:
        if unit.measure == "time" and (
            words := _IN_WORDS.get(round(unit.to_base(figure.value) / 60))
        ):
            yield words


def _written_as(figure: Figure) -> Iterator[tuple[float, float]]:
    """Yield the ranges that hold the unsigned number of any amount that agrees with the figure."""
    if not isinstance(parsed := figure.parsed, Amount):
        if isinstance(parsed, PartialDate) and parsed.year:
            yield parsed.year, parsed.year
        return
    leeway = abs(figure.value) * 2 * _LEEWAY
    leeway = abs(figure.value) if figure.hedge.strip("-") else min(leeway, float(parsed.step))
    ends = figure.value - leeway, figure.value + leeway
    yield abs(figure.value) - leeway, abs(figure.value) + leeway
    for unit in figure.units:
        for other in same_measure(unit):
            low, high = sorted(abs(other.from_base(unit.to_base(end))) for end in ends)
            yield (low // 1 if other.measure == "time" else low), high  # as in "1 hour 30 minutes"
