"""The units and currencies that are written around a number, and converting between them."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

from language.detection import Languages, locales
from language.numerals import LETTER, any_of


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

_CURRENCIES = "USD EUR GBP CNY JPY HKD TWD SGD AUD CAD NZD CHF INR KRW THB SEK NOK DKK PLN BRL MXN"
_DAY = 86_400

# Each unit, its name in CLDR, which has its spellings in every language, and those that CLDR lacks.
_UNITS = {
    Unit("%", "%"): ("concentr-percent", "％,百分之,个百分点,percentage point,percentage points"),
    Unit("km/h", "speed"): ("speed-kilometer-per-hour", "kph,时速,时速为"),
    Unit("mph", "speed", 1.609344): ("speed-mile-per-hour", "miles an hour"),
    Unit("km²", "area", 1e6): ("area-square-kilometer", "km2,平方千米"),
    Unit("m²", "area"): ("area-square-meter", "m2,平米"),
    Unit("ha", "area", 1e4): ("area-hectare", ""),
    Unit("acres", "area", 4046.86): ("area-acre", ""),
    Unit("km", "length", 1000): ("length-kilometer", "千米"),
    Unit("m", "length"): ("length-meter", "m"),
    Unit("cm", "length", 0.01): ("length-centimeter", ""),
    Unit("mm", "length", 0.001): ("length-millimeter", ""),
    Unit("miles", "length", 1609.344): ("length-mile", ""),
    Unit("ft", "length", 0.3048): ("length-foot", ""),
    Unit("in", "length", 0.0254): ("length-inch", ""),
    Unit("t", "mass", 1e6): ("mass-tonne", "ton,tons,吨"),
    Unit("kg", "mass", 1000): ("mass-kilogram", "kilo,kilos,公斤"),
    Unit("g", "mass"): ("mass-gram", "g"),
    Unit("mg", "mass", 0.001): ("mass-milligram", ""),
    Unit("lb", "mass", 453.592): ("mass-pound", "lbs"),
    Unit("斤", "mass", 500): ("", "斤"),
    Unit("l", "volume"): ("volume-liter", ""),
    Unit("ml", "volume", 0.001): ("volume-milliliter", ""),
    Unit("gallons", "volume", 3.78541): ("volume-gallon", ""),
    Unit("°C", "heat"): ("temperature-celsius", "℃,° c,摄氏"),
    Unit("°F", "heat", 5 / 9, 32): ("temperature-fahrenheit", "℉,° f,华氏"),
    Unit("s", "time"): ("duration-second", ""),
    Unit("min", "time", 60): ("duration-minute", ""),
    Unit("h", "time", 3600): ("duration-hour", "h,个小时"),
    Unit("days", "time", _DAY): ("duration-day", ""),
    Unit("weeks", "time", 7 * _DAY): ("duration-week", "星期,个星期"),
    Unit("months", "time", 30.4375 * _DAY): ("duration-month", ""),
    Unit("years", "time", 365.25 * _DAY): ("duration-year", "annum,周岁,周年"),
}
_SIGNS_CLDR_LACKS = {
    "CNY": "rmb,元,块,￥",
    "JPY": "円,￥",
    "USD": "美金",
    "MXN": "$",
    "HKD": "港币,港幣",
    "TWD": "台币,台幣,新台幣",
    "SGD": "s$,sg$,新元",
    "AUD": "澳元",
    "CAD": "c$,加元",
    "CHF": "法郎",
    "INR": "卢比",
    "THB": "฿",
}
_PERIODS_CLDR_LACKS = {
    "night": "days",
    "日": "days",
    "晚": "days",
    "夜": "days",
    "月": "months",
    "年": "years",
}
_PREFIXES_CLDR_LACKS = ("百分之", "时速", "时速为", "摄氏", "华氏")
_PER_CLDR_LACKS = ("a", "an", "each", "every", "每", "一")
_EACH = re.compile(r"每([^\d，。；、,;每]{1,7})$")

KM, KM_AN_HOUR, MINUTES, HOURS = (
    frozenset(unit for unit in _UNITS if unit.name == name) for name in ("km", "km/h", "min", "h")
)


class _Vocabulary(NamedTuple):
    meanings: dict[str, Units]
    before: re.Pattern[str]
    after: re.Pattern[str]
    per: re.Pattern[str]


@lru_cache(64)
def _vocabulary(languages: Languages) -> _Vocabulary:
    spelled = defaultdict(set, {unit: set(own.split(",")) for unit, (_, own) in _UNITS.items()})
    prefixes, per = set(_PREFIXES_CLDR_LACKS), set(_PER_CLDR_LACKS)
    for locale in locales(languages):
        data = locale._data  # Babel formats with these tables, and has no reader for them
        per.add(data["compound_unit_patterns"]["per"]["long"]["compound"].format("", "").strip())
        for unit, (name, _) in _UNITS.items():
            spelled[unit] |= _unit_words(data["unit_patterns"].get(name, {}))
        for code in _CURRENCIES.split():
            signs, names = _currency_words(locale, code)
            spelled[Unit(code, code)] |= signs | names
            prefixes |= signs | {name for name in names if name.endswith("币")}
    prefixes -= {"", "元", "块", "円"}
    meanings: dict[str, Units] = defaultdict(frozenset)
    for unit, words in spelled.items():
        for word in words - {""}:
            meanings[" ".join(word.lower().split())] |= {unit}
    patterns = (
        rf"(?<!{LETTER})({any_of(prefixes)}) ?[-−]?$",
        rf"[ 多余-]?({any_of(meanings)})",
        rf" ?(?:/|{any_of(per - {''})}) ?",
    )
    return _Vocabulary(dict(meanings), *(re.compile(p, re.IGNORECASE) for p in patterns))


def _unit_words(patterns: Any) -> set[str]:
    """Return what follows the number. "5 a 10", "5 in Rome" and 289年 have no unit."""
    forms = (form for width in ("long", "short") for form in patterns.get(width, {}).items())
    words = {form[3:].strip() for name, form in forms if name != "per" and form[:3] == "{0}"}
    return {w for w in words - {"in", "ac", "年", "년"} if len(w) > 1 or w == "%" or w > "\u2e80"}


def _currency_words(locale: Any, code: str) -> tuple[set[str], set[str]]:
    """Return its signs, and its names with and without their country."""
    sign, name = locale.currency_symbols.get(code, code), locale.currencies.get(code, code)
    signs = {code, sign, *_SIGNS_CLDR_LACKS.get(code, "").split(",")}
    if sign.endswith("$") or "ollar" in name:
        signs.add("$")
    names = {name, *locale._data["currency_names_plural"].get(code, {}).values()}
    noun = -1 if locale.language in ("en", "de", "nl") else 0  # Swiss franc, franc suisse
    return signs, names | {one.replace("-", " ").split()[noun] for one in names}


def unit_after(after: str, languages: Languages = ()) -> tuple[Units, str]:
    """Return what the unit at the start of `after` may be, and its spelling."""
    words = _vocabulary(languages)
    match = words.after.match(after)
    return (words.meanings.get(match[1].lower(), Units()), match[0]) if match else (Units(), "")


def unit_before(before: str, languages: Languages = ()) -> tuple[Units, str]:
    """Return what the currency or unit at the end of `before` may be, and its spelling."""
    words = _vocabulary(languages)
    match = words.before.search(before, max(0, len(before) - 6))
    return (words.meanings.get(match[1].lower(), Units()), match[0]) if match else (Units(), "")


def period_around(before: str, after: str, languages: Languages = ()) -> str:
    """Return the period of a rate, such as "days" for "a night", or nothing."""
    per, each = _vocabulary(languages).per.match(after), _EACH.search(before)
    for words in filter(None, (per and after[per.end() :].lower(), each and each[1])):
        periods = [unit.name for unit in unit_after(words, languages)[0] if unit.measure == "time"]
        periods += [name for word, name in _PERIODS_CLDR_LACKS.items() if words.startswith(word)]
        if periods:
            return periods[0]
    return ""


def same_measure(unit: Unit) -> set[Unit]:
    return {unit, *(other for other in _UNITS if other.measure == unit.measure)}
