"""The scripted model, which plays each system in the fewest turns that it can.

It has no memory, and it does not know which searches will be slow. It uses a fact, in a query or
an answer, only if the sentence that states it is in the request that it was just sent.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from benchmarks.orchestration.jobs import FIELDS, Cell, Job, Lookup, waves
from tests.support.model_server import Prompt, Say
from tests.support.script import (
    FINISH,
    by_shared_words,
    finding,
    judging,
    own_step,
    plan,
    revision,
    role_of,
    search,
    searching,
    step,
)

Reply = Say | str | dict[str, object]


def plan_execute(job: Job, prompt: Prompt) -> Reply:
    match role_of(prompt):
        case "planner" if isinstance(job.goals[0], Cell):
            listing = finding(search("s1", job.lookups[0].query), "harbour")
            each = finding(search("s2", "dues of {item}"), *FIELDS, for_each="s1")
            return plan(listing, each, language="en")
        case "planner":
            return plan(*map(_planned, job.lookups), language="en")
        case "read":
            notes = defaultdict(list)
            for lookup in _known(job.lookups, prompt):
                notes[lookup.relation].append({"quote": lookup.fact, "value": lookup.value})
            return dict(notes)
        case "judge":
            return judging(by_shared_words)(prompt)
        case "answer" if "sees the full table" in prompt.text:
            return "Would you like anything added to the table?"
        case "link":
            blanks = re.findall(r"^Step (s\d+) ", prompt.text, re.MULTILINE)
            found = {lookup.id: lookup.value for lookup in _known(job.lookups, prompt)}
            return {blank: found.get(blank) for blank in blanks}
        case "replanner":
            pending = [x for x in job.lookups if f"Step {x.id} (pending)" in prompt.text]
            return revision("The rest stands.", *map(_planned, pending)) if pending else FINISH
    return _answer(job.goals, prompt)


def plan_solve(job: Job, prompt: Prompt) -> Reply:
    """A step for each goal: they run side by side, and each batches its own searches."""
    tasks = {job.asking(goal): goal for goal in job.goals}
    match role_of(prompt):
        case "planner":
            return plan(*(step(f"s{n}", task) for n, task in enumerate(tasks, 1)), language="en")
        case "step":
            return _turn([tasks[own_step(prompt)]], prompt)
    return _answer(job.goals, prompt)


def tool_loop(job: Job, prompt: Prompt) -> Reply:
    return _turn(job.goals, prompt) if "tools" in prompt.body else _answer(job.goals, prompt)


def smolagents(job: Job, prompt: Prompt) -> Reply:
    reply = _turn(job.goals, prompt)
    return reply if isinstance(reply, Say) else Say(calls=[("final_answer", {"answer": reply})])


def langgraph_by_lookup(job: Job, prompt: Prompt) -> Reply:
    return _langgraph(job, prompt, [[lookup] for lookup in job.lookups])


def langgraph_by_wave(job: Job, prompt: Prompt) -> Reply:
    return _langgraph(job, prompt, waves(*job.goals))


def _langgraph(job: Job, prompt: Prompt, steps: list[list[Lookup]]) -> Reply:
    known = _known(job.lookups, prompt)
    if task := re.search(r"its first task: Search for (.*)", prompt.text):
        return _answer(known, prompt) if prompt.turn else searching(*task[1].split("; "))

    def worded(lookup: Lookup) -> str:
        return lookup.query if _all_in(lookup.needs, known) else _topic(lookup)

    left = [
        f"Search for {'; '.join(dict.fromkeys(map(worded, s)))}"
        for s in steps
        if not _all_in(s, known)
    ]
    if prompt.body["response_format"]["json_schema"]["name"] == "Plan":
        return {"steps": left}
    return {"action": {"steps": left} if left else {"response": _answer(job.goals, prompt)}}


def _turn(goals: Sequence[Lookup], prompt: Prompt) -> Say | str:
    """Every search that can be made now, in one batch; or the answer, if there is none."""
    known = _known((lookup for goal in goals for lookup in goal.tree()), prompt)

    def ready(lookup: Lookup) -> list[Lookup]:
        if lookup in known:
            return []
        if _all_in(lookup.needs, known):
            return [] if _was_asked(lookup, prompt) else [lookup]
        return [x for need in lookup.needs for x in ready(need)]

    queries = [lookup.query for goal in goals for lookup in ready(goal)]
    return searching(*dict.fromkeys(queries)) if queries else _answer(goals, prompt)


def _answer(goals: Sequence[Lookup], prompt: Prompt) -> str:
    return " ".join(goal.fact for goal in _known(goals, prompt)) or "I could not find that out."


def _known(lookups: Iterable[Lookup], prompt: Prompt) -> list[Lookup]:
    return [lookup for lookup in lookups if lookup.fact in prompt.text]


def _was_asked(lookup: Lookup, prompt: Prompt) -> bool:
    calls = (call for message in prompt.messages for call in message.get("tool_calls") or [])
    texts = [prompt.text, *(call["function"]["arguments"] for call in calls)]
    return any(f'"{lookup.query}"' in text for text in texts)


def _all_in(lookups: Iterable[Lookup], known: Sequence[Lookup]) -> bool:
    return all(lookup in known for lookup in lookups)


def _planned(lookup: Lookup) -> object:
    needs = [need.id for need in lookup.needs]
    subject = lookup.place or " and ".join(f"{{{need}}}" for need in needs)
    return search(lookup.id, f"{lookup.relation} of {subject}", needs, f"Find the {_topic(lookup)}")


def _topic(lookup: Lookup) -> str:
    """What a look-up is for, in words that give away nothing still to be found."""
    if lookup.place:
        return lookup.query
    earlier = lookup.needs[0].relation
    return f"{lookup.relation} of " + (
        f"those {earlier}s" if lookup.needs[1:] else f"that {earlier}"
    )
