from datetime import date

import pytest

from tools.contract import ToolContext
from tools.files.folder import FolderWorkspace
from tools.files.owner_folder import OwnerFolder
from tools.files.tool import file_tools
from tools.files.versions import VersionedWorkspace


@pytest.fixture
def workspace(tmp_path):
    return VersionedWorkspace(
        FolderWorkspace(tmp_path / "private"), FolderWorkspace(tmp_path / "versions")
    )


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def owner(tmp_path, home, workspace):
    return OwnerFolder(home, workspace, FolderWorkspace(tmp_path / "backups"))


@pytest.fixture
def caller():
    """`caller(workspace)` gives a function that calls its tools by name.

    Unless `evidence_tokens` makes room for them, no files are short enough to be shown whole.
    """

    def build(workspace, **limits):
        tools = {tool.name: tool for tool in file_tools(workspace, **limits)}

        async def call(
            name, replies=None, language="en", evidence_tokens=0, can_see=False, **arguments
        ):
            known = {"evidence_tokens": evidence_tokens, "can_see": can_see}
            context = ToolContext(date(2027, 3, 1), language, replies=replies or {}, **known)
            return await tools[name].run(arguments, context)

        return call

    return build


@pytest.fixture
def call(caller, workspace):
    return caller(workspace)
