"""A long file in parts that each fit a prompt."""

from collections.abc import Sequence

from language.passages import cut
from language.tokens import tokens
from tools.files.reading import Section


def in_parts(sections: Sequence[Section], budget: int) -> list[list[Section]]:
    """Each part holds pieces of the sections, in order. Nothing is lost between parts."""
    parts: list[list[Section]] = [[]]
    room = budget
    for section in sections:
        is_continued = False
        for passage in cut(section.text, min(500, budget)):
            if tokens(passage) > room:
                parts.append([])
                room, is_continued = budget, False
            before = parts[-1].pop().text if is_continued else ""
            parts[-1].append(section._replace(text=before + passage))
            room, is_continued = room - tokens(passage), True
    return parts
