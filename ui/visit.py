"""One person's view of the app: their account, and the settings that they chose."""

from collections.abc import Mapping
from functools import cache
from zoneinfo import available_timezones

import streamlit as st

from agent.account import Account
from agent.records.run import Run
from agent.settings.layers import Values, over_saved, read_saved, save, tidy
from agent.settings.typed import parse_settings, visitor_settings
from language.phrase import Phrase, PlainError
from ui.host import Host

RUNS_KEPT = 12


class Visit:
    def __init__(self, host: Host, owner: str) -> None:
        self.host = host
        self._owner = owner
        home = host.engine.settings.home
        self.chosen = read_saved(home) if host.for_owner else host.visitors.of(owner).settings
        self.fault: Phrase | None = None
        try:
            self.account = self.trying({})
        except PlainError as error:  # Settings must still open, or nobody could mend it
            self.account, self.fault = host.engine.account(owner), error.phrase

    @property
    def timezone(self) -> str:
        zone = st.context.timezone
        return zone if zone and zone in _zones() else "UTC"

    def trying(self, changes: Mapping[str, str]) -> Account:
        """The account as it would be with these settings. An empty value removes one."""
        chosen = self._with(changes)
        if self.host.for_owner:
            settings = parse_settings(over_saved(self.host.values, chosen))
        else:
            settings = visitor_settings(self.host.values, chosen)
        return self.host.engine.account(self._owner, settings)

    def choose(self, changes: Mapping[str, str]) -> None:
        """The owner's choices are saved in a file; a visitor's stay in memory."""
        self.account, self.chosen = self.trying(changes), self._with(changes)
        if self.host.for_owner:
            save(self.account.settings.home, self.chosen)
        else:
            self.host.visitors.of(self._owner).settings = self.chosen

    def run(self, run_id: str) -> Run:
        """The session keeps its latest runs, so that a refresh reads only new events."""
        kept: dict[str, Run] = st.session_state.setdefault("runs", {})
        # Out of the cache while it is updated: an overlapping rerun loads a copy of its own.
        run = kept[run_id] = self.account.run(run_id, kept.pop(run_id, None))
        for stale in list(kept)[:-RUNS_KEPT]:
            kept.pop(stale, None)
        return run

    def _with(self, changes: Mapping[str, str]) -> Values:
        return tidy({**self.chosen, **changes})


@cache
def _zones() -> set[str]:
    return available_timezones()
