"""What passes between a benchmark and a peer's process, as one line of JSON each way."""

from dataclasses import dataclass
from typing import Literal, Protocol

System = Literal["langgraph", "langchain", "smolagents", "smolagents-browsing"]

PARALLEL_CALLS = 100  # by default the frameworks run only a few more at once than there are cores


@dataclass(frozen=True)
class Errand:
    """`max_steps` counts an agent's turns; in LangGraph's loop, both its steps and their turns."""

    question: str
    base_url: str
    api_key: str
    model: str
    searxng_url: str
    max_steps: int
    timeout: float
    max_tokens: int | None = None


@dataclass(frozen=True)
class PeerResult:
    """After an error the answer is empty, and the rest says what had been spent."""

    answer: str
    seconds: float
    input_tokens: int
    output_tokens: int
    error: str | None


class Peer(Protocol):
    def answer(self, question: str) -> str: ...

    def tokens(self) -> tuple[int, int]:
        """Read and written so far."""
