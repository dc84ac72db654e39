"""On PYTHONPATH, keeps a process on loopback, with its ddgs client at PLAINPLAN_TEST_DDGS_URL."""

import os

if address := os.environ.get("PLAINPLAN_TEST_DDGS_URL"):
    from ddgs.engines import ENGINES

    from tests.support.offline import keep_to_loopback

    keep_to_loopback()
    engine = ENGINES["text"]["duckduckgo"]
    engine.search_url = address
    ENGINES.clear()
    ENGINES["text"] = {"duckduckgo": engine}
