"""The shapes of the data files: the sites, their pages, and the chrome around the pages."""

import datetime
import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

FOLDER = Path(__file__).parent
DIRECTORY = "/directory"


class Data(BaseModel, extra="forbid"):
    @classmethod
    def read(cls, file: Path) -> Self:
        return cls.model_validate(tomllib.loads(file.read_text("utf-8")))


class Widget(Data):
    """A table that a script draws: from `endpoint`, or without one from `__NEXT_DATA__`."""

    endpoint: str = ""
    placeholder: str
    columns: dict[str, str]
    rows: list[list[Any]]

    @property
    def payload(self) -> dict[str, Any]:
        return {"items": [dict(zip(self.columns, row, strict=True)) for row in self.rows]}


class Page(Data):
    """Text is Markdown, in which `site://name/path` is an address on another site."""

    title: str = ""
    body: str = ""
    side_box: str = ""
    date: datetime.date | None = None
    indexed: bool = True
    in_menu: bool = False
    pager: list[str] = []  # the paths of all the pages of its list
    json_ld: dict[str, Any] = {}
    widget: Widget | None = None
    copy_of: str = ""  # the page whose title and body it repeats, as name/path


class Section(Data):
    title: str
    topics: dict[str, str]


class Chrome(Data):
    """The menus, notices and standing pages that the sites of one trade and language share."""

    language: str
    labels: dict[str, str]
    cookies: str
    cookie_choices: str
    notices: str  # the block that follows every page's own text
    directory: list[str]  # a long list of links, such as an A to Z or a tag cloud
    newsletter: str
    small_print: str
    sections: dict[str, Section]

    def links(self, path: str) -> dict[str, str]:
        """An address of its own for each entry of a standing page, with the entry's name."""
        names = self.directory if path == DIRECTORY else self.sections[path].topics
        return {f"{path}/{_slug(name, n)}": name for n, name in enumerate(names, 1001)}

    def standing_pages(self) -> dict[str, Page]:
        directory = "\n".join(f"- {name}" for name in self.directory)
        return {DIRECTORY: Page(title=self.labels["directory"], body=directory)} | {
            path: Page(
                title=section.title,
                body="\n\n".join(f"## {name}\n{text}" for name, text in section.topics.items()),
            )
            for path, section in self.sections.items()
        }


class Site(Data):
    name: str
    tagline: str
    layout: str
    chrome: str
    footer: str
    pages: dict[str, Page]


def read_sites() -> dict[str, Site]:
    sites = {file.stem: Site.read(file) for file in sorted(FOLDER.glob("*/sites/*.toml"))}
    for page in (page for site in sites.values() for page in site.pages.values() if page.copy_of):
        name, path = split_reference(page.copy_of)
        page.title, page.body = sites[name].pages[path].title, sites[name].pages[path].body
    return sites


def read_chrome(site: Site) -> Chrome:
    return Chrome.read(FOLDER / "chrome" / f"{site.chrome}.toml")


def split_reference(reference: str) -> tuple[str, str]:
    """Split name/path into the site's name and the page's path."""
    name, _, path = reference.partition("/")
    return name, f"/{path}"


def _slug(name: str, number: int) -> str:
    words = "".join(c if c.isalnum() else " " for c in name.lower()).split()
    return "-".join(words) if name.isascii() else f"{number}.html"
