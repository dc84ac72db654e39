"""The numbers that Word puts before clauses and list items. The file holds only the rules."""

import re
from typing import Any

from docx.oxml.ns import nsmap, qn
from lxml import etree

from tools.formats.numerals import numeral
from tools.formats.symbols import symbol_text
from tools.formats.word_styles import Styles, setting

_ONE = {
    **{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"},
    **dict.fromkeys(["chineseCounting", "chineseCountingThousand", "japaneseCounting"], "一"),
    **dict.fromkeys(["taiwaneseCounting", "taiwaneseCountingThousand", "ideographDigital"], "一"),
    **dict.fromkeys(["decimalEnclosedCircle", "decimalEnclosedCircleChinese"], "①"),
    **{"chineseLegalSimplified": "壹", "ideographTraditional": "甲", "decimalZero": "01"},
}
_END_IS_DELETED = etree.XPath("w:pPr/w:rPr[w:del or w:moveFrom]", namespaces=nsmap)
_KEPT_TEXT = etree.XPath(".//w:t[not(ancestor::w:moveFrom)]", namespaces=nsmap)


class Numbering:
    def __init__(self, root: Any, styles: Styles) -> None:
        self._styles = styles
        self._lists = _by(root, "w:num", "w:numId")
        self._definitions = _by(root, "w:abstractNum", "w:abstractNumId")
        self._counts: dict[str, dict[int, int]] = {}  # lists of one definition count on together
        self._begun: set[tuple[str, int]] = set()
        self._runs_on = False  # a tracked change joins the next paragraph to one that was counted

    def next_label(self, paragraph: Any) -> str:
        """Count the paragraph, and return what stands before it: "3.1 ", "- " or nothing."""
        has_end = not _END_IS_DELETED(paragraph)
        begins = not self._runs_on and (has_end or bool(_KEPT_TEXT(paragraph)))
        self._runs_on = not has_end and (begins or self._runs_on)
        return self._counted(paragraph) if begins else ""

    def _counted(self, paragraph: Any) -> str:
        list_id = self._styles.of_paragraph(paragraph, "w:numPr", "w:numId")
        if list_id not in self._lists:
            return "- " * self._styles.name_of(paragraph).startswith("list bullet")
        definition_id, levels = self._levels(list_id)
        style = setting(paragraph, "w:pPr", "w:pStyle")
        linked = (
            at for at, level in levels.items() if style and setting(level, "w:pStyle") == style
        )
        depth = int(self._styles.of_paragraph(paragraph, "w:numPr", "w:ilvl") or next(linked, 0))
        if (level := levels.get(depth)) is None:
            return "- "
        pattern = setting(level, "w:lvlText")
        if setting(level, "w:numFmt") == "bullet":
            sign = symbol_text(pattern, setting(level, "w:rPr", "w:rFonts", attribute="w:ascii"))
            return "  " * depth + (f"{sign} " if sign in ("☐", "☑", "☒") else "- ")
        counts = self._counts.setdefault(definition_id, {})
        restart = self._restart(list_id, depth)
        starts = {at: int(setting(rule, "w:start") or 1) for at, rule in levels.items()}
        counts[depth] = int(restart) if restart else counts.get(depth, starts[depth] - 1) + 1
        for at, rule in levels.items():
            if at < depth:
                counts.setdefault(at, starts[at])
            elif at > depth and setting(rule, "w:lvlRestart") != "0":
                counts.pop(at, None)

        def written(place: re.Match[str]) -> str:
            at, is_legal = int(place[1]) - 1, level.find(qn("w:isLgl")) is not None
            kind = setting(levels[at], "w:numFmt") if at in levels and not is_legal else ""
            return "" if kind == "none" else numeral(counts.get(at, 1), _ONE.get(kind, "1"))

        label = re.sub(r"%(\d)", written, pattern)
        return label and f"{label} "

    def _levels(self, list_id: str) -> tuple[str, dict[int, Any]]:
        own = self._lists[list_id]
        id_ = setting(own, "w:abstractNumId")
        if id_ in self._definitions and (link := setting(self._definitions[id_], "w:numStyleLink")):
            shared = (n for n, d in self._definitions.items() if setting(d, "w:styleLink") == link)
            id_ = next(shared, id_)
        rules = _by(self._definitions.get(id_), "w:lvl", "w:ilvl") | _by(own, "w:lvl", "w:ilvl")
        return id_, {int(depth): rule for depth, rule in rules.items()}

    def _restart(self, list_id: str, depth: int) -> str:
        """Return the number that this list begins afresh with, the first time that it is asked."""
        override = _by(self._lists[list_id], "w:lvlOverride", "w:ilvl").get(str(depth))
        if override is None or (list_id, depth) in self._begun:
            return ""
        self._begun.add((list_id, depth))
        return setting(override, "w:startOverride")


def _by(root: Any, tag: str, key: str) -> dict[str, Any]:
    return {} if root is None else {node.get(qn(key)): node for node in root.iter(qn(tag))}
