"""A sentence's numbers, times and dates, and whether a source states the same ones."""

import re
from dataclasses import dataclass
from decimal import Decimal

from language.amounts import Amount
from language.dates import Day, Weekday
from language.facts import Fact, facts_in
from language.terms import terms
from language.times import ClockTime

# Each unit: what is written before the number, and what after.
_UNITS = {
    "yuan": (r"[¥￥]|RMB|CNY|JPY|人民币", r"[多余]?[元块]|yuan|RMB|CNY|yen|日元"),
    "dollar": (r"\$|USD", r"(?:US )?dollars?|USD|美元|美金"),
    "euro": (r"€|EUR", r"€|euros?|EUR|欧元"),
    "pound": (r"£|GBP", r"GBP|英镑"),
    "percent": (r"百分之", r"[%％]|per ?cent"),
    "kilometre": (r"(?!)", r"km\b|kilomet|公里|千米"),
    "mile": (r"(?!)", r"miles?\b|英里"),
    "metre": (r"(?!)", r"m\b|met(?:er|re)s?\b|米"),
    "hour": (r"(?!)", r"h(?:ou)?rs?\b|个?小时"),
    "minute": (r"(?!)", r"min(?:ute)?s?\b|分钟"),
}
_UNIT_PATTERNS = {
    unit: (re.compile(rf"(?:{before}) ?$"), re.compile(rf"[ -]?(?:{after})", re.IGNORECASE))
    for unit, (before, after) in _UNITS.items()
}
UNIT_WORDS = frozenset(
    terms("yuan RMB CNY dollars euros percent km miles 元 块 美元 公里 米 年 月 日")
)
_CURRENCIES = ("yuan", "dollar", "euro", "pound")
_CONVERSIONS = {("hour", "minute"): 60, ("kilometre", "metre"): 1000, ("mile", "kilometre"): 1.609}
_RANGE_END = re.compile(r" ?(?:[-–—~～至到]|to) ?\d[\d,.]*")
_ABOUT = re.compile(
    r"(?:\b(?:about|around|roughly|approx\w*\.?|nearly|almost|some|over|under|(?:more|less) than)"
    r"|[~≈约近]|超过|将近|大概)为? ?\D{0,3}$",
    re.IGNORECASE,
)
_OR_SO = re.compile(r"[多余+]|\D{0,3}(?:左右|上下)")
_REST_OF_HOURS = re.compile(
    r" ?(?:h(?:ou)?rs?|h|个?小时)(?: and)? ?(?P<minutes>\d\d?) ?(?:min(?:ute)?s?|m\b|分钟?)"
    r"|个半小时| and a half hours"
)
_LEEWAY = Decimal("0.1")

# Numbers that state nothing: "one of the", "first, ...", "Day 2", 一座, 第三天.
_IDLE = re.compile(r"one|first|second|一", re.IGNORECASE)
_NUMBERING = re.compile(r"(?:\b(?:Day|Step|Option|Tip)|方案|步骤) ?$")
_NUMBERED = re.compile(r" ?[天步]")


