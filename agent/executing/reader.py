"""The reader: one model call notes what some passages say, and code keeps what they bear out."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from agent.context.concurrency import all_of
from agent.context.model import Failure, LimitExceeded
from agent.context.run_context import RunContext
from agent.evidence.groups import EvidenceGroup
from agent.evidence.packing import QUOTE_OVERHEAD, fitting, pack
from agent.executing.notes import (
    Note,
    Notes,
    Sentence,
    Sources,
    Task,
    is_piled_up,
    notes_in,
    sorted_out,
    with_items,
)
from agent.models.contract import Request, UserText
from agent.models.shapes import TEXT, Schema, object_schema, read_reply
from agent.records import events as e
from agent.records.findings import Finding
from language.phrase import Phrase
from language.quoting import as_data
from language.tokens import clip, tokens
from tools.web.addresses import site_of

SOURCES_A_VALUE = 3  # notes for a field that is no list
TOKENS_A_NOTE = 150
LIST_TOKENS = 4000
SCHEMA_TOKENS = 80  # for each field
PARTS_AT_ONCE = 8
TOKENS_A_POINT, MOST_POINTS = 50, 8  # of a part that is summed up

UNREADABLE = Phrase(en="The model's notes could not be read.", zh="无法读懂模型做的笔记。")


class _Taken(NamedTuple):
    notes: list[Note]
    fault: Phrase | None = None
    cut: bool = False


class Reader:
    def __init__(self, context: RunContext) -> None:
        self._journal = context.journal
        self._model = context.model

    async def read_best(self, task: Task, passages: Sequence[e.PassageRef]) -> None:
        """Read as many of the first passages as the task is worth, and record the reading."""
        share = self._model.profile().field_tokens * (len(task.fields) + 1)
        if not task.lists and self._journal.run.start.depth == "quick":
            passages = self._fitting(passages, share)
        self._journal.record(await self._read(task, passages))

    async def read_all(self, task: Task, passages: Sequence[e.PassageRef]) -> None:
        """Read every passage, in parts side by side, and record each part as it is read."""
        task = replace(task, is_part=True)
        system, user = self._model.prompt("executor", "read", evidence="", **_wording(task))
        bare = Request(system, [UserText(user)], max_tokens=LIST_TOKENS)
        room = self._model.room_in("executor", lambda _: bare) - SCHEMA_TOKENS * len(task.fields)
        parts, rest = deque[list[e.PassageRef]](), sorted(passages)
        while rest:
            parts.append(self._fitting(rest[: max(1, room)], room))
            rest = rest[len(parts[-1]) :]
        task = replace(
            task, sums_up_in=task.sums_up_in and max(1, task.sums_up_in // len(parts or [0]))
        )
        refusals: list[LimitExceeded] = []

        async def read_on() -> None:
            while parts and not refusals:
                part = parts.popleft()
                try:
                    reading = await self._read(task, part)
                except LimitExceeded as refusal:  # the parts that are under way still count
                    refusals.append(refusal)
                    return
                if reading.cut and len(part) > 1:  # it had more to note than a reply holds
                    parts.extend([part[: len(part) // 2], part[len(part) // 2 :]])
                    reading = reading.model_copy(update={"read": [], "findings": [], "cut": False})
                elif unread := part[len(reading.read) :]:  # after an overflow, less fits
                    parts.append(unread)
                self._journal.record(reading)

        await all_of(*(read_on() for _ in range(PARTS_AT_ONCE)))
        if refusals:
            raise refusals[0]

    async def _read(self, task: Task, passages: Sequence[e.PassageRef]) -> e.FindingsNoted:
        run, shown = self._journal.run, list(passages)

        def evidence(budget: int) -> str:
            shown[:] = self._fitting(passages, budget - 2)
            return pack(run, [self._group(shown, task.is_part)], budget)

        task = replace(task, weighs_sites=self._weighs_sites(passages) and not task.lists)
        taken = await self._take_notes(task, evidence) if passages else _Taken([])
        is_small = self._model.profile().is_small
        if is_small and is_piled_up(taken.notes, task):
            with suppress(LimitExceeded):  # which is recorded, and must not cost the first notes
                one_each = await self._take_notes(task, evidence, one_each=True)
                taken = taken._replace(notes=sorted_out(taken.notes, one_each.notes))
        sources = Sources(run, shown, task, is_small)
        findings, dropped = await asyncio.to_thread(sources.sift, taken.notes)
        if sentences := await asyncio.to_thread(sources.nearest, dropped):
            findings += await self._requote(task, sources, dropped, sentences)
        return e.FindingsNoted(
            step_id=task.step_id,
            call_id=task.call_id,
            item=task.item,
            fields=list(task.fields),
            read=shown,
            findings=with_items(list({f.key: f for f in findings}.values()), task),
            fault=taken.fault,
            cut=taken.cut,
            is_part=task.is_part,
        )

    async def _requote(
        self, task: Task, sources: Sources, dropped: Sequence[Note], sentences: Sequence[Sentence]
    ) -> list[Finding]:
        """A small model finds the value and then rewords its quote. So it reads once more, just
        the sentences that it may have meant, and has to choose among them."""
        fields = list(dict.fromkeys(note.field for note in dropped))
        again = replace(task, fields=fields, lists=task.lists and task.fields[0] in fields)

        used = accumulate(tokens(s.title + s.text) + QUOTE_OVERHEAD for s in sentences)
        room = self._model.profile().evidence_tokens // 3  # the schema has them too
        few = sentences[: sum(total <= room for total in used)]
        evidence = "\n".join(as_data(f"{clip(s.title, 30)}\n{s.text}") for s in few)
        try:
            taken = await self._take_notes(again, lambda _: evidence, quotes=[s.text for s in few])
        except LimitExceeded:  # which is recorded, and must not cost the notes that stood
            return []
        return (await asyncio.to_thread(sources.sift, taken.notes))[0]

    async def _take_notes(
        self,
        task: Task,
        evidence: Callable[[int], str],
        one_each: bool = False,
        quotes: Sequence[str] = (),
    ) -> _Taken:
        """`quotes` are the only ones to choose from."""
        most = _points(task) or (1 if one_each else SOURCES_A_VALUE * task.is_single)
        room = TOKENS_A_NOTE * (most + 1) * len(task.fields)
        notes: Schema = {"maxItems": most} if most else {}
        quote = TEXT | {"enum": list(dict.fromkeys(quotes))} if quotes else TEXT
        official = {"official": {"type": "boolean"}} if task.weighs_sites else {}
        notes["items"] = object_schema({"value": TEXT, "quote": quote, **official})
        if not most:
            room = max(SOURCES_A_VALUE * room, LIST_TOKENS if task.lists else LIST_TOKENS // 2)
        reply = await self._model.ask(
            Notes,
            "read",
            step_id=task.step_id,
            max_tokens=room,
            narrow=dict.fromkeys(task.fields, notes),
            may_be_cut=True,
            given=_wording(task) | {"one_each": one_each},
            evidence=evidence,
        )
        if not isinstance(reply, Failure):
            return _Taken(notes_in(reply))
        if not reply.cut_reply:
            return _Taken([], reply.reason if reply.error else UNREADABLE)
        begun = read_reply(Notes, reply.cut_reply, task.fields)
        whole = [] if isinstance(begun, list) else notes_in(begun)[:-1]  # the last is half written
        return _Taken(whole, None if whole else UNREADABLE, cut=bool(whole))

    def _fitting(self, passages: Sequence[e.PassageRef], room: int) -> list[e.PassageRef]:
        return fitting(self._journal.run, self._group(passages), room) or list(passages[:1])

    def _group(self, passages: Sequence[e.PassageRef], is_in_order: bool = False) -> EvidenceGroup:
        group = EvidenceGroup("", passages, addresses="none", best_last=not is_in_order)
        return replace(group, detail="sites" if self._weighs_sites(passages) else "brief")

    def _weighs_sites(self, passages: Sequence[e.PassageRef]) -> bool:
        """Whether the model is asked which site is official. With one site, nothing differs."""
        sources = [self._journal.run.sources[id_] for id_ in {id_ for id_, _ in passages}]
        sites = {site_of(source.url) for source in sources if source.kind in ("page", "snippet")}
        return len(sites) > 1 and not self._model.profile().is_small


def _points(task: Task) -> int:
    """Return how many points to note of a part that is summed up, or 0."""
    return task.sums_up_in and min(MOST_POINTS, max(1, task.sums_up_in // TOKENS_A_POINT))


def _wording(task: Task) -> dict[str, object]:
    return {
        "task": task.title,
        "fields": task.fields,
        "lists": task.lists,
        "points": _points(task),
        "is_part": task.is_part,
        "summary": clip(task.summary, 400),
        "weighs_sites": task.weighs_sites,
        "one_each": False,
    }
