"""Has the writer correct the sentences that the check has flagged."""

import asyncio
from collections.abc import Sequence

from agent.answering.writer import TOO_SLOW, Writer
from agent.context.model import Failure
from agent.models.shapes import TEXT, Keyed
from agent.records.claims import Claim, Correction
from language.phrase import Phrase, PlainError
from language.tokens import clip, tokens


async def corrections_of(
    writer: Writer, text: str, doubted: Sequence[Claim]
) -> list[Correction] | Phrase:
    """Return the sentences that the writer would change, or why it could not be asked."""
    written = {str(n): (text[c.start : c.end], c) for n, c in enumerate(doubted, 1)}
    try:
        async with asyncio.timeout_at(writer.deadline):
            reply = await writer.context.model.ask(
                Keyed[str],
                "recheck",
                role="answer",
                max_tokens=sum(100 + 2 * tokens(words) for words, _ in written.values()),
                narrow=dict.fromkeys(written, TEXT),
                question=clip(writer.context.run.goal, 200),
                doubted=list(written.values()),
            )
    except TimeoutError:
        return TOO_SLOW
    except PlainError as error:
        return error.phrase
    if isinstance(reply, Failure):
        return reply.reason
    lines = {number: " ".join(words.split()) for number, words in reply.root.items()}
    return [
        Correction(before=claim, after=lines[number])
        for number, (words, claim) in written.items()
        if lines.get(number, "") not in ("", words)
    ]


def corrected(text: str, corrections: Sequence[Correction]) -> tuple[str, list[range]]:
    """Return the text with the corrections in it, and where each of them now stands."""
    result, done, places = "", 0, []
    for correction in corrections:
        result += text[done : correction.before.start]
        places.append(range(len(result), len(result := result + correction.after)))
        done = correction.before.end
    return result + text[done:], places
