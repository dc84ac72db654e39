"""What a follow-up inherits from the runs before it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import takewhile

from agent.evidence.notes import quoted_passages
from agent.records import events as e
from agent.records.decisions import ruled_out
from agent.records.findings import Finding
from agent.records.outline import sections_in
from agent.records.run import Run, Source
from agent.records.tables import tables_of
from language.markdown.marks import marks_in
from language.ranking import Ranker
from language.tokens import clip
from tools.contract import Attachment

RELEVANT_EXCHANGES = 3
RELEVANT_ITEMS = 20
SOURCES = 30
PASSAGES_A_SOURCE = 8
PASSAGES = 24
ATTACHMENTS = 12
FINDINGS = 1000
NO_ANSWER = "(no answer was given)"


def recall(
    latest: Sequence[Run], goal: str, ranker: Ranker, load: Callable[[str], Run | None]
) -> list[e.Event]:
    """Return the events that hand the conversation down to a follow-up.

    `latest` is the last question's run and then any "Check again" since, which inherits only from
    the turn that it repeats. All that was said is handed down; of what was read, what bears on the
    goal.
    """
    if not latest:
        return [e.ConversationRecalled()]
    inherited, previous = latest[0].recalled or e.ConversationRecalled(), latest[-1]
    exchanges = [*(_as_it_stands(x, load) for x in inherited.exchanges), *map(_exchange, latest)]
    said = [" ".join([x.goal, *x.added, *x.asked, x.answer]) for x in exchanges[:-1]]
    relevant = _best(said, goal, ranker)[:RELEVANT_EXCHANGES]
    ids = dict.fromkeys(exchanges[place].run_id for place in (*relevant, 0))
    known = {"", *(run.id for run in latest)}
    runs = [*filter(None, (load(id_) for id_ in ids if id_ not in known)), *latest]
    noted = _findings(latest)
    items = list(dict.fromkeys(finding.item for finding in noted))
    about = dict.fromkeys(items, "")
    for finding in noted:
        about[finding.item] += f" {finding.field} {finding.value}"
    best_items = _best([item + text for item, text in about.items()], goal, ranker)
    attachments = _attachments(inherited.attachments, latest)
    sections = sections_in(previous.result.text if previous.result else "") or inherited.sections
    citing = [*(a.markdown.en for a in attachments if a.markdown), *(s.text for s in sections)]
    sources, passages = _evidence(runs, f"{goal} {previous.goal}", ranker, noted, citing)
    tables = [t for run in latest for t in tables_of(run) if not t.lists_passages]
    recalled = e.ConversationRecalled(
        exchanges=exchanges,
        relevant=relevant,
        passages=passages,
        attachments=attachments,
        has_read_files=any(run.has_read_files for run in latest),
        is_private=any(run.is_private for run in latest),
        sections=sections,
        web_allowed=any(run.web_allowed for run in latest),
        findings=noted,
        relevant_items=[items[place] for place in best_items[:RELEVANT_ITEMS]],
        table_items=[row.item for row in tables[-1].rows] if tables else inherited.table_items,
        item_heading=tables[-1].item_heading if tables else inherited.item_heading,
    )
    return [*sources, recalled]


def as_recalled(run: Run) -> list[e.Event]:
    """Return what the run itself was handed. Run again, it must not see its own old answer."""
    before = takewhile(lambda event: not isinstance(event, e.ConversationRecalled), run.events)
    sources = [event for event in before if isinstance(event, e.SourceRead)]
    now = {"at": datetime.now(UTC)}
    handed = [event.model_copy(update=now) for event in (*sources, run.recalled) if event]
    # Its plan may have been revised after a file was read.
    return [*handed, *[e.FilesSeen(with_text=True)] * run.has_read_files]


def with_changes_by_hand(run: Run, earlier: Sequence[Run]) -> list[e.Event]:
    """Return the event that hands down the newest version of all that the user changed by hand.

    A run inherits from its predecessor, yet any earlier turn may have been changed since, and
    "Check again" inherits nothing from the turn that it repeats. `earlier` is oldest first.
    """
    changed = {a.key for old in earlier for one in old.by_hand for a in one.result.attachments}
    made = [a for old in earlier for a in _attachments([], [old]) if a.key in changed]
    recalled = run.recalled or e.ConversationRecalled()
    known = {attachment.key: attachment for attachment in recalled.attachments}
    stale = [key for key, newest in {a.key: a for a in made}.items() if known.get(key) != newest]
    # The versions before the newest come along, so that a change can still be undone.
    versions = [a for key in stale for a in [a for a in made if a.key == key][-ATTACHMENTS:]]
    kept = [attachment for attachment in recalled.attachments if attachment not in versions]
    update = {"attachments": [*kept, *versions], "at": datetime.now(UTC)}
    return [recalled.model_copy(update=update)] if stale else []


def _self_contained(run: Run, finding: Finding) -> Finding:
    """Step ids repeat from turn to turn, so the step's title says what a finding is about."""
    step, call = run.steps.get(finding.step), run.calls.get(finding.step)
    about = step.title if step else call.action.words if call else run.goal
    return finding.model_copy(update={"item": finding.item or clip(about, 40)})


def _best(texts: Sequence[str], goal: str, ranker: Ranker) -> list[int]:
    return [place for place, _ in ranker(texts, [""] * len(texts)).search(goal)] if texts else []


