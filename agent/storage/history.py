"""One person's conversations. Every query is held to that person, so no id opens another's."""

import re
import secrets
import time
import unicodedata
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from agent.records.events import Mode
from agent.records.run import RunStatus
from agent.storage.database import Database, storable
from agent.storage.faults import NotFound
from agent.storage.locks import lock_file
from agent.storage.tables import conversations, events, runs
from agent.storage.workspaces import remove_files
from language.terms import unaccented

TITLE_LENGTH = 80
LONGEST_WORD = 100  # of a search; more of it would narrow nothing down


class Conversation(NamedTuple):
    id: str
    title: str
    folder: str | None
    updated_at: float
    no_web: bool = False


class RunSummary(NamedTuple):
    id: str
    conversation_id: str
    goal: str
    mode: Mode
    status: RunStatus
    own_key: bool
    share_token: str | None
    created_at: float


_RUNS = sa.select(*runs.c[RunSummary._fields]).join_from(runs, conversations)
_ONE_RUN = _RUNS.where(  # built once, as every look at a live run asks it
    runs.c.id == sa.bindparam("run"), conversations.c.owner == sa.bindparam("owner")
)


def new_id() -> str:
    return secrets.token_hex(8)


class History:
    def __init__(self, database: Database, owner: str) -> None:
        self._database = database
        self._owner = owner
        self._mine = conversations.c.owner == owner

    def begin(self, title: str, folder: str | None = None, no_web: bool = False) -> Conversation:
        conversation = Conversation(new_id(), _title(title), folder, time.time(), no_web)
        row = {"owner": self._owner, **conversation._asdict()}
        self._database.execute(conversations.insert(), row)
        return conversation

    def conversation(self, conversation_id: str) -> Conversation:
        found = self._conversations(conversations.c.id == storable(conversation_id), limit=1)
        if not found:
            raise NotFound
        return found[0]

    def conversations(self, search: str = "", limit: int | None = None) -> list[Conversation]:
        """Newest first. Each word must occur in the title, a question or an answer."""
        return self._conversations(*map(_mentions, storable(search).split()[:8]), limit=limit)

    def run(self, run_id: str) -> RunSummary:
        wanted = {"run": storable(run_id), "owner": self._owner}
        if not (rows := self._database.execute(_ONE_RUN, wanted)):
            raise NotFound
        return RunSummary(*rows[0])

    def runs(
        self, conversation_id: str | None = None, limit: int | None = None
    ) -> list[RunSummary]:
        """Newest first."""
        within = [runs.c.conversation_id == conversation_id] if conversation_id else []
        return self._runs(*within, limit=limit)

    def comparisons(self) -> list[list[RunSummary]]:
        """The runs that were started together to compare modes, the newest comparison first."""
        comparison = self._database.json_in(events.c.body)["comparison"].as_string()
        query = _RUNS.add_columns(comparison).join(events, events.c.run_id == runs.c.id)
        query = query.where(self._mine, events.c.position == 0, comparison.is_not(None))
        found: dict[str, dict[Mode, RunSummary]] = {}
        for *columns, comparison_id in self._database.execute(query.order_by(runs.c.created_at)):
            run = RunSummary(*columns)
            found.setdefault(comparison_id, {}).setdefault(run.mode, run)  # not an imported copy
        return [list(by_mode.values()) for by_mode in reversed(found.values())]

    def running(self) -> list[RunSummary]:
        return self._runs(runs.c.status == "running", limit=None)

    def rename(self, conversation_id: str, title: str) -> None:
        if title.strip():
            self._update(conversation_id, title=_title(title))

    def set_folder(self, conversation_id: str, folder: str | None) -> None:
        self._update(conversation_id, folder=folder)

    def set_no_web(self, conversation_id: str, no_web: bool) -> None:
        self._update(conversation_id, no_web=no_web)

    def delete(self, conversation_id: str) -> None:
        """With its runs, evidence, files and shared links."""
        erase(self._database, self.conversation(conversation_id).id)

    def share(self, run_id: str) -> str:
        token = self.run(run_id).share_token or secrets.token_urlsafe(24)
        self._set_token(run_id, token)
        return token

    def revoke(self, run_id: str) -> None:
        self._set_token(self.run(run_id).id, None)

    def _set_token(self, run_id: str, token: str | None) -> None:
        self._database.execute(runs.update().filter_by(id=run_id).values(share_token=token))

    def _update(self, conversation_id: str, **values: str | bool | None) -> None:
        target = conversations.update().filter_by(id=self.conversation(conversation_id).id)
        self._database.execute(target.values(values))

    def _conversations(self, *where: Any, limit: int | None) -> list[Conversation]:
        query = sa.select(*conversations.c[Conversation._fields]).where(self._mine, *where)
        query = query.order_by(conversations.c.updated_at.desc()).limit(limit)
        return [Conversation(*row) for row in self._database.execute(query)]

    def _runs(self, *where: Any, limit: int | None) -> list[RunSummary]:
        query = _RUNS.where(self._mine, *where).order_by(runs.c.created_at.desc()).limit(limit)
        return [RunSummary(*row) for row in self._database.execute(query)]


def erase(database: Database, conversation_id: str) -> None:
    remove_files(database, conversation_id)
    for run in database.execute(sa.select(runs.c.id).filter_by(conversation_id=conversation_id)):
        lock_file(database.home, run.id).unlink(missing_ok=True)
    database.execute(conversations.delete().filter_by(id=conversation_id))
    if database.file:  # or the words would linger in SQLite's log
        database.execute(sa.text("PRAGMA wal_checkpoint(TRUNCATE)"))


def _title(text: str) -> str:
    words = " ".join(storable(text).split())
    return words if len(words) <= TITLE_LENGTH else f"{words[: TITLE_LENGTH - 1]}…"


def _mentions(word: str) -> sa.ColumnElement[bool]:
    """A substring match, which needs no word boundaries and so serves Chinese too.

    SQLite folds the case of ASCII alone, and PostgreSQL's folding depends on its locale, so the
    pattern spells out each letter's forms.
    """
    pattern = "".join(map(_forms_of, unicodedata.normalize("NFC", word[:LONGEST_WORD])))
    said = (column.regexp_match(pattern) for column in (runs.c.goal, runs.c.answer))
    in_a_run = sa.exists().where(runs.c.conversation_id == conversations.c.id, sa.or_(*said))
    return conversations.c.title.regexp_match(pattern) | in_a_run


def _forms_of(character: str) -> str:
    if not character.isalpha():
        return re.escape(character)
    forms = {character, character.lower(), character.upper(), *_letters().get(_bare(character), ())}
    return f"[{''.join(sorted(form for form in forms if len(form) == 1))}][\u0300-\u036f]*"


@cache
def _letters() -> dict[str, list[str]]:
    """The Latin, Greek and Cyrillic letters, by what they are without case and accents."""
    letters: dict[str, list[str]] = {}
    for letter in filter(str.isalpha, map(chr, [*range(0x530), *range(0x1E00, 0x1F00)])):
        letters.setdefault(_bare(letter), []).append(letter)
    return letters


def _bare(letter: str) -> str:
    return unaccented(letter).casefold()
