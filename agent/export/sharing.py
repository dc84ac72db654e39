"""A run as others may see it."""

from dataclasses import replace

from agent.records import events as e
from agent.records.claims import Claim
from agent.records.fold import fold
from agent.records.run import Call, Run, Source
from language.phrase import Phrase

SOME_GAPS = Phrase(
    en="Part of what was asked. The details are not shared.", zh="问题里的部分内容。详情没有分享。"
)
SOME_NOTES = Phrase(
    en="Remarks on what was read, and how, are not shared.", zh="关于读了哪些资料的说明没有分享。"
)
A_FILE = Phrase(en="A private file", zh="私人文件")


def shares_its_plan(run: Run) -> bool:
    """A plan may repeat whatever the model had seen: an earlier turn, a file, "About me"."""
    return not (run.is_private or (run.recalled and run.recalled.exchanges))


def for_sharing(run: Run) -> Run:
    """Keep the answer, with those words of its sources that it is shown to rest on."""
    if not (result := run.result):
        return run
    claims = [_without_stray_passage(claim) for claim in result.claims]
    cited = {id_ for claim in claims for id_ in claim.sources}
    shown: dict[str, object] = {"claims": claims, "coverage": [], "corrections": []}
    if not shares_its_plan(run):
        shown["gaps"] = [e.Gap(why=SOME_GAPS)] * bool(result.gaps)
    if run.has_seen_files or run.has_read_files or run.start.uploads:
        shown["notes"] = [SOME_NOTES] * bool(result.notes)
    recalled = run.recalled and run.recalled.model_copy(
        update={
            "findings": [finding for finding in run.recalled.findings if finding.source in cited]
        }
    )
    calls = {id_: _without_rows(run, call, cited) for id_, call in run.calls.items()}
    public = {a.key for a in replace(run, calls=calls, by_hand=[]).attachments}
    return replace(
        run,
        sources={id_: _without_content(run, source) for id_, source in run.sources.items()},
        calls=calls,
        by_hand=[_with_only(change, public) for change in run.by_hand],
        result=result.model_copy(update=shown),
        recalled=recalled,
    )


def without_paths(run: Run) -> Run:
    """Where a file lies on the server is of no use elsewhere, and nobody's business."""
    events = list(map(_without_paths, run.events))
    return replace(fold(run.id, events, run.conversation_id), no_web=run.no_web)


def _without_content(run: Run, source: Source) -> Source:
    if source.kind == "file":
        source = replace(source, url=f"file:{source.id}", title=A_FILE.say(run.language), ocr=None)
    if source.kind in ("file", "service"):
        source = replace(
            source, passages=[""] * len(source.passages), headings=[None] * len(source.passages)
        )
    return source


def _without_rows(run: Run, call: Call, cited: set[int]) -> Call:
    """Of what a call made from a file, keep only a picture, such as a chart, that is cited."""
    files = {id_ for id_, _ in call.passages if run.sources[id_].kind == "file"}
    if not (files and call.found):
        return call
    kept = [a for a in call.found.attachments if a.data and a.markdown and files <= cited]
    return replace(call, result=call.found.model_copy(update={"attachments": kept}))


def _with_only(change: e.ChangedByHand, public: set[tuple[str, str]]) -> e.ChangedByHand:
    """A change by hand shows new versions of what was shared, and nothing besides."""
    kept = [attachment for attachment in change.result.attachments if attachment.key in public]
    result = change.result.model_copy(update={"attachments": kept})
    return change.model_copy(update={"result": result})


def _without_stray_passage(claim: Claim) -> Claim:
    """A flagged sentence has the nearest passage beside it, which the answer may not have used."""
    is_used = claim.quote or claim.verdict == "supported"
    return claim if is_used else claim.model_copy(update={"passage": "", "passage_source": None})


def _without_paths(event: e.Event) -> e.Event:
    if isinstance(event, e.ChangedByHand):
        return event.model_copy(update={"result": _without_paths(event.result)})
    if not isinstance(event, e.ToolFinished):
        return event
    files = [file.model_copy(update={"path": file.name}) for file in event.files]
    return event.model_copy(update={"files": files})
