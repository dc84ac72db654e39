"""The way in: one Engine for a process, and an Account for each person who uses it."""

from collections.abc import Sequence
from typing import Self

from agent.account import Account, Ask
from agent.driving.dispatcher import Dispatcher
from agent.driving.driver import Facilities
from agent.driving.housekeeping import keep_adopting, keep_forgetting
from agent.driving.queue import RunQueue
from agent.driving.services import Services
from agent.events import Mode
from agent.run import Run
from agent.settings import Settings
from agent.storage.database import Database
from agent.storage.history import shared_run_id
from agent.storage.retention import OWNER
from agent.storage.run_log import RunLog
from tools.contract import Tool


class Engine:
    """`shared` is for an app with visitors: it expires their data and adopts orphaned runs."""

    def __init__(
        self,
        settings: Settings,
        extra_tools: Sequence[Tool] = (),
        *,
        shared: bool = False,
        services: Services | None = None,
    ) -> None:
        self.settings = settings
        self.database = Database(settings.home, settings.database_url)
        queue = RunQueue(settings.hosting.max_runs_at_once)
        facilities = Facilities(self.database, services or Services(), queue, extra_tools)
        self._dispatcher = Dispatcher(facilities)
        if shared:
            self._dispatcher.spawn(keep_forgetting(self._dispatcher, settings))
        if shared and settings.database_url:
            self._dispatcher.spawn(keep_adopting(self._dispatcher, settings))

    def account(self, owner: str = OWNER, settings: Settings | None = None) -> Account:
        return Account(self._dispatcher, owner, settings or self.settings)

    def ask(self, goal: str, mode: Mode = "plan-execute") -> Run:
        """Ask as the owner, and wait until the run ends or needs a reply."""
        account = self.account()
        return account.wait(account.start(Ask(goal, mode)))

    def shared_run(self, token: str) -> Run:
        return RunLog(self.database).load(shared_run_id(self.database, token))

    def close(self) -> None:
        self._dispatcher.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
