"""Has the model choose among the sights that were found."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import WithJsonSchema, create_model

from language.tokens import clip
from tools.contract import ToolContext, ToolError

MOST_CHOSEN = 20
LIST_TOKENS = 900
_PROMPT = Path(__file__).parent / "prompts/choose.j2"


async def best_of(candidates: Sequence[str], days: int, context: ToolContext) -> list[str]:
    """Return those that suit the travellers, the best first, and at least one for each day."""
    names, chosen = list(dict.fromkeys(candidates)), list[str]()
    if len(names) > days:
        with suppress(ToolError):  # its calls are on record, and the list has an order too
            chosen = await _ask(names, context)
    others = [name for name in names if name not in chosen]
    return chosen + others[: max(0, (days if chosen else MOST_CHOSEN) - len(chosen))]


async def _ask(names: Sequence[str], context: ToolContext) -> list[str]:
    def line(name: str) -> str:
        said = (f.quote for f in context.findings if name in (f.value, f.item))
        return clip(f"- {name}: {' '.join(dict.fromkeys(said))}", LIST_TOKENS // len(names) + 10)

    among = {"type": "array", "items": {"type": "string", "enum": names}, "maxItems": len(names)}
    shape = create_model("Chosen", places=Annotated[list[str], WithJsonSchema(among)])
    candidates = "\n".join(map(line, names))
    reply = await context.ask(shape, _PROMPT, candidates=candidates, request=context.request)
    return list(dict.fromkeys(n for n in dict(reply)["places"] if n in names))[:MOST_CHOSEN]
