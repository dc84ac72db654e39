"""The web, as the engine is handed it."""

from dataclasses import replace

from language.phrase import Phrase
from tools.ability import Ability, Example, plan_step
from tools.contract import ToolContext
from tools.search.chain import SearchChain
from tools.search.tool import web_search_tool
from tools.web.reader import PageReader
from tools.web.tool import read_page_tool

_EXAMPLES = [
    Example(
        "When do the Louvre and the Prado open, what do they cost, and how long is the flight "
        "between them?",
        [
            plan_step(
                "s1",
                "Look up {item}",
                "web_search",
                {"query": "{item} opening hours ticket price"},
                find=["opening hours", "price"],
                for_each=["Louvre", "Prado"],
            ),
            plan_step(
                "s2",
                "Find how long the flight takes",
                "web_search",
                {"query": "Paris Madrid flight time"},
                find=["flight time"],
            ),
        ],
    ),
    Example(
        "I want to see the next total solar eclipse. What do hotels cost there?",
        [
            plan_step(
                "s1",
                "Find where the next total solar eclipse is seen",
                "web_search",
                {"query": "next total solar eclipse where"},
                find=["place"],
            ),
            plan_step(
                "s2",
                "Find hotel prices in {s1}",
                "web_search",
                {"query": "hotel prices {s1}"},
                after=["s1"],
                find=["hotel price"],
            ),
        ],
    ),
]


def web_ability(
    chain: SearchChain, reader: PageReader, part_tokens: int, whole_tokens: int
) -> Ability:
    return Ability(
        "web",
        "facts about the world",
        [web_search_tool(chain, reader), read_page_tool(reader, part_tokens, whole_tokens)],
        guidance="Search in the language of the best sources, or in both.",
        examples=_EXAMPLES,
        label=Phrase(en="the web", zh="网页"),
        always=True,
        adapt=_adapt,
    )


def _adapt(ability: Ability, context: ToolContext) -> Ability:
    """Shown searches, a small model seeks a file's content on the web."""
    return replace(ability, examples=()) if context.files else ability
