"""The zip that holds a Word or Excel file, unpacked under a limit."""

import io
import zipfile

from tools.contract import ToolError
from tools.files.readers import faults
from tools.files.workspace import size_in_words

_ENCRYPTED = 0x1


def unpack(data: bytes, max_bytes: int) -> io.BytesIO:
    """An uncompressed copy, so that no library inflates a member that lies about its size."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(copy, "w") as stored:
        members = {member.filename: member for member in archive.infolist()}
        if sum(member.file_size for member in members.values()) > max_bytes:
            raise unpacks_too_large(max_bytes)
        for name, member in members.items():
            if member.flag_bits & _ENCRYPTED:
                raise ToolError(faults.LOCKED)
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ToolError(faults.UNSUPPORTED)  # the other methods ignore a read's size
            with archive.open(member) as file:
                stored.writestr(name, file.read(member.file_size))
    return copy


def unpacks_too_large(max_bytes: int) -> ToolError:
    return ToolError(faults.UNPACKS_TOO_LARGE.fill(limit=size_in_words(max_bytes)))
