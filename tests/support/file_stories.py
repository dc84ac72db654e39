"""The three example tasks on files, as a scripted model plays them."""

import re

from tests.support.model_server import Say
from tests.support.script import FINISH, cite, plan, revision, step, turns

NOTES = "调研这个教程项目里目前已经讲了哪些 Agent 执行模式，并整理它们分别适合什么场景。"
LETTER = "Create a document with a thank-you letter of about 100 characters."
VITEST = "Write Vitest tests for every JS file here."
LETTER_TEXT = (
    "Dear neighbour,\n\nThank you for watering our garden all summer. It has never looked so well."
)


def named_in_evidence(prompt, suffix):
    """Only files that a step has found: not those in the prompt's own list of files."""
    evidence = re.sub(
        r"The user's files: .*", "", "\n".join(str(m["content"]) for m in prompt.messages[1:])
    )
    return sorted(set(re.findall(rf"[\w-]+/[\w-]+\.{suffix}\b", evidence)))


def notes_story():
    def replanner(prompt):
        if "read_file {" in prompt.text:
            return FINISH
        found = enumerate(named_in_evidence(prompt, "md"), 2)
        reads = [step(f"s{n}", f"阅读 {name}", "read_file", path=name) for n, name in found]
        return revision("搜索找到了几篇笔记，逐篇细读。", *reads)

    def answer(prompt):
        notes = re.findall(r"\[(\d+)\] [^\n]*\.md\n(.*?)</quoted>", prompt.text, re.DOTALL)
        suits = ((n, re.search(r"适合什么场景\s+(.+?)。", text)) for n, text in notes)
        return "\n".join(dict.fromkeys(f"- {found[1]}[{n}]。" for n, found in suits if found))

    first = plan(step("s1", "搜索笔记", "search_files", query="Agent 执行模式"))
    return {"planner": first, "replanner": replanner, "answer": answer}


def letter_story():
    write = ("write_file", {"path": "thank-you.docx", "content": LETTER_TEXT})
    return {"react": turns(Say("I will write it.", [write]), "I have written the letter.")}


def vitest_story():
    def test_file(prompt, name):
        source = prompt.text.partition(f"{cite(prompt, name)} {name}\n")[2].partition("</quoted>")[
            0
        ]
        exported = re.findall(r"export function (\w+)", source)
        lines = [
            'import { expect, test } from "vitest";',
            f'import {{ {", ".join(exported)} }} from "./{name.rpartition("/")[2]}";',
            *(f'test("{f}", () => expect({f}).toBeTypeOf("function"));' for f in exported),
        ]
        return "write_file", {"path": name.replace(".js", ".test.js"), "content": "\n".join(lines)}

    def write(prompt):
        return Say(
            "Now the tests.", [test_file(prompt, n) for n in named_in_evidence(prompt, "js")]
        )

    def read(prompt):
        return Say(
            "Reading.", [("read_file", {"path": n}) for n in named_in_evidence(prompt, "js")]
        )

    def replanner(prompt):
        if "read_file {" in prompt.text:
            return FINISH
        steps = []
        for n, name in enumerate(named_in_evidence(prompt, "js")):
            steps.append(step(f"r{n}", f"Read {name}", "read_file", path=name))
            steps.append(step(f"w{n}", f"Write tests for {name}", after=[f"r{n}"]))
        return revision("Each file needs reading and a test file.", *steps)

    done = "I wrote a test file for each module."
    return {
        "planner": plan(step("s1", "List the files", "list_files")),
        "replanner": replanner,
        "step": turns(write, "Written."),
        "react": turns(Say("Listing.", [("list_files", {})]), read, write, done),
        "answer": done,
    }
