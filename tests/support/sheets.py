"""A sales sheet of any length, and scripted models that work on it and on a contract."""

import re
from datetime import date, timedelta

from tests.support.script import plan, step

REGIONS = ["North", "South", "华南", "West"]
BY_REGION = "SELECT region, SUM(amount) AS total FROM sales_2026 GROUP BY region"


def sales_rows(count):
    """Each row's day, region, and amount in cents."""
    first = date(2026, 1, 1)
    return [
        (first + timedelta(n % 365), REGIONS[n % 4], 1000 + n * 3725 % 899_981)
        for n in range(count)
    ]


def sales(count):
    rows = sales_rows(count)
    lines = [f'{day},{region},"¥{cents / 100:,.2f}"' for day, region, cents in rows]
    return "\n".join(["Date,Region,Amount", *lines, f"Total,,{sum(r[2] for r in rows) / 100}"])


def totals_story():
    def answer(prompt):
        totals = dict(re.findall(r"Region: (\w+) \| total: ([\d.]+)", prompt.text))
        return " ".join(
            f"The total of region {name} is {sum_} [1]." for name, sum_ in totals.items()
        )

    chart = step("s2", "Chart them", "make_chart", sql=BY_REGION, kind="bar", title="各地区销售额")
    return {
        "planner": plan(step("s1", "Add up", "query_table", sql=BY_REGION), chart),
        "answer": answer,
    }


def every_deadline(prompt):
    """A reader that can only repeat what it is shown."""
    said = re.finditer(r"For duty \d+: The deadline is (\d+ days)\.", prompt.text)
    return {"deadline": [{"value": found[1], "quote": found[0]} for found in said]}


def sorted_rows(question, role_of):
    """A model's reply about the marked rows. `role_of` takes a row's text, and may give None."""
    reply = {}
    for mark, text in re.findall(r"^\[(\d+)\] line \d+: (.*)$", question, re.MULTILINE):
        if role := role_of(text.removesuffix(" (it equals a sum of other rows)")):
            reply.setdefault(role, []).append(int(mark))
    return reply
