"""Diagrams, as DOT text."""

import unicodedata
from collections.abc import Iterable, Mapping
from itertools import chain

from agent.records.run import Run
from ui.browser import is_narrow

FILLS = {
    "pending": "#e9ecef",
    "running": "#cfe2ff",
    "done": "#cdeee2",
    "failed": "#fbd5d5",
    "skipped": "#d5d5d5",
}
SIGNS = {"pending": "○", "running": "…", "done": "✓", "failed": "✕", "skipped": "⊘"}
LINE_WIDTH, MOST_LINES = 26, 3


def plan_graph(run: Run) -> str:
    nodes = {s.id: (f"{SIGNS[s.status]} {s.title}", FILLS[s.status]) for s in run.planned}
    return digraph(nodes, ((need, step.id) for step in run.plan for need in step.depends_on))


def digraph(nodes: Mapping[str, tuple[str, str]], edges: Iterable[tuple[str, str]]) -> str:
    """`nodes` gives each one's words and colour."""
    names = {id_: f"n{number}" for number, id_ in enumerate(nodes)}
    lines = [
        "digraph { bgcolor=transparent; nodesep=0.2; ranksep=0.35",
        "rankdir=TB" if is_narrow() else "rankdir=LR",
        'node [shape=box style="rounded,filled" penwidth=0 fontsize=12 fontcolor="#1c2422"]',
        'edge [color="#8a9491" arrowsize=0.7]',
        *(
            f'{names[id_]} [{_label(words)} fillcolor="{fill}"]'
            for id_, (words, fill) in nodes.items()
        ),
        *(f"{names[start]} -> {names[end]}" for start, end in edges),
        "}",
    ]
    return "\n".join(lines)


def _label(words: str) -> str:
    """With a width of our own, since Graphviz takes Chinese characters for narrow ones."""
    lines = [""]
    for piece in chain.from_iterable(map(_pieces, words.split())):
        if lines[-1] and _width(lines[-1] + piece) > LINE_WIDTH:
            lines.append("")
        lines[-1] += piece
    shown = [line.strip() for line in lines[:MOST_LINES]]
    shown[-1] += "…" * (len(lines) > MOST_LINES)
    escaped = (s.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for s in shown)
    text = "\\n".join(escaped)
    return f'label="{text}" width={max(map(_width, shown)) * 0.088 + 0.3:.2f}'


def _pieces(word: str) -> list[str]:
    return [f"{word} "] if word.isascii() and len(word) < LINE_WIDTH else [*word, " "]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
