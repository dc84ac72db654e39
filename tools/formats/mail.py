"""A saved e-mail: who wrote to whom and when, its text, and its attachments."""

from collections.abc import Iterator, Mapping
from email import policy
from email.parser import BytesParser
from mimetypes import guess_extension
from typing import Any, NamedTuple

from oxmsg import Message

from language.decoding import decode_text
from tools.formats import faults
from tools.formats.html import html_text

_TO, _CC = 0x0E04, 0x0E03  # Outlook's numbers for these properties


class Mail(NamedTuple):
    text: str
    attachments: list[tuple[str, bytes | None]]  # None where the file only refers to one


def read_mail(data: bytes) -> Mail:
    message: Any = BytesParser(policy=policy.default).parsebytes(data)
    texts: list[str] = []
    files: list[tuple[str, bytes | None]] = []
    for part in _parts(message):
        kind, name = part.get_content_type(), part.get_filename()
        content, is_inline = part.get_payload(decode=True), not part.is_attachment()
        is_logo = is_inline and kind.startswith("image/") and "Content-ID" in part
        if part.is_multipart():
            files.append(("message.eml", part.get_payload(0).as_bytes()))
        elif kind in ("text/html", "text/plain") and is_inline and not name:
            text = decode_text(content)
            texts.append(html_text(text) if kind == "text/html" else text)
        elif not is_logo:
            files.append((name or f"attachment{guess_extension(kind) or ''}", content))
    headers = {name: message[name] for name in ("From", "To", "Cc", "Date", "Subject")}
    return _mail(headers, "\n\n".join(filter(None, map(str.strip, texts))), files)


def read_outlook(data: bytes) -> Mail:
    with faults.opening():
        message = Message.load(data)
        to, cc = map(message.properties.str_prop_value, (_TO, _CC))
        headers = {"From": message.sender, "To": to, "Cc": cc}
        headers |= {"Date": str(message.sent_date or ""), "Subject": message.subject}
        page, plain = message.html_body, message.body
        files = [(a.file_name or "message", a.file_bytes) for a in message.attachments]
    # A logo is shown in the text, under its name.
    files = [(name, content) for name, content in files if f"cid:{name}" not in (page or "")]
    return _mail(headers, html_text(page) if page else plain or "", files)


def _mail(headers: Mapping[str, Any], text: str, files: list[tuple[str, bytes | None]]) -> Mail:
    headers = {**headers, "Attachments": ", ".join(name for name, _ in files)}
    lines = [f"{name}: {value}" for name, value in headers.items() if value]
    return Mail("\n".join([*lines, "", text]).replace("\r\n", "\n").strip(), files)


def _parts(part: Any) -> Iterator[Any]:
    """Yield the texts and files in order. Of a text's two copies, the plain one has lost its
    tables and what was struck out."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    has_copies = part.get_content_subtype() == "alternative"
    best = part.get_body(("html", "plain"))
    for one in part.iter_parts():
        is_text = one.get_content_maintype() == "text" and one.get_content_subtype() != "calendar"
        if one is best or not (has_copies and is_text):
            yield from _parts(one)
