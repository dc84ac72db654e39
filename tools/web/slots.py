"""The places in a page that its scripts have yet to fill."""

from typing import Any

from tools.web.regions import text_bytes

UNFILLED = "[not read: a script fills this in]"

# Sizes are in bytes, so that a Chinese character counts for about a word's worth.
_LONG_PAGE = 4000  # such a page stands by itself, whatever widgets it has
_SHORT_PAGE = 1200  # the empty boxes in a longer one are for advertisements
_BARE_PAGE = 80  # a headline, and perhaps a word to wait
_LONGEST_PLACEHOLDER = 200
_CANDIDATES = (
    "descendant-or-self::*[self::div or self::span or self::p or self::section or self::main"
    " or self::ul or self::tbody or self::td or self::b or self::strong or self::output]"
    "[@id or @aria-busy or @*[starts-with(name(), 'data-') or name() = 'hx-get']]"
    "[not(.//a|.//img|.//input|.//button|.//h1|ancestor::a|ancestor::button|ancestor::pre)]"
    "[not(ancestor::h1|ancestor::h2|ancestor::h3|ancestor::h4)]"
)
_COUNTERS = (  # anywhere on the page but in its chrome, where they count a basket's items
    "//*[@id][not(*)][contains(., '0')]"
    "[not(ancestor-or-self::a|ancestor-or-self::button|ancestor::header|ancestor::nav)]"
)


def has_scripts(page: Any) -> bool:
    return bool(page.xpath("//script[not(contains(@type, 'json'))]"))


def mark_slots(main: Any, is_rendered: bool) -> bool:
    """Put a mark in place of each placeholder. Return whether scripts seem to have work to do."""
    size = text_bytes(main)
    slots = [one for one in main.xpath(_CANDIDATES) if _is_slot(one, size, is_rendered)]
    slots += [one for one in main.xpath(_COUNTERS) if _is_zero(one)]
    for slot in slots:
        if text_bytes(slot):
            slot.clear(keep_tail=True)
            slot.text = UNFILLED
    return bool(slots) or (size < _BARE_PAGE and not is_rendered)


def _is_slot(element: Any, page_size: int, is_rendered: bool) -> bool:
    text = "".join(element.text_content().split())
    if len(text) > _LONGEST_PLACEHOLDER:
        return False
    is_template = text.startswith("{{") and text.endswith("}}")
    if element.get("aria-busy") == "true" or is_template or _is_zero(element):
        return True
    if page_size > _LONG_PAGE:
        return False
    is_waiting = text.endswith(("…", "...")) and len(text) < _BARE_PAGE / 2
    is_empty = not text and "id" in element.attrib and element.tag != "span"
    # These look the same once scripts have done their work.
    is_container = (is_empty and page_size < _SHORT_PAGE) or _names_its_data(element)
    return is_waiting or (is_container and not is_rendered)


def _is_zero(element: Any) -> bool:
    text = "".join(element.text_content().split())
    return "id" in element.attrib and "0" in text and not text.strip("0.,:$£€¥%")


def _names_its_data(element: Any) -> bool:
    """Whether it carries an address, or settings in JSON, for a script to fill it from."""
    values = element.xpath("@*[starts-with(name(), 'data-')]|@hx-get")
    return element.tag != "span" and any(value.startswith(("/", "{")) for value in values)
