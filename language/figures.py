"""A text's figures, each with its unit, currency and sign, and whether two of them agree."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

from language.amounts import Amount
from language.dates import Day
from language.facts import facts_in
from language.times import ClockTime
from language.units import (
    KM,
    KM_AN_HOUR,
    MINUTES,
    Unit,
    Units,
    period_around,
    same_measure,
    units_around,
)

_RANGE_END = re.compile(r" ?(?:[-–—~～至到]|to|and) ?\d[\d,.]*(?: [mb]illion|[万亿])?")
_ABOUT = re.compile(
    r"(?:\b(?:about|around|roughly|approx\w*\.?|nearly|almost|some|over|under|(?:more|less) than)"
    r"|[~≈约近]|超过|将近|大概)[为合]? ?\D{0,3}$",
    re.IGNORECASE,
)
_OR_SO = re.compile(r"[多余+]|\D{0,3}(?:左右|上下)")
_MINUS = re.compile(r"(?:(?<![A-Za-z-])[-–－]|−|\b(?:minus|negative) |零下|负)[$€£¥]?$")
_IN_RANGE = re.compile(r"\d[^\s\d，。；,;|:：至到~～]{0,4} ?[-–－][$€£¥]?$")  # 3万-5万
_MAY_BE_A_DASH = re.compile(r"(?:^|[\n\u3400-\u9fff])(?<![是为到至约])-$")  # 成人票-120元
_OVER = re.compile(r"(?:\b(?:over|more than|at least)|超过) ?\D{0,3}$", re.IGNORECASE)
_UNDER = re.compile(r"(?:\b(?:under|(?:less|fewer) than)|不[到足]) ?\D{0,3}$", re.IGNORECASE)
_IN_WORDS = {30: re.compile(r"half[ -](?:an )?hour|半个?小时"), 60: re.compile(r"\ban hour")}
_SCALE = re.compile(r"[万亿千]|[mb]illion|thousand", re.IGNORECASE)
_FALL = re.compile(
    r"\b(?:f[ae]ll|drop|down|los[st]|declin|decreas|shr[aiu]nk|deficit|below)|[降减跌亏]", re.I
)
_REST_OF_HOURS = re.compile(
    r" ?(?:h(?:ou)?rs?|h|个?小时)(?: and)? ?(?P<minutes>\d\d?) ?(?:min(?:ute)?s?|m\b|分钟?)"
    r"|个半小时| and a half hours"
)
_NUMBERING = re.compile(r"(?:\b(?:Day|Step|Option|Tip)|方案|步骤|第) ?$")
_LEEWAY = 0.1  # how far a rough or rounded figure may be from the exact one


@dataclass(frozen=True)
class Figure:
    fact: Amount | ClockTime | Day
    spelling: str
    value: float = 0  # of an amount, with its sign
    units: Units = frozenset()
    period: str = ""  # of a rate: "day" in "5 euros a day"
    is_rough: bool = False  # "about 300"
    bound: int = 0  # 1 in "over 300", and -1 in "under 300"
    either_sign: bool = False  # "fell 5%" may also be written -5%
    is_label: bool = False  # "Day 2", "the 1980s", and 5月, which is May elsewhere
    is_firm: bool = True  # unlike "two of them" or "Day 2", which a source need not spell out

    @property
    def is_year(self) -> bool:
        return bool(re.fullmatch(r"(?:1\d|20)\d\d", self.spelling))

    @property
    def is_count(self) -> bool:
        return not self.units and self.value in range(2, 13) and not self.is_label

    def agrees_with(self, stated: "Figure") -> bool:
        """Whether a text that says `stated` holds this figure, perhaps rounded or converted."""
        match self.fact, stated.fact:
            case Amount(), Amount():
                return self._same_amount(stated)
            case Amount(), Day(year=year):
                return self.is_year and self.value == year
            case Day(year=year, day=None), Amount():
                return stated.is_year and stated.value == year
            case ClockTime() as mine, ClockTime() as theirs:
                hours = 12 if mine.either_half or theirs.either_half else 24
                same_hour = (mine.value.hour - theirs.value.hour) % hours == 0
                return same_hour and mine.value.minute == theirs.value.minute
            case Day() as mine, Day() as theirs:
                same_year = not (mine.year and theirs.year) or mine.year == theirs.year
                return same_year and mine.month == theirs.month and mine.day in (None, theirs.day)
        return False

    def rounds(self, exact: float) -> bool:
        """Whether this figure is `exact`, to the digits that it is written with."""
        assert isinstance(self.fact, Amount)
        if self.bound and exact and 1 <= (exact / (self.value or 1)) ** self.bound < 2:
            return True
        leeway = abs(exact) * _LEEWAY
        allowed = leeway if self.is_rough else min(float(self.fact.step) / 2, leeway)
        return abs(self.value - exact) <= allowed + 1e-9

    def conversion(self, stated: "Figure") -> tuple[float, Unit] | None:
        """Return `stated` in this figure's unit, where that is another of the same measure."""
        if self.units & stated.units:
            return None
        pairs = ((a, b) for a in self.units for b in stated.units if a.measure == b.measure)
        return next(((a.from_base(b.to_base(stated.value)), a) for a, b in pairs), None)

    def _same_amount(self, stated: "Figure") -> bool:
        assert isinstance(self.fact, Amount) and isinstance(stated.fact, Amount)
        if self.period and stated.period and self.period != stated.period:
            return False
        if self.units and stated.units and not self.units & stated.units:
            return bool((converted := self.conversion(stated)) and self.rounds(converted[0]))
        signs = (1, -1) if self.either_sign or stated.either_sign else (1,)
        may_round = (
            self.is_rough or self.bound or stated.fact.step < self.fact.step
        ) and not self.is_year
        values = (sign * stated.value for sign in signs)
        return any(self.rounds(value) if may_round else self.value == value for value in values)


