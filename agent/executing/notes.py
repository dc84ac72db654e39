"""Turns a reader's reply into findings. A note that its source does not bear out is dropped."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from agent.evidence.source_text import Citable, Quote, SourceText
from agent.records.events import PassageRef
from agent.records.findings import Finding, name_key
from agent.records.run import Run
from language.figures import figures_in
from language.markdown.marks import without_marks
from language.phrase import language_of
from language.terms import terms
from language.tokens import clip

VALUE_TOKENS = 100

_NO_VALUE = re.compile(
    r"\W*(none|null|unknown|n/?a|not (found|stated|given|specified|mentioned|provided).*"
    r"|未知|未找到|未提及|暂无)?\W*",
    re.IGNORECASE,
)
_YES_OR_NO = re.compile(r"(?:yes|no|true|false)\b|[是否有无]$", re.IGNORECASE)


@dataclass(frozen=True)
class Task:
    """What one reading is for."""

    step_id: str
    title: str
    fields: Sequence[str]
    item: str = ""
    lists: bool = False  # the first field's values are the items of a for_each
    summary: str = ""  # of an open step, which may have chosen among what it read
    call_id: str | None = None


def notes_in(reply: Any, fields: Sequence[str]) -> list[tuple[str, str, str]] | None:
    """Return each note's field, value and quote, or None if the reply is not about the fields."""
    if (
        isinstance(reply, dict)
        and len(reply) == 1
        and name_key(*reply) not in map(name_key, fields)
    ):
        (inner,) = reply.values()  # wrapped, as in {"findings": …}
        reply = inner if isinstance(inner, dict | list) else reply
    if isinstance(reply, dict) and "quote" in reply:
        reply = [reply]
    if isinstance(reply, list):
        named = [
            (n.get("field", n.get("name", fields[0])), n) for n in reply if isinstance(n, dict)
        ]
    elif isinstance(reply, dict):
        named = [(k, n) for k, v in reply.items() for n in (v if isinstance(v, list) else [v])]
    else:
        return None
    asked = {name_key(field): field for field in fields}
    notes = [
        (asked[key], _text(note.get("value")), str(note["quote"] or ""))
        for name, note in named
        if (key := name_key(str(name))) in asked and isinstance(note, dict) and "quote" in note
    ]
    if not (notes or all(_NO_VALUE.fullmatch(_text(note)) for _, note in named)):
        return None
    return [note for note in notes if not _NO_VALUE.fullmatch(note[1])]


def findings_in(
    run: Run, task: Task, read: Sequence[PassageRef], notes: Sequence[tuple[str, str, str]]
) -> list[Finding]:
    """Return a finding for each note and each source that has its quote in what was read."""
    texts = list(_texts(run, read))
    findings: dict[object, Finding] = {}
    for field, value, words in notes:
        value = clip(" ".join(without_marks(value, run.sources).split()), VALUE_TOKENS)
        for text in texts if value else ():
            if (quote := text.quoted(words)) and _states(quote, text, value, task.item):
                finding = Finding(
                    step=task.step_id if run.has_plan else task.call_id or task.step_id,
                    item=task.item,
                    field=field,
                    value=value,
                    source=quote.source,
                    quote=quote.passage if quote.is_denied else quote.text,
                )
                findings.setdefault(finding.key, finding)
    found = list(findings.values())
    return found if task.item else _with_items(found, task.fields[0])


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _texts(run: Run, read: Sequence[PassageRef]) -> Iterator[SourceText]:
    for id_ in dict.fromkeys(source_id for source_id, _ in read):
        source = run.sources[id_]
        passages = [source.passages[index] for own, index in sorted(read) if own == id_]
        yield SourceText(Citable(id_, source.url, source.title, passages))


def _states(quote: Quote, text: SourceText, value: str, item: str) -> bool:
    """Whether nothing that code can see speaks against the quote's giving the item this value."""
    figures = [figure for figure in figures_in(value) if figure.is_firm]
    if not all(any(map(figure.agrees_with, quote.figures)) for figure in figures):
        return False
    if item and not text.keeps_to_its_row(quote, item, figures):
        return False
    if figures or _YES_OR_NO.match(value) or language_of(value) != language_of(quote.text):
        return True
    words = set(terms(value))
    return 2 * len(words & set(terms(f"{text.source.title} {quote.passage}"))) >= len(words)


def _with_items(findings: list[Finding], first_field: str) -> list[Finding]:
    """Where the first field is a list, another field's value is about the one its quote names."""
    names = {finding.value for finding in findings if finding.field == first_field}

    def about(finding: Finding) -> Finding:
        named = [name for name in names if name.casefold() in finding.quote.casefold()]
        is_clear = len(names) > 1 and len(named) == 1 and finding.field != first_field
        return finding.model_copy(update={"item": named[0]}) if is_clear else finding

    return [about(finding) for finding in findings]
