"""The words above a trip, where the model is too small to write them."""

from collections.abc import Iterable

from language.markdown.escaping import literal_markdown
from language.phrase import Phrase
from tools.contract import KnownFinding, ToolContext
from tools.trips.trip import Trip
from tools.trips.words import joined

MOST_OTHERS = 5
# Each ends in a colon: it leads in, and states nothing that a source would have to.
CHANGED = Phrase(en="The trip, changed and checked again:", zh="修改后重新核对过的行程：")
VISITS = Phrase(en="The trip below takes in {sights}:", zh="下面的行程安排了{sights}：")
OTHERS = Phrase(en="Also found, but not in the trip:", zh="另外查到、但没有排进行程的：")


def introduction(trip: Trip, context: ToolContext, is_edit: bool) -> str:
    if is_edit:
        return CHANGED.say(context.language)
    sights = list(dict.fromkeys(item.title for item in trip.items if item.kind == "sight"))
    if not sights:
        return ""
    found = {noted.value: noted for noted in reversed(context.findings) if not noted.item}
    visited = _lines(found[name] for name in sights if name in found)
    others = _lines(noted for name, noted in reversed(found.items()) if name not in sights)
    others = [line for line in others if line not in visited][:MOST_OTHERS]
    opening = VISITS.fill(sights=joined(map(literal_markdown, sights))).say(context.language)
    more = [OTHERS.say(context.language), "\n".join(others)] if others else []
    return "\n\n".join(filter(None, [opening, "\n".join(visited), *more]))


def _lines(findings: Iterable[KnownFinding]) -> list[str]:
    """Return what the sources say of the sights, in their own words."""
    said = (
        (f.quote if f.value in f.quote else f"{f.value}: {f.quote}", f.source) for f in findings
    )
    return [f"- {literal_markdown(text)} [{source}]" for text, source in dict.fromkeys(said)]
