"""The inside of a step: thought, action, observation and time."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agent.export.markup import link
from agent.export.revisions import step_purpose, step_scope
from agent.records.events import FindingsNoted
from agent.records.run import Call, Run, Source, Step, Usage
from ui.strings import language, t

PASSAGES_SHOWN = 4

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=StrictUndefined,
    auto_reload=False,
)


def step_html(run: Run, step: Step) -> str:
    turns = [(turn.reply.text, turn.calls) for turn in step.turns if turn.calls]
    turns += [("", [call]) for call in step.calls if call.second_try and turns]
    facts = [_took(step.started, step.ended)] if step.started else []
    if step.usage.model_calls:
        facts.append(usage_line(step.usage))
    return _render(
        run,
        step.readings,
        step=step,
        turns=turns or [("", step.calls)],
        facts=facts,
        scope=not step.readings and step_scope(step.plan, run.plan, language()),
        purpose=run.has_plan and step_purpose(run, step, language()),
    )


def call_html(run: Run, call: Call, thought: str) -> str:
    turns = [(thought, [call])]
    facts = [_took(call.started, call.result.at if call.result else None)]
    return _render(run, call.readings, step=None, turns=turns, facts=facts, scope="", purpose="")


def thinking_html(thoughts: Sequence[str]) -> str:
    return TEMPLATES.get_template("thinking.html").render(thoughts=thoughts)


def usage_line(usage: Usage) -> str:
    """For the trace alone: tokens mean nothing to most people."""
    tokens = usage.input_tokens + usage.output_tokens
    cost = price_of(usage) or t("cost_unknown" if usage.cost is None else "cost_free")
    return f"{t('usage', count=usage.model_calls, tokens=tokens)} · {cost}"


def time_and_cost(run: Run) -> str:
    took = t("seconds", count=max(1, round(run.seconds)))
    return " · ".join(filter(None, [took, price_of(run.usage)]))


def price_of(usage: Usage) -> str:
    """Empty when it is free or unknown."""
    if not usage.cost:
        return ""
    return f"${usage.cost:.2f}" if usage.cost >= 0.1 else f"${usage.cost:.4f}"


def _render(run: Run, readings: Sequence[FindingsNoted], **values: object) -> str:
    values["findings"] = [finding for reading in readings for finding in reading.findings]
    values |= {"run": run, "passages": partial(_passages, run), "language": language()}
    return TEMPLATES.get_template("step.html").render(**values, t=t, link=link)


def _passages(run: Run, call: Call) -> list[tuple[Source, str]]:
    """Return the best passage of each of its first few sources."""
    best: dict[int, tuple[Source, str]] = {}
    for id_, number in call.passages:
        best.setdefault(id_, (run.sources[id_], run.sources[id_].passages[number]))
    return list(best.values())[:PASSAGES_SHOWN]


def _took(started: datetime, ended: datetime | None) -> str:
    if ended:
        return t("seconds", count=f"{(ended - started).total_seconds():.1f}")
    return t("under_way")
