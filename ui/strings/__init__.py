"""The page's labels. Each TOML file here holds `key.en` and `key.zh` for one part of the page."""

import tomllib
from functools import cache
from pathlib import Path

import streamlit as st

from language.phrase import Language, Phrase


@cache
def catalogue() -> dict[str, Phrase]:
    return {
        key: Phrase(**words)
        for file in sorted(Path(__file__).parent.glob("*.toml"))
        for key, words in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }


def language() -> Language:
    return "zh" if st.session_state.get("language") == "zh" else "en"


def t(key: str, /, **values: object) -> str:
    """The label in the visitor's language. `key_one`, where there is one, is its singular."""
    if values.get("count") == 1 and f"{key}_one" in catalogue():
        key = f"{key}_one"
    return catalogue()[key].fill(**values).say(language())
