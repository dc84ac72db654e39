"""Prompts are templates. Each has a `system` block, which rarely changes, and a `user` block."""

import json
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from language.quoting import as_data

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {"quoted": as_data, "json": partial(json.dumps, ensure_ascii=False)}


class Prompt(NamedTuple):
    system: str
    user: str


def render(template: str | Template, /, **values: object) -> Prompt:
    """Render one of the engine's templates by its name, or another's. A missing value raises."""
    if isinstance(template, str):
        template = _TEMPLATES.get_template(f"{template}.j2")
    context = template.new_context(values)
    return Prompt(*("".join(template.blocks[part](context)).strip() for part in Prompt._fields))


@lru_cache(64)
def own_template(source: str | Path) -> Template:
    """Return a tool's template, from its text or its file. With no blocks, it is the question."""
    text = source.read_text(encoding="utf-8") if isinstance(source, Path) else source
    if (template := _TEMPLATES.from_string(text)).blocks:
        return template
    system = '{% block system %}{% include "_question_rules.j2" %}{% endblock %}'
    return _TEMPLATES.from_string(f"{system}{{% block user %}}{text}{{% endblock %}}")
