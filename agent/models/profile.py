"""What a model can take. Every budget, and the small-model path, follows from its context."""

from dataclasses import dataclass, replace

from agent.models.providers import Quirk

SMALL_CONTEXT = 8192
SMALL_EVIDENCE, USUAL_EVIDENCE, MOST_EVIDENCE = 2000, 6000, 24_000
REVIEW_TOKENS = 8000  # of evidence, for whoever need only see what each step brought


@dataclass(frozen=True)
class ModelProfile:
    """None stands for no known limit."""

    context_tokens: int | None = None
    evidence_setting: int | None = None  # PLAINPLAN_EVIDENCE_TOKENS
    reply_tokens: int | None = None
    calls_at_once: int | None = None
    quirks: frozenset[Quirk] = frozenset()
    minute_tokens: int | None = None  # of a plan that counts the reply's limit as used
    first_token_seconds: float | None = None  # None for the usual wait at such an address

    @property
    def evidence_tokens(self) -> int:
        """How much one prompt holds of what was read. Past the ceiling, more only costs more."""
        if self.evidence_setting or not (context := self.context_tokens):
            return self.evidence_setting or USUAL_EVIDENCE
        if context <= SMALL_CONTEXT and not self.minute_tokens:
            return min(SMALL_EVIDENCE, context // 2)
        return min(max(USUAL_EVIDENCE, context // 8), MOST_EVIDENCE, context // 2)

    @property
    def is_small(self) -> bool:
        """Whether it gets easier questions, one at a time, and has its slips mended."""
        return self.evidence_tokens <= SMALL_EVIDENCE

    @property
    def part_tokens(self) -> int:
        """The size of the parts in which a long page or file is read."""
        return max(1, self.evidence_tokens // 2)

    @property
    def own_text_tokens(self) -> int:
        """How much a prompt holds of files that the model wrote: 10,000 words, where they fit."""
        if self.is_small:
            return self.part_tokens
        return _least(MOST_EVIDENCE, self.context_tokens and self.context_tokens // 4) or 0

    @property
    def search_tokens(self) -> int:
        """How much is kept of all the pages of one search."""
        return max(USUAL_EVIDENCE, self.evidence_tokens) * 5 // 12

    @property
    def page_tokens(self) -> int:
        """How much is kept of one page or file that is not read whole."""
        return max(USUAL_EVIDENCE, self.evidence_tokens)

    @property
    def field_tokens(self) -> int:
        """How much of a search a reader is shown for each value that it must find."""
        return max(400, self.evidence_tokens // 15)

    def fitted(self, learned: "ModelProfile", assumed_context: int | None) -> "ModelProfile":
        """Return this profile, as it was set, within what the server has shown of itself.

        The smaller of the two contexts holds; `assumed_context` only where neither is known.
        """
        context = _least(self.context_tokens, learned.context_tokens) or assumed_context
        return replace(
            self,
            context_tokens=_least(context, learned.minute_tokens),
            minute_tokens=learned.minute_tokens,
            quirks=self.quirks | learned.quirks,
        )


def _least(*sizes: int | None) -> int | None:
    return min(filter(None, sizes), default=None)


DEFAULT_PROFILE = ModelProfile()
# On a processor a model reads some tens of tokens a second, and one call fills every core.
BUILTIN_PROFILE = ModelProfile(
    SMALL_CONTEXT,
    reply_tokens=2048,
    calls_at_once=1,
    quirks=frozenset([Quirk.NO_PICTURES]),
    first_token_seconds=600,
)
