"""Gathers the pieces of a response into one reply."""

import json
import secrets
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from agent.models import actions
from agent.models.chunks import CallPiece, Chunk, Delta, Part, ReportedUsage
from agent.models.contract import Request
from agent.models.lenient_json import breaks_off, fields_so_far
from agent.models.provider_error import ProviderError, refusal
from agent.models.thinking import split_thinking
from agent.models.written_calls import before_markup, ends_in_a_tag, markup_start, written_calls
from agent.records.plan import Action
from agent.records.reply import Reply, ToolCall
from language.tokens import tokens

_OUT_OF_ROOM = ("length", "model_length", "max_tokens")
LONG_ARGUMENT = 600  # characters
_CUT = (*_OUT_OF_ROOM, "content_filter", "sensitive")
_BROKEN = ("error", "network_error", "insufficient_system_resource", "abort")


@dataclass
class _Call:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra_content: Any = None


class ReplyBuilder:
    """A reply that is still arriving."""

    def __init__(self, request: Request) -> None:
        self.model = ""
        self.usage: ReportedUsage | None = None
        self.finish = ""
        self.called_in_vain = False  # it wrote a call where only prose was asked for
        self._tools = {tool.name: tool.parameters for tool in request.tools}
        self._wants_json = bool(request.schema)
        self._used_ids = {c.id for m in request.messages if isinstance(m, Reply) for c in m.calls}
        self._may_act = bool(self._tools or (self._used_ids and not request.schema))
        self._content = self._reasoning = self._visible = ""
        self._argument, self._argument_at = "", 0
        self._visible_at = 0
        self._calls: list[_Call] = []
        self._echo: dict[str, Any] = {}

    def take(self, data: Any) -> bool:
        """Add a chunk or a whole completion, and say whether the model got any further."""
        if isinstance(data, dict) and (data.get("error") or data.get("object") == "error"):
            raise refusal(data)
        try:
            chunk = Chunk.model_validate(data)
        except ValidationError:
            raise ProviderError("garbled") from None
        self.model = chunk.model or self.model
        self.usage = chunk.usage or self.usage
        if not chunk.choices:
            return False
        choice = chunk.choices[0]
        if choice.error or choice.finish_reason in _BROKEN:
            raise refusal(choice.error or choice.finish_reason)
        self.finish = choice.finish_reason or self.finish
        if choice.delta:
            return self._add(choice.delta)
        if choice.message:
            self.finish = self.finish or "stop"
            for index, call in enumerate(choice.message.tool_calls or ()):
                call.index = index
            return self._add(choice.message)
        return False

    @property
    def is_empty(self) -> bool:
        return not (self._content or self._reasoning or self._calls)

    @property
    def written_tokens(self) -> int:
        return tokens(self._content + self._reasoning + "".join(c.arguments for c in self._calls))

    @property
    def is_out_of_room(self) -> bool:
        return self.finish in _OUT_OF_ROOM

    @property
    def may_need_repair(self) -> bool:
        """Whether `reply` reads JSON, which is slow where the JSON is broken."""
        return self._may_act or bool(self._calls)

    def visible(self) -> str:
        """What may be shown so far. Read afresh every 0.5% of growth, which keeps this linear."""
        if len(self._content) > self._visible_at * 1.005:
            text, _ = split_thinking(_mended(self._content), growing=True)
            if self._may_act:
                text = actions.visible_so_far(text)
            self._visible = text if self._wants_json else before_markup(text, growing=True)
            self._visible_at = len(self._content)
        return self._visible

    def reply(self) -> Reply:
        text, inline_thinking = split_thinking(_mended(self._content))
        cut = self.finish in _CUT
        calls = [self._finished(call) for call in self._calls if call.name]
        thinking = _mended(self._reasoning).strip() or inline_thinking
        is_unsaid = (self._wants_json or self._tools) and not (text or calls)
        if is_unsaid and _is_json_object(thinking):
            text, thinking = thinking, ""  # LM Studio files a thinking model's JSON as its thought
        if self._may_act and not calls:
            text, written = self._read_turn(text)
            calls = [ToolCall(id=_new_id(), name=a.tool, arguments=a.arguments) for a in written]
        if not self._wants_json and (prose := before_markup(text)) != text:
            text, self.called_in_vain = prose, not calls
        # Not every provider says that it cut a reply.
        if cut := cut or self._breaks_off(bool(calls)):
            # Mended arguments would pass for whole ones: half a file, half a sum.
            lost = {"arguments": {}, "is_cut": True, "begun": self._begun()}
            calls[-1:] = [call.model_copy(update=lost) for call in calls[-1:]]
        raw = self._content
        margins = raw[: len(raw) - len(raw.lstrip())], raw[len(raw.rstrip()) :]
        return Reply(
            text=text, thinking=thinking, calls=calls, cut=cut, echo=self._echo, margins=margins
        )

    def long_argument(self) -> str:
        """Return the document, if any, that is being written into a call's last argument."""
        size = len(self._calls[-1].arguments if self._calls else self._content)
        if size > max(LONG_ARGUMENT, self._argument_at * 1.005):
            begun = [*self._begun().values()]
            self._argument, self._argument_at = str(begun[-1]) if begun else self._argument, size
        return self._argument

    def _breaks_off(self, has_calls: bool) -> bool:
        if self._calls:
            return breaks_off(self._calls[-1].arguments, strictly=True)
        text, _ = split_thinking(_mended(self._content))
        if has_calls and ends_in_a_tag(text):
            return True
        return (self._wants_json or has_calls or text.startswith('{"thought"')) and breaks_off(text)

    def _begun(self) -> dict[str, Any]:
        """Return the last call's arguments so far, if they end in a text."""
        if self._calls:
            fields = fields_so_far(_mended(self._calls[-1].arguments))
        else:
            match fields_so_far(_mended(self._content)):
                case {"actions": [*_, {"arguments": dict(fields)}]}:
                    pass
                case _:
                    fields = {}
        return fields if fields and isinstance([*fields.values()][-1], str) else {}

    def _read_turn(self, text: str) -> tuple[str, list[Action]]:
        """A turn in JSON comes first: markup in it is part of some value, such as a file."""
        if not text.startswith("{") and (written := written_calls(text, self._tools)):
            return text[: markup_start(text) or 0].rstrip(), written
        return actions.read_turn(text, self._tools)

    def _add(self, delta: Delta) -> bool:
        text, thinking = _text_of(delta.content) or delta.refusal or "", ""
        if isinstance(delta.content, list):
            thinking = "".join(_text_of(part.thinking) for part in delta.content)
        thinking = delta.reasoning_content or delta.reasoning or thinking
        self._content += text
        self._reasoning += thinking
        if delta.reasoning_content is not None:
            so_far = self._echo.get("reasoning_content", "")
            self._echo["reasoning_content"] = so_far + delta.reasoning_content
        if delta.extra_content:
            self._echo["extra_content"] = delta.extra_content
        for detail in delta.reasoning_details or ():
            _add_detail(self._echo.setdefault("reasoning_details", []), detail)
        for piece in delta.tool_calls or ():
            self._add_call(piece)
        return bool(text or thinking or delta.tool_calls or delta.reasoning_details)

    def _add_call(self, piece: CallPiece) -> None:
        name = piece.function.name if piece.function else None
        arguments = piece.function.arguments if piece.function else None
        call = next((c for c in reversed(self._calls) if piece.index in (None, c.index)), None)
        # Gemini gives no index, or the same one, to every call: a second name begins a new call.
        # Some repeat the name and the id in every piece, so with those a second object must too.
        is_same = call and piece.id == call.id and piece.id and not _begins_anew(call, arguments)
        if call is None or (name and call.name and not is_same):
            call = _Call(piece.index)
            self._calls.append(call)
        call.id, call.name = call.id or piece.id or "", call.name or name or ""
        call.extra_content = piece.extra_content or call.extra_content
        if arguments is not None:
            call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)

    def _finished(self, call: _Call) -> ToolCall:
        call_id = call.id if call.id and call.id not in self._used_ids else _new_id()
        self._used_ids.add(call_id)
        arguments = actions.read_arguments(_mended(call.arguments).strip())
        echo = {"extra_content": call.extra_content} if call.extra_content else {}
        return ToolCall(id=call_id, name=call.name, arguments=arguments, echo=echo)


def _is_json_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _begins_anew(call: _Call, arguments: Any) -> bool:
    return str(arguments).startswith("{") and _is_json_object(call.arguments)


def _text_of(content: str | list[Part] | None) -> str:
    if isinstance(content, list):
        return "".join(part.text or "" for part in content)
    return content or ""


def _add_detail(details: list[dict[str, Any]], piece: dict[str, Any]) -> None:
    """A reasoning block is streamed in pieces, and its signature holds only for the whole."""
    last = details[-1] if details else {}
    is_same_block = all(last.get(key) == piece.get(key) for key in ("type", "index"))
    if not (last and is_same_block) or "data" in piece:
        details.append(piece)
        return
    for key, value in piece.items():
        if key in ("text", "summary"):
            last[key] = f"{last.get(key) or ''}{value or ''}"
        elif value:
            last[key] = value


def _new_id() -> str:
    return secrets.token_hex(5)[:9]  # Mistral takes nine letters or digits and nothing else


def _mended(text: str) -> str:
    """Joins the halves of an emoji that came in two chunks; a lone half could not be stored."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
