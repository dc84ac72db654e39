"""Sets Plainplan up in .venv, with nothing but Python, and starts it.

python start.py              the web app
python start.py ask "…"      or any other plainplan command
python start.py test         the tests; further arguments go to pytest
python start.py test --quick only those that take no browser, model or database server
python start.py install-ocr  add the reading of scans and photos
python start.py install-browser  try again to set up the browser for pages that scripts fill
python start.py install      only set up, for development
"""

from __future__ import annotations  # an old Python must get as far as hearing that it is too old

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"
OLDEST_PYTHON = (3, 11)
DOWNLOAD_SECONDS = 300
NO_BROWSER = (
    "No browser could be set up, so pages that scripts fill will be named as unread. Install "
    "Chrome or Edge, or check the connection, then run: python start.py install-browser"
)


def run(*command: str | Path, cwd: Path | None = ROOT) -> int:
    with subprocess.Popen(command, cwd=cwd) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue  # the child got it too, and stops in its own good order


def install(extras: str) -> bool:
    """Does nothing if these extras were installed from the same requirements before."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    stamp = ENVIRONMENT / f"installed-{extras}-{hashlib.sha256(wanted).hexdigest()[:12]}"
    if stamp.exists():
        return True
    print("Installing into .venv. The first time takes a few minutes.", file=sys.stderr)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")  # as the command does
    target = f".[{extras}]" if extras else "."
    pip = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--prefer-binary")
    if run(PYTHON, *pip, "--constraint", "requirements.txt", "--editable", target):
        return False
    stamp.touch()
    return True


def install_browser() -> bool:
    """Playwright, and its own Chromium unless it can drive a browser that is installed."""
    if not install("browser"):
        return False
    if not run(PYTHON, "-m", "tools.web.browser"):
        return True
    print("Downloading a browser, for pages that scripts fill.", file=sys.stderr)
    command = (PYTHON, "-m", "playwright", "install", "--only-shell", "chromium")
    try:
        return not subprocess.run(command, timeout=DOWNLOAD_SECONDS, check=False).returncode
    except (subprocess.TimeoutExpired, KeyboardInterrupt):
        return False


def offer_browser() -> None:
    """It is tried once, and the app starts whatever comes of it."""
    if not (tried := ENVIRONMENT / "tried-browser").exists():
        tried.touch()
        if not install_browser():
            print(NO_BROWSER, file=sys.stderr)


def install_test_browser() -> bool:
    """The system's Chromium where there is one or it can be had, and otherwise Playwright's."""
    if any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        return True
    if Path("/etc/debian_version").exists() and os.geteuid() == 0:
        packages = ("chromium", "fonts-noto-cjk")
        if not (run("apt-get", "update", "-qq") or run("apt-get", "install", "-yqq", *packages)):
            return True
    return not run(PYTHON, "-m", "playwright", "install", "chromium")


def main(arguments: list[str]) -> int | str:
    if sys.version_info < OLDEST_PYTHON:
        return "Plainplan needs Python 3.11 or later. Get it from python.org, then try again."
    if sysconfig.get_platform() == "win-arm64":
        return (
            "Some of Plainplan's libraries are not built for Windows on ARM. Get the ordinary "
            "64-bit Python from python.org, which runs on this computer too, then try again."
        )
    if arguments[:1] == ["install-ocr"]:
        return 0 if install("ocr") else "It could not be installed. See the messages above."
    if arguments[:1] == ["install-browser"]:
        return 0 if install_browser() else NO_BROWSER
    if arguments[:1] in (["test"], ["install"]):
        if not (install("local,ocr,test") and ("--quick" in arguments or install_test_browser())):
            return "The tests could not be set up. See the messages above."
        # The tests start hundreds of processes, and each would compile all of the source.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        return (
            run(PYTHON, "-m", "pytest", "-n2", "--dist=worksteal", *arguments[1:])
            if arguments[0] == "test"
            else 0
        )
    # Where the built-in model has no wheel, the app still works with a key.
    if not (install("local") or install("")):
        return "Plainplan could not be installed. Check the connection, then try again."
    offer_browser()
    return run(PROGRAMS / "plainplan", *arguments, cwd=None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
