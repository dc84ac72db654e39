"""Which rows of a table are no records. Arithmetic and shape prove it, or leave it in doubt."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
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
    rows = _Rows(table, columns)
    rows.judge_totals()
    rows.judge_foot()
    rows.judge_rules()
    among = list(rows.odd_among_records())
    for at in among if len(among) <= _MOST_GAPS else ():
        rows.verdicts.setdefault(at, "unclear")
    return rows.verdicts


class _Rows:
    """A table's rows, known by their place. Each judgement builds on the verdicts before it."""

    def __init__(self, table: Table, columns: Sequence[Column]) -> None:
        self.table, self.columns, self.count = table, columns, len(table.rows)
        numbers = [
            next((c for c in (own, *own.others) if c.type == "NUMBER"), None) for own in columns
        ]
        self.strays = [(number or own).strays for number, own in zip(numbers, columns, strict=True)]
        self.amounts = [
            c.values if all(c.values) else [v or 0 for v in c.values] for c in numbers if c
        ]
        self.figures = [own for own in self.amounts if self.count < 4 or not _only_counts(own)]
        self.sums = [_sums(own) for own in self.figures]
        self.step = min((b - a for a, b in pairwise(table.numbers[:SAMPLE])), default=1)
        self.gaps = [_gaps(column) for column in columns]
        top = self._first_records()
        self.usual = [own for own in self.gaps if len(own.intersection(top)) <= len(top) // 10]
        self.odd = set[int]().union(*self.usual)  # each lacks a cell that records have
        self.verdicts: dict[int, Verdict] = {}
        self.totals: list[int] = []  # that stand, or may stand, under their rows
        self.proven = range(0)  # the rows that exact totals account for

    def judge_totals(self) -> None:
        figures, last = self.figures, self.count - 1
        self.verdicts, self.proven = _totals(figures, self.sums, self.odd, self.count - _FOOT)
        end = next((at for at in range(last, 0, -1) if any(own[at] for own in figures)), 0)
        is_dated = any(column.type == "DATE" and column.values[end] for column in self.columns)
        if end and not is_dated and all(_is_summary(own[end], own[:end]) for own in figures):
            self.verdicts.setdefault(end, "unclear")
        self.totals = sorted(self.verdicts)
        # A total may also stand over its rows, as in a pivot table.
        upturned = [list(reversed(own)) for own in figures]
        for own, at in product(upturned, self.totals):
            own[last - at] = 0
        flipped = {last - at for at in self.odd}
        for at, verdict in _totals(upturned, [*map(_sums, upturned)], flipped, last)[0].items():
            if last - at not in self.proven:
                self.verdicts[last - at] = verdict if at in flipped else "adds up"

    def judge_foot(self) -> None:
        """Judge the last rows by the totals around them, and by the cells that they lack."""
        count, verdicts, has_begun = self.count, self.verdicts, False
        for at in range(max(1, count - _FOOT - 4), count):
            has_figures, row = self._has_figures(at), self.table.rows[at]
            later = [total for total in self.totals if total > at]
            follows = any(total < at for total in self.totals[-2:]) and at >= count - _FOOT
            has_begun |= self._is_apart(at) and len(self.columns) < 3
            is_mistyped = not has_figures and any(map(_is_mistyped, self._words(at)))
            if at in verdicts or (is_mistyped and not follows):
                continue
            is_lone = row.count("") == len(row) - 1 > 0 and not has_figures
            is_trailing = all(n in self.odd or n in verdicts for n in range(at, count))
            is_like_next = later and all((at in own) == (later[0] in own) for own in self.usual)
            if follows and is_lone and not later:
                verdicts[at] = "note"
            elif follows and is_like_next and is_trailing and at in self.proven:
                verdicts[at] = "total"  # such as the tax between a net and a gross amount
            elif is_trailing or has_begun or (follows and not self._is_subtotalled(at, later)):
                verdicts[at] = "unclear"

    def judge_rules(self) -> None:
        """A row of dashes, or of spaces, is a note."""
        pairs = zip(self.gaps, self.columns, strict=True)
        for at in set.intersection(*[own for own, c in pairs if c.type != "TEXT"] or [set()]):
            if not any(map(str.isalnum, line_of(self.table.rows[at]))):
                self.verdicts[at] = "note"

    def odd_among_records(self) -> Iterator[int]:
        odd = self.odd | {at for own in self.strays for at, word in enumerate(own) if word}
        seen = Counter(word for at in odd for word in self._words(at))
        for at in odd.difference(self.verdicts):
            row, words = self.table.rows[at], self._words(at)
            if self._has_figures(at):  # a total that does not add up?
                is_unnamed = {"name", "date"}.isdisjoint(map(kind_of, row))
                is_doubted = at not in self.proven and (bool(self.totals) or is_unnamed)
            elif row.count("") == len(row) - 1:  # the heading of a section?
                is_doubted = len(row) > 2 or self._is_apart(at)
            else:  # the header of another table?
                is_doubted = 1 in map(seen.get, words) and not any(map(_is_mistyped, words))
            if is_doubted:
                yield at
        for at in filter(self._is_apart, range(min(self.count, 1000))):  # a header of years?
            if {kind_of(own[at]) for own in self.amounts} == {"year"}:
                yield at

    def _first_records(self) -> list[int]:
        top = range(min(SAMPLE, (self.count + 1) // 2))
        is_under_total = any(abs(2 * own[0] - sum(own)) < _CENT for own in self.figures)
        return [at for at in top if not any(at in own for own in self.sums)][is_under_total:]

    def _has_figures(self, at: int) -> bool:
        return any(own[at] for own in self.amounts)

    def _words(self, at: int) -> list[str]:
        """Return the row's cells that their columns could not read."""
        return [own[at] for own in self.strays if own and own[at]]

    def _is_apart(self, at: int) -> bool:
        return at > 1 and self.table.numbers[at] - self.table.numbers[at - 1] > self.step

    def _is_subtotalled(self, at: int, later: Sequence[int]) -> bool:
        """Whether the next total is that of this row's own group."""
        sums = [own for own in self.sums if later and later[0] in own]
        start = min((own[later[0]].start for own in sums), default=at)
        return bool(later) and not any(start <= row < at for own in sums for row in own)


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


def _digits(value: float) -> int:
    return len(f"{abs(value):.2f}".replace(".", "").strip("0"))
