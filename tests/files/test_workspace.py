import os
import subprocess

import pytest

from processes import PATIENCE, SDB
from semantic_db import FileError, SemanticDB


def test_a_file_can_load_another(folder):
    (folder / "inner.sw").write_text("age |Ada> => |36>\n")
    (folder / "outer.sw").write_text("load-file |inner.sw>\nage |Bo> => age |Ada>\n")
    db = SemanticDB()
    db.load("outer.sw")
    assert db.recall("age", "Bo") == {"36": 1}


def test_files_that_load_each_other_stop(folder):
    (folder / "a.sw").write_text("load-file |b.sw>\n")
    (folder / "b.sw").write_text("load-file |a.sw>\n")
    with pytest.raises(FileError, match=r"a\.sw loads itself"):
        SemanticDB().load("a.sw")


@pytest.mark.parametrize("name", ["pipe", "link", os.devnull, "."])
def test_only_an_ordinary_file_is_read(name, folder):
    os.mkfifo("pipe")
    os.symlink("pipe", "link")
    (folder / "script.sw").write_text(f"load-file |{name}>\n")
    done = subprocess.run(
        [*SDB, "run", "script.sw"], capture_output=True, text=True, timeout=PATIENCE
    )
    assert done.returncode == 1
    assert f"script.sw:1:1: cannot read {name}: it is a folder, device or pipe" in done.stderr
