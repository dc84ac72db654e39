"""The peers' own virtual environment, made on first use and again when the pins change."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
FOLDER = Path(__file__).parents[1] / ".peers"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
INSTALLED = FOLDER / "installed.txt"  # written last, so a broken install is never taken for whole


def peers_python() -> Path:
    if not (INSTALLED.exists() and INSTALLED.read_bytes() == REQUIREMENTS.read_bytes()):
        print(f"Installing the peers in {FOLDER}", file=sys.stderr)
        _install()
    return PYTHON


def _install() -> None:
    if uv := shutil.which("uv"):
        create = [uv, "venv", "--quiet", "--clear", "--python", sys.executable]
        install = [uv, "pip", "install", "--compile-bytecode", "--python", str(PYTHON)]
    else:
        create = [sys.executable, "-m", "venv", "--clear"]
        install = [str(PYTHON), "-m", "pip", "install"]
    subprocess.run([*create, FOLDER], check=True)
    subprocess.run([*install, "--quiet", "--requirement", REQUIREMENTS], check=True)
    shutil.copyfile(REQUIREMENTS, INSTALLED)
