"""What the user decided about a plan. It binds every later revision."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from agent.records import events as e
from agent.records.plan import PlanStep
from agent.records.run import Run
from language.phrase import Phrase
from language.terms import terms

Revision = e.PlanMade | e.PlanRevised

NEEDS_APPROVAL = Phrase(
    en="You ruled this out earlier, so it runs only if you say so here.",
    zh="你之前去掉了这一步，所以要你在这里确认后才会执行。",
)
CALLED_OFF = Phrase(en="Your message ended this step.", zh="按你的消息，这一步已取消。")


@dataclass(frozen=True)
class Removal:
    step: PlanStep
    how: Literal["removed", "reworded", "said"]  # the last: by the replanner, on the user's word
    subject: frozenset[str]  # the terms that set it apart from the steps beside it
    stayed: frozenset[str]  # the ids of the steps that the user left standing

    def covers(self, other: PlanStep) -> bool:
        """Whether the other step does this one's work. A reworded one's subject is still wanted."""
        if is_the_same(self.step, other):
            return True
        in_other_words = 2 * len(self.subject & terms_of(other)) > len(self.subject)
        return in_other_words and self.how != "reworded"

    def is_named_in(self, said: Sequence[str]) -> bool:
        return not self.subject.isdisjoint(terms(" ".join(said)))


def is_the_same(step: PlanStep, other: PlanStep) -> bool:
    same_action = bool(step.action and step.action.same_as(other.action))
    return same_action or step.title.casefold() == other.title.casefold()


def is_edit(before: Revision, revision: Revision) -> bool:
    """Whether the user made it in the editor, rather than by saying something."""
    return revision.by == "user" and revision.messages_seen == before.messages_seen


def removals(run: Run) -> list[Removal]:
    """Return the steps that the user removed, reworded or skipped, and has not brought back."""
    wanted = [step.plan for step in run.planned if step.skip_cause != "user"]

    def is_back(removal: Removal) -> bool:
        later = (step for step in wanted if step.id not in removal.stayed)
        return any(map(removal.covers, later)) or any(is_the_same(removal.step, s) for s in wanted)

    return [removal for removal in (*_dropped(run), *_skipped(run)) if not is_back(removal)]


def ruled_out_titles(run: Run) -> list[str]:
    """What the user has just spoken of is open again, and their words say which way."""
    banned = (
        r for r in removals(run) if r.how != "reworded" and not r.is_named_in(run.pending_messages)
    )
    return list(dict.fromkeys(removal.step.worded() for removal in banned))


def own_steps(run: Run) -> set[str]:
    """Return the ids of the steps that the user wrote or changed in the editor."""
    return {
        step.id
        for before, revision in pairwise(run.revisions)
        if is_edit(before, revision)
        for step in revision.steps
        if not any(_is_as_it_was(step, old) for old in before.steps)
    }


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
    titles = [step.title for step in given] + [
        step.title
        for before, revision in pairwise(run.revisions)
        if is_edit(before, revision)
        for step in revision.steps
        if all(step.title != old.title for old in before.steps)
    ]
    start = run.start
    return [
        start.about_me,
        *earlier,
        run.goal,
        *start.urls,
        *run.messages,
        *replies,
        *titles,
    ]


def terms_of(step: PlanStep) -> set[str]:
    return set(terms(f"{step.worded()} {_asked(step)}"))


def subject_of(step: PlanStep, plan: Sequence[PlanStep]) -> frozenset[str]:
    """Return what the step is about: what its title and its action name, and no step beside it.

    A step that waits for it, such as a sum, may well name the same thing.
    """
    beside = (s for s in plan if s.id != step.id and step.id not in s.depends_on)
    own = terms_of(step).difference(*map(terms_of, beside)) or terms_of(step)
    return frozenset(own & set(terms(step.worded())) & set(terms(_asked(step))) or own)


def _dropped(run: Run) -> Iterator[Removal]:
    for before, revision in pairwise(run.revisions):
        now = {step.id: step for step in revision.steps}
        for step in before.steps if revision.by == "user" else ():
            if step.id in now and now[step.id].title == step.title:
                continue
            others = [other for other in before.steps if other.id in now]
            removal = Removal(step, "removed", subject_of(step, others), frozenset(now))
            if is_edit(before, revision):
                yield replace(removal, how="reworded") if step.id in now else removal
            elif step.id not in now and removal.is_named_in(
                run.messages[before.messages_seen : revision.messages_seen]
            ):
                yield replace(removal, how="said")  # otherwise the model merely forgot it


def _skipped(run: Run) -> Iterator[Removal]:
    for step in run.planned:
        if step.skip_cause == "user" and step.reason != NEEDS_APPROVAL:
            then = [r for r in run.revisions if step.ended and r.at <= step.ended] or run.revisions
            standing = then[-1].steps
            ids = frozenset(other.id for other in standing)
            removal = Removal(step.plan, "removed", subject_of(step.plan, standing), ids)
            yield replace(removal, how="said") if step.reason == CALLED_OFF else removal


def _is_as_it_was(step: PlanStep, old: PlanStep) -> bool:
    """Removing one step frees those that waited for it, which does not make them the user's."""
    waits_no_longer = set(step.depends_on) <= set(old.depends_on)
    return waits_no_longer and step.model_copy(update={"depends_on": old.depends_on}) == old


def _asked(step: PlanStep) -> str:
    return action.words if (action := step.shown_action()) else ""
