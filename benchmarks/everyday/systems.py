"""The two systems. Both get the same web and model, and time enough for relayed replies."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.everyday.web import EverydayWeb
from benchmarks.peers.client import ask_peer
from benchmarks.peers.environment import peers_python
from plainplan import Account, Ask, Engine, load_settings

PATIENCE_SECONDS = 6 * 3600
SMOLAGENTS_STEPS = 20  # its own default
PROXY_KEY = "the-proxy-holds-the-key"


class Attempt(NamedTuple):
    answer: str
    status: str
    readable_at: float = float("inf")  # calls that begin later only check the answer
    detail: str = ""  # Plainplan's run id, or why a system failed


Asker = Callable[[str, str], Attempt]  # takes a question and the model's base URL


@contextmanager
def accounts(web: EverydayWeb, model: str, folder: Path) -> Iterator[Callable[[str], Account]]:
    """Yield what makes an account for a model's base URL.

    Other PLAINPLAN_ settings of the environment hold, such as the model's context.
    """
    os.environ |= {
        "OPENAI_API_KEY": PROXY_KEY,
        "OPENAI_MODEL": model,
        "DATABASE_URL": "",
        "PLAINPLAN_HOME": str(folder / "home"),
        "PLAINPLAN_MCP_SERVERS": "",
        "PLAINPLAN_MODEL_FILE": "",
        "PLAINPLAN_SEARCH": "searxng",
        "PLAINPLAN_ALLOW_HOSTS": ",".join(web.hosts),
        "PLAINPLAN_MAX_SECONDS": str(PATIENCE_SECONDS),
        "PLAINPLAN_MODEL_SECONDS": str(PATIENCE_SECONDS),
        "SEARXNG_URL": web.search_url,
        "PLAINPLAN_GEOCODER_URL": web.search_url,
        "PLAINPLAN_WEATHER_URL": web.search_url,
    }
    environment_lock = threading.Lock()

    def account_on(base_url: str) -> Account:
        with environment_lock:
            os.environ["OPENAI_BASE_URL"] = base_url
            return engine.account(settings=load_settings())

    with Engine(load_settings()) as engine:
        yield account_on


@contextmanager
def plainplan(web: EverydayWeb, model: str, folder: Path) -> Iterator[Asker]:
    def ask(question: str, base_url: str) -> Attempt:
        account = account_on(base_url)
        run = account.wait(account.start(Ask(question, fresh=True)))
        if not run.result:
            return Attempt("", run.status, detail=run.failure.en if run.failure else run.id)
        shown = next(event.at for event in run.events if event.type == "answer_given")
        # Passages shown for want of an answer might hold the right words by luck.
        answer = "" if run.result.is_salvage else run.result.text
        return Attempt(answer, run.status, shown.timestamp(), run.id)

    with accounts(web, model, folder) as account_on:
        yield ask


@contextmanager
def smolagents(web: EverydayWeb, model: str, folder: Path) -> Iterator[Asker]:
    peers_python()  # installs once, before the questions race to do it

    def ask(question: str, base_url: str) -> Attempt:
        result = ask_peer(
            "smolagents-browsing",
            question,
            base_url=base_url,
            api_key=PROXY_KEY,
            model=model,
            searxng_url=web.search_url,
            max_steps=SMOLAGENTS_STEPS,
            timeout=PATIENCE_SECONDS,
        )
        status = "failed" if result.error else "answered"
        return Attempt(result.answer, status, detail=result.error or "")

    yield ask


SYSTEMS = {"plainplan": plainplan, "smolagents": smolagents}
