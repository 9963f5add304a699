"""Optional libraries, which are imported only by the work that needs them."""

from importlib import import_module
from typing import Any

from semantic_db.errors import SemanticDBError


def require(module: str, extra: str, purpose: str) -> Any:
    """The module, or an error that says what to install. `extra` is its group in pyproject.toml."""
    try:
        return import_module(module)
    except ImportError as failure:
        package = module.partition(".")[0]
        raise SemanticDBError(
            f"{purpose} needs {package} ({failure}); install it with: pip install {package}, "
            f"or in a clone of this project with: pip install '.[{extra}]'"
        ) from None
