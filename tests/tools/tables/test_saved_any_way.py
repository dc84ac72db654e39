"""A known table, saved as offices save them: its total is right or refused, and never wrong."""

import csv
import io
import random
from collections import Counter
from datetime import date

import pytest
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal

from tests.support.sheets import sorted_rows
from tools.contract import Question, ToolContext, ToolError
from tools.tables import catalog as cataloguing
from tools.tables.tool import table_tools

SHEETS = 150
COINCIDENCES = (11170, 11574)  # a record equals a subtotal; a stale total is nearly twice one
# A locale, its currency and Windows encoding, the header, and its words for the foot.
OFFICES = [
    ("en_GB", "GBP", "cp1252", "Name Day Qty Amount", "Subtotal Total VAT Due Mean"),
    ("de_DE", "EUR", "cp1252", "Empfänger Tag Stück Betrag", "Übertrag Summe MwSt Brutto Mittel"),
    ("es_ES", "EUR", "cp1252", "Compañía Día Uds Importe", "Parcial Suma IVA Pagar Media"),
    ("fr_FR", "EUR", "utf-8", "Société Jour Qté Montant", "Report Somme TVA TTC Moyenne"),
    ("zh_CN", "CNY", "gb18030", "客户 日期 数量 金额", "小计 合计 税额 应付 平均"),
]
NAMES = ["Total", "Average", "Birch", "Cedar", "Sum & Sons", "Elm, Fir", "Oak", "Net", "Pine"]
MARK = "~"  # ends the label of each row that is no record, for the stand-in model alone


def office_sheet(pick):
    """Return the file, the total of its last column, and whether nothing was added to it."""
    locale, currency, encoding, header, words = pick.choice(OFFICES)
    part, total, tax, due, mean = (word + MARK for word in words.split())
    kept = pick.choice([(0, 3), (0, 1, 3), (0, 2, 3), (0, 1, 2, 3), (1, 0, 2, 3)])
    size, step = pick.choice([(30, 1), (5000, 1), (5000, 0.01), (90, 10)])
    style, days = pick.choice(["plain", "grouped", "money"]), pick.choice(["medium", "long"])

    def row(name, amount, day="", count=""):
        text = format_decimal(round(amount, 2), locale=locale, group_separator=style != "plain")
        text = format_currency(amount, currency, locale=locale) if style == "money" else text
        return [[name, day, count, text][at] for at in kept]

    def record():
        amounts.append(round(pick.randint(1, int(size / min(step, 1))) * step, 2))
        day = format_date(date(2026, pick.randint(1, 12), pick.randint(1, 28)), days, locale)
        return row(pick.choice(NAMES), amounts[-1], day, pick.randint(1, 9))

    amounts, rows, groups = [], [], pick.choice([1, 1, 1, 2, 3])
    for _ in range(groups):
        count = pick.randint(3, 12)
        rows += [record() for _ in range(count)]
        rows += [row(part, sum(amounts[-count:]))] * (groups > 1)
    net = round(sum(amounts), 2)
    vat, gap = round(net * 0.19, 2), [[]] * pick.randint(0, 1)
    feet = [
        [],
        [],
        [row(total, net)],
        [row("", net)],
        [row(mean, net / len(amounts))] * (groups < 2),
    ]
    feet += [[row(total, net), row(tax, vat), row(due, net + vat)], [row(total, net * 1.02)]]
    foot = pick.choice(feet)
    top = pick.choice([[], [], [["Report 2026"], []], [["Report"]]])
    note = pick.choice([[], [], [[f"Prices exclude delivery{MARK}"]], [[], [f"See p. 3{MARK}"]]])
    head = [[header.split()[at] + MARK for at in kept]] * (pick.random() < 0.85)
    text = io.StringIO()
    separator = pick.choice([",", ",", "\t"] if locale in ("en_GB", "zh_CN") else [";", ";", "\t"])
    csv.writer(text, delimiter=separator).writerows(top + head + rows + gap + foot + note)
    data = (
        text.getvalue()
        .replace("¥", "￥")
        .encode(pick.choice([encoding, "utf-8", "utf-8-sig", "utf-16"]))
    )
    return data, net, bool(head) and groups < 2 and not (foot or note or top)


@pytest.mark.parametrize("has_model", [False, True])
async def test_the_total_is_right_or_refused(workspace, catalog, monkeypatch, has_model):
    def parsed_here(parse, _, entry, limit):  # a worker would take most of the time
        return parse(entry.name, workspace.read(entry.name), limit)

    async def model(shape, prompt, /, **values):
        calls.append(values["rows"])
        if not has_model:
            raise ToolError("No model.")
        return shape(**sorted_rows(values["rows"], role_of))

    def role_of(row):
        cells = row.split("|")
        if all(MARK in cell for cell in cells if cell.strip()):
            return "header" if row.count(MARK) > 1 else "note"
        return "total" if MARK in row or not any(name in row for name in NAMES) else "record"

    monkeypatch.setattr(cataloguing, "parsed", parsed_here)
    query, outcomes = table_tools(catalog)[0], Counter()
    for seed in (*range(SHEETS), *COINCIDENCES):
        (data, total, is_clean), calls = office_sheet(random.Random(seed)), []
        catalog.choices.clear()
        workspace.write("t.csv", data)
        (named,) = catalog.named_in("t")
        amount = [name for name, column in named.table.columns.items() if not column.suffix][-1]
        try:
            found = await query.run(
                {"sql": f"SELECT SUM({amount}) FROM t"}, ToolContext(date(2027, 1, 1), ask=model)
            )
        except ToolError as error:
            assert "ambiguous" in str(error) or "not clear" in str(error), seed
            found = None
        is_answered = found and not isinstance(found, Question)
        assert not is_answered or float(found.items[0]) == pytest.approx(total), seed
        assert len(calls) <= 1, seed
        outcomes.update(right=bool(is_answered), clean=is_clean, needless=is_clean and bool(calls))
    print(dict(outcomes))
    assert outcomes["right"] > SHEETS * (0.9 if has_model else 0.45)
    assert outcomes["needless"] <= outcomes["clean"] / 20  # a row may equal a sum by chance
