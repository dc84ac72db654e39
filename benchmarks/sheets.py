"""Sum 15 office sheets whose totals are known: python -m benchmarks.sheets

The sheets were written for this measure, are model-labelled, and were never tuned on. Each query is
given, so the only calls are Plainplan's own questions about rows. They go to the model that
OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL name, for all sheets at once.
"""

import io
import math
import os
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from openpyxl import Workbook

from agent.account import Ask
from agent.context.model import RunModel
from agent.planning.proposals import ProposedPlan, plan_steps
from agent.records.run import Run
from benchmarks.quality.setup import engine_on
from language.phrase import Phrase, PlainError
from tests.support.script import plan, step
from tests.support.web import SmallWeb

PATIENCE_SECONDS = 6 * 3600  # for replies that are relayed
ENDED = Phrase.verbatim("The benchmark needs no more of this run.")
_complete = RunModel.complete


class Case(NamedTuple):
    name: str
    data: bytes
    sql: str
    total: float


def text(lines: str, encoding: str = "utf-8") -> bytes:
    """The lines are parted by " / "."""
    return lines.replace(" / ", "\r\n").encode(encoding)


def book(*rows: list[object]) -> bytes:
    made = Workbook()
    for row in rows:
        made.active.append(row)
    made.save(file := io.BytesIO())
    return file.getvalue()


_ = None
CASES = [
    Case(
        "plumber.csv",
        text(
            "Work,Charge / Call-out,65.00 / Replace stopcock,48.50 / Copper pipe 3 m,21.75 / "
            "Labour 2 h,90.00 / Net,225.25 / VAT at 20%,45.05 / Amount due,270.30 / "
            "Deposit received,100.00 / Balance,170.30"
        ),
        "SELECT SUM(charge) FROM plumber",
        225.25,
    ),
    Case(
        "reisekosten.csv",
        text(
            "Reisekosten März;; /  / Datum;Zweck;Betrag / 3. März 2026;Bahn Köln;89,90 € / "
            "4. März 2026;Hotel;1.140,00 € / 9. März 2026;Taxi;23,40 € / ;Summe;1.253,30 € / "
            ";abzüglich Vorschuss;500,00 € / ;Auszahlung;753,30 € / Geprüft: Buchhaltung;;",
            "cp1252",
        ),
        "SELECT SUM(betrag) FROM reisekosten",
        1253.3,
    ),
    Case(
        "ventas.csv",
        text(
            "Tienda;Ventas / Sevilla;410 / Málaga;275 / Total Andalucía;685 / Bilbao;390 / "
            "Total Euskadi;390 / Vigo;120 / Lugo;85 / Total Galicia;205 / Total general;1280",
            "cp1252",
        ),
        "SELECT SUM(ventas) FROM ventas",
        1280,
    ),
    Case(
        "fuel.csv",
        text("Supplier,Litres / Shell,1200 / Esso,800 / Total,2000 / BP,650 / Repsol,430"),
        "SELECT SUM(litres) FROM fuel",
        5080,
    ),
    Case(
        "报销.csv",
        text(
            "部门,事由,金额 / 市场部,展会物料,3860 / 市场部,差旅,1245.5 / 研发部,测试设备,12800 / "
            "行政部,饮用水,360 / 合计,,17905.5 / 制表：财务室,,",
            "gbk",
        ),
        "SELECT SUM(金额) FROM 报销",
        18265.5,
    ),
    Case(
        "marks.csv",
        text("Pupil,Mark / P01,71 / P02,58 / P03,90 / P04,64 / P05,77 / Class average,72"),
        "SELECT SUM(mark) FROM marks",
        360,
    ),
    Case(
        "bank.csv",
        text(
            "02/03/2026,CARD GROCER,-54.12 / 15/03/2026,SALARY,2310.00 / "
            "17/03/2026,RENT,-950.00 / 28/03/2026,ENERGY,-88.40"
        ),
        "SELECT SUM(column_3) FROM bank",
        1217.48,
    ),
    Case(
        "gifts.csv",
        text(
            "Donor,Gift,Method / D-11,250,card / D-12,1,500,cheque / D-13,75,cash / "
            "D-14,12,000,bank"
        ),
        "SELECT SUM(gift) FROM gifts",
        13825,
    ),
    Case(
        "hours.csv",
        text(
            "Day,Project,Time / Mon,Audit,7:45 / Tue,Audit,8:15 / Wed,Training,3:30 / "
            "Thu,Audit,6:00 / Week,,25:30 / Contracted,,37:30"
        ),
        "SELECT SUM(time) FROM hours",
        25.5,
    ),
    Case(
        "devis.csv",
        text(
            "Désignation;Qté;PU;Montant / Gros œuvre;;; / Dalle;12;85,00;1 020,00 / "
            "Mur;8;110,00;880,00 / Finitions;;; / Peinture;40;14,50;580,00 / ;;Total HT;2 480,00 / "
            ";;Remise 5 %;-124,00 / ;;TVA;471,20 / ;;Total TTC;2 827,20"
        ),
        "SELECT SUM(montant) FROM devis",
        2480,
    ),
    Case(
        "pivot.xlsx",
        book(
            *(["Row Labels", "Units"], ["Fruit", 340], ["Apples", 215], ["Pears", 125]),
            *(["Vegetables", 198], ["Leeks", 48], ["Onions", 150], ["Grand Total", 538]),
        ),
        "SELECT SUM(units) FROM pivot",
        538,
    ),
    Case(
        "club.xlsx",
        book(
            *(["Club accounts"], ["Income", "Received"], ["Fees", 4200, _, "Outlay", "Paid"]),
            *(["Raffle", 615, _, "Hall", 1800], ["Grant", 1000, _, "Kit", 742.5]),
            *(["In", 5815, _, "Coach", 960], [_, _, _, "Insurance", 310], [_, _, _, "Out", 3812.5]),
        ),
        "SELECT SUM(paid) FROM club_2",
        3812.5,
    ),
    Case(
        "stock.xlsx",
        book(
            *(["No.", "Part", "On hand"], [1, "Hinge", 340], [2, "Latch", 125], [3, "Bolt", 910]),
            *([4, "Handle", 66], [], [_, "Reorder below", 100], [_, "Counted on shelf", 4]),
        ),
        "SELECT SUM(on_hand) FROM stock",
        1441,
    ),
    Case(
        "keihi.csv",
        text(
            "科目,金額 / 交通費,12400 / 会議費,8600 / 消耗品費,3150 / 小計,24150 / 消費税,2415 / "
            "ご請求額,26565",
            "cp932",
        ),
        "SELECT SUM(金額) FROM keihi",
        24150,
    ),
    Case(
        "orders.csv",
        text(
            "Order,Customer,Value / 1041,Harbour Cafe,182.40 / 1042,Average Joe's,96.00 / "
            "1043,Mill Bakery,310.25 / 1044,,57.80"
        ),
        "SELECT SUM(value) FROM orders",
        646.45,
    ),
]


