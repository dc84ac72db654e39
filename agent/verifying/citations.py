"""Gives a supported sentence the mark of the source that its quote is from."""

from agent.evidence.source_text import Quote
from agent.verifying.statements import Statement
from language.figures import figures_in
from language.markdown.marks import MARK, Bracket


def citing(statement: Statement, quote: Quote, answer: str, wording: str) -> tuple[str, list[int]]:
    """Return the sentence with that mark, and all that it cites. `wording` is the evidence's."""
    sentence, closing = statement.sentence, statement.sentence.closing

    def is_citation(bracket: Bracket) -> bool:
        """Were it part of what the sentence says, or a footnote's mark, it would recur."""
        spelling = sentence.markdown[bracket.start : bracket.end]
        own = figures_in("; ".join(map(str, bracket.numbers)))
        is_quoted = any(figure.agrees_with(f) for f in figures_in(quote.passage) for figure in own)
        return not (spelling in wording or f"{spelling}:" in answer or is_quoted)

    numbers = list(dict.fromkeys(n for bracket in closing for n in bracket.numbers))
    are_marks = all(MARK.fullmatch(sentence.markdown, b.start, b.end) for b in closing)
    if are_marks and quote.source in (*statement.cited, *numbers):
        return sentence.markdown, list(dict.fromkeys([*statement.cited, quote.source]))
    if (are_marks or quote.source in numbers) and all(map(is_citation, closing)):
        ids = numbers if quote.source in numbers else [quote.source]
        replaced = {bracket.start for bracket in closing}
        kept = [id_ for start, _, id_ in sentence.marks if start not in replaced]
        return sentence.citing(ids, closing), list(dict.fromkeys([*kept, *ids]))
    if quote.source in statement.cited:
        return sentence.markdown, list(statement.cited)
    return sentence.citing([quote.source]), [*sentence.cited, quote.source]
