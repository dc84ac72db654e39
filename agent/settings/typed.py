"""From names and strings to the typed Settings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from agent.models.endpoint import Endpoint, endpoint_from
from agent.settings.layers import CONNECTION, home_of, tidy, without_connection
from agent.settings.limits import BUILTIN_DEFAULTS, Hosting, Limits, ModelSizes
from language.phrase import Phrase, PlainError
from tools.mcp.servers import McpServer, parse_servers
from tools.search.settings import SERVICE_NAMES, SearchSettings

SEARCH_NEEDS = {
    "searxng": "SEARXNG_URL",
    "tavily": "TAVILY_API_KEY",
    "brave": "BRAVE_API_KEY",
    "bocha": "BOCHA_API_KEY",
}
OPENSTREETMAP_TILES = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"

UNKNOWN_SERVICE = Phrase(
    en="PLAINPLAN_SEARCH names “{name}”, which is no search service. Choose from: {known}.",
    zh="PLAINPLAN_SEARCH 里的“{name}”不是搜索服务。可选：{known}。",
)
ON_OR_OFF = Phrase(
    en="The setting {name} is “{value}”. Set it to on or off.",
    zh="设置 {name} 的值“{value}”无效。请改为 on 或 off。",
)
NO_TILE_URL = Phrase(
    en="PLAINPLAN_TILE_URL is no address of map tiles. Set it to off, or to one like {example}",
    zh="PLAINPLAN_TILE_URL 不是地图瓦片的地址。请改为 off，或类似这样的地址：{example}",
)
SERVICE_NEEDS = Phrase(
    en="The search service {name} needs {setting}. Set it, or choose another service.",
    zh="搜索服务 {name} 需要 {setting}。请填写它，或改用其他服务。",
)


@dataclass(frozen=True)
class Settings:
    home: Path
    model: Endpoint | Path | None  # a service, a GGUF file, or nothing yet
    planner_model: str
    replanner_model: str
    json_actions: bool  # for a model that ignores native tools without refusing them
    search: SearchSettings
    geocoder_url: str
    weather_url: str
    model_hub: str
    allow_hosts: tuple[str, ...]
    mcp_servers: tuple[McpServer, ...]
    limits: Limits
    hosting: Hosting
    timezone: str  # of the command; empty for this computer's own
    database_url: str = field(repr=False)
    password: str = field(repr=False)
    own_key: bool = False  # the model is a visitor's own, so it is in memory only
    checker_model: str = ""
    check: bool = True  # a model judges the sentences that code cannot
    context_tokens: int | None = None  # the model's, where it is not found out by itself
    router_url: str = ""
    tile_url: str = ""  # of a map's tiles, with {z}, {x} and {y}; empty for none
    for_visitor: bool = False


def parse_settings(values: Mapping[str, str]) -> Settings:
    model = _model(values)
    return Settings(
        home=home_of(values),
        model=model,
        planner_model=values.get("PLAINPLAN_PLANNER_MODEL", ""),
        replanner_model=values.get("PLAINPLAN_REPLANNER_MODEL", ""),
        checker_model=values.get("PLAINPLAN_CHECKER_MODEL", ""),
        check=_is_on(values, "PLAINPLAN_CHECK", "on"),
        context_tokens=ModelSizes.read(values).context_tokens,
        json_actions=_is_on(values, "PLAINPLAN_JSON_ACTIONS", "off"),
        search=_search(values),
        geocoder_url=values.get("PLAINPLAN_GEOCODER_URL", "https://nominatim.openstreetmap.org"),
        weather_url=values.get("PLAINPLAN_WEATHER_URL", "https://api.open-meteo.com"),
        router_url=values.get("PLAINPLAN_ROUTER_URL", ""),
        tile_url=_tile_url(values.get("PLAINPLAN_TILE_URL", OPENSTREETMAP_TILES)),
        model_hub=values.get("HF_ENDPOINT", "https://huggingface.co"),
        allow_hosts=_listed(values.get("PLAINPLAN_ALLOW_HOSTS", "")),
        mcp_servers=parse_servers(values.get("PLAINPLAN_MCP_SERVERS", "")),
        limits=Limits.read(values, **(BUILTIN_DEFAULTS if isinstance(model, Path) else {})),
        hosting=Hosting.read(values),
        timezone=values.get("TZ", "").removeprefix(":"),
        database_url=values.get("DATABASE_URL", ""),
        password=values.get("PLAINPLAN_PASSWORD", ""),
    )


def visitor_settings(host: Mapping[str, str], typed: Mapping[str, str]) -> Settings:
    """The host's settings, with the few that a visitor may choose laid over them."""
    hosts = parse_settings(host)
    allowed = {*CONNECTION, *SEARCH_NEEDS.values(), *Limits.setting_names().values()}
    allowed = (allowed | {"PLAINPLAN_SEARCH"}) - {"PLAINPLAN_MODEL_FILE"}
    chosen = {name: value for name, value in tidy(typed).items() if name in allowed}
    own_key = "PLAINPLAN_PROVIDER" in chosen
    unused = {need for name, need in SEARCH_NEEDS.items() if name not in hosts.search.order}
    lent = {name: value for name, value in host.items() if name not in unused}
    values = without_connection(lent) | chosen if own_key else lent | without_connection(chosen)
    if "PLAINPLAN_SEARCH" in host:  # no service outside the host's list is contacted
        wanted = _listed(values["PLAINPLAN_SEARCH"])
        within = [name for name in wanted if name in hosts.search.order]
        values["PLAINPLAN_SEARCH"] = ",".join(within or hosts.search.order)
    mine = parse_settings(values)
    return replace(
        mine,
        model=_model(values, guarded=own_key),
        search=replace(mine.search, guarded="SEARXNG_URL" in chosen),
        limits=mine.limits.no_higher_than(hosts.limits),
        own_key=own_key,
        for_visitor=True,
        context_tokens=None if own_key else mine.context_tokens,
    )


