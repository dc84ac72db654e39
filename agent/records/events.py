"""Everything that can happen in a run. These are stored: a renamed field needs upgrading.py."""

from datetime import UTC, date, datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, TypeAdapter

from agent.records.brief import Brief
from agent.records.claims import Claim, Correction
from agent.records.findings import Conflict, Finding
from agent.records.plan import Action, PlanStep
from agent.records.reply import Reply, RequestUsage
from agent.records.upgrading import upgraded
from language.phrase import Language, Phrase
from tools.contract import (
    Attachment,
    Depth,
    DocumentKind,
    Extent,
    Question,
    Unit,
    WebPage,
    WrittenFile,
)

Mode = Literal["plan-execute", "plan-solve", "react", "check"]
Role = Literal["planner", "replanner", "executor", "answer", "checker"]
Author = Literal["planner", "replanner", "writer", "user", "fallback"]
SkipCause = Literal["user", "dependency", "limit"]
PassageRef = tuple[int, int]  # a source's id, and the index of one of its passages


class BaseEvent(BaseModel, frozen=True):
    at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))


class RunStarted(BaseEvent, frozen=True):
    type: Literal["run_started"] = "run_started"
    goal: str
    mode: Mode
    language: Language
    timezone: str
    review: bool = False
    thorough: bool = False
    about_me: str = ""
    uploads: list[str] = []
    refused: list[Phrase] = []  # why some other attachments were not taken
    plan: list[PlanStep] | None = None  # takes the place of the planner's first plan
    own_key: bool = False
    urls: list[str] = []  # pages that the user named as sources
    depth: Depth = "quick"
    refreshes: str | None = None  # the id of the run whose plan this one runs again
    earlier_findings: list[Finding] = []  # that run's
    fresh: bool = False  # it is timed, so no other run's search may serve it
    follows: str | None = None  # the id of a run that must end first
    comparison: str | None = None  # an id that it shares with the runs that it is compared with
    sent_before: list[Action] = []  # the calls that the run which it repeats has made


class Exchange(BaseModel, frozen=True):
    goal: str
    added: list[str] = []  # what the user said or replied while it ran
    answer: str
    run_id: str = ""
    asked: list[str] = []  # the model's questions, each with the user's reply
    removed: list[str] = []  # the steps and items that the user ruled out
    is_unfinished: bool = False  # a later try may give it an answer, or a fuller one


class Section(BaseModel, frozen=True):
    title: str
    text: str


class ConversationRecalled(BaseEvent, frozen=True):
    """What earlier runs hand down, copied in so that this run stands by itself."""

    type: Literal["conversation_recalled"] = "conversation_recalled"
    exchanges: list[Exchange] = []
    passages: list[PassageRef] = []
    attachments: list[Attachment] = []
    has_read_files: bool = False
    findings: list[Finding] = []
    table_items: list[str] = []  # the rows of the last table
    item_heading: str = ""  # and the name of its first column
    relevant: list[int] = []  # the places of the exchanges that bear on this goal, best first
    relevant_items: list[str] = []  # and those items of `findings` that do
    is_private: bool = False
    web_allowed: bool = False
    sections: list[Section] = []  # of the conversation's last report, without its summary


class RunResumed(BaseEvent, frozen=True):
    type: Literal["run_resumed"] = "run_resumed"


class FilesSeen(BaseEvent, frozen=True):
    """The run has files that it did not start with: a folder's, or ones attached since."""

    type: Literal["files_seen"] = "files_seen"
    with_text: bool = False  # some of their content goes into prompts, and not only their names


class WebAllowed(BaseEvent, frozen=True):
    """For the rest of the conversation, the model's words may leave without asking."""

    type: Literal["web_allowed"] = "web_allowed"


class RunImported(BaseEvent, frozen=True):
    """What came from a file is only read: its permissions and limits are not ours to trust."""

    type: Literal["run_imported"] = "run_imported"


class Delayed(BaseEvent, frozen=True):
    """A wait worth explaining: a place in the queue, or a busy model."""

    type: Literal["delayed"] = "delayed"
    reason: Phrase
    queued: bool = False


class NoteAdded(BaseEvent, frozen=True):
    type: Literal["noted"] = "noted"
    note: Phrase


class ModelCalled(BaseEvent, frozen=True):
    type: Literal["model_called"] = "model_called"
    role: Role
    model: str
    step_id: str | None = None
    seconds: float
    usage: RequestUsage = RequestUsage(cost=0)
    thinking: str = ""
    fault: Phrase | None = None


