"""A plan's revisions as a reader is shown them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from agent.records import wording
from agent.records.decisions import CALLED_OFF, is_edit, own_steps
from agent.records.diff import diff_plans, moved_steps
from agent.records.events import Briefed
from agent.records.plan import PlanStep
from agent.records.run import Run, Step
from language.locales import language_name
from language.phrase import Language, Phrase

FOR_EACH_OF = Phrase(en="for each of: {items}", zh="逐项：{items}")
FOR_EACH_FOUND = Phrase(en="for each result of “{title}”", zh="对“{title}”的每一项")
FOR_EACH_ROW = Phrase(en="for each row of the table", zh="对表格的每一行")
WITHOUT = Phrase(en="without: {items}", zh="不含：{items}")
FINDS = Phrase(en="to find: {names}", zh="要查：{names}")
A_SECTION = Phrase(en="a section of the report", zh="报告的一节")
COVERS = Phrase(en="a section of the report, on: {points}", zh="报告的一节，内容：{points}")
KEPT = Phrase(en="a section that stays as it is", zh="这一节保持不变")
MOVED = Phrase(en="Moved", zh="移动")
PLACES = Phrase(en="from place {old} to {new}", zh="从第 {old} 位到第 {new} 位")
WAITS_FOR = Phrase(en="waits for: {titles}", zh="要等：{titles}")
WAITS_FOR_NONE = Phrase(en="waits for no step", zh="不用等其他步骤")
YOURS = Phrase(en="You wrote this step.", zh="这一步是你写的。")
FEEDS = Phrase(en="Its result is needed by: {titles}.", zh="这些步骤要用到它的结果：{titles}。")
FEEDS_ANSWER = Phrase(en="The answer is written from its result.", zh="回答要用到它的结果。")
MUST_FIND = Phrase(en="It is here to find: {names}.", zh="这一步是为了查到：{names}。")
UNDERSTOOD = Phrase(en="Understood as: {what}", zh="我的理解：{what}")
KINDS = {
    "chat": Phrase(en="a chat", zh="聊天"),
    "question": Phrase(en="a question", zh="一个问题"),
    "document": Phrase(en="a text to write", zh="要写一篇文字"),
}
IN_LANGUAGE = Phrase(en="answer in {name}", zh="用{name}回答")
ABOUT_LENGTH = Phrase(en="about {count:,} {unit}", zh="约 {count} {unit}")
MOST_LENGTH = Phrase(en="at most {count:,} {unit}", zh="不超过 {count} {unit}")
WORDS, CHARACTERS = Phrase(en="words", zh="词"), Phrase(en="characters", zh="字")
ABOUT_NOW = Phrase(en="as things stand today", zh="以现在的情况为准")
USING = Phrase(en="using {names}", zh="用到{names}")


class Change(NamedTuple):
    kind: Literal["added", "changed", "dropped"]
    label: str
    title: str
    detail: str = ""
    before: str = ""


@dataclass(frozen=True)
class RevisionCard:
    name: str
    reason: str
    causes: list[str]  # the failures that it answered
    changes: list[Change]


def brief_line(briefed: Briefed, language: Language) -> str:
    """Return what the planner understood, in words that its user can correct."""
    brief, parts = briefed.brief, [KINDS[briefed.brief.kind]]
    if name := language_name(brief.language, language):
        parts.append(IN_LANGUAGE.fill(name=name))
    if brief.words > 0:
        length, unit = (
            MOST_LENGTH if brief.at_most else ABOUT_LENGTH,
            CHARACTERS if brief.counts_characters else WORDS,
        )
        parts.append(length.fill(count=brief.words, unit=unit))
    if brief.is_about_now and brief.kind != "chat":
        parts.append(ABOUT_NOW)
    if briefed.labels:
        parts.append(USING.fill(names=wording.listed([x.say(language) for x in briefed.labels])))
    return UNDERSTOOD.fill(what=_dotted(*(part.say(language) for part in parts))).say(language)


def revision_cards(run: Run, language: Language) -> list[RevisionCard]:
    cards: list[RevisionCard] = []
    before: list[PlanStep] = []
    causes: list[str] = []
    for event in run.events:
        if event.type == "step_failed":
            causes.append(event.reason.say(language))
        elif event.type == "step_skipped" and event.reason == CALLED_OFF:
            ended = (step.worded() for step in before if step.id == event.step_id)
            dropped = wording.DROPPED.say(language)
            cards[-1].changes.extend(Change("dropped", dropped, title) for title in ended)
        elif event.type == "plan_kept":
            causes = []
        elif event.type in ("plan_made", "plan_revised"):
            name = wording.REVISION.fill(number=len(cards)) if cards else wording.FIRST_PLAN
            changes = _changes(before, event.steps, language)
            cards.append(RevisionCard(name.say(language), event.reason, causes, changes))
            if is_edit(event):
                changes += _moves(before, event.steps, language)
            before, causes = event.steps, []
    changed = wording.CHANGED.say(language)
    for number, change in enumerate(run.by_hand, 1):
        lines = [Change("changed", changed, line.say(language)) for line in change.result.trace]
        name = wording.BY_HAND.fill(number=number)
        cards.append(RevisionCard(name.say(language), change.label.say(language), [], lines))
    return cards


def _changes(before: list[PlanStep], after: list[PlanStep], language: Language) -> list[Change]:
    diff = diff_plans(before, after)
    added, changed, dropped = (
        word.say(language) for word in (wording.ADDED, wording.CHANGED, wording.DROPPED)
    )
    detail = partial(step_detail, plan=[*before, *after], language=language)

    def change(old: PlanStep, new: PlanStep) -> Change:
        waits = ["", ""]
        if set(old.depends_on) != set(new.depends_on):
            waits = [waits_for(old, before, language), waits_for(new, after, language)]
        was = _dotted(
            old.worded() if old.title != new.title else "",
            detail(old) if detail(old) != detail(new) else "",
            waits[0],
        )
        return Change("changed", changed, new.worded(), _dotted(detail(new), waits[1]), was)

    def addition(step: PlanStep) -> Change:
        waits = waits_for(step, after, language) if set(step.depends_on) - set(step.inputs) else ""
        return Change("added", added, step.worded(), _dotted(detail(step), waits))

    return [
        *map(addition, diff.added),
        *(change(old, new) for old, new in diff.changed),
        *(Change("dropped", dropped, step.worded()) for step in diff.dropped),
    ]


def _moves(before: list[PlanStep], after: list[PlanStep], language: Language) -> list[Change]:
    old, new = ({s.id: place for place, s in enumerate(plan, 1)} for plan in (before, after))
    return [
        Change(
            "changed",
            MOVED.say(language),
            step.worded(),
            PLACES.fill(old=old[step.id], new=new[step.id]).say(language),
        )
        for step in moved_steps(before, after)
    ]


def _dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def waits_for(step: PlanStep, plan: Sequence[PlanStep], language: Language) -> str:
    titles = [other.worded() for other in plan if other.id in step.depends_on]
    return (WAITS_FOR.fill(titles=wording.listed(titles)) if titles else WAITS_FOR_NONE).say(
        language
    )


def step_purpose(run: Run, step: Step, language: Language) -> str:
    """Return why the step is in the plan: who put it there, and what depends on it."""
    id_ = step.parent or step.id
    born = next(r for r in run.revisions if any(other.id == id_ for other in r.steps))
    users = [other.title for other in run.planned if id_ in other.plan.depends_on]
    parts = [
        YOURS if id_ in own_steps(run) else Phrase.verbatim(born.reason),
        MUST_FIND.fill(names=wording.listed(step.plan.find))
        if step.plan.find and not step.plan.section
        else None,
        FEEDS.fill(titles=wording.listed(users)) if users else FEEDS_ANSWER,
    ]
    return (" " if language == "en" else "").join(part.say(language) for part in parts if part)


def step_detail(step: PlanStep, plan: Sequence[PlanStep], language: Language) -> str:
    action = step.shown_action()
    arguments = " · ".join(map(str, action.arguments.values()))[:160] if action else ""
    return _dotted(arguments, step_scope(step, plan, language))


def step_scope(step: PlanStep, plan: Sequence[PlanStep], language: Language) -> str:
    """Return, in words, which items the step is done for and what it must find."""
    if step.section:
        covers = COVERS.fill(points=wording.listed(step.find)) if step.find else A_SECTION
        return (KEPT if step.section == "keep" else covers).say(language)
    parts = []
    if isinstance(step.for_each, list):
        parts.append(FOR_EACH_OF.fill(items=wording.listed(step.wanted(step.for_each))))
    elif step.for_each:
        titles = {other.id: other.worded() for other in plan}
        title = titles.get(step.for_each)
        parts.append(FOR_EACH_FOUND.fill(title=title) if title else FOR_EACH_ROW)
    if step.without:
        parts.append(WITHOUT.fill(items=wording.listed(step.without)))
    if step.find:
        parts.append(FINDS.fill(names=wording.listed(step.find)))
    return " · ".join(part.say(language) for part in parts)
