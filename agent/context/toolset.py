"""The abilities of one run, and which of them a model is told of."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from agent.records.run import Run
from language.phrase import Phrase
from language.tokens import clip
from tools.ability import Ability
from tools.contract import Document, KnownFinding, Tool, ToolContext
from tools.files.workspace import Store

LISTING_TOKENS = 150


class Toolset:
    """`tools` has every tool, so that a plan which names one that is not on offer is told why."""

    def __init__(
        self,
        abilities: Sequence[Ability],
        workspace: Store,
        missing: Sequence[Phrase],
        is_offline: bool = False,
    ) -> None:
        self.tools = {tool.name: tool for tool in tools_of(abilities)}
        self.missing = missing  # why some tools are not here
        self.is_offline = is_offline
        self.available: list[Ability] = []  # as they suit the conversation just now
        self.file_names: list[str] = []
        self.written: dict[str, bool] = {}  # by runs, each with whether all its text is a model's
        self._abilities = abilities
        self._workspace = workspace
        self._refreshed_at: tuple[int, ...] | None = None

    @property
    def listing(self) -> str:
        """The names of the files, on one line."""
        short = clip(text := ", ".join(self.file_names), LISTING_TOKENS)
        return text if short == text else f"{short} ({len(self.file_names)} in all)"

    def needed_by(self, run: Run) -> list[Ability]:
        """Return the abilities that the brief names or the plan uses; without a brief, all."""
        used = {step.action.tool for step in run.plan if step.action}
        return [
            ability
            for ability in self.available
            if not run.brief
            or ability.always
            or ability.name in run.brief.abilities
            or any(tool.name in used for tool in ability.tools)
        ]

    def own_text(self, run: Run) -> str:
        """Return what the model has written and may have to change, unless the job is another."""
        is_any = not run.brief or run.brief.kind != "question"
        named = (
            a for a in self.available if is_any or (run.brief and a.name in run.brief.abilities)
        )
        return "\n\n".join(ability.own_text for ability in named if ability.own_text)

    async def are_own_files(self, documents: Sequence[Document]) -> bool:
        """Whether they are all from files that hold nothing but what a model wrote."""
        if not documents or any(document.kind != "file" for document in documents):
            return False
        written = await asyncio.to_thread(self._workspace.written)
        own = {f"file:{name}" for name, manuscript in written.items() if manuscript}
        return all(document.url.partition("#")[0] in own for document in documents)

    def search_tool(self) -> Tool | None:
        return next((tool for tool in self.tools.values() if tool.searches), None)

    def context(self, run: Run) -> ToolContext:
        made = (attachment for result in run.outcomes for attachment in result.attachments)
        return ToolContext(
            today=run.today,
            language=run.language,
            timezone=run.start.timezone,
            user_text="\n".join(run.user_words),
            request="\n".join([run.goal, *run.messages]),
            about_me=run.start.about_me,
            files=self.file_names,
            sources={id_: source.document for id_, source in run.sources.items()},
            attachments=[*(run.recalled.attachments if run.recalled else []), *made],
            depth=run.start.depth,
            fresh=bool(run.start.refreshes) or run.start.fresh,
            is_private=run.is_private and not run.web_allowed,
            findings=[
                KnownFinding(f.item, f.field, f.value, f.source, f.quote)
                for f in (*run.inherited_findings, *run.findings)
            ],
        )

    async def refresh(self, run: Run) -> None:
        """Adapt the abilities again, if a message or a call may have added a file or a result."""
        made = sum(bool(call.result and call.result.attachments) for call in run.calls.values())
        saved = sum(len(result.files) for result in run.results())
        if (moment := (len(run.user_words), saved, made)) == self._refreshed_at:
            return
        entries = await asyncio.to_thread(self._workspace.entries)
        names = sorted((e.name for e in entries), key=lambda name: name not in run.start.uploads)
        adapted = await asyncio.to_thread(self._adapted, replace(self.context(run), files=names))
        written = await asyncio.to_thread(self._workspace.written)
        self.written = {name: bool(manuscript) for name, manuscript in written.items()}
        self.file_names, self.available, self._refreshed_at = names, adapted, moment

    def _adapted(self, context: ToolContext) -> list[Ability]:
        suited = [a.adapt(a, context) if a.adapt else a for a in self._abilities]
        if self.is_offline:
            suited = [
                replace(a, tools=[t for t in a.tools if t.sends_to == "nobody"]) for a in suited
            ]
        return [ability for ability in suited if ability.tools]


def tools_of(abilities: Sequence[Ability]) -> list[Tool]:
    """Of two tools with one name, the later stands, so that a program can replace one of ours."""
    return list({tool.name: tool for ability in abilities for tool in ability.tools}.values())
