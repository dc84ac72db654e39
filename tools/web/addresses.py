"""Telling when two addresses are one page."""

import re
from urllib.parse import parse_qsl, quote, unquote_to_bytes, urlencode, urlsplit

# Only as a leading label, or after a language as in en.m.wikipedia.org; never the site's own name.
_EDITION = re.compile(r"^(?:www\d?|m|mobile|wap)\.(?=.+\.)|(?<=^[a-z]{2}\.)m\.(?=.+\.)")
_TRACKING = re.compile(
    r"utm_\w+|[gd]clid|[gw]braid|fbclid|msclkid|yclid|srsltid|igshid|mc_[ce]id|_ga|_gl"
    r"|_hsenc|_hsmi|ref_src|spm|spm_id_from|vd_source|share_(?:source|medium|token)",
    re.IGNORECASE,
)


def canonical(url: str) -> str:
    """The key that all addresses of one page share. It is for comparing, not for fetching."""
    try:
        parts = urlsplit(url.strip())
        port = parts.port
    except ValueError:
        return url
    if parts.scheme not in ("http", "https"):
        return url
    host = site(url) if port in (None, 80, 443) else f"{site(url)}:{port}"
    segments = (quote(unquote_to_bytes(s), safe="") for s in parts.path.rstrip("/").split("/"))
    # Latin-1 keeps every byte, so queries escaped as GBK stay distinct.
    escaped = quote(parts.query, safe="%&=+")
    pairs = parse_qsl(escaped, keep_blank_values=True, encoding="latin-1")
    kept = sorted((pair for pair in pairs if not _TRACKING.fullmatch(pair[0])), key=lambda p: p[0])
    query = f"?{urlencode(kept, encoding='latin-1')}" if kept else ""
    return f"https://{host}{'/'.join(segments)}{query}"


def site(url: str) -> str:
    """The host, without a prefix that only marks the desktop or mobile edition."""
    return _EDITION.sub("", (urlsplit(url).hostname or "").rstrip("."))
