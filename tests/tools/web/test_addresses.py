import pytest

from tools.web.addresses import canonical, preferred


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("http://www.Hills.example:80/a/#top", "https://hills.example/a"),
        ("https://m.hills.example/", "https://hills.example"),
        ("https://zh.m.wiki.example/邵阳", "https://zh.wiki.example/%e9%82%b5%E9%98%B3"),
        ("https://h.example/?b=2&utm_source=x&a=1&spm=3", "https://h.example/?a=1&b=2"),
        ("https://h.example/?q=崀山+门票", "https://h.example/?q=%E5%B4%80%E5%B1%B1%20门票"),
    ],
)
def test_two_addresses_of_one_page_are_the_same(one, other):
    assert canonical(one) == canonical(other) == canonical(canonical(one))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("https://h.example/?id=1", "https://h.example/?id=2"),
        ("https://h.example/?q=%C9%DB", "https://h.example/?q=%D1%F4"),
        ("https://h.example/Rome", "https://h.example/rome"),
        ("https://h.example/a%2Fb", "https://h.example/a/b"),
        ("https://h.example:8443/", "https://h.example/"),
        ("https://m.example/", "https://www.example/"),
    ],
)
def test_different_pages_stay_apart(one, other):
    assert canonical(one) != canonical(other)


@pytest.mark.parametrize("url", ["file:My notes.pdf#page=3", "http://[broken", "http://h:port/"])
def test_what_is_no_web_address_comes_back_unchanged(url):
    assert canonical(url) == url


@pytest.mark.parametrize("path", ["/news/ferry/amp", "/amp/news/ferry", "/news/ferry?from=share"])
def test_a_page_may_name_its_plainer_address(path):
    assert preferred(f"https://h.example{path}", "/news/ferry") == "https://h.example/news/ferry"


@pytest.mark.parametrize(
    "declared",
    [
        *("", "/", "/news", "/news/ferry", "https://other.example/news/ferry?page=2"),
        *("javascript:void(0)", "http://[", "https://other.example\\@h.example/news/ferry?page=2"),
    ],
)
def test_a_page_cannot_pass_for_another(declared):
    url = "https://h.example/news/ferry?page=2"
    assert preferred(url, declared) == url
