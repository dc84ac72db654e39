"""The commands that work on a run: ask, check, resume and refresh."""

import argparse
import sys
from functools import partial
from pathlib import Path

from agent.account import Account, Ask
from agent.executing.consent import UNATTENDED
from agent.export.markdown import answer_markdown
from agent.export.report import to_json
from agent.planning.proposals import ProposedPlan, plan_steps
from agent.records.commands import (
    AllowWeb,
    AnswerNow,
    Approve,
    Command,
    Respond,
    Resume,
    Steer,
    Stop,
)
from agent.records.plan import PlanStep
from agent.records.run import Run
from cli.progress import Progress
from cli.terminal import err, local_timezone, out
from language.decoding import decode_text
from language.markdown.links import is_web_address
from language.phrase import Language, Phrase, PlainError
from tools.contract import NO, YES, Question
from tools.files.reading import read_sections

EXIT_STATUS = {"answered": 0, "partial": 0, "waiting": 3, "stopped": 130}
AGREEING = ("y", "yes", "ok", "是", "好", "可以", "同意")

BAD_PLAN = Phrase(
    en='{path} holds no plan. It must be JSON like {{"steps": [{{"id": "s1", "title": "…"}}]}}.',
    zh='{path} 里没有计划。它应是这样的 JSON 文件：{{"steps": [{{"id": "s1", "title": "…"}}]}}。',
)
NO_TEXT = Phrase(
    en="{path} cannot be read. Check the path, or give - and paste the text.",
    zh="无法读取 {path}。请检查路径，或改用 - 然后粘贴文字。",
)
NONE_UNFINISHED = Phrase(
    en="There is no unfinished run. `plainplan runs` lists them all.",
    zh="没有未完成的任务。用 `plainplan runs` 可以查看全部任务。",
)
ELSEWHERE = Phrase(
    en="Another Plainplan process is working on this run; following it from here.",
    zh="另一个 Plainplan 进程正在处理这个任务；这里只跟随显示进度。",
)
OUTAGE = Phrase(
    en="The database is not answering. Waiting for it, for up to two minutes…",
    zh="数据库没有响应。正在等待它恢复，最多两分钟…",
)
CONSENT_KEYS = Phrase(
    en="[y: yes / n: no / a: allow for this conversation]",
    zh="[y：同意 / n：不同意 / a：本对话中都同意]",
)
HOW_TO_REPLY = Phrase(
    en='Waiting for you. Reply with: plainplan resume {id} --reply "…"',
    zh='正在等你回复。回复方法：plainplan resume {id} --reply "…"',
)
HOW_TO_GO_ON = Phrase(
    en="Stopped. Carry on with: plainplan resume {id}",
    zh="已停止。继续的方法：plainplan resume {id}",
)


def ask(account: Account, arguments: argparse.Namespace) -> int:
    request = Ask(
        arguments.question,
        arguments.mode,
        conversation_id=arguments.after and account.history.run(arguments.after).conversation_id,
        timezone=local_timezone(account.settings.timezone),
        thorough=arguments.thorough,
        plan=arguments.plan and _read_plan(arguments.plan),
        paths=arguments.file,
        depth=arguments.depth,
        no_web=arguments.no_web,
        allow_web=arguments.allow_web,
    )
    return _follow(account, account.run(account.start(request)), arguments.json)


def check(account: Account, arguments: argparse.Namespace) -> int:
    urls = [source for source in arguments.source if is_web_address(source)]
    request = Ask(
        _read_text(arguments.file, account.settings.limits.upload_bytes),
        "check",
        timezone=local_timezone(account.settings.timezone),
        paths=[Path(source) for source in arguments.source if source not in urls],
        urls=urls,
    )
    return _follow(account, account.run(account.start(request)), arguments.json)


def resume(account: Account, arguments: argparse.Namespace) -> int:
    unfinished = (
        r.id for r in account.history.runs() if r.status in ("running", "waiting", "stopped")
    )
    if not (run_id := arguments.run_id or next(unfinished, None)):
        raise PlainError(NONE_UNFINISHED)
    run = account.run(run_id)
    if elsewhere := run.status == "running" and account.is_driven(run_id):
        err(ELSEWHERE.say(run.language))
    if arguments.allow_web:
        account.send(run_id, AllowWeb())
    command: Command = Approve() if run.in_review else Resume()
    if arguments.reply is not None:
        command = _reply(run, arguments.reply)
    account.send(run_id, AnswerNow() if arguments.answer_now else command)
    return _follow(account, run, arguments.json, ours=not elsewhere)


def refresh(account: Account, arguments: argparse.Namespace) -> int:
    run_id = account.refresh(arguments.run_id, arguments.allow_web)
    return _follow(account, account.run(run_id), arguments.json)


def _follow(account: Account, run: Run, as_json: bool, ours: bool = True) -> int:
    language = run.language
    progress = Progress(run, early_answer=account.settings.check and not as_json)
    wait = partial(account.wait, run.id, progress, partial(err, OUTAGE.say(language)))
    try:
        run = wait()
        while run.status == "waiting" and run.asking and (question := run.asking[0].question):
            err(_put(question, language))
            is_attended = bool(sys.stdin and sys.stdin.isatty())
            if is_attended and (reply := sys.stdin.readline().strip()):
                wait()  # the database may have gone while they typed, and the reply would be lost
                account.send(run.id, _reply(run, reply))
            elif question.kind == "consent" and not is_attended:
                account.send(run.id, Respond(call_id=run.asking[0].id, text=UNATTENDED))
            else:
                break
            run = wait()
    except KeyboardInterrupt:
        if not ours:
            raise
        account.send(run.id, Stop())
        run = account.wait(run.id)
    if run.failure:
        err(run.failure.say(language))
    elif not run.ended:
        advice = HOW_TO_REPLY if run.status == "waiting" else HOW_TO_GO_ON
        err(advice.fill(id=run.id).say(language))
    if as_json or run.result:
        out(to_json(run) if as_json else answer_markdown(run, language))
    return EXIT_STATUS.get(run.status, 1)


def _put(question: Question, language: Language) -> str:
    if question.kind == "consent":
        return f"{question.detail}\n{question.text.say(language)} {CONSENT_KEYS.say(language)}"
    choices = [f"  {number}. {choice}" for number, choice in enumerate(question.choices, 1)]
    text = question.text.say(language) + (" [y/n]" if question.kind == "permission" else "")
    return "\n".join(filter(None, [question.detail, text, *choices]))


def _reply(run: Run, text: str) -> Command:
    """With no question open, the words steer the run."""
    if not run.asking or not (question := run.asking[0].question):
        return Steer(text=text)
    numbered = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    if question.kind == "consent" and text.strip().lower() in ("a", "all"):
        return AllowWeb()
    if question.kind != "fact":
        text = YES if text.strip().lower() in AGREEING else NO
    elif text not in question.choices:
        text = numbered.get(text, text)
    return Respond(call_id=run.asking[0].id, text=text)


def _read_text(name: str, max_bytes: int) -> str:
    """Return the text of a file of any kind that can be read, or of standard input."""
    try:
        data = sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes()
    except OSError as error:
        raise PlainError(NO_TEXT.fill(path=name)) from error
    return "\n\n".join(section.text for section in read_sections(Path(name).name, data, max_bytes))


def _read_plan(path: Path) -> list[PlanStep]:
    try:
        return plan_steps(ProposedPlan.model_validate_json(decode_text(path.read_bytes())).steps)
    except (OSError, ValueError) as error:
        raise PlainError(BAD_PLAN.fill(path=path)) from error
