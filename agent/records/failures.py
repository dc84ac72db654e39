"""Failures that several stages speak of, and whether a failed call was made good."""

from agent.records.run import Call, Run
from language.phrase import Phrase
from language.terms import terms

REPEATED = Phrase(
    en="The model asked for the same action again, so the work was ended.",
    zh="模型一直要求重复同一个操作，所以提前结束了。",
)
SAID_NOTHING = Phrase(
    en="The model gave no usable reply. Try again, or choose a stronger model.",
    zh="模型没有给出可用的回复。请重试，或换一个更强的模型。",
)


def made_good(run: Run, failed: Call) -> bool:
    """Whether a later call got what this one was after. In doubt, it did not."""
    if not (fault := failed.fault):
        return True
    later = [call for call in run.calls.values() if call.found and call.started >= fault.at]
    if fault.misused:
        return bool(later)
    again = (call.action for call in later if call.action.tool == failed.action.tool)
    return any(fault.attachment or asks_the_same(failed.action.words, a.words) for a in again)


def asks_the_same(one: str, other: str) -> bool:
    """Whether two requests differ only by added words: Paris is not made good by Rome."""
    fewer, more = sorted((set(terms(one)), set(terms(other))), key=len)
    return bool(fewer) and fewer <= more and 2 * len(fewer) >= len(more)
