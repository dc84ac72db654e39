"""A scripted model, a small web and a home folder: all that a run needs, on loopback."""

import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from agent.account import Ask
from agent.engine import Engine
from agent.models.chat import LEARNED, RetryPolicy
from agent.runtime.services import Services
from agent.settings.typed import parse_settings
from tests.support.model_server import ModelServer
from tests.support.places import SHAOYANG, PlacesServer
from tests.support.script import role_of, script
from tests.support.web import Page, SmallWeb
from tools.search.chain import SearchChain

ROOT = Path(__file__).parents[2]
RETRIES = RetryPolicy(backoff=0.01)

# Invented places, so that no model could know the answers.
PAGES = [
    Page("Harrow Light", "Harrow Light is a lighthouse in the town of Pellmouth, built in 1871."),
    Page("Pellmouth", "Pellmouth is a fishing town. The river Anner flows through Pellmouth."),
    Page("Ferry fares", "The ferry to Gull Island costs 14 euros and leaves daily at 08:05."),
    Page("Tide museum", "The tide museum opens at 10:00 and a ticket costs 6 euros."),
]


def eventually(check, seconds=60):
    """Wait for a condition. The bound only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


class Gate:
    """Holds a scripted reply back until the test opens it."""

    def __init__(self):
        self.reached, self._opened = threading.Event(), threading.Event()

    def before(self, reply):
        def gated(argument):
            self.reached.set()
            self._opened.wait(120)
            return reply(argument) if callable(reply) else reply

        return gated

    def await_arrival(self):
        assert self.reached.wait(60), "nothing came to the gate"

    def open(self):
        self._opened.set()


class World(ExitStack):
    def __init__(self, home, pages=PAGES):
        super().__init__()
        LEARNED.clear()  # an earlier test's server may have had the same port
        self.home = home
        self.model = self.enter_context(ModelServer(script()))
        self.web = self.enter_context(SmallWeb(pages))
        self.places = self.enter_context(PlacesServer(SHAOYANG))
        self.values = {
            "PLAINPLAN_HOME": str(home),
            "OPENAI_BASE_URL": self.model.base_url,
            "OPENAI_API_KEY": "sk-test-0123456789abcdef",
            "OPENAI_MODEL": "scripted",
            "PLAINPLAN_SEARCH": "searxng",
            "SEARXNG_URL": self.web.url,
            "PLAINPLAN_ALLOW_HOSTS": "127.0.0.1",
            "PLAINPLAN_GEOCODER_URL": self.places.url,
            "PLAINPLAN_WEATHER_URL": self.places.url,
            "PLAINPLAN_TILE_URL": f"{self.places.url}/tiles/{{z}}/{{x}}/{{y}}.png",
            "HF_ENDPOINT": self.web.url,
        }
        self._account = None

    def script(self, **by_role):
        self.model.script = script(**by_role)

    def set(self, **values):
        """Change settings; None removes one."""
        merged = self.values | values
        self.values = {name: str(value) for name, value in merged.items() if value is not None}

    def gate(self):
        gate = Gate()
        self.callback(gate.open)
        return gate

    def hold_search(self, words):
        """A gate before every search whose query holds these words."""
        gate, usual = self.gate(), self.web.search
        self.web.search = lambda query: (gate.before(usual) if words in query else usual)(query)
        return gate

    def engine(self, *tools, services=None, **options):
        services = services or Services(RETRIES, partial(SearchChain, backoff=(0.01,)))
        engine = Engine(parse_settings(self.values), tools, services=services, **options)
        return self.enter_context(engine)

    @property
    def account(self):
        self._account = self._account or self.engine().account()
        return self._account

    def start(self, goal="Which river flows through Pellmouth?", mode="plan-execute", **options):
        return self.account.start(Ask(goal, mode, **options))

    def ask(self, *arguments, **options):
        return self.account.wait(self.start(*arguments, **options))

    def send(self, run_id, command):
        self.account.send(run_id, command)
        return self.account.wait(run_id)

    def until(self, run_id, holds):
        return eventually(lambda: holds(run := self.account.run(run_id)) and run)

    def prompts(self, role):
        return [prompt for prompt in self.model.prompts if role_of(prompt) == role]

    @property
    def last_prompt(self):
        """The one that the answer was written from."""
        return [prompt for prompt in self.model.prompts if role_of(prompt) != "judge"][-1]

    def roles(self):
        return [role_of(prompt) for prompt in self.model.prompts]

    def environment(self):
        """For a process of its own, in which even ddgs can only reach the small web."""
        return {
            **os.environ,
            "LC_ALL": "C.UTF-8",
            "PYTHONPATH": os.pathsep.join([str(ROOT / "tests/support/ddgs_site"), str(ROOT)]),
            "PLAINPLAN_TEST_DDGS_URL": self.web.ddgs_url,
            **self.values,
        }

    def spawn(self, *arguments, program=(sys.executable, "-m", "cli"), **options):
        self.home.mkdir(parents=True, exist_ok=True)
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        usual = {**pipes, "env": self.environment(), "cwd": self.home, "encoding": "utf-8"}
        process = self.enter_context(subprocess.Popen([*program, *arguments], **usual | options))
        self.callback(process.kill)
        return process

    def command(self, *arguments, **options):
        process = self.spawn(*arguments, **options)
        stdout, stderr = process.communicate(timeout=280)
        assert "Traceback" not in stderr, stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)
