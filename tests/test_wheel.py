"""Installed, Plainplan takes one name, and works beside modules that are named like its folders."""

import ast
import json
import re
import runpy
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import docx
import pytest
from playwright.sync_api import expect

from agent.models.builtin import builtin_available
from tests.support.app import App, Person
from tests.support.chromium import chromium
from tests.support.script import plan, step
from tests.support.stories import RIVER, river_story
from tests.support.tiny_model import tiny_model
from tests.support.world import PAGES, ROOT

FOLDERS = [path.parent.name for path in ROOT.glob("*/__init__.py")]
OWN_IMPORTS = "import agent, cli, language, tools, ui"
OUR_IMPORTS = "from plainplan import *"

PROGRAM = """
import logging, pathlib, sys
path = list(sys.path)
{first}
{second}
from plainplan.agent.runtime.logs import log_to

log_to(logging.StreamHandler(sys.stderr))
with Engine(load_settings()) as engine:
    account = engine.account()
    ask = Ask(sys.argv[1], paths=[pathlib.Path("fares.docx")], allow_web=True)
    print(account.wait(account.start(ask)).answer)
logging.getLogger("tools").error("the program's secret")
{first}
{second}
assert all(module.IS_THE_PROGRAMS for module in (agent, cli, language, tools, ui))
assert sys.path == path
"""


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def build(source, target, folder):
    run(sys.executable, "-m", "hatchling", "build", "-t", target, "-d", folder, cwd=source)
    [built] = folder.iterdir()
    return built


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the sdist, which must therefore hold all that it takes."""
    unpacked = tmp_path_factory.mktemp("source")
    with tarfile.open(build(ROOT, "sdist", tmp_path_factory.mktemp("sdist"))) as sdist:
        sdist.extractall(unpacked, filter="data")
    return build(next(unpacked.iterdir()), "wheel", tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def python(wheel, tmp_path_factory):
    """Of an environment of its own, which borrows only the dependencies from this one."""
    venv.create(folder := tmp_path_factory.mktemp("env"))
    python = folder / "bin/python"
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-deps", "--no-index", wheel)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return python


@pytest.fixture
def beside(world, tmp_path):
    """Gives the options for a process that starts in a program's folder."""
    (folder := tmp_path / "program").mkdir()
    (folder / "ui").mkdir()
    for name in ("agent.py", "app.py", "cli.py", "language.py", "tools.py", "ui/__init__.py"):
        (folder / name).write_text("IS_THE_PROGRAMS = True")
    return lambda: {"cwd": folder, "env": world.environment() | {"PYTHONPATH": ""}}


def test_the_wheel_has_one_top_level_name_whatever_it_is_built_from(wheel, tmp_path):
    files = contents(wheel)
    assert {re.split("[/-]", name)[0] for name in files} == {"plainplan"}
    assert contents(build(ROOT, "wheel", tmp_path)) == files


def test_an_editable_install_holds_no_copy_that_could_go_stale(tmp_path):
    files = contents(build(ROOT, "wheel:editable", tmp_path))
    [installed] = [name for name in files if ".dist-info/" not in name]
    assert Path(files[installed].decode().strip()) == ROOT


def checkout_names(source):
    """Return the imports and strings that work only in a checkout. Stricter than the build hook."""
    top = "|".join([*FOLDERS, "app", "pages"])
    below = "|".join(rf"{f}\.{path.stem}" for f in FOLDERS for path in (ROOT / f).iterdir())
    commands = rf"from ({top}) import|(import|-m) ({top})\b"
    mention = re.compile(rf"(?<![\w./])(({below})\b|{commands})|^({top})\.$")
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    found = []
    for node in nodes:
        match node:
            case ast.Import(names=aliases):
                found += [a.name for a in aliases if re.match(rf"({top})\b", a.name)]
            case ast.ImportFrom(module=name, level=0) if re.match(rf"({top})\b", name):
                found.append(name)
            case ast.Constant(value=str(text)) if node not in docstrings and mention.search(text):
                found.append(text)
    return found


