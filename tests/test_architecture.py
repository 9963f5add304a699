"""Imports point one way, and a plain start loads no heavy library."""

import ast
import re
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from processes import sdb

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "semantic_db"
HEAVY = {"numpy", "lark", "prompt_toolkit"}

# Lowest first. Each may import only those before it.
LAYERS = [
    *("version", "errors", "limits", "shipped", "recursion", "text", "progress"),
    *("values", "syntax", "kernels", "cluster", "store", "search", "results", "output"),
    *("evaluator", "operators", "files", "commands", "extending", "database_search"),
    *("database_browser", "database", "console", "notebook", "web", "cli", "__init__", "__main__"),
]

INSIDE = re.compile(
    r"semantic_db\.((store|kernels|operators|search\.names|files\.workspace)\b.*"
    r"|evaluator\.(?!reference\.|registry\.Registry).*|.*\.(Session|\w*Finder))"
)


def layer_of(path):
    return path.relative_to(PACKAGE).with_suffix("").parts[0]


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def imports(source, package):
    """The line and file of every import from this project, wherever in the source it stands."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names = [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{each.name}" for each in node.names]
        else:
            continue
        for name in names:
            if path := FILES.get(name) or FILES.get(name.rpartition(".")[0]):
                yield node.lineno, path


def imports_of(path):
    return imports(path.read_text(encoding="utf-8"), module_of(path.with_name("__init__.py")))


FILES = {module_of(path): path for path in PACKAGE.rglob("*.py")}


def test_every_package_and_module_has_a_layer():
    assert sorted({layer_of(path) for path in PACKAGE.rglob("*.py")}) == sorted(LAYERS)


def test_imports_point_down():
    upward = [
        f"{path.relative_to(ROOT)}:{line} imports {module_of(imported)}"
        for path in FILES.values()
        for line, imported in imports_of(path)
        if LAYERS.index(layer_of(imported)) > LAYERS.index(layer_of(path))
    ]
    assert upward == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {
        name: {module_of(each) for _, each in imports_of(path)} for name, path in FILES.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(FILES)  # or CycleError


@pytest.mark.parametrize(
    ("source", "layer"),
    [
        ("import semantic_db.cli.scripts", "cli"),
        ("def f():\n    from semantic_db.files.sw_reader import read", "files"),
        ("from semantic_db import progress", "progress"),
        ("from semantic_db import SemanticDB", "__init__"),
        ("import semantic_db", "__init__"),
        ("from ..console import editor", "console"),
    ],
)
def test_every_way_to_import_is_seen(source, layer):
    assert [layer_of(found) for _, found in imports(source, "semantic_db.store")] == [layer]


def reaches_inside(source):
    """The names by which a client would go behind `SemanticDB`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{each.name}" for each in node.names)
            yield from filter(INSIDE.fullmatch, names)
        elif isinstance(node, ast.Import):
            yield from filter(INSIDE.fullmatch, (each.name for each in node.names))
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) != "self":
            yield from re.findall(
                r"^(?:_(?!replace$|fields$)\w*[^_]|machine|knowledge)$", node.attr
            )


def test_clients_call_only_the_methods_of_the_database():
    clients = [
        p for p in PACKAGE.rglob("*.py") if layer_of(p) in ("console", "notebook", "web", "cli")
    ]
    found = {p.name: list(reaches_inside(p.read_text(encoding="utf-8"))) for p in clients}
    assert found and not any(found.values()), found


@pytest.mark.parametrize(
    "source",
    [
        "self.db._session",
        "finder.machine.context",
        "import semantic_db.store.context",
        "from semantic_db.search import Finder",
        "from semantic_db.commands.session import Session",
    ],
)
def test_every_way_inside_is_seen(source):
    assert list(reaches_inside(source))


def test_the_page_lists_the_layers_in_order():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", page, re.M))
    assert re.findall(r"`(\w+)(?:/|\.py)`", first_cells) == LAYERS


@pytest.mark.parametrize(
    ("typed", "loaded"),
    [("age |Ada> => |36>\nq\n", set()), ("age |*> #=> plus[1] |_self>\nq\n", {"lark"})],
)
def test_heavy_libraries_wait_until_they_are_needed(typed, loaded):
    done = sdb(stdin=typed, command=[sys.executable, "-X", "importtime", "-m", "semantic_db"])
    assert done.returncode == 0
    assert HEAVY & set(re.findall(r"\| +(\w+)", done.stderr)) == loaded
