"""Which passages and links of web pages are worth their tokens."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby

from agent.evidence.passages import Passage
from language.terms import terms
from tools.contract import Document
from tools.web.addresses import canonical, site_of
from tools.web.copies import is_copy

NEAR_MISS = 0.4  # of the best score
PASSAGES_OF_A_NEAR_MISS = 2
MAIN_PASSAGES_OF_A_RIVAL = 2  # its opening, and its best match
MOST_SNIPPETS = 3  # beside pages that were read
SIDE_CHARACTERS = 900  # nearest the main text, kept whether or not they match
FRAME_CHARACTERS = 1500  # of the header and footer of a page that was opened
SIDE_MATCHES, SHORT_BOX = 2, 200
LINKS_IN_A_SEARCH, LINKS_OF_A_PAGE = 6, 20

Link = tuple[str, str]


def priorities(
    passages: Sequence[Passage],
    scores: Mapping[int, float],
    question: str,
    is_search: bool,
    is_small: bool,
) -> dict[int, int]:
    """Return the passages worth keeping, each with its turn at the budget, from 0.

    Of a search, the best page is kept nearly whole, and the others in their best parts.
    """
    pages: dict[str, list[int]] = {}
    for number in sorted(range(len(passages)), key=lambda n: -scores.get(n, 0)):
        pages.setdefault(passages[number].document.url, []).append(number)
    best = {
        url: max((scores.get(n, 0) for n in own if passages[n].region != "chrome"), default=0)
        for url, own in pages.items()
    }
    top, asked = max(best.values(), default=0), set(terms(question))
    read = [url for url, own in pages.items() if passages[own[0]].document.kind == "page"]
    foremost = max(read, key=best.__getitem__, default="")
    nowhere_else = asked.difference(*(terms(p.text) for p in passages if p.region != "chrome"))
    snippets = [url for url, own in pages.items() if passages[own[0]].document.kind == "snippet"]
    spare = snippets[MOST_SNIPPETS:] if read and not is_small else []
    turns: dict[int, int] = {}
    earlier: list[Document] = []
    for url in dict.fromkeys(passage.document.url for passage in passages):  # as the search ranked
        if url in spare:
            continue
        own, document = pages[url], passages[pages[url][0]].document
        if is_small or not is_search:
            side, frame = (0, 0) if is_small else (math.inf, FRAME_CHARACTERS)
            chosen = _without_furniture(passages, own, asked, side, frame)
        elif url == foremost:
            chosen = _without_furniture(passages, own, asked, SIDE_CHARACTERS, SIDE_CHARACTERS // 2)
        else:
            chosen = _best_parts(passages, own, asked, nowhere_else)
            if best[url] < NEAR_MISS * top:
                del chosen[PASSAGES_OF_A_NEAR_MISS:]
        if original := next((one for one in earlier if is_copy(document, one)), None):
            known = _numbers(original.text)
            chosen[1:] = [n for n in chosen[1:] if _numbers(passages[n].text) - known]
        earlier.append(document)
        for place, n in enumerate(chosen):
            is_early = is_small or url == foremost or place < PASSAGES_OF_A_NEAR_MISS
            turns[n] = 2 if passages[n].region == "chrome" else 0 if is_early else 1
    repeated = _repeated(passages, sorted(turns, key=turns.__getitem__))
    return {n: turn for n, turn in turns.items() if n not in repeated}


def _without_furniture(
    passages: Sequence[Passage], own: Sequence[int], asked: set[str], side: float, frame: int
) -> list[int]:
    """Keep the main text, the first characters of `side` and `frame`, and what else may answer.

    Menus name every topic, so chrome must bring a word of the question that the page lacks.
    """
    main, boxes, chrome = _by_region(passages, own)
    kept = {*main, *_first(passages, boxes, side), *_first(passages, chrome, frame)}
    title = passages[own[0]].title
    telling = asked - set(terms(title))
    kept.update(_holding(passages, boxes, telling)[:SIDE_MATCHES])
    if chrome:
        said = " ".join([title, *(passages[n].text for n in kept)])
        lacking = asked - set(terms(said))
        kept.update(_holding(passages, chrome, lacking)[:1])
    return [n for n in own if n in kept]


def _best_parts(
    passages: Sequence[Passage], own: Sequence[int], asked: set[str], nowhere_else: set[str]
) -> list[int]:
    """Keep the opening, the best match, the nearest box, and what no other page can tell."""
    main, boxes, chrome = _by_region(passages, own)
    kept = {*[*dict.fromkeys([*sorted(main)[:1], *main])][:MAIN_PASSAGES_OF_A_RIVAL]}
    kept.update(_first(passages, boxes, SIDE_CHARACTERS // 3))
    kept.update(_holding(passages, boxes, asked - set(terms(passages[own[0]].title)))[:1])
    kept.update(_holding(passages, chrome, nowhere_else)[:1])
    return [n for n in own if n in kept]


def _by_region(passages: Sequence[Passage], own: Sequence[int]) -> list[list[int]]:
    regions = ("main", "side", "chrome")
    return [[n for n in own if passages[n].region == region] for region in regions]


def _holding(passages: Sequence[Passage], numbers: Sequence[int], words: set[str]) -> list[int]:
    """Return those of the passages that have any of the words."""
    return [n for n in numbers if words.intersection(terms(passages[n].text))]


def _first(passages: Sequence[Passage], numbers: Sequence[int], characters: float) -> list[int]:
    """Return the first of these passages, as far as their middles lie within so many characters."""
    sizes = [len(passages[n].text) for n in sorted(numbers)]
    ends = zip(sorted(numbers), sizes, accumulate(sizes), strict=True)
    return [n for n, size, end in ends if end - size / 2 < characters]


def _repeated(passages: Sequence[Passage], kept: Sequence[int]) -> set[int]:
    """Return the furniture that another page of the same site has brought already.

    A short side box stays: two products may well have one price.
    """
    furniture = [
        n
        for n in kept
        if passages[n].region == "chrome"
        or (passages[n].region == "side" and len(passages[n].text) > SHORT_BOX)
    ]
    first = {(site_of(passages[n].document.url), passages[n].text): n for n in furniture[::-1]}
    return set(furniture) - set(first.values())


def _numbers(text: str) -> set[str]:
    return {"".join(run) for is_digit, run in groupby(text, str.isdigit) if is_digit}


def with_links(
    kept: Sequence[Passage], documents: Sequence[Document], question: str, is_search: bool
) -> list[Passage]:
    """Give the first passage of each page the few links that a reader might follow from there."""
    result, asked = list(kept), set(terms(question))
    taken = {canonical(document.url) for document in documents}
    pages = {document.url: document for document in documents if document.links}
    for at, passage in enumerate(kept):
        if page := pages.pop(passage.document.url, None):
            shown = "".join(
                p.text for p in kept if p.document.url == page.url and p.region != "chrome"
            )
            pager = page.web.paging.others if page.web and page.web.paging else ()
            taken.update(canonical(address) for _, address in pager)
            links: list[Link] = []
            matters = not is_search or len(shown) > min(len(page.regions[0]), SIDE_CHARACTERS)
            for words, address in _best_links(page, shown, asked if matters else set()):
                if len(links) == (LINKS_IN_A_SEARCH if is_search else LINKS_OF_A_PAGE):
                    break
                if canonical(address) not in taken:
                    taken.add(canonical(address))
                    links.append((words, address))
            result[at] = passage._replace(links=tuple(links))
    return result


def _best_links(page: Document, shown: str, asked: set[str]) -> list[Link]:
    """Return the links in the passages that are shown, and those that match the question."""
    in_main = page.web.main_links if page.web else 0
    asked = asked - set(terms(page.web.site if page.web else ""))

    def worth(at: int) -> float:
        words = page.links[at][0]
        is_shown = len(words) > 1 and words in shown
        return len(asked.intersection(terms(words))) + is_shown * (1.5 if at < in_main else 0.5)

    worths = {at: score for at in range(len(page.links)) if (score := worth(at)) >= 1}
    return [page.links[at] for at in sorted(worths, key=lambda at: -worths[at])]
