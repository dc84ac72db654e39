"""On PYTHONPATH, points the real ddgs client of a whole process at PLAINPLAN_TEST_DDGS_URL."""

import os

if address := os.environ.get("PLAINPLAN_TEST_DDGS_URL"):
    from ddgs.engines import ENGINES

    engine = ENGINES["text"]["duckduckgo"]
    engine.search_url = address
    ENGINES.clear()
    ENGINES["text"] = {"duckduckgo": engine}
