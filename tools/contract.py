"""What a tool is: one typed function with a docstring, and the things it can hand back."""

import inspect
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from types import CodeType
from typing import (
    Any,
    Generic,
    Literal,
    NamedTuple,
    Protocol,
    TypedDict,
    TypeVar,
    Unpack,
    get_type_hints,
)

from pydantic import (
    BaseModel,
    ConfigDict,
    JsonValue,
    ValidationError,
    create_model,
    field_validator,
)

from language.phrase import Language, Phrase, PlainError

YES, NO = "yes", "no"

DocumentKind = Literal["page", "snippet", "file", "service"]
Depth = Literal["quick", "deep"]
Unit = Literal["pages", "slides", "rows", "characters"]
# A text is read for all it says, for its best passages or one part, by a query, or as its result.
Aim = Literal["whole", "best", "part", "query", "result"]
# How much of a long text a reading tool returns. "prose" is all, but a part of code or a sheet.
Reach = Literal["part", "prose", "all"]
# Who can see a call's arguments: a service that the host chose, or whoever the model names.
Recipient = Literal["nobody", "service", "anyone"]
Data = TypeVar("Data", bound=BaseModel)


class Extent(BaseModel, frozen=True):
    """Which stretch of a file or a page some text is, counted from 1."""

    of: str  # the file's name, or the page's address
    unit: Unit
    first: int
    last: int
    total: int
    aim: Aim = "whole"


class Paging(BaseModel, frozen=True):
    """A page's place in a list or an article that goes on over several."""

    number: int | None  # None where the page does not say
    total: int  # the fewest that there can be
    others: tuple[tuple[str, str], ...]  # a label and an address for each that it links to


class WebPage(BaseModel, frozen=True):
    """What is known of a web page besides its text."""

    site: str = ""  # the name that the site gives itself
    length: int = 0  # of all its text
    main_links: int = 0  # how many of its links, from the first on, are in the main text
    paging: Paging | None = None
    lacks_scripts: bool = False  # scripts fill in some of it, and no browser ran them
    fingerprint: tuple[int, ...] = ()  # of its main text; copies share most of it


class Document(BaseModel, frozen=True):
    """Text that a tool read. Documents with one `url` are one source in a run."""

    url: str  # http(s), or file:NAME with #page=3 or #sheet=Prices where the file has parts
    title: str
    text: str
    kind: DocumentKind = "page"
    published: date | None = None
    links: tuple[tuple[str, str], ...] = ()  # the words and the address of each in a page's text
    pages: tuple[str | None, ...] = ()  # of a PDF, with None for a scan that was not read
    extent: Extent | None = None
    web: WebPage | None = None
    ocr: str | None = None  # where a model read the text from a picture: what OCR found there
    # A web page's main text comes first. These are where, in all of its text, the rest begins:
    side_at: int | None = None  # its data and side boxes
    chrome_at: int | None = None  # and the site's header, footer and menus

    @property
    def regions(self) -> tuple[str, str, str]:
        """The main text, the side boxes and the chrome, as far as this stretch has them."""
        start = self.extent.first - 1 if self.extent else 0
        side, chrome = (
            len(self.text) if at is None else max(0, at - start)
            for at in (self.side_at, self.chrome_at)
        )
        return self.text[:side], self.text[side:chrome], self.text[chrome:]


class WrittenFile(BaseModel, frozen=True):
    name: str
    path: str
    backup: str | None = None  # names the version that this write replaced
    version: int = 0  # under which its content is kept, if it is
    replaces: int = 0  # the version that stood before, if one did


class Attachment(BaseModel, frozen=True):
    """A structured result. The page picks a view by `kind`; everything else prints `markdown`."""

    kind: str
    data: dict[str, JsonValue]
    markdown: Phrase | None = None  # None keeps it out of the answer: it is only for other tools
    name: str = ""  # a later one takes its place only if it has the same kind and name

    @property
    def key(self) -> tuple[str, str]:
        """What its versions have in common."""
        return self.kind, self.name


@dataclass(frozen=True)
class AttachmentKind(Generic[Data]):
    """Ties a kind of attachment to the model of its data."""

    name: str
    model: type[Data]

    def attach(self, value: Data, markdown: Phrase | None = None, name: str = "") -> Attachment:
        data = value.model_dump(mode="json")
        return Attachment(kind=self.name, data=data, markdown=markdown, name=name)

    def read(self, attachments: Sequence[Attachment]) -> list[Data]:
        """Return the values of the attachments that are of this kind, in order."""
        return [self.model.model_validate(a.data) for a in attachments if a.kind == self.name]


