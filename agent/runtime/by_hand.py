"""Changes by hand: a tool is called on a finished run, with the user's own arguments.

No model takes part, so the caller waits for the outcome and a refusal leaves nothing behind.
"""

from dataclasses import replace

from agent.executing.consent import OFF_THE_WEB
from agent.records import events as e
from agent.records.fold import apply
from agent.records.plan import Action
from agent.records.run import Run
from agent.records.validation import action_fault
from agent.runtime.admission import IMPORTED
from agent.runtime.dispatcher import Dispatcher
from agent.runtime.driver import RunJob
from agent.storage.history import History
from agent.storage.run_log import Entry, RunLog
from agent.storage.workspaces import workspace_of
from language.phrase import Phrase, PlainError
from tools.contract import Question
from tools.files.workspace import Store
from tools.workers.pool import working_for

MOST_CHANGES = 200

BUSY = Phrase(
    en="This conversation is still at work. Wait for its answer, then make the change.",
    zh="这个对话还在处理中。请等回答完成后再修改。",
)
NO_ANSWER = Phrase(
    en="There is no answer to change yet. Carry the run on first.",
    zh="还没有可以修改的回答。请先让这个任务完成。",
)
SUPERSEDED = Phrase(
    en="A later answer has a newer version of this. Change that one.",
    zh="后面的回答里有更新的版本，请修改那一份。",
)
TOO_MANY = Phrase(
    en="One answer takes {limit} changes by hand. Use “Check again”, and go on from there.",
    zh="一个回答最多可以手动修改 {limit} 次。请点“重新查一遍”，再接着改。",
).fill(limit=MOST_CHANGES)


def change_by_hand(dispatcher: Dispatcher, job: RunJob, action: Action) -> None:
    """Raises a PlainError that says why, if nothing was changed."""
    history, log = History(dispatcher.database, job.owner), RunLog(dispatcher.database)
    summary, locks = history.run(job.run_id), dispatcher.locks
    turns = history.runs(summary.conversation_id)
    is_busy = any(turn.status == "running" and locks.is_held(turn.id) for turn in turns)
    if is_busy or not locks.acquire(job.run_id):
        raise PlainError(BUSY)
    try:
        run = log.load(job.run_id)
        if refusal := why_not_by_hand(run):
            raise PlainError(refusal)
        folder = history.conversation(run.conversation_id).folder
        workspace = workspace_of(dispatcher.database, run.conversation_id, folder)
        change = dispatcher.wait_for(_call(dispatcher, job, run, workspace, action))
        later = turns[: [turn.id for turn in turns].index(run.id)]
        newer = {a.key for turn in later for a in log.load(turn.id).attachments}
        if any(attachment.key in newer for attachment in change.result.attachments):
            raise PlainError(SUPERSEDED)
        position = len(run.events)
        apply(run, [change])
        entry = Entry(run.id, position, [change], [], run.status, "", run.answer)
        dispatcher.wait_for(log.append(entry))
    finally:
        locks.release(job.run_id)
        if log.with_mail([job.run_id]):  # its sender saw the lock, and counted on us to read it
            dispatcher.wake(job)


def why_not_by_hand(run: Run) -> Phrase | None:
    if run.imported:
        return IMPORTED
    if not run.result or run.status in ("running", "waiting"):
        return NO_ANSWER
    return TOO_MANY if len(run.by_hand) >= MOST_CHANGES else None


async def _call(
    dispatcher: Dispatcher, job: RunJob, run: Run, workspace: Store, action: Action
) -> e.ChangedByHand:
    settings = replace(job.settings, mcp_servers=())
    async with dispatcher.runtime.abilities.toolset(settings, workspace) as toolset:
        if fault := action_fault(action, toolset.tools):
            raise PlainError(fault)
        tool = toolset.tools[action.tool]
        if run.no_web and tool.sends_to != "nobody" and not tool.works_offline:
            raise PlainError(OFF_THE_WEB)
        context = replace(toolset.context(run), by_hand=True, fresh=False, no_web=run.no_web)
        with working_for(job.owner):
            outcome = await tool.run(action.arguments, context)
    if isinstance(outcome, Question):
        raise PlainError(outcome.text)
    result = e.ToolFinished(
        call_id=f"h{len(run.by_hand) + 1}",
        text=outcome.text,
        files=list(outcome.files),
        attachments=list(outcome.attachments),
        trace=list(outcome.trace),
    )
    return e.ChangedByHand(action=action, label=tool.describe(action.arguments), result=result)
