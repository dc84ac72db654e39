"""The user's files, as the engine is handed them."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from language.locales import language_name, primary_language
from language.phrase import Phrase
from tools.ability import Ability, Example, plan_step
from tools.contract import Tool, ToolContext, ToolError
from tools.files import kinds
from tools.files.cache import listed
from tools.files.contents import contents_of
from tools.files.present_text import present_text
from tools.files.workspace import MAX_BYTES, Store, suffix_of

_NAMED_LANGUAGES = 8
_NO_PROSE = kinds.SHEETS | kinds.CODE | kinds.PICTURES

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
        if spoken := _languages(workspace, context.files, max_bytes):
            guidance += _LANGUAGES.format(json.dumps(spoken, ensure_ascii=False))
        return replace(ability, guidance=guidance, own_text=own_text)
    writing = [tool for tool in ability.tools if tool.name == "write_file"]
    return replace(ability, tools=writing, guidance="", examples=())


def _languages(workspace: Store, names: Sequence[str], max_bytes: int) -> dict[str, str]:
    """Return the English name of each file's language, for the first few whose text tells it."""
    entries, found = {entry.name: entry for entry in listed(workspace)}, {}
    prose = [name for name in names if name in entries and suffix_of(name) not in _NO_PROSE]
    for name in prose[:_NAMED_LANGUAGES]:
        with suppress(ToolError):  # whichever tool reads the file then gives the cause
            if tag := contents_of(workspace, entries[name], max_bytes, with_ocr=False).language:
                found[name] = language_name(primary_language(tag), "en")
    return found
