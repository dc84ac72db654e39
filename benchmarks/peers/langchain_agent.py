"""LangChain's `create_agent`: one tool-calling loop."""

from langchain.agents import create_agent
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_openai import ChatOpenAI

from benchmarks.peers.contract import PARALLEL_CALLS, Errand
from benchmarks.peers.search import web_search_at

INSTRUCTIONS = "You are a helpful assistant. Look facts up with web_search, then answer briefly."


class LangChainAgent:
    def __init__(self, errand: Errand) -> None:
        self._usage = UsageMetadataCallbackHandler()
        self.model = ChatOpenAI(
            model=errand.model,
            base_url=errand.base_url,
            api_key=errand.api_key,
            max_tokens=errand.max_tokens,
            callbacks=[self._usage],
        )
        tools = [web_search_at(errand.searxng_url)]
        # A turn is two nodes of the graph: the model, then its tools.
        self._config = {"recursion_limit": 2 * errand.max_steps, "max_concurrency": PARALLEL_CALLS}
        self._agent = create_agent(self.model, tools, system_prompt=INSTRUCTIONS)

    def answer(self, question: str) -> str:
        state = self._agent.invoke({"messages": [("user", question)]}, self._config)
        return str(state["messages"][-1].text)

    def tokens(self) -> tuple[int, int]:
        used = self._usage.usage_metadata.values()
        return sum(u["input_tokens"] for u in used), sum(u["output_tokens"] for u in used)
