"""One tool call, from its announcement to its evidence."""

import asyncio
import logging
from collections.abc import Mapping

from agent import events as e
from agent.evidence.intake import best_passages, take_in
from agent.planning.plan import Action
from agent.planning.validation import action_fault
from agent.run import Call, Step
from agent.work import Work
from tools.contract import Document, Observation, Question, ToolContext, ToolError
from tools.phrase import Phrase, PlainError
from tools.text.tokens import clip

log = logging.getLogger(__name__)

BROKE = Phrase(
    en="The tool {tool} broke unexpectedly ({kind}). Try the step again.",
    zh="工具 {tool} 意外出错（{kind}）。请重试这一步。",
)


def begin_call(work: Work, step: Step, action: Action, blanks: Mapping[str, str] = {}) -> None:
    tool, short = work.kit.tools.get(action.tool), action.shortened(lambda text: clip(text, 60))
    label = tool.describe(short.arguments) if tool else Phrase.verbatim(action.tool)
    call_id = f"c{len(work.run.calls) + 1}"
    names = {id_: clip(" ".join(value.split()), 30) for id_, value in blanks.items()}
    work.record(
        e.ToolCalled(step_id=step.id, call_id=call_id, action=action, label=label, blanks=names)
    )


async def finish_call(work: Work, step: Step, call: Call) -> None:
    """Ends with a result, or with a question for the user."""
    while not (call.result or call.question):
        if fault := action_fault(call.action, work.kit.tools):
            work.record(e.ToolFailed(call_id=call.id, reason=fault, misused=True))
            return
        await work.journal.stored()
        try:
            match await work.kit.tools[call.action.tool].run(
                call.action.arguments, _context(work, call)
            ):
                case Question() as question:
                    work.record(e.QuestionAsked(call_id=call.id, question=question))
                case observation:
                    await _observe(work, step, call, observation)
        except PlainError as error:
            draft = error.attachment if isinstance(error, ToolError) else None
            work.record(e.ToolFailed(call_id=call.id, reason=error.phrase, attachment=draft))
        except Exception as error:  # a faulty tool costs its own step, and says so
            log.exception("tool broke", extra={"run": work.run.id, "tool": call.action.tool})
            reason = BROKE.fill(tool=call.action.tool, kind=type(error).__name__)
            work.record(e.ToolFailed(call_id=call.id, reason=reason))


async def _observe(work: Work, step: Step, call: Call, observation: Observation) -> None:
    # A search is judged by its query. An address or a path says little of what is wanted.
    question = str(call.action.arguments.get("query") or step.title)
    passages = []
    if observation.documents:
        passages = await asyncio.to_thread(best_passages, question[:2000], observation.documents)
    sources, findings = take_in(work.run, passages)
    finished = e.ToolFinished(
        call_id=call.id,
        text=observation.text,
        findings=findings,
        files=list(observation.files),
        attachment=observation.attachment,
        trace=list(observation.trace),
        caveat=observation.caveat,
    )
    work.record(*sources, finished)


def _context(work: Work, call: Call) -> ToolContext:
    run = work.run
    sources = {
        s.id: Document(url=s.url, title=s.title, text="\n".join(s.passages), kind=s.kind)
        for s in run.sources.values()
    }
    made = (c.result.attachment for c in run.calls.values() if c.result and c.result.attachment)
    return ToolContext(
        today=work.today,
        language=run.start.language,
        timezone=run.start.timezone,
        user_text="\n".join(run.user_words),
        sources=sources,
        attachments=[*(run.recalled.attachments if run.recalled else []), *made],
        replies=call.replies,
        has_read_files=run.has_read_files,
    )
