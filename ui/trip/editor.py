"""Changing a trip by hand. Each button in the timeline opens a small dialog, or acts at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from agent.records.plan import Action
from agent.records.run import Run
from language.phrase import Phrase, PlainError
from tools.trips import words
from tools.trips.trip import MINUTE, Change, Item, Kind, Trip
from ui.clicks import callback, once, show_fault
from ui.strings import language, t
from ui.text import plain, said
from ui.trip.markup import trip_html
from ui.visit import Visit

MOST_SUGGESTIONS = 8
NO_NAME = Phrase(en="Choose a place, or type its name.", zh="请选一个地点，或输入它的名称。")

# The timeline is plain HTML, so its clicks are heard here. A change redraws it, and the keyboard's
# focus is then put back where it was.
_SCRIPT = """
export default function ({ data, parentElement, setTriggerValue }) {
  const mine = `button[data-editor="${data.key}"]`
  document.removeEventListener("click", parentElement.listener)
  document.addEventListener("click", parentElement.listener = event => {
    const button = event.target.closest(mine)
    if (button) setTriggerValue("pick", parentElement.picked = button.dataset.pick)
  })
  if (parentElement.wasOpen && !data.isOpen) setTimeout(() => {
    const same = document.querySelector(`${mine}[data-pick="${parentElement.picked}"]`)
    ;(same ?? document.querySelector(mine))?.focus({ preventScroll: true })
  }, 300)
  parentElement.wasOpen = data.isOpen
  return () => document.removeEventListener("click", parentElement.listener)
}
"""


@dataclass
class _Dialog:
    editor: str
    subject: str  # "item", "day", "add", or "outcome" once there is one
    number: int = 0
    is_stale: bool = False  # the trip has changed since the page was drawn


class Editor:
    def __init__(self, visit: Visit, run: Run, trip: Trip, key: str) -> None:
        self._visit, self._run_id, self._trip, self._key = visit, run.id, trip, key
        self._version = f"{key}-{len(run.by_hand)}"  # so that a form starts from the present trip
        self._days = {
            n: words.joined([words.day_name(n), words.short_date(day.date)], " · ", " · ")
            for n, day in enumerate(trip.days, 1)
        }

    def show(self) -> None:
        dialog = st.session_state.get("trip_dialog")
        is_open = bool(dialog and dialog.editor == self._key)
        st.components.v2.component("plainplan_trip", js=_SCRIPT)(
            key=f"clicks-{self._key}",
            data={"key": self._key, "isOpen": is_open},
            on_pick_change=callback(self._key, self._picked),
        )
        if dialog and is_open:
            dialog.is_stale = False
            title, body = self._contents(dialog)
            st.dialog(title, on_dismiss=self._close)(self._draw)(dialog, body)

    def _picked(self) -> None:
        if not (pick := st.session_state[f"clicks-{self._key}"].get("pick")):
            return
        subject, number = pick.split(":")
        st.session_state.trip_dialog = _Dialog(self._key, subject, int(number))
        if subject == "undo":
            self._apply([Change(op="undo")])
        elif subject == "offer":
            self._apply(self._trip.offers[int(number)].changes)

    def _contents(self, dialog: _Dialog) -> tuple[str, Callable[[], None]]:
        number, items = dialog.number, {item.number: item for item in self._trip.items}
        match dialog.subject:
            case "item" if number in items:
                return plain(items[number].title), partial(self._item_form, items[number])
            case "day" if number in self._days:
                return said(self._days[number]), partial(self._day_form, number)
            case "add" if number in self._days:
                title = t("trip_add_to", day=words.day_name(number))
                return title, partial(self._add_form, number)
            case "outcome":
                return t("trip_changed"), self._outcome
        return t("trip_unchanged"), self._done

    def _draw(self, dialog: _Dialog, body: Callable[[], None]) -> None:
        if dialog.is_stale:
            st.rerun()
        show_fault(self._key)
        with st.container(key="trip-dialog"):
            body()

    def _item_form(self, item: Item) -> None:
        key = f"{self._version}-{item.number}"
        day = next(n for n, _, other in self._trip.entries() if other is item)
        minutes = max(1, min(24 * 60, (item.ends_at - item.starts_at) // MINUTE))
        before = {"day": day, "start": item.start.time(), "minutes": minutes, "fixed": item.fixed}

        def changes() -> list[Change]:
            now = {name: st.session_state[f"{key}-{name}"] for name in before}
            new = {name: value for name, value in now.items() if value not in (None, before[name])}
            change, is_fixed = partial(Change, item=str(item.number)), new.pop("fixed", None)
            if "start" in new:
                new["start"] = f"{new['start']:%H:%M}"
            made = [change(op="replace", **new)] if new else []
            if is_fixed is not None:
                made.append(change(op="fix" if is_fixed else "unfix"))
            return made

        with st.form(key, border=False):
            names = {number: said(words.day_name(number)) for number in self._days}
            st.pills(
                t("trip_day"), names, default=day, format_func=names.__getitem__, key=f"{key}-day"
            )
            with st.container(horizontal=True):
                st.time_input(t("trip_start"), item.start.time(), key=f"{key}-start", step=300)
                st.number_input(t("trip_minutes"), 1, 24 * 60, minutes, 15, key=f"{key}-minutes")
            st.checkbox(t("trip_fix"), item.fixed, key=f"{key}-fixed")
            st.caption(t("trip_time_note"))
            self._submit(t("trip_apply"), changes)
        self._button(t("trip_remove"), "delete", Change(op="remove", item=str(item.number)))

    def _add_form(self, day: int) -> None:
        key = f"{self._version}-add-{day}"
        kinds = {kind: said(words.KINDS[kind]) for kind in ("sight", "meal", "rest")}

        def changes() -> list[Change]:
            found, typed, start = (
                st.session_state.get(f"{key}-{name}") for name in ("found", "typed", "start")
            )
            kind: Kind = st.session_state[f"{key}-kind"] or "sight"
            usual = found if kind == "sight" else words.KINDS[kind].say(language())
            if not (title := (typed or "").strip() or usual):
                raise PlainError(NO_NAME)
            start = start and f"{start:%H:%M}"
            return [Change(op="add", day=day, kind=kind, title=title, start=start)]

        kind = st.pills(
            t("trip_kind"), kinds, default="sight", format_func=kinds.__getitem__, key=f"{key}-kind"
        )
        with st.form(key, border=False):
            found = [sight.name for sight in self._trip.reserve[:MOST_SUGGESTIONS]]
            if found and kind in (None, "sight"):
                st.pills(t("trip_also_found"), found, format_func=plain, key=f"{key}-found")
            st.text_input(t("trip_name"), max_chars=80, key=f"{key}-typed")
            st.time_input(t("trip_start_if_any"), None, key=f"{key}-start", step=300)
            self._submit(t("trip_add"), changes)

    def _day_form(self, day: int) -> None:
        for other in (other for other in self._days if other != day):
            swap = Change(op="swap_days", day=day, value=str(other))
            self._button(t("trip_swap", day=self._days[other]), "swap_vert", swap)
        self._button(t("trip_add_day"), "add", Change(op="add_day", day=day + 1))
        if len(self._days) > 1:
            self._button(t("trip_remove_day"), "delete", Change(op="remove_day", day=day))

    def _outcome(self) -> None:
        st.html(trip_html("outcome.html", self._trip))
        for offer in self._trip.offers if self._trip.checks.problems else ():
            st.text(offer.text.say(language()))
            self._button(t("trip_accept"), "check", *offer.changes)
        self._done()
        if self._trip.undo_to is not None:
            self._button(t("trip_undo"), "undo", Change(op="undo"))

    def _done(self) -> None:
        st.button(t("trip_done"), type="primary", width="stretch", on_click=self._close)

    def _submit(self, label: str, changes: Callable[[], Sequence[Change]]) -> None:
        apply = callback(self._key, lambda: self._apply(changes()))
        st.form_submit_button(label, type="primary", width="stretch", on_click=apply)

    def _button(self, label: str, icon: str, *changes: Change) -> None:
        apply = callback(self._key, partial(self._apply, changes))
        key = f"{self._version}-{hash(repr(changes))}"
        st.button(label, key, on_click=apply, icon=f":material/{icon}:", width="stretch")

    def _apply(self, changes: Sequence[Change]) -> None:
        if not changes:
            return self._close()
        listed = [change.model_dump(mode="json", exclude_defaults=True) for change in changes]
        action = Action(tool="change_trip", arguments={"changes": listed, "trip": self._trip.id})

        def send() -> bool:
            self._visit.account.change_by_hand(self._run_id, action)
            return True

        once((self._version, repr(listed)), send)
        st.session_state.trip_dialog.subject = "outcome"
        st.session_state.trip_dialog.is_stale = True
        return None

    def _close(self) -> None:
        st.session_state.pop(f"fault-{self._key}", None)
        if dialog := st.session_state.pop("trip_dialog", None):
            dialog.is_stale = True
