"""Three panels of bars in one SVG. It has its own backdrop, so it reads on a page of any colour."""

from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import NamedTuple

from benchmarks.orchestration.contenders import MODES, PLAN_EXECUTE
from benchmarks.orchestration.jobs import CHAINS, WAVES, Job
from benchmarks.orchestration.trials import Results, Trial

WIDTH, MARGIN = 720, 24
BARS_START, LONGEST_BAR = 236, 350
HEADING, ROW, BAR = 46, 23, 15

STYLE = """
svg { --paper: #fff; --ink: #1f2328; --soft: #59636e; --first: #0b62d6; --ours: #8fb8f0;
  --peer: #b4bcc5; font: 13px system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif }
@media (prefers-color-scheme: dark) { svg { --paper: #0d1117; --ink: #f0f6fc; --soft: #9198a1;
  --first: #58a6ff; --ours: #2a5a9a; --peer: #4f5863 } }
text { fill: var(--ink) }
.paper { fill: var(--paper) } .soft { fill: var(--soft); font-weight: 400 }
.first { fill: var(--first) } .ours { fill: var(--ours) } .peer { fill: var(--peer) }
.heading { font-size: 15px; font-weight: 600 } .strong { font-weight: 600 }
"""


class Panel(NamedTuple):
    measure: str
    job: Job
    value: Callable[[Trial], float]
    form: str


PANELS = [
    Panel("Time", WAVES, lambda trial: trial.seconds, "{:.1f} s"),
    Panel("Characters sent", WAVES, lambda trial: trial.characters, "{:,}"),
    Panel("Time", CHAINS, lambda trial: trial.seconds, "{:.1f} s"),
]


def chart(results: Results) -> str:
    shapes, top = [], 0
    for panel in PANELS:
        trials = sorted(results.of(panel.job).values(), key=panel.value)
        shapes += [f'<g transform="translate(0 {top})">', *_panel(panel, trials), "</g>"]
        top += HEADING + ROW * len(trials)
    height = top + HEADING
    note = "Shorter is better. The model is scripted; a call and an ordinary search take 0.5 s."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" role="img">',
            "<title>Plainplan beside LangChain, smolagents and LangGraph</title>",
            f"<style>{STYLE}</style>",
            f'<rect class="paper" width="{WIDTH}" height="{height}" rx="10"/>',
            *shapes,
            f'<text class="soft" x="{MARGIN}" y="{height - 18}">{note}</text>',
            "</svg>\n",
        ]
    )


def _panel(panel: Panel, trials: Sequence[Trial]) -> Iterator[str]:
    about = f'<tspan class="soft" dx="10">{escape(panel.job.title)}</tspan>'
    yield f'<text class="heading" x="{MARGIN}" y="{HEADING - 12}">{panel.measure}{about}</text>'
    scale = LONGEST_BAR / max(map(panel.value, trials))
    for row, trial in enumerate(trials):
        who, value, top = trial.contender, panel.value(trial), HEADING + ROW * row
        colour = "first" if who is PLAN_EXECUTE else "ours" if who in MODES else "peer"
        text = f'text y="{top + BAR - 3}"' + (' class="strong"' if who is PLAN_EXECUTE else "")
        label = panel.form.format(value) + ("" if trial.right else " (wrong)")
        length = round(value * scale)
        yield f'<{text} x="{MARGIN}">{escape(who.name)}</text>'
        yield f'<rect class="{colour}" x="{BARS_START}" y="{top}" width="{length}" height="{BAR}"/>'
        yield f'<{text} x="{BARS_START + length + 8}">{label}</text>'
