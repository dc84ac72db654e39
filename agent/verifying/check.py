"""Mending an answer's citations and checking its sentences, in code alone."""

from collections.abc import Sequence

from agent.records.claims import Claim
from agent.verifying.contract import CheckedAnswer, Citable
from agent.verifying.judge import Judgement, WordJudge
from language.markdown.layout import HIDDEN
from language.markdown.links import drop_definitions, tidy_links
from language.markdown.marks import drop_source_list, tidy_marks
from language.markdown.sentences import sentences


def check_answer(
    answer: str, sources: Sequence[Citable], given: Sequence[str] = ()
) -> CheckedAnswer:
    """The answer as it may be shown, and a verdict on each of its sentences.

    `given` is what needs no source: the user's words, today's date, and tools' own outputs.
    """
    draft = _tidy(answer, sources)
    judge = WordJudge(sources, given)
    text, heading, done = "", "", 0
    claims = []
    parts = list(sentences(draft))
    for sentence in parts:
        words = sentence.text
        if sentence.kind == "heading":
            judgement = Judgement("unchecked", sentence.cited)
        elif len(parts) == 1 and (unknown := judge.unknown_names(words)):
            judgement = Judgement("unsupported", sentence.cited, missing=unknown)
        else:
            judgement = judge.judge(words, sentence.cited, heading)
        if sentence.kind == "heading" or words.endswith((":", "：")):
            heading = words
        text += draft[done : sentence.start]
        start = len(text)
        text += sentence.citing(judgement.sources)
        claims.append(_claim(words, start, len(text), judgement))
        done = sentence.end
        if draft.startswith("(", done):  # straight after a mark or a badge, it would make a link
            text += " "
    return CheckedAnswer(text + draft[done:], claims)


def _tidy(answer: str, sources: Sequence[Citable]) -> str:
    """Links go last, since taking anything else out could join two pieces into an address."""
    text = answer.replace("\r\n", "\n").replace("\r", "\n").replace(HIDDEN, "")
    text = drop_definitions(drop_source_list(text, [source.title for source in sources]))
    text = tidy_marks(text, {source.id for source in sources})
    return tidy_links(text, [source.url for source in sources]).rstrip()


def _claim(text: str, start: int, end: int, judgement: Judgement) -> Claim:
    match = judgement.match if judgement.match and judgement.match.passage else None
    return Claim(
        text=text,
        start=start,
        end=end,
        sources=judgement.sources,
        verdict=judgement.verdict,
        passage=match.passage if match else "",
        passage_source=match.source if match else None,
        missing=judgement.missing,
    )