def test_no_file_of_the_wheel_names_a_module_as_the_checkout_does(wheel):
    """If this fails, write the name as a string of its own, or take it from `__package__`."""
    sources = {name: source for name, source in contents(wheel).items() if name.endswith(".py")}
    assert "plainplan/app.py" in sources
    assert {name: found for name in sources if (found := checkout_names(sources[name]))} == {}


def rewritten(source):
    hook = runpy.run_path(str(ROOT / ".ci/hatch_build.py"))
    return hook["rewritten"](source.encode(), {"cli", "tools", "tools.contract"}).decode()


@pytest.mark.parametrize(
    "marked",  # with @ where the package's name belongs
    [
        "from @tools.contract import (\r\n    tool,\r\n)\r\nfrom @tools import contract",
        "def f():\n    '''tools.contract'''\n    x = '崀山'; from @cli import main",
        "import @tools.contract as contract",
        "SLOW = ('@tools.contract', 'toolsmith.contract', '@tools.contract:tool')",
        "importlib.import_module('@tools'), import_module(f'@tools.{name}')",
        "logging.getLogger('@tools').info('tools')",
        "Popen([python, '-m', '@cli', 'tools'])",
        "from .tools import x; from toolsmith import y; import os",
        "body['tools'], open('tools.py'), f'{count} tools.'",
    ],
)
def test_the_hook_moves_the_names_of_modules_and_nothing_else(marked):
    assert rewritten(marked.replace("@", "")) == marked.replace("@", "plainplan.")


def test_a_plain_import_still_binds_its_name(python, beside):
    code = rewritten("import os, tools.contract\nprint(os.__name__, tools.contract.__name__)")
    assert run(python, "-c", code, **beside()).stdout == "os plainplan.tools.contract\n"


@pytest.mark.parametrize(
    "source",
    [
        "Popen([python, '-c', 'from tools.contract import tool'])",
        "Popen(f'{python} -m cli', shell=True)",
        "name = 'tools.' + name",
        "import app",
    ],
)
def test_what_the_hook_cannot_move_is_noticed(source):
    assert checkout_names(rewritten(source))


@pytest.mark.parametrize("order", [(OWN_IMPORTS, OUR_IMPORTS), (OUR_IMPORTS, OWN_IMPORTS)])
def test_a_program_keeps_its_own_modules_and_reads_a_page_and_a_file(order, python, world, beside):
    options, address, document = beside(), world.web.address(PAGES[1]), docx.Document()
    document.add_paragraph("The ferry costs 23 euros.")
    document.save(options["cwd"] / "fares.docx")
    (options["cwd"] / "main.py").write_text(PROGRAM.format(first=order[0], second=order[1]))
    page = step("s1", "Page", "read_page", url=address)
    world.script(planner=plan(page, step("s2", "File", "read_file", path="fares.docx")))

    result = run(python, "main.py", f"What do {address} and my file say?", **options)
    assert result.stdout.startswith("Here is the answer.")
    assert "river Anner" in world.last_prompt.text
    assert "23 euros" in world.last_prompt.text
    loggers = [json.loads(line)["logger"] for line in result.stderr.splitlines()]
    assert any(name.startswith("plainplan.agent.") for name in loggers)
    assert "tools" in loggers
    assert "secret" not in result.stderr


def test_the_command_answers_and_serves_in_a_programs_folder(python, world, beside):
    options = {"program": [python.with_name("plainplan")], **beside()}
    world.script(**river_story())
    assert "river Anner" in world.command("ask", RIVER, **options).stdout
    with chromium() as browser:
        user = Person(browser, App(world, **options)).visit()
        user.click("Write Vitest tests")
        user.sees("js-utils/arrays.js")
        expect(user.answers).to_contain_text("river Anner")
        expect(user.page.get_by_test_id("stSidebarNav")).to_have_count(0)  # the config came along
        user.visit("/how_it_works").sees("Plan and revise")


@pytest.mark.skipif(not builtin_available(), reason="the 'local' extra is absent")
def test_the_built_in_model_starts_in_a_programs_folder(python, world, beside):
    world.set(OPENAI_BASE_URL=None, PLAINPLAN_MODEL_FILE=tiny_model())
    result = world.command("doctor", program=[python, "-m", "plainplan.cli"], **beside())
    assert result.returncode == 0, result.stdout
