"""The built-ins, one module for each subject.

Importing them all would be a third of the start-up, so a module is imported when a name that it
spells in double quotes is first looked up.
"""

import re
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path

from semantic_db.evaluator.registry import REGISTRY

_QUOTED_NAME = re.compile(rb'"([A-Za-z][^"\s]*)"')


@cache
def _sources() -> list[Path]:
    return sorted(
        path for path in Path(__path__[0]).iterdir() if re.fullmatch(r"[a-z].*\.py", path.name)
    )


@cache
def _modules_by_name() -> dict[bytes, list[str]]:
    modules = defaultdict(list)
    for path in _sources():
        for name in set(_QUOTED_NAME.findall(path.read_bytes())):
            modules[name].append(path.stem)
    return dict(modules)


def modules_naming(name: str | None) -> list[str]:
    """The modules that may declare this name, or with None all of them."""
    if name is None:
        return [path.stem for path in _sources()]
    return _modules_by_name().get(name.encode(errors="replace"), [])


def _declare(name: str | None) -> None:
    for module in modules_naming(name):
        import_module(f"{__name__}.{module}")


REGISTRY.declare = _declare