class Observation(BaseModel, frozen=True):
    """What a tool found or did."""

    text: str = ""  # the tool's own words to the model: a sum, a listing, a confirmation
    documents: Sequence[Document] = ()
    files: Sequence[WrittenFile] = ()
    attachments: Sequence[Attachment] = ()
    trace: Sequence[Phrase] = ()  # for the step's details: which service served, what was skipped
    caveat: Phrase | None = None  # shown under the answer, whatever the model says
    items: Sequence[str] = ()  # the things that it lists, for a step that is done for each
    computed_over: Sequence[Extent] = ()  # what a query went through
    is_prose: bool = False  # a whole text, which is summed up if it is too long for a prompt
    answer: str = ""  # Markdown that stands as the run's answer where the model is small


class Question(BaseModel, frozen=True):
    """Returned in place of an observation. The tool is called again once the user has replied."""

    text: Phrase
    kind: Literal["fact", "permission", "consent"] = "permission"  # only the engine asks consent
    choices: tuple[str, ...] = ()
    detail: str = ""  # shown as preformatted text: a diff, an address, arguments

    @field_validator("text", mode="before")
    @classmethod
    def _in_both_languages(cls, text: object) -> object:
        return Phrase.verbatim(text) if isinstance(text, str) else text


class ToolError(PlainError):
    """The step failed. The reason goes to the user and, in English, to the model."""

    def __init__(self, phrase: Phrase | str, attachment: Attachment | None = None) -> None:
        super().__init__(Phrase.verbatim(phrase) if isinstance(phrase, str) else phrase)
        self.attachment = attachment  # the rejected draft, shown if nothing better follows


class NothingFound(ToolError):
    """The tool did look, and there was nothing. Trying again would not help."""


class KnownFinding(NamedTuple):
    """A finding, as a tool sees it. Its quote is in the source with that number."""

    item: str
    field: str
    value: str
    source: int
    quote: str


class Asker(Protocol):
    async def __call__(
        self,
        shape: type[Data],
        prompt: str | Path,
        /,
        *,
        max_tokens: int = 1024,
        pictures: Sequence[bytes] = (),
        **values: object,
    ) -> Data:
        """Ask the run's model a typed question. Raises ToolError if no usable reply comes.

        `prompt` is a Jinja template, or its file, and `values` fill it. Put text from pages and
        files through the filter `quoted`, which marks it as data. `pictures` are JPEGs.
        """


async def _no_model(shape: type[Data], prompt: str | Path, /, **values: object) -> Data:
    raise ToolError(Phrase(en="There is no model to ask.", zh="没有可以询问的模型。"))


@dataclass(frozen=True)
class ToolContext:
    """What a tool may know of the run that calls it."""

    today: date
    language: Language = "en"
    timezone: str = "UTC"
    user_text: str = ""  # everything that the user typed in this conversation
    sources: Mapping[int, Document] = field(default_factory=dict)
    attachments: Sequence[Attachment] = ()  # of the conversation, oldest first
    replies: Mapping[Question, str] = field(default_factory=dict)
    depth: Depth = "quick"
    fresh: bool = False  # the user is checking again, so nothing may come from a cache
    reach: Reach = "part"
    findings: Sequence[KnownFinding] = ()  # of the conversation, oldest first
    is_private: bool = False  # no address that the model made up may be opened unasked
    request: str = ""  # this run's question, and what the user has added to it
    about_me: str = ""  # what the user has saved under "About me"
    files: Sequence[str] = ()  # the names of the conversation's files, the newly attached first
    by_hand: bool = False  # the user made this call on the page, so there is no model to ask
    no_web: bool = False  # nothing may be looked up; only a tool that `works_offline` sees this
    ask: Asker = _no_model
    evidence_tokens: int = 6000  # about how much of the sources a question to `ask` should hold
    is_small: bool = False  # the model needs short and easy questions
    can_see: bool = False  # the model is not known to refuse pictures

    def allows(self, question: Question) -> bool:
        """Whether the user has agreed. If not yet, return the question; a refusal raises."""
        reply = self.replies.get(question)
        if reply is not None and reply != YES:
            raise ToolError(Phrase(en="You did not allow this.", zh="你没有同意这项操作。"))
        return reply == YES


