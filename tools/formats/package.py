"""The zip that holds an Office or OpenDocument file: unpacked under a limit, and its XML."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

from lxml import etree

from tools.contract import ToolError
from tools.formats import faults

_ENCRYPTED = 0x1
_SHEET_FACTOR = 8  # a sheet's XML is mostly markup, and is never held as a tree
_PICTURE_FACTOR = 2


def unpack(data: bytes, max_bytes: int) -> io.BytesIO:
    """An uncompressed copy, so that no library inflates a member that lies about its size."""
    copy = io.BytesIO()
    with faults.opening():
        archive = zipfile.ZipFile(io.BytesIO(data))
    with archive, zipfile.ZipFile(copy, "w") as stored:
        members = {member.filename: member for member in archive.infolist()}
        if sum(member.file_size / _factor(name) for name, member in members.items()) > max_bytes:
            raise ToolError(faults.UNPACKS_TOO_LARGE.fill(limit=faults.size_in_words(max_bytes)))
        for name, member in members.items():
            if member.flag_bits & _ENCRYPTED:
                raise ToolError(faults.LOCKED)
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ToolError(faults.UNSUPPORTED)  # the other methods ignore a read's size
            with faults.opening(), archive.open(member) as file:
                content = file.read(member.file_size)
            if name == "META-INF/manifest.xml" and b"encryption-data" in content:
                raise ToolError(faults.LOCKED)  # OpenDocument locks the members, not the zip
            stored.writestr(name, content)
    return copy


def trees_of(package: io.BytesIO) -> dict[str, Any]:
    """Return the XML parts of an unpacked file, by name, to be edited."""
    parser = etree.XMLParser(resolve_entities=False)
    with faults.opening(), zipfile.ZipFile(package) as archive:
        names = (name for name in archive.namelist() if name.endswith(".xml"))
        return {n: etree.fromstring(xml, parser) for n in names if (xml := archive.read(n))}


def repacked(package: io.BytesIO, trees: Mapping[str, Any]) -> bytes:
    with zipfile.ZipFile(package) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, etree.tostring(trees[name]) if name in trees else old.read(name))
    return file.getvalue()


def elements(archive: zipfile.ZipFile, name: str, tag: str) -> Iterator[Any]:
    """Yield each in turn and then drop it, so that a large sheet is never held as a tree."""
    if name not in archive.namelist():
        return
    with faults.opening(), archive.open(name) as file:
        for _, node in etree.iterparse(file, tag=f"{{*}}{tag}", resolve_entities=False):
            yield node
            node.clear()
            if node.getprevious() is not None and node.getparent() is not None:
                del node.getparent()[0]


def attribute(node: Any, name: str) -> str:
    """Return its value whatever its namespace, or nothing."""
    return next((value for key, value in node.items() if key.endswith("}" + name)), "")


def _factor(name: str) -> int:
    if name.startswith(("xl/worksheets/", "xl/sharedStrings", "xl/calcChain")):
        return _SHEET_FACTOR
    return _PICTURE_FACTOR if "/media/" in name or name.startswith("Pictures/") else 1
