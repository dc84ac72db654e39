"""The user's files, as the engine is handed them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from language.phrase import Phrase
from tools.ability import Ability, Example, plan_step
from tools.contract import Tool, ToolContext
from tools.files.present_text import present_text
from tools.files.search import languages
from tools.files.workspace import MAX_BYTES, Store

_GUIDANCE = (
    "What is in the user's files is found with the file tools, never on the web. To get all of "
    'something from a long file, read it with "find". Look at a picture with read_file.'
)
_LANGUAGES = " Search a file with words of its own language, whatever the question's: {}."
_EDITING = (
    " To change a file, never write it again: call edit_file for each place. If the file's text is "
    "given below, do that at once, without reading it."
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


def files_ability(
    tools: Sequence[Tool], workspace: Store, text_tokens: int, max_bytes: int = MAX_BYTES
) -> Ability:
    """`text_tokens` is how much a prompt may hold of the files that were written."""
    label = Phrase(en="your files", zh="你的文件")
    purpose = "reading the user's files, or saving or changing one"
    adapt = partial(_adapt, workspace, text_tokens, max_bytes)
    return Ability(
        "files", purpose, tools, _GUIDANCE, [_EXAMPLE], label=label, always=True, adapt=adapt
    )


def _adapt(
    workspace: Store, text_tokens: int, max_bytes: int, ability: Ability, context: ToolContext
) -> Ability:
    """With no file to read, there is only writing."""
    if context.files:
        own_text = present_text(workspace, text_tokens)
        guidance = ability.guidance + _EDITING * bool(own_text)
        if spoken := languages(workspace, context.files, max_bytes):
            guidance += _LANGUAGES.format(json.dumps(spoken, ensure_ascii=False))
        return replace(ability, guidance=guidance, own_text=own_text)
    writing = [tool for tool in ability.tools if tool.name == "write_file"]
    return replace(ability, tools=writing, guidance="", examples=())
