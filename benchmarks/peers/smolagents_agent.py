"""smolagents' `ToolCallingAgent`, with the prompts that it ships."""

from smolagents import LogLevel, OpenAIModel, Tool, ToolCallingAgent, tool

from benchmarks.peers.contract import PARALLEL_CALLS, Errand
from benchmarks.peers.search import web_search_at


class SmolAgent:
    def __init__(self, errand: Errand) -> None:
        limit = {"max_tokens": errand.max_tokens} if errand.max_tokens else {}
        model = OpenAIModel(
            errand.model,
            errand.base_url,
            errand.api_key,
            client_kwargs={"timeout": errand.timeout},
            **limit,
        )
        self._agent = ToolCallingAgent(
            tools=self.tools(errand),
            model=model,
            max_steps=errand.max_steps,
            max_tool_threads=PARALLEL_CALLS,
            verbosity_level=LogLevel.OFF,
        )

    def tools(self, errand: Errand) -> list[Tool]:
        return [tool(web_search_at(errand.searxng_url))]

    def answer(self, question: str) -> str:
        return str(self._agent.run(question))

    def tokens(self) -> tuple[int, int]:
        used = self._agent.monitor.get_total_token_counts()
        return used.input_tokens, used.output_tokens
