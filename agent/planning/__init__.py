"""Makes the first plan, revises it, and applies the user's edits."""

import sys

from agent.records import plan

sys.modules["agent.planning.plan"] = plan  # where released programs import PlanStep from