def _is_on(values: Mapping[str, str], name: str, default: str) -> bool:
    try:
        return TypeAdapter(bool).validate_python(values.get(name, default))
    except ValidationError:
        raise PlainError(ON_OR_OFF.fill(name=name, value=values[name])) from None


def _tile_url(value: str) -> str:
    if value.lower() == "off":
        return ""
    has_gaps = all(gap in value for gap in ("{z}", "{x}", "{y}"))
    if not (has_gaps and value.startswith(("http://", "https://"))):
        raise PlainError(NO_TILE_URL.fill(example=OPENSTREETMAP_TILES))
    return value


def _listed(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, re.split(r"[\s,，;]+", text.lower()))))


def _model(values: Mapping[str, str], guarded: bool = False) -> Endpoint | Path | None:
    if file := values.get("PLAINPLAN_MODEL_FILE"):
        return Path(file).expanduser().absolute()
    provider, address = values.get("PLAINPLAN_PROVIDER", ""), values.get("OPENAI_BASE_URL", "")
    key, router_key = values.get("OPENAI_API_KEY", ""), values.get("OPENROUTER_API_KEY", "")
    if not (provider or address or key or router_key):
        return None
    if not (provider or address or key):
        provider = "openrouter"

    def endpoint(api_key: str) -> Endpoint:
        model = values.get("OPENAI_MODEL", "")
        return endpoint_from(
            base_url=address, api_key=api_key, model=model, provider=provider, guarded=guarded
        )

    if router_key and (routed := endpoint(router_key)).provider == "openrouter":
        return routed
    return endpoint(key)


def _search(values: Mapping[str, str]) -> SearchSettings:
    # A service that was set up was meant to be used, even if the list was not written out.
    ready = (name for name, need in SEARCH_NEEDS.items() if need in values)
    order = _listed(values.get("PLAINPLAN_SEARCH", "")) or (*ready, "ddgs")
    for name in order:
        if name not in SERVICE_NAMES:
            raise PlainError(UNKNOWN_SERVICE.fill(name=name, known=", ".join(SERVICE_NAMES)))
        if name in SEARCH_NEEDS and SEARCH_NEEDS[name] not in values:
            raise PlainError(SERVICE_NEEDS.fill(name=name, setting=SEARCH_NEEDS[name]))
    return SearchSettings(
        order=order,
        searxng_url=values.get("SEARXNG_URL", ""),
        tavily_key=values.get("TAVILY_API_KEY", ""),
        brave_key=values.get("BRAVE_API_KEY", ""),
        bocha_key=values.get("BOCHA_API_KEY", ""),
        contact=values.get("PLAINPLAN_CONTACT", ""),
    )
