import subprocess
import sys
from pathlib import Path

import pytest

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
