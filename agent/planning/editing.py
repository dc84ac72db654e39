"""A person's edits to a plan that has not started."""

from collections.abc import Collection, Mapping, Sequence

from agent.records.findings import by_name, name_key
from agent.records.plan import ITEM, UNKNOWN, PlanStep, fresh_id
from agent.records.validation import shape_faults
from language.phrase import Phrase

NO_STEPS = Phrase(
    en="The plan has no steps left. Add one, or undo your changes.",
    zh="计划里已经没有步骤了。请添加一步，或撤销修改。",
)
NO_TITLE = Phrase(
    en="Step {number} is empty. Say what it should do, or remove it.",
    zh="第 {number} 步是空的。请写上要做什么，或删除它。",
)
NO_ITEMS = Phrase(
    en="“{title}” has nothing left to compare. Add something, or remove the step.",
    zh="“{title}”已经没有要比较的对象了。请添加一个，或删除这一步。",
)
NEEDS_REMOVED = Phrase(
    en="“{title}” needs the result of “{other}”, which you removed. "
    "Remove or reword it too, or undo your changes.",
    zh="“{title}”需要“{other}”的结果，而那一步已被删除。请把它也删除或改写，或撤销修改。",
)
NEEDS_LATER = Phrase(
    en="“{title}” needs the result of “{other}”, so it must come after it. Move it down.",
    zh="“{title}”需要“{other}”的结果，所以必须排在它后面。请把它往下移。",
)


def reworded(steps: Sequence[PlanStep], titles: Mapping[str, str]) -> list[PlanStep]:
    """A step with a new title loses its action, and its wait for steps that are gone.

    It keeps its rows and columns in a table, and still finds the items that another step needs.
    """
    present, lists = {step.id for step in steps}, {step.list_step for step in steps}

    def reword(step: PlanStep) -> PlanStep:
        title = " ".join(titles.get(step.id, step.title).split())
        if title in (step.title, step.worded()):
            return step
        if step.section:
            return step.model_copy(update={"title": title, "find": [], "section": "write"})
        needs = [id_ for id_ in step.depends_on if id_ in present]
        for_each = step.for_each if step.list_step in (None, *present) else None
        item = step.item and _item_in(title, step)
        find = step.find if for_each or item else []
        return PlanStep(
            id=step.id,
            title=title.replace(UNKNOWN, f"{{{ITEM}}}", 1) if for_each else title,
            depends_on=needs,
            find=(step.find or [ITEM]) if step.id in lists else find,
            for_each=for_each,
            item=item,
            without=step.without,
        )

    return [reword(step) for step in steps]


def retitled(
    plan: Sequence[PlanStep], steps: Sequence[PlanStep], id_: str, title: str
) -> list[PlanStep]:
    """Reword one step of a draft of the plan. With its old wording it has its old action again."""
    as_planned = (step for step in plan if step.id == id_ and step.worded() == title.strip())
    if old := next(as_planned, None):
        return [_as_planned(step, old, steps) if step.id == id_ else step for step in steps]
    is_first_wording = any(step.id == id_ and not step.title for step in steps)
    steps = reworded(steps, {id_: title})
    is_like_a_row = any(_between(title.strip(), row) for row in steps if fills_a_table(row))
    return as_row(steps, id_, True) if is_first_wording and is_like_a_row else list(steps)


def fills_a_table(step: PlanStep) -> bool:
    return bool(step.find and (step.for_each or step.item))


def rows_beside(steps: Sequence[PlanStep], step: PlanStep) -> list[PlanStep]:
    """Return the steps that each fill one row of the same table as this one."""
    return [other for other in steps if other.item and other.find == step.find]


def items_in(steps: Sequence[PlanStep], step: PlanStep) -> list[str]:
    """Return the rows that the plan names for this step's table."""
    listed = step.wanted(step.for_each) if isinstance(step.for_each, list) else []
    return [*listed, *(row.item for row in rows_beside(steps, step))]


