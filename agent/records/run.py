"""A run as it stands: what folding its events gives, and what everything else reads."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from functools import cached_property
from typing import Literal
from zoneinfo import ZoneInfo

from agent.records import events as e
from agent.records.brief import Brief
from agent.records.findings import Finding, by_name, name_key
from agent.records.plan import ITEM, Action, PlanStep
from agent.records.reply import Reply, RequestUsage
from agent.records.wording import FOR_EACH, OUTDATED, SECTION, SOME_DONE, answer_with_gaps
from language.locales import primary_language
from language.markdown.headings import with_headings
from language.markdown.marks import marks_in
from language.phrase import Language, Phrase
from tools.contract import Attachment, Document, DocumentKind, Question, WebPage, WrittenFile

RunStatus = Literal["running", "waiting", "answered", "partial", "failed", "stopped"]
StepStatus = Literal["pending", "running", "done", "failed", "skipped"]


@dataclass
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    known_cost: float = 0
    unpriced_calls: int = 0

    @property
    def cost(self) -> float | None:
        return None if self.unpriced_calls else self.known_cost

    def add(self, request: RequestUsage) -> None:
        self.model_calls += 1
        self.input_tokens += request.input_tokens
        self.output_tokens += request.output_tokens
        self.known_cost += request.cost or 0
        self.unpriced_calls += request.cost is None


@dataclass
class Source:
    id: int
    url: str
    title: str
    kind: DocumentKind
    published: date | None
    passages: list[str] = field(default_factory=list)
    headings: list[tuple[str, ...] | None] = field(default_factory=list)  # above each passage
    offsets: list[tuple[int, int] | None] = field(default_factory=list)  # as in SourceRead
    ends: tuple[int, int] | None = None
    links: list[tuple[str, str]] = field(default_factory=list)
    web: WebPage | None = None
    ocr: str | None = None

    @property
    def leads_to(self) -> list[tuple[str, str]]:
        """Its further pages, and then its links."""
        return [*(self.web.paging.others if self.web and self.web.paging else ()), *self.links]

    @property
    def origin(self) -> str:
        """What the pages or sheets of one file have in common."""
        return self.url.partition("#")[0]

    @cached_property
    def document(self) -> Document:
        """As tools see it, at every call. A source that gains passages is replaced."""
        text = "\n".join(with_headings(self.passages, self.headings))
        return Document(url=self.url, title=self.title, text=text, kind=self.kind)


@dataclass
class Call:
    id: str
    action: Action
    label: Phrase
    started: datetime
    result: e.ToolFinished | e.ToolFailed | None = None
    question: Question | None = None  # asked, and not yet answered
    replies: dict[Question, str] = field(default_factory=dict)
    find: list[str] = field(default_factory=list)
    item: str = ""
    second_try: bool = False
    readings: list[e.FindingsNoted] = field(default_factory=list)  # of this call alone
    after_files: bool = False  # a model that had seen a file's text had a say in it

    @property
    def found(self) -> e.ToolFinished | None:
        return self.result if isinstance(self.result, e.ToolFinished) else None

    @property
    def passages(self) -> list[e.PassageRef]:
        return self.found.passages if self.found else []

    @property
    def fault(self) -> e.ToolFailed | None:
        return self.result if isinstance(self.result, e.ToolFailed) else None

    @property
    def status(self) -> StepStatus:
        return "done" if self.found else "failed" if self.fault else "running"


@dataclass
class Turn:
    reply: Reply
    messages_seen: int
    calls: list[Call] = field(default_factory=list)


@dataclass
class Step:
    plan: PlanStep
    status: StepStatus = "pending"
    turns: list[Turn] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    blanks: dict[str, str] = field(default_factory=dict)
    summary: str = ""
    reason: Phrase | None = None  # why it failed or was skipped
    skip_cause: e.SkipCause | None = None
    started: datetime | None = None
    ended: datetime | None = None
    usage: Usage = field(default_factory=Usage)
    readings: list[e.FindingsNoted] = field(default_factory=list)
    parent: str | None = None  # the for_each step that it is one item of
    item: str = ""
    children: list[str] = field(default_factory=list)
    expansion: e.StepExpanded | None = None  # the latest
    was_done: bool = False  # when the user ruled it out, so that it can return without running
    after_files: bool = False  # its plan or its last turn was written after a file was read

    @property
    def id(self) -> str:
        return self.plan.id

    @property
    def title(self) -> str:
        return self.plan.worded(self.blanks | ({ITEM: self.item} if self.parent else {}))

    @property
    def findings(self) -> list[Finding]:
        """Without those on a row or a column that the user has ruled out since."""
        plan, readings = self.plan, [] if self.is_left_out else self.readings
        noted = (f for r in readings for f in r.findings if f.field in plan.find or not plan.find)
        return [f for f in noted if not plan.without or len(plan.wanted([f.item, f.value])) == 2]

    @property
    def is_left_out(self) -> bool:
        """Whether the user wants nothing that it found, rather than just no more of its work."""
        return self.skip_cause == "user" and bool(self.was_done or self.item or self.plan.item)

    @property
    def missing(self) -> list[str]:
        """The names in its `find` that it has no value for, so far."""
        found = {finding.field for finding in self.findings}
        return [name for name in self.plan.find if name not in found]

    @property
    def action(self) -> Action | None:
        """As it was run, with its references filled; until then, or in a loop, as planned."""
        return self.calls[0].action if self.calls and not self.turns else self.plan.action

    @property
    def settled(self) -> bool:
        return self.status in ("done", "failed", "skipped")

    @property
    def waits_for_user(self) -> bool:
        unfinished = [call for call in self.calls if not call.result]
        return not self.settled and bool(unfinished) and all(c.question for c in unfinished)


@dataclass
class Allowance:
    """What counts against the limits. It starts afresh when the user reopens an ended run."""

    usage: Usage = field(default_factory=Usage)
    dearest_call: float = 0
    seconds: float = 0
    revisions: int = 0
    limits_reached: list[Phrase] = field(default_factory=list)
    spent: bool = False
    refusal: str = ""  # the user's no to sending things out, which holds until they speak or retry


@dataclass
class Run:
    id: str
    start: e.RunStarted
    conversation_id: str = ""
    status: RunStatus = "running"
    events: list[e.Event] = field(default_factory=list)
    recalled: e.ConversationRecalled | None = None
    steps: dict[str, Step] = field(default_factory=dict)
    calls: dict[str, Call] = field(default_factory=dict)
    revisions: list[e.PlanMade | e.PlanRevised] = field(default_factory=list)
    sources: dict[int, Source] = field(default_factory=dict)
    messages: list[str] = field(default_factory=list)  # what the user said while it ran
    messages_seen: int = 0  # how many of them the plan takes into account
    considered: set[str] = field(default_factory=set)  # settled steps the replanner has seen
    briefed: e.Briefed | None = None  # the latest
    more_needed: e.MoreNeeded | None = None  # until the plan has been revised for it
    judged: dict[object, Finding] = field(default_factory=dict)  # by key
    plan_draft: list[PlanStep] | None = None
    approved: bool = False
    imported: bool = False
    approved_plan: list[PlanStep] = field(default_factory=list)  # given, or agreed to in review
    has_seen_files: bool = False
    has_read_files: bool = False  # a file's text has reached a model in this conversation
    web_allowed: bool = False
    no_web: bool = False  # its conversation's switch; no event holds it
    notes: list[Phrase] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    allowance: Allowance = field(default_factory=Allowance)
    seconds: float = 0  # spent working, not waiting
    draft: str = ""  # the answer as it streams in; no event holds it
    result: e.AnswerGiven | None = None
    earlier_result: e.AnswerGiven | None = None  # stands again if a new try gives no answer
    failure: Phrase | None = None
    by_hand: list[e.ChangedByHand] = field(default_factory=list)

    @property
    def goal(self) -> str:
        return self.start.goal

    @property
    def mode(self) -> e.Mode:
        return self.start.mode

    @property
    def brief(self) -> Brief | None:
        """None where no planner has read the question: in `react`, or with a given plan."""
        return self.briefed.brief if self.briefed else None

    @property
    def language(self) -> Language:
        """That of the words which code adds. Without a brief, the question's script decides."""
        if not (self.brief and self.brief.language):
            return self.start.language
        return "zh" if primary_language(self.brief.language) == "zh" else "en"

    @property
    def today(self) -> date:
        """The date now, in the user's time zone."""
        return datetime.now(ZoneInfo(self.start.timezone)).date()

    @property
    def answer(self) -> str:
        text = answer_with_gaps(self.result, self.language) if self.result else ""
        return f"> {OUTDATED.say(self.language)}\n\n{text}" if self.is_outdated else text

    @property
    def is_outdated(self) -> bool:
        """Whether the answer's text was written before the last change by hand."""
        return bool(self.result and self.by_hand and self.by_hand[-1].at >= self.result.at)

    @property
    def ended(self) -> bool:
        return self.status in ("answered", "partial", "failed")

    @property
    def is_answered(self) -> bool:
        """A run whose second try was stopped or failed has a result, yet is not."""
        return self.status in ("answered", "partial")

    @property
    def left_out(self) -> list[str]:
        """The items that the user ruled out."""
        return list(by_name(name for step in self.planned for name in step.plan.without).values())

    @property
    def plan(self) -> list[PlanStep]:
        return [step.plan for step in self.planned]

    @property
    def planned(self) -> list[Step]:
        """The steps of the plan itself, without the children of a for_each."""
        return [step for step in self.steps.values() if not step.parent]

    @property
    def research(self) -> list[Step]:
        """The planned steps that find or do something."""
        return [step for step in self.planned if not step.plan.section]

    @property
    def sections(self) -> list[Step]:
        """The planned steps that are the outline of a report."""
        return [step for step in self.steps.values() if step.plan.section]

    @property
    def earlier_sections(self) -> list[e.Section]:
        return self.recalled.sections if self.recalled else []

    @property
    def is_researched(self) -> bool:
        """Whether all research has ended and been reviewed, so that sections can be written."""
        return not self.more_needed and all(
            s.settled and s.id in self.considered for s in self.research
        )

    @property
    def item_count(self) -> int:
        return sum(bool(step.parent) for step in self.steps.values())

    @property
    def part_count(self) -> int:
        return sum(reading.is_part for step in self.steps.values() for reading in step.readings)

    @property
    def findings(self) -> list[Finding]:
        """Those of this run's own steps, with their verdicts."""
        return self._with_verdicts(f for step in self.steps.values() for f in step.findings)

    @property
    def inherited_findings(self) -> list[Finding]:
        """Those of earlier turns, but for any that this run has looked up afresh."""
        fresh = {finding.key[:2] for finding in self.findings if finding.item}
        noted = self.recalled.findings if self.recalled else []
        out = by_name(self.left_out)
        return self._with_verdicts(
            f for f in noted if f.key[:2] not in fresh and f.key[0] not in out
        )

    @property
    def item_findings(self) -> list[Finding]:
        """All that is known of the items that this run worked on, oldest first."""
        own = [finding for finding in self.findings if finding.item]
        items = {name_key(f.item) for f in own} | {name_key(s.item) for s in self.steps.values()}
        return [f for f in self.inherited_findings if f.item and name_key(f.item) in items] + own

    @property
    def has_plan(self) -> bool:
        return bool(self.revisions)

    @property
    def in_review(self) -> bool:
        return self.start.review and not self.approved and bool(self.revisions and self.steps)

    @property
    def pending_messages(self) -> list[str]:
        return self.messages[self.messages_seen :]

    @property
    def asking(self) -> list[Call]:
        """Calls with a question for the user, oldest first.

        All that await consent share one question, which the last of them carries. It is put only
        once the run waits, so that no other can join it while the user reads.
        """
        calls = [call for call in self._held if call.question and call.question.kind != "consent"]
        if (held := self.awaiting_consent) and self.status != "running" and held[-1].question:
            details = dict.fromkeys(call.question.detail for call in held if call.question)
            together = held[-1].question.model_copy(update={"detail": "\n".join(details)})
            calls.append(replace(held[-1], question=together))
        return calls

    @property
    def awaiting_consent(self) -> list[Call]:
        return [call for call in self._held if call.question and call.question.kind == "consent"]

    @property
    def _held(self) -> list[Call]:
        live = {call.id for step in self.steps.values() if not step.settled for call in step.calls}
        return [call for call in self.calls.values() if call.question and call.id in live]

    @property
    def user_words(self) -> list[str]:
        """Everything that the user has typed in this conversation."""
        exchanges = self.recalled.exchanges if self.recalled else []
        earlier = [words for x in exchanges for words in (x.goal, *x.added, *x.asked)]
        return [self.start.about_me, *earlier, self.goal, *self.start.urls, *self.added]

    @property
    def added(self) -> list[str]:
        """The user's messages, and their replies to questions of fact, in order."""
        said = []
        for event in self.events:
            if isinstance(event, e.UserSpoke) or (
                isinstance(event, e.UserReplied)
                and any(question.kind == "fact" for question in self.calls[event.call_id].replies)
            ):
                said.append(event.text)
        return said

    @property
    def is_private(self) -> bool:
        handed_down = bool(self.recalled and self.recalled.is_private)
        has_files = bool(self.start.uploads) or self.has_seen_files or self.has_read_files
        return handed_down or has_files or bool(self.start.about_me)

    @property
    def files(self) -> list[WrittenFile]:
        """Each written file as the run left it, with the version that stood before the run."""
        writes: dict[str, list[WrittenFile]] = {}
        for file in (file for result in self.results() for file in result.files):
            writes.setdefault(file.name, []).append(file)
        files = []
        for own in writes.values():  # calls side by side are saved in any order
            saved = sorted((f for f in own if f.version), key=lambda f: f.version) or own
            before = saved[0].model_dump(include={"backup", "replaces"})
            files.append(saved[-1].model_copy(update=before))
        return files

    @property
    def attachments(self) -> list[Attachment]:
        """Of each kind and name, those of the last call that succeeded or else of the last call."""
        results = sorted(self.outcomes, key=lambda r: (isinstance(r, e.ToolFinished), r.at))
        latest: dict[tuple[str, str], list[Attachment]] = {}
        for result in results:
            shown = [a for a in result.attachments if a.markdown]
            latest |= {one.key: [a for a in shown if a.key == one.key] for one in shown}
        return [attachment for group in latest.values() for attachment in group]

    @property
    def marks(self) -> list[re.Match[str]]:
        """The citations in the answer's text, without any [n] that its sentence only repeats."""
        if not (result := self.result) or result.verbatim:
            return []
        return [
            mark
            for mark in marks_in(result.text, self.sources)
            if all(
                int(mark[1]) in c.sources for c in result.claims if c.start <= mark.start() < c.end
            )
        ]

    @property
    def cited(self) -> list[Source]:
        if not (result := self.result):
            return []
        marks = self.marks
        for shown in (a.markdown.en for a in self.attachments if a.markdown):
            marks = [*marks, *marks_in(shown, self.sources)]
        ids = {int(mark[1]) for mark in marks} | {
            c.passage_source for c in result.claims if c.quote
        }
        rivals = (rival.finding for conflict in result.conflicts for rival in conflict.rivals)
        compared = [f for f in self.findings if self.start.refreshes or f.place]
        ids |= {finding.source for finding in (*self.item_findings, *rivals, *compared)}
        return [source for id_, source in sorted(self.sources.items()) if id_ in ids]

    @property
    def own_sources(self) -> list[Source]:
        """Read or cited in this run, rather than merely handed down to it."""
        ids = {source_id for result in self.results() for source_id, _ in result.passages}
        ids |= {source.id for source in self.cited}
        return [self.sources[source_id] for source_id in sorted(ids)]

    def outline(self, language: Language) -> list[tuple[str, StepStatus]]:
        """Each step's title and status; in a run without a plan, each tool call's."""
        if not self.has_plan:
            return [(call.label.say(language), call.status) for call in self.calls.values()]
        return [(self.headline(step, language), step.status) for step in self.planned]

    def headline(self, step: Step, language: Language) -> str:
        """The step's title and, for a for_each, how far it has come."""
        if step.plan.section:
            return SECTION.fill(title=step.title).say(language)
        if not step.plan.for_each:
            return step.title
        wanted = [child.status for child in self.children(step) if not child.is_left_out]
        progress = SOME_DONE.fill(done=wanted.count("done"), count=len(wanted))
        return f"{step.title} · {(progress if step.children else FOR_EACH).say(language)}"

    def children(self, step: Step) -> list[Step]:
        return [self.steps[id_] for id_ in step.children]

    @property
    def outcomes(self) -> list[e.ToolFinished | e.ToolFailed]:
        """Of the calls in order, with each change by hand after those that were made before it."""
        made = [(call.started, call.result) for call in self.calls.values() if call.result]
        for change in self.by_hand:
            later = (place for place, (at, _) in enumerate(made) if at > change.at)
            made.insert(next(later, len(made)), (change.at, change.result))
        return [result for _, result in made]

    def results(self) -> Iterator[e.ToolFinished]:
        return (result for result in self.outcomes if isinstance(result, e.ToolFinished))

    def ancestors(self, step: Step) -> list[Step]:
        """The steps that this one builds on, in the plan's order."""
        seen: set[str] = set()
        frontier = set(step.plan.depends_on)
        while frontier:
            seen |= frontier
            frontier = {id_ for f in frontier for id_ in self.steps[f].plan.depends_on} - seen
        return [other for other in self.steps.values() if other.id in seen]

    def _with_verdicts(self, findings: Iterable[Finding]) -> list[Finding]:
        return [self.judged.get(finding.key, finding) for finding in findings]
