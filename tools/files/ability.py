"""The user's files, as the engine is handed them."""

from collections.abc import Sequence
from dataclasses import replace

from language.phrase import Phrase
from tools.ability import Ability, Example, plan_step
from tools.contract import Tool, ToolContext

_GUIDANCE = (
    "What is in the user's files is found with the file tools, never on the web. To get all of "
    'something from a long file, read it with "find".'
)
_EXAMPLE = Example(
    "Sum up my notes on pets, and save that.",
    [
        plan_step("s1", "Find the notes on pets", "search_files", {"query": "pets"}),
        plan_step(
            "s2", "Read {item}", "read_file", {"path": "{item}"}, after=["s1"], for_each="s1"
        ),
        plan_step("s3", "Write the summary to pets.md", after=["s2"]),
    ],
)


def files_ability(tools: Sequence[Tool]) -> Ability:
    label = Phrase(en="your files", zh="你的文件")
    purpose = "reading the user's files, or saving one"
    return Ability("files", purpose, tools, _GUIDANCE, [_EXAMPLE], label, always=True, adapt=_adapt)


def _adapt(ability: Ability, context: ToolContext) -> Ability:
    """With no file to read, there is only writing."""
    if context.files:
        return ability
    writing = [tool for tool in ability.tools if not tool.read_only]
    return replace(ability, tools=writing, guidance="", examples=())
