"""Gets a step what it must `find`: reads what its action brought, and tries once more.

Each function goes on from wherever the run's events left it.
"""

from collections.abc import Sequence
from dataclasses import replace

from agent.context.run_context import RunContext
from agent.evidence.groups import step_evidence
from agent.executing.calls import ToolCaller
from agent.executing.notes import Task
from agent.executing.reader import Reader
from agent.records.events import PassageRef
from agent.records.plan import Action
from agent.records.run import Call, Run, Step
from agent.records.values import is_listed, item_of
from language.names import mentions, names_in
from language.phrase import Phrase
from language.ranking import in_turn
from language.terms import terms
from language.tokens import clip, tokens

KEY_POINT = Phrase(en="key point", zh="要点")


async def find_for_step(caller: ToolCaller, step: Step, summary: str = "") -> None:
    """Note the values in the step's `find` or, without one, the points of too long a text."""
    context, run = caller.context, caller.context.run
    if not step.plan.find:
        return await _sum_up(context, step)
    users = [other.action for other in run.plan if step.id in other.inputs]
    lists = is_listed(run, step)
    is_single = bool(users) and not lists and all(_is_search(context, user) for user in users)
    task = Task(step.id, step.title, step.plan.find, item_of(run, step), lists, is_single, summary)
    calls = [call for call in step.calls if not call.second_try]
    if task.lists and not step.turns and any(c.found and c.found.items for c in calls):
        return None  # the tool has listed them itself
    if not (task.item or users or step.readings) and _needs_no_reader(context, step):
        return None
    if not (passages := _best_first(calls)) and not step.calls:
        inputs = (step_evidence(run, s, all_passages=True) for s in run.ancestors(step)[::-1])
        passages = list(dict.fromkeys(ref for group in inputs for ref in group.passages))
    if step.calls and not any(_is_search(context, call.action) for call in calls):
        return await Reader(context).read_all(task, _unread(step, passages))  # to its end
    if not step.readings:
        await Reader(context).read_best(task, _on_its_subject(context, step, passages))
    searches = [
        call
        for call in calls
        if _is_search(context, call.action) and not (call.fault and call.fault.refused)
    ]
    if searches and len(step.readings) == 1 and not step.readings[0].fault:
        await _try_again(caller, step, task, searches)
    return None


async def find_for_call(context: RunContext, step: Step, call: Call) -> None:
    """In a run without a plan, a call says what to find, and the model tries again itself."""
    if call.find and call.found and not call.readings:
        task = Task(step.id, call.action.words, call.find, call.item, call_id=call.id)
        reader = Reader(context)
        read = reader.read_best if _is_search(context, call.action) else reader.read_all
        await read(task, call.found.passages)


def _is_search(context: RunContext, action: Action | None) -> bool:
    return bool(action and (tool := context.toolset.tools.get(action.tool)) and tool.searches)


def _needs_no_reader(context: RunContext, step: Step) -> bool:
    """Whether the writer can as well read what the step brought, where no one else needs it.

    A small model does better from notes; and a plan that the user gave gets its findings.
    """
    run, profile = context.run, context.model.profile("answer")
    tools = [context.toolset.tools.get(call.action.tool) for call in step.calls]
    if tools and all(tool and tool.is_exact for tool in tools):
        return True
    if profile.is_small or run.start.plan is not None or not tools:
        return False
    size = _size(run, _best_first(step.calls))
    if all(tool and tool.searches for tool in tools):  # a reader would see only the best, too
        size = min(size, profile.field_tokens * (len(step.plan.find) + 1))
    return size <= profile.evidence_tokens * 3 // 4 // (1 if run.sections else len(run.planned))


async def _sum_up(context: RunContext, step: Step) -> None:
    """Note the key points of a text that the answer's prompt has no room for."""
    run, call = context.run, next(iter(step.calls), None)
    if not (call and call.found and call.found.is_prose):
        return
    alike = sum(bool(s.action and s.action.tool == call.action.tool) for s in run.steps.values())
    share = context.model.profile("answer").evidence_tokens * 3 // 4 // (alike - bool(step.parent))
    if _size(run, call.passages) > share:
        field = KEY_POINT.say(run.language)
        task = Task(step.id, clip(run.goal, 200), [field], sums_up_in=share)
        await Reader(context).read_all(task, _unread(step, call.passages))


async def _try_again(caller: ToolCaller, step: Step, task: Task, searches: Sequence[Call]) -> None:
    """Search in other words for what is missing or, in depth, rests on one source."""
    context = caller.context
    thin = _on_one_source(step) if context.run.start.depth == "deep" else {}
    if not (wanted := [name for name in task.fields if name in (*step.missing, *thin)]):
        return
    action = not any(c.second_try for c in step.calls) and _other_search(task, wanted, searches)
    if action and not caller.would_ask(step, action):  # it is not worth a question
        caller.begin(step, action, find=wanted, second_try=True)
    if step.calls[-1].second_try:
        await caller.finish(step, step.calls[-1])
    spent = set() if step.missing else set(thin.values())
    passages = _on_its_subject(context, step, _best_first(step.calls[::-1]))
    passages = [ref for ref in _unread(step, passages) if ref[0] not in spent]
    lists = task.lists and task.fields[0] in wanted
    await Reader(context).read_best(replace(task, fields=wanted, lists=lists), passages)


def _on_its_subject(
    context: RunContext, step: Step, passages: Sequence[PassageRef]
) -> list[PassageRef]:
    """Where some sources name what the step looks up, leave out the others.

    A small model would rather note another thing's value than none.
    """
    asked = set(terms(" ".join(call.action.words for call in step.calls[:1])))
    names = [name for name in names_in(context.run.goal) if mentions(asked, name)]
    names += [words for value in step.blanks.values() if (words := set(terms(value)))]
    if step.parent or not names or not context.model.profile().is_small:
        return list(passages)
    said: dict[int, set[str]] = {}
    for id_, index in passages:
        source = context.run.sources[id_]
        said.setdefault(id_, set(terms(source.title))).update(terms(source.passages[index]))
    naming = {i for i, own in said.items() if any(mentions(own, name) for name in names)}
    return [ref for ref in passages if ref[0] in naming or not naming]


def _size(run: Run, passages: Sequence[PassageRef]) -> int:
    return sum(tokens(run.sources[id_].passages[at]) for id_, at in passages)


def _best_first(calls: Sequence[Call]) -> list[PassageRef]:
    return in_turn(call.passages for call in calls)


def _unread(step: Step, passages: Sequence[PassageRef]) -> list[PassageRef]:
    read = {ref for reading in step.readings for ref in reading.read}
    return [ref for ref in passages if ref not in read]


def _on_one_source(step: Step) -> dict[str, int]:
    """Return the fields that only one source gives, each with that source."""
    sources = {
        name: {f.source for f in step.findings if f.field == name} for name in step.plan.find
    }
    return {name: min(ids) for name, ids in sources.items() if len(ids) == 1}


def _other_search(task: Task, wanted: Sequence[str], tried: Sequence[Call]) -> Action | None:
    """Ask for the missing names outright or, if that was tried, for the subject's own page."""
    asked = [str(call.action.arguments.get("query")) for call in tried]
    names = set(terms(" ".join(task.fields)))
    subject = task.item or " ".join(w for w in asked[0].split() if set(terms(w)) - names)
    queries = [f"{subject} {' '.join(wanted)}", subject, task.title] if subject else [task.title]
    fresh = (q for q in queries if all(set(terms(q)) != set(terms(other)) for other in asked))
    return next(
        (Action(tool=tried[0].action.tool, arguments={"query": query}) for query in fresh), None
    )
