"""Whole conversations for the scripted model, playable in every mode."""

from tests.support.script import cite, own_step, plan, search, searching, step, turns

MODES = ["plan-execute", "plan-solve", "react"]
RIVER = "Which river flows through the town of Harrow Light?"


def river_story():
    """Two hops over the world's usual pages."""

    def planner(prompt):
        if "A step is one tool call" in prompt.text:
            return plan(search("s1", "Harrow Light"), search("s2", "{s1} river", after=["s1"]))
        return plan(step("s1", "Harrow Light"), step("s2", "Pellmouth river", after=["s1"]))

    def answer(prompt):
        return f"The river Anner flows through Pellmouth {cite(prompt, 'Pellmouth')}."

    return {
        "planner": planner,
        "link": {"s1": "Pellmouth"},
        "step": turns(lambda prompt: searching(own_step(prompt)), "Found it."),
        "react": turns(searching("Harrow Light"), searching("Pellmouth river"), answer),
        "answer": answer,
    }
