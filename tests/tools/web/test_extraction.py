"""What a person sees on a page is what is read from it."""

import json

import pytest

from benchmarks.generated_pages import code_page
from tests.support.datasets import dataset
from tools.contract import ToolError
from tools.web.extraction import Download, extract
from tools.web.slots import UNFILLED

PROSE = (
    "<p>The ferry has crossed the bay for many years, and is the quickest way to the island.</p>"
    "<p>Passengers board from the covered pier, where staff help with bicycles and prams, in all "
    "weathers and at every hour at which the boats run between the town and the island.</p>"
)


def page_of(body, path="a"):
    page = f"<html><head><title>Ferry</title></head><body>{body}</body></html>"
    return extract(Download(f"https://example.com/{path}", page.encode(), "text/html"))


def read(body):
    return page_of(body).text


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>It carries 240<sup><a href='#n'>1</a></sup> people.</p>", "240^1 people"),
        (
            "<p>It costs <span style='text-decoration:line-through'>$45</span> $38.</p>",
            "[struck out: $45] $38",
        ),
        ("<ol start='4'><li>Buy a ticket</li><li>Board the boat</li></ol>", "5. Board the boat"),
        (
            "<ul><li><p>Adults</p><ul><li>Day: 38</li><li>Night: 45</li></ul></li><li>Dogs</li></ul>",
            "- Adults\n  - Day: 38\n  - Night: 45",
        ),
        (
            "<table><tr><td>Hours</td><td><ul><li>Mon 9</li><li>Tue 10</li></ul></td></tr></table>",
            "Hours | Mon 9; Tue 10",
        ),
        (
            "<table><tr><td>Fares</td><td><table><tr><td>Car</td><td>70</td></tr></table></td></tr></table>",
            "Fares | Car, 70",
        ),
        (
            "<table><tr><td rowspan=2>May</td><td>Car</td><td>7</td></tr><tr><td>Van</td><td>9</td></tr></table>",
            "May | Van | 9",
        ),
    ],
)
def test_looks_and_nesting_keep_their_meaning(markup, expected):
    assert expected in read(f"<article>{PROSE}{markup}</article>")


@pytest.mark.parametrize(
    "body",
    [
        "<p>A ticket costs 38 dollars.</p><div role=dialog>We use cookies.<button>OK</button></div>",
        "<p>Write to us.</p><form><textarea></textarea><div data-sitekey=k></div></form>",
        f"<form><input type=password></form>{PROSE * 2}",
    ],
)
def test_a_page_with_a_banner_or_a_form_is_no_wall(body):
    assert read(body)


def test_a_page_that_is_only_a_dialog_has_no_text():
    with pytest.raises(ToolError, match="no text"):
        read("<div role=dialog><p>Wir verwenden Cookies.</p><button>Gut</button></div>")


@pytest.mark.parametrize("main", ["<main>{}</main>", "<div class=text>{}</div>"])
def test_the_main_text_comes_first_then_side_boxes_then_chrome(main):
    menu = "".join(f"<li><a href='/{n}'>Section {n}</a></li>" for n in range(80))
    page = page_of(
        f"<header>Bay Ferries</header><div><ul>{menu}</ul><ul>{menu}</ul></div>"
        f"<div><aside>Open 9 to 5</aside>{main.format(PROSE * 3)}</div>"
        "<p hidden>Sold out</p><footer>12 Quay Street</footer>"
    )
    text, side, chrome = page.regions
    assert text.startswith("The ferry has crossed")
    assert side.endswith("Open 9 to 5")
    assert "12 Quay Street" in chrome
    assert chrome.count("Section 79") == 1
    assert chrome.endswith("# Hidden on the page\nSold out")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div><span class=a>£3.95</span><span class=b>£50 up</span></div>", "£3.95 £50 up"),
        ("<div role=row><div>Van</div><div>9</div></div>", "Van | 9"),
        ("<div><span class=a>£12</span><span class=b>.99</span></div>", "£12.99"),
        ("<p><span class=a>1</span><span class=b>20</span>元</p>", "120元"),
    ],
)
def test_cells_are_kept_apart_and_figures_together(markup, expected):
    assert expected in read(markup)


def test_what_a_page_is_about_is_read_from_inside_its_description_of_itself():
    data = {"@type": "WebPage", "mainEntity": {"@type": ["Offer", "Trip"], "price": 14}}
    script = f"<script type='application/ld+json; charset=utf-8'>{json.dumps(data)}</script>"
    assert "Offer, Trip — price: 14" in read(PROSE + script)


