"""A report's outline as a model writes it, and as the steps that it becomes."""

from collections.abc import Collection, Sequence

from pydantic import BaseModel

from agent.records.events import Section
from agent.records.plan import PlanStep, fresh_id
from agent.records.wording import SUMMARY
from language.markdown.escaping import literal_markdown
from language.tokens import clip

MOST_SECTIONS = 12


class OutlinedSection(BaseModel):
    title: str
    points: list[str] = []
    steps: list[str] = []
    keep: bool | None = None  # as it stands in the conversation's last report


def section_steps(
    outline: Sequence[OutlinedSection], research: Collection[str], taken: Collection[str]
) -> list[PlanStep]:
    """Return a step for each section. `research` are the ids that it may wait for."""
    steps, ids = [], {*taken, *research}
    for section in outline:
        ids.add(id_ := fresh_id(ids))
        steps.append(
            PlanStep(
                id=id_,
                title=clip(" ".join(section.title.split()), 100),
                depends_on=[need for need in research if need in section.steps],
                find=[clip(point, 60) for point in section.points],
                section="keep" if section.keep else "write",
            )
        )
    return steps


def report_text(sections: Sequence[Section]) -> str:
    return "\n\n".join(f"## {literal_markdown(s.title)}\n\n{s.text}" for s in sections if s.text)


def sections_in(answer: str) -> list[Section]:
    """Return the sections of an answer that is a report, without its summary."""
    if not answer.startswith((f"## {SUMMARY.en}\n", f"## {SUMMARY.zh}\n")):
        return []
    parts = (part.partition("\n\n") for part in answer.split("\n\n## ")[1:])
    return [Section(title=title.replace("\\", ""), text=text) for title, _, text in parts]
