"""What a model can take: the sizes that prompts and replies are fitted to, and its quirks."""

from dataclasses import dataclass, replace

from agent.models.providers import Quirk

MOST_EVIDENCE = 24_000
SMALL_CONTEXT, SMALL_EVIDENCE = 8192, 2000  # up to this context, a model gets a small one's prompts


@dataclass(frozen=True)
class ModelProfile:
    """None stands for no known limit."""

    context_tokens: int | None = None
    evidence_tokens: int = 6000  # in one prompt, unless PLAINPLAN_EVIDENCE_TOKENS is set
    reply_tokens: int | None = None
    calls_at_once: int | None = None
    quirks: frozenset[Quirk] = frozenset()
    minute_tokens: int | None = None  # of a plan that counts the reply's limit as used
    first_token_seconds: float | None = None  # None for the usual wait at such an address

    def fitted(self, learned: "ModelProfile", assumed_context: int | None) -> "ModelProfile":
        """Return this profile, as it was set, within what the server has shown of itself.

        The smaller of the two contexts holds; `assumed_context` only where neither is known.
        """
        context = _least(self.context_tokens, learned.context_tokens) or assumed_context
        usable = _least(context, learned.minute_tokens)
        # Evidence may take an eighth of a large context. Past the ceiling, it only costs more.
        evidence = max(self.evidence_tokens, min((usable or 0) // 8, MOST_EVIDENCE))
        if context:
            evidence = min(evidence, context // 2)
        if context and context <= SMALL_CONTEXT:
            evidence = min(evidence, SMALL_EVIDENCE)
        return replace(
            self,
            context_tokens=usable,
            evidence_tokens=evidence,
            minute_tokens=learned.minute_tokens,
            quirks=self.quirks | learned.quirks,
        )


def _least(*sizes: int | None) -> int | None:
    return min(filter(None, sizes), default=None)


DEFAULT_PROFILE = ModelProfile()
# On a processor a model reads some tens of tokens a second, and one call fills every core.
BUILTIN_PROFILE = ModelProfile(
    SMALL_CONTEXT,
    evidence_tokens=SMALL_EVIDENCE,
    reply_tokens=2048,
    calls_at_once=1,
    first_token_seconds=600,
)
