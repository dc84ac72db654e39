"""The real app in a process of its own, and a person using it in Chromium."""

import socket
import subprocess
import sys
from contextlib import suppress

import psutil
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.forking import CAN_FORK, fork
from tests.support.world import ROOT, eventually

expect.set_options(timeout=30_000)

DESKTOP, PHONE = {"width": 1200, "height": 1500}, {"width": 390, "height": 844}
MODE_NAMES = {
    "en": {"plan-execute": "Plan and revise", "plan-solve": "Plan once", "react": "Step by step"},
    "zh": {"plan-execute": "边做边改计划", "plan-solve": "一次定好计划", "react": "走一步看一步"},
}

# Without a graphics card, spinners and shimmers take a whole core from the app. Nor does anything
# fade while the page is redrawn, which axe would take for poor contrast.
STILL = """addEventListener("DOMContentLoaded", () => document.head.insertAdjacentHTML(
  "beforeend", `<style>
    *, ::before { animation-duration: 0s !important; transition: none !important }
    [data-stale=true], [data-stale=true] summary { opacity: 1 !important }
  </style>`
))"""

# Streamlit says that its script is running only once the server has said so, however late that is.
# So the page also counts as busy just after an input, and from a request until its first reply.
WATCH = """{
  let asking = false, busyUntil = 0
  const busyFor = milliseconds => busyUntil = performance.now() + milliseconds
  for (const type of ["click", "keydown", "input", "focusout"])
    addEventListener(type, () => asking || busyFor(120), true)
  const send = WebSocket.prototype.send
  WebSocket.prototype.send = function (data) {
    asking = true
    busyFor(3000)  // a fragment that has just gone gets no reply
    this.addEventListener("message", () => { asking = false; busyFor(60) }, { once: true })
    send.call(this, data)
  }
  window.isSettled = () => busyUntil && performance.now() > busyUntil
    && document.querySelector("[data-test-script-state=notRunning]")
}"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class App:
    """Started by the launcher for its owner or, if `shared`, as a host would start it.

    One that is `forked` starts sooner. Its imports, and so its memory, are not a user's.
    """

    def __init__(self, world, shared=False, forked=False, port=None, **options):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        world.home.mkdir(parents=True, exist_ok=True)
        self.log = world.home.parent / f"app-{self.port}.log"
        module, arguments = "cli", ["--port", str(self.port), "--no-browser"]
        if shared:
            where = ["--server.address=127.0.0.1", f"--server.port={self.port}"]
            module = "streamlit"
            arguments = ["run", str(ROOT / "app.py"), *where, "--server.headless=true"]
        with self.log.open("a") as log:
            if forked and CAN_FORK:
                started = fork(world, module, arguments, self.log)
            else:
                options = {"program": (sys.executable, "-m", module), **options}
                started = world.spawn(*arguments, stdout=log, stderr=subprocess.STDOUT, **options)
        self.process = psutil.Process(started.pid)
        eventually(self._is_listening, 200)

    def kill(self):
        self.process.kill()
        eventually(lambda: not (self._is_alive() or self._is_open()))

    def _is_alive(self):
        with suppress(psutil.NoSuchProcess):
            return self.process.status() != psutil.STATUS_ZOMBIE
        return False

    def _is_open(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def _is_listening(self):
        assert self._is_alive(), self.log.read_text()
        return self._is_open()


class Person:
    def __init__(self, browser, app, language="en", viewport=DESKTOP, **options):
        self.app, self.language = app, language
        locale = {"en": "en-GB", "zh": "zh-CN"}[language]
        self.context = browser.new_context(locale=locale, viewport=viewport, **options)
        self.context.set_default_timeout(30_000)
        self.context.add_init_script(STILL)
        self.context.add_init_script(WATCH)
        self.page = self.context.new_page()
        self.requested = []
        self.page.on("request", lambda request: self.requested.append(request.url))

    def visit(self, path="/"):
        self.page.goto(path if path.startswith("http") else self.app.url + path)
        return self

    def go(self, name):
        """Follow a link of the menu, which takes a fraction of the work of loading a page."""
        link = self.page.get_by_test_id("stSidebar").get_by_role("link", name=name)
        link.wait_for()
        self.settle()
        link.click()
        self.settle()
        return self

    @property
    def main(self):
        return self.page.get_by_test_id("stMainBlockContainer")

    @property
    def box(self):
        return self.page.get_by_test_id("stChatInputTextArea")

    @property
    def answers(self):
        """Finished ones: a draft has no footer yet."""
        return self.page.locator('[class*="st-key-reply"]:has([class*="st-key-export"]) .answer')

    def settle(self):
        """Wait until the script has run to its end, so that no click lands on a stale widget."""
        self.page.wait_for_function("Boolean(isSettled())", polling=20)

    def say(self, text):
        self.box.wait_for()
        self.settle()
        self.box.fill(text)
        # Enter does nothing while a file is on its way.
        expect(self.page.get_by_test_id("stChatInputSubmitButton")).to_be_enabled()
        self.box.press("Enter")

    def attach(self, *files):
        self.page.get_by_test_id("stChatInput").locator("input[type=file]").set_input_files(files)
        self.page.get_by_test_id("stFileChip").first.wait_for()

    def button(self, name):
        return self.page.get_by_role("button", name=name).locator("visible=true")

    def click(self, name):
        self.button(name).last.wait_for()
        self.settle()
        self.button(name).last.click()
        self.settle()

    def fill(self, label, text):
        field = self.page.get_by_label(label, exact=True).locator("visible=true")
        field.wait_for()
        self.settle()
        field.fill(text)
        field.blur()
        self.settle()

    def pick(self, label, option):
        self.settle()
        self.page.get_by_role("combobox", name=label).first.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def choose_mode(self, mode):
        names = MODE_NAMES[self.language]
        self._unfold("modes")
        self.page.get_by_role("radiogroup").get_by_text(names[mode], exact=True).click()
        expect(self.button(names[mode])).to_be_visible()
        self.page.keyboard.press("Escape")

    def open_options(self):
        self._unfold("options")

    def _unfold(self, key):
        button = self.page.locator(f".st-key-{key} button").locator("visible=true")
        button.wait_for()
        self.settle()
        button.click()

    def switch(self, name):
        """Flip one of the switches that are folded beside the mode."""
        self.open_options()
        self.page.get_by_test_id("stPopoverBody").get_by_text(name, exact=True).click()
        self.settle()
        self.page.keyboard.press("Escape")

    def is_accessible(self):
        """Fail on whatever axe finds against WCAG 2.2 AA, or if the page scrolls sideways."""
        self.settle()
        tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
        found = Axe().run(self.page, options={"runOnly": tags, "resultTypes": ["violations"]})
        faults = [
            f"{rule['id']}: {node['html'][:200]} {node['failureSummary']}"
            for rule in found.response["violations"]
            for node in rule["nodes"]
        ]
        assert not faults, "\n".join(faults)
        assert self.page.locator("#stMain").evaluate("main => main.scrollWidth <= main.clientWidth")

    def expander(self, label):
        summary = self.page.locator("> summary", has_text=label)
        return self.page.locator("details").filter(has=summary).last

    def open(self, label):
        expander = self.expander(label)
        expander.wait_for()
        self.settle()
        if expander.get_attribute("open") is None:
            expander.locator("> summary").click()
        return expander

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def download(self, name):
        with self.page.expect_download() as download:
            self.click(name)
        return download.value.path().read_bytes()
