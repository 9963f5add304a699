from pathlib import Path

import pytest

from semantic_db import FaultyFileError, FileError, SemanticDB
from transcript import Transcript
from twins import ARRAYS, DICTS, under

CLEAN = "age |yew> => 2|old> + |é>\ngrow |*> #=>\n    -- slowly\n    2|_self>\n"


@pytest.fixture(autouse=True, params=[DICTS, ARRAYS], ids=["by line", "in bulk"])
def reader(request, folder):
    with under(request.param):
        yield


def loaded(data):
    Path("in.sw").write_bytes(data.encode())
    db = SemanticDB()
    db.load("in.sw")
    return db


def saved(db):
    db.save("out.sw", multi=True)
    return Path("out.sw").read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("    ", "\t").replace(" => ", "\t=>\t"),
        CLEAN.rstrip(),
        f"supported-ops |elm> => |op: age>\n  {CLEAN}exit sw\nage |ash> => |9>",
    ],
)
def test_untidy_files_equal_clean_ones(text):
    db = loaded(text)
    assert db.run("grow age |yew>") == {"old": 4, "é": 2}
    assert saved(db) == saved(loaded(CLEAN))


@pytest.mark.parametrize("label", ["a\u2028b", "a\x85b", "a\fb", "a -- b"])
def test_only_a_line_feed_ends_a_line(label):
    assert loaded(f"is |it> => |{label}>").run("is |it>") == {label: 1}


@pytest.mark.parametrize("text", ["a|b>c", "two\r\nlines", "<7C;", "_self", " x ", "\x1b[2J\0"])
def test_awkward_text_survives_save_and_load(text):
    db = loaded(CLEAN)
    db.context = text
    db.learn("is", text, {text: 1 / 3})
    db.learn(text, "it", text)
    first = saved(db)
    again = loaded(first.decode())
    assert again.context == text
    assert again.recall("is", text) == {text: 1 / 3}
    assert again.recall(text, "it") == {text: 1}
    assert saved(again) == first


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_another_encoding_teaches_nothing(encoding):
    Path("in.sw").write_text(f"first |a> => |b>\n{CLEAN}", encoding=encoding)
    db = SemanticDB()
    with pytest.raises(FileError, match="not UTF-8"):
        db.load("in.sw")
    assert db.run("first |a>") == {}


def test_a_load_that_fails_learns_nothing_and_leaves_no_step(monkeypatch):
    def fail(seconds):
        raise OSError("the disk has gone")

    monkeypatch.setattr("time.sleep", fail)
    db = loaded(CLEAN)
    before = saved(db)
    Path("in.sw").write_text("age |yew> +=> |1>\n|context> => |b>\nf |a> => |b>\nsleep[0.1] |a>")
    with pytest.raises(FileError, match="the disk has gone"):
        db.load("in.sw")
    assert (saved(db), db.context) == (before, "sw console")
    db.run("undo")
    assert db.run("rel-kets[*]") == {"context": 1}


def test_a_faulty_file_keeps_its_sound_statements_as_one_step():
    Path("in.sw").write_text("f |a> => |b>\n|broken\nf |c> => 1e200 1e200|d>\nf |e> => |g>")
    db = SemanticDB()
    with pytest.raises(FaultyFileError):
        db.load("in.sw")
    assert db.run("rel-kets[f]") == {"a": 1, "e": 1}
    db.run("undo")
    assert db.run("rel-kets[*]") == {"context": 1}


def test_a_no_break_space_is_named():
    with pytest.raises(FaultyFileError, match=r"in.sw:1:4: .*no-break space"):
        loaded("age\xa0|yew> => |900>")


def test_loading_goes_on_after_faults_and_counts_those_past_twenty():
    Path("in.sw").write_text("|broken\n" * 25 + "|quiet>\nreset\nage |yew> => |900>")
    printed, errors = Transcript().enter("load in.sw\nage |yew>")
    assert printed == ["|900>"]
    assert errors.count("never closed") == 20 and "6 more" in errors


def test_home_and_absolute_paths(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    lines = ["cd sub", "a |b> => |c>", "save ~/my file", "reset", f"load {folder}/my file", "a |b>"]
    assert Transcript().enter("\n".join(lines)) == (["|c>"], "")


def test_files_and_ls_count_every_kind_of_knowledge_file(folder):
    listed = ["a.SW3", "b.sw4", "c.sw.gz", "d.swb"]
    for name in [*listed, "e.swb.gz", "f.txt.gz", "g.csv", "h.gz"]:
        (folder / name).touch()
    printed, _ = Transcript().enter("files")
    assert [line.split()[0] for line in "\n".join(printed).splitlines()] == listed
    assert Transcript().enter("ls")[0] == ["* . (4)"]


def test_files_lists_names_and_contexts():
    Path("b.swc").write_text("|context> => |context: pond>\n")
    Path("notes.txt").touch()
    (line,), _ = Transcript().enter("files")
    assert line.split()[0] == "b.swc" and line.endswith("pond")
