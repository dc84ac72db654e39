"""What every session of this server shares. It follows the secrets, which may be edited."""

import gc
import logging
import os
import sys
import threading
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import streamlit as st
from cachetools import TTLCache
from streamlit.errors import StreamlitSecretNotFoundError

from agent.engine import Engine
from agent.models.download import ModelDownload
from agent.runtime.logs import log_to
from agent.settings.layers import Values, outside_values
from agent.settings.typed import parse_settings
from language.phrase import Phrase, PlainError
from tools.web.extraction import preload

BAD_SECRETS = Phrase(
    en="This app's secrets cannot be read, so it is closed until its host mends them. They must "
    "be TOML, with text in quotation marks.",
    zh="无法读取本应用的 Secrets，管理员修复之前暂停使用。内容必须是 TOML 格式，文字要加引号。",
)

SLOW_IMPORTS = ("ddgs.ddgs", "genai_prices", "rjieba")

VISITOR_IDLE_SECONDS = 12 * 3600
MOST_VISITORS = 10_000

_starting, _remembering = threading.Lock(), threading.Lock()
_present: "Host | None" = None


@dataclass(repr=False)
class Remembered:
    """What is known of a visitor but never stored: their keys, and the password that they gave."""

    settings: Values = field(default_factory=dict)
    password_hash: str = ""


@dataclass(frozen=True, repr=False)
class Host:
    engine: Engine
    values: Values
    for_owner: bool
    download: ModelDownload
    secrets: dict[str, Any]
    visitors: TTLCache[str, Remembered]

    def remembered(self, owner: str) -> Remembered:
        with _remembering:  # storing it again restarts its idle time
            known = self.visitors[owner] = self.visitors.get(owner, Remembered())
            return known


def host() -> Host:
    global _present
    with _starting:
        secrets = _secrets()
        if _present is None:
            _present = _start(secrets or {})
        elif secrets is not None and secrets != _present.secrets:
            _present = _renewed(_present, secrets)
        return _present


def is_outdated() -> bool:
    """Whether the secrets have changed since this session's page was last drawn in full."""
    try:
        return host() is not st.session_state.get("host")
    except PlainError:  # the page says why, once it is drawn again
        return True


def _secrets() -> dict[str, Any] | None:
    """A broken file must not pass for an empty one, which has no password."""
    try:
        return st.secrets.to_dict()
    except StreamlitSecretNotFoundError as error:
        if error.error_id == "no-secrets-found":
            return None
        raise PlainError(BAD_SECRETS) from None  # the cause may quote a key


def _start(secrets: dict[str, Any]) -> Host:
    log_to(logging.StreamHandler())
    values = outside_values(secrets)
    settings = parse_settings(values)
    # Shared unless the launcher says otherwise, and then only on loopback.
    on_loopback = st.get_option("server.address") in ("127.0.0.1", "localhost", "::1")
    for_owner = os.environ.get("PLAINPLAN_OWNER") == "1" and on_loopback
    engine = Engine(settings, shared=not for_owner)
    threading.Thread(target=warm_up, args=(not for_owner,), daemon=True).start()
    download = ModelDownload(settings.home / "models", settings.model_hub)
    visitors: TTLCache[str, Remembered] = TTLCache(MOST_VISITORS, VISITOR_IDLE_SECONDS)
    return Host(engine, values, for_owner, download, secrets, visitors)


def _renewed(old: Host, secrets: dict[str, Any]) -> Host:
    """Runs under way keep their settings, and go on unless the store itself has moved."""
    values, engine = outside_values(secrets), old.engine
    settings, before = parse_settings(values), engine.settings
    if (settings.home, settings.database_url) != (before.home, before.database_url):
        engine = Engine(settings, shared=not old.for_owner)
        old.engine.close()
    engine.settings = settings
    return replace(old, engine=engine, values=values, secrets=secrets)


def warm_up(for_visitors: bool = True) -> None:
    """While the first visitor is still typing."""
    preload(for_visitors)
    # Beside a busy thread, each read of a socket or the store waits this long for its turn.
    sys.setswitchinterval(0.001)
    for module in SLOW_IMPORTS:
        import_module(module)
    gc.freeze()  # or each full collection walks all these modules, and every run waits for it
    gc.set_threshold(10_000)  # a request makes more objects than the usual 700
