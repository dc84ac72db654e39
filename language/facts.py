"""The bare values of a text's figures."""

from decimal import Decimal

from language.amounts import Amount
from language.dates import PartialDate
from language.figures import figures_in
from language.times import ClockTime


def facts_in(text: str) -> list[Amount | ClockTime | PartialDate]:
    return [figure.parsed for figure in figures_in(text)]


def amounts_in(text: str) -> set[Decimal]:
    return {one.value for one in facts_in(text) if isinstance(one, Amount)}