class Briefed(BaseEvent, frozen=True):
    """Comes before the first plan, and again if the user's words change it."""

    type: Literal["briefed"] = "briefed"
    brief: Brief
    labels: list[Phrase] = []  # of the abilities that it names
    answer: str = ""  # to a chat, which needs no further call


class PlanMade(BaseEvent, frozen=True):
    type: Literal["plan_made"] = "plan_made"
    by: Author
    reason: str
    steps: list[PlanStep]
    messages_seen: int = 0  # how many of the user's messages the author had seen


class PlanRevised(BaseEvent, frozen=True):
    type: Literal["plan_revised"] = "plan_revised"
    by: Author
    reason: str
    steps: list[PlanStep]  # the whole plan, finished steps included
    revived: list[str] = []  # skipped steps that get another chance
    considered: list[str] = []  # the settled steps that the author had seen
    messages_seen: int = 0


class PlanKept(BaseEvent, frozen=True):
    type: Literal["plan_kept"] = "plan_kept"
    reason: str
    considered: list[str]
    messages_seen: int


class MoreNeeded(BaseEvent, frozen=True):
    """The answer's writer found that there is not enough yet."""

    type: Literal["more_needed"] = "more_needed"
    reason: str
    steps: list[PlanStep] = []  # that it wants added; with none, the replanner works them out


class PlanDrafted(BaseEvent, frozen=True):
    """The plan as the user is editing it, which may not be fit to run yet."""

    type: Literal["plan_drafted"] = "plan_drafted"
    steps: list[PlanStep]


class PlanApproved(BaseEvent, frozen=True):
    type: Literal["plan_approved"] = "plan_approved"


class StepStarted(BaseEvent, frozen=True):
    type: Literal["step_started"] = "step_started"
    step_id: str


class StepExpanded(BaseEvent, frozen=True):
    """A for_each step gets a child for each of these further items."""

    type: Literal["step_expanded"] = "step_expanded"
    step_id: str
    items: list[str]
    complete: bool  # no more will come
    left_out: int = 0  # for being past the limit


class TurnTaken(BaseEvent, frozen=True):
    type: Literal["turn_taken"] = "turn_taken"
    step_id: str
    reply: Reply
    messages_seen: int
    shown: list[PassageRef] = []  # in the prompt that it replied to


class ToolCalled(BaseEvent, frozen=True):
    type: Literal["tool_called"] = "tool_called"
    step_id: str
    call_id: str
    action: Action
    label: Phrase
    blanks: dict[str, str] = {}  # in short, what a linked step's references stood for
    find: list[str] = []  # what is to be noted from it, if not its step's `find`
    item: str = ""
    second_try: bool = False  # made by code, for what the step did not find at first


class SourceRead(BaseEvent, frozen=True):
    """A new source, or further passages of a known one."""

    type: Literal["source_read"] = "source_read"
    source_id: int
    url: str
    title: str
    kind: DocumentKind
    published: date | None = None
    passages: list[str]
    headings: list[tuple[str, ...] | None] = []  # above each passage, where they are known
    offsets: list[tuple[int, int] | None] = []  # of each passage in a page's text
    ends: tuple[int, int] | None = None  # of the page's own text, and of the site's chrome after it
    links: list[tuple[str, str]] = []  # the words and address of those worth showing
    is_own: bool = False  # a file that a model wrote, so it tells the model nothing private
    web: WebPage | None = None
    ocr: str | None = None  # as in Document


class Span(BaseModel, frozen=True):
    """Some pages, rows or characters, which count as read once a model has seen these passages."""

    extent: Extent
    passages: list[PassageRef] = []


class ToolFinished(BaseEvent, frozen=True):
    type: Literal["tool_finished"] = "tool_finished"
    call_id: str
    text: str = ""
    passages: list[PassageRef] = []  # that it read, best first
    items: list[str] = []  # what it lists, for a for_each
    files: list[WrittenFile] = []
    attachments: list[Attachment] = []
    trace: list[Phrase] = []
    caveat: Phrase | None = None
    spans: list[Span] = []
    is_prose: bool = False
    answer: str = ""


class ToolFailed(BaseEvent, frozen=True):
    type: Literal["tool_failed"] = "tool_failed"
    call_id: str
    reason: Phrase
    attachment: Attachment | None = None
    misused: bool = False  # the call itself was malformed, so the tool never ran
    refused: bool = False  # it was not allowed to reach outside
    found_nothing: bool = False  # it did look, and there was nothing
    withdrawn: bool = False  # the user spoke before it ran, and the model is to choose again

    @property
    def attachments(self) -> list[Attachment]:
        return [self.attachment] if self.attachment else []


