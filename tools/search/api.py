"""What the search services that answer in JSON have in common."""

import json
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import Any

import httpx2

from tools.search import failures
from tools.search.contract import Hit, Service
from tools.search.failures import SearchError, SearchFailure
from tools.search.settings import SearchSettings
from tools.web.guard import AddressGuard, BlockedAddress
from tools.web.http import REQUEST_FAULTS, TooLarge, read_body

_MAX_REPLY_BYTES = 2_000_000


class JsonService(Service):
    knows_dates = True
    is_trusted = True  # no visitor chose its address

    def __init__(self, settings: SearchSettings) -> None:
        self.settings = settings

    def heed(self, response: httpx2.Response) -> None:
        """Learn what there is to learn from a reply's headers."""

    @asynccontextmanager
    async def reply(
        self, method: str, url: str, refusals: Mapping[int, SearchFailure], **request: Any
    ) -> AsyncIterator[Any]:
        """Yield the reply's JSON. If the block trips over its shape, the service is at fault.

        `refusals` says what this service means by a status.
        """
        guard = AddressGuard([httpx2.URL(url).host] if self.is_trusted else ())
        try:
            async with (
                guard.client(timeout=None) as client,  # the chain keeps the time
                client.stream(method, url, **request) as response,
            ):
                self.heed(response)
                if not response.is_success:
                    status = response.status_code
                    usual = failures.BLOCKED if status in (403, 429) else failures.BROKEN
                    raise SearchError(refusals.get(status, usual))
                body = await read_body(response, _MAX_REPLY_BYTES)
        except BlockedAddress as error:
            raise SearchError(failures.PRIVATE_ADDRESS) from error
        except TooLarge as error:
            raise SearchError(failures.BROKEN) from error
        except REQUEST_FAULTS as error:
            raise SearchError(failures.UNREACHABLE) from error
        try:
            yield json.loads(body)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise SearchError(failures.BROKEN) from error


def hits(results: Iterable[Mapping[str, object]], *fields: str) -> list[Hit]:
    """`fields` name a result's address, title, snippet and date."""
    return [Hit.of(*map(result.get, fields)) for result in results]


def usable_key(typed: str) -> str:
    """The key, fit for a header. httpx would quote an unfit one in its error."""
    key = typed.strip().strip("\"'“”")
    if not key:
        raise SearchError(failures.NO_KEY)
    if not all("!" <= character <= "~" for character in key):
        raise SearchError(failures.WRONG_KEY)
    return key
