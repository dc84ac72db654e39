"""The zip that holds an Office or OpenDocument file, unpacked under a limit."""

import io
import zipfile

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
                stored.writestr(name, file.read(member.file_size))
    return copy


def _factor(name: str) -> int:
    if name.startswith(("xl/worksheets/", "xl/sharedStrings", "xl/calcChain")):
        return _SHEET_FACTOR
    return _PICTURE_FACTOR if "/media/" in name or name.startswith("Pictures/") else 1
