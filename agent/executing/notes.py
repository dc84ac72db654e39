"""Turns a reader's reply into findings. A note that its source does not bear out is dropped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, NamedTuple

from pydantic import BaseModel, BeforeValidator

from agent.evidence.source_text import Citable, Quote, SourceText
from agent.executing.places import Places
from agent.models.shapes import Keyed
from agent.records.events import PassageRef
from agent.records.findings import Finding, name_key
from agent.records.run import Run
from language.figures import figures_in
from language.markdown.marks import without_marks
from language.phrase import language_of
from language.terms import terms
from language.tokens import clip

VALUE_TOKENS = 100
SENTENCES_A_NOTE = 2


@dataclass(frozen=True)
class Task:
    """What one reading is for."""

    step_id: str
    title: str
    fields: Sequence[str]
    item: str = ""
    lists: bool = False  # the first field's values are the items of a for_each
    is_single: bool = False  # a search will take its first value, so a list would be wasted
    summary: str = ""  # of an open step, which may have chosen among what it read
    call_id: str | None = None
    is_part: bool = False  # of a document that is read through
    sums_up_in: int = 0  # tokens that the notes of a summary may take
    weighs_sites: bool = False  # each note says whether its source is the official one


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (
        ", ".join(map(str, value))
        if isinstance(value, list)
        else str("" if value is None else value)
    )


class WrittenNote(BaseModel):
    """The value comes first: asked for the quote first, a small model copies what stands out."""

    value: Annotated[str, BeforeValidator(_as_text)] = ""
    quote: Annotated[str, BeforeValidator(_as_text)] = ""
    official: Annotated[bool, BeforeValidator(lambda value: value is True)] = False


Notes = Keyed[
    Annotated[
        list[WrittenNote], BeforeValidator(lambda v: v if isinstance(v, list) else [v] * bool(v))
    ]
]


class Note(NamedTuple):
    field: str
    value: str
    quote: str
    is_official: bool = False


class Sentence(NamedTuple):
    title: str  # of its source
    text: str


def notes_in(reply: Notes) -> list[Note]:
    by_field = reply.root.items()
    return [
        Note(field, n.value, n.quote, n.official) for field, own in by_field for n in own if n.value
    ]


def is_piled_up(notes: Sequence[Note], task: Task) -> bool:
    """Whether one name has several values and the others none, which may well be theirs."""
    if task.lists or task.is_part or len({note.field for note in notes}) != 1:
        return False
    return 1 < len({note.value for note in notes}) <= len(task.fields)


def sorted_out(piled: Sequence[Note], one_each: Sequence[Note]) -> list[Note]:
    """Of a pile, keep the first value and those that a second reading gave no other name."""
    first, *rest = piled
    moved = [n for n in one_each if n.field != first.field and n.value != first.value]
    values = {name_key(note.value) for note in moved}
    return [first, *(note for note in rest if name_key(note.value) not in values), *moved]


class Sources:
    """The passages of one reading, which its notes are held against. Its methods are CPU-bound."""

    def __init__(self, run: Run, read: Sequence[PassageRef], task: Task, is_small: bool) -> None:
        self._is_small = is_small
        self._texts = list(_texts(run, read))
        self._ids = set(run.sources)
        self._item = task.item
        self._places = Places(run, read) if task.is_part else None
        self._step = task.step_id if run.has_plan else task.call_id or task.step_id

    def sift(self, notes: Sequence[Note]) -> tuple[list[Finding], list[Note]]:
        """Return a finding for each note and source that bears it out, and the other notes."""
        findings, dropped = [], []
        for note in notes:
            # A bracket that the quote has too is the source's own, as in "paragraph [2]".
            ids = [id_ for id_ in self._ids if f"[{id_}]" not in note.quote]
            value = clip(" ".join(without_marks(note.value, ids).split()), VALUE_TOKENS)
            borne_out = [
                Finding(
                    step=self._step,
                    item=self._item,
                    field=note.field,
                    value=value,
                    source=quote.source,
                    quote=quote.passage if quote.is_struck or quote.is_clipped else quote.text,
                    is_official=note.is_official,
                    place=self._places and self._places.of(quote),
                )
                for text in self._texts
                if value and (quote := text.quoted(note.quote))
                if _has_figures_of(quote, text, value, self._item)
                if not self._is_small or _has_words_of(quote, text, value)
            ]
            findings += borne_out
            dropped += [] if borne_out else [note]
        return findings, dropped

    def nearest(self, notes: Sequence[Note]) -> list[Sentence]:
        """Return, for each note, the sentences that could hold its value and are most like it."""
        found: list[Sentence] = []
        for note in notes:
            value, quote = set(terms(note.value)), set(terms(note.quote))
            holders = [
                (words, s)
                for words, s in self._sentences
                if 2 * len(value & words) >= len(value) > 0
            ]
            holders.sort(key=lambda holder: -len((value | quote) & holder[0]))
            found += (sentence for _, sentence in holders[:SENTENCES_A_NOTE])
        return list(dict.fromkeys(found))

    @cached_property
    def _sentences(self) -> list[tuple[set[str], Sentence]]:
        return [
            (set(terms(words)), Sentence(text.source.title, words))
            for text in self._texts
            for start, end in text.pieces
            if (words := " ".join(text.text[start:end].split())) != text.source.title
        ]


def _texts(run: Run, read: Sequence[PassageRef]) -> Iterator[SourceText]:
    for id_ in dict.fromkeys(source_id for source_id, _ in read):
        source = run.sources[id_]
        passages = [source.passages[index] for own, index in sorted(read) if own == id_]
        yield SourceText(Citable(id_, source.url, source.title, passages))


def _has_figures_of(quote: Quote, text: SourceText, value: str, item: str) -> bool:
    """Whether the quote holds the value's figures, and in a table, in the item's own row."""
    figures = [figure for figure in figures_in(value, text.language or None) if figure.is_firm]
    figures = [replace(f, hedge="-") if f.value < 0 else f for f in figures]  # -5% for "fell 5%"
    if not all(any(map(figure.agrees_with, quote.figures)) for figure in figures):
        return False
    return not item or text.keeps_to_its_row(quote, item, figures)


def _has_words_of(quote: Quote, text: SourceText, value: str) -> bool:
    """A small model copies its value, so one that the source does not spell was made up."""
    if any(f.is_firm for f in figures_in(value)) or language_of(value) != language_of(quote.text):
        return True
    words = set(terms(value))
    return 2 * len(words & set(terms(f"{text.source.title} {quote.passage}"))) >= len(words)


def with_items(findings: list[Finding], task: Task) -> list[Finding]:
    """Where the first field is a list, another field's value is about the one its quote names."""
    if task.item:
        return findings
    first_field = task.fields[0]
    names = {finding.value for finding in findings if finding.field == first_field}

    def about(finding: Finding) -> Finding:
        named, rest = [], finding.quote.casefold()
        for name in sorted(names, key=len, reverse=True):  # New York does not name York too
            named += [name] if name.casefold() in rest else []
            rest = rest.replace(name.casefold(), "\n")
        is_clear = len(names) > 1 and len(named) == 1 and finding.field != first_field
        return finding.model_copy(update={"item": named[0]}) if is_clear else finding

    return [about(finding) for finding in findings]
