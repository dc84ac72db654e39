"""Starts the web app for its owner: on loopback, with the owner's mode switched on."""

import os
import sys
from pathlib import Path

APP = Path(__file__).parents[1] / "app.py"


def serve(port: int | None, open_browser: bool) -> int:
    from streamlit.web import cli

    os.environ["PLAINPLAN_OWNER"] = "1"
    has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    flags = ["--server.address=127.0.0.1", f"--server.headless={not (open_browser and has_screen)}"]
    if port is not None:
        flags.append(f"--server.port={port}")
    cli.main(["run", str(APP), *flags], "plainplan", standalone_mode=False)
    return 0
