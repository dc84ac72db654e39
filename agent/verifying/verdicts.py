"""Takes as much of a judge's word as code can prove. A warning needs proof, as green does."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from agent.evidence.source_text import Quote, SourceText, quote_parts
from agent.records.claims import Basis, Reason, Verdict
from agent.verifying.contract import Excerpt, Judgement, with_neighbours
from agent.verifying.evidence import USER, Evidence
from agent.verifying.statements import Statement
from agent.verifying.working import FACTORS, Operand, Working, evaluate, may_follow
from language.amounts import Amount
from language.figures import Figure, figures_in
from language.locales import primary_language
from language.names import names_in
from language.phrase import language_of
from language.terms import terms

MOST_WORKINGS = 6
LARGEST_COUNT = 120


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict = "unchecked"
    reason: Reason | None = None
    quotes: Sequence[Quote] = ()
    working: list[str] = field(default_factory=list)
    operands: list[Basis] = field(default_factory=list)
    results: Sequence[Operand] = ()  # which a later sentence may go on from


@dataclass(eq=False)
class Entry:
    """A statement, and what is known of it so far."""

    statement: Statement
    unstated: list[Figure] = field(default_factory=list)  # by its sources, and by the user
    missing: list[Figure] = field(default_factory=list)  # from the tools' results as well
    earlier: list[Figure] = field(default_factory=list)  # in the text, latest first
    is_cited: bool = False  # it is put forward as a source's word
    look: Literal["likeliest", "widest", "elsewhere"] | None = None  # that the judge still owes it
    shown: Sequence[Excerpt] = ()
    outcome: Outcome = Outcome()


def is_sound(quote: Quote, statement: str, is_weak: bool) -> bool:
    """A judge may copy "open in winter" out of "not open in winter", and go by that.

    So part of a clause will do only from a capable one, and not if it just echoes the statement.
    """
    is_echo = set(terms(quote.text)) <= set(terms(statement))
    is_suspect = is_weak or is_echo or len(quote_parts(quote.passage)) > 1
    return not (quote.is_struck or (quote.is_clipped and is_suspect))


def weigh(
    entry: Entry, judgement: Judgement, evidence: Evidence, is_weak: bool, proved: Sequence[Operand]
) -> Outcome:
    """Return what the judgement proves. Of "not stated", that is at most a missing figure.

    `proved` has what the text's other sentences have rightly worked out.
    """
    if judgement.verdict == "no_fact":
        return Outcome()
    statement = replace(entry.statement, hedges=judgement.hedges)
    quotes = _quotes(judgement.quote, entry, evidence)
    workings = _workings(judgement, entry, quotes, evidence, is_weak, proved)
    results = {f: w for f in statement.numbers for w in workings if w.gives(f)}
    used = [figure for working in workings for figure in working.operands]
    stated = [*used, *(f for q in quotes for f in evidence.sources[q.source].figures_around(q))]
    # A capable judge can read a bare table's 1,250, where code cannot.
    holds = Figure.agrees_with if is_weak else Figure.may_agree_with
    unproved = [
        f for f in statement.numbers if f not in results and not any(holds(f, s) for s in stated)
    ]
    missing = [figure for figure in entry.missing if figure in unproved]
    rivals = [f for f in _rivals(statement, quotes) if not any(map(f.agrees_with, used))]
    is_disputed = _any_alike(missing, rivals)
    is_yes, is_no = judgement.verdict == "supported", judgement.verdict == "contradicted"
    if workings and not is_weak and (last := workings[-1]) not in results.values():
        suspects = [f for f in (missing or unproved * is_no) if last.is_meant_for(f, is_no)]
        if suspects:
            wrong = min(suspects, key=last.distance_from)
            return _worked_out("unsupported", quotes, workings, {wrong: last})
    if is_yes and (results or all(is_sound(quote, statement.text, is_weak) for quote in quotes)):
        is_excused = all(_needs_no_quote(f, rivals, evidence, is_weak) for f in unproved)
        if is_excused and results:
            return _worked_out("supported", quotes, workings, results)
        # With no figure to find in the quotes, a weak judge's yes would rest on nothing else.
        is_blind = is_weak and not statement.figures and _miss_the_point(quotes, entry, evidence)
        if is_excused and not is_blind and _are_about(quotes, statement, evidence):
            return Outcome("supported", None, quotes, _conversions(statement.figures, stated))
    if is_yes and judgement.working and not is_weak:
        return Outcome()
    if is_weak and figures_in(judgement.working, "en")[1:]:  # it botches most right sums' workings
        return Outcome()
    rows = (evidence.sources[q.source].keeps_to_its_row(q, statement.text, ()) for q in quotes)
    if is_no and quotes and not is_weak and all(rows):
        return Outcome("unsupported", "contradicted", quotes, _conversions(missing, rivals))
    if not ((entry.is_cited and is_disputed) if is_weak else (entry.is_cited or is_disputed)):
        return Outcome()
    outcome = unexplained(entry, missing, evidence, quotes if is_disputed else ())
    if not (is_weak or is_yes):
        return outcome
    # The figure may be the sentence's own advice, unless it stands in the place of the source's.
    sourced = [figure for figure in statement.figures if figure not in entry.missing]
    suspects = [figure for figure in missing if not _any_alike([figure], sourced)]
    return outcome if _any_alike(suspects, _rivals(statement, outcome.quotes)) else Outcome()


def unexplained(
    entry: Entry, missing: Sequence[Figure], evidence: Evidence, quotes: Sequence[Quote] = ()
) -> Outcome:
    """Flag a figure that the sources lack, unless it may be worked out from others, or hedged."""
    others = [figure for figure in entry.statement.numbers if figure not in entry.missing]
    read = [figure for x in entry.shown for figure in evidence.figures_in(x.source, x.text)]
    known = [*others, *(f for q in quotes for f in q.figures), *entry.earlier, *read]
    own = [evidence.sources[id_] for id_ in entry.statement.cited or evidence.sources]
    indexes = [evidence.given_figures, *(text.figures for text in (*own, evidence.tools))]
    if all(may_follow(f, known) or any(i.may_hold(f.loosely) for i in indexes) for f in missing):
        return Outcome()
    words = set(terms(entry.statement.text))
    found = (text.nearest(words) for text in own)
    count, nearest = max(found, key=lambda one: one[0], default=(0, None))
    return Outcome("unsupported", "figure", quotes or ([nearest] if count and nearest else []))


def _quotes(words: str, entry: Entry, evidence: Evidence) -> list[Quote]:
    """Return the quote, or each of its parts, as the sources have it. None may be made up."""
    ids = dict.fromkeys(
        [*entry.statement.cited, *(x.source for x in entry.shown), *evidence.sources]
    )
    texts = [evidence.sources[id_] for id_ in ids if id_ in evidence.sources]

    def find(part: str) -> Quote | None:
        return next(filter(None, (text.quoted(part) for text in texts)), None)

    if whole := find(words):
        return [whole]
    labels = "\n".join(f"[{x.source}] {x.title} ({x.origin})" for x in entry.shown)
    asides = f"{labels}\n{evidence.given}\n{evidence.tools.text}"
    found = {part: find(part) for part in quote_parts(words)}
    is_real = all(quote or part.strip() in asides for part, quote in found.items())
    return [quote for quote in found.values() if quote and is_real]


def _workings(
    judgement: Judgement,
    entry: Entry,
    quotes: Sequence[Quote],
    evidence: Evidence,
    is_weak: bool,
    proved: Sequence[Operand],
) -> list[Working]:
    """Evaluate the judge's workings, or the `calculate` step that it quotes."""
    is_calculated = "=" in judgement.quote and judgement.quote.strip() in evidence.tools.text
    if not (written := judgement.working or judgement.quote * is_calculated):
        return []

    def operands_in(id_: int, line: str) -> list[Operand]:
        figures = evidence.figures_in(id_, line)
        if not (text := evidence.sources.get(id_)):
            return [(figure, Basis()) for figure in figures]
        return [(figure, Basis(source=id_, quote=line)) for figure in text.legible(figures)]

    # Where a value stands in several places, the likeliest comes first.
    known = [one for quote in quotes for one in operands_in(quote.source, quote.passage)]
    known += [*operands_in(USER, evidence.given), *proved]
    known += [(f, None) for f in entry.statement.numbers if _is_counted(f)]  # it may suppose so
    shown = with_neighbours(entry.shown)
    known += [one for x in shown for one in operands_in(x.source, x.text.strip())]
    dates = [evidence.today, *(evidence.sources[q.source].source.published for q in quotes)]
    known += [(figures_in(str(day))[0], Basis(quote=str(day))) for day in dates if day]
    workings: list[Working] = []
    for line in written.split(";")[:MOST_WORKINGS]:
        # Free to multiply by any small number, a weak judge could reach a wrong total.
        if working := evaluate(line, known, {100} if is_weak else FACTORS):
            workings.append(working)
            [result] = figures_in(f"{abs(working.value):.4f}", "en")[:1]
            known.append((result, Basis(quote=working.written(result))))
    return workings


