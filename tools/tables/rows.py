"""Which rows of a table are no records. Arithmetic and shape prove it, or leave it in doubt."""

from collections import Counter
from collections.abc import Sequence, Set
from itertools import pairwise, product
from typing import Literal, NamedTuple

from tools.formats.cells import kind_of
from tools.formats.layout import SAMPLE, Table, line_of
from tools.tables.columns import Column

Verdict = Literal["total", "note", "adds up", "unclear"]  # the last two are doubts

_FOOT = 8  # rows at the end, where a table keeps its sums and remarks
_CENT = 0.006  # so near, two figures are equal
_ROUNDING = 0.005  # of a total of figures that were rounded for show
_TELLING = 5  # a sum whose addends and digits are together so many is no coincidence
_MOST_GAPS = 20  # with more rows that lack a cell, those are just how the table is kept
_OPEN_GROUPS = 8


class _Sum(NamedTuple):
    start: int  # the first row that it adds
    addends: int
    is_exact: bool


def odd_rows(table: Table, columns: Sequence[Column]) -> dict[int, Verdict]:
    """Return a verdict for each row that may be no record, by its place among the rows."""
    count = len(table.rows)
    numbers = [next((c for c in (own, *own.others) if c.type == "NUMBER"), None) for own in columns]
    amounts = [c.values if all(c.values) else [v or 0 for v in c.values] for c in numbers if c]
    figures = [own for own in amounts if count < 4 or not _only_counts(own)]
    sums = [_sums(own) for own in figures]
    top = [at for at in range(min(SAMPLE, (count + 1) // 2)) if not any(at in own for own in sums)]
    gaps = [_gaps(column) for column in columns]
    top = top[1:] if any(abs(2 * own[0] - sum(own)) < _CENT for own in figures) else top
    usual = [own for own in gaps if len(own.intersection(top)) <= len(top) // 10]
    odd = set[int]().union(*usual)  # each lacks a cell that records have
    verdicts, proven = _totals(figures, sums, odd, count - _FOOT)
    last = count - 1
    end = next((at for at in range(last, 0, -1) if any(own[at] for own in figures)), 0)
    is_dated = any(column.type == "DATE" and column.values[end] for column in columns)
    if end and not is_dated and all(_is_summary(own[end], own[:end]) for own in figures):
        verdicts.setdefault(end, "unclear")
    totals = sorted(verdicts)
    # A total may also stand over its rows, as in a pivot table.
    upturned = [list(reversed(own)) for own in figures]
    for own, at in product(upturned, verdicts):
        own[last - at] = 0
    flipped = {last - at for at in odd}
    for at, verdict in _totals(upturned, [*map(_sums, upturned)], flipped, last)[0].items():
        if last - at not in proven:
            verdicts[last - at] = verdict if at in flipped else "adds up"

    def is_apart(at: int) -> bool:
        return at > 1 and table.numbers[at] - table.numbers[at - 1] > step

    def words(at: int) -> list[str]:
        return [own[at] for own in strays if own and own[at]]

    strays = [(number or own).strays for number, own in zip(numbers, columns, strict=True)]
    step = min((b - a for a, b in pairwise(table.numbers[:SAMPLE])), default=1)
    begun = False  # the foot
    for at in range(max(1, count - _FOOT - 4), count):
        has_figures, row = any(own[at] for own in amounts), table.rows[at]
        is_lone = row.count("") == len(row) - 1 > 0 and not has_figures
        later = [total for total in totals if total > at]
        follows = any(total < at for total in totals[-2:]) and at >= count - _FOOT
        begun |= is_apart(at) and len(columns) < 3
        if at in verdicts or (
            not has_figures and any(map(_is_mistyped, words(at))) and not follows
        ):
            continue
        is_trailing = all(n in odd or n in verdicts for n in range(at, count))
        if follows and is_lone and not later:
            verdicts[at] = "note"
        elif follows and later and is_trailing and at in proven and _alike(usual, at, later[0]):
            verdicts[at] = "total"  # such as the tax between a net and a gross amount
        elif is_trailing or begun or (follows and not _is_subtotalled(at, later, sums)):
            verdicts[at] = "unclear"
    odd |= {at for own in strays for at, word in enumerate(own) if word}
    value_gaps = [own for own, column in zip(gaps, columns, strict=True) if column.type != "TEXT"]
    for at in set.intersection(*value_gaps or [set()]):
        if not any(map(str.isalnum, line_of(table.rows[at]))):  # a rule of dashes, or spaces
            verdicts[at] = "note"
    seen = Counter(word for at in odd for word in words(at))
    middle = []
    for at in odd.difference(verdicts):
        row, own = table.rows[at], words(at)
        if any(amount[at] for amount in amounts):
            is_unnamed = "name" not in map(kind_of, row) and "date" not in map(kind_of, row)
            middle += [at] * (at not in proven and (bool(totals) or is_unnamed))
        elif row.count("") == len(row) - 1:  # the heading of a section?
            middle += [at] * (len(row) > 2 or is_apart(at))
        else:  # the header of another table?
            middle += [at] * (
                any(seen[word] == 1 for word in own) and not any(map(_is_mistyped, own))
            )
    middle += [
        at
        for at in range(2, min(count, 1000))
        if is_apart(at) and amounts and all(kind_of(own[at]) == "year" for own in amounts)
    ]
    for at in middle if len(middle) <= _MOST_GAPS else ():
        verdicts.setdefault(at, "unclear")
    return verdicts


def _totals(
    figures: Sequence[Sequence[float]], sums: Sequence[dict[int, _Sum]], odd: Set[int], foot: int
) -> tuple[dict[int, Verdict], range]:
    """Return the rows that are or may be totals, and the rows that exact totals account for."""
    verdicts: dict[int, Verdict] = {}
    proven = range(0)
    for at in sorted(set[int]().union(*sums), reverse=True):
        if at in proven:
            continue
        hits = [(own, values[at]) for own, values in zip(sums, figures, strict=True) if at in own]
        are_all = len(hits) == sum(bool(values[at]) for values in figures)
        own = max(hits, key=lambda hit: _digits(hit[1]))[0]
        start, addends, _ = own[at]
        is_exact = all(found[at].is_exact for found, _ in hits)
        digits = sum(_digits(value) for _, value in hits)
        is_telling = addends > 1 and is_exact and addends + digits >= _TELLING
        is_last = not any(any(values[at + 1 : at + _FOOT + 1]) for values in figures) and at >= foot
        is_placed = is_last or "total" in verdicts.values()
        stands_out = at in odd and addends > 1 and (at >= foot or is_telling or is_placed)
        if are_all and is_exact and (stands_out or (is_telling and is_placed)):
            # It adds up only without the sums among its rows, which proves those that are like it.
            for inner in (inner for inner in own if start <= inner <= at):
                is_like = inner in odd or at not in odd  # a whole row may match by chance
                verdicts[inner] = "total" if is_like else "adds up"
            proven = range(start, proven.stop if proven.start == at + 1 else at + 1)
        elif (
            (at in odd and (addends > 1 or verdicts or is_last))
            or (are_all and (verdicts or is_last or is_telling or (at >= foot and addends > 1)))
            or (is_telling and at >= foot)
        ):
            verdicts[at] = "adds up"
    return verdicts, proven


def _sums(values: Sequence[float]) -> dict[int, _Sum]:
    """Return the rows that equal the sum of the rows since the top or since an earlier such row."""
    found: dict[int, _Sum] = {}
    # Where a sum may start, with the running figures there: of all rows, and of those not found.
    starts = [(0, 0.0, 0, 0.0, 0)]
    gross = net = 0.0
    rows = records = 0
    ceiling = max(values) * (1 + _ROUNDING) if min(values) >= 0 else float("inf")
    for at, value in enumerate(values):
        if not value:
            continue
        if gross - starts[-1][1] > ceiling:
            break  # no later row is large enough
        matches, leeway = [], max(_CENT, abs(value) * _ROUNDING)
        for start in starts:
            for is_gross, error in enumerate((net - start[3] - value, gross - start[1] - value)):
                if -leeway < error < leeway:
                    addends = rows - start[2] if is_gross else records - start[4]
                    if addends > 1 or (addends and abs(error) < 1e-6):
                        matches.append((abs(error) < _CENT, addends, not is_gross, start))
        if matches:
            is_exact, addends, is_net, start = max(matches)
            if is_exact and not is_net:  # so what was found among its rows was chance
                found = {row: own for row, own in found.items() if row < start[0]}
                net, records = start[3] + gross - start[1], start[4] + addends
            found[at] = _Sum(start[0], addends, is_exact)
            starts = [starts[0], *[own for own in starts[1:] if own <= start][-_OPEN_GROUPS:]]
            starts.append((at + 1, gross + value, rows + 1, net, records))
        else:
            net, records = net + value, records + 1
        gross, rows = gross + value, rows + 1
    return found


def _is_summary(last: float, others: Sequence[float]) -> bool:
    """Whether the last figure is the mean of the others, half their sum, or a sum gone stale."""
    if len(others := [*filter(None, others)]) < 3 or not (total := sum(others)):
        return False
    mean, largest = total / len(others), max(others)
    is_mean = last in (round(mean, 2), round(mean, 1), round(mean) if largest > 100 else mean)
    leeway = 0.4 if last > 2 * largest else 0.05
    is_half = abs(total - 2 * last) < _CENT and last >= largest
    return is_mean or is_half or (last > largest and abs(last / total - 1) < leeway)


def _is_subtotalled(at: int, later: Sequence[int], sums: Sequence[dict[int, _Sum]]) -> bool:
    """Whether the next total is that of this row's own group."""
    ends = [own[later[0]] for own in sums if later and later[0] in own]
    return bool(later) and not any(
        end.start <= row < at for own in sums for end in ends for row in own if later[0] in own
    )


def _is_mistyped(stray: str) -> bool:
    """Whether it is a figure gone wrong, such as 1,2OO, and no remark such as "see page 3"."""
    return sum(map(str.isdecimal, stray)) >= sum(map(str.isalpha, stray))


def _only_counts(values: Sequence[float]) -> bool:
    """Whether the figures go up in equal steps, as the numbers of the rows do."""
    return all(b - a == values[1] - values[0] for a, b in pairwise(values))


def _gaps(column: Column) -> set[int]:
    empty = "" if column.type == "TEXT" else None
    values = () if all(column.values) else column.values
    return {at for at, value in enumerate(values) if value == empty}


def _alike(gaps: Sequence[Set[int]], one: int, other: int) -> bool:
    return all((one in own) == (other in own) for own in gaps)


def _digits(value: float) -> int:
    return len(f"{abs(value):.2f}".replace(".", "").strip("0"))
