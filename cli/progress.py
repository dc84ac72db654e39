"""A line for each thing that happens in a run."""

from collections.abc import Callable

from agent.export.revisions import brief_line, revision_cards
from agent.records import events as e
from agent.records import wording
from agent.records.run import Run
from cli.terminal import err
from language.phrase import Phrase

STARTED = Phrase(en="Working on it (run {id})…", zh="开始处理（任务 {id}）…")
WRITING = Phrase(en="Writing the answer…", zh="正在写回答…")
CHECKING = Phrase(en="Checking each sentence…", zh="正在逐句核对…")
SIGNS = {"added": "+", "changed": "~", "dropped": "-"}


class Progress:
    """With `early_answer`, an answer that is still being checked is shown, unmarked."""

    def __init__(
        self, run: Run, early_answer: bool = False, say: Callable[[str], object] = err
    ) -> None:
        self._say = say
        self._early_answer = early_answer
        self._seen = len(run.events) if run.calls else 0
        self._writing = False
        for phrase in (*run.start.refused, STARTED.fill(id=run.id)):
            self._say(phrase.say(run.language))

    def __call__(self, run: Run) -> None:
        for event in run.events[self._seen :]:
            if line := _line(run, event):
                self._say(line)
            if self._early_answer and isinstance(event, e.AnswerGiven) and event.unjudged:
                self._early_answer = False
                self._say(f"\n{event.text}\n\n{CHECKING.say(run.language)}")
        self._seen = len(run.events)
        if run.draft and not self._writing and run.has_plan:
            self._writing = True
            self._say(WRITING.say(run.language))


def _line(run: Run, event: e.Event) -> str:
    language = run.language
    match event:
        case e.Briefed() if event.brief.kind != "chat":
            return brief_line(event, language)
        case e.PlanMade(steps=[_, *_]) | e.PlanRevised():
            card = revision_cards(run, language)[run.revisions.index(event)]
            heading = wording.LABELLED.fill(label=card.name, text=card.reason).say(language)
            return "\n".join([heading, *(f"  {SIGNS[c.kind]} {c.title}" for c in card.changes)])
        case e.TurnTaken() if event.reply.calls and event.reply.text:
            return f"  … {' '.join(event.reply.text.split())[:200]}"
        case e.ToolCalled():
            return f"  → {event.label.say(language)}"
        case e.FindingsNoted():
            return "\n".join(f"  = {wording.subject_of(f)}: {f.value}" for f in event.findings)
        case e.ToolFailed() if not run.has_plan:
            return f"  ✗ {event.reason.say(language)}"
        case e.StepDone() if run.has_plan:
            return f"  ✓ {_title(run, event.step_id)}"
        case e.StepFailed() | e.StepSkipped() if run.has_plan:
            said = wording.LABELLED.fill(label=_title(run, event.step_id), text=event.reason)
            return f"  ✗ {said.say(language)}"
        case e.Delayed() | e.LimitReached():
            return event.reason.say(language)
        case e.NoteAdded():
            return event.note.say(language)
    return ""


def _title(run: Run, step_id: str) -> str:
    step = run.steps.get(step_id)
    return run.headline(step, run.language) if step else step_id
