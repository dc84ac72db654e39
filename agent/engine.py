"""The way in: one Engine for a process, and an Account for each person who uses it."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Self

from agent.account import Account, Ask
from agent.records.events import Mode
from agent.records.run import Run
from agent.runtime.abilities import Abilities
from agent.runtime.dispatcher import Dispatcher
from agent.runtime.driver import Runtime
from agent.runtime.housekeeping import keep_adopting, keep_forgetting
from agent.runtime.queue import RunQueue
from agent.runtime.services import Services
from agent.settings import Settings
from agent.storage.database import Database
from agent.storage.retention import OWNER
from agent.storage.run_log import RunLog
from agent.verifying.contract import Judge
from language.ranking import Bm25, Ranker
from tools.ability import Ability
from tools.contract import Depth, Tool
from tools.workers.memory import budget


class Engine:
    """`shared` is for an app with visitors: it limits memory, expires data and adopts orphans.

    `settings` may be replaced while it runs. Whatever starts afterwards follows the new ones.
    """

    def __init__(
        self,
        settings: Settings,
        extra_tools: Sequence[Tool] = (),
        *,
        abilities: Sequence[Ability] = (),
        shared: bool = False,
        services: Services | None = None,
        ranker: Ranker = Bm25,
        judge: Judge | None = None,
    ) -> None:
        self.settings = settings
        self.database = Database(settings.home, settings.database_url)
        queue = RunQueue(settings.hosting.max_runs_at_once)
        extra = Ability("extra", "this program's own tools", extra_tools, always=True)
        services = services or Services()
        every = Abilities(self.database, services.search_chain, ranker, [extra, *abilities])
        self._dispatcher = Dispatcher(Runtime(self.database, services, every, judge, queue))
        self._budget = ExitStack()
        if shared:
            self._budget.enter_context(budget.held_to(lambda: self.settings.hosting.memory_mb))
            self._dispatcher.spawn(keep_forgetting(self._dispatcher, lambda: self.settings))
        if shared and settings.database_url:
            self._dispatcher.spawn(keep_adopting(self._dispatcher, lambda: self.settings))

    def account(self, owner: str = OWNER, settings: Settings | None = None) -> Account:
        return Account(self._dispatcher, owner, settings or self.settings)

    def ask(self, goal: str, mode: Mode = "plan-execute", depth: Depth = "quick") -> Run:
        """Ask as the owner, and wait until the run ends or needs a reply."""
        account = self.account()
        return account.wait(account.start(Ask(goal, mode, depth=depth)))

    def shared_run(self, token: str) -> Run:
        return RunLog(self.database).load_shared(token)

    def close(self) -> None:
        self._dispatcher.close()
        self.database.close()
        self._budget.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
