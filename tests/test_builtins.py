import subprocess
import sys
from pathlib import Path

import pytest

from semantic_db import operators
from semantic_db.evaluator.reference import documentation
from semantic_db.evaluator.registry import REGISTRY
from transcript import Transcript, parse_steps


@pytest.mark.parametrize("builtin", REGISTRY.builtins, ids=lambda builtin: builtin.names[0])
def test_docstring_example(builtin, folder):
    description, example = documentation(builtin)
    assert description
    assert any(name in example for name in builtin.names), "it needs an `sa:` example of its use"
    Transcript().run(parse_steps(example, builtin.names[0]))


def test_reference_page_is_current():
    page = Path(__file__).parents[1] / "docs" / "built-ins.md"
    fresh = subprocess.check_output([sys.executable, "-m", "semantic_db.operators"]).decode()
    assert page.read_text(encoding="utf-8") == fresh, (
        "run: python -m semantic_db.operators > docs/built-ins.md"
    )


def test_every_name_leads_to_the_module_that_declares_it():
    supplied = [
        each for each in REGISTRY.builtins if each.work.__module__.startswith(operators.__name__)
    ]
    assert len(supplied) > 300
    lost = [
        name
        for each in supplied
        for name in each.names
        if each.topic not in operators.modules_naming(name)
    ]
    assert lost == []
