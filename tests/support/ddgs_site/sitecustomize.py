"""On PYTHONPATH, keeps a process on loopback, with its ddgs client at PLAINPLAN_TEST_DDGS_URL."""

import os
import sys

# Workers and their trackers never search, and ddgs would double the time that they take to start.
HELPERS = (
    "loky.backend.popen_loky_posix",
    "from loky.backend.resource_tracker import main",
    "from multiprocessing.resource_tracker import main",
)

if address := os.environ.get("PLAINPLAN_TEST_DDGS_URL"):
    from tests.support.offline import keep_to_loopback

    keep_to_loopback()

if address and not any(argument.startswith(HELPERS) for argument in sys.orig_argv):
    from ddgs.engines import ENGINES

    engine = ENGINES["text"]["duckduckgo"]
    engine.search_url = address
    ENGINES.clear()
    ENGINES["text"] = {"duckduckgo": engine}
