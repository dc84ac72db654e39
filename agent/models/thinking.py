"""Takes the thinking that open models write between tags out of their text."""

import re

_TAGS = ("<think>", "<thinking>", "<thought>")
_NAME = "think|thinking|thought"
# After a backtick a tag is being talked about, not used.
_OPENING = re.compile(rf"(?<!`)<({_NAME})>")
# Some chat templates open the block themselves, so that only its end is in the reply.
_LONE_CLOSING = re.compile(rf"(?m)^</({_NAME})>|</({_NAME})>(?=$|\s*[{{\[])")
_JSON = re.compile(r'\s*\{\s*"')  # a tag in it is part of some value


def split_thinking(content: str, *, growing: bool = False) -> tuple[str, str]:
    """The visible text and the thinking. While the content is `growing`, doubt is held back."""
    if "<" not in content or _JSON.match(content):
        return content.strip(), ""
    visible, thoughts, start = [], [], 0
    first = _OPENING.search(content)
    if lone := _LONE_CLOSING.search(content, 0, first.start() if first else len(content)):
        thoughts.append(content[: lone.start()])
        start = lone.end()
    while opening := _OPENING.search(content, start):
        thought, closing, _ = content[opening.end() :].partition(f"</{opening[1]}>")
        before = content[start : opening.start()]
        if not (closing or growing) and before.rpartition("\n")[2].strip():
            break  # a tag in mid-line that is never closed is only a word
        visible.append(before)
        thoughts.append(thought)
        start = opening.end() + len(thought) + len(closing)
    text = "".join(visible) + content[start:]
    head, bracket, tail = text.rpartition("<")
    if growing and bracket and any(tag.startswith(bracket + tail) for tag in _TAGS):
        text = head
    return text.strip(), "\n".join(thought.strip() for thought in thoughts).strip()
