"""The `mcpServers` JSON that MCP servers print in their instructions."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from language.phrase import Phrase, PlainError

Pairs = tuple[tuple[str, str], ...]

_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+:[ -~]*", re.ASCII)

_NOT_JSON = Phrase(
    en="The MCP settings are not valid JSON at line {line}, column {column}. "
    "Check the quotes, commas and backslashes there.",
    zh="MCP 设置不是有效的 JSON（第 {line} 行第 {column} 列）。请检查该处的引号、逗号和反斜杠。",
)
_WRONG_SHAPE = Phrase(
    en='The MCP settings should look like {"mcpServers": {"name": {"command": "…"}}}.',
    zh='MCP 设置应形如 {"mcpServers": {"名称": {"command": "…"}}}。',
)
_NO_WAY_IN = Phrase(
    en="The MCP server “{name}” needs either a “command” or a “url”. Give it one of the two.",
    zh="MCP 服务器“{name}”需要“command”或“url”。请填写其中一项。",
)
_WRONG_FIELD = Phrase(
    en="In the MCP server “{name}”, “{key}” must be {kind}.",
    zh="MCP 服务器“{name}”的“{key}”必须是{kind}。",
)
_TEXT = Phrase(en="text in quotes", zh="带引号的文本")
_LIST = Phrase(en='a list such as ["a", "b"]', zh='形如 ["a", "b"] 的列表')
_PAIRS = Phrase(en='pairs such as {"NAME": "value"}', zh='形如 {"NAME": "value"} 的键值对')
_ONE_LINE = Phrase(en="ASCII text with no line breaks", zh="不含换行的 ASCII 文本")
_ADDRESS = Phrase(en="an http:// or https:// address", zh="以 http:// 或 https:// 开头的地址")
_SWITCH = Phrase(en="true or false", zh="布尔值（true 或 false）")


@dataclass(frozen=True)
class McpServer:
    """Keys turn up in arguments and addresses too, so only the name is ever shown."""

    name: str
    transport: Literal["stdio", "http", "sse"]
    command: str = field(default="", repr=False)
    args: tuple[str, ...] = field(default=(), repr=False)
    env: Pairs = field(default=(), repr=False)
    cwd: str = field(default="", repr=False)
    url: str = field(default="", repr=False)
    headers: Pairs = field(default=(), repr=False)

    def redact(self, text: str) -> str:
        """The server's own words, without any long value that we gave it."""
        given = [*self.args, *dict(self.env).values(), *dict(self.headers).values(), self.url]
        words = {word for value in given for word in re.split(r"[\s=&?]", value) if len(word) >= 8}
        for word in sorted(words, key=len, reverse=True):
            text = text.replace(word, "***")
        return text


def parse_servers(text: str) -> tuple[McpServer, ...]:
    """The servers that are switched on. The outer "mcpServers" may be left off."""
    text = text.removeprefix("\ufeff")
    if not text.strip():
        return ()
    try:
        settings = json.loads(text)
    except json.JSONDecodeError as error:  # not chained: it carries the text, keys and all
        raise PlainError(_NOT_JSON.fill(line=error.lineno, column=error.colno)) from None
    if isinstance(settings, dict):
        settings = settings.get("mcpServers", settings.get("servers", settings))
    if not isinstance(settings, dict) or not all(isinstance(s, dict) for s in settings.values()):
        raise PlainError(_WRONG_SHAPE)
    listed = [_Fields(name, values) for name, values in settings.items()]
    return tuple(_server(fields) for fields in listed if not fields.switch("disabled"))


@dataclass(repr=False)
class _Fields:
    """One server's settings, each checked as it is taken."""

    name: str
    values: dict[str, Any]

    def switch(self, key: str) -> bool:
        return bool(self._take(key, bool, _SWITCH))

    def text(self, key: str) -> str:
        return str(self._take(key, str, _TEXT)).strip()

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(self._scalar(item, key, _LIST) for item in self._take(key, list, _LIST))

    def pairs(self, key: str) -> Pairs:
        items = self._take(key, dict, _PAIRS).items()
        return tuple((name, self._scalar(value, key, _PAIRS)) for name, value in items)

    def wrong(self, key: str, kind: Phrase) -> PlainError:
        return PlainError(_WRONG_FIELD.fill(name=self.name, key=key, kind=kind))

    def _take(self, key: str, shape: type, kind: Phrase) -> Any:
        value = self.values.get(key)
        if value is not None and not isinstance(value, shape):
            raise self.wrong(key, kind)
        return value or shape()

    def _scalar(self, value: object, key: str, kind: Phrase) -> str:
        if not isinstance(value, str | int | float):
            raise self.wrong(key, kind)
        return value if isinstance(value, str) else json.dumps(value)


def _server(fields: _Fields) -> McpServer:
    name, command, url = fields.name, fields.text("command"), fields.text("url")
    if bool(command) == bool(url):
        raise PlainError(_NO_WAY_IN.fill(name=name))
    if command:
        args, env, cwd = fields.texts("args"), fields.pairs("env"), fields.text("cwd")
        return McpServer(name, "stdio", command, args, env, cwd)
    if not _can_be_connected_to(url):
        raise fields.wrong("url", _ADDRESS)
    headers = tuple((key, value.strip()) for key, value in fields.pairs("headers"))
    if not all(_HEADER.fullmatch(f"{key}:{value}") for key, value in headers):
        raise fields.wrong("headers", _ONE_LINE)
    kind = fields.text("type") or urlsplit(url).path.rstrip("/").rpartition("/")[2]
    return McpServer(name, "sse" if kind == "sse" else "http", url=url, headers=headers)


def _can_be_connected_to(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
