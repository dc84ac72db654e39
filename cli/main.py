"""The command's entry point. Each subcommand is imported when used, so that starting is quick."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from cli.arguments import parser
from cli.terminal import err, locale_language, use_utf8
from language.phrase import Phrase, PlainError, language_of

APP = Path(__file__).parents[1] / "app.py"
REFUSED, STOPPED = 2, 130

BROKE = Phrase(
    en="Plainplan hit a fault of its own ({kind}). Run `plainplan doctor`, then try again.",
    zh="Plainplan 自身出了故障（{kind}）。请运行 `plainplan doctor`，然后重试。",
)


def main(argv: Sequence[str] | None = None) -> int:
    use_utf8()
    arguments = parser().parse_args(argv)
    question = getattr(arguments, "question", "").strip()
    language = language_of(question) if question else locale_language()
    try:
        return _run(arguments)
    except PlainError as error:
        err(error.phrase.say(language))
        return REFUSED
    except KeyboardInterrupt:
        return STOPPED
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        logging.getLogger(__name__).exception("command broke")
        err(BROKE.fill(kind=type(error).__name__).say(language))
        return 1


def _run(arguments: argparse.Namespace) -> int:
    if arguments.command is None:
        return _serve(arguments.port, open_browser=not arguments.no_browser)

    if arguments.command in ("ask", "check", "resume", "refresh"):
        from tools.web.extraction import preload

        preload()  # a worker starts on another core, while the engine is imported and plans

    from logging.handlers import RotatingFileHandler

    from agent.engine import Engine
    from agent.runtime.logs import log_to
    from agent.settings import load_settings
    from cli import asking, status

    log_to(logging.NullHandler())  # until there is a folder to log in
    settings = load_settings()
    with Engine(settings) as engine:
        logging.raiseExceptions = False  # a full disk is reported once, by the store
        if settings.home.is_dir():
            file = settings.home / "plainplan.log"
            log_to(RotatingFileHandler(file, "a", 1_000_000, 1, encoding="utf-8", delay=True))
        if arguments.command == "mcp":
            from cli.mcp_server import Server

            Server(engine, arguments.folder, arguments.allow_web).serve()
            return 0
        commands = {
            "ask": asking.ask,
            "check": asking.check,
            "resume": asking.resume,
            "refresh": asking.refresh,
            "runs": status.runs,
            "doctor": status.doctor,
        }
        return commands[arguments.command](engine.account(), arguments)


def _serve(port: int | None, open_browser: bool) -> int:
    """Start the web app for its owner: on loopback, with the owner's mode switched on."""
    from streamlit.web import cli

    os.environ["PLAINPLAN_OWNER"] = "1"
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    flags = ["--server.address=127.0.0.1", f"--server.headless={not (open_browser and has_screen)}"]
    if port is not None:
        flags.append(f"--server.port={port}")
    cli.main(["run", str(APP), *flags], "plainplan", standalone_mode=False)
    return 0
