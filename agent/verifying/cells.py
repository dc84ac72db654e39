"""Has the cells of a table judged. A real quote shows only that the words are there: the reader
may still have taken another thing's value, or another field's."""

from collections.abc import Sequence

from agent.evidence.source_text import Citable, SourceText
from agent.records.findings import Finding
from agent.verifying.contract import Case, Excerpt, Judgement
from agent.verifying.excerpts import excerpt_of
from agent.verifying.verdicts import is_sound
from language.figures import figures_in
from language.phrase import language_of
from language.terms import terms


class CellCheck:
    def __init__(
        self,
        findings: Sequence[Finding],
        items: Sequence[str],
        sources: Sequence[Citable],
        is_weak: bool,
    ) -> None:
        self._is_weak = is_weak
        self._items = items  # the tables' rows
        self.undecided = list(findings)
        self._judged: list[Finding] = []
        self._texts = {source.id: SourceText(source) for source in sources}

    def case(self, finding: Finding) -> Case:
        text = self._texts[finding.source]
        excerpts = [excerpt_of(text, piece) for piece in self._pieces(finding)]
        alone = Excerpt(finding.source, 0, text.source.title, finding.quote)
        return Case(f"{finding.item}, {finding.field}: {finding.value}", "", excerpts or [alone])

    def accept(self, finding: Finding, judgement: Judgement) -> None:
        """Take as much of the judgement as its quote bears out."""
        self.undecided.remove(finding)
        text = self._texts[finding.source]
        quote = text.quoted(judgement.quote)
        is_refused = judgement.verdict == "not_stated" or (
            judgement.verdict == "contradicted" and quote
        )
        if is_refused and not self._is_weak:
            update = {"verdict": "unsupported", "reason": judgement.verdict}
            self._judged.append(finding.model_copy(update=update))
        elif judgement.verdict == "supported" and quote and is_sound(quote, "", self._is_weak):
            owed = [f for f in figures_in(finding.value, text.language) if f.is_firm]
            if self._may_be_about_its_item(finding) and all(
                any(map(f.agrees_with, text.legible(quote.figures))) for f in owed
            ):
                self._judged.append(finding.model_copy(update={"verdict": "supported"}))

    def take_judged(self) -> list[Finding]:
        """Return the findings that have had a verdict since this was last called."""
        judged, self._judged = self._judged, []
        return judged

    def _pieces(self, finding: Finding) -> list[int]:
        text = self._texts[finding.source]
        quote = text.quoted(finding.quote)
        return text.pieces_of(quote) if quote else []

    def _context(self, finding: Finding) -> str:
        """Return the quote's sentences, and the one before if they do not name the item."""
        texts, pieces = self._texts[finding.source].piece_texts, self._pieces(finding)
        words = "".join(texts[piece] for piece in pieces) or finding.quote
        if _names(words, finding.item) or not pieces or not pieces[0]:
            return words
        return texts[pieces[0] - 1] + words

    def _may_be_about_its_item(self, finding: Finding) -> bool:
        text, context = self._texts[finding.source], self._context(finding)
        if _names(context, finding.item):
            return True
        if any(_names(context, other) for other in self._items):
            return False
        is_foreign = language_of(finding.item) != language_of(text.text[:2000])
        return is_foreign or _names(f"{text.source.title} {text.text}", finding.item)


def _names(text: str, item: str) -> bool:
    words = set(terms(item))
    return words <= set(terms(text)) if words else item.casefold() in text.casefold()
