"""Evaluates the working of a figure, such as "2 * 14 + 6" or "2027-03-10 - 2027-03-03"."""

import ast
import operator
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date
from itertools import combinations, permutations, product
from math import isclose
from typing import NamedTuple

from agent.records.claims import Basis
from language.amounts import Amount
from language.figures import Figure, figures_in
from language.times import ClockTime
from language.units import MINUTES

LONGEST = 300  # characters
LARGEST = 1e18
MOST_OPERANDS = 8
DAY = 24 * 60  # minutes
FACTORS = {*range(1, 13), 24, 52, 60, 100, 365, 1000}  # counts, and what turns units into others

_OPERAND = re.compile(r"\d{4}-\d\d-\d\d|\d\d?:\d\d|\d+(?:,\d{3})*(?:\.\d+)?%?")
_TO_PYTHON, _TO_PRINT = str.maketrans("×x÷−–", "**/--", "$€£¥"), str.maketrans("*/", "×÷")
_OPERATORS: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}

Operand = tuple[Figure, Basis | None]  # with where it is from; None if the sentence supposes it


class Working(NamedTuple):
    expression: str
    value: float  # a time is in minutes, and a date in days
    operands: dict[Figure, Basis | None]

    def gives(self, figure: Figure) -> bool:
        if figure in self.operands:
            return False
        if isinstance(figure.parsed, Amount):
            return any(figure.rounds(sign * self.value_as(figure)) for sign in (1, -1))
        return any(map(figure.agrees_with, figures_in(self._result(figure), "en")))

    def is_meant_for(self, figure: Figure, is_denied: bool) -> bool:
        """Whether the figure is a failed try at this sum. `is_denied` is the judge's word."""
        if not isinstance(figure.parsed, Amount):
            return is_denied and any(type(f.parsed) is type(figure.parsed) for f in self.operands)
        ratio = abs(self.value_as(figure) / (figure.value or 1))
        return is_denied or (0.5 < ratio < 2 and not figure.may_round(self.value_as(figure)))

    def distance_from(self, figure: Figure) -> float:
        return abs(_value_of(figure) - self.value_as(figure))

    def value_as(self, figure: Figure) -> float:
        """Return the value as a percentage, or in hours, if that is how the figure is written."""
        scales = [1.0, 100.0] if any(unit.name == "%" for unit in figure.units) else [1.0]
        scales += [1 / 60, 60] if any(unit.measure == "time" for unit in figure.units) else []
        return min((self.value * s for s in scales), key=lambda v: abs(abs(v) - abs(figure.value)))

    def written(self, figure: Figure) -> str:
        """Return the working with its true result, in the form that the figure has."""
        return f"{self.expression.translate(_TO_PRINT)} = {self._result(figure)}"

    def _result(self, figure: Figure) -> str:
        if isinstance(figure.parsed, Amount):
            number = f"{self.value_as(figure):.2f}".rstrip("0").removesuffix(".")
            number += " min" * (figure.units == MINUTES)
            return number + "%" * any(unit.name == "%" for unit in figure.units)
        if isinstance(figure.parsed, ClockTime):
            return "{:02}:{:02}".format(*divmod(round(self.value) % DAY, 60))
        return str(date.fromordinal(min(max(round(self.value), 1), date.max.toordinal())))


def evaluate(written: str, known: Sequence[Operand], factors: Collection[int]) -> Working | None:
    """Return the working, unless it is no arithmetic or has an operand that is not `known`.

    It may also multiply and divide by the `factors`, and count one more or less.
    """
    expression = written.partition("=")[0].translate(_TO_PYTHON).strip()
    operands: dict[Figure, Basis | None] = {}

    def value(match: re.Match[str]) -> str:
        [operand] = figures_in(match[0], "en")
        number = _value_of(operand) / (100 if match[0].endswith("%") else 1)
        beside = expression[: match.start()].rstrip()[-1:] + expression[match.end() :].lstrip()[:1]
        if number != 1 and (
            found := next(((f, basis) for f, basis in known if _stands_for(operand, f)), None)
        ):
            figure, basis = found
            spelling = figure.spelling if basis and basis.source else match[0]
            operands[figure] = basis and basis.model_copy(update={"figure": spelling})
        elif number != 1 and not (number in factors and set(beside) & set("*/")):
            raise ValueError("an operand has no source")
        return repr(number)

    try:
        tree = ast.parse(_OPERAND.sub(value, expression[: LONGEST + 1]), mode="eval").body
        is_sum = any(operands.values()) and isinstance(tree, ast.BinOp)
        is_sane = len(expression) <= LONGEST and abs(result := _computed(tree)) < LARGEST
        return Working(expression, result, operands) if is_sum and is_sane else None
    except (SyntaxError, ValueError, ArithmeticError):
        return None


def may_follow(figure: Figure, known: Sequence[Figure]) -> bool:
    """Whether some simple sum of these figures gives it. Chance can, so this proves nothing."""
    values = [*dict.fromkeys(_value_of(f) for f in known if _value_of(f))][:MOST_OPERANDS]
    sums = _simple_sums(values)
    if not isinstance(figure.parsed, Amount):
        return _value_of(figure) in sums
    # Only a total may be rough: of so many other sums, one is near any round number.
    is_total = any(map(figure.may_round, _totals(values)))
    return is_total or any(Working("", value, {}).gives(figure) for value in sums)


def _totals(values: Sequence[float]) -> Iterator[float]:
    for count in range(2, len(values) + 1):
        yield from map(sum, combinations(values, count))


def _simple_sums(values: Sequence[float]) -> Iterator[float]:
    yield from _totals(values)
    for a, b in permutations(values, 2):
        yield from (a - b, a * b, a / b, a / b - 1, a * b / 100, a - a * b / 100)
    for a, b, count in product(values, [0, *values], (2, 3, 4)):
        yield a * count + b


def _computed(node: ast.expr) -> float:
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.UnaryOp(ast.USub(), operand):
            return -_computed(operand)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_computed(left), _computed(right))
    raise ValueError("not arithmetic")


def _stands_for(operand: Figure, figure: Figure) -> bool:
    if not (isinstance(operand.parsed, Amount) and isinstance(figure.parsed, Amount)):
        return operand.agrees_with(figure)
    size, rate = abs(figure.value), abs(figure.value) / 100
    is_rate = any(unit.name == "%" for unit in figure.units)
    forms = (size, rate, 1 + rate, 1 - rate) if is_rate else (size,)
    return any(isclose(operand.value, form, abs_tol=1e-4) for form in forms)


def _value_of(figure: Figure) -> float:
    if isinstance(parsed := figure.parsed, Amount):
        return figure.value
    if isinstance(parsed, ClockTime):
        return parsed.value.hour * 60 + parsed.value.minute
    first = date(parsed.year or date.today().year, parsed.month, 1)
    return first.toordinal() + (parsed.day or 1) - 1
