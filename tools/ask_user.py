"""Asking the user for a fact."""

from language.phrase import Phrase
from tools.contract import Observation, Outcome, Question, ToolContext, tool


@tool(en="Asking you: {question}", zh="向你提问：{question}")
async def ask_user(
    question: str, context: ToolContext, choices: list[str] | None = None
) -> Outcome:
    """Ask one short question, with choices if they fit.

    Only for a needed fact that the user alone knows.
    """
    options = tuple(dict.fromkeys(choices or ()))[:6]
    asked = Question(text=Phrase.verbatim(question), kind="fact", choices=options)
    if asked not in context.replies:
        return asked
    return Observation(text=f"Asked “{question}”, the user replied: {context.replies[asked]}")
