"""The one scripted model: a Chat Completions endpoint whose replies come from a function."""

import json
from dataclasses import dataclass, field

from tests.support.loopback import Loopback, Response, json_response


@dataclass
class Say:
    """A model's turn. `calls` are (tool name, arguments) pairs."""

    text: str = ""
    calls: list[tuple[str, dict]] = field(default_factory=list)
    finish: str | None = None


class Prompt:
    """A request, as the script sees it."""

    def __init__(self, body):
        self.body = body
        self.messages = body["messages"]
        self.text = "\n".join(str(m.get("content") or "") for m in self.messages)
        self.turn = sum(m["role"] == "assistant" for m in self.messages)


def chunk(text, finish=None):
    """One piece of a reply that a script streams at its own pace."""
    choice = {"index": 0, "delta": {"content": text}, "finish_reason": finish}
    return f"data: {json.dumps({'choices': [choice]})}\n\n".encode()


class Dialect:
    """How a provider differs. The plain one refuses nothing and adds nothing."""

    def native(self, incoming):
        """The Response to a request for the provider's own API, beside /v1."""
        return Response("404 page not found", 404, "text/plain")

    def refusal(self, body):
        """The Response that this provider sends for a request it will not take, or None."""

    def message(self, say, body):
        message = {"role": "assistant", "content": say.text or None}
        if say.calls and "tools" not in body:
            actions = [{"tool": name, "arguments": arguments} for name, arguments in say.calls]
            message["content"] = json.dumps({"thought": say.text, "actions": actions})
        elif say.calls:
            message["tool_calls"] = [
                {
                    "index": index,
                    "id": f"call_{len(body['messages'])}_{index}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for index, (name, arguments) in enumerate(say.calls)
            ]
        return message

    def response(self, say, body):
        message = self.message(say, body)
        finish = say.finish or ("tool_calls" if "tool_calls" in message else "stop")
        usage = {
            "prompt_tokens": len(json.dumps(body["messages"], ensure_ascii=False)) // 4,
            "completion_tokens": len(json.dumps(message, ensure_ascii=False)) // 4,
        }
        usage["total_tokens"] = sum(usage.values())
        head = {"id": "scripted", "created": 0, "model": body["model"]}
        if not body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": finish}
            whole = {"object": "chat.completion", "choices": [choice], "usage": usage}
            return json_response(head | whole)
        chunks = [
            {"choices": [{"index": 0, "delta": message, "finish_reason": None}]},
            {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
            {"choices": [], "usage": usage},
        ]
        head["object"] = "chat.completion.chunk"
        lines = [*(json.dumps(head | chunk) for chunk in chunks), "[DONE]"]
        return Response("".join(f"data: {line}\n\n" for line in lines), kind="text/event-stream")


class ModelServer(Loopback):
    """`script(Prompt)` returns text, a dict (sent as JSON text), a Say, or a raw Response."""

    def __init__(self, script, dialect=None):
        super().__init__()
        self.script = script
        self.dialect = dialect or Dialect()
        self.base_url = f"{self.url}/v1"
        self.prompts = []

    def respond(self, incoming):
        if incoming.path.startswith("/api/") and "/v1/" not in incoming.path:
            return self.dialect.native(incoming)
        if incoming.method == "GET":
            return json_response({"object": "list", "data": [{"id": "scripted"}]})
        body = incoming.json
        if refusal := self.dialect.refusal(body):
            return refusal
        prompt = Prompt(body)
        self.prompts.append(prompt)
        match self.script(prompt):
            case Response() as response:
                return response
            case Say() as say:
                return self.dialect.response(say, body)
            case str() as text:
                return self.dialect.response(Say(text), body)
            case value:
                return self.dialect.response(Say(json.dumps(value, ensure_ascii=False)), body)