def with_items(
    steps: Sequence[PlanStep], id_: str, names: Sequence[str], taken: Collection[str]
) -> list[PlanStep]:
    """Set the rows of the step's table: in its list if it has one, or else as steps like it."""
    if not (model := next((step for step in steps if step.id == id_), None)):
        return list(steps)
    wanted, rows = by_name(filter(None, map(str.strip, names))), rows_beside(steps, model)
    others = by_name(row.item for row in rows)
    new = [name for key, name in wanted.items() if key not in others]
    if isinstance(old := model.for_each, list):
        without = [
            name for key, name in by_name([*model.without, *old]).items() if key not in wanted
        ]
        update = {"for_each": list(by_name([*old, *new]).values()), "without": without}
        steps = [step.model_copy(update=update) if step.for_each == old else step for step in steps]
    else:
        for name in new:
            steps = _with_row(steps, model, name, taken)
    for row in (row for row in rows if name_key(row.item) not in wanted):
        steps = removed(steps, row.id)
    return list(steps)


def _with_row(
    steps: Sequence[PlanStep], model: PlanStep, item: str, taken: Collection[str]
) -> list[PlanStep]:
    """Add a step that does for this item what `model` does. Whatever waits for that, waits."""
    action = model.action and model.action.with_texts(lambda text: text.replace(model.item, item))
    row = model.model_copy(
        update={
            "id": fresh_id({*taken, *(step.id for step in steps)}),
            "title": model.title.replace(model.item, item) if model.item in model.title else item,
            "action": None if action == model.action else action,
            "item": item,
        }
    )
    end = max(map(steps.index, rows_beside(steps, model))) + 1
    rest = (
        waiting_for(step, {*step.depends_on, row.id}, [row])
        if model.id in step.depends_on
        else step
        for step in steps[end:]
    )
    return [*steps[:end], row, *rest]


def leaving_out(steps: Sequence[PlanStep], id_: str, items: Sequence[str]) -> list[PlanStep]:
    """Set the items that are left out, in all steps that work on the same list as this one."""
    lists = [step.for_each for step in steps if step.id == id_]
    update = {"without": list(items)}
    return [
        s.model_copy(update=update) if s.for_each in lists or s.id in lists else s for s in steps
    ]


def with_columns(steps: Sequence[PlanStep], id_: str, names: Sequence[str]) -> list[PlanStep]:
    """Set what is found for each row of the step's table, which keeps at least one column."""
    find = list(by_name(filter(None, map(str.strip, names))).values())
    table = [one for step in steps if step.id == id_ for one in (step, *rows_beside(steps, step))]
    return [s.model_copy(update={"find": find}) if find and s in table else s for s in steps]


def as_row(steps: Sequence[PlanStep], id_: str, is_row: bool) -> list[PlanStep]:
    """Have a step that the user added fill a row of the plan's table, or no longer."""
    tables = [step for step in steps if fills_a_table(step) and step.id != id_]

    def changed(step: PlanStep) -> PlanStep:
        if not (is_row and tables):
            return step.model_copy(update={"item": "", "find": []})
        like = next((other for other in tables if _between(step.title, other)), tables[0])
        item = _between(step.title, like) or step.title
        step = step.model_copy(update={"item": item, "find": like.find})
        return step.within(set(step.depends_on) - {other.id for other in tables})

    return [changed(step) if step.id == id_ else step for step in steps]


def with_row_name(step: PlanStep, plan: Sequence[PlanStep]) -> PlanStep:
    """A new step is a further row of a table if it has its columns, and a title like its rows'."""
    rows = (row for row in plan if fills_a_table(row) and row.find == step.find)
    names = () if step.for_each or step.replaces else (_between(step.title, row) for row in rows)
    before = (old.item for old in plan if old.id == step.id and old.item and old.item in step.title)
    return step.model_copy(update={"item": next(filter(None, (*names, *before)), "")})


