"""What a model can take: the sizes that prompts and replies are fitted to, and its quirks."""

from dataclasses import dataclass

from agent.models.providers import Quirk


@dataclass(frozen=True)
class ModelProfile:
    """None stands for no known limit."""

    context_tokens: int | None = None
    evidence_tokens: int = 6000  # in one prompt, unless PLAINPLAN_EVIDENCE_TOKENS is set
    reply_tokens: int | None = None
    calls_at_once: int | None = None
    quirks: frozenset[Quirk] = frozenset()


DEFAULT_PROFILE = ModelProfile()
# On a processor a model reads some tens of tokens a second, and one call fills every core.
BUILTIN_PROFILE = ModelProfile(8192, evidence_tokens=2000, reply_tokens=2048, calls_at_once=1)
