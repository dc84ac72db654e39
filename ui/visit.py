"""One person's view of the app: their account, and the settings that they chose."""

from collections.abc import Callable, Mapping
from functools import cache
from inspect import ismethod
from typing import Any, cast
from zoneinfo import available_timezones

import streamlit as st

from agent.account import Account
from agent.records.run import Run
from agent.settings.choices import Choices
from agent.settings.layers import Values, read_saved, save
from agent.settings.limits import Limits
from language.phrase import Phrase, PlainError
from ui.host import Host, host
from ui.identity import is_admitted
from ui.sessions import this_session

RUNS_KEPT = 12


PASSWORD_CHANGED = Phrase(
    en="The password has changed. Reload the page and enter the new one.",
    zh="密码已更改。请刷新页面并输入新密码。",
)


class _CurrentAccount:
    """Stands for whichever account is current when a method is called, not when it is looked up.

    A button keeps its method from when it was drawn, and the host may have changed the caps since.
    """

    def __init__(self, current: Callable[[], Account]) -> None:
        self._current = current

    def __getattr__(self, name: str) -> Any:
        if not ismethod(value := getattr(self._current(), name)):
            return value
        return lambda *args, **options: getattr(self._current(), name)(*args, **options)


class Visit:
    def __init__(self, host: Host, owner: str) -> None:
        self._owner = owner
        self._follow(host)
        self.account = cast(Account, _CurrentAccount(self._current_account))

    def _follow(self, host: Host) -> None:
        self.host = host
        if host.for_owner:
            chosen = read_saved(host.engine.settings.home)
        else:
            limits = host.engine.account(self._owner).preferences.limits
            chosen = host.remembered(self._owner).settings | limits
        self.choices = Choices(host.values, chosen, host.for_owner)
        self.fault: Phrase | None = None
        try:
            self._account = self.trying({})
        except PlainError as error:  # Settings must still open, or nobody could mend it
            self._account, self.fault = host.engine.account(self._owner), error.phrase

    def _current_account(self) -> Account:
        """A callback or a fragment outlives the run of the page that let this person in."""
        if (present := host()) is not self.host:
            if not is_admitted(present, self._owner):
                st.rerun()  # to the password form; outside a script run this does nothing
                raise PlainError(PASSWORD_CHANGED)
            self._follow(present)
        return self._account

    @property
    def timezone(self) -> str:
        zone = st.context.timezone
        return zone if zone and zone in _zones() else "UTC"

    @property
    def chosen(self) -> Values:
        return self.choices.chosen

    def trying(self, changes: Mapping[str, str]) -> Account:
        """The account as it would be with these settings. An empty value removes one."""
        choices = self.choices.changed(changes) if changes else self.choices
        return self.host.engine.account(self._owner, choices.settings())

    def choose(self, changes: Mapping[str, str]) -> None:
        """The owner's choices are saved in a file; of a visitor's, only limits are stored."""
        choices = self.choices.changed(changes)
        if self.host.for_owner:
            save(self.host.engine.settings.home, choices.chosen)
        else:
            rest, names = dict(choices.chosen), Limits.setting_names().values()
            self._account.prefer(limits={name: rest.pop(name) for name in names if name in rest})
            self.host.remembered(self._owner).settings = rest
        self._account, self.choices = self.trying(changes), choices

    def run(self, run_id: str) -> Run:
        """The session keeps its latest runs, so that a refresh reads only new events."""
        kept = (session := this_session()).runs
        # Out of the cache while it is updated: an overlapping rerun loads a copy of its own.
        run = kept[run_id] = self.account.run(run_id, kept.pop(run_id, None))
        session.conversations.add(run.conversation_id)
        for stale in list(kept)[:-RUNS_KEPT]:
            kept.pop(stale, None)
        return run


@cache
def _zones() -> set[str]:
    return available_timezones()
