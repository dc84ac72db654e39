"""Saving what a model wrote. In the owner's folder, replacing a file asks first."""

import difflib
import re
from collections.abc import Mapping

from language.phrase import Phrase
from tools.contract import Observation, Outcome, Question, ToolContext, ToolError, WrittenFile
from tools.documents.manuscript import Manuscript, Reference, references_in
from tools.documents.rendering import render
from tools.files import kinds
from tools.files.owner_folder import OwnerFolder
from tools.files.reading import preview
from tools.files.workspace import (
    Store,
    fingerprint,
    safe_name,
    suffix_of,
    too_large,
    turn_at,
)
from tools.formats.formulas import inert_csv

MAX_WRITE_BYTES = 1_000_000
_LONGEST_DIFF = 2000  # lines

_FENCED = re.compile(r"\s*```[\w+#-]*\n((?:(?!```).)*\n)```\s*", re.DOTALL)

NOT_RUN = Phrase(
    en="Plainplan runs no code that a model wrote, so these files and tests were not run.",
    zh="Plainplan 不会运行模型编写的代码，因此这些文件和测试均未运行。",
)
AS_TEXT = Phrase(
    en="In {name}, cells that began like a formula got an apostrophe in front, so that a "
    "spreadsheet shows them and does not run them.",
    zh="{name} 中以公式符号开头的单元格已在前面加上单引号，表格软件只会显示它们，不会执行。",
)
_CANNOT_WRITE = Phrase(
    en="Plainplan cannot write {suffix} files. Use .docx, .pdf, .md, .txt or .csv instead.",
    zh="Plainplan 无法生成 {suffix} 文件。请改用 .docx、.pdf、.md、.txt 或 .csv。",
)
_REPLACE = Phrase(
    en="Replace “{name}” in your folder? The old version is kept, and you can restore it.",
    zh="要覆盖你文件夹中的“{name}”吗？旧版本会保留，可以恢复。",
)
_SAME_TEXT = Phrase(
    en="The text is the same; only its layout or encoding changes.",
    zh="文字内容相同，只有排版或编码会改变。",
)
_MORE_LINES = Phrase(en="… and {count:,} more lines", zh="……另有 {count:,} 行")


def write(
    workspace: Store,
    path: str,
    content: str,
    context: ToolContext,
    max_bytes: int,
    cited_before: Mapping[int, Reference] = {},
) -> Outcome:
    name, caveat = safe_name(path), None
    data = content.encode(errors="replace")
    if len(data) > (limit := min(max_bytes, MAX_WRITE_BYTES)):
        raise too_large(name, limit)
    content, suffix = data.decode(), suffix_of(name)
    if suffix in kinds.CODE and (fenced := _FENCED.fullmatch(content)):  # a habit from chat
        content = fenced[1]
    if suffix in (".csv", ".tsv"):
        mark, rows = content[:1] * content.startswith("\ufeff"), content.lstrip("\ufeff")
        if (inert := inert_csv(rows)) != rows:
            content, caveat = mark + inert, AS_TEXT.fill(name=name)
    cited = {**cited_before, **references_in(content, context.sources)}
    manuscript = Manuscript(text=content, references=cited if suffix in kinds.DOCUMENTS else {})
    data = _encoded(suffix, manuscript.for_readers())
    return save(workspace, name, data, context, max_bytes, caveat, manuscript)


def save(
    workspace: Store,
    name: str,
    data: bytes,
    context: ToolContext,
    max_bytes: int,
    caveat: Phrase | None = None,
    manuscript: Manuscript | None = None,
) -> Outcome:
    with turn_at(workspace):
        old = workspace.at_stake(name, max_bytes) if isinstance(workspace, OwnerFolder) else None
        if old is not None and (data := _with_line_ends_of(old, name, data)) != old:
            question = Question(
                text=_REPLACE.fill(name=name), detail=_diff(name, old, data, context)
            )
            if not context.allows(question):
                return question
        if manuscript:
            workspace.manuscripts.keep(data, manuscript)
        unchanged = WrittenFile(name=name, path=workspace.location(name))
        written = unchanged if data == old else workspace.save(name, data)
    is_code = suffix_of(name) in kinds.CODE
    text = f"{'Changed' if written.replaces else 'Wrote'} {written.name}."
    if is_code:
        text += " It was not run."
    if written.name.casefold() != name.casefold():
        text += f" The attachment {name} is kept as it was."
    return Observation(text=text, files=[written], caveat=NOT_RUN if is_code else caveat)


def _encoded(suffix: str, text: str) -> bytes:
    if suffix in (".docx", ".pdf"):
        return render(text, "docx" if suffix == ".docx" else "pdf")
    if suffix in kinds.BINARY:
        raise ToolError(_CANNOT_WRITE.fill(suffix=suffix))
    if suffix == ".csv" and not text.isascii():  # without the mark, Excel garbles Chinese
        return text.removeprefix("\ufeff").encode("utf-8-sig")
    return text.encode()


def _with_line_ends_of(old: bytes, name: str, data: bytes) -> bytes:
    """Otherwise a small change to a Windows file would touch every line, unseen in the diff."""
    if suffix_of(name) in kinds.BINARY or not 0 < old.count(b"\r\n") == old.count(b"\n"):
        return data
    return re.sub(rb"\r?\n", b"\r\n", data)


def _diff(name: str, old: bytes, new: bytes, context: ToolContext) -> str:
    """The fingerprints tie a yes to these two versions, even where the diff is cut short."""
    before, after = preview(name, old), preview(name, new)
    changes = list(difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm=""))[2:]
    if (extra := len(changes) - _LONGEST_DIFF) > 0:
        changes[_LONGEST_DIFF:] = [_MORE_LINES.fill(count=extra).say(context.language)]
    header = [f"--- {name}\t{fingerprint(old)}", f"+++ {name}\t{fingerprint(after.encode())}"]
    return "\n".join(header + (changes or [_SAME_TEXT.say(context.language)]))
