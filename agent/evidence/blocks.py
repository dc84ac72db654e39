"""What a step, a call or the conversation has to put in a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from agent.events import Finding
from agent.run import Call, Run, Step
from tools.text.tokens import clip


@dataclass(frozen=True)
class Block:
    """One claimant on the budget: our own words, then as many findings as fit."""

    heading: str
    findings: Sequence[Finding] = ()
    with_addresses: bool = False  # otherwise only a snippet has one, so that it can be read
    topic: str = ""  # what was looked for, where the heading does not say
    best_last: bool = True  # next to the question: small models answer from what is nearest


def call_block(call: Call, heading: str = "") -> Block:
    if call.fault:
        return Block(f"{heading}FAILED: {call.fault.reason.en}")
    if call.found:
        topic = call.action.words
        return Block(f"{heading}{call.found.text}".strip(), call.found.findings, topic=topic)
    return Block(f"{heading}Not finished.")


def step_block(step: Step, with_action: bool = False) -> Block:
    title = step.title if step.blanks else step.plan.title
    lines = [f"Step {step.id} ({step.status.upper() if step.reason else step.status}): {title}"]
    if (action := step.action) and (with_action or action != step.plan.action):
        lines.append(f"{action.tool} {clip(action.arguments_text, 80)}")
    if not step.settled and step.plan.depends_on:
        lines.append(f"depends_on: {', '.join(step.plan.depends_on)}")
    results = [call.found for call in step.calls if call.found]
    lines += [step.reason.en if step.reason else step.summary, *(r.text for r in results)]
    in_turn = chain.from_iterable(zip_longest(*(result.findings for result in results)))
    return Block("\n".join(filter(None, lines)), list(dict.fromkeys(filter(None, in_turn))))


def conversation_blocks(run: Run) -> list[Block]:
    """The earlier turns, and what was read for them."""
    if not run.recalled or not run.recalled.exchanges:
        return []
    *older, last = run.recalled.exchanges
    recent_first = (f"- {clip(x.goal, 100)} → {clip(x.answer, 80)}" for x in reversed(older))
    blocks = (
        [Block("\n".join(["Earlier questions, newest first:", *recent_first]))] if older else []
    )
    blocks.append(Block(f"Previous question: {clip(last.goal, 300)}\nYour answer: {last.answer}"))
    if added := [f"- {words}" for x in reversed(run.recalled.exchanges) for words in x.added]:
        blocks.append(Block("\n".join(["The user has also told you:", *added])))
    if run.recalled.findings:
        blocks.append(Block("Already read in this conversation:", run.recalled.findings))
    return blocks
