"""A model's reply and what it cost, as events store them."""

from collections.abc import Sequence

from pydantic import BaseModel, JsonValue


class RequestUsage(BaseModel, frozen=True):
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # US dollars; None when the price is unknown


class ToolCall(BaseModel, frozen=True):
    id: str
    name: str
    arguments: dict[str, JsonValue]
    echo: dict[str, JsonValue] = {}  # provider fields that must go back with this call


class Reply(BaseModel, frozen=True):
    text: str = ""  # never holds thinking; beside calls, it is the model's thought
    thinking: str = ""
    calls: Sequence[ToolCall] = ()
    cut: bool = False  # the model ran out of room, so the text is not whole
    usage: RequestUsage = RequestUsage()
    echo: dict[str, JsonValue] = {}  # provider fields that must go back with this message

    @property
    def has_words(self) -> bool:
        return any(map(str.isalnum, self.text))
