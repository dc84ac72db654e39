"""An engine with the model that Plainplan is set to use, and everything else on loopback."""

import sys
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies

from agent.engine import Engine
from agent.models.endpoint import Endpoint
from agent.runtime.services import NO_MODEL
from agent.settings.layers import owner_values
from agent.settings.typed import parse_settings
from tests.support.offline import keep_to_loopback
from tests.support.web import SmallWeb
from tools.contract import Tool

RESULTS = Path(__file__).parents[1] / "results"


def engine_on(web: SmallWeb, home: Path, tools: Sequence[Tool] = ()) -> Engine:
    on_loopback = {
        "PLAINPLAN_HOME": str(home),
        "DATABASE_URL": "",
        "PLAINPLAN_MCP_SERVERS": "",
        "PLAINPLAN_SEARCH": "searxng",
        "PLAINPLAN_ALLOW_HOSTS": "127.0.0.1",
        **dict.fromkeys(
            ["SEARXNG_URL", "PLAINPLAN_GEOCODER_URL", "PLAINPLAN_WEATHER_URL"], web.url
        ),
    }
    settings = parse_settings(owner_values() | on_loopback)
    if not settings.model:
        sys.exit(NO_MODEL.en)
    keep_to_loopback(*_hosts_of(settings.model))
    return Engine(settings, tools)


def _hosts_of(model: Endpoint | Path) -> list[str]:
    """The model's and the proxies'. A page that the model makes up is not looked for."""
    addresses = [] if isinstance(model, Path) else [model.base_url, *getproxies().values()]
    return [host for address in addresses if (host := urlsplit(address).hostname)]
