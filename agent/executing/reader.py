"""The reader: one model call notes what some passages say, and code keeps what they bear out."""

import asyncio
from collections.abc import Sequence
from functools import partial

from agent.context.concurrency import all_of
from agent.context.journal import Journal
from agent.context.model import RunModel
from agent.evidence.groups import EvidenceGroup
from agent.evidence.packing import fitting, pack
from agent.executing.notes import Task, findings_in, notes_in
from agent.models.contract import ModelError, Request, UserText
from agent.models.lenient_json import read_json
from agent.models.schema import TEXT, Schema, object_schema
from agent.prompts import prompt
from agent.records import events as e
from agent.records.findings import Finding
from language.phrase import Phrase
from language.tokens import clip

ATTEMPTS = 2
SOURCES_A_VALUE = 3  # notes for a field that is no list
TOKENS_A_NOTE = 120
LIST_TOKENS = 4000
TOKENS_A_FIELD = 400  # of passages; a model with a large context gets more

UNREADABLE = Phrase(en="The model's notes could not be read.", zh="无法读懂模型做的笔记。")


class Reader:
    def __init__(self, journal: Journal, model: RunModel) -> None:
        self._journal = journal
        self._model = model

    async def read_best(self, task: Task, passages: Sequence[e.PassageRef]) -> None:
        """Read as many of the first passages as the task is worth, and record the reading."""
        share = max(TOKENS_A_FIELD, self._model.evidence_tokens() // 15) * (len(task.fields) + 1)
        if not task.lists and self._journal.run.start.depth == "quick":
            passages = self._fitting(passages, share)
        self._journal.record(await self._read(task, passages))

    async def read_all(self, task: Task, passages: Sequence[e.PassageRef]) -> None:
        """Read every passage, in parts side by side, and record each part as it is read."""
        room = self._model.room_in("executor", partial(self._request, task, [], ""))
        parts, rest = [], sorted(passages)
        while rest:
            parts.append(self._fitting(rest, room))
            rest = rest[len(parts[-1]) :]

        async def read_part(part: Sequence[e.PassageRef]) -> None:
            while part:  # after an overflow, less fits than was reckoned
                self._journal.record(reading := await self._read(task, part))
                part = part[len(reading.read) :]

        await all_of(*map(read_part, parts))

    async def _read(self, task: Task, passages: Sequence[e.PassageRef]) -> e.FindingsNoted:
        run, shown = self._journal.run, list(passages)

        def build(again: str, budget: int) -> Request:
            shown[:] = self._fitting(passages, budget - 2)
            return self._request(task, shown, again, budget)

        findings: list[Finding] = []
        fault: Phrase | None = None
        cut, again = False, ""
        for _ in range(ATTEMPTS if passages else 0):
            try:
                reply = await self._model.complete("executor", partial(build, again), task.step_id)
            except ModelError as error:
                if error.kind == "setting":
                    raise
                fault = error.phrase
                break
            notes = notes_in(read_json(reply.text), task.fields)
            if reply.cut:
                notes = (notes or [])[:-1] or None  # the last one may be half written
            fault = UNREADABLE if notes is None else None
            findings = await asyncio.to_thread(findings_in, run, task, shown, notes or [])
            cut = reply.cut and bool(findings)
            if findings or notes == []:
                break
            again = "unreadable" if fault else "misquoted"
        return e.FindingsNoted(
            step_id=task.step_id,
            call_id=task.call_id,
            item=task.item,
            fields=list(task.fields),
            read=shown,
            findings=findings,
            fault=fault,
            cut=cut,
        )

    def _fitting(self, passages: Sequence[e.PassageRef], room: int) -> list[e.PassageRef]:
        return fitting(self._journal.run, _group(passages), room) or list(passages[:1])

    def _request(
        self, task: Task, passages: Sequence[e.PassageRef], again: str, budget: int
    ) -> Request:
        run = self._journal.run
        system, user = prompt(
            "read",
            run,
            evidence=pack(run, [_group(passages)], budget),
            task=task.title,
            fields=task.fields,
            lists=task.lists,
            summary=clip(task.summary, 400),
            again=again,
        )
        notes: Schema = {"type": "array", "items": object_schema({"quote": TEXT, "value": TEXT})}
        room = TOKENS_A_NOTE * SOURCES_A_VALUE * len(task.fields)
        if task.item:  # a cell has one value, unless sources differ
            notes["maxItems"] = SOURCES_A_VALUE
        schema = object_schema(dict.fromkeys(task.fields, notes))
        room = room if task.item else max(room, LIST_TOKENS if task.lists else LIST_TOKENS // 4)
        return Request(system, [UserText(user)], schema=schema, max_tokens=room)


def _group(passages: Sequence[e.PassageRef]) -> EvidenceGroup:
    return EvidenceGroup("", passages, addresses="none")
