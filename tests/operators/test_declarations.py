import os
import re
import subprocess
import sys
from compileall import compile_dir
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from shutil import copytree
from shutil import ignore_patterns as ignore
from textwrap import fill, indent

import pytest

from processes import outcome, sdb
from semantic_db import SemanticDBError, operators
from semantic_db.errors import Line
from semantic_db.evaluator.operator_names import builtin_of, is_writer
from semantic_db.evaluator.reference import documentation
from semantic_db.evaluator.registry import REGISTRY
from semantic_db.syntax import tree
from semantic_db.syntax.lines import Entry
from transcript import Transcript, parse_steps

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("builtin", REGISTRY.builtins, ids=lambda builtin: builtin.names[0])
def test_docstring_example(builtin, folder):
    description, example = documentation(builtin)
    assert description
    assert any(name in example for name in builtin.names), "it needs an `sa:` example of its use"
    Transcript().run(parse_steps(example, builtin.names[0]))


@pytest.mark.parametrize("builtin", REGISTRY.builtins, ids=lambda builtin: builtin.names[0])
def test_a_built_in_that_changes_rules_is_known_as_a_writer(builtin, folder):
    transcript = Transcript()
    for typed in re.findall(r"^sa: (.*)", documentation(builtin)[1], re.MULTILINE):
        nodes = (
            list(tree.walk(query))
            if isinstance(query := read(transcript.db, typed), tree.Query)
            else []
        )
        used = [x for x in nodes if isinstance(x, tree.Name | tree.Compound | tree.Call)]
        steps = transcript.db._machine.knowledge.steps
        transcript.enter(typed)
        has_bodies = any(transcript.db._machine.context.stored_rules())
        if nodes and not has_bodies and transcript.db._machine.knowledge.steps > steps:
            assert any(is_writer(builtin_of(REGISTRY, node)) for node in used), typed


def read(db, typed):
    with suppress(SemanticDBError):
        return db.parse(Entry(Line("", 1, typed)))
    return None


def test_reference_page_is_current():
    page = ROOT / "docs" / "built-ins.md"
    fresh = subprocess.check_output([sys.executable, "-m", "semantic_db.operators"]).decode()
    assert page.read_text(encoding="utf-8") == fresh, (
        "run: python -m semantic_db.operators > docs/built-ins.md"
    )


def declared_names():
    """What each module of the package declares, whether or not the table lists it."""
    modules = [each.name for each in iter_modules(operators.__path__) if each.name[0] != "_"]
    paths = {module: import_module(f"{operators.__name__}.{module}").__name__ for module in modules}
    return {
        module: sorted(
            {n for each in REGISTRY.builtins if each.work.__module__ == path for n in each.names}
        )
        for module, path in paths.items()
    }


def table_source(names_by_module):
    rows = [
        f'    "{module}": """\n{indent(fill(" ".join(names), 92, break_on_hyphens=False), " " * 8)}'
        '\n    """,\n'
        for module, names in names_by_module.items()
    ]
    return f"NAMES_BY_MODULE = {{\n{''.join(rows)}}}\n"


def test_the_table_of_names_matches_the_declarations():
    declared = declared_names()
    listed = {module: names.split() for module, names in operators.NAMES_BY_MODULE.items()}
    assert listed == declared, f"paste into operators/__init__.py:\n{table_source(declared)}"


def test_built_ins_are_found_with_only_byte_code_installed(tmp_path):
    package = copytree(ROOT / "semantic_db", tmp_path / "semantic_db", ignore=ignore("__pycache__"))
    copytree(ROOT / "grammar", package / "grammar")
    assert compile_dir(package, quiet=1, legacy=True)
    for source in list(package.rglob("*.py")):
        source.unlink()
    env = {**os.environ, "PYTHONPATH": str(tmp_path)}
    done = sdb("-e", "how-many (|a> + |b>)", cwd=tmp_path, env=env)
    assert outcome(done) == (0, "|number: 2>\n", "")
