from agent.account import Ask
from agent.records import commands as c
from tests.support.script import plan
from tests.support.world import eventually


def test_runs_beyond_the_limit_take_turns_by_person_and_show_their_place(world):
    world.set(PLAINPLAN_MAX_RUNS_AT_ONCE=1)
    first = world.gate()
    world.script(planner=first.before(plan()))
    engine = world.engine()
    runs = {}

    def place(goal):
        told = [
            e.reason.en
            for e in engine.account(goal[0]).run(runs[goal]).events
            if e.type == "delayed"
        ]
        return told and told[-1].split("number ")[1][0]

    for goal in ("a1", "a2", "a3", "b1", "c1"):
        runs[goal] = engine.account(goal[0]).start(Ask(goal))
        first.await_arrival() if goal == "a1" else eventually(lambda: place(goal))  # noqa: B023
    eventually(lambda: [place(goal) for goal in ("b1", "c1", "a2", "a3")] == ["1", "2", "3", "4"])
    engine.account("c").send(runs["c1"], c.Stop())
    eventually(lambda: place("a2") == "2")
    first.open()
    assert engine.account("a").wait(runs["a3"]).status == "answered"
    served = [prompt.text.rpartition("Question: ")[2] for prompt in world.prompts("planner")]
    assert served == ["a1", "b1", "a2", "a3"]
