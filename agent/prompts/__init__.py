"""Prompts are templates. Each has a `system` block, which rarely changes, and a `user` block."""

from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)


class Prompt(NamedTuple):
    system: str
    user: str


def prompt(name: str, /, **values: object) -> Prompt:
    template = _TEMPLATES.get_template(f"{name}.j2")
    context = template.new_context(values)
    return Prompt(*("".join(template.blocks[part](context)).strip() for part in Prompt._fields))
