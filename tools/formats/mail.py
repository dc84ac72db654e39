"""A saved e-mail: who wrote to whom and when, its text, and its attachments."""

from collections.abc import Iterator, Mapping
from email import policy
from email.parser import BytesParser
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
    text = ""
    # The plain copy has lost the tables, and what was struck out.
    if body := message.get_body(("html", "plain")):
        text = decode_text(body.get_payload(decode=True))
        text = html_text(text) if body.get_content_subtype() == "html" else text
    headers = {name: message[name] for name in ("From", "To", "Cc", "Date", "Subject")}
    return _mail(headers, text, list(_attached(message)))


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


def _attached(message: Any) -> Iterator[tuple[str, bytes | None]]:
    for part in message.iter_parts():
        if (kind := part.get_content_maintype()) == "multipart":
            yield from _attached(part)
        elif kind == "message":
            yield "message.eml", part.get_payload(0).as_bytes()
        elif part.get_filename() and (kind != "image" or part.is_attachment()):  # else a logo
            yield part.get_filename(), part.get_payload(decode=True)