def _findings(runs: Sequence[Run]) -> list[Finding]:
    noted = runs[0].inherited_findings
    for run in runs:
        own = list(map(partial(_self_contained, run), run.findings))
        anew = {finding.key[:2] for finding in own if run.start.refreshes}
        noted = [finding for finding in noted if finding.key[:2] not in anew] + own
    return noted[-FINDINGS:]


def _attachments(inherited: Sequence[Attachment], runs: Sequence[Run]) -> list[Attachment]:
    """What the user was shown comes last, a flagged draft included, and is the last to go."""
    every = list(inherited)
    for run in runs:
        shown = run.attachments
        every += [a for result in run.results() for a in result.attachments if a not in shown]
        every += shown
    lasts = [bool(a.markdown or a.data.get("is_lasting")) for a in every]  # or what they settled
    places = sorted(range(len(every)), key=lambda at: (lasts[at], at))
    return [every[at] for at in sorted(places[-ATTACHMENTS:])]


def _as_it_stands(exchange: e.Exchange, load: Callable[[str], Run | None]) -> e.Exchange:
    """A turn that was unfinished when it was handed down may have been tried again since."""
    may_have_changed = exchange.is_unfinished or exchange.answer == NO_ANSWER
    return _exchange(run) if may_have_changed and (run := load(exchange.run_id)) else exchange


def _exchange(run: Run) -> e.Exchange:
    attached = [a for a in run.attachments if "for_model" not in a.data]
    shown = [r.text for r in run.results() if any(a in attached for a in r.attachments)]
    answer = "\n".join([*shown[-1:], run.answer]).strip()
    asked = [
        f"{question.text.en} {reply}"
        for call in run.calls.values()
        for question, reply in call.replies.items()
        if question.kind == "fact"
    ]
    return e.Exchange(
        run_id=run.id,
        goal=run.goal,
        added=run.messages,
        asked=asked,
        removed=list(ruled_out(run).values()),
        is_unfinished=run.status != "answered",
        answer=answer or NO_ANSWER,
    )


def _sources_of(runs: Sequence[Run]) -> dict[int, Source]:
    """A source that was read again is taken as it was last read, with what it had before."""
    merged: dict[int, Source] = {}
    for source in (source for run in runs for source in run.sources.values()):
        old = merged.get(source.id)
        held = set(source.passages)
        had = zip(old.passages, old.headings, strict=True) if old and old.url == source.url else ()
        more = {passage: above for passage, above in had if passage not in held}
        merged[source.id] = replace(
            source, passages=[*source.passages, *more], headings=[*source.headings, *more.values()]
        )
    return merged


def _evidence(
    runs: Sequence[Run],
    question: str,
    ranker: Ranker,
    noted: Sequence[Finding],
    citing: Sequence[str],
) -> tuple[list[e.SourceRead], list[e.PassageRef]]:
    previous = replace(runs[-1], sources=_sources_of(runs))
    claims = [claim for run in runs if run.result for claim in run.result.claims]
    used = [(c.passage_source, c.quote or c.passage.strip()) for c in claims if c.passage]
    every = [(s, text) for s in previous.sources.values() for text in s.passages]
    scores = dict(ranker([text for _, text in every], [s.title for s, _ in every]).search(question))

    cited = {source.id for run in runs for source in run.cited}

    def worth(index: int) -> tuple[bool, float, bool]:
        source, text = every[index]
        is_used = any(id_ == source.id and quote[:40] in text for id_, quote in used)
        return is_used, scores.get(index, 0), source.id in cited

    best_first = sorted(range(len(every)), key=worth, reverse=True)
    kept: dict[int, list[int]] = {}
    for index in best_first:
        id_ = every[index][0].id
        if id_ in kept or len(kept) < SOURCES:
            kept[id_] = [*kept.get(id_, []), index][:PASSAGES_A_SOURCE]
    numbers = {(source.id, text): index for index, (source, text) in enumerate(every)}
    for id_, at in quoted_passages(previous, noted):  # a finding never loses its source
        index = numbers[id_, previous.sources[id_].passages[at]]
        kept[id_] = list({*kept.get(id_, []), index})
    marks = (mark for text in citing for mark in marks_in(text, previous.sources))
    for id_ in {*(f.source for f in noted), *(int(mark[1]) for mark in marks)} - kept.keys():
        kept[id_] = [numbers[id_, previous.sources[id_].passages[0]]]
    places = {i: (id_, at) for id_, group in kept.items() for at, i in enumerate(sorted(group))}
    is_own = not any(run.has_read_files for run in runs)  # then any file among them is a model's
    events = [
        _carried(previous.sources[id_], [every[index][1] for index in sorted(kept[id_])], is_own)
        for id_ in sorted(kept)
    ]
    return events, [places[index] for index in best_first if index in places][:PASSAGES]


def _carried(source: Source, passages: list[str], is_own: bool) -> e.SourceRead:
    above = dict(zip(source.passages, source.headings, strict=True))
    return e.SourceRead(
        source_id=source.id,
        url=source.url,
        title=source.title,
        kind=source.kind,
        published=source.published,
        passages=passages,
        headings=[above[passage] for passage in passages],
        web=source.web,
        ocr=source.ocr,
        is_own=is_own and source.kind == "file",
    )