class FigureIndex:
    """Finds the figures of a long text that agree with another, reading only those that could."""

    def __init__(self, text: str) -> None:
        self._text = text
        facts = facts_in(text)
        self._moments = [_moment(text, f) for f in facts if isinstance(f, ClockTime | Day)]
        self._amounts = sorted((f for f in facts if isinstance(f, Amount)), key=_size)

    def agreeing(self, figure: Figure) -> list[Figure]:
        near = [*self._moments]
        for low, high in _written_as(figure):
            first = bisect_left(self._amounts, low, key=_size)
            last = bisect_right(self._amounts, high, key=_size)
            near += (_amount(self._text, fact) for fact in self._amounts[first:last])
        return [stated for stated in near if figure.agrees_with(stated)]

    def may_hold(self, figure: Figure) -> bool:
        """Whether the text has the figure, or a shorthand that could stand for it."""
        return bool(self.agreeing(figure)) or any(p.search(self._text) for p in _shorthands(figure))


def figures_in(text: str) -> list[Figure]:
    """Return the amounts, clock times and dates of the text, in order."""
    figures, done = [], 0
    for fact in facts_in(text):
        if isinstance(fact, ClockTime | Day):
            figures.append(_moment(text, fact))
        elif fact.start >= done:
            figures.append(_amount(text, fact))
            done = figures[-1].fact.end
    return figures


def _moment(text: str, fact: ClockTime | Day) -> Figure:
    is_bare_month = isinstance(fact, Day) and not (fact.year or fact.day)
    return Figure(fact, text[fact.start : fact.end], is_firm=not is_bare_month)


