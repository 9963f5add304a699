from copy import copy

import pytest

import semantic_db.operators  # noqa: F401
from semantic_db.evaluator.registry import REGISTRY

pytest.register_assert_rewrite("transcript")


@pytest.fixture(scope="session", autouse=True)
def private_user_folders(tmp_path_factory):
    """Keep the tests, and the processes they start, out of the user's history and caches."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        yield


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def private_registry(monkeypatch):
    """What the test registers is forgotten after it."""
    # A module declares its built-ins once, so they must reach the registry that stays.
    REGISTRY.names()
    for name, held in vars(REGISTRY).items():
        monkeypatch.setattr(REGISTRY, name, copy(held))
