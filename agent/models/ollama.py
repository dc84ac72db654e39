"""Ollama cuts a long prompt without saying so. This finds its limit, and what would pass it."""

import json
import logging
import os
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, PositiveInt, ValidationError

from agent.models.connection import Connection
from agent.models.outgoing import prompt_tokens, without_pictures
from agent.models.provider_error import ProviderError

log = logging.getLogger(__name__)

SMALLEST_DEFAULT = 4096
_LIST_SECONDS = 10
_OWN_API = "/../api"  # it stands beside /v1


class _Loaded(BaseModel):
    name: str = ""
    model: str = ""
    context_length: PositiveInt | None = None  # older versions do not say


class _Running(BaseModel):
    models: list[_Loaded]


async def served_context(connection: Connection, model: str, load_seconds: float) -> int | None:
    """Return the context that our requests will get, or None if Ollama does not say.

    Only a loaded model is listed, and another program may have loaded it with a context of its own.
    A request with no prompt loads it as ours would.
    """
    try:
        await connection.fetch(
            f"{_OWN_API}/generate", load_seconds, {"model": model, "stream": False}
        )
    except ProviderError as fault:  # the call that follows meets it too, and gives the advice
        log.info("Ollama did not load the model", extra={"fault": str(fault)})
    try:
        running = _Running.model_validate(await connection.fetch(f"{_OWN_API}/ps", _LIST_SECONDS))
    except (ProviderError, ValidationError) as fault:
        log.info("Ollama did not list its models", extra={"fault": type(fault).__name__})
        return None
    names = {model.lower(), f"{model.lower()}:latest"}
    ours = (one for one in running.models if names & {one.name.lower(), one.model.lower()})
    return next((one.context_length for one in ours), None)


def assumed_context() -> int:
    setting = os.environ.get("OLLAMA_CONTEXT_LENGTH", "").strip()
    return (setting.isdecimal() and int(setting)) or SMALLEST_DEFAULT


def may_be_cut(body: Mapping[str, Any], context: int) -> bool:
    """Many models spend a whole token on each digit, so a table is longer than it looks."""
    digits = sum(map(str.isdigit, json.dumps(without_pictures(body)[0], ensure_ascii=False)))
    return prompt_tokens(body) + digits * 3 // 4 > context - context // 16


def was_cut(tokens_read: int | None, context: int) -> bool:
    """A prompt that was cut fills the context to the brim."""
    return (tokens_read or 0) >= context - context // 64