def main() -> None:
    for setting in ("PLAINPLAN_MAX_SECONDS", "PLAINPLAN_MODEL_SECONDS"):
        os.environ.setdefault(setting, str(PATIENCE_SECONDS))
    with (
        patch.object(RunModel, "complete", _only_for_steps),
        tempfile.TemporaryDirectory() as home,
        SmallWeb([]) as web,
        engine_on(web, Path(home)) as engine,
        ThreadPoolExecutor(1 if isinstance(engine.settings.model, Path) else len(CASES)) as pool,
    ):
        account, verdicts = engine.account(), Counter[str]()
        runs = pool.map(lambda case: account.wait(account.start(_ask(case))), CASES)
        print("| Sheet | Verdict | Further calls | Known total | Outcome |")
        for case, run in zip(CASES, runs, strict=True):
            verdict, outcome = _judged(case, run)
            verdicts[verdict] += 1
            print(
                f"| {case.name} | {verdict} | {run.usage.model_calls} | {case.total} | {outcome} |"
            )
    print(", ".join(f"{verdicts[verdict]} {verdict}" for verdict in ("right", "refused", "wrong")))


def _ask(case: Case) -> Ask:
    proposed = ProposedPlan.model_validate(plan(step("s1", "Add up", "query_table", sql=case.sql)))
    uploads = [(case.name, case.data)]
    return Ask("What is the total?", uploads=uploads, plan=plan_steps(proposed.steps))


def _judged(case: Case, run: Run) -> tuple[str, str]:
    call = next(iter(run.calls.values()), None)
    if call and call.found:
        is_right = math.isclose(float(call.found.items[0]), case.total, abs_tol=0.005)
        return "right" if is_right else "wrong", call.found.items[0]
    why = call and ((call.question and call.question.text) or (call.fault and call.fault.reason))
    return "refused", (why or run.failure or ENDED).en


async def _only_for_steps(model: RunModel, role: Any, *arguments: Any, **options: Any) -> Any:
    """End the run before it answers or revises, so that each call is a question about rows."""
    if role != "executor" or any(call.result for call in model._journal.run.calls.values()):
        raise PlainError(ENDED)
    return await _complete(model, role, *arguments, **options)


if __name__ == "__main__":
    main()
