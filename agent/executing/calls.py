"""Makes a tool call, and records what came of it."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence

from agent.context.journal import Journal
from agent.context.toolset import Toolset
from agent.evidence.intake import add_passages, best_passages
from agent.executing.consent import needs_consent, objection
from agent.models.profile import DEFAULT_PROFILE
from agent.records import events as e
from agent.records.plan import SEARCH, Action
from agent.records.run import Call, Step
from agent.records.validation import action_fault
from language.phrase import Phrase, PlainError
from language.ranking import Ranker
from language.tokens import clip
from tools.contract import (
    Noted,
    Observation,
    Outcome,
    Question,
    Reach,
    ToolContext,
    ToolError,
)

log = logging.getLogger(__name__)

BROKE = Phrase(
    en="The tool {tool} broke unexpectedly ({kind}). Try the step again.",
    zh="工具 {tool} 意外出错（{kind}）。请重试这一步。",
)


class ToolCaller:
    """Of what a tool reads, the best passages are kept or, if `whole`, all of them.

    `evidence_tokens` gives what a prompt holds: a model that can see more is kept more.
    `numbers` has the number of each address that the conversation has read.
    """

    def __init__(
        self,
        journal: Journal,
        toolset: Toolset,
        ranker: Ranker,
        evidence_tokens: Callable[[], int],
        whole: bool = False,
        numbers: Mapping[str, int] = {},
    ) -> None:
        self._numbers = numbers
        self._evidence_tokens = evidence_tokens
        self._early: dict[str, asyncio.Task[Outcome]] = {}
        self._whole = whole
        self._journal = journal
        self._toolset = toolset
        self._tools = toolset.tools
        self._ranker = ranker

    def start_early(self, action: Action) -> None:
        """Begin a search that a step will probably make. It is recorded only if one does."""
        run, key = self._journal.run, action.model_dump_json()
        if (
            action.tool == SEARCH
            and key not in self._early
            and (run.web_allowed or not run.has_read_files)
            and not action_fault(action, self._tools)
        ):
            work = self._tools[SEARCH].run(action.arguments, self._context({}))
            self._early[key] = asyncio.ensure_future(work)

    async def aclose(self) -> None:
        """End the early searches that no step came for. How they went matters to nobody."""
        for task in self._early.values():
            task.cancel()
        await asyncio.gather(*self._early.values(), return_exceptions=True)

    def would_ask(self, step: Step, action: Action) -> bool:
        """Whether a further call of this step would need the user's consent."""
        after_files = any(call.after_files for call in step.calls)
        return needs_consent(self._journal.run, step, action, self._tools[action.tool], after_files)

    def begin(
        self,
        step: Step,
        action: Action,
        blanks: Mapping[str, str] = {},
        find: Sequence[str] = (),
        item: str = "",
        second_try: bool = False,
    ) -> None:
        """Record that the step makes this call. `blanks` are the values of its references."""
        tool, short = self._tools.get(action.tool), action.with_texts(lambda text: clip(text, 60))
        called = e.ToolCalled(
            step_id=step.id,
            call_id=f"c{len(self._journal.run.calls) + 1}",
            action=action,
            label=tool.describe(short.arguments) if tool else Phrase.verbatim(action.tool),
            blanks={id_: clip(" ".join(value.split()), 30) for id_, value in blanks.items()},
            find=list(find),
            item=item,
            second_try=second_try,
        )
        self._journal.record(called)

    async def finish(self, step: Step, call: Call) -> None:
        """Run the tool, and record its result or its question for the user."""
        run, record, action = self._journal.run, self._journal.record, call.action
        while not (call.result or call.question):
            if fault := action_fault(action, self._tools):
                record(e.ToolFailed(call_id=call.id, reason=fault, misused=True))
                return
            match objection(run, step, call, self._tools[action.tool]):
                case Question() as question:
                    record(e.QuestionAsked(call_id=call.id, question=question))
                    return
                case Phrase() as refusal:
                    record(e.ToolFailed(call_id=call.id, reason=refusal))
                    return
            await self._journal.stored()
            try:
                early = self._early.pop(action.model_dump_json(), None)
                context = self._context(call.replies, self._reach(step, call))
                match await (early or self._tools[action.tool].run(action.arguments, context)):
                    case Question() as question:
                        record(e.QuestionAsked(call_id=call.id, question=question))
                    case observation:
                        await self._record_observation(step, call, observation)
            except PlainError as error:
                rejected = error.attachment if isinstance(error, ToolError) else None
                record(e.ToolFailed(call_id=call.id, reason=error.phrase, attachment=rejected))
            except Exception as error:  # a faulty tool costs its own step, and says so
                log.exception("tool broke", extra={"run": run.id, "tool": action.tool})
                reason = BROKE.fill(tool=action.tool, kind=type(error).__name__)
                record(e.ToolFailed(call_id=call.id, reason=reason))

    async def _record_observation(self, step: Step, call: Call, observation: Observation) -> None:
        # A search is judged by its query. An address or a path says little of what is wanted.
        question = str(call.action.arguments.get("query") or step.title)[:2000]
        passages = []
        if documents := observation.documents:
            fields, item = call.find or step.plan.find, call.item or step.item
            aspects = [(item or question, field) for field in fields]
            scale = max(1, self._evidence_tokens() / DEFAULT_PROFILE.evidence_tokens)
            scale *= 2 if self._journal.run.start.depth == "deep" else 1
            whole = self._reach(step, call) == "all" or observation.is_prose
            passages = await asyncio.to_thread(
                best_passages, question, documents, self._ranker, whole, aspects, scale
            )
        sources, references, stretches = add_passages(self._journal.run, passages, self._numbers)
        attachments = [a for a in (observation.attachment, *observation.attachments) if a]
        finished = e.ToolFinished(
            call_id=call.id,
            text=observation.text,
            findings=references,
            items=list(observation.items),
            files=list(observation.files),
            attachment=next(iter(attachments), None),
            more_attachments=attachments[1:],
            trace=list(observation.trace),
            caveat=observation.caveat,
            stretches=stretches + [e.Stretch(extent=one) for one in observation.computed_over],
            is_prose=observation.is_prose,
        )
        self._journal.record(*sources, finished)

    def _reach(self, step: Step, call: Call) -> Reach:
        """A loop can ask for the next part itself. A planned step has only this one call."""
        if self._whole or call.find or step.plan.find:
            return "all"
        return "part" if step.turns else "prose"

    def _context(self, replies: Mapping[Question, str], reach: Reach = "part") -> ToolContext:
        run = self._journal.run
        made = (a for c in run.calls.values() if c.result for a in c.result.attachments)
        return ToolContext(
            today=run.today,
            language=run.start.language,
            timezone=run.start.timezone,
            user_text="\n".join(run.user_words),
            sources={id_: source.document for id_, source in run.sources.items()},
            attachments=[*(run.recalled.attachments if run.recalled else []), *made],
            replies=replies,
            depth=run.start.depth,
            fresh=bool(run.start.refreshes) or run.start.fresh,
            is_private=run.is_private and not run.web_allowed,
            reach=reach,
            findings=[
                Noted(f.item, f.field, f.value, f.source, f.quote)
                for f in (*run.inherited_findings, *run.findings)
            ],
        )
