"""The calculate tool: exact arithmetic on fractions, from a syntax tree that is never run."""

import ast
import math
import operator
import re
import unicodedata
from collections.abc import Callable
from decimal import Context, Decimal, InvalidOperation, Overflow
from fractions import Fraction

from language.phrase import Phrase
from tools.contract import Observation, ToolError, tool

NOT_ARITHMETIC = Phrase(
    en="That is not a sum that can be worked out. Use numbers, + - * / ^ % and brackets.",
    zh="这个算式无法计算。请只使用数字、+ - * / ^ % 和括号。",
)
TOO_LONG = Phrase(
    en="The sum is over the limit of {limit} characters. Split it into shorter ones.",
    zh="算式超过了 {limit} 个字符的上限。请拆成几个较短的算式。",
)
TOO_LARGE = Phrase(
    en="A number in this sum is over the limit of {limit} digits. Use smaller numbers.",
    zh="算式里有数字超过了 {limit} 位的上限。请使用较小的数。",
)
DIVISION_BY_ZERO = Phrase(
    en="The sum divides by zero. Check its numbers.", zh="算式里出现了除以零。请检查其中的数字。"
)

_MAX_CHARACTERS = 500
_MAX_DIGITS = 100
_SHOWN_DIGITS = 12

_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹]+")
_THOUSANDS = re.compile(r"(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)")
_NUMBER = r"(?<![\d.])(\d+\.?\d*|\.\d+)"
_IS_PERCENT = r"\s*%(?!\s*[\d.(])"  # with a number after it, % is the remainder
_SPELLINGS = (
    (r"[$¥€£元]", ""),
    (r"[×·∙✕]|(?<![a-z])x(?![a-z])|\bof\b", "*"),
    (r"÷", "/"),
    (r"[−–]", "-"),
    (r"\^", "**"),
    (r"π", "pi"),
    (r"(?<![\d.])0+(?=\d)", ""),
    (_NUMBER + r"\s*万亿", r"(\1*10**12)"),
    (_NUMBER + r"\s*万", r"(\1*10**4)"),
    (_NUMBER + r"\s*亿", r"(\1*10**8)"),
    (_NUMBER + _IS_PERCENT, r"percent(\1)"),
    (r"\)" + _IS_PERCENT, ")*percent(1)"),
)


@tool(en="Calculating: {expression}", zh="计算：{expression}", read_only=True, is_exact=True)
async def calculate(expression: str) -> Observation:
    """Work out arithmetic such as (120 + 85) * 3. Give numbers only, no words."""
    if len(expression) > _MAX_CHARACTERS:
        raise ToolError(TOO_LONG.fill(limit=_MAX_CHARACTERS))
    raised = _SUPERSCRIPT.sub(r"^\g<0>", expression)  # or normalising would make 5² into 52
    written = " ".join(unicodedata.normalize("NFKC", raised).split()).strip("=? ")
    try:
        source = _as_python(written)
        result = _value(ast.parse(source, mode="eval").body, source)
    except ZeroDivisionError:
        raise ToolError(DIVISION_BY_ZERO) from None
    except (OverflowError, Overflow):
        raise ToolError(TOO_LARGE.fill(limit=_MAX_DIGITS)) from None
    except (SyntaxError, ValueError, TypeError, InvalidOperation, RecursionError) as error:
        raise ToolError(NOT_ARITHMETIC) from error
    return Observation(text=f"{written} = {_shown(result)}")


def _as_python(written: str) -> str:
    source = written.lower()
    # max(100,200) has two numbers.
    if ", " in source or not any(name in source for name in ("min", "max", "sum")):
        source = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), source)
    for spelling, python in _SPELLINGS:
        source = re.sub(spelling, python, source)
    return source.strip()


def _value(node: ast.expr, source: str) -> Fraction:
    match node:
        case ast.Constant(int() | float()):  # read as written: the float has already lost digits
            result = Fraction(_bounded().create_decimal(ast.get_source_segment(source, node) or ""))
        case ast.Name("pi"):
            result = Fraction(math.pi)
        case ast.UnaryOp(ast.UAdd() | ast.USub() as sign, operand):
            result = _value(operand, source) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            a, b = _value(left, source), _value(right, source)
            if isinstance(op, ast.Add | ast.Sub) and _is_percent(right) and not _is_percent(left):
                b *= a  # 80 - 15% is 68, as on a pocket calculator
            result = Fraction(_OPERATORS[type(op)](a, b))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            result = Fraction(_FUNCTIONS[name](*(_value(each, source) for each in arguments)))
        case _:
            raise ValueError("not arithmetic")
    if abs(result) >= 10**_MAX_DIGITS:
        raise OverflowError
    return result


def _is_percent(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("percent")):
            return True
        case ast.BinOp(left, ast.Add() | ast.Sub(), right):
            return _is_percent(left) and _is_percent(right)
    return False


def _bounded() -> Context:
    return Context(prec=_MAX_DIGITS, Emax=_MAX_DIGITS, Emin=-_MAX_DIGITS)


def _power(base: Fraction, exponent: Fraction) -> Fraction:
    """Exact while that is cheap. Beyond, Decimal sees an overflow without working it out."""
    if base == 0 and exponent < 0:
        raise ZeroDivisionError
    bits = base.numerator.bit_length() + base.denominator.bit_length()
    if exponent.denominator == 1 and abs(exponent) * bits < 2000:
        return base**exponent.numerator
    context = _bounded()
    return Fraction(context.power(*(_decimal(number, context) for number in (base, exponent))))


def _round(number: Fraction, places: Fraction = Fraction(0)) -> Fraction:
    """Halves go away from zero, as taught at school."""
    if places.denominator != 1 or abs(places) > _MAX_DIGITS:
        raise ValueError("not a number of places")
    unit = Fraction(10) ** -places.numerator
    return math.floor(abs(number) / unit + Fraction(1, 2)) * unit * (-1 if number < 0 else 1)


def _decimal(number: Fraction, context: Context) -> Decimal:
    return context.divide(number.numerator, number.denominator)


def _shown(number: Fraction) -> str:
    context = Context(prec=max(_SHOWN_DIGITS, len(str(abs(int(number)))) + 4))
    rounded = _round(number, Fraction(_MAX_DIGITS // 2))  # what a root leaves over is noise
    return f"{_decimal(rounded, context).normalize(context):f}"


_OPERATORS: dict[type[ast.operator], Callable[[Fraction, Fraction], Fraction | int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_FUNCTIONS: dict[str, Callable[..., Fraction | int]] = {
    "abs": abs,
    "ceil": math.ceil,
    "floor": math.floor,
    "max": max,
    "min": min,
    "percent": lambda number: number / 100,
    "round": _round,
    "sqrt": lambda number: _power(number, Fraction(1, 2)),
    "sum": lambda *numbers: sum(numbers),
}
