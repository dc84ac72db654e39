"""What a step's findings come to: a list of items, one preferred value, or a conflict."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import product, takewhile

from agent.records.findings import Conflict, Finding, Rival, by_name, name_key, same_value
from agent.records.plan import TABLE, PlanStep
from agent.records.run import Run, Source, Step
from language.figures import figures_in
from language.words import cut_words
from tools.web.copies import is_copy


def findings_of(run: Run, step: Step) -> list[Finding]:
    """Return the step's findings, or its children's."""
    return [finding for one in (step, *run.children(step)) for finding in one.findings]


def is_listed(run: Run, step: Step) -> bool:
    """Whether a for_each takes its items from this step."""
    plan = run.revisions[-1].steps if run.revisions else []
    return any(other.list_step == (step.parent or step.id) for other in plan)


def items_of(run: Run, plan: PlanStep) -> list[str]:
    """Return the items of a for_each that are known so far, each once."""
    if isinstance(plan.for_each, list):
        items = plan.for_each
    elif plan.for_each == TABLE:
        items = run.recalled.table_items if run.recalled else []
    else:
        source = run.steps[str(plan.for_each)]
        done = [step for step in (source, *run.children(source)) if step.settled]
        items = [f.value for s in done for f in s.findings if f.field == source.plan.find[0]]
        if not items:  # a tool's own list, whose paths may differ by case alone
            results = (call.found for step in done for call in step.calls if call.found)
            return plan.wanted(dict.fromkeys(item for result in results for item in result.items))
    return plan.wanted(by_name(items).values())


def item_of(run: Run, step: Step) -> str:
    """Return what the step's findings are about, if it is one of several things."""
    if step.parent or not step.plan.find or is_listed(run, step):
        return step.item
    if step.readings or step.plan.item:
        return step.readings[0].item if step.readings else step.plan.item
    if step.plan.replaces in run.steps:
        return item_of(run, run.steps[step.plan.replaces])
    titles = {other.id: other.title for other in run.research if _are_alike(step.plan, other.plan)}
    return _row_names(titles, run.goal).get(step.id, "")


def with_row_names(steps: Sequence[PlanStep], goal: str) -> list[PlanStep]:
    """Fix each row's name while the titles are as they were planned."""
    lists = {step.list_step for step in steps}

    def named(step: PlanStep) -> PlanStep:
        if step.item or step.for_each or step.section or not step.find or step.id in lists:
            return step
        names = _row_names({s.id: s.title for s in steps if _are_alike(step, s)}, goal)
        is_known = step.worded() == step.title
        return step.model_copy(update={"item": names.get(step.id, "")}) if is_known else step

    return list(map(named, steps))


def _are_alike(step: PlanStep, other: PlanStep) -> bool:
    """Steps side by side that find the same fields compare things, which their titles name."""
    is_beside = (other.find, other.depends_on) == (step.find, step.depends_on)
    return is_beside and not (other.for_each or other.replaces)


def _row_names(titles: Mapping[str, str], goal: str) -> dict[str, str]:
    """Return the words in which each step's title differs from the others'.

    A shared word with a capital stays if the goal has it too, as in New York and New Delhi.
    """
    if len(titles) < 2:
        return {}
    cut = [cut_words(title) for title in titles.values()]
    before, after = (_may_go([words[::way] for words in cut]) for way in (1, -1))
    trimmed = [
        ["".join(words[start : len(words) - end]).strip(" :：") for words in cut]
        for start, end in product(before, after)
    ]
    typed = (names for names in trimmed if all(name_key(n) in name_key(goal) for n in names))
    names = max(typed, key=lambda names: len(names[0]), default=trimmed[-1])
    return {id_: name or titles[id_] for id_, name in zip(titles, names, strict=True)}


