"""Comparing web addresses: with each other, and with the text that they may be taken from."""

import re
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import (
    parse_qsl,
    quote,
    unquote,
    unquote_to_bytes,
    urldefrag,
    urlencode,
    urljoin,
    urlsplit,
)

# Only as a leading label, or after a language as in en.m.wikipedia.org; never the site's own name.
_EDITION = re.compile(r"^(?:www\d?|m|mobile|wap)\.(?=.+\.)|(?<=^[a-z]{2}\.)m\.(?=.+\.)")
_REGISTERED = re.compile(r"[^.]+\.(?:(?:ac|com?|edu|gov|net|org)\.[a-z]{2}|[a-z][^.]*)$")
_TRACKING = re.compile(
    r"utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|srsltid|igshid|mc_[ce]id|_ga|_gl"
    r"|_hsenc|_hsmi|ref_src|spm|spm_id_from|vd_source|share_(?:source|medium|token)",
    re.IGNORECASE,
)
_HOME_NAMES = (".local", ".localhost", ".internal", ".lan", ".home", ".home.arpa", ".localdomain")
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:/|$))", re.IGNORECASE)
_STARTS_HERE = r"(?<![A-Za-z0-9./@_%=-])"
_ENDS_HERE = r"/?(?=[.,;:!?)\]>'\"*]*(?:[^!-~]|$))"


def with_scheme(url: str) -> str:
    url = url.strip()
    return url if _HAS_SCHEME.match(url) else f"https://{url.removeprefix('//')}"


def is_nearby(host: str) -> bool:
    """Whether it is on this computer or its own network, where neither TLS nor a proxy is usual."""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host.rstrip(".") or host.rstrip(".").endswith(_HOME_NAMES)


def stands_in(text: str, url: str) -> bool:
    """Whether the text has this whole address, and not merely a longer one that contains it."""
    url = with_scheme(url).removesuffix("/")
    return any(
        spelling in text and re.search(_STARTS_HERE + re.escape(spelling) + _ENDS_HERE, text)
        for spelling in filter(None, (url, url.partition("://")[2]))
    )


def is_echo_of(query: str, url: str) -> bool:
    """Whether the address may be the query's own words, however a service has respelled them."""
    address = _letters(with_scheme(url).partition("://")[2].removeprefix("www."))
    return address in _letters(query)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unquote(text).casefold()))


@lru_cache(maxsize=4096)  # each new source of a run is compared with all the others
def canonical(url: str) -> str:
    """The key that all addresses of one page share. It is for comparing, not for fetching."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port
    except ValueError:
        return url
    if parts.scheme not in ("http", "https"):
        return url
    host = _bare_host(url) if port in (None, 80, 443) else f"{_bare_host(url)}:{port}"
    segments = (quote(unquote_to_bytes(s), safe="") for s in parts.path.rstrip("/").split("/"))
    # Latin-1 keeps every byte, so queries escaped as GBK stay distinct.
    escaped = quote(parts.query, safe="%&=+")
    pairs = parse_qsl(escaped, keep_blank_values=True, encoding="latin-1")
    kept = sorted((pair for pair in pairs if not _TRACKING.fullmatch(pair[0])), key=lambda p: p[0])
    query = f"?{urlencode(kept, encoding='latin-1')}" if kept else ""
    return f"https://{host}{'/'.join(segments)}{query}"


def preferred(url: str, declared: str) -> str:
    """The address that a page declares as canonical, if it is plainly the same page; else `url`.

    Many sites point every article at their home page, or page 2 at page 1.
    """
    try:
        target = urldefrag(urljoin(url, declared.strip())).url
        here, there = urlsplit(canonical(url)), urlsplit(canonical(target))
    except ValueError:
        return url
    dropped = set(parse_qsl(here.query)) - set(parse_qsl(there.query))
    is_same = (
        re.fullmatch(r"https?://[^\s@\\]+", target)
        and here.netloc == there.netloc
        and _without_amp(here.path) == _without_amp(there.path)
        and not any(any(map(str.isdecimal, value)) and name != "amp" for name, value in dropped)
    )
    return target if is_same else url


def site_of(url: str) -> str:
    """The name that somebody registered: wikipedia.org for zh.wikipedia.org."""
    found = _REGISTERED.search(host := _bare_host(url))
    return found[0] if found else host


def _without_amp(path: str) -> str:
    return re.sub(r"[/.]amp(?=[/.]|$)", "", path)


def _bare_host(url: str) -> str:
    """The host, without a prefix that only marks the desktop or mobile edition."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    return f"[{host}]" if ":" in host else _EDITION.sub("", host)
