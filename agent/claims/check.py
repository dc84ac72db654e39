"""Mending an answer's citations and checking its sentences, in code alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent.claims.judge import Finding, Judge
from agent.claims.layout import HIDDEN
from agent.claims.links import drop_definitions, tidy_links
from agent.claims.marks import drop_source_list, tidy_marks
from agent.claims.sentences import sentences
from agent.claims.verdict import Citable, Claim


@dataclass(frozen=True)
class CheckedAnswer:
    text: str
    claims: list[Claim]


def check_answer(
    answer: str, sources: Sequence[Citable], given: Sequence[str] = ()
) -> CheckedAnswer:
    """The answer as it may be shown, and a verdict on each of its sentences.

    `given` is what needs no source: the user's words, today's date, and tools' own outputs.
    """
    draft = _tidy(answer, sources)
    judge = Judge(sources, given)
    text, heading, done = "", "", 0
    claims = []
    parts = list(sentences(draft))
    for sentence in parts:
        words = sentence.text
        if sentence.kind == "heading":
            finding = Finding("unchecked", sentence.cited)
        elif len(parts) == 1 and (unknown := judge.unknown_names(words)):
            finding = Finding("unsupported", sentence.cited, missing=unknown)
        else:
            finding = judge.judge(words, sentence.cited, heading)
        if sentence.kind == "heading" or words.endswith((":", "：")):
            heading = words
        text += draft[done : sentence.start]
        start = len(text)
        text += sentence.citing(finding.sources)
        claims.append(_claim(words, start, len(text), finding))
        done = sentence.end
        if draft.startswith("(", done):  # straight after a mark or a badge, it would make a link
            text += " "
    return CheckedAnswer(text + draft[done:], claims)


def _tidy(answer: str, sources: Sequence[Citable]) -> str:
    """Links go last, since taking anything else out could join two pieces into an address."""
    text = answer.replace("\r\n", "\n").replace("\r", "\n").replace(HIDDEN, "")
    text = drop_definitions(drop_source_list(text, sources))
    text = tidy_marks(text, {source.id for source in sources})
    return tidy_links(text, [source.url for source in sources]).rstrip()


def _claim(text: str, start: int, end: int, finding: Finding) -> Claim:
    match = finding.match if finding.match and finding.match.passage else None
    return Claim(
        text=text,
        start=start,
        end=end,
        sources=finding.sources,
        verdict=finding.verdict,
        passage=match.passage if match else "",
        passage_source=match.source if match else None,
        missing=finding.missing,
    )
