"""What a step, a call or the conversation has to put in a prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from agent.records.events import PassageRef
from agent.records.run import Call, Run, Step
from language.tokens import clip


@dataclass(frozen=True)
class EvidenceGroup:
    """Evidence that gets one share of the budget: a heading, then as many passages as fit."""

    heading: str
    passages: Sequence[PassageRef] = ()
    with_addresses: bool = False  # otherwise only a snippet has one, so that it can be read
    topic: str = ""  # what was looked for, where the heading does not say
    best_last: bool = True  # next to the question: small models answer from what is nearest


def call_evidence(call: Call, heading: str = "") -> EvidenceGroup:
    if call.fault:
        return EvidenceGroup(f"{heading}FAILED: {call.fault.reason.en}")
    if call.found:
        topic = call.action.words
        return EvidenceGroup(
            f"{heading}{call.found.text}".strip(), call.found.findings, topic=topic
        )
    return EvidenceGroup(f"{heading}Not finished.")


def step_evidence(step: Step, with_action: bool = False) -> EvidenceGroup:
    title = step.title if step.blanks else step.plan.title
    lines = [f"Step {step.id} ({step.status.upper() if step.reason else step.status}): {title}"]
    if (action := step.action) and (with_action or action != step.plan.action):
        lines.append(f"{action.tool} {clip(action.arguments_text, 80)}")
    if not step.settled and step.plan.depends_on:
        lines.append(f"depends_on: {', '.join(step.plan.depends_on)}")
    results = [call.found for call in step.calls if call.found]
    lines += [step.reason.en if step.reason else step.summary, *(r.text for r in results)]
    in_turn = chain.from_iterable(zip_longest(*(result.findings for result in results)))
    return EvidenceGroup("\n".join(filter(None, lines)), list(dict.fromkeys(filter(None, in_turn))))


def conversation_evidence(run: Run) -> list[EvidenceGroup]:
    """Return the earlier turns, and what was read for them."""
    if not run.recalled or not run.recalled.exchanges:
        return []
    *older, last = run.recalled.exchanges
    recent_first = (f"- {clip(x.goal, 100)} → {clip(x.answer, 80)}" for x in reversed(older))
    groups = (
        [EvidenceGroup("\n".join(["Earlier questions, newest first:", *recent_first]))]
        if older
        else []
    )
    groups.append(
        EvidenceGroup(f"Previous question: {clip(last.goal, 300)}\nYour answer: {last.answer}")
    )
    if added := [f"- {words}" for x in reversed(run.recalled.exchanges) for words in x.added]:
        groups.append(EvidenceGroup("\n".join(["The user has also told you:", *added])))
    if run.recalled.findings:
        groups.append(EvidenceGroup("Already read in this conversation:", run.recalled.findings))
    return groups


def run_evidence(run: Run) -> list[EvidenceGroup]:
    """Return all that the answer can draw on, by step or, without a plan, by tool call."""
    if not run.has_plan:
        found = [call_evidence(call, f"{call.label.en}\n") for call in run.calls.values()]
    else:
        # Failures have a list of their own; told twice, a small model just recites them.
        useful = (s for s in run.steps.values() if not s.reason or any(c.found for c in s.calls))
        found = [step_evidence(step) for step in useful]
    return [*conversation_evidence(run), *found]
