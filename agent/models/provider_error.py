"""What went wrong with one request, in the provider's own terms."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal

Cause = Literal[
    "refused",  # the provider sent an error
    "unreachable",
    "stalled",
    "dropped",  # the connection ended before the reply did
    "garbled",  # what came is not a chat completion
]
_LONGEST_READ = 4000  # characters
_DURATION = re.compile(r"\d{1,9}(\.\d+)?")


@dataclass
class ProviderError(Exception):
    cause: Cause
    status: int = 0
    code: str = ""
    message: str = ""  # may repeat the key, so it is never shown as it is
    param: str = ""
    retry_after: float | None = None
    daily_requests: str = ""  # the size of the quota that ran out, where it is given

    def mentions(self, pattern: str) -> re.Match[str] | None:
        """Search a line that holds the status, the code, the parameter and the message."""
        line = f"{self.status} {self.code} {self.param} {self.message}"[:_LONGEST_READ]
        return re.search(pattern, line, re.IGNORECASE | re.DOTALL)

    def __repr__(self) -> str:
        return f"ProviderError({self.cause}, {self.status})"

    __str__ = __repr__


def refusal(
    body: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> ProviderError:
    """Read an error body. One that comes inside a 200 carries its true status, or counts as 500."""
    if isinstance(body, list) and body:
        body = body[0]
    error = (body.get("error") or body) if isinstance(body, dict) else body
    if not isinstance(error, dict):
        error = {"message": error}
    if status == 200:
        stated = (str(error.get(name)) for name in ("status_code", "code", "status"))
        usual = 400 if error.get("type") == "invalid_request_error" else 500
        status = next((int(code) for code in stated if code in map(str, range(400, 600))), usual)
    metadata = error.get("metadata")
    upstream = metadata.get("raw") if isinstance(metadata, dict) else None
    parts = (error.get("message") or error.get("detail"), upstream)
    message = ": ".join(p if isinstance(p, str) else json.dumps(p) for p in parts if p)
    code = str(error.get("code") or error.get("type") or "")
    param = str(error.get("param") or "")
    # Gemini's details name the quota that ran out, and the wait.
    details = _objects(error.get("details"))
    quotas = [quota for detail in details for quota in _objects(detail.get("violations"))]
    sizes = {str(quota.get("quotaId", "")): str(quota.get("quotaValue", "")) for quota in quotas}
    daily = next((n for name, n in sizes.items() if "RequestsPerDay" in name and n.isdecimal()), "")
    delays = (str(detail.get("retryDelay")).removesuffix("s") for detail in details)
    wait = next(map(float, filter(_DURATION.fullmatch, delays)), _retry_after(headers or {}))
    code = " ".join([code, *sizes])
    return ProviderError("refused", status, code, message[:_LONGEST_READ], param, wait, daily)


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, seconds in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if _DURATION.fullmatch(headers.get(name, "")):
            return float(headers[name]) * seconds
    try:
        moment = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    return max(0.0, moment.timestamp() - time.time())
