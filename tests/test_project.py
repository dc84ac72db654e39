"""The layout, the pins and the launcher."""

import ast
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import start
from agent.settings.limits import Hosting, Limits
from tests.support.world import ROOT


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr


def test_imports_point_one_way():
    run(Path(sys.executable).with_name("lint-imports"), "--no-cache", cwd=ROOT)


def test_requirements_pin_every_dependency_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pinned = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all([clause.operator for clause in pin.specifier] == ["=="] for pin in pinned)
    versions = defaultdict(list)  # a package may have one for each system
    for pin in pinned:
        versions[canonicalize_name(pin.name)].append(next(iter(pin.specifier)).version)
    for wanted in map(Requirement, project["dependencies"]):
        assert any(wanted.specifier.filter(versions[canonicalize_name(wanted.name)])), wanted
    assert "xllamacpp" not in versions


def test_the_launcher_can_be_loaded_by_an_old_python():
    module = ast.parse((ROOT / "start.py").read_text("utf-8"), feature_version=(3, 8))
    assert ast.unparse(module.body[1]) == "from __future__ import annotations"


@pytest.mark.parametrize(
    ("version", "platform", "advice"),
    [((3, 9, 6), "macosx-14-arm64", "3.11 or later"), ((3, 13), "win-arm64", "64-bit Python")],
)
def test_the_launcher_names_the_python_that_it_needs(version, platform, advice, monkeypatch):
    monkeypatch.setattr(start, "install", lambda _: pytest.fail("it went on to install"))
    monkeypatch.setattr(start, "sys", SimpleNamespace(version_info=version))
    monkeypatch.setattr(start, "sysconfig", SimpleNamespace(get_platform=lambda: platform))
    assert advice in start.main([])


def test_every_setting_is_in_the_manual():
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "agent/settings").glob("*.py"))
    names = set(re.findall(r'"([A-Z]+_[A-Z_]+)"', sources))
    names |= {*Limits.setting_names().values(), *Hosting.setting_names().values()}
    manual = (ROOT / "docs/settings.md").read_text("utf-8")
    assert [name for name in sorted(names) if f"`{name}`" not in manual] == []