def test_tags_that_are_never_closed_lose_no_text():
    assert "Row 1199" in read("".join(f"<div>Row {n}" for n in range(1200)))


def test_links_keep_their_addresses_outside_the_text():
    page = page_of("<nav><a href=/>Home</a></nav><p>See <a href='fares#top'>our fares</a>.</p>")
    assert page.text == "See our fares."
    assert page.links == (
        ("our fares", "https://example.com/fares"),
        ("Home", "https://example.com/"),
    )


@pytest.mark.parametrize(
    ("path", "pager", "expected"),
    [
        ("list", "<b>1</b><a href='?page=2'>2</a><a href='?page=3'>3</a>", (1, 3)),
        ("index_2.html", "<a href=index.html>1</a><b>2</b><a href=index_3.html>3</a>", (2, 3)),
        ("l/page/3", "<a href=/l>1</a><a href=/l/page/2>2</a>", (3, 3)),
        (
            "l?p=5",
            "<a href=?p=1>1</a><a href=?p=4>4</a><a href=?p=6>6</a><a href=?p=9>9</a>",
            (5, 9),
        ),
        ("list", "<a href='?page=1'>1</a><a href='?page=2'>2</a><a href='?page=3'>3</a>", (1, 3)),
        ("l?kind=2", "<b>1</b><a href='?kind=2&page=2'>2</a>", (1, 2)),
        ("l?kind=2&page=2", "<a href='?kind=2&page=1'>1</a><b>2</b>", (2, 2)),
        ("list", "<a rel=next href='?page=2'>Weiter</a>", (1, 2)),
        ("my-post", "<a rel=next href=/another-post>Another post</a>", None),
        ("news/20240101.html", "<a rel=next href=20240102.html>Next</a>", None),
        ("a", "<a href='#note-1'>1</a><a href='#note-2'>2</a>", None),
    ],
)
def test_a_page_knows_its_place_among_several(path, pager, expected):
    paging = page_of(f"{PROSE}<nav>{pager}</nav>", path=path).web.paging
    assert (paging and (paging.number, paging.total)) == expected


@pytest.mark.parametrize(
    "slot",
    ["<span id=n>0</span>", "<div data-src=/api>None left</div>", "<p id=a>Wird geladen…</p>"],
)
def test_a_placeholder_is_not_read_as_a_value(slot):
    page = page_of(f"<main>{PROSE}Left: {slot}</main><script src=a.js></script>")
    assert page.web.lacks_scripts
    assert page.text.split("Left:")[1].strip() == UNFILLED
    assert not page_of(f"<main>{PROSE}Left: {slot}</main>").web.lacks_scripts


def test_a_counter_in_a_side_box_is_a_placeholder_and_a_baskets_is_not():
    page = "<header>Basket <b id=b>0</b></header><main>{}</main>{}<script src=a.js></script>"
    assert not page_of(page.format(PROSE, "")).web.lacks_scripts
    assert f"Left: {UNFILLED}" in read(page.format(PROSE, "<div>Left: <b id=n>0</b></div>"))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("json-ld/page", ["Tu-Su 09:40-17:20", "Adult ticket | price: 14.50 | priceCurrency: EUR"]),
        ("side-box/aside", ["09:40 to 17:20"]),
        ("script-filled-page/page", ["10:45 on 17 May", "212", f"Places left: {UNFILLED}"]),
    ],
)
def test_pages_that_were_misread_give_their_right_values(name, expected):
    body = (dataset("misread") / f"{name}.html").read_bytes()
    main, side, _ = extract(Download("https://example.com/a", body, "text/html")).regions
    assert [value for value in expected if value not in main + side] == []


def test_saved_pages_have_their_articles_before_their_chrome():
    folder = dataset("pages")
    for page in json.loads((folder / "expected.json").read_text(encoding="utf-8")):
        download = Download("https://example.com/", (folder / page["file"]).read_bytes(), "html")
        own = "".join("".join(extract(download).regions[:2]).split())
        assert [s for s in page["must_contain"] if "".join(s.split()) not in own] == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [("superscript", "10^5 litres"), ("struck-price", "[struck out: $20] $15")],
)
def test_the_reported_pages_give_their_right_values(name, expected):
    assert expected in read((dataset("reported") / f"{name}.html").read_text())


@pytest.mark.parametrize(("layout", "lines"), [("pre", 3), ("div", 300), ("table", 300)])
def test_coloured_code_keeps_every_word(layout, lines):
    page = Download("https://example.com/a", code_page(lines, layout).encode(), "text/html")
    text = extract(page).text
    assert all(f"const v{n} = compute(items[{n}]," in text for n in range(lines))
