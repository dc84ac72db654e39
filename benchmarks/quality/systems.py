"""The systems that are compared. All get the same model, search and time limit."""

import time
from pathlib import Path
from typing import Any, NamedTuple

import openai

from agent.engine import Engine
from agent.models.builtin import server_for
from agent.models.endpoint import Endpoint
from benchmarks.peers.client import ask_peer
from tests.support.web import SmallWeb

SYSTEMS = ["plan-execute", "one-search", "smolagents", "plan-solve", "react"]
REPLY_TOKENS = 400


class Attempt(NamedTuple):
    answer: str
    status: str
    seconds: float
    input_tokens: int
    output_tokens: int
    run_id: str = ""


def attempt(system: Any, question: str, engine: Engine, web: SmallWeb) -> Attempt:
    model = engine.settings.model
    endpoint = server_for(model).endpoint if isinstance(model, Path) else model
    assert endpoint
    if system == "one-search":
        return _one_search(question, endpoint, web)
    if system == "smolagents":
        return _smolagents(question, endpoint, web, engine)
    run = engine.ask(question, system)
    # Passages shown for want of an answer might hold the right words by luck.
    answer = run.result.text if run.result and not run.result.is_salvage else ""
    usage = run.usage
    return Attempt(answer, run.status, run.seconds, usage.input_tokens, usage.output_tokens, run.id)


def _one_search(question: str, endpoint: Endpoint, web: SmallWeb) -> Attempt:
    """The question is the query. Like the others, it gets three pages and the rest as snippets."""
    began = time.monotonic()
    results = "\n\n".join(
        f"{page.title}\n{page.text if place < 3 else page.text[:160]}"
        for place, page in enumerate(web.search(question))
    )
    messages: Any = [
        {"role": "system", "content": "Answer the question briefly, from the search results."},
        {"role": "user", "content": f"{results}\n\nQuestion: {question}"},
    ]
    with openai.OpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key or "none") as client:
        reply = client.chat.completions.create(
            model=endpoint.model, messages=messages, max_tokens=REPLY_TOKENS, temperature=0.2
        )
    assert reply.usage
    tokens = reply.usage.prompt_tokens, reply.usage.completion_tokens
    text = reply.choices[0].message.content or ""
    return Attempt(text, "answered", time.monotonic() - began, *tokens)


def _smolagents(question: str, endpoint: Endpoint, web: SmallWeb, engine: Engine) -> Attempt:
    limits = engine.settings.limits
    result = ask_peer(
        "smolagents",
        question,
        base_url=endpoint.base_url,
        api_key=endpoint.api_key or "none",
        model=endpoint.model,
        searxng_url=web.url,
        max_steps=limits.max_turns,
        timeout=limits.max_seconds,
        max_tokens=REPLY_TOKENS,
    )
    status = "failed" if result.error else "answered"
    return Attempt(result.answer, status, result.seconds, result.input_tokens, result.output_tokens)
