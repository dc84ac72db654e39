"""Scripts for the model server, written by role, and the plans that they give."""

import re

from tests.support.model_server import Say
from tests.support.web import terms

ROLES = {
    "You are the planner": "planner",
    "You are the replanner": "replanner",
    "You compare new steps": "returning",
    "You say what a message asks": "brief",
    "You check whether notes": "enough",
    "You review the evidence": "review",
    "You fill in blanks": "link",
    "You take notes": "read",
    "You read notices": "notices",
    "You outline a report": "outline",
    "You write one section": "section",
    "You write the summary": "summary",
    "You carry out one step": "step",
    "an assistant with tools": "react",
    "You write the answer": "answer",
    "You check an answer": "recheck",
    "You sort the rows": "rows",
    "You check numbered statements": "judge",
    "You write out a picture": "see",
}
FINISH = {"reason": "That is enough to answer.", "finished": True}


def role_of(prompt):
    """Anything that is not one of the engine's prompts is a check-up."""
    opening = str(prompt.messages[0]["content"])[:200]
    return next((role for words, role in ROLES.items() if words in opening), "checkup")


def script(**by_role):
    """Each role's reply is a value, a function of the prompt, or a list to be given in turn.

    A model whose replanner has something to say asks for more, where it may, before it answers.
    """
    by_role = {"replanner": FINISH, "answer": "Here is the answer.", "checkup": "OK"} | by_role
    by_role.setdefault("read", noting)
    by_role.setdefault("enough", {"noted": True})
    by_role.setdefault("notices", {"best_known": ""})
    by_role.setdefault("returning", {})
    by_role.setdefault("review", "Ready.")
    by_role.setdefault("brief", brief())
    by_role.setdefault("recheck", {})
    by_role.setdefault("judge", judging(by_shared_words))
    queues = {role: list(replies) for role, replies in by_role.items() if type(replies) is list}

    def reply(prompt):
        role = role_of(prompt)
        review = queues["replanner"][0] if "replanner" in queues else by_role["replanner"]
        if role in ("answer", "review") and "revise_plan" in str(prompt.body) and review != FINISH:
            return Say(calls=[("revise_plan", {"need": "another look"})])
        if role in queues:
            chosen = queues[role].pop(0) if len(queues[role]) > 1 else queues[role][0]
        else:
            chosen = by_role[role]
        return chosen(prompt) if callable(chosen) else chosen

    return reply


def judging(decide):
    """A judge whose `decide(statement, source)` gives each verdict, its quote and any working."""

    def reply(prompt):
        source, judged = "", {}
        pattern = r"(?s)<quoted>(.*?)</quoted>|Statement (\d+)(?: \(under “.*?”\))?: ([^\n]*)"
        for quoted, number, statement in re.findall(pattern, prompt.messages[-1]["content"]):
            source = quoted or source
            if number:
                fields = ("verdict", "quote", "working")
                judged[number] = dict(zip(fields, decide(statement, source), strict=False))
        return judged

    return reply


def by_shared_words(statement, source):
    """Agrees where a sentence of the source has most of the words. Enough for a story, no more."""
    words = terms(statement)
    best = max(re.split(r"(?<=[.。])\s*|\n", source), key=lambda line: len(words & terms(line)))
    return ("supported", best) if 2 * len(words & terms(best)) >= len(words) else ("no_fact", "")


def noting(prompt):
    """A reader that copies sentences such as "The price of Oslo is 14 euros." off its prompt.

    It keeps to the thing that its task names, if the sentence names one.
    """
    task, fields = re.search(r"Task: (.*)\nFind: (.*)", prompt.text).groups()
    notes = {field: [] for field in fields.split("; ")}
    for field, found in notes.items():
        english = rf"(?:The|One) {field}(?: of ([^.\n]+?))? is (.+?)\.(?!\d)"
        for said in re.finditer(rf"{english}|([^\s。…]+?)的{field}是(.+?)。", prompt.text):
            if (said[1] or said[3] or "") in task:
                found.append({"quote": said[0], "value": said[2] or said[4]})
    return notes


def turns(*replies):
    """A tool loop's replies by turn, which stay right however often a turn is repeated."""

    def reply(prompt):
        chosen = replies[min(prompt.turn, len(replies) - 1)]
        return chosen(prompt) if callable(chosen) else chosen

    return reply


def step(id_, title, /, tool=None, after=(), **arguments):
    action = tool and {"tool": tool, "arguments": arguments}
    return {"id": id_, "title": title, "depends_on": list(after), "action": action}


def search(id_, query, after=(), title=None):
    return step(id_, title or f"Look up {query}", "web_search", after, query=query)


def finding(step, *names, for_each=None):
    return step | {"find": list(names), "for_each": for_each}


def brief(**fields):
    return {"kind": "question", "abilities": ["web"]} | fields


def plan(*steps, **understood):
    return (
        {"brief": brief(**understood), "steps": list(steps)} if understood else {"steps": [*steps]}
    )


def revision(reason, *steps):
    return {"reason": reason, "finished": False, "steps": list(steps)}


def dropping(*ids, why="It is not wanted."):
    return {"finished": False, "drop": [{"id": id_, "why": why} for id_ in ids]}


def searching(*queries, thought="I will search."):
    return Say(thought, [("web_search", {"query": query}) for query in queries])


def own_step(prompt):
    return re.search(r"Your step: (.*)", prompt.text)[1]


def cite(prompt, title):
    """The mark of the source with that title, as a model would read it off its prompt."""
    found = re.search(rf"(\[\d+\]) {re.escape(title)}", prompt.text)
    return found[1] if found else ""
