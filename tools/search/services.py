"""From the names in the settings to the services themselves."""

from language.phrase import Phrase
from tools.contract import ToolError
from tools.search.bocha import Bocha
from tools.search.brave import Brave
from tools.search.contract import Service
from tools.search.ddgs import Ddgs
from tools.search.searxng import Searxng
from tools.search.settings import SERVICE_NAMES, SearchSettings
from tools.search.tavily import Tavily
from tools.search.wikipedia import Wikipedia

UNKNOWN_SERVICE = Phrase(
    en="There is no search service called “{name}”. Choose from {names}.",
    zh="没有名为“{name}”的搜索服务。请从 {names} 中选择。",
)


def service_named(name: str, settings: SearchSettings) -> Service:
    match name:
        case "ddgs":
            return Ddgs()
        case "searxng":
            return Searxng(settings.searxng_url, settings.guarded)
        case "tavily":
            return Tavily(settings.tavily_key)
        case "brave":
            return Brave(settings.brave_key)
        case "bocha":
            return Bocha(settings.bocha_key)
        case "wikipedia":
            return Wikipedia(settings.contact)
    raise ToolError(UNKNOWN_SERVICE.fill(name=name, names=", ".join(SERVICE_NAMES)))
