"""Moves the source below `plainplan` when a wheel is built, so that it takes one top-level name.

A checkout imports `tools.contract`; the wheel's copy of the same file imports
`plainplan.tools.contract`. Lines keep their numbers, so a logged fault points into the checkout.
"""

import ast
from collections.abc import Collection, Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "plainplan"
_TAKE_A_MODULE = {"__import__", "import_module", "find_spec", "getLogger", "run_module"}


class BelowOnePackage(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._staging = TemporaryDirectory()
        if version == "editable":  # it runs the checkout itself
            return
        files = {
            Path(file.relative_path): Path(file.path)
            for file in self.build_config.builder.recurse_included_files()
            if file.path.endswith(".py")
        }
        packages = {path.parts[0] for path in files if path.name == "__init__.py"}
        modules = packages | {
            ".".join(path.with_suffix("").parts).removesuffix(".__init__")
            for path in files
            if path.parts[0] in packages
        }
        files[Path("__init__.py")] = Path(self.root, f"{PACKAGE}.py")
        contents = {path: rewritten(file.read_bytes(), modules) for path, file in files.items()}
        contents[Path("py.typed")] = b""
        for path, content in contents.items():
            staged = self._staging.name / path
            staged.parent.mkdir(parents=True, exist_ok=True)
            staged.write_bytes(content)
            build_data["force_include"][str(staged)] = str(path)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._staging.cleanup()


def rewritten(source: bytes, modules: Collection[str]) -> bytes:
    """Return the source with `plainplan.` before each import or string that names such a module."""
    line_starts = [0, *accumulate(map(len, source.splitlines(keepends=True)))]
    edits = {
        line_starts[node.lineno - 1] + node.col_offset: (node, old, new)
        for node, old, new in _edits(ast.parse(source), modules)
    }
    for start, (node, old, new) in sorted(edits.items(), reverse=True):
        end = line_starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        edited = source[start:end].replace(old.encode(), new.encode(), 1)
        source = source[:start] + edited + source[end:]
    return source


def _edits(
    tree: ast.AST, modules: Collection[str]
) -> Iterator[tuple[ast.stmt | ast.expr, str, str]]:
    """Yield each node to change, with the text in it to replace and what takes its place."""
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(module=str(name), level=0) if _top(name) in modules:
                yield node, f" {name}", f" {PACKAGE}.{name}"
            case ast.Import(names=aliases) if any(_top(a.name) in modules for a in aliases):
                yield node, ast.unparse(node), "; ".join(_import(a, modules) for a in aliases)
        for string, name in _module_names(node, modules):
            yield string, name, f"{PACKAGE}.{name}"


def _import(alias: ast.alias, modules: Collection[str]) -> str:
    """Return statements that bind the same name as importing the alias does in a checkout."""
    if _top(alias.name) not in modules:
        return f"import {ast.unparse(alias)}"
    moved = f"import {PACKAGE}.{ast.unparse(alias)}"
    return moved if alias.asname else f"{moved}; from {PACKAGE} import {_top(alias.name)}"


def _module_names(node: ast.AST, modules: Collection[str]) -> Iterator[tuple[ast.expr, str]]:
    """Yield the strings among a node's children that name a module, each with its first part.

    "tools.mcp" names one wherever it stands. "tools" is also a word, so it needs a telling place.
    """
    if isinstance(node, ast.JoinedStr | ast.Expr):  # the middle of a text, or a docstring
        return
    for before, child in pairwise([None, *ast.iter_child_nodes(node)]):
        match child:
            case (
                ast.Constant(value=str(text))
                | ast.JoinedStr(values=[ast.Constant(value=str(text)), *_])
            ) if _top(text) in modules:
                parts = text.partition(":")[0].split(".")
                is_dotted = len(parts) > 1 and ".".join(parts[:2]) in modules
                if is_dotted or _expects_a_module(node, before):
                    yield child, parts[0]


def _expects_a_module(parent: ast.AST, before: ast.AST | None) -> bool:
    """Whether what follows `before` is the value of `-m`, or is handed to the import system."""
    if isinstance(parent, ast.Call) and before is parent.func:
        return ast.unparse(parent.func).rpartition(".")[2] in _TAKE_A_MODULE
    return isinstance(before, ast.Constant) and before.value == "-m"


def _top(name: str) -> str:
    return name.partition(".")[0]
