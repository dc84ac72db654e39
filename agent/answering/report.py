"""A report: its sections, each written from its own evidence, and then a summary on top.

The outline is part of the plan, so each section is a step. Where no planner gave one, it is asked
for when the answer is due.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from pydantic import BaseModel

from agent.answering.gaps import gaps_for_prompt, gaps_of
from agent.answering.writer import Writer
from agent.context.concurrency import all_of
from agent.context.model import Failure, LimitExceeded
from agent.context.run_context import RunContext
from agent.evidence.groups import EvidenceGroup, conversation_evidence, evidence_by_step
from agent.evidence.packing import pack
from agent.records import events as e
from agent.records.endings import read_ending, without_tag
from agent.records.length import Length, asked_length, count_words, length_notes, unit_of
from agent.records.outline import MOST_SECTIONS, OutlinedSection, report_text, section_steps
from agent.records.plan import PlanStep
from agent.records.reply import Reply
from agent.records.run import Run, Step
from agent.records.wording import SECTION, SUMMARY
from language.phrase import Phrase
from language.ranking import Bm25, in_turn
from language.tokens import clip

SHORTEST_REPORT = 500  # words
SECTION_WORDS = 250  # where no length was asked for
SUMMARY_WORDS = 150
EVIDENCE_A_WORD, LEAST_EVIDENCE = 12, 3000  # tokens
NEAR_MATCH = 0.6  # of the best section's score, for a step that the outline does not name
FEWEST_CALLS = 4  # the outline, two sections and the summary
CUT = Phrase(en="It was cut off before its end.", zh="没有写完就被截断了。")


class Outline(BaseModel):
    words: int = 0  # that the user asked for, which matters only where there is no brief
    sections: list[OutlinedSection]


class Report(NamedTuple):
    text: str
    gaps: list[e.Gap]
    notes: list[Phrase]
    missing: str | None  # as the summary's writer, who has read all of it, says


class Sections:
    """Writes sections side by side, and shows them together as the run's draft."""

    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._texts = {s.id: s.turns[-1].reply.text for s in context.run.sections if s.turns}

    async def run_step(self, step: Step) -> None:
        run, record = self._context.run, self._context.journal.record
        writer = Writer(self._context, step_id=step.id)
        outline = [s.plan for s in run.sections if s.skip_cause != "user"]
        if fault := await self.write(writer, step.plan, outline, asked_length(run)):
            return record(e.StepFailed(step_id=step.id, reason=fault))
        reply, seen = Reply(text=self._texts[step.id]), len(run.messages)
        turn = e.TurnTaken(
            step_id=step.id, reply=reply, messages_seen=seen, shown=sorted(writer.shown)
        )
        return record(turn, e.StepDone(step_id=step.id))

    def written(self, outline: Sequence[PlanStep]) -> list[e.Section]:
        return [
            e.Section(title=s.title, text=text) for s in outline if (text := self._texts.get(s.id))
        ]

    async def write(
        self, writer: Writer, section: PlanStep, outline: Sequence[PlanStep], asked: Length | None
    ) -> Phrase | None:
        """Write one section, or return why not. One of the wrong length gets a second try."""
        run, model = self._context.run, self._context.model
        earlier = next((s.text for s in run.earlier_sections if s.title == section.title), "")
        length = _share(run, asked, outline, earlier)

        def show(text: str) -> None:
            self._texts[section.id] = _as_body(text)
            self._context.journal.draft(report_text(self.written(outline)))

        async def draft(last_length: str) -> Reply | Phrase:
            return await writer.write(
                "section",
                _evidence_for(run, section, outline),
                None if last_length else show,
                most_evidence=max(LEAST_EVIDENCE, EVIDENCE_A_WORD * length.words),
                gaps=gaps_for_prompt(gaps_of(run, self._context.toolset.tools)),
                section=section,
                others=[other for other in outline if other.id != section.id],
                earlier=earlier,
                length=length.for_prompt,
                last_length=last_length,
            )

        reply = Reply(text=earlier) if section.section == "keep" and earlier else await draft("")
        if isinstance(reply, Phrase) or reply.cut:
            show("")
            return reply if isinstance(reply, Phrase) else CUT
        drafts = [reply.text]
        is_off = asked and reply.text != earlier and not length.is_met_by(reply.text)
        if is_off and model.calls_left() > 2 * len(outline):
            again = await draft(f"{count_words(reply.text)} {length.unit}")
            drafts += [again.text] if isinstance(again, Reply) and not again.cut else []
        show(min(drafts, key=lambda text: abs(count_words(text) - length.words)))
        return None


