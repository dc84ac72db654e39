"""The commands that say how things stand: runs and doctor."""

import argparse
import json
from datetime import UTC, datetime

from agent.account import Account
from cli.terminal import err, locale_language, out
from language.phrase import Phrase

NO_RUNS = Phrase(
    en='No runs yet. Try: plainplan ask "…"', zh='还没有任务。可以试试：plainplan ask "…"'
)
KEPT_IN = Phrase(en="Conversations are kept in {place}.", zh="对话保存在 {place}。")


def runs(account: Account, arguments: argparse.Namespace) -> int:
    listed = [(run, datetime.fromtimestamp(run.created_at, UTC)) for run in account.history.runs()]
    if arguments.json:
        rows = [
            {
                "id": r.id,
                "goal": r.goal,
                "mode": r.mode,
                "status": r.status,
                "started": at.isoformat(),
            }
            for r, at in listed
        ]
        out(json.dumps(rows, ensure_ascii=False, indent=2))
        return 0
    for run, at in listed:
        goal = " ".join(run.goal.split())[:60]
        out(f"{run.id}  {at.astimezone():%Y-%m-%d %H:%M}  {run.status:8}  {run.mode:12}  {goal}")
    if not listed:
        err(NO_RUNS.say(locale_language()))
    return 0


def doctor(account: Account, _: argparse.Namespace) -> int:
    language, settings, checkups = locale_language(), account.settings, account.checkups
    place = "PostgreSQL" if settings.database_url else settings.home
    out(f"✓ {KEPT_IN.fill(place=place).say(language)}")
    sound = True
    for check in (checkups.models, checkups.search, checkups.mcp):
        for ok, phrase in check():
            out(f"{'✓' if ok else '✗'} {phrase.say(language)}")
            sound &= ok
    return 0 if sound else 1 if settings.model else 2
