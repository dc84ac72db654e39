"""Public data sets that are kept beside the project, never in it."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("PLAINPLAN_TEST_DATA", ROOT.parent / "shared" / "data"))


def dataset(name):
    """The data set's folder. Skips the test where it is absent."""
    if not (DATA / name).is_dir():
        pytest.skip(f"the '{name}' data set is absent; PLAINPLAN_TEST_DATA names its parent folder")
    return DATA / name


def rows(file):
    return [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line]
