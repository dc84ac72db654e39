"""`plainplan doctor`."""

import argparse

from agent.account import Account
from cli.terminal import locale_language, out
from language.phrase import Phrase

KEPT_IN = Phrase(en="Conversations are kept in {place}.", zh="对话保存在 {place}。")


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
