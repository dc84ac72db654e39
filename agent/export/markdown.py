"""A run as Markdown: what the command prints, and what Word is made from."""

import re

from agent.export.revisions import revision_cards
from agent.export.sources import SourceCard, source_cards
from agent.export.tables import table_markdown
from agent.records import wording
from agent.records.changes import changes_of, nothing_changed
from agent.records.claims import Claim
from agent.records.events import AnswerGiven
from agent.records.run import Run
from agent.records.tables import tables_of
from agent.records.wording import answer_with_gaps
from language.markdown.escaping import literal_markdown
from language.markdown.layout import replace_in_prose
from language.markdown.links import tidy_links
from language.phrase import Language, Phrase
from tools.documents.manuscript import source_line

# An escaped backslash, which stays, or the start of a tag, escaped already or not.
_TAG_START = re.compile(r"(\\\\)|\\?<(?!https?://|br ?/?>)(?=[A-Za-z/!?])")
_EMPHASIS = re.compile(r"(\\.|\*\*|<http\S*>)|(?<=\w)\*|(?<![^\W_])_|_(?![^\W_])")


def answer_markdown(run: Run, language: Language, with_paths: bool = True) -> str:
    """The answer with its verdicts, tables, attachments, sources and files."""
    if not run.result:
        return ""
    text = run.result.text
    for claim in reversed(run.result.claims):
        if badge := wording.badge_of(claim):
            text = f"{text[: claim.end]} ⟨{_verdict(claim, badge, language)}⟩{text[claim.end :]}"
    tally = tally_of(run.result)
    corrections = [
        f"- {literal_markdown(c.before.text)} → {c.after}" for c in run.result.corrections
    ]
    if run.result.verbatim:  # a pasted text may hold anyone's links and images
        text = tidy_links(text, {id_: source.url for id_, source in run.sources.items()})
    tables = [table_markdown(table, language) for table in tables_of(run)]
    unjudged = run.result.unjudged
    cards = source_cards(run, language)
    shown = [card for card in cards if card.cited] or cards
    files = [f"- {literal_markdown(file.path if with_paths else file.name)}" for file in run.files]
    return _joined(
        _changes(run, language),
        f"> {wording.OUTDATED.say(language)}" if run.is_outdated else "",
        tally.say(language) if tally else "",
        answer_with_gaps(run.result, language, _joined(text, *tables)),
        f"> {literal_markdown(unjudged.say(language))}" if unjudged else "",
        *(a.markdown.say(language) for a in run.attachments if a.markdown),
        _section(wording.CORRECTED.fill(count=len(corrections)), language, corrections),
        _section(wording.SOURCES, language, [_source_line(card) for card in shown]),
        _section(wording.FILES, language, files),
    )


def run_markdown(run: Run, language: Language) -> str:
    """The whole run, safe to open in a viewer that would obey raw HTML."""
    answer = answer_markdown(run, language, with_paths=False)
    answer = replace_in_prose(_TAG_START, lambda m: m[1] or "&lt;", answer)
    if run.result and run.result.verbatim:  # a viewer would take 2*3*4 for emphasis
        answer = replace_in_prose(_EMPHASIS, lambda m: m[1] or f"\\{m[0]}", answer)
    steps = [
        f"- {literal_markdown(title)} ({wording.STATUSES[status].say(language)})"
        for title, status in run.outline(language)
    ]
    revisions = [
        _section(
            Phrase.verbatim(card.name),
            language,
            [
                f"{literal_markdown(card.reason)}\n",
                *(f"- {c.label}: {literal_markdown(c.title)}" for c in card.changes),
            ],
        )
        for card in revision_cards(run, language)
    ]
    failure = literal_markdown(run.failure.say(language)) if run.failure else ""
    title = f"# {literal_markdown(run.goal)}"
    return (
        _joined(title, answer, failure, _section(wording.PLAN, language, steps), *revisions) + "\n"
    )


def tally_of(result: AnswerGiven) -> Phrase | None:
    """Return how many sentences of a pasted text have each verdict."""
    counts = dict.fromkeys(["supported", "contradicted", "unsupported", "unchecked"], 0)
    for claim in result.claims:
        counts["contradicted" if claim.reason == "contradicted" else claim.verdict] += 1
    return wording.TALLY.fill(**counts) if result.verbatim else None


def _changes(run: Run, language: Language) -> str:
    if not run.start.refreshes:
        return ""
    lines = []
    for change in changes_of(run):
        before = ", ".join(literal_markdown(finding.value) for finding in change.before) or "–"
        after = ", ".join(f"{literal_markdown(f.value)} [{f.source}]" for f in change.after)
        subject = literal_markdown(wording.subject_of(change.subject))
        lines.append(f"- {subject}: {before} → {after or change.nothing_after.say(language)}")
    listed = "\n".join(lines) or nothing_changed(run).say(language)
    return f"**{wording.CHANGES.say(language)}**\n\n{listed}\n\n---"


def _verdict(claim: Claim, badge: str, language: Language) -> str:
    details = [*claim.missing, *claim.working]
    if badge == "contradicted":
        details = [f"“{claim.passage}”", *claim.working]
    label = wording.BADGES[badge].say(language)
    detailed = wording.LABELLED.fill(label=label, text=literal_markdown("; ".join(details)))
    return detailed.say(language) if details else label


def _source_line(card: SourceCard) -> str:
    remarks = ", ".join([*card.details[1:], *card.warnings])
    return f"- {source_line(card.id, card.title, card.url)}{remarks and f' ({remarks})'}"


def _section(heading: Phrase, language: Language, lines: list[str]) -> str:
    return "\n".join([f"## {heading.say(language)}\n", *lines]) if lines else ""


def _joined(*parts: str) -> str:
    return "\n\n".join(part.strip() for part in parts if part.strip())
