"""Where in a document a quote stands: its page or slide, and its numbered clause."""

import re
from collections.abc import Sequence

from agent.evidence.source_text import Quote
from agent.records.events import PassageRef
from agent.records.run import Run
from language.phrase import Phrase

_PASSAGES_BACK = 6  # in which its clause may have begun
_CLAUSE = re.compile(
    r"^[# ]*(\d{1,3}(?:\.\d{1,3})+|\d{1,3}(?=[.)] )"
    r"|(?:Article|Clause|Section|§) ?[\dIVXL.]*[\dIVXL])"
    r"(?=[.):]?\s+[^\sa-z\d])"  # and not a line that happens to begin "12.50 per day"
    r"|^[# ]*(第[\d一二三四五六七八九十百零]+条)|^#",
    re.MULTILINE,
)
_PAGE = {
    "pages": Phrase(en="p. {number}", zh="第 {number} 页"),
    "slides": Phrase(en="slide {number}", zh="第 {number} 张"),
}


class Places:
    def __init__(self, run: Run, read: Sequence[PassageRef]) -> None:
        self._run = run
        self._read = sorted(read)

    def of(self, quote: Quote) -> str:
        source, opening = self._run.sources[quote.source], quote.text.partition(" … ")[0][:40]
        own = [index for id_, index in self._read if id_ == source.id]
        index = next((at for at in own if opening in source.passages[at]), None)
        if index is None:
            return self._page((source.id, own[0])) if "#" in source.url else ""
        passage = source.passages[index]
        before = "".join(source.passages[max(0, index - _PASSAGES_BACK) : index])
        clauses = _CLAUSE.findall(before + passage[: passage.index(opening) + len(opening)])
        clause = "".join(clauses[-1]) if clauses else ""
        named = f"§ {clause}" if clause[:1].isdigit() else clause
        return ", ".join(filter(None, [self._page((source.id, index)), named]))

    def _page(self, ref: PassageRef) -> str:
        if page := re.search(r"#(page|slide)=(\d+)$", self._run.sources[ref[0]].url):
            unit, number = f"{page[1]}s", int(page[2])
        else:  # a PDF on the web is one source
            spans = (s for result in self._run.results() for s in result.spans)
            paged = (s.extent for s in spans if s.extent.unit == "pages" and ref in s.passages)
            unit, number = "pages", next((extent.first for extent in paged), 0)
        return _PAGE[unit].fill(number=number).say(self._run.language) if number else ""
