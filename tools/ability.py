"""An ability: all that the engine needs to work in one domain."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from language.phrase import Phrase
from tools.contract import Tool, ToolContext

Steps = Sequence[dict[str, Any]]  # in the JSON form of a plan


class Example(NamedTuple):
    """A question with its plan, which the planner is shown."""

    question: str
    steps: Steps


@dataclass(frozen=True)
class Ability:
    """The planner sees every ability. Later prompts get only those that it named in its brief."""

    name: str
    purpose: str  # one line that tells the planner when a job needs it
    tools: Sequence[Tool]
    guidance: str = ""  # how to use the tools, for whoever plans or calls them
    examples: Sequence[Example] = ()
    label: Phrase | None = None  # its name for people
    always: bool = False  # it reaches later prompts even if the brief leaves it out
    data: str = ""  # what a model must see of the user's material to use the tools
    own_text: str = ""  # what a model wrote earlier and may have to change, marked as data
    # Requests that need it, each with its language and gist, so that a small model knows one.
    samples: Sequence[tuple[str, str, str]] = ()
    # Returns the ability as it suits the conversation just now, with only the tools that apply.
    adapt: "Callable[[Ability, ToolContext], Ability] | None" = None
    # Writes the plan in place of a small model, or returns None to leave it to the planner.
    small_plan: Callable[[ToolContext], Awaitable[Steps | None]] | None = None


def plan_step(
    id_: str,
    title: str,
    tool: str = "",
    arguments: dict[str, Any] | None = None,
    *,
    after: Sequence[str] = (),
    find: Sequence[str] = (),
    for_each: str | Sequence[str] | None = None,
) -> dict[str, Any]:
    """Return one step in the JSON form of a plan. Without a tool, it is left to the model."""
    return {
        "id": id_,
        "title": title,
        "depends_on": list(after),
        "for_each": for_each,
        "find": list(find),
        "action": {"tool": tool, "arguments": arguments or {}} if tool else None,
    }
