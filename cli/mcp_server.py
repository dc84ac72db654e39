"""`plainplan mcp`: offers asking and checking to other assistants, over standard input and output.

The caller is a model, not the owner. It is lent nothing private, and cannot agree to anything.
"""

import asyncio
import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, TextContent, ToolAnnotations
from pydantic import BaseModel, Field

from agent.account import Account, Ask
from agent.engine import Engine
from agent.executing.consent import UNATTENDED
from agent.export.markdown import answer_markdown
from agent.export.report import report
from agent.records.claims import Reason, Verdict
from agent.records.commands import Respond, Stop
from agent.records.run import Run
from agent.settings import load_settings
from cli.progress import Progress
from cli.terminal import local_timezone
from language.phrase import PlainError
from tools.contract import NO, Depth

HEARTBEAT_SECONDS = 10  # many clients give up on a call that has been silent for a minute
UNKNOWN_RUN = "`after` must be the id of a result from this server. Leave it out to start anew."


class Source(BaseModel):
    id: int = Field(description="The number by which the answer cites it")
    url: str
    title: str
    published: str | None


class Claim(BaseModel):
    text: str
    sources: list[int]
    verdict: Verdict
    reason: Reason | None = Field(description="Why it is unsupported")
    quote: str = Field(description="The source's own words that support or contradict it")


class Result(BaseModel):
    id: str
    status: Literal["answered", "partial", "waiting"]
    answer: str
    questions: list[str] = Field(description="While waiting: what only the user can say")
    sources: list[Source]
    claims: list[Claim]
    unjudged: str | None = Field(description="Why sentences were left unchecked, if any were")


class Server:
    """`folder` is the one that the owner has opened to callers, if any."""

    def __init__(self, engine: Engine, folder: str | None, allow_web: bool) -> None:
        self._engine, self._folder, self._allow_web = engine, folder, allow_web
        self._conversations: dict[str, str] = {}  # by the id of each run that a caller was given

    def serve(self) -> None:
        server = MCPServer("plainplan")
        for tool, read_only in ((self.ask, not self._folder), (self.check, True)):
            hints = ToolAnnotations(read_only_hint=read_only, open_world_hint=True)
            server.add_tool(tool, annotations=hints)
        server.run()

    async def ask(
        self,
        question: str,
        context: Context[Any, Any],
        mode: Literal["plan-execute", "plan-solve", "react"] = "plan-execute",
        depth: Depth = "quick",
        after: str | None = None,
    ) -> Annotated[CallToolResult, Result]:
        """Research a question on the web, and answer with sources and a verdict on each sentence.

        Give the whole question, in the user's language. Depth "deep" writes a report. To follow
        up on a result, or to reply to one that is waiting, give its id as `after`.
        """
        if after and after not in self._conversations:
            raise ToolError(UNKNOWN_RUN)
        conversation = self._conversations.get(after or "")
        request = Ask(question, mode, conversation, depth=depth, folder=self._folder)
        return await self._result(request, context)

    async def check(
        self, text: str, context: Context[Any, Any], sources: list[str] | None = None
    ) -> Annotated[CallToolResult, Result]:
        """Check each sentence of a text: against its own links, the web addresses in `sources`,
        or else a search of the web."""
        return await self._result(Ask(text, "check", urls=sources or ()), context)

    async def _result(self, request: Ask, context: Context[Any, Any]) -> CallToolResult:
        try:
            # Read anew, so that a key saved in the app counts at once. The owner's own MCP servers
            # may reach private data.
            account = self._engine.account(settings=replace(load_settings(), mcp_servers=()))
            zone = local_timezone(account.settings.timezone)
            request = replace(request, timezone=zone, allow_web=self._allow_web, about_me=False)
            run = await _follow(account, _begin(account, request), context)
        except PlainError as error:
            raise ToolError(error.phrase.en) from error
        self._conversations[run.id] = run.conversation_id
        if not (run.is_answered or run.asking):
            raise ToolError(run.failure.en if run.failure else "The owner stopped this run.")
        result = Result.model_validate(report(run))
        text = answer_markdown(run, run.language) if run.is_answered else _waiting(run)
        return CallToolResult(
            content=[TextContent(type="text", text=f"{text}\n\n(id: {run.id})")],
            structured_content=result.model_dump(),
        )


def _begin(account: Account, request: Ask) -> Run:
    """Return the run that takes the request: the one that waits for a reply, or else a new one."""
    run = account.open_run(request.conversation_id) if request.conversation_id else None
    if not (run and run.asking):
        return account.run(account.start(request))
    account.say(request)
    return run


async def _follow(account: Account, run: Run, context: Context[Any, Any]) -> Run:
    """Report progress until the run rests. If the caller cancels or goes away, stop the run."""
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str]()
    progress = Progress(run, say=lambda line: loop.call_soon_threadsafe(lines.put_nowait, line))

    async def notify() -> None:
        line = ""
        for count in itertools.count(1):
            try:
                line = await asyncio.wait_for(lines.get(), HEARTBEAT_SECONDS)
            except TimeoutError:
                line = line.partition("\n")[0]
            await context.report_progress(count, message=line.strip())

    notifying = asyncio.create_task(notify())
    try:
        return await asyncio.to_thread(_wait, account, run.id, progress)
    except asyncio.CancelledError:
        account.send(run.id, Stop())
        raise
    finally:
        notifying.cancel()


def _wait(account: Account, run_id: str, watch: Callable[[Run], None]) -> Run:
    """Wait for the end, or for a question of fact. Whatever needs the owner's yes is refused."""
    refusals = {"consent": UNATTENDED, "permission": NO}
    while True:
        run = account.wait(run_id, watch)
        held = [(c.id, c.question.kind) for c in run.asking if c.question]
        refused = [(id_, refusals[kind]) for id_, kind in held if kind in refusals]
        if run.status != "waiting" or not refused:
            return run
        for call_id, reply in refused:
            account.send(run_id, Respond(call_id=call_id, text=reply))


def _waiting(run: Run) -> str:
    questions = [call.question for call in run.asking if call.question]
    asked = [" / ".join([one.text.say(run.language), *one.choices]) for one in questions]
    return "\n".join(["Ask the user this, then call ask with their reply and `after`:", *asked])
