"""Which search services to use, and how to reach them."""

from dataclasses import dataclass, field

SERVICE_NAMES = ("ddgs", "searxng", "tavily", "brave", "bocha", "wikipedia")


@dataclass(frozen=True)
class SearchSettings:
    order: tuple[str, ...] = ("ddgs",)  # nothing outside it is contacted
    searxng_url: str = ""
    tavily_key: str = field(default="", repr=False)
    brave_key: str = field(default="", repr=False)
    bocha_key: str = field(default="", repr=False)
    contact: str = ""  # an e-mail or web address, which Wikipedia asks of its callers
    guarded: bool = False  # a visitor typed `searxng_url`, so it must be a public address
