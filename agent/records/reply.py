"""A model's reply and what it cost, as events store them."""

from collections.abc import Sequence

from pydantic import BaseModel, Field, JsonValue


class RequestUsage(BaseModel, frozen=True):
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None  # US dollars; None when the price is unknown


class ToolCall(BaseModel, frozen=True):
    id: str
    name: str
    arguments: dict[str, JsonValue]
    echo: dict[str, JsonValue] = {}  # provider fields that must go back with this call
    is_cut: bool = False  # it broke off, so it has no arguments and is never run
    # Its arguments until then, if it broke off in a text, which is the last of them.
    begun: dict[str, JsonValue] = Field({}, exclude=True)


class Reply(BaseModel, frozen=True):
    text: str = ""  # never holds thinking; beside calls, it is the model's thought
    thinking: str = ""
    calls: Sequence[ToolCall] = ()
    cut: bool = False  # the model ran out of room, so the text is not whole
    usage: RequestUsage = RequestUsage()
    echo: dict[str, JsonValue] = {}  # provider fields that must go back with this message
    # The white space around `text`, which tells where a continued reply joins on.
    margins: tuple[str, str] = Field(("", ""), exclude=True)

    @property
    def has_words(self) -> bool:
        return any(map(str.isalnum, self.text))