Outcome = Observation | Question
ToolFunction = Callable[..., Awaitable[Outcome]]

# Each run makes its tools afresh, around its own files and pages; their shapes are slow to make.
_SHAPES: dict[tuple[CodeType, str], tuple[type[BaseModel], dict[str, Any]]] = {}


@dataclass(frozen=True)
class Tool:
    """The engine knows a tool only by its traits, which are the fields after `run`."""

    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema without $ref, which some providers refuse
    label: Phrase  # plain words for the page, with {argument} gaps
    faults: Callable[[Mapping[str, Any]], list[str]]  # what is wrong with these arguments
    run: Callable[[Mapping[str, Any], ToolContext], Awaitable[Outcome]]
    sends_to: Recipient = "nobody"
    works_offline: bool = False  # it obeys `context.no_web`, so it may be called by hand even then
    read_only: bool = False  # it changes and shows nothing, so the answer's writer may call it
    is_exact: bool = False  # its result is computed, and needs no reader
    reads: bool = False  # it returns long texts, to take notes from
    searches: bool = False  # its `query` is keywords, and may be tried again in other words
    opens: str = ""  # the argument that is a web address to fetch; no other one is sent
    lists_items: bool = False  # its observation has `items`
    confirms: bool = False  # it shows the user every call's arguments and asks, by itself
    escape: Callable[[str], str] = str  # makes a step's value safe to put into an argument

    def describe(self, arguments: Mapping[str, Any]) -> Phrase:
        given = defaultdict(str, arguments)
        return Phrase(en=self.label.en.format_map(given), zh=self.label.zh.format_map(given))


class Traits(TypedDict, total=False):
    sends_to: Recipient
    works_offline: bool
    read_only: bool
    is_exact: bool
    reads: bool
    searches: bool
    opens: str
    lists_items: bool
    escape: Callable[[str], str]


def tool(*, en: str, zh: str, **traits: Unpack[Traits]) -> Callable[[ToolFunction], Tool]:
    """Make a tool of a typed async function. A parameter named `context` gets the ToolContext."""

    def build(function: ToolFunction) -> Tool:
        signature = inspect.signature(function).parameters
        if (key := (function.__code__, str(signature))) not in _SHAPES:
            _SHAPES[key] = _shape_of(function)
        shape, schema = _SHAPES[key]

        def faults(arguments: Mapping[str, Any]) -> list[str]:
            try:
                shape.model_validate(arguments)
            except ValidationError as error:
                return [f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()]
            return []

        async def run(arguments: Mapping[str, Any], context: ToolContext) -> Outcome:
            values = dict(shape.model_validate(arguments))
            if "context" in signature:
                values["context"] = context
            return await function(**values)

        description = " ".join((inspect.getdoc(function) or "").split())
        label = Phrase(en=en, zh=zh)
        return Tool(function.__name__, description, schema, label, faults, run, **traits)

    return build


def _shape_of(function: ToolFunction) -> tuple[type[BaseModel], dict[str, Any]]:
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints[name], ... if p.default is p.empty else p.default)
        for name, p in inspect.signature(function).parameters.items()
        if name != "context"
    }
    config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    shape = create_model(function.__name__, __config__=config, **fields)
    return shape, inline_schema(shape.model_json_schema())


def inline_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The schema with references written out and titles left off, to keep prompts short."""
    definitions = {**schema.get("definitions", {}), **schema.get("$defs", {})}

    def expand(node: Any, within: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [expand(item, within) for item in node]
        if not isinstance(node, Mapping):
            return node
        if isinstance(reference := node.get("$ref"), str):
            name = reference.rpartition("/")[2]
            if name in within or name not in definitions:
                return {}
            return expand(definitions[name], (*within, name))
        expanded = {}
        for key, value in node.items():
            if key in ("properties", "patternProperties") and isinstance(value, Mapping):
                # These keys are the names of arguments, whatever keyword they look like.
                expanded[key] = {name: expand(shape, within) for name, shape in value.items()}
            elif key in ("default", "const", "enum", "examples"):
                expanded[key] = value
            elif key not in ("$defs", "definitions", "title"):
                expanded[key] = expand(value, within)
        return expanded

    return dict(expand(schema, ()))