def _may_go(titles: Sequence[Sequence[str]]) -> range:
    """Return how many of the words that all titles begin with may be no part of their names."""
    shared = [*takewhile(lambda words: len(set(words)) == 1, zip(*titles, strict=False))]
    may_name = takewhile(
        lambda word: word.isspace() or word != word.lower(), (w[0] for w in reversed(shared))
    )
    return range(len(shared) - len([*may_name]), len(shared) + 1)


def by_value(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Group the findings of one item and field by what they say."""
    groups: list[list[Finding]] = []
    for finding in findings:
        same = (group for group in groups if _say_the_same(group[0], finding))
        if group := next(same, None):
            group.append(finding)
        else:
            groups.append([finding])
    return groups


def _say_the_same(one: Finding, other: Finding) -> bool:
    """One source that names both "Lyon" and "Lyon Airport" means two things."""
    return same_value(one.value, other.value, strictly=one.source == other.source)


def original_of(run: Run, source: Source) -> Source:
    """Return the first source that has the same text on another site, or else this one."""
    for other in takewhile(lambda one: one is not source, run.sources.values()):
        if is_copy(source, other):
            return other
    return source


def conflict_in(run: Run, findings: Sequence[Finding]) -> Conflict | None:
    """Return the conflict among the findings of one item and field, if there is one.

    Several values from one source are a list, and another source only adds to it.
    """
    origins = {finding.source: run.sources[finding.source].origin for finding in findings}
    if len(set(origins.values())) < 2 or len(groups := by_value(findings)) < 2:
        return None
    sources = [{origins[finding.source] for finding in group} for group in groups]
    if sum(map(len, sources)) > len(set().union(*sources)):
        return None

    def most_trusted(group: Sequence[Finding]) -> Rival:
        rivals = (Rival(finding=f, published=run.sources[f.source].published) for f in group)
        return max(rivals, key=_trust)

    def voices(group: Sequence[Finding]) -> int:
        return len({original_of(run, run.sources[finding.source]).origin for finding in group})

    sides = [(most_trusted(group), voices(group)) for group in groups]
    official = [rival for rival, _ in sides if rival.finding.is_official]
    if 0 < len(official) < len(sides):
        rivals = sorted((rival for rival, _ in sides), key=_trust, reverse=True)
        return Conflict(rivals=rivals, why="official")
    days = sorted(rival.published for rival, _ in sides if rival.published)
    if len(days) == len(sides) and days[-1] > days[-2]:
        sides.sort(key=lambda side: side[0].published or date.min, reverse=True)
        return Conflict(rivals=[rival for rival, _ in sides], why="newer")
    if not (findings[0].item or any(figures_in(finding.value) for finding in findings)):
        return None  # two names with no dates to tell between them are likelier a list
    sides.sort(key=lambda side: -side[1])
    return Conflict(
        rivals=[rival for rival, _ in sides], why="more" if sides[0][1] > sides[1][1] else "first"
    )


def _trust(rival: Rival) -> tuple[bool, date]:
    return rival.finding.is_official, rival.published or date.min


def by_subject(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Group findings by item and field. Without an item, each step has a subject of its own."""
    groups: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        groups.setdefault(subject_key(finding), []).append(finding)
    return list(groups.values())


def subject_key(finding: Finding) -> tuple[str, ...]:
    return *finding.key[:2], "" if finding.item else finding.step


def conflicts_of(run: Run, findings: Sequence[Finding]) -> list[Conflict]:
    lists = {
        (s.id, s.plan.find[0]) for s in run.steps.values() if s.plan.find and is_listed(run, s)
    }
    single = [finding for finding in findings if (finding.step, finding.field) not in lists]
    return [c for group in by_subject(single) if (c := conflict_in(run, group))]


def standing(run: Run, findings: Sequence[Finding]) -> list[Finding]:
    """Return one finding for each value of an item and field, but only the winner of a conflict."""
    if conflict := conflict_in(run, findings):
        return [conflict.rivals[0].finding]
    return [group[0] for group in by_value(findings)]
