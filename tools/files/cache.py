"""What has been made from files: their text, tables and search index. It is never on disk."""

import sys
import threading
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache, TLRUCache, cached

from language.phrase import Phrase
from tools.files.workspace import Entry, Workspace
from tools.workers.memory import budget
from tools.workers.pool import give_up_if_stopped, replace_workers

KEPT_BYTES = 100_000_000
KEPT_SECONDS = 3600
_REFUSAL_SECONDS = 120  # one for want of memory may not hold later


Made = TypeVar("Made")


class _Key(NamedTuple):
    workspace: str
    entries: tuple[Entry, ...]
    purpose: Hashable


_changed = threading.Condition()
_cache: TLRUCache[Any, Any] = TLRUCache(
    KEPT_BYTES,
    lambda _, made, now: now + (_REFUSAL_SECONDS if isinstance(made, Phrase) else KEPT_SECONDS),
    getsizeof=lambda made: min(KEPT_BYTES, 1000 + _size(made)),
)
_deleted: LRUCache[str, None] = LRUCache(1000)


def kept(
    workspace: Workspace, entries: tuple[Entry, ...], purpose: Hashable, make: Callable[[], Made]
) -> Made:
    """Return what `make` makes of these files, calling it once however many ask.

    Anything but text or bytes is to have a `size`: about how many bytes it holds.
    """
    key = _Key(workspace.key, entries, purpose)
    with _changed:
        made: Made | None = _cache.get(key)
    if made is None:
        with budget.loading(sum(entry.size for entry in entries)):
            give_up_if_stopped()
            made = _once(key, make)
        if workspace.key in _deleted:  # while it was being made
            forget(workspace.key)
    return made


def listed(workspace: Workspace) -> list[Entry]:
    """Return the files, and forget what was made from any that has gone or changed."""
    present = set(entries := workspace.entries())
    _drop(lambda key: key.workspace == workspace.key and not present.issuperset(key.entries))
    return entries


def forget(workspace_key: str) -> None:
    """For a workspace that is deleted for good."""
    with _changed:
        _deleted[workspace_key] = None
    _drop(lambda key: key.workspace == workspace_key)
    replace_workers()


def forget_expired() -> None:
    with _changed:
        _cache.expire()


@cached(_cache, key=lambda key, _: key, condition=_changed)
def _once(key: _Key, make: Callable[[], Any]) -> Any:
    return make()


def _size(made: object) -> int:
    return getattr(made, "size", sys.getsizeof(made))


def _drop(is_stale: Callable[[_Key], bool]) -> None:
    with _changed:
        _cache.expire()
        for key in list(filter(is_stale, _cache)):
            _cache.pop(key, None)


def _drop_largest() -> bool:
    with _changed:
        sizes = {key: _size(made) for key, made in _cache.items()}
        if has_large := max(sizes.values(), default=0) > 1_000_000:
            _cache.pop(max(sizes, key=sizes.__getitem__), None)
        return has_large


budget.caches.append(_drop_largest)
