"""The Shaoyang web as a tool is handed it."""

from datetime import date

from tests.support.shaoyang import WIDER_WEB
from tools.contract import Document

MONDAY, MUSEUM = date(2027, 4, 12), "邵阳市博物馆"
WEB = {
    n: Document(url=f"https://example.org/{n}", title=p.title, text=p.text)
    for n, p in enumerate(WIDER_WEB, 1)
}


def visit(day, start="10:00", end="12:00", place=MUSEUM, **more):
    item = {"start": start, "end": end, "kind": "sight", "title": place, "place": place, **more}
    days = [{"date": str(day), "items": [item]}]
    return {"title": "一日游", "currency": "CNY", "travellers": 3, "days": days}


def page(text, title="Guide"):
    return {1: Document(url="https://example.org/guide", title=title, text=text)}
