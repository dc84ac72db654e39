"""Tool calls in a model's own markup, which reach us as text when its server fails to read them."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import from_json, to_jsonable_python

from agent.models.lenient_json import read_json
from agent.records.plan import Action

Schemas = Mapping[str, Mapping[str, Any]]  # the parameters of each tool on offer

_NAME = r"""["']?(?:functions\.)?([\w.-]+)["']?"""
_PREFIX = r"(?:\w+:|｜DSML｜)?"
_CALL = re.compile(
    rf"<function(?:=|\s+name=){_NAME}"  # Qwen, Llama
    rf"|<{_PREFIX}invoke\s+name={_NAME}"  # MiniMax, DeepSeek
    rf"|<tool_call>\s*{_NAME}(?=\s*[<{{(])"  # GLM
    rf"|<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?{_NAME}"  # earlier DeepSeek
    rf"|<\|tool_call_begin\|>\s*{_NAME}"  # Kimi
    rf"|<\|channel\|>\w+ to={_NAME}"  # gpt-oss
    rf"|\[TOOL_CALLS\]{_NAME}"  # Mistral
)
_WRAPPER = re.compile(
    rf"<{_PREFIX}(?:tool|function)_calls?>|<[｜|]tool[▁_]call|\[TOOL_CALLS\]|<\|python_tag\|>"
)
_END = rf"(?=</{_PREFIX}(?:parameter|function|invoke|tool_call|arg_value)>|<parameter[= ]|\Z)"
_ARGUMENT = re.compile(
    rf"(?:<{_PREFIX}parameter(?:=|\s+name=){_NAME}[^<>]*>"
    rf"|<arg_key>{_NAME}</arg_key>\s*<arg_value>)\n?(.*?)\n?{_END}",
    re.DOTALL,
)
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`", re.DOTALL)
_ALL_FENCED = re.compile(r"```\w*\s*(<.*>)\s*```", re.DOTALL)
_UNFINISHED = re.compile(r"(?<!`)(?:<[\w:｜|▁=]{0,30}(?: [\w=\"']{0,8})?|\[[A-Z_]{1,10})\Z")
_LONGEST_PYTHON = 5000


def markup_start(text: str) -> int | None:
    """Return where the markup of a call begins. In code it is being talked about, not used."""
    if fenced := _ALL_FENCED.fullmatch(text):
        return 0 if _CALL.match(fenced[1]) or _WRAPPER.match(fenced[1]) else None
    prose = _CODE.sub(lambda code: " " * len(code[0]), text)
    marks = (pattern.search(prose) for pattern in (_CALL, _WRAPPER))
    return min((mark.start() for mark in marks if mark), default=None)


def before_markup(text: str, *, growing: bool = False) -> str:
    """While the text is `growing`, what may become markup is held back."""
    if (start := markup_start(text)) is None and growing and (tail := _UNFINISHED.search(text)):
        start = tail.start()
    return text if start is None else text[:start].rstrip()


def written_calls(text: str, schemas: Schemas) -> list[Action]:
    if (start := markup_start(text)) is None:
        return _python_calls(text, schemas)
    openings = list(_CALL.finditer(text, start))
    ends = [*(opening.start() for opening in openings[1:]), len(text)]
    calls = []
    for opening, end in zip(openings, ends, strict=False):
        name, body = next(filter(None, opening.groups())), text[opening.end() : end]
        given = dict(_tagged(body, schemas.get(name, {}))) or read_json(body)
        calls.append(Action(tool=name, arguments=given if isinstance(given, dict) else {}))
    return calls


def ends_in_a_tag(text: str) -> bool:
    """Whether the text breaks off in an argument whose tag is never closed."""
    return any(found.end() == len(text) for found in _ARGUMENT.finditer(text))


def _tagged(body: str, schema: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Tags do not tell text from JSON; only the tool's schema does."""
    for found in _ARGUMENT.finditer(body):
        name, value = found[1] or found[2], found[3]
        if schema.get("properties", {}).get(name, {}).get("type") != "string":
            with suppress(ValueError):
                value = from_json(value, allow_inf_nan=False)
        yield name, value


def _python_calls(text: str, schemas: Schemas) -> list[Action]:
    """Llama writes [web_search(query="…")] as its whole reply. It is parsed, never run."""
    if len(text) > _LONGEST_PYTHON or text.lstrip("[ ").partition("(")[0] not in schemas:
        return []
    try:
        whole = ast.parse(text, mode="eval").body
        calls: list[Any] = whole.elts if isinstance(whole, ast.List) else [whole]
        return [
            Action(
                tool=call.func.id,
                arguments={
                    k.arg: to_jsonable_python(ast.literal_eval(k.value)) for k in call.keywords
                },
            )
            for call in calls
        ]
    except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError):
        return []  # prose that only begins like a call