class FindingsNoted(BaseEvent, frozen=True):
    """One reading. A field that it has no finding for was looked for in vain."""

    type: Literal["findings_noted"] = "findings_noted"
    step_id: str
    call_id: str | None = None  # if it was of one call alone
    item: str = ""
    fields: list[str]
    read: list[PassageRef]
    findings: list[Finding] = []
    fault: Phrase | None = None  # why no notes could be taken
    cut: bool = False  # the reader ran out of room, so there may be more
    is_part: bool = False  # of a document that is read through


class FindingsJudged(BaseEvent, frozen=True):
    type: Literal["findings_judged"] = "findings_judged"
    findings: list[Finding]  # with their verdicts


class QuestionAsked(BaseEvent, frozen=True):
    type: Literal["question_asked"] = "question_asked"
    call_id: str
    question: Question


class UserReplied(BaseEvent, frozen=True):
    type: Literal["user_replied"] = "user_replied"
    call_id: str
    text: str


class UserSpoke(BaseEvent, frozen=True):
    type: Literal["user_spoke"] = "user_spoke"
    text: str


class StepDone(BaseEvent, frozen=True):
    type: Literal["step_done"] = "step_done"
    step_id: str
    summary: str = ""


class StepFailed(BaseEvent, frozen=True):
    type: Literal["step_failed"] = "step_failed"
    step_id: str
    reason: Phrase


class StepSkipped(BaseEvent, frozen=True):
    type: Literal["step_skipped"] = "step_skipped"
    step_id: str
    cause: SkipCause
    reason: Phrase


class StepRetried(BaseEvent, frozen=True):
    type: Literal["step_retried"] = "step_retried"
    step_id: str


class CallsRetried(BaseEvent, frozen=True):
    """A finished step makes these failed calls, and its failed readings, again. The rest stays."""

    type: Literal["calls_retried"] = "calls_retried"
    step_id: str
    call_ids: list[str]


class LimitReached(BaseEvent, frozen=True):
    type: Literal["limit_reached"] = "limit_reached"
    reason: Phrase
    final: bool = False  # nothing more may run: answer from what was found


class RunWaiting(BaseEvent, frozen=True):
    type: Literal["run_waiting"] = "run_waiting"


class RunStopped(BaseEvent, frozen=True):
    type: Literal["run_stopped"] = "run_stopped"


class RunFailed(BaseEvent, frozen=True):
    type: Literal["run_failed"] = "run_failed"
    reason: Phrase


class Gap(BaseModel, frozen=True):
    """Something that the run did not find out, and why."""

    what: Phrase | None = None
    why: Phrase


class Coverage(BaseModel, frozen=True):
    """How much of a file or a page was read."""

    source: str  # the file's name, or the page's address
    read: int
    total: int
    unit: Unit


class AnswerGiven(BaseEvent, frozen=True):
    """Comes with code's verdicts alone, then again as a judge's come in. The last one holds."""

    type: Literal["answer_given"] = "answer_given"
    text: str
    claims: list[Claim] = []
    gaps: list[Gap] = []
    notes: list[Phrase] = []
    verbatim: bool = False  # the text is the user's, so its [n] are not our marks
    unjudged: Phrase | None = None  # why sentences that need a judge have had none
    conflicts: list[Conflict] = []
    coverage: list[Coverage] = []
    is_salvage: bool = False  # no model wrote it: it is the bare findings
    corrections: list[Correction] = []
    awaiting_judge: int = 0  # how many of the claims


class ChangedByHand(BaseEvent, frozen=True):
    """The user called a tool on the finished run, with arguments of their own."""

    type: Literal["changed_by_hand"] = "changed_by_hand"
    action: Action
    label: Phrase
    result: ToolFinished  # its trace says what changed


Event = Annotated[
    RunStarted
    | ConversationRecalled
    | RunResumed
    | FilesSeen
    | WebAllowed
    | RunImported
    | Delayed
    | NoteAdded
    | ModelCalled
    | Briefed
    | PlanMade
    | PlanRevised
    | PlanKept
    | MoreNeeded
    | PlanDrafted
    | PlanApproved
    | StepStarted
    | StepExpanded
    | TurnTaken
    | ToolCalled
    | SourceRead
    | ToolFinished
    | ToolFailed
    | FindingsNoted
    | FindingsJudged
    | QuestionAsked
    | UserReplied
    | UserSpoke
    | StepDone
    | StepFailed
    | StepSkipped
    | StepRetried
    | CallsRetried
    | LimitReached
    | RunWaiting
    | RunStopped
    | RunFailed
    | ChangedByHand
    | AnswerGiven,
    Field(discriminator="type"),
]
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, BeforeValidator(upgraded)])
