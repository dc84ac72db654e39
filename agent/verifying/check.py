"""Gives each sentence of an answer its verdict.

Code alone can flag a figure. `supported` takes a judge's yes, with a quote that code has found.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from agent.evidence.source_text import Citable, Quote, SourceText
from agent.records.claims import Claim, Reason, Verdict
from agent.verifying.arithmetic import Working, conversions, worked_out
from agent.verifying.contract import Case, Excerpt, Judgement
from agent.verifying.excerpts import Excerpts
from agent.verifying.statements import Statement, pasted_statements, statements
from agent.verifying.tidy import false_source_notes, is_entry_for
from language.figures import Figure, FigureIndex, figures_in
from language.markdown.marks import MARK, Bracket
from language.names import names_in
from language.phrase import Phrase, language_of
from language.ranking import Bm25, Ranker
from language.terms import terms

TOOL_RESULTS = 0  # stands for a source's id
MOST_FIGURES = 60  # more in one sentence is a model stuck in a loop

_OF_ALL_ROWS = re.compile(
    r"\b(?:(?:high|low|larg|small|bigg|cheap|great|long|short|old|new|earli|lat|few)est|best|worst"
    r"|most|least|top|max\w*|min|minimum|totals?|sum|average|mean|overall|altogether|combined"
    r"|avg|count|order by)\b|最|[总共合]计|总[额数和共]|一共|平均",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Entry:
    """A statement, and what is known of it so far."""

    statement: Statement
    verdict: Verdict = "unchecked"
    reason: Reason | None = None
    quote: Quote | None = None
    missing: list[str] = field(default_factory=list)
    workings: dict[Figure, Working] = field(default_factory=dict)
    needs_judge: bool = False
    may_be_unstated: bool = False  # "not stated" would not show that it is wrong
    shown: Collection[int] = ()  # the sources that the judge saw


class Evidence:
    """What a text is checked against. `given` needs no source: the user's words, and the date."""

    def __init__(
        self,
        sources: Sequence[Citable],
        tool_results: Sequence[str] = (),
        given: Sequence[str] = (),
        ranker: Ranker = Bm25,
    ) -> None:
        self.sources = {s.id: SourceText(s) for s in sources if "".join(s.passages).strip()}
        lines = [f"{result}\n" for result in tool_results if result.strip()]
        self.tools = SourceText(Citable(TOOL_RESULTS, "", "Tool results", lines))
        self.given = "\n".join(given)
        self.wording = "\n".join([self.given, *(text.text for text in self.sources.values())])
        self.excerpts = Excerpts(
            self.sources | ({TOOL_RESULTS: self.tools} if lines else {}), ranker
        )


