"""Plans, modes, models, evidence and storage. Knows nothing of the page."""

import sys
from importlib import import_module

# Released programs import these records from here.
for _old, _new in {
    "asking": "ask",
    "commands": "commands",
    "events": "events",
    "fold": "fold",
    "run": "run",
}.items():
    globals()[_old] = sys.modules[f"agent.{_old}"] = import_module(f"agent.records.{_new}")
