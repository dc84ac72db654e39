"""Installed as `plainplan/__init__.py`. The source folders sit beside it, off the import path."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))


def main() -> int:
    from cli.main import main as run

    return run()
