"""The tool that opens an earlier turn, for which a prompt had no room."""

from agent.records.run import Run
from language.phrase import Phrase
from tools.ability import Ability
from tools.contract import Observation, ToolError, tool

NO_SUCH_TURN = Phrase(
    en="There is no earlier question {number}. They go from 1 to {count}.",
    zh="没有第 {number} 个问题。之前的问题是第 1 到第 {count} 个。",
)


def earlier_turns(run: Run) -> list[Ability]:
    """The first and the last answer are in every prompt, so it takes three to need the tool."""
    exchanges = run.recalled.exchanges if run.recalled else []

    @tool(en="Looking back at question {number}", zh="回看第 {number} 个问题", read_only=True)
    async def read_earlier(number: int) -> Observation:
        """Read an earlier question of this conversation and your whole answer. The first is 1."""
        if not 0 < number <= len(exchanges):
            raise ToolError(NO_SUCH_TURN.fill(number=number, count=len(exchanges)))
        turn = exchanges[number - 1]
        said = [f"Question {number}: {turn.goal}", *turn.asked, *turn.added]
        return Observation(text="\n".join([*said, f"Your answer: {turn.answer}"]))

    ability = Ability("history", "earlier turns of this conversation", [read_earlier], always=True)
    return [ability] if len(exchanges) > 2 else []
