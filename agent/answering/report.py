"""A deep run's answer: an outline, its sections side by side, and a summary on top."""

import asyncio
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from pydantic import BaseModel

from agent.answering.length import Length, asked_length, count_words, unit_of
from agent.answering.writer import Writer
from agent.context.concurrency import all_of
from agent.context.model import Failure, LimitExceeded
from agent.evidence.groups import EvidenceGroup, conversation_evidence, evidence_by_step
from agent.evidence.packing import pack
from agent.models.shapes import TEXT, object_schema
from agent.records.events import Gap
from agent.records.reply import Reply
from language.markdown.escaping import literal_markdown
from language.phrase import Phrase
from language.tokens import clip

USUAL_WORDS = 1000
WORDS_A_SECTION = 250
SHORTEST_REPORT = 2 * WORDS_A_SECTION
MOST_SECTIONS = 12
FEWEST_CALLS = 4  # the outline, two sections and the summary

SUMMARY = Phrase(en="Summary", zh="摘要")
SECTION = Phrase(en="The section “{title}”", zh="“{title}”这一节")
CUT = Phrase(en="It was cut off before its end.", zh="没有写完就被截断了。")

_HEADING = re.compile(r"\A\s*#{1,6} .*\n")


@dataclass
class Section:
    title: str
    groups: Sequence[EvidenceGroup]
    text: str = ""
    fault: Phrase | None = None


class OutlinedSection(BaseModel):
    title: str
    steps: list[str] = []


class Outline(BaseModel):
    words: int = 0  # that the user asked for, which matters only where there is no brief
    sections: list[OutlinedSection]


class Report(NamedTuple):
    text: str
    gaps: list[Gap]
    length: Length | None  # as asked for


async def write_report(writer: Writer, gaps: str) -> Report | Phrase:
    """Return the report, or why none of it could be written."""
    run, on_text = writer.context.run, writer.context.journal.draft
    sections, asked = await _outline(writer)
    length = asked or Length(USUAL_WORDS, True, unit_of(run))
    summary = Section(SUMMARY.say(run.language), [])

    def text() -> str:
        written = (section for section in (summary, *sections) if section.text)
        return "\n\n".join(f"## {literal_markdown(s.title)}\n\n{s.text}" for s in written)

    def show(section: Section, words: str) -> None:
        section.text = _HEADING.sub("", words).strip()
        on_text(text())

    opening = length._replace(words=min(length.words // 8, 150))
    each = length._replace(words=(length.words - opening.words) // len(sections))
    await all_of(
        *(_write_section(writer, s, sections, each, gaps, partial(show, s)) for s in sections)
    )
    if not (written := [section for section in sections if section.text]):
        return sections[0].fault or CUT
    groups = [EvidenceGroup(f"{s.title}\n{s.text}") for s in written]
    reply = await writer.write(
        "summary",
        groups,
        opening.reply_tokens,
        partial(show, summary),
        length=opening.for_prompt,
    )
    _keep(summary, reply, partial(show, summary))
    failed = [section for section in (summary, *sections) if section.fault]
    holes = [Gap(what=SECTION.fill(title=s.title), why=s.fault) for s in failed if s.fault]
    return Report(text(), holes, asked)


async def _outline(writer: Writer) -> tuple[list[Section], Length | None]:
    """An unusable outline gives way to one section for each step. No step's findings are lost."""
    run, model = writer.context.run, writer.context.model
    asked, by_step = asked_length(run), evidence_by_step(run, all_passages=True)
    words = asked.words if asked else USUAL_WORDS if run.brief else 2 * USUAL_WORDS
    most = min(max(2, math.ceil(words / WORDS_A_SECTION)), MOST_SECTIONS, model.calls_left() - 2)
    steps = {"type": "array", "items": TEXT | {"enum": list(by_step)}}
    groups = [
        *conversation_evidence(run),
        *(replace(g, passages=g.passages[:1]) for g in by_step.values()),
    ]
    outline: Outline | Failure = Outline(sections=[])
    with suppress(LimitExceeded, TimeoutError):  # the sections then say what went wrong
        async with asyncio.timeout_at(writer.deadline):
            outline = await model.ask(
                Outline,
                "outline",
                role="answer",
                max_tokens=100 * most,
                narrow={
                    "sections": {
                        "items": object_schema({"title": TEXT, "steps": steps}),
                        "maxItems": most,
                    }
                },
                evidence=lambda budget: pack(run, groups, budget),
                most=most,
            )
    outline = Outline(sections=[]) if isinstance(outline, Failure) else outline
    if not run.brief and outline.words >= SHORTEST_REPORT:
        asked = Length(outline.words, unit=unit_of(run))
    chosen = {
        clip(" ".join(section.title.split()), 50): [i for i in by_step if i in section.steps]
        for section in outline.sections[:most]
    }
    if not chosen:
        titles = {step.title: [step.id] for id_ in by_step if (step := run.steps.get(id_))}
        chosen = dict(list(titles.items())[:most]) or {clip(run.goal, 50): []}
    unused = [id_ for id_ in by_step if not any(id_ in ids for ids in chosen.values())]
    return [
        Section(title, [by_step[id_] for id_ in (ids + unused if ids else by_step)])
        for title, ids in chosen.items()
    ], asked


async def _write_section(
    writer: Writer,
    section: Section,
    sections: Sequence[Section],
    length: Length,
    gaps: str,
    show: Callable[[str], None],
) -> None:
    """A section of the wrong length is written once more, and the nearer one is kept."""
    write = partial(
        writer.write,
        "section",
        [*conversation_evidence(writer.context.run), *section.groups],
        length.reply_tokens,
        gaps=gaps,
        title=section.title,
        others=[other.title for other in sections if other is not section],
        length=length.for_prompt,
    )
    _keep(section, await write(show, last_length=""), show)
    can_afford = writer.context.model.calls_left() > 2 * len(sections)
    if section.text and not length.is_met_by(section.text) and can_afford:
        count = count_words(section.text)
        again = await write(last_length=f"{count} {length.unit}")
        if isinstance(again, Reply) and (
            abs(count_words(again.text) - length.words) < abs(count - length.words)
        ):
            _keep(section, again, show)


def _keep(section: Section, reply: Reply | Phrase, show: Callable[[str], None]) -> None:
    show(reply.text if isinstance(reply, Reply) else "")
    section.fault = reply if isinstance(reply, Phrase) else CUT if reply.cut else None
