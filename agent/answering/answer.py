"""The one place where an answer's text is made."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from agent.answering import enough
from agent.answering.gaps import gaps_for_prompt
from agent.answering.report import FEWEST_CALLS, SHORTEST_REPORT, write_report
from agent.answering.writer import Writer
from agent.evidence.groups import run_evidence
from agent.records.endings import read_ending, without_tag
from agent.records.events import Gap, MoreNeeded
from agent.records.length import asked_length, length_notes
from agent.records.reply import Reply
from agent.records.run import Run
from agent.records.wording import subject_of
from language.markdown.escaping import literal_markdown
from language.phrase import Phrase
from language.tokens import clip

NO_REPORT = Phrase(
    en="The limits left too few model calls for a full report, so this is a short answer.",
    zh="剩余的模型调用次数不够写完整的报告，所以这里只是简短的回答。",
)
CUT = Phrase(
    en="The answer was cut off before its end. Ask for the rest.",
    zh="回答没有写完就被截断了。可以请它接着写。",
)
ONLY_FINDINGS = Phrase(
    en="I could not write a full answer. This is what I found:",
    zh="我没能写出完整的回答。以下是查到的内容：",
)


@dataclass(frozen=True)
class Answer:
    """An answer that is written, and not yet checked."""

    text: str
    missing: str | None = None  # what its writer says that it lacks; None if it did not say
    gaps: list[Gap] = field(default_factory=list)  # in the writing itself
    notes: list[Phrase] = field(default_factory=list)
    is_salvage: bool = False
    is_chat: bool = False  # it makes no claims about the world


async def write_answer(
    writer: Writer, gaps: Sequence[Gap], last_turn: Reply | None, may_revise: bool
) -> Answer | MoreNeeded | Phrase:
    """Return the answer, or the steps that must come first, or why there is neither.

    `last_turn` is that of a tool loop which ended by answering.
    """
    context, run = writer.context, writer.context.run
    if run.briefed and run.briefed.answer and not (run.messages or run.steps):
        return Answer(run.briefed.answer, is_chat=True)
    is_small, length = context.model.profile("answer").is_small, asked_length(run)
    is_report = run.start.depth == "deep" and any(result.passages for result in run.results())
    is_report &= not (run.sections or (length and length.words < SHORTEST_REPORT))
    may_go_on = may_revise and not run.sections and enough.may_go_on(context)
    if may_go_on and (is_small or is_report):
        if more := await enough.review_apart(writer):
            return more
        may_go_on = False
    is_outlined = any(section.status == "done" for section in run.sections)
    if is_outlined or (is_report and context.model.calls_left() >= FEWEST_CALLS):
        report = await write_report(writer)
        if isinstance(report, Phrase):
            return _salvage(run, report)
        return Answer(report.text, report.missing, report.gaps, report.notes)
    if is_small and not (length or run.messages) and (made := _made_by_a_tool(run)):
        return Answer(made)
    reply = last_turn or await writer.write(
        "answer",
        run_evidence(run),
        lambda text: context.journal.draft(without_tag(text)),
        enough.further_tools(context) if may_go_on else (),
        gaps=gaps_for_prompt(gaps),
        length=length and not run.files and length.for_prompt,
        may_go_on=may_go_on,
    )
    if isinstance(reply, Phrase):
        return _salvage(run, reply)
    if may_go_on and (more := enough.more_needed(context, reply)):
        return more
    text, missing, is_chat = read_ending(reply.text)
    is_chat = (run.brief.kind == "chat" if run.brief else is_chat) and not run.calls
    answer = Answer(text, missing, notes=[NO_REPORT] * is_report, is_chat=is_chat)
    if reply.cut:
        return replace(answer, gaps=[Gap(why=CUT)])
    return replace(answer, notes=answer.notes + length_notes(run, text, length))


def _made_by_a_tool(run: Run) -> str:
    """A small model would only retype what the last step made, slowly and badly."""
    calls = run.planned[-1].calls if run.has_plan and run.planned else []
    return calls[-1].found.answer if calls and calls[-1].found else ""


def _salvage(run: Run, why: Phrase) -> Answer | Phrase:
    """With no model to write it: the findings or, failing those, each call's best passage."""
    lines = [
        f"- {literal_markdown(subject_of(f))}: {literal_markdown(f.value)} [{f.source}]"
        for f in run.findings
    ]
    noted = {c.id for s in run.steps.values() if s.findings or s.is_left_out for c in s.calls}
    for result in (result for result in run.results() if result.call_id not in noted):
        if result.passages:
            source_id, index = result.passages[0]
            passage = clip(run.sources[source_id].passages[index].lstrip("# \n"), 200)
            lines.append(f"- {literal_markdown(passage)} [{source_id}]")
        elif result.text:
            lines.append(f"- {literal_markdown(clip(result.text, 200))}")
    if not lines or (run.earlier_result and not run.earlier_result.is_salvage):
        return why
    text = "\n".join([ONLY_FINDINGS.say(run.language), "", *dict.fromkeys(lines)])
    return Answer(text, gaps=[Gap(why=why)], is_salvage=True)