def _needs_no_quote(
    figure: Figure, rivals: Sequence[Figure], evidence: Evidence, is_weak: bool
) -> bool:
    """A small number in words needs none, nor does one of the user's, unless the quote differs."""
    is_given = bool(evidence.given_figures.agreeing(figure))
    if is_given and _is_counted(figure) and not is_weak:  # an age of 70 is "65 and over"
        return True
    differs = (figure.is_firm or figure.is_count) and _any_alike([figure], rivals)
    return (is_given or not figure.is_firm) and not differs


def _is_counted(figure: Figure) -> bool:
    """Whether it may count people, nights or years of age, unlike a price or a length."""
    is_bare = all(unit.measure == "time" for unit in figure.units)
    return is_bare and figure.value in range(2, LARGEST_COUNT + 1)


def _worked_out(
    verdict: Verdict,
    quotes: Sequence[Quote],
    steps: Sequence[Working],
    results: dict[Figure, Working],
) -> Outcome:
    lines = {figure: working.written(figure) for figure, working in results.items()}
    bases = (basis for step in steps for basis in step.operands.values())
    operands, working = [*dict.fromkeys(filter(None, bases))], [*dict.fromkeys(lines.values())]
    if verdict != "supported":
        return Outcome(verdict, "contradicted", quotes, working, operands)
    proved = [(figure, Basis(quote=line)) for figure, line in lines.items()]
    return Outcome(verdict, None, quotes, working, operands, proved)