@dataclass(frozen=True)
class Figure:
    fact: Fact
    spelling: str
    unit: str = ""
    is_rough: bool = False  # "about 300"

    @property
    def is_price(self) -> bool:
        return self.unit in _CURRENCIES

    @property
    def is_year(self) -> bool:
        return not self.unit and bool(re.fullmatch(r"(?:1\d|20)\d\d", self.spelling))

    @property
    def is_date(self) -> bool:
        return self.is_year or isinstance(self.fact, Day)

    @property
    def is_small_count(self) -> bool:
        """Too common to tell anything by itself, and often counted by the writer."""
        return isinstance(self.fact, Amount) and not self.unit and self.fact.value <= 12

    @property
    def is_exact(self) -> bool:
        """Unlikely to match by chance."""
        return not self.is_small_count

    @property
    def is_idle(self) -> bool:
        return not self.unit and bool(_IDLE.fullmatch(self.spelling))

    @property
    def clues(self) -> set[str]:
        """As written and in plain digits, which are the same in any language."""
        match self.fact:
            case Amount(value=value):
                plain = [f"{value.normalize():f}", f"{value.normalize():,f}"]
            case ClockTime(value=value):
                plain = [f"{value.hour}:{value.minute:02}"]
            case Day(year=year, month=month, day=day):
                plain = [f"{year or month}", f"{month}月{day}"]
            case _:
                plain = []
        return {self.spelling.lower(), *plain}

    def is_like(self, other: "Figure") -> bool:
        """Whether one could be mistaken for the other: two prices, two times, two dates."""
        if self.is_date or other.is_date:
            return self.is_date and other.is_date
        return type(self.fact) is type(other.fact) and self.unit == other.unit and not other.is_idle

    def agrees_with(self, stated: "Figure") -> bool:
        """Whether a source that says `stated` bears this figure out."""
        match self.fact, stated.fact:
            case Amount() as mine, Amount() as theirs:
                return self._same_amount(mine, theirs, stated)
            case Amount() as mine, Day() as theirs:
                return self.is_year and mine.value == theirs.year
            case ClockTime() as mine, ClockTime() as theirs:
                hours = 12 if mine.either_half or theirs.either_half else 24
                same_hour = (mine.value.hour - theirs.value.hour) % hours == 0
                return same_hour and mine.value.minute == theirs.value.minute
            case Day() as mine, Day() as theirs:
                same_year = not (mine.year and theirs.year) or mine.year == theirs.year
                return same_year and mine.month == theirs.month and mine.day in (None, theirs.day)
            case Weekday() as mine, Weekday() as theirs:
                return mine.value == theirs.value
        return False

    def _same_amount(self, mine: Amount, theirs: Amount, stated: "Figure") -> bool:
        value = theirs.value
        is_converted = bool(self.unit and stated.unit and self.unit != stated.unit)
        if is_converted:
            if factor := _CONVERSIONS.get((stated.unit, self.unit)):
                value *= Decimal(str(factor))
            elif factor := _CONVERSIONS.get((self.unit, stated.unit)):
                value /= Decimal(str(factor))
            else:
                return False
        gap = abs(mine.value - value)
        if self.is_rough and not (self.is_year or stated.is_year) and gap <= value * _LEEWAY:
            return True
        is_rounded = is_converted or theirs.step < mine.step
        return gap == 0 or (is_rounded and gap <= min(mine.step / 2, value * _LEEWAY))


def figures_in(text: str) -> list[Figure]:
    figures = []
    for fact in facts_in(text):
        before, after = text[max(0, fact.start - 20) : fact.start], text[fact.end : fact.end + 30]
        spelling = text[fact.start : fact.end]
        if not isinstance(fact, Amount):
            figures.append(Figure(fact, spelling))
        elif not (_NUMBERING.search(before) or (before.endswith("第") and _NUMBERED.match(after))):
            is_rough = bool(_ABOUT.search(before) or _OR_SO.match(after))
            figures.append(Figure(fact, spelling, _unit(before, after), is_rough))
    return _join_durations(text, figures)


def _join_durations(text: str, figures: list[Figure]) -> list[Figure]:
    """1 hour 30 minutes and 一个半小时 are each one figure, of 90 minutes."""
    joined, done = [], 0
    for figure in figures:
        fact = figure.fact
        if fact.start < done:
            continue
        if isinstance(fact, Amount) and (rest := _REST_OF_HOURS.match(text, fact.end)):
            done = rest.end()
            minutes = Amount(fact.start, done, fact.value * 60 + int(rest["minutes"] or 30))
            figure = Figure(minutes, text[fact.start : done], "minute", figure.is_rough)
        joined.append(figure)
    return joined


def _unit(before: str, after: str) -> str:
    if rest_of_range := _RANGE_END.match(after):
        after = after[rest_of_range.end() :]
    for unit, (prefix, suffix) in _UNIT_PATTERNS.items():
        if suffix.match(after) or prefix.search(before[-4:]):
            return unit
    return ""
