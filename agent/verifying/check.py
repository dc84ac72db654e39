"""The check of one text: which of its statements the judge is asked about, and their verdicts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from agent.models.profile import DEFAULT_PROFILE, ModelProfile
from agent.records.claims import Basis, Claim
from agent.verifying.citations import citing
from agent.verifying.contract import Case, Excerpt, Judgement
from agent.verifying.evidence import USER, Evidence
from agent.verifying.statements import Statement, statements
from agent.verifying.tidy import false_source_notes, is_entry_for
from agent.verifying.verdicts import Entry, Outcome, unexplained, weigh
from language.detection import detect_language
from language.markdown.marks import MARK
from language.phrase import Phrase
from language.tokens import clip

MOST_FIGURES = 60  # more in one sentence is a model stuck in a loop
WIDEST_LOOK = 3000  # tokens
USER_TOKENS = 200


class Check:
    """Making one is CPU-bound. `profile` is the judge's, and `wanted` picks what to check.

    `pasted` has the statements of a text that is the user's, and which is left as it is.
    """

    def __init__(
        self,
        text: str,
        evidence: Evidence,
        profile: ModelProfile = DEFAULT_PROFILE,
        wanted: Callable[[Statement], object] = lambda _: True,
        language: str = "",
        pasted: Sequence[Statement] | None = None,
    ) -> None:
        self._text, self._evidence, self._profile = text, evidence, profile
        self.verbatim = pasted is not None
        language = language or detect_language(text)
        own = statements(text, evidence.sources, evidence.wording, language)
        self._entries = [Entry(statement) for statement in (own if pasted is None else pasted)]
        given = earlier = evidence.figures_in(USER, evidence.given)[::-1]
        for entry in self._entries:
            statement = entry.statement
            is_wanted = statement.asserts and wanted(statement) and not self._lists_a_source(entry)
            if is_wanted and len(statement.figures) <= MOST_FIGURES:
                self._find_figures(entry)
                entry.earlier, earlier = earlier, statement.figures + earlier
                # Without sources, there is only a sum of the user's own figures to judge.
                if evidence.sources or (entry.missing and given[1:]):
                    entry.look = "likeliest"
                else:
                    self._decide_alone(entry)

    @cached_property
    def notes(self) -> list[Phrase]:
        """What the reader must be told about brackets that only look like citations."""
        sources = [text.source for text in self._evidence.sources.values()]
        return false_source_notes(self._text, sources, self._evidence.wording)

    @property
    def undecided(self) -> list[Entry]:
        return [entry for entry in self._entries if entry.look]

    def case(self, entry: Entry) -> Case:
        """Return what the judge is shown, which is more the second time. CPU-bound."""
        statement, evidence, room = entry.statement, self._evidence, self._profile.evidence_tokens
        if entry.look == "widest":
            shown = evidence.excerpts.widest(statement, min(WIDEST_LOOK, room // 4))
        else:
            statement = replace(statement, cited=()) if entry.look == "elsewhere" else statement
            shown = evidence.excerpts.likeliest(statement, cited_only=self.verbatim)
        if evidence.given and (entry.missing or not self._profile.is_small):
            words = evidence.given[-len(clip(evidence.given[::-1], USER_TOKENS)) :]
            shown.insert(1, Excerpt(USER, 0, "The user wrote", words))
        entry.shown = shown
        unfound = [figure.spelling for figure in entry.unstated]
        return Case(statement.text, statement.context, shown, unfound, statement.cited)

    def accept(self, entry: Entry, judgement: Judgement) -> None:
        """Settle the entry, or leave it undecided for another look."""
        evidence, statement, is_weak = self._evidence, entry.statement, self._profile.is_small
        proved = [result for other in self._entries for result in other.outcome.results]
        outcome = weigh(entry, judgement, evidence, is_weak, proved)
        look, entry.look = entry.look, None
        if look == "elsewhere":
            entry.outcome = outcome if outcome.verdict == "supported" else entry.outcome
            return
        is_untold = judgement.verdict == "not_stated" and outcome.reason != "contradicted"
        # Another source has the last word only once the cited one is known to be silent.
        strays = _strays(statement, outcome) and (self.verbatim or outcome.reason)
        saw_all = evidence.excerpts.are_all(entry.shown, statement)
        may_widen = look == "likeliest" and not (is_weak or saw_all)
        if may_widen and (is_untold or strays):
            entry.look = "widest"
            return
        if is_untold and not (outcome.reason or is_weak) and self._is_silent_on(entry):
            outcome = Outcome("unsupported", "figure" if entry.missing else "not_stated")
        entry.outcome = outcome
        has_others = statement.cited and evidence.sources.keys() - set(statement.cited)
        if is_untold and self.verbatim and has_others:
            entry.look = "elsewhere"

    def decide_without_judge(self) -> None:
        """Flag what code alone can, of whatever the judge has left undecided."""
        for entry in self.undecided:
            self._decide_alone(entry)

    def inherit(self, earlier: "Check") -> None:
        """Keep the verdicts of the statements that a correction left as they were."""
        judged = {_key(e.statement): e for e in earlier._entries if not e.look}
        for entry in self.undecided:
            if same := judged.get(_key(entry.statement)):
                entry.outcome, entry.look = same.outcome, None

    def result(self, as_written: bool = False) -> tuple[str, list[Claim]]:
        """Return the text, with a mark for each supported sentence's source, and its claims."""
        text, done, claims = "", 0, []
        may_mark = not (self.verbatim or as_written)
        for entry in self._entries:
            statement, outcome = entry.statement, entry.outcome
            text += self._text[done : statement.sentence.start]
            markdown, sources = statement.sentence.markdown, list(statement.cited)
            if outcome.verdict == "supported" and self.verbatim:
                sources = list(dict.fromkeys(quote.source for quote in outcome.quotes))
            elif outcome.verdict == "supported" and may_mark and not outcome.operands:
                quote, wording = outcome.quotes[0], self._evidence.wording
                markdown, sources = citing(statement, quote, self._text, wording)
            claims.append(_claim(entry, len(text), len(text := text + markdown), sources))
            done = statement.sentence.end
            if self._text.startswith("(", done) and may_mark:  # or it would make a link
                text += " "
        return text + self._text[done:], claims

    def _is_silent_on(self, entry: Entry) -> bool:
        """Whether a capable judge's "not stated" shows that the sources do not state it."""
        is_from_a_tool = len(entry.unstated) > len(entry.missing)
        is_guess = self._evidence.excerpts.may_have_missed(entry.shown, entry.statement)
        return bool(self._evidence.sources) and not (is_from_a_tool or is_guess)

    def _decide_alone(self, entry: Entry) -> None:
        if entry.is_cited and not entry.outcome.reason:
            entry.outcome = unexplained(entry, entry.missing, self._evidence)

    def _lists_a_source(self, entry: Entry) -> bool:
        """Whether it is a true entry of the model's own list of sources, which claims nothing."""
        markdown = entry.statement.sentence.markdown
        mark = None if self.verbatim else MARK.match(markdown)
        text = self._evidence.sources.get(int(mark[1])) if mark else None
        return text is not None and is_entry_for(text.source, markdown)

    def _find_figures(self, entry: Entry) -> None:
        statement, evidence = entry.statement, self._evidence
        own = [evidence.sources[id_].figures for id_ in statement.cited or evidence.sources]
        indexes = [*own, evidence.given_figures]
        entry.unstated = [f for f in statement.figures if not any(i.may_hold(f) for i in indexes)]
        entry.missing = [f for f in entry.unstated if not evidence.tools.figures.may_hold(f)]
        entry.is_cited = bool(self.verbatim or statement.cited or statement.sentence.brackets)


