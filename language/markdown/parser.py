"""Markdown as we read it from models: no raw HTML, no strike-through, and bold that works."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

_BOLD = re.compile(r"\*\*(?![\s*])([^*`\n]{1,300}?)(?<![\s\\])\*\*")


def markdown_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    parser.inline.ruler.before("emphasis", "bold_beside_punctuation", _bold)
    return parser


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
