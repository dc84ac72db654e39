"""A run's events and its inbox of commands. Who may see a run is decided elsewhere."""

import time
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from pydantic import ValidationError
from sqlalchemy.exc import IntegrityError

from agent.records.commands import COMMAND, Command
from agent.records.events import EVENT, Event
from agent.records.fold import apply, fold
from agent.records.run import Run, RunStatus
from agent.storage.database import Database, as_json, storable
from agent.storage.faults import NEWER, NotFound, StorageError
from agent.storage.tables import commands, conversations, events, runs

# Built once: a live run needs these many times a second, and building one costs more than its run.
_RUN = sa.bindparam("run", type_=sa.String)
_HEAD = (
    sa.select(runs.c.conversation_id, runs.c.draft, conversations.c.no_web)
    .join_from(runs, conversations)
    .where(runs.c.id == _RUN)
)
_TAIL = (
    sa.select(events.c.body)
    .where(events.c.run_id == _RUN, events.c.position >= sa.bindparam("known"))
    .order_by(events.c.position)
)
_INBOX = sa.select(commands).where(commands.c.run_id == _RUN).order_by(commands.c.id)
_SUMMARISE, _ADD_EVENTS = runs.update().where(runs.c.id == _RUN), events.insert()


class Entry(NamedTuple):
    """What one transaction adds to a run."""

    run_id: str
    position: int
    events: Sequence[Event]
    obeyed: Sequence[int]
    status: RunStatus
    draft: str
    answer: str


class Superseded(Exception):
    """The run was deleted, or another process has taken it over."""


class RunLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, run: Run) -> None:
        row = {
            "id": run.id,
            "conversation_id": run.conversation_id,
            "goal": storable(run.goal),
            "mode": run.mode,
            "status": run.status,
            "answer": storable(run.answer),
            "draft": "",
            "own_key": run.start.own_key,
            "created_at": time.time(),
        }
        touched = conversations.update().where(conversations.c.id == run.conversation_id)
        with self._database.transaction() as connection:
            if not connection.execute(touched.values(updated_at=time.time())).rowcount:
                raise NotFound
            connection.execute(runs.insert(), row)
            connection.execute(_ADD_EVENTS, _rows(run.id, 0, run.events))

    def load(self, run_id: str, known: Run | None = None) -> Run:
        """Given the run as it was last seen, reads only what is new and updates that object."""
        wanted = {"run": run_id, "known": len(known.events) if known else 0}
        with self._database.transaction() as connection:
            if not (row := connection.execute(_HEAD, wanted).first()):
                raise NotFound
            bodies = connection.scalars(_TAIL, wanted).all()
        try:
            fresh = [EVENT.validate_json(body) for body in bodies]
        except ValidationError as error:
            raise StorageError(NEWER.fill(place=self._database.place)) from error
        if known:
            apply(known, fresh)
        run = known or fold(run_id, fresh, row.conversation_id)
        run.draft = row.draft if run.status == "running" else ""
        run.no_web = row.no_web
        return run

    def load_shared(self, token: str) -> Run:
        query = sa.select(runs.c.id).filter_by(share_token=storable(token))
        if not (rows := self._database.execute(query)):
            raise NotFound
        return self.load(rows[0].id)

    async def append(self, entry: Entry) -> None:
        await self._database.patiently(self._append, entry)

    def _append(self, entry: Entry) -> None:
        rows = _rows(entry.run_id, entry.position, entry.events)
        summary: dict[str, str | None] = {"draft": storable(entry.draft)}
        if rows:
            summary |= {"status": entry.status, "answer": storable(entry.answer)}
        # A link is to the answer that was shared: it follows the user's hand, but not a model's.
        if any(event.type != "changed_by_hand" for event in entry.events):
            summary["share_token"] = None
        try:
            with self._database.transaction() as connection:
                connection.execute(_SUMMARISE, {"run": entry.run_id, **summary})
                if rows:
                    connection.execute(_ADD_EVENTS, rows)
                if entry.obeyed:
                    connection.execute(commands.delete().where(commands.c.id.in_(entry.obeyed)))
        except IntegrityError as clash:
            # A commit can succeed although its reply was lost. Then the events there are ours.
            there = sa.select(events.c.body).filter_by(run_id=entry.run_id, position=entry.position)
            if [row.body for row in self._database.execute(there)] != [rows[0]["body"]]:
                raise Superseded from clash

    def source_numbers(self, conversation_id: str) -> dict[str, int]:
        """Return the number of each address that any run of the conversation has read."""
        body = self._database.json_in(events.c.body)
        columns = body["url"].as_string(), body["source_id"].as_integer()
        return dict(self._events_of(conversation_id, "source_read", *columns))

    def changed_by_hand(self, conversation_id: str) -> set[str]:
        """Return the ids of the conversation's runs that have had a change by hand."""
        return {row.id for row in self._events_of(conversation_id, "changed_by_hand", runs.c.id)}

    def post(self, run_id: str, command: Command) -> None:
        try:
            self._database.execute(commands.insert(), {"run_id": run_id, "body": as_json(command)})
        except IntegrityError as error:
            raise NotFound from error

    def inbox(self, run_id: str) -> list[tuple[int, Command]]:
        rows = self._database.execute(_INBOX, {"run": run_id})
        return [(row.id, COMMAND.validate_json(row.body)) for row in rows]

    def with_mail(self, run_ids: Collection[str]) -> set[str]:
        query = sa.select(commands.c.run_id).where(commands.c.run_id.in_(run_ids))
        return {row.run_id for row in self._database.execute(query)}

    def running_on_hosts_key(self) -> dict[str, str]:
        """Each such run's owner, by its id."""
        query = sa.select(runs.c.id, conversations.c.owner).join_from(runs, conversations)
        return dict(
            self._database.execute(query.where(runs.c.status == "running", ~runs.c.own_key))
        )

    def _events_of(
        self, conversation_id: str, kind: str, *columns: sa.ColumnElement[Any]
    ) -> Sequence[Any]:
        is_of_kind = events.c.body.contains(f'"type": "{kind}"', autoescape=True)
        query = sa.select(*columns).join_from(events, runs).order_by(runs.c.created_at)
        return self._database.execute(
            query.where(runs.c.conversation_id == conversation_id, is_of_kind)
        )


def _rows(run_id: str, position: int, new: Sequence[Event]) -> list[dict[str, object]]:
    return [
        {"run_id": run_id, "position": place, "body": as_json(event)}
        for place, event in enumerate(new, position)
    ]
