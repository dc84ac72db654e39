"""What the user decided about a plan. It binds every later revision."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from agent.records import events as e
from agent.records.findings import by_name, name_key
from agent.records.plan import PlanStep
from agent.records.run import Run
from language.phrase import Phrase

EDITED = Phrase(en="You edited the plan.", zh="你修改了计划。")
NEEDS_APPROVAL = Phrase(
    en="You ruled this out earlier, so it runs only if you say so here.",
    zh="你之前去掉了这一步，所以要你在这里确认后才会执行。",
)
CALLED_OFF = Phrase(en="Your message ended this step.", zh="按你的消息，这一步已取消。")


class Removal(NamedTuple):
    step: PlanStep
    how: Literal["removed", "reworded", "said"]  # the last: by the replanner, on the user's word


def is_the_same(step: PlanStep, other: PlanStep) -> bool:
    same_action = bool(step.action and step.action.same_as(other.action))
    same_title = step.title.casefold() == other.title.casefold()
    return (same_action or same_title) and step.for_each == other.for_each


def is_edit(revision: e.PlanMade | e.PlanRevised) -> bool:
    """Whether the user made it in the editor, rather than by saying something."""
    return revision.by == "user" and revision.reason in (EDITED.en, EDITED.zh)


def removals(run: Run) -> list[Removal]:
    """Return the steps that the user removed, reworded or skipped, and has not brought back."""
    wanted = [step.plan for step in run.planned if step.skip_cause != "user"]
    return [
        removal
        for removal in (*_dropped(run), *_skipped(run))
        if not any(is_the_same(removal.step, s) or s.replaces == removal.step.id for s in wanted)
    ]


def ruled_out(run: Run, in_words_too: bool = False) -> dict[str, str]:
    """Return what the user does not want: steps' titles by id, and items and columns by name.

    A prompt that has the user's own words needs no list of what those words removed.
    """
    ways = ("removed", "said") if in_words_too else ("removed",)
    steps = {r.step.id: r.step.worded() for r in removals(run) if r.how in ways}
    return steps | {name: name for name in (*run.left_out, *_removed_columns(run))}


def own_steps(run: Run) -> set[str]:
    """Return the ids of the steps that the user wrote or changed in the editor."""
    return {new.id for old, new in _edited(run) if not (old and _is_as_it_was(new, old))}


def own_words(run: Run) -> list[str]:
    """Return what the user wrote, plans included, and nothing that a model put in their mouth."""
    exchanges = run.recalled.exchanges if run.recalled else []
    # An exchange without an id is from a release that kept the model's questions among `added`.
    earlier = [words for x in exchanges for words in (x.goal, *(x.added if x.run_id else ()))]
    replies = [
        reply
        for call in run.calls.values()
        for question, reply in call.replies.items()
        if reply not in question.choices
    ]
    given = [] if run.start.refreshes else run.start.plan or []
    titles = [step.title for step in given]
    titles += [new.title for old, new in _edited(run) if not old or new.title != old.title]
    start = run.start
    return [start.about_me, *earlier, run.goal, *start.urls, *run.messages, *replies, *titles]


def _edited(run: Run) -> Iterator[tuple[PlanStep | None, PlanStep]]:
    """Yield each step that an edit changed: as it was, or None if it is new, and as it became."""
    for before, revision in pairwise(run.revisions):
        if is_edit(revision):
            was = {step.id: step for step in before.steps}
            yield from (
                (was.get(step.id), step) for step in revision.steps if step != was.get(step.id)
            )


def _dropped(run: Run) -> Iterator[Removal]:
    for before, revision in pairwise(run.revisions):
        now = {step.id: step for step in revision.steps}
        for step in before.steps if revision.by == "user" else ():
            if step.id not in now:
                yield Removal(step, "removed" if is_edit(revision) else "said")
            elif is_edit(revision) and now[step.id].title != step.title:
                yield Removal(step, "reworded")


def _skipped(run: Run) -> Iterator[Removal]:
    for step in run.planned:
        if step.skip_cause == "user" and step.reason != NEEDS_APPROVAL:
            yield Removal(step.plan, "said" if step.reason == CALLED_OFF else "removed")


def _removed_columns(run: Run) -> list[str]:
    sought = by_name(name for step in run.plan for name in step.find)
    before = (name for old, new in _edited(run) if old and new.find for name in old.find)
    return [name for name in before if name_key(name) not in sought]


def _is_as_it_was(step: PlanStep, old: PlanStep) -> bool:
    """Removing one step frees those that waited for it, which does not make them the user's."""
    waits_no_longer = set(step.depends_on) <= set(old.depends_on)
    return waits_no_longer and step.model_copy(update={"depends_on": old.depends_on}) == old
