"""Sentences with one number, date or name changed. Uses none of the product's own readers."""

import calendar
import random
import re
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.data import Row

_NUMBER = re.compile(r"(?<![\d.,])\d+(?:,\d{3})*(?![.,]?\d)")
_MONTHS = list(calendar.month_name)[1:]
_MONTH = re.compile(rf"\b(?:{'|'.join(_MONTHS)})\b")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{2,}\b")


class Case(NamedTuple):
    row: Row
    sentence: str
    source: str
    names: list[str]  # those of the source


def english_cases(claims: list[Row]) -> list[Case]:
    """Supported claims. A name is a capitalised word that the set never has in lower case."""
    ordinary = set(re.findall(r"\b[a-z]+\b", " ".join(r["claim"] + r["evidence"] for r in claims)))
    ordinary |= {word.lower() for word in (*_MONTHS, *calendar.day_name)}

    def names(text: str) -> list[str]:
        return sorted({word for word in _CAPITALISED.findall(text) if word.lower() not in ordinary})

    supported = [row for row in claims if row["label"] == "supported"]
    return [Case(row, row["claim"], row["evidence"], names(row["evidence"])) for row in supported]


def chinese_cases(passages: list[Row]) -> list[Case]:
    """Each passage's own sentences. A name is the answer to a question of who or where."""
    cases = []
    for row in passages:
        answers = {
            qa["answers"][0]["text"] for qa in row["qas"] if re.search("谁|哪里", qa["question"])
        }
        names = sorted(name for name in answers if re.fullmatch("[\u4e00-\u9fff]{2,5}", name))
        sentences = re.findall("[^。！？]{10,}。", row["context"])
        cases += [Case(row, sentence, row["context"], names) for sentence in sentences]
    return cases


def swapped(case: Case, all_names: list[str], from_source: bool) -> Iterator[tuple[str, str]]:
    """(kind, sentence) for each kind that the sentence has.

    The new value is one that the source lacks, or with `from_source` one that it has elsewhere.
    """
    chance = random.Random(f"{case.row['id']} {case.sentence}")
    spots: dict[str, list[re.Match[str]]] = {"number": [], "date": [], "name": []}
    for match in _NUMBER.finditer(case.sentence):
        spots["date" if _is_in_date(match) else "number"].append(match)
    spots["date"] += _MONTH.finditer(case.sentence)
    spots["name"] += [m for name in case.names for m in re.finditer(name, case.sentence)]
    for kind, matches in spots.items():
        if not matches:
            continue
        spot = chance.choice(matches)
        values = all_names if kind == "name" else _MONTHS if spot[0].isalpha() else _near(spot)
        values = [
            v for v in values if not _has(case.sentence, v) and _has(case.source, v) == from_source
        ]
        if values:
            before, after = case.sentence[: spot.start()], case.sentence[spot.end() :]
            yield kind, before + chance.choice(values) + after


def _is_in_date(number: re.Match[str]) -> bool:
    around = number.string[max(0, number.start() - 10) : number.end() + 10]
    is_year = re.fullmatch(r"(?:1\d|20)\d\d", number[0])
    return bool(
        is_year or _MONTH.search(around) or number.string.startswith(("月", "日"), number.end())
    )


def _near(number: re.Match[str]) -> list[str]:
    """Values that would not look out of place."""
    value = int(number[0].replace(",", ""))
    if number.string.startswith("月", number.end()):
        values = range(1, 13)
    elif _is_in_date(number):
        values = range(value - 15, value + 16) if value > 31 else range(1, 29)
    else:
        values = range(max(2, value // 2), value * 2 + 8, max(1, value // 20))
    return [f"{v:,}" if "," in number[0] else str(v) for v in values]


def _has(text: str, value: str) -> bool:
    return value in text and bool(re.search(rf"(?<![\dA-Za-z]){value}(?![\dA-Za-z])", text))
