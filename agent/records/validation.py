"""What makes a plan unfit to run. Each fault is a sentence for a person or a model to act on."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from agent.records.plan import ITEM, Action, PlanStep
from language.phrase import Phrase
from tools.contract import Tool

TOO_MANY = Phrase(
    en="The plan has {count} steps; the limit is {limit}.",
    zh="计划有 {count} 步，上限是 {limit} 步。",
)
REPEATED_ID = Phrase(en="The id {id} is used more than once.", zh="编号 {id} 重复了。")
UNKNOWN_STEP = Phrase(
    en="Step {id} depends on {other}, which is not in the plan.",
    zh="步骤 {id} 依赖 {other}，但计划里没有这一步。",
)
CYCLE = Phrase(en="These steps wait for each other: {ids}.", zh="这些步骤互相等待：{ids}。")
UNKNOWN_TOOL = Phrase(
    en="There is no tool called {tool}. The tools are: {known}.",
    zh="没有叫 {tool} 的工具。可用的工具：{known}。",
)
WRONG_ARGUMENTS = Phrase(
    en="Wrong arguments for {tool}: {faults}.", zh="{tool} 的参数不对：{faults}。"
)
NO_LIST = Phrase(
    en="Step {id} is for each item of {other}, so {other} needs a “find” that names the items.",
    zh="步骤 {id} 要逐项处理 {other} 的结果，所以 {other} 需要用 find 写明要找什么。",
)
SAME_FOR_EACH = Phrase(
    en="Step {id} has a “for_each”, so its arguments need {{item}}.",
    zh="步骤 {id} 有 for_each，所以它的参数里需要有 {{item}}。",
)
IN_STEP = Phrase(en="Step {id}: {fault}", zh="步骤 {id}：{fault}")


def plan_faults(steps: Sequence[PlanStep], tools: Mapping[str, Tool], limit: int) -> list[Phrase]:
    return [*shape_faults(steps, limit), *action_faults(steps, tools), *list_faults(steps, tools)]


def shape_faults(steps: Sequence[PlanStep], limit: int | None = None) -> list[Phrase]:
    counts = Counter(step.id for step in steps)
    needs = {s.id: dict.fromkeys(filter(None, [*s.depends_on, s.list_step])) for s in steps}
    faults = [REPEATED_ID.fill(id=id_) for id_, count in counts.items() if count > 1]
    if limit is not None and (count := sum(not step.section for step in steps)) > limit:
        faults.append(TOO_MANY.fill(count=count, limit=limit))
    faults += [
        UNKNOWN_STEP.fill(id=step.id, other=other)
        for step in steps
        for other in needs[step.id]
        if other not in counts
    ]
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as cycle:
        faults.append(CYCLE.fill(ids=" → ".join(cycle.args[1])))
    return faults


def action_faults(steps: Sequence[PlanStep], tools: Mapping[str, Tool]) -> list[Phrase]:
    return [
        IN_STEP.fill(id=step.id, fault=fault)
        for step in steps
        if step.action and (fault := action_fault(step.action, tools, [*step.depends_on, ITEM]))
    ]


def list_faults(steps: Sequence[PlanStep], tools: Mapping[str, Tool]) -> list[Phrase]:
    """Return what is wrong with the steps' for_each."""
    by_id, faults = {step.id: step for step in steps}, []
    for step in steps:
        if (source := by_id.get(step.list_step or "")) and not source.find:
            tool = source.action and tools.get(source.action.tool)
            if not (tool and tool.lists_items):
                faults.append(NO_LIST.fill(id=step.id, other=source.id))
        if step.for_each and step.action and not step.action.references([ITEM, *by_id]):
            faults.append(SAME_FOR_EACH.fill(id=step.id))
    return faults


def action_fault(
    action: Action, tools: Mapping[str, Tool], unfilled: Collection[str] = ()
) -> Phrase | None:
    """An argument that still refers to an `unfilled` step cannot be judged yet."""
    if action.tool not in tools:
        return UNKNOWN_TOOL.fill(tool=action.tool, known=", ".join(tools))
    tool = tools[action.tool]
    linked = tuple(
        f"{name}{end}"
        for name, value in action.arguments.items()
        if name in tool.parameters.get("properties", {})
        and set(Action(tool="", arguments={name: value}).references(unfilled)) & set(unfilled)
        for end in ":."
    )
    faults = [fault for fault in tool.faults(action.arguments) if not fault.startswith(linked)]
    return WRONG_ARGUMENTS.fill(tool=tool.name, faults="; ".join(faults[:6])) if faults else None
