"""Recomputes a figure that a sentence gives as a sum, difference, product or ratio of others."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product
from typing import NamedTuple

from language.amounts import Amount
from language.figures import Figure
from language.units import PERCENT

MOST_OPERANDS = 10

# Some pair of figures gives almost any small number, so the sentence must name the operation.
_TOTAL = (
    r"total|together|in all|combined|\bsum\b|overall|adds? up|\bboth\b|\bplus\b|\+|[总共]|合计|加起"
)
_CUES = {
    "sum": _TOTAL,
    "difference": r"\bthan\b|\bmore\b|\bless\b|fewer|cheaper|differen|sav(?:e|ing)|\bleft\b|remain"
    r"|later|earlier|apart|\bby\b|比|差|省|剩|便宜|增|减",
    "product": rf"{_TOTAL}|\bfor (?:\d|two|three|four|five)|comes to|equiva|×"
    r"|[\d两三四五]个?[人晚张]|[折约]合",
    "ratio": r"times|ratio|%|per ?cent|\beach\b|\bper\b|average|equiva|倍|占|均|每|[折约]合",
}


class Working(NamedTuple):
    text: str
    operands: Sequence[Figure]


def worked_out(figure: Figure, sentence: str, known: Sequence[Figure]) -> Working | None:
    """Return how the figure follows from the latest of the `known` ones, if it does."""
    if not isinstance(figure.fact, Amount):
        return None
    amounts = [f for f in known if isinstance(f.fact, Amount) and f.value][-MOST_OPERANDS:]
    named = {name for name, cue in _CUES.items() if re.search(cue, sentence, re.IGNORECASE)}
    for operation, template, value, operands in _results(figure, amounts):
        if operation in named and figure.rounds(value):
            written = template.format(*(_number(operand.value) for operand in operands))
            return Working(
                f"{written} = {_number(value)}{'%' * (figure.units == PERCENT)}", operands
            )
    return None


def conversions(figures: Sequence[Figure], stated: Sequence[Figure]) -> Iterator[str]:
    """Yield the working for each figure that a quote holds only in another unit."""
    for figure in figures:
        found = [(other, figure.conversion(other)) for other in stated if figure.agrees_with(other)]
        if found and all(converted for _, converted in found):
            other, converted = found[0]
            assert converted
            yield f"{other.spelling} = {_number(converted[0])} {converted[1].name}"


def _results(
    figure: Figure, amounts: Sequence[Figure]
) -> Iterator[tuple[str, str, float, Sequence[Figure]]]:
    alike = [a for a in amounts if _same_unit(a, figure)]
    for count in range(2, len(alike) + 1):
        for addends in combinations(alike, count):
            yield "sum", " + ".join(["{}"] * count), sum(a.value for a in addends), addends
    counts = [a for a in amounts if a.is_count]
    for (a, b), n in product(permutations(alike if figure.units else (), 2), counts):
        yield "sum", "{} × {} + {}", a.value * n.value + b.value, (a, n, b)
    for a, b in permutations(amounts, 2):
        if (a in alike and b in alike) or (a.is_year and b.is_year):
            yield "difference", "{} − {}", a.value - b.value, (a, b)
        if figure.units == PERCENT and _same_unit(a, b):
            yield "ratio", "{} ÷ {}", 100 * a.value / b.value, (a, b)
            yield "ratio", "|{0} − {1}| ÷ {1}", 100 * abs(a.value - b.value) / b.value, (a, b)
        elif (a in alike) != _same_unit(a, b) or not figure.units:
            yield "ratio", "{} ÷ {}", a.value / b.value, (a, b)
        if a in alike and b.units == PERCENT:
            yield "product", "{} × {}%", a.value * b.value / 100, (a, b)
        elif a in alike and not (a.units and _same_unit(a, b)):
            yield "product", "{} × {}", a.value * b.value, (a, b)


def _same_unit(one: Figure, other: Figure) -> bool:
    return bool(one.units & other.units) or not (one.units or other.units)


def _number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").removesuffix(".")
