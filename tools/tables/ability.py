"""The user's sheets, as the engine is handed them."""

from dataclasses import replace

from language.phrase import Phrase
from tools.ability import Ability, Example, plan_step
from tools.contract import ToolContext
from tools.tables.catalog import Catalog
from tools.tables.readings import recall
from tools.tables.tool import table_tools

_GUIDANCE = (
    "A question about a table takes one query that works out the answer. "
    "Never read a table with read_file."
)
_DEAREST = (
    "SELECT name, SUM(cost) AS total_cost FROM pets WHERE day LIKE '2024-05%' "
    "GROUP BY name ORDER BY total_cost DESC LIMIT 1"
)
_BY_KIND = "SELECT kind, SUM(cost) AS total_cost FROM pets GROUP BY kind"
_EXAMPLE = Example(
    "Which pet cost most in May 2024? Chart the cost of each kind.",
    [
        plan_step("s1", "Find the dearest pet of May", "query_table", {"sql": _DEAREST}),
        plan_step(
            "s2",
            "Chart the cost by kind",
            "make_chart",
            {"sql": _BY_KIND, "kind": "bar", "title": "Cost by kind"},
        ),
    ],
)


def sheets_ability(catalog: Catalog) -> Ability:
    def adapt(ability: Ability, context: ToolContext) -> Ability:
        recall(catalog, context)
        if not (context.files and (tables := catalog.describe(context.files))):
            return replace(ability, tools=())
        data = f"The user's tables, each with its columns and first rows:\n{tables}"
        return replace(ability, data=data)

    return Ability(
        "sheets",
        "totals, counts and charts of the user's tables",
        table_tools(catalog),
        _GUIDANCE,
        [_EXAMPLE],
        label=Phrase(en="your sheets", zh="你的表格"),
        always=True,
        adapt=adapt,
    )
