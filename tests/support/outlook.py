"""An Outlook .msg file. No library writes one, so this lays out its compound file."""

import struct

END, FREE = 0xFFFFFFFE, 0xFFFFFFFF


def outlook_mail(properties, attachments=()):
    """Properties are by their numbers: text, or bytes. Each attachment is such a mapping too."""
    root = _streams(properties, struct.pack("<8x4I8x", 0, len(attachments), 0, len(attachments)))
    for at, attachment in enumerate(attachments):
        root[f"__attach_version1.0_#{at:08X}"] = _streams(attachment, bytes(8))
    return _compound_file(root)


def _streams(properties, table):
    streams = {}
    for number, value in properties.items():
        kind, data = (0x1F, value.encode("utf-16-le")) if type(value) is str else (0x102, value)
        streams[f"__substg1.0_{number:04X}{kind:04X}"] = data
        table += struct.pack("<HHIQ", kind, number, 6, len(data))
    return streams | {"__properties_version1.0": table}


def _compound_file(root):
    """Every stream must be under 4,096 bytes, and so lies in the file's one mini stream."""
    entries, mini, mini_chains = [], bytearray(), []

    def chain(table, size, unit):
        first, count = len(table), -(-size // unit)
        table += [*range(first + 1, first + count), END]
        return first

    def add(name, content, sibling=FREE):
        entries.append(entry := [name, 2, sibling, FREE, END, 0])
        number = len(entries) - 1
        if type(content) is dict:
            entry[1] = 1 if number else 5
            for child in content.items():
                entry[3] = add(*child, entry[3])
        else:
            entry[4:] = chain(mini_chains, len(content), 64), len(content)
            mini.extend(content + bytes(-len(content) % 64))
        return number

    def packed(table):
        return struct.pack(f"<{len(table)}I", *table) + b"\xff" * (-4 * len(table) % 512)

    add("Root Entry", root)
    chains, mini_table = [0xFFFFFFFD], packed(mini_chains)
    entries[0][4:] = chain(chains, len(mini), 512), len(mini)
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", n.encode("utf-16-le"), 2 * len(n) + 2, kind, 1, FREE, *rest)
        for n, kind, *rest in entries
    )
    table_at, directory_at = (chain(chains, len(part), 512) for part in (mini_table, directory))
    places = (1, directory_at, 0, 4096, table_at, len(mini_table) // 512, END, 0, 0)
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, *places
    )
    parts = [header.ljust(512, b"\xff"), packed(chains), mini, mini_table, directory]
    return b"".join(bytes(part) + bytes(-len(part) % 512) for part in parts)
