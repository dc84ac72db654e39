import asyncio
import random
import threading
from types import SimpleNamespace

import pytest

from tests.support.loopback import RESET, Response, json_response
from tools.contract import ToolError
from tools.search.chain import SearchChain
from tools.search.contract import Pace, Query
from tools.search.settings import SearchSettings

FOUND = json_response({"results": [{"url": "https://hills.example/", "title": "Hills"}]})
NOTHING = json_response({"results": []})
LIMITED = Response("", 429)


@pytest.fixture
def clock():
    return SimpleNamespace(now=0.0)


@pytest.fixture
def chain_of(services, clock):
    def chain_of(options=None, **replies):
        services.replies = replies
        settings = SearchSettings(tuple(replies), f"{services.url}/searxng", tavily_key="key")
        options = {"backoff": (0, 0, 0), "clock": lambda: clock.now, **(options or {})}
        return SearchChain(settings, **options)

    return chain_of


async def test_a_blocked_service_rests_while_the_next_takes_over(chain_of, services, clock):
    chain = chain_of(searxng=LIMITED, tavily=FOUND)
    first = await chain.search(Query("one"))
    await chain.search(Query("two"))
    assert (first.service, list(first.failures)) == ("Tavily", ["SearXNG"])
    assert services.asked() == ["searxng", "tavily", "tavily"]
    services.replies["searxng"], clock.now = FOUND, 61
    assert (await chain.search(Query("three"))).service == "SearXNG"


async def test_a_resting_service_is_woken_when_the_others_fail(chain_of, services):
    chain = chain_of(searxng=LIMITED, tavily=FOUND)
    await chain.search(Query("one"))
    services.replies = {"searxng": FOUND, "tavily": Response("", 432)}
    assert (await chain.search(Query("two"))).service == "SearXNG"


async def test_finding_nothing_is_not_held_against_a_service(chain_of, services):
    chain = chain_of(searxng=NOTHING, tavily=FOUND)
    await chain.search(Query("one"))
    await chain.search(Query("two"))
    assert services.asked() == ["searxng", "tavily"] * 2


async def test_only_a_passing_fault_is_retried_and_every_fault_is_named(chain_of, services):
    with pytest.raises(ToolError) as caught:
        await chain_of(tavily=Response("", 401), searxng=LIMITED).search(Query("one"))
    assert services.asked() == ["tavily", *["searxng"] * 4]
    assert caught.value.phrase.en == (
        "Tavily refused the key; SearXNG is blocking or limiting searches. "
        "Enter a valid key in Settings."
    )


async def test_a_lone_flaky_service_nearly_always_serves(chain_of, services):
    dice = {str(number): random.Random(number) for number in range(100)}

    def flaky(incoming):
        die = dice[incoming.query["q"]]
        if die.random() >= 0.3:
            return FOUND
        return die.choice([LIMITED, Response("", 500), RESET, None]) or services.stall() or RESET

    chain = chain_of({"timeout": 1}, searxng=flaky)
    outcomes = await asyncio.gather(*(chain.search(Query(q)) for q in dice), return_exceptions=True)
    assert sum(not isinstance(outcome, Exception) for outcome in outcomes) >= 97


async def test_a_stalled_service_meets_the_deadline(chain_of, services):
    chain = chain_of({"deadline": 0.05}, searxng=lambda _: services.stall() or RESET)
    with pytest.raises(ToolError, match="SearXNG did not answer in time"):
        await chain.search(Query("one"))


async def test_results_are_reused_for_a_while_but_failures_are_not(chain_of, services, clock):
    chain = chain_of(searxng=NOTHING)
    with pytest.raises(ToolError, match="found nothing"):
        await chain.search(Query("one"))
    services.replies["searxng"] = FOUND
    queries = [Query("one"), Query("one"), Query("one", "day")]
    assert [(await chain.search(query)).cached for query in queries] == [False, True, False]
    clock.now = 3600
    assert not (await chain.search(Query("one"))).cached
    assert len(services.received) == 4


async def test_the_cache_forgets_its_oldest_search(chain_of, monkeypatch):
    monkeypatch.setattr("tools.search.chain._CACHE_SIZE", 2)
    chain = chain_of(searxng=FOUND)
    cached = [(await chain.search(Query(word))).cached for word in "abcca"]
    assert cached == [False, False, False, True, False]


async def test_two_runs_share_a_search_and_one_may_stop(chain_of, services):
    arrived, released = threading.Event(), threading.Event()
    chain = chain_of(searxng=lambda _: arrived.set() or (released.wait() and FOUND))
    stopped, other = (asyncio.create_task(chain.search(Query("one"))) for _ in range(2))
    await asyncio.to_thread(arrived.wait)
    stopped.cancel()
    await asyncio.wait([stopped])
    released.set()
    assert (await other).hits[0].title == "Hills"
    assert len(services.received) == 1


async def test_a_search_that_nobody_waits_for_ends(chain_of, services):
    arrived = threading.Event()
    chain = chain_of(searxng=lambda _: arrived.set() or services.stall() or RESET)
    search = asyncio.create_task(chain.search(Query("one")))
    await asyncio.to_thread(arrived.wait)
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    search.cancel()
    await asyncio.wait(tasks)
    assert {task.cancelled() for task in tasks} == {True}


async def test_searches_beyond_the_burst_are_held_back(chain_of, services, monkeypatch):
    monkeypatch.setattr("tools.search.services.Tavily.pace", Pace(burst=2, per_second=0.01))
    chain = chain_of({"deadline": 2}, tavily=FOUND)
    await asyncio.gather(chain.search(Query("one")), chain.search(Query("two")))
    with pytest.raises(ToolError, match="limiting"):
        await chain.search(Query("three"))
    assert len(services.received) == 2