def _claim(entry: Entry, start: int, end: int, sources: list[int]) -> Claim:
    statement, outcome = entry.statement, entry.outcome
    quote = next(iter(outcome.quotes), None)
    further = [Basis(source=q.source, quote=q.passage) for q in outcome.quotes[1:]]
    is_elsewhere = bool(statement.links) and (not statement.cited or _strays(statement, outcome))
    return Claim(
        text=statement.text,
        start=start,
        end=end,
        sources=sources,
        verdict=outcome.verdict,
        reason=outcome.reason,
        quote=quote.text if quote else "",
        passage=quote.passage if quote else "",
        passage_source=quote.source if quote else None,
        missing=[*dict.fromkeys(f.spelling for f in entry.missing if outcome.reason == "figure")],
        working=outcome.working,
        basis=outcome.operands or further,
        elsewhere=is_elsewhere and outcome.verdict == "supported",
    )


def _strays(statement: Statement, outcome: Outcome) -> bool:
    """Whether all that it was decided by is from sources that it does not cite."""
    quoted = {quote.source for quote in outcome.quotes}
    return bool(statement.cited and quoted) and quoted.isdisjoint(statement.cited)


def _key(statement: Statement) -> tuple[str, tuple[int, ...], str]:
    return statement.text, statement.cited, statement.sentence.markdown
