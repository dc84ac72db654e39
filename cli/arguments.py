"""The command line's grammar."""

import argparse
from pathlib import Path


def parser() -> argparse.ArgumentParser:
    main = argparse.ArgumentParser(
        "plainplan",
        description="Plans a question, searches the web, and answers with sources. "
        "Without a command, starts the web app.",
        epilog="Exit status: 0 answered or partial, 1 failed, 2 wrong usage, setting or input, "
        "3 waiting for a reply, 130 stopped.",
    )
    main.add_argument(
        "--port", type=int, help="the web app's port (default: 8501 or the next free)"
    )
    main.add_argument("--no-browser", action="store_true", help="do not open a browser")
    commands = main.add_subparsers(dest="command", metavar="COMMAND")

    ask = commands.add_parser("ask", help="ask a question")
    ask.add_argument("question")
    ask.add_argument(
        "--mode", choices=["plan-execute", "plan-solve", "react"], default="plan-execute"
    )
    ask.add_argument("--plan", type=Path, metavar="PLAN.json", help="use this as the first plan")
    ask.add_argument(
        "--file",
        type=Path,
        action="append",
        default=[],
        metavar="PATH",
        help="copy a file or folder into the run's workspace; may be repeated",
    )
    ask.add_argument(
        "--depth",
        choices=["quick", "deep"],
        default="quick",
        help="deep reads more, looks for second sources and writes a report",
    )
    ask.add_argument("--no-web", action="store_true", help="send nothing to anyone but the model")
    ask.add_argument("--after", metavar="RUN_ID", help="follow up on that run's conversation")
    ask.add_argument(
        "--thorough",
        action="store_true",
        help="rewrite flagged sentences once, and check them again",
    )

    check = commands.add_parser("check", help="judge a text's sentences against sources")
    check.add_argument("file", metavar="FILE", help="the text; - reads standard input")
    check.add_argument(
        "--source",
        action="append",
        default=[],
        metavar="PATH|URL",
        help="a file, folder or page to check against; may be repeated (default: search the web)",
    )

    resume = commands.add_parser("resume", help="carry on a run")
    resume.add_argument(
        "run_id", nargs="?", metavar="RUN_ID", help="default: the latest unfinished"
    )
    way_on = resume.add_mutually_exclusive_group()
    way_on.add_argument("--reply", metavar="TEXT", help="your reply to the run's question")
    way_on.add_argument("--answer-now", action="store_true", help="answer from what was found")

    refresh = commands.add_parser(
        "refresh", help="run a finished plan again, and show what changed"
    )
    refresh.add_argument("run_id", metavar="RUN_ID")

    runs = commands.add_parser("runs", help="list runs")
    commands.add_parser("doctor", help="check the model and the search, and say what to mend")
    mcp = commands.add_parser("mcp", help="let another assistant ask and check, over stdio")
    mcp.add_argument("--folder", metavar="PATH", help="let its questions use this folder's files")
    for command in (ask, resume, refresh, mcp):
        command.add_argument(
            "--allow-web",
            action="store_true",
            help="search and open pages without asking, even after reading your files",
        )
    for command in (ask, check, resume, refresh, runs):
        command.add_argument("--json", action="store_true", help="print JSON and nothing else")
    return main
