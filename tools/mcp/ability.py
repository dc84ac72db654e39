"""The tools of the user's MCP servers, as the engine is handed them."""

from language.phrase import Phrase
from tools.ability import Ability
from tools.mcp.connections import McpConnections


async def mcp_ability(connections: McpConnections) -> tuple[Ability, list[Phrase]]:
    """Return the ability, and a sentence for each server that does not answer."""
    tools, missing = await connections.tools()
    label = Phrase(en="your connected services", zh="你连接的服务")
    return Ability("mcp", "the user's own connected services", tools, label=label), missing
