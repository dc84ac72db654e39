"""Starts the app as a fork of a process that has already done its seconds of importing."""

import multiprocessing
import os
import runpy
import sys

from tests.support.world import ROOT

CAN_FORK = sys.platform == "linux"  # macOS's own libraries do not survive it
IMPORTED = [
    __name__,
    "streamlit.web.cli",
    "streamlit.web.bootstrap",
    "streamlit.web.server.starlette.starlette_app",
    "uvicorn.protocols.websockets.auto",
    "ui.page",
    "ui.chat.conversation",
    "tools.trips.ability",
    "ddgs.ddgs",
    "genai_prices",
    "rjieba",
]


def fork(world, module, arguments, log):
    """As `python -m module arguments` in the world's home, until the world ends."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(IMPORTED)
    given = (module, arguments, world.environment(), world.home, log)
    (process := context.Process(target=_run, args=given)).start()
    world.callback(process.join)
    world.callback(process.kill)
    return process


def _run(module, arguments, environment, folder, log):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    output = os.open(log, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(output, stream)
    runpy.run_path(ROOT / "tests/support/ddgs_site/sitecustomize.py")
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__", alter_sys=True)
