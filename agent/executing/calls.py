"""Makes a tool call, and records what came of it."""

import asyncio
import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from agent.context.run_context import RunContext
from agent.evidence.intake import Room, add_passages, best_passages
from agent.executing.consent import needs_consent, objection
from agent.records import events as e
from agent.records.plan import Action
from agent.records.run import Call, Step
from agent.records.validation import action_fault
from language.phrase import Phrase, PlainError
from language.tokens import clip
from tools.contract import NothingFound, Observation, Outcome, Question, Reach, ToolError

log = logging.getLogger(__name__)

BROKE = Phrase(
    en="The tool {tool} broke unexpectedly ({kind}). Try the step again.",
    zh="工具 {tool} 意外出错（{kind}）。请重试这一步。",
)


class ToolCaller:
    """Of what a tool reads, the best passages are kept or, if `whole`, all of them.

    `numbers` has the number of each address that the conversation has read.
    """

    def __init__(
        self, context: RunContext, whole: bool = False, numbers: Mapping[str, int] = {}
    ) -> None:
        self.context = context
        self._journal = context.journal
        self._tools = context.toolset.tools
        self._whole = whole
        self._numbers = numbers
        self._early: dict[str, asyncio.Task[Outcome]] = {}

    def start_early(self, action: Action) -> None:
        """Begin a search that a step will probably make. It is recorded only if one does."""
        run, key = self._journal.run, action.model_dump_json()
        if key in self._early or action_fault(action, self._tools):
            return
        may_send = run.web_allowed or not run.has_read_files
        if self._tools[action.tool].searches and may_send and not self.context.toolset.is_offline:
            work = self._tools[action.tool].run(action.arguments, self.context.for_tool())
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
            tool = self._tools[action.tool]
            match objection(run, step, call, tool, self.context.toolset.is_offline):
                case Question() as question:
                    record(e.QuestionAsked(call_id=call.id, question=question))
                    return
                case Phrase() as refusal:
                    record(e.ToolFailed(call_id=call.id, reason=refusal, refused=True))
                    return
            await self._journal.stored()
            try:
                early = self._early.pop(action.model_dump_json(), None)
                context = replace(
                    self.context.for_tool(step.id),
                    replies=call.replies,
                    reach=self._reach(step, call),
                )
                match await (early or tool.run(action.arguments, context)):
                    case Question() as question:
                        record(e.QuestionAsked(call_id=call.id, question=question))
                    case observation:
                        await self._record_observation(step, call, observation)
            except NothingFound as error:
                record(e.ToolFailed(call_id=call.id, reason=error.phrase, found_nothing=True))
            except PlainError as error:
                rejected = error.attachment if isinstance(error, ToolError) else None
                record(e.ToolFailed(call_id=call.id, reason=error.phrase, attachment=rejected))
            except Exception as error:  # a faulty tool costs its own step, and says so
                log.exception("tool broke", extra={"run": run.id, "tool": action.tool})
                reason = BROKE.fill(tool=action.tool, kind=type(error).__name__)
                record(e.ToolFailed(call_id=call.id, reason=reason))

    async def _record_observation(self, step: Step, call: Call, observation: Observation) -> None:
        run, profile = self._journal.run, self.context.model.profile()
        fields, item = call.find or step.plan.find, call.item or step.item
        # A search is judged by its query. An address or a path says little of what is wanted.
        purpose = step.title if fields or not run.has_plan else f"{step.title} {run.goal}"
        question = str(call.action.arguments.get("query") or purpose)[:2000]
        passages = []
        if documents := observation.documents:
            aspects = [(item or question, field) for field in fields]
            scale = 2 if run.start.depth == "deep" else 1
            whole = self._reach(step, call) == "all" or observation.is_prose
            room = Room(
                scale * profile.search_tokens,
                None if whole else scale * profile.page_tokens,
                profile.is_small,
            )
            passages = await asyncio.to_thread(
                best_passages, question, documents, self.context.ranker, room, aspects
            )
        is_own = await self.context.toolset.are_own_files(observation.documents)
        sources, references, spans = add_passages(self._journal.run, passages, self._numbers)
        sources = [source.model_copy(update={"is_own": is_own}) for source in sources]
        finished = e.ToolFinished(
            call_id=call.id,
            text=observation.text,
            passages=references,
            items=list(observation.items),
            files=list(observation.files),
            attachments=list(observation.attachments),
            trace=list(observation.trace),
            caveat=observation.caveat,
            spans=spans + [e.Span(extent=one) for one in observation.computed_over],
            is_prose=observation.is_prose,
            answer=observation.answer,
        )
        self._journal.record(*sources, finished)

    def _reach(self, step: Step, call: Call) -> Reach:
        """A loop can ask for the next part itself. A planned step has only this one call."""
        if self._whole or call.find or step.plan.find:
            return "all"
        return "part" if step.turns else "prose"
