"""Trips can be removed from the product. The tests that need them are then skipped."""

from pathlib import Path

import pytest

REMOVED = "tools/trips has been removed"
HAS_TRIPS = (Path(__file__).parents[2] / "tools/trips/ability.py").exists()

needs_trips = pytest.mark.skipif(not HAS_TRIPS, reason=REMOVED)