def _amount(text: str, fact: Amount) -> Figure:
    before, after = text[max(0, fact.start - 24) : fact.start], text[fact.end : fact.end + 40]
    number = text[fact.start : fact.end]
    is_rough = bool(_ABOUT.search(before) or _OR_SO.match(after))
    if rest := _REST_OF_HOURS.match(after):  # "1 hour 30 minutes" is one figure
        minutes = fact.value * 60 + int(rest["minutes"] or 30)
        whole = replace(fact, end=fact.end + rest.end(), value=minutes)
        return Figure(whole, number + rest[0], float(minutes), MINUTES, is_rough=is_rough)
    rest = _RANGE_END.match(after)  # "5 to 10 km" names its unit once
    after = after[rest.end() :] if rest else after
    units, prefix, suffix = units_around(before, after)
    minus = not _IN_RANGE.search(before) and _MINUS.search(before)
    sign = minus[0] if minus and not prefix.endswith(("-", "−")) else ""
    period = period_around(before.removesuffix(prefix), after[len(suffix) :])
    if (units, period) == (KM, "hour"):
        units, period = KM_AN_HOUR, ""
    may_be_a_dash = _MAY_BE_A_DASH.search(before) and all(u.measure != "heat" for u in units)
    is_small_word = not number[0].isdigit() and fact.value <= 12
    is_label = bool(_NUMBERING.search(before) or re.match(r"月|s\b|年代", after))
    ends_range = bool(_IN_RANGE.search(before)) and not units and len(number) <= 2  # 1914–18
    return Figure(
        fact,
        spelling=(sign.removesuffix(prefix) + prefix + number + ("" if rest else suffix)),
        value=-float(fact.value) if minus else float(fact.value),
        units=units,
        period=period,
        is_rough=is_rough,
        bound=1
        if _OVER.search(before) or "多" in number + after[:1]
        else -bool(_UNDER.search(before)),
        either_sign=bool(may_be_a_dash or _FALL.search(before) or _FALL.search(after[:16])),
        is_label=is_label,
        is_firm=not (is_small_word or is_label or ends_range),
    )


def _shorthands(figure: Figure) -> Iterator[re.Pattern[str]]:
    """Yield what may stand for the figure in a range, a CSV row, or under a heading's scale."""
    match figure.fact:
        case Day(day=int(day)):
            yield re.compile(
                rf"(?:[-–至到~/]|to) ?0?{day}(?!\d)|(?<!\d)0?{day}日? ?(?:[-–至到~/]|to)"
            )
        case ClockTime(value=time) if not time.minute:
            yield re.compile(rf"(?<![\d:]){time.hour % 12 or 12} ?(?:[-–至到~]|to) ?\d")
        case Amount() if figure.is_year:
            yield re.compile(rf"\d{{4}}[-–/]{figure.spelling[2:]}(?!\d)")
        case Amount() if digits := re.search(r"\d[\d.]*", figure.spelling):
            number = re.escape(digits[0])
            if scale := _SCALE.search(figure.spelling):
                yield re.compile(
                    rf"(?s)\A(?=.*?[(（][^)）]{{0,9}}{scale[0]}).*?(?<![\d.]){number}(?!\d)"
                )
            else:
                yield re.compile(rf"[^\s\d],{number},\d")
    for unit in figure.units:
        if unit.measure == "time" and (
            words := _IN_WORDS.get(round(unit.to_base(figure.value) / 60))
        ):
            yield words


def _size(amount: Amount) -> float:
    return float(amount.value)


def _written_as(figure: Figure) -> Iterator[tuple[float, float]]:
    """Yield the ranges that hold the unsigned number of any amount that agrees with the figure."""
    if not isinstance(fact := figure.fact, Amount):
        yield from [(fact.year, fact.year)] if isinstance(fact, Day) and fact.year else []
        return
    leeway = abs(figure.value) * 2 * _LEEWAY
    leeway = leeway if figure.is_rough else min(leeway, float(fact.step))
    leeway = abs(figure.value) if figure.bound else leeway
    ends = figure.value - leeway, figure.value + leeway
    yield abs(figure.value) - leeway, abs(figure.value) + leeway
    for unit in figure.units:
        for other in same_measure(unit):
            low, high = sorted(abs(other.from_base(unit.to_base(end))) for end in ends)
            yield (low // 1 if other.measure == "time" else low), high  # as in "1 hour 30 minutes"