def _conversions(figures: Sequence[Figure], stated: Sequence[Figure]) -> list[str]:
    """Return the working of each figure that the quote has only in another unit."""
    lines = []
    for figure in figures:
        others = [f for f in stated if figure.agrees_with(f)] or stated
        found = [(f, figure.conversion(f)) for f in others if _are_alike(figure, f)]
        if found and all(converted for _, converted in found) and (converted := found[0][1]):
            lines.append(f"{found[0][0].spelling} = {round(converted[0], 2):g} {converted[1].name}")
    return lines


def _rivals(statement: Statement, quotes: Sequence[Quote]) -> list[Figure]:
    """Return the figures of the quotes that the statement does not have."""
    figures = (figure for quote in quotes for figure in quote.figures)
    return [f for f in figures if not any(own.may_agree_with(f) for own in statement.numbers)]


def _any_alike(figures: Sequence[Figure], others: Sequence[Figure]) -> bool:
    return any(_are_alike(figure, other) for figure in figures for other in others)


def _are_alike(one: Figure, other: Figure) -> bool:
    """Whether both could answer one question: two prices, two years, two times, two counts."""
    if not isinstance(one.parsed, Amount):
        return type(one.parsed) is type(other.parsed)
    measures = [{unit.measure for unit in figure.units} for figure in (one, other)]
    is_same = bool(measures[0] & measures[1]) or measures[0] == measures[1]
    is_same &= one.is_year == other.is_year and (one.is_firm or other.is_count)
    return isinstance(other.parsed, Amount) and is_same


def _are_about(quotes: Sequence[Quote], statement: Statement, evidence: Evidence) -> bool:
    """Whether they are from the row that it names, and from sources that know its names."""
    texts: list[SourceText] = [evidence.sources[quote.source] for quote in quotes]
    if any(text.source.is_unfinished for text in texts):  # no row of it shows what is the highest
        return False
    if len(quotes) == 1:
        held = [f for f in statement.figures if any(map(f.agrees_with, quotes[0].figures))]
        if not texts[0].keeps_to_its_row(quotes[0], statement.text, held):
            return False
    said = set(terms(statement.text))
    asked = [name for name in names_in(evidence.given) if name <= said]
    if not asked or any(language_of(statement.text) != language_of(t.text[:2000]) for t in texts):
        return bool(quotes)
    own = {term for text in texts for term in terms(f"{text.source.title} {text.text}")}
    return all(name & own for name in asked)


def _miss_the_point(quotes: Sequence[Quote], entry: Entry, evidence: Evidence) -> bool:
    """Whether they have none of the statement's words, or lack one that points to another line."""
    said = set(terms(entry.statement.text))
    unquoted = said.difference(*(terms(quote.passage) for quote in quotes))
    texts = {quote.source: evidence.sources[quote.source] for quote in quotes}
    language = primary_language(entry.statement.language)
    if unquoted == said and all(text.language in (language, "") for text in texts.values()):
        return True
    for quote in quotes:
        text = texts[quote.source]
        above = (line for piece in text.pieces_of(quote) for line in text.headings_of(piece))
        unquoted.difference_update(*map(terms, (evidence.given, text.source.title, *above)))
    lines = {x.text for x in with_neighbours(entry.shown) if x.source > 0}
    return 1 in Counter(word for line in lines for word in unquoted & {*terms(line)}).values()
