"""The units and currencies that are written around a number, and converting between them."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    """Units of one `measure` convert by `size` and `zero`. A currency is its own measure."""

    name: str
    measure: str
    size: float = 1
    zero: float = 0

    def to_base(self, value: float) -> float:
        return (value - self.zero) * self.size

    def from_base(self, value: float) -> float:
        return value / self.size + self.zero


Units = frozenset[Unit]  # all that a spelling may mean: ¥ is a yuan or a yen


def _own(*names: str) -> Units:
    return frozenset(Unit(name, name) for name in names)


def _of(name: str, measure: str, size: float, zero: float = 0) -> Units:
    return frozenset([Unit(name, measure, size, zero)])


_DOLLARS = _own("USD", "HKD", "TWD", "AUD", "CAD", "SGD", "NZD")
_POUND = _of("lb", "mass", 453.592)
_DAY = 86_400

# What is written before the number, what after it, and what that means. Longer spellings first.
_SPELLINGS: list[tuple[str, str, Units]] = [
    (r"US\$|USD", r"US dollars?|USD|美元|美金", _own("USD")),
    (r"HK\$|HKD|港[币幣]", r"Hong Kong dollars?|HKD|港[币幣元]", _own("HKD")),
    (r"NT\$|TWD|新?台[币幣]", r"TWD|新?台[币幣]", _own("TWD")),
    (r"AU?\$|AUD", r"Australian dollars?|AUD|澳元", _own("AUD")),
    (r"CA?\$|CAD", r"Canadian dollars?|CAD|加元", _own("CAD")),
    (r"SG?\$|SGD", r"Singapore dollars?|SGD|新元", _own("SGD")),
    (r"\$", r"dollars?", _DOLLARS),
    (r"RMB|CNY|人民币", r"yuan|RMB|CNY|[元块]", _own("CNY")),
    (r"JPY", r"yen|JPY|日元|円", _own("JPY")),
    (r"[¥￥]", "", _own("CNY", "JPY")),
    (r"€|EUR", r"€|euros?|EUR|欧元", _own("EUR")),
    (r"£|GBP", r"GBP|英镑", _own("GBP")),
    ("", r"pounds?", _own("GBP") | _POUND),
    (r"₩|KRW", r"KRW|韩元", _own("KRW")),
    (r"₹|INR", r"rupees?|INR|卢比", _own("INR")),
    (r"CHF", r"(?:Swiss )?francs?|CHF|(?:瑞士)?法郎", _own("CHF")),
    (r"฿|THB", r"baht|THB|泰铢", _own("THB")),
    ("百分之", r"[%％]|per ?cent|percentage points?|个百分点", _own("%")),
    (
        "时速为?",
        r"km/h|kph|(?:km|kilomet(?:er|re)s) (?:per|an) hour|公里[/每]小时",
        _of("km/h", "speed", 1),
    ),
    ("", r"mph|miles (?:per|an) hour", _of("mph", "speed", 1.609344)),
    ("", r"km[2²]|square kilomet(?:er|re)s?|平方(?:公里|千米)", _of("km²", "area", 1e6)),
    ("", r"m[2²]|square met(?:er|re)s?|平方?米", _of("m²", "area", 1)),
    ("", r"hectares?|公顷", _of("ha", "area", 1e4)),
    ("", r"acres?|英亩", _of("acres", "area", 4046.86)),
    ("", r"km|kilomet(?:er|re)s?|公里|千米", _of("km", "length", 1000)),
    ("", r"cm|centimet(?:er|re)s?|厘米", _of("cm", "length", 0.01)),
    ("", r"mm|millimet(?:er|re)s?|毫米", _of("mm", "length", 0.001)),
    ("", r"miles?|英里", _of("miles", "length", 1609.344)),
    ("", r"f(?:ee|oo)?t|英尺", _of("ft", "length", 0.3048)),
    ("", r"inch(?:es)?|英寸", _of("in", "length", 0.0254)),
    ("", r"m|met(?:er|re)s?|米", _of("m", "length", 1)),
    ("", r"kg|kilo(?:gram)?s?|公斤|千克", _of("kg", "mass", 1000)),
    ("", r"mg|milligrams?|毫克", _of("mg", "mass", 0.001)),
    ("", r"g|grams?|克", _of("g", "mass", 1)),
    ("", r"斤", _of("斤", "mass", 500)),
    ("", r"lbs?|磅", _POUND),
    ("", r"ton(?:ne)?s?|吨", _of("t", "mass", 1e6)),
    ("", r"ml|millilit(?:er|re)s?|毫升", _of("ml", "volume", 0.001)),
    ("", r"lit(?:er|re)s?|升", _of("l", "volume", 1)),
    ("", r"gallons?|加仑", _of("gallons", "volume", 3.78541)),
    ("华氏", r"° ?F|℉|degrees Fahrenheit|华氏度", _of("°F", "heat", 5 / 9, 32)),
    ("摄氏", r"° ?C|℃|degrees Celsius|摄氏度", _of("°C", "heat", 1)),
    ("", r"sec(?:ond)?s?|秒", _of("s", "time", 1)),
    ("", r"min(?:ute)?s?|分钟", _of("min", "time", 60)),
    ("", r"h|h(?:ou)?rs?|个?小时", _of("h", "time", 3600)),
    ("", r"days?|天", _of("days", "time", _DAY)),
    ("", r"weeks?|周(?![岁年])|个?星期", _of("weeks", "time", 7 * _DAY)),
    ("", r"months?|个月", _of("months", "time", 30.4375 * _DAY)),
    ("", r"years?", _of("years", "time", 365.25 * _DAY)),
]
_PERIODS = {
    "hour": "hour|小时",
    "day": "day|night|[天日晚夜]",
    "week": "week|周|星期",
    "month": "month|个?月",
    "year": "year|annum|年",
}


def _any_of(patterns: list[str]) -> str:
    """One group for each pattern, so that `lastindex` tells which matched."""
    return "|".join(f"({pattern or '(?!)'})" for pattern in patterns)


_BEFORE = re.compile(rf"(?:{_any_of([s[0] for s in _SPELLINGS])}) ?[-−]?$")
_AFTER = re.compile(rf"[ 多余-]?(?:{_any_of([s[1] for s in _SPELLINGS])})(?![a-z])", re.IGNORECASE)
_PERIOD = _any_of(list(_PERIODS.values()))
_PER_AFTER = re.compile(rf" ?(?:/|每|一|per |an? |each |every )(?:{_PERIOD})", re.IGNORECASE)
_PER_BEFORE = re.compile(rf"每(?:{_PERIOD})[^\d，。；、,;每]{{0,5}}$")


def units_around(before: str, after: str) -> tuple[Units, str, str]:
    """Return what a number's unit may be, and its spelling before and after the number."""
    prefix, suffix = _BEFORE.search(before[-5:]), _AFTER.match(after)
    meanings = [_SPELLINGS[m.lastindex - 1][2] for m in (prefix, suffix) if m and m.lastindex]
    units = (meanings[0] & meanings[-1] or meanings[0]) if meanings else frozenset()
    return units, prefix[0] if prefix else "", suffix[0] if suffix else ""


def same_measure(unit: Unit) -> set[Unit]:
    return {other for *_, units in _SPELLINGS for other in units if other.measure == unit.measure}


def period_around(before: str, after: str) -> str:
    """Return the period of a rate, such as "day" for "a night", or nothing."""
    match = _PER_AFTER.match(after) or _PER_BEFORE.search(before)
    return list(_PERIODS)[match.lastindex - 1] if match and match.lastindex else ""


MINUTES = _of("min", "time", 60)
KM, KM_AN_HOUR = _of("km", "length", 1000), _of("km/h", "speed", 1)
PERCENT = _own("%")
