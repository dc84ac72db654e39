"""Word's settings of a paragraph or a run, which may come from a chain of styles."""

from collections.abc import Iterator
from typing import Any

from docx.oxml.ns import qn

_LONGEST_CHAIN = 20  # styles can be based on each other in a ring


class Styles:
    def __init__(self, root: Any) -> None:
        self._by_id = {style.get(qn("w:styleId")): style for style in root.iter(qn("w:style"))}

    def name_of(self, paragraph: Any) -> str:
        style = self._by_id.get(setting(paragraph, "w:pPr", "w:pStyle"))
        return "" if style is None else setting(style, "w:name").lower()

    def of_paragraph(self, paragraph: Any, *path: str) -> str:
        holders = [paragraph, *self.chain(setting(paragraph, "w:pPr", "w:pStyle"))]
        return next(filter(None, (setting(holder, "w:pPr", *path) for holder in holders)), "")

    def of_run(self, run: Any, name: str) -> Any:
        paragraph = next(run.iterancestors(qn("w:p")))
        holders = [
            run,
            *self.chain(setting(run, "w:rPr", "w:rStyle")),
            *self.chain(setting(paragraph, "w:pPr", "w:pStyle")),
        ]
        found = (holder.find(f"{qn('w:rPr')}/{qn(name)}") for holder in holders)
        return next((element for element in found if element is not None), None)

    def chain(self, id_: str) -> Iterator[Any]:
        for _ in range(_LONGEST_CHAIN):
            if (style := self._by_id.get(id_)) is None:
                return
            yield style
            id_ = setting(style, "w:basedOn")


def setting(element: Any, *path: str, attribute: str = "w:val") -> str:
    found = element.find("/".join(map(qn, path)))
    return "" if found is None else str(found.get(qn(attribute), ""))


def is_on(toggle: Any) -> bool:
    return toggle is not None and toggle.get(qn("w:val")) not in ("0", "false", "off")