class Check:
    """The verdicts on one text. Making it flags what code can, which is CPU-bound.

    A `verbatim` text is the user's: its [n] cite nothing, and it gets no marks. `only` names the
    statements to check, where there is evidence for just those.
    """

    def __init__(
        self,
        text: str,
        evidence: Evidence,
        verbatim: bool = False,
        only: Collection[str] | None = None,
    ) -> None:
        self._text = text
        self._evidence = evidence
        self.verbatim = verbatim
        ids, wording = evidence.sources, evidence.wording
        stated = pasted_statements(text) if verbatim else statements(text, ids, wording)
        self._entries = [Entry(statement) for statement in stated]
        given = FigureIndex(evidence.given)
        known = figures_in(evidence.given)[-3:]  # figures that a later one may be worked out from
        for entry in self._entries:
            statement = entry.statement
            is_wanted = statement.asserts and (only is None or statement.text in only)
            is_wanted &= not self._lists_a_source(statement)
            if is_wanted and len(statement.figures) <= MOST_FIGURES:
                self._check_figures(entry, given, known)

    @cached_property
    def notes(self) -> list[Phrase]:
        """What the reader must be told about brackets that only look like citations."""
        sources = [text.source for text in self._evidence.sources.values()]
        return false_source_notes(self._text, sources, self._evidence.wording)

    @property
    def undecided(self) -> list[Entry]:
        return [entry for entry in self._entries if entry.needs_judge]

    def case(self, entry: Entry) -> Case:
        """Return what the judge is shown. CPU-bound."""
        statement = entry.statement
        excerpts, is_guess = self._evidence.excerpts.deciding(statement)
        entry.may_be_unstated |= is_guess
        entry.shown = list(dict.fromkeys(excerpt.source for excerpt in excerpts))
        sums = [Excerpt(-1, 0, "Arithmetic", w.text) for w in entry.workings.values()]
        return Case(statement.text, statement.context, [*sums[:1], *excerpts])

    def accept(self, entry: Entry, judgement: Judgement) -> None:
        """Take as much of the judgement as its quote bears out."""
        entry.needs_judge = False
        if judgement.verdict == "not_stated" and not entry.may_be_unstated:
            entry.verdict, entry.reason = "unsupported", "not_stated"
        if judgement.verdict not in ("supported", "contradicted"):
            return
        ids = sorted(entry.shown, key=lambda id_: id_ not in entry.statement.cited)
        texts = (self._evidence.sources[id_] for id_ in ids if id_ != TOOL_RESULTS)
        for quote in filter(None, (text.quoted(judgement.quote) for text in texts)):
            source = self._evidence.sources[quote.source]
            if judgement.verdict == "contradicted":
                # A worked-out figure differs from its parts, and one row from another.
                if not entry.workings and source.keeps_to_its_row(quote, entry.statement.text, ()):
                    entry.verdict, entry.reason, entry.quote = "unsupported", "contradicted", quote
                return
            if _bears_out(quote, entry, source) and self._knows_its_names(entry.statement, source):
                entry.verdict, entry.quote = "supported", quote
                return

    def inherit(self, earlier: "Check") -> None:
        """Keep the judgements of statements that a rewrite left as they were."""
        judged = {_key(e.statement): e for e in earlier._entries if e.shown and not e.needs_judge}
        for entry in self.undecided:
            if (same := judged.get(_key(entry.statement))) and not entry.workings:
                entry.verdict, entry.reason, entry.quote = same.verdict, same.reason, same.quote
                entry.needs_judge = False

    def result(self) -> tuple[str, list[Claim]]:
        """Return the text, with a mark for each supported sentence's source, and its claims."""
        text, done, claims = "", 0, []
        for entry in self._entries:
            sentence = entry.statement.sentence
            text += self._text[done : sentence.start]
            claim = self._claim(entry)
            markdown, sources = sentence.markdown, claim.sources
            if claim.verdict == "supported" and entry.quote:
                markdown, sources = self._citing(entry.statement, entry.quote)
            start, done = len(text), sentence.end
            text += sentence.markdown if self.verbatim else markdown
            update = {"start": start, "end": len(text), "sources": sources}
            claims.append(claim.model_copy(update=update))
            if self._text.startswith("(", done) and not self.verbatim:  # or it would make a link
                text += " "
        return text + self._text[done:], claims

    def _citing(self, statement: Statement, quote: Quote) -> tuple[str, list[int]]:
        """Return a supported sentence with a mark for its quote's source, and all that it cites."""
        sentence, closing = statement.sentence, statement.sentence.closing
        if self.verbatim:
            return sentence.markdown, [quote.source]
        numbers = list(dict.fromkeys(n for bracket in closing for n in bracket.numbers))
        are_marks = all(MARK.fullmatch(sentence.markdown, b.start, b.end) for b in closing)
        if are_marks and quote.source in (*statement.cited, *numbers):
            return sentence.markdown, list(dict.fromkeys([*statement.cited, quote.source]))
        if (are_marks or quote.source in numbers) and all(
            self._is_citation(bracket, sentence.markdown, quote) for bracket in closing
        ):
            ids = numbers if quote.source in numbers else [quote.source]
            replaced = {bracket.start for bracket in closing}
            kept = [id_ for start, _, id_ in sentence.marks if start not in replaced]
            return sentence.citing(ids, closing), list(dict.fromkeys([*kept, *ids]))
        if quote.source in statement.cited:
            return sentence.markdown, list(statement.cited)
        return sentence.citing([quote.source]), [*sentence.cited, quote.source]

    def _is_citation(self, bracket: Bracket, markdown: str, quote: Quote) -> bool:
        """Were the bracket part of what a supported sentence says, the evidence would have it.

        A footnote's mark is no citation either: its text is further down.
        """
        spelling = markdown[bracket.start : bracket.end]
        own = figures_in("; ".join(map(str, bracket.numbers)))
        return not (
            spelling in self._evidence.wording
            or f"{spelling}:" in self._text
            or any(figure.agrees_with(f) for f in figures_in(quote.passage) for figure in own)
        )

    def _lists_a_source(self, statement: Statement) -> bool:
        """Whether it is a true entry of the model's own list of sources, which claims nothing."""
        markdown = statement.sentence.markdown
        mark = None if self.verbatim else MARK.match(markdown)
        text = self._evidence.sources.get(int(mark[1])) if mark else None
        return text is not None and is_entry_for(text.source, markdown)

    def _check_figures(self, entry: Entry, given: FigureIndex, known: list[Figure]) -> None:
        statement, evidence = entry.statement, self._evidence
        own = [evidence.sources[id_] for id_ in statement.cited] or list(evidence.sources.values())
        unfound: list[Figure] = []
        for figure in statement.figures:
            is_stated = any(text.figures.may_hold(figure) for text in own)
            (known if is_stated or given.agreeing(figure) else unfound).append(figure)
        for figure in unfound:
            if working := worked_out(figure, statement.text, [*known, *statement.counts]):
                entry.workings[figure] = working
            elif not evidence.tools.figures.agreeing(figure):
                entry.missing.append(figure.spelling)
                continue
            entry.may_be_unstated = True
            known.append(figure)
        if entry.missing:
            entry.verdict, entry.reason = "unsupported", "figure"
            words = set(terms(statement.text))
            count, nearest = max((text.nearest(words) for text in own), default=(0, None))
            entry.quote = nearest if count else None
        entry.needs_judge = bool(evidence.sources) and not entry.missing

    def _knows_its_names(self, statement: Statement, source: SourceText) -> bool:
        """A source that never names what the user asked about says nothing about it."""
        said = set(terms(statement.text))
        asked = [name for name in names_in(self._evidence.given) if name <= said]
        if not asked or language_of(statement.text) != language_of(source.text[:2000]):
            return True
        own = set(terms(f"{source.source.title} {source.text}"))
        return all(name & own for name in asked)

    def _claim(self, entry: Entry) -> Claim:
        statement, quote, verdict = entry.statement, entry.quote, entry.verdict
        operands = [figure for w in entry.workings.values() for figure in w.operands]
        # By identity: equal figures of other sentences are not what it was worked out from.
        bases = [
            other.verdict
            for other in self._entries
            if operands and other is not entry
            if any(figure is used for figure in other.statement.figures for used in operands)
        ]
        working = [] if "unsupported" in bases else [w.text for w in entry.workings.values()]
        if verdict == "supported" and any(base != "supported" for base in bases):
            verdict, quote = "unchecked", None
        if quote and verdict == "supported":
            working += conversions(statement.figures, quote.figures)
        return Claim(
            text=statement.text,
            start=0,
            end=0,
            sources=list(statement.cited),
            verdict=verdict,
            reason=entry.reason,
            quote=quote.text if quote else "",
            passage=quote.passage if quote else "",
            passage_source=quote.source if quote else None,
            missing=list(dict.fromkeys(entry.missing)),
            working=working,
        )


def _bears_out(quote: Quote, entry: Entry, source: SourceText) -> bool:
    """Whether nothing that code can see speaks against the quote's supporting the statement."""
    statement = entry.statement
    owed = [figure for figure in statement.figures if figure not in entry.workings]
    if quote.is_denied or not source.keeps_to_its_row(quote, statement.text, owed):
        return False
    # One row cannot show that it is the largest or the sum, unless it or its query says so.
    is_row = "|" in quote.passage or "#query=" in source.source.url
    says_so = _OF_ALL_ROWS.search(f"{source.source.title} {quote.passage}")
    if is_row and _OF_ALL_ROWS.search(statement.text) and not says_so:
        return False
    if any(figure.is_count for figure in quote.figures):  # "five lakes" is not "three lakes"
        owed += statement.counts
    return all(any(map(figure.agrees_with, quote.figures)) for figure in owed)


def _key(statement: Statement) -> tuple[str, str]:
    return statement.text, statement.context
