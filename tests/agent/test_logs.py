import json
import logging

from agent.runtime.logs import JsonLines
from tests.support.script import plan, step
from tools.contract import Observation, tool


def test_logs_are_json_with_the_runs_id_and_none_of_its_words(world, caplog):
    @tool(en="Breaking", zh="出错")
    async def brittle(words: str) -> Observation:
        """Breaks."""
        raise ValueError(words)

    caplog.set_level(logging.DEBUG)
    world.script(planner=plan(step("s1", "Break", "brittle", words="my diagnosis")))
    run = world.engine(brittle).ask("What does my diagnosis mean?")
    lines = [JsonLines().format(record) for record in caplog.records]
    assert not any("diagnosis" in line or world.values["OPENAI_API_KEY"] in line for line in lines)
    [fault] = [line for line in map(json.loads, lines) if line["level"] == "error"]
    assert (fault["run"], fault["error"]) == (run.id, "ValueError")
