"""A server's tool, made to look like one of ours."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from jsonschema import Draft202012Validator, SchemaError, validators
from mcp import types
from referencing import Registry
from referencing.exceptions import Unresolvable

from language.arguments import in_words
from language.phrase import Phrase
from tools.contract import (
    Document,
    Observation,
    Outcome,
    Question,
    Tool,
    ToolContext,
    inline_schema,
)
from tools.mcp.link import Link

MAX_CHARACTERS = 200_000
_LONGEST_DESCRIPTION = 500
_LONGEST_NAME = 64

_LABEL = Phrase(en="Using {server}: {tool}", zh="使用 {server}：{tool}")
_MAY_CHANGE = Phrase(
    en="Let “{server}” run “{tool}”? It may change or send something.",
    zh="允许“{server}”运行“{tool}”吗？它可能会修改或发送内容。",
)
_CUT = Phrase(
    en="Only the first {limit:,} characters of the reply were kept.",
    zh="回复只保留了前 {limit:,} 个字符。",
)


def adopt(link: Link, remote: types.Tool) -> Tool:
    names = {"server": link.server.name, "tool": remote.name}
    hints = remote.annotations or types.ToolAnnotations()

    async def run(arguments: Mapping[str, Any], context: ToolContext) -> Outcome:
        shown = json.dumps(arguments, ensure_ascii=False, indent=2, sort_keys=True)
        if not hints.read_only_hint:
            question = Question(
                text=_MAY_CHANGE.fill(**names), detail=in_words(json.loads(shown), "\n")
            )
            if not context.allows(question):
                return question
        result = await link.call(remote.name, dict(arguments))
        if result.is_error:
            raise link.complaint(_text(result))
        return _observation(_text(result), link.server.name, remote.name, shown)

    # A label is a template, so braces in the names are doubled.
    label = _LABEL.fill(**{k: v.replace("{", "{{").replace("}", "}}") for k, v in names.items()})
    return Tool(
        name=tool_name(link.server.name, remote.name),
        description=" ".join((remote.description or remote.name).split())[:_LONGEST_DESCRIPTION],
        parameters={"type": "object", "properties": {}, **inline_schema(remote.input_schema)},
        label=label,
        faults=lambda arguments: _faults(remote.input_schema, arguments),
        run=run,
        sends_to="service" if hints.open_world_hint is False else "anyone",  # open by default
        read_only=bool(hints.read_only_hint),
        confirms=not hints.read_only_hint,
    )


def tool_name(server: str, tool: str) -> str:
    """mcp_SERVER__TOOL, whichever other servers are up, so that a saved plan stays valid."""
    name = f"mcp_{server}__{tool}"
    plain = re.sub(r"[^A-Za-z0-9_-]", "-", name)
    if plain == name and len(name) <= _LONGEST_NAME and "__" not in f"_{server}_":
        return name
    # No name returned above has a second underscore after "mcp_", so none can match this.
    mark = _short_hash(json.dumps([server, tool]))
    return f"mcp__{mark}_{plain[len('mcp_') :][-48:]}"


def _faults(schema: dict[str, Any], arguments: Mapping[str, Any]) -> list[str]:
    """A schema that cannot be applied leaves the checking to the server."""
    dialect = validators.validator_for(schema, Draft202012Validator)
    try:
        dialect.check_schema(schema)
        # With a registry of its own, jsonschema never fetches the address in a $ref.
        errors = list(dialect(schema, registry=Registry()).iter_errors(dict(arguments)))
    except (SchemaError, Unresolvable, RecursionError):
        return []
    return [f"{'.'.join(map(str, e.path)) or 'arguments'}: {e.message[:200]}" for e in errors]


def _observation(text: str, server: str, tool: str, arguments: str) -> Observation:
    if not text.strip():
        return Observation(text=f"{tool} finished and returned nothing.")
    url = f"mcp:{quote(server, safe='')}/{quote(tool, safe='')}#{_short_hash(arguments)}"
    reply = Document(url=url, title=f"{server}: {tool}", text=text[:MAX_CHARACTERS], kind="service")
    trace = [_CUT.fill(limit=MAX_CHARACTERS)] if len(text) > MAX_CHARACTERS else []
    return Observation(text=f"{tool} finished.", documents=[reply], trace=trace)


def _text(result: types.CallToolResult) -> str:
    if not result.content and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n\n".join(map(_block_text, result.content)).replace("\x00", "")


def _block_text(block: types.ContentBlock) -> str:
    match block:
        case types.TextContent(text=text):
            return text
        case types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
            return text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
        case _:
            return f"[{block.type} that Plainplan cannot read]"


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
