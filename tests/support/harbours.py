"""Invented harbours with a page each, and a plan that compares them."""

from tests.support.script import finding, plan, search
from tests.support.web import Page

GOAL = "Compare the harbours of the Anner coast"
FEES = {"Brill": "9 euros", "Corve": "120 euros", "Dunmere": "14 euros"}
DEPTHS = {"Brill": "4 m", "Corve": "11 m", "Dunmere": "6 m"}
LIST = finding(search("s1", "harbours coast", title="List the harbours"), "harbour")
EACH = finding(search("s2", "{item} quay", title="Look up {item}"), "fee", "depth", for_each="s1")
PLAN = plan(LIST, EACH)


def harbour(name, published=None, **facts):
    text = " ".join(f"The {field} of {name} is {value}." for field, value in facts.items())
    return Page(f"{name} quay", f"{name} has a stone quay. {text}", published)


def coast(names=FEES):
    return Page("Harbours of the coast", " ".join(f"One harbour is {name}." for name in names))


def pages():
    return [coast(), *(harbour(n, fee=FEES[n], depth=DEPTHS[n], owner=f"Lord {n}") for n in FEES)]


def serve(world, pages):
    """A search finds the pages whose title begins with one of its words."""
    world.web.pages[:] = pages
    world.web.search = lambda query: [
        page for page in world.web.pages if page.title.split()[0].lower() in query.lower().split()
    ]
