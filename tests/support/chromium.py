"""Chromium for tests, unable to reach anything but loopback."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# The shell comes first: a whole browser spends two seconds on each new window.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def installed_chromium():
    """The system's browser, or None to use Playwright's own."""
    found = map(shutil.which, NAMES)
    return os.environ.get("PLAINPLAN_TEST_CHROMIUM") or next(filter(None, found), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_chromium(), args=FLAGS)
        yield browser
        browser.close()