def _between(title: str, row: PlanStep) -> str:
    """Return what the title has in place of the row's item, if it is otherwise the same."""
    before, found, after = row.title.partition(row.item or f"{{{ITEM}}}")
    fits = found and (before or after) and title.startswith(before) and title.endswith(after)
    return title.removeprefix(before).removesuffix(after).strip() if fits else ""


def _item_in(title: str, row: PlanStep) -> str:
    return row.item if name_key(row.item) in name_key(title) else _between(title, row) or title


def _as_planned(step: PlanStep, old: PlanStep, steps: Sequence[PlanStep]) -> PlanStep:
    """The table's rows and columns stay as the user has edited them."""
    table = {"for_each", "without", "find"} if fills_a_table(step) else set()
    old = old.model_copy(update=step.model_dump(include=table))
    return waiting_for(old, step.depends_on, steps)


def with_wait(steps: Sequence[PlanStep], id_: str, other: str, waits: bool) -> list[PlanStep]:
    def changed(step: PlanStep) -> PlanStep:
        ids = set(step.depends_on)
        return waiting_for(step, ids | {other} if waits else ids - {other}, steps)

    return [changed(step) if step.id == id_ else step for step in steps]


def added(steps: Sequence[PlanStep], id_: str, is_section: bool = False) -> list[PlanStep]:
    """People write a plan from the top down, so a new step waits for all that are above it."""
    research, sections = [s for s in steps if not s.section], [s for s in steps if s.section]
    new = PlanStep(id=id_, title="", depends_on=[step.id for step in research])
    if is_section:
        return [*steps, new.model_copy(update={"section": "write"})]
    return [*research, new, *sections]


def removed(steps: Sequence[PlanStep], id_: str) -> list[PlanStep]:
    """Steps that only waited for it wait no longer. One that needs its result is left at fault."""
    rest = (step for step in steps if step.id != id_)
    return [waiting_for(step, set(step.depends_on) - {id_}, steps) for step in rest]


def swapped(steps: Sequence[PlanStep], place: int, new: Collection[str]) -> list[PlanStep]:
    """Swap a step with the one below it. One of the `new` steps waits for whatever is above it."""
    if place + 1 >= len(steps):
        return list(steps)
    upper, lower = steps[place + 1], steps[place]
    if upper.id in new or lower.id in new:
        upper = waiting_for(upper, set(upper.depends_on) - {lower.id}, steps)
    if lower.id in new and lower.id not in upper.depends_on:
        lower = waiting_for(lower, {*lower.depends_on, upper.id}, steps)
    return [*steps[:place], upper, lower, *steps[place + 2 :]]


def waiting_for(step: PlanStep, ids: Collection[str], steps: Sequence[PlanStep]) -> PlanStep:
    """The step always waits for those that give it its arguments or its items."""
    wanted = {*ids, *(id_ for id_ in step.inputs if id_ in step.depends_on)}
    order = dict.fromkeys([*step.depends_on, *(other.id for other in steps)])
    return step.model_copy(update={"depends_on": [id_ for id_ in order if id_ in wanted]})


def edit_faults(before: Sequence[PlanStep], after: Sequence[PlanStep], limit: int) -> list[Phrase]:
    if not after:
        return [NO_STEPS]
    titles = {step.id: step.worded() for step in (*before, *after)}
    was, now = ({step.id: place for place, step in enumerate(plan)} for plan in (before, after))
    faults = [NO_TITLE.fill(number=now[step.id] + 1) for step in after if not step.title]
    faults += [
        NO_ITEMS.fill(title=step.worded())
        for step in after
        if isinstance(step.for_each, list) and not step.wanted(step.for_each)
    ]
    for step in after:
        for other in step.depends_on:
            names = {"title": step.worded(), "other": titles.get(other, other)}
            if other not in now:
                faults.append(NEEDS_REMOVED.fill(**names))
            elif now[other] > now[step.id] and was.get(other, -1) < was.get(step.id, 0):
                faults.append(NEEDS_LATER.fill(**names))
    return faults or shape_faults(after, limit)
