"""Changing one part of a file. An attachment is kept as it was, and a copy of it is changed."""

import codecs

from language.decoding import encoding_of
from language.phrase import Phrase
from tools.contract import Outcome, ToolContext, ToolError
from tools.documents.matching import replaced
from tools.files import kinds
from tools.files.contents import PARSING
from tools.files.listing import find
from tools.files.reading import is_text, naming
from tools.files.workspace import Store, suffix_of, too_large, turn_at
from tools.files.writing import AS_TEXT, save, write
from tools.formats.formulas import inert_csv
from tools.workers.pool import in_worker

_CANNOT_EDIT = Phrase(
    en="Plainplan cannot change a {suffix} file. It can write a new .docx with the changed text.",
    zh="Plainplan 无法修改 {suffix} 文件，但可以把改好的内容写成新的 .docx 文件。",
)
_NOT_TEXT = Phrase(
    en="This file is not plain text, so Plainplan cannot change it. It can write a new one.",
    zh="这个文件不是纯文本，Plainplan 无法修改，但可以另写一个新文件。",
)
_NO_CHANGE = Phrase(
    en="“old” and “new” are the same, so nothing was changed.", zh="“old”和“new”相同，没有改动。"
)
_OTHER_SCRIPT = Phrase(
    en="The file is saved as {encoding}, which lacks “{letter}”. Write the whole file anew.",
    zh="这个文件的编码是 {encoding}，存不了“{letter}”。请重新写入整个文件。",
)


def edit(
    workspace: Store, path: str, old: str, new: str, context: ToolContext, max_bytes: int
) -> Outcome:
    if old == new:
        raise ToolError(_NO_CHANGE)
    with turn_at(workspace):
        entries = workspace.entries()
        asked = find(entries, path)
        name = workspace.working_name(asked.name)
        entry = next((entry for entry in entries if entry.name == name), asked)
        if entry.size > max_bytes:
            raise too_large(entry.name, max_bytes)
        before, suffix = workspace.read(entry.name), suffix_of(name)
        if manuscript := workspace.manuscripts.of(before):
            is_prose = suffix in kinds.DOCUMENTS
            text = replaced(manuscript.text, old, new, is_prose=is_prose, may_quote=True)
            return write(workspace, asked.name, text, context, max_bytes, manuscript.references)
        # Text that the model has not read must not reach it through an error.
        is_read = any(source.url == f"file:{entry.name}" for source in context.sources.values())
        with naming(entry.name):
            after, caveat = _edited(name, before, old, new, max_bytes, is_read)
        if entry.name != name:
            workspace.save(name, before)  # the copy's first version, to compare with and restore
        return save(workspace, asked.name, after, context, max_bytes, caveat)


def _edited(
    name: str, data: bytes, old: str, new: str, max_bytes: int, may_quote: bool
) -> tuple[bytes, Phrase | None]:
    if (suffix := suffix_of(name)) == ".docx":
        from tools.documents.word_editing import edited_word_file

        job = in_worker(PARSING, edited_word_file, data, old, new, max_bytes, may_quote)
        return job.result(), None
    if suffix in kinds.BINARY:
        raise ToolError(_CANNOT_EDIT.fill(suffix=suffix))
    if not is_text(name, data):
        raise ToolError(_NOT_TEXT)
    encoding = "utf-8" if data.isascii() and b"\0" not in data else encoding_of(data)
    before = data.decode(encoding, errors="surrogateescape")
    if before.count("\r\n") > before.count("\n") / 2:
        old, new = (text.replace("\r\n", "\n").replace("\n", "\r\n") for text in (old, new))
    after = safe = replaced(
        before, old, new, is_prose=suffix in kinds.DOCUMENTS, may_quote=may_quote
    )
    if suffix in kinds.DELIMITED:  # the user's own formulas stay
        had = set(before.split("\n"))
        lines = zip(after.split("\n"), inert_csv(after).split("\n"), strict=True)
        safe = "\n".join(line if line in had else inert for line, inert in lines)
        if data.isascii() and not safe.isascii() and encoding == "utf-8":
            encoding = "utf-8-sig"  # without the mark, Excel garbles Chinese
    try:
        encoded = safe.encode(encoding, errors="surrogateescape")
    except UnicodeEncodeError as error:
        words = {"encoding": codecs.lookup(encoding).name, "letter": safe[error.start]}
        raise ToolError(_OTHER_SCRIPT.fill(**words)) from error
    return encoded, AS_TEXT.fill(name=name) if safe != after else None