async def write_report(writer: Writer) -> Report | Phrase:
    """Return the report, or why none of it could be written."""
    context, run = writer.context, writer.context.run
    sections, asked, faults = Sections(context), asked_length(run), dict[str, Phrase]()
    if not (outline := [step.plan for step in run.sections if step.status == "done"]):
        outline, asked = await _outline(context, asked)

        async def write(section: PlanStep) -> None:
            if fault := await sections.write(writer, section, outline, asked):
                faults[section.title] = fault

        await all_of(*map(write, outline))
    if not (body := sections.written(outline)):
        return next(iter(faults.values()), CUT)
    title = SUMMARY.say(run.language)

    def with_summary(text: str) -> str:
        return report_text([e.Section(title=title, text=_as_body(text)), *body])

    summary = await writer.write(
        "summary",
        [EvidenceGroup(f"{section.title}\n{section.text}") for section in body],
        lambda text: context.journal.draft(with_summary(without_tag(text))),
        length=_summary_length(run, asked).for_prompt,
    )
    if isinstance(summary, Phrase) or summary.cut:
        faults[title], summary = summary if isinstance(summary, Phrase) else CUT, Reply()
    gaps = [e.Gap(what=SECTION.fill(title=name), why=why) for name, why in faults.items()]
    is_amended = any(section.section == "keep" for section in outline)
    ending = read_ending(summary.text)
    text = with_summary(ending.text)
    return Report(text, gaps, [] if is_amended else length_notes(run, text, asked), ending.missing)


async def _outline(
    context: RunContext, asked: Length | None
) -> tuple[list[PlanStep], Length | None]:
    """An unusable outline gives way to one section for each step."""
    run, by_step = context.run, evidence_by_step(context.run, all_passages=True)
    most = min(MOST_SECTIONS, context.model.calls_left() - 2)
    groups = [replace(group, passages=group.passages[:1]) for group in by_step.values()]
    by_title = {run.steps[i].title if i in run.steps else clip(run.goal, 50): i for i in by_step}
    outline = Outline(sections=[OutlinedSection(title=t, steps=[i]) for t, i in by_title.items()])
    with suppress(LimitExceeded):  # it is on record, and the sections will name it
        given = await context.model.ask(
            Outline,
            "outline",
            role="answer",
            max_tokens=140 * most,
            narrow={"sections": {"maxItems": most}},
            evidence=lambda budget: pack(run, [*conversation_evidence(run), *groups], budget),
            most=most,
        )
        outline = given if not isinstance(given, Failure) and given.sections else outline
    if not run.brief and outline.words >= SHORTEST_REPORT:
        asked = Length(outline.words, unit=unit_of(run))
    return section_steps(outline.sections, list(by_step), ()), asked


def _evidence_for(run: Run, section: PlanStep, outline: Sequence[PlanStep]) -> list[EvidenceGroup]:
    """Return that of its own steps, and of later ones on its subject. Without steps, all."""
    by_step = evidence_by_step(run, all_passages=True)
    named = {id_ for other in outline for id_ in other.depends_on}

    def subject(ids: Iterable[str]) -> str:
        found = [id_ for id_ in ids if id_ in by_step]
        titles = [run.steps[i].title if run.has_plan else run.calls[i].label.en for i in found]
        titles += [run.sources[id_].title for i in found for id_, _ in by_step[i].passages[:2]]
        return " ".join(titles)

    sections = Bm25([" ".join([s.title, *s.find, subject(s.depends_on)]) for s in outline])

    def is_on_its_subject(id_: str) -> bool:
        ranked = sections.search(subject([id_]))
        near = [outline[n].id for n, score in ranked if score >= NEAR_MATCH * ranked[0][1]]
        return section.id in near or not near

    own = [id_ for id_ in by_step if id_ in section.depends_on]
    later = [id_ for id_ in by_step if id_ not in named and is_on_its_subject(id_)]
    ids = [*own, *later] if own else list(by_step)
    return [*conversation_evidence(run), *(_ranked_for(run, by_step[id_], section) for id_ in ids)]


def _ranked_for(run: Run, group: EvidenceGroup, section: PlanStep) -> EvidenceGroup:
    """A step's passages are in its search's order. Give each of the section's points a turn."""
    refs, topics = group.passages, [*section.find, section.title]
    index = Bm25([run.sources[id_].passages[at] for id_, at in refs])
    orders = ([refs[number] for number, _ in index.search(topic)] for topic in topics)
    return replace(group, passages=in_turn([refs, *orders]), topic=" ".join(topics))


def _summary_length(run: Run, asked: Length | None) -> Length:
    words = min(SUMMARY_WORDS, asked.words // 8) if asked else SUMMARY_WORDS
    return Length(words, bool(asked and asked.is_ceiling), unit_of(run))


def _share(run: Run, asked: Length | None, outline: Sequence[PlanStep], earlier: str) -> Length:
    """Return a section's length. In a follow-up, what was asked for is for the new text alone."""
    if not asked:
        return Length(count_words(earlier) or SECTION_WORDS, unit=unit_of(run))
    new = sum(section.section == "write" for section in outline)
    summary = _summary_length(run, asked).words * (new == len(outline))
    return asked._replace(words=max(1, (asked.words - summary) // max(1, new)))


def _as_body(text: str) -> str:
    """Without a heading of its own, and with any others below the report's."""
    lines = text.strip().split("\n")
    lines = lines[1:] if lines[0].startswith(("# ", "## ")) else lines
    return "\n".join(f"#{line}" if line.startswith("## ") else line for line in lines).strip()
