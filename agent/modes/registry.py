"""Each mode by its name."""

from agent.modes.check import CHECK
from agent.modes.contract import ModeSpec
from agent.modes.planned import PLAN_EXECUTE, PLAN_SOLVE
from agent.modes.react import REACT
from agent.records.events import Mode

MODES: dict[Mode, ModeSpec] = {
    "plan-execute": PLAN_EXECUTE,
    "plan-solve": PLAN_SOLVE,
    "react": REACT,
    "check": CHECK,
}
FOR_QUESTIONS: list[Mode] = ["plan-execute", "plan-solve", "react"]
