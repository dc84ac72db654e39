"""Markdown as we read it from models: no raw HTML, no strike-through, and bold that works."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

_BOLD = re.compile(r"\*\*(?![\s*])([^*`\n]{1,300}?)(?<![\s\\])\*\*")
_BREAK = re.compile(r"</?br ?/?> *\n?", re.IGNORECASE)


def markdown_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    parser.disable("reference")  # or a line such as "[Deposit]: 500" would show as nothing
    parser.inline.ruler.before("emphasis", "bold_beside_punctuation", _bold)
    parser.inline.ruler.before("autolink", "line_break_tag", _line_break)
    return parser


def _line_break(state: StateInline, silent: bool) -> bool:
    """A table's cell has no other way to hold two lines."""
    if not (match := _BREAK.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("hardbreak", "br", 0)
    state.pos = match.end()
    return True


def _bold(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space after `**注意：**`, and Chinese has none."""
    if silent or not (match := _BOLD.match(state.src, state.pos, state.posMax)):
        return False
    end = state.posMax
    state.push("strong_open", "strong", 1).markup = "**"
    state.pos, state.posMax = match.span(1)
    state.md.inline.tokenize(state)
    state.push("strong_close", "strong", -1).markup = "**"
    state.pos, state.posMax = match.end(), end
    return True
