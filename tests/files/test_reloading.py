"""Loading a file again."""

from pathlib import Path
from random import Random

import pytest

import samples
from semantic_db import FileError, SemanticDB
from twins import DICTS, Recorder, Twin

from .test_sw_editor import knowledge, some_file

pytestmark = pytest.mark.usefixtures("folder")

FILE = Path("k.sw")


def after(old, typed, new, command="reload"):
    db = SemanticDB(output=Recorder())
    FILE.write_text(old)
    db.run(f"load k.sw\n{typed}")
    FILE.write_text(new)
    db.run(command)
    return db


@pytest.mark.parametrize("command", ["reload", "load k.sw"])
@pytest.mark.parametrize(
    ("old", "typed", "new", "expected"),
    [
        ("a |x> => |1>", "", "b |x> => |1>", "|>"),
        ("a |x> +=> |1>", "", "a |x> +=> |1>\n", "|1>"),
        ("a |x> => |1>", "a |x> => |2>", "a |x> => |3>", "|2>"),
        ("a |x> => |1>", "a |x> => |1>", "a |x> => |3>", "|1>"),
        ("a |x> => |1>", "a |x> => |2>\nundo", "a |x> => |3>", "|3>"),
        ("a |x> => |1>", "a |x> => |1> + |2>", "a |x> => |3>", "|1> + |2>"),
        ("a |x> => |1>", "a |x> +=> |2>", "a |x> => |3>", "|3> + |2>"),
        ("a |x> => |1>", "a |x> +=> |1>", "a |x> => 2|1>", "3|1>"),
        ("a |x> => |1> + |2>", "a |x> -=> |1>", "a |x> => |1> + |2> + |3>", "|2> + |3>"),
        ("a |x> => |1>", "a |x> .=> |2>", "a |x> => |1> . |3>", "|1> . |3> . |2>"),
        ("a |x> => |1>", "unlearn[a] |x>", "a |x> => |1>\n", "|>"),
        ("b |x> => |1>", "a |x> => |2>", "a |x> => |3>", "|2>"),
        ("b |x> => |1>", "a |x> +=> |2>", "a |x> => |3>", "|3> + |2>"),
        ("b |x> => |1>", "a |x> => |2>", "a |x> +=> |2>", "|2>"),
        ("b |x> => |1>", "map[b, a] |x>", "a |x> => |3>", "|1>"),
        ("a |*> !=> |1>", "a |x>", "a |*> !=> |2>", "|2>"),
        ("a |x> !=> |1>", "a |x>", "a |x> !=> |2>", "|2>"),
        ("a |*> !=> b |x>\nb |x> => |1>", "a |x>", "a |*> !=> b |x>\nb |x> => |2>", "|2>"),
        ("a |*> !=> |1>", "a |x>\na |x> => |1>", "a |*> !=> |2>", "|1>"),
        ("a (*) #=> |1>", "", "a |x> => |2>", "|2>"),
        ("b |y> => |x>\nfind-inverse[b]", "a |*> #=> inverse-b |_self>", "b |y> => |x>", "|>"),
    ],
)
def test_the_file_is_replaced_and_what_was_typed_stays(old, typed, new, expected, command):
    db = after(old, typed, new, command)
    assert str(db.run("a |x>")) == expected
    db.run("load k.sw")
    assert str(db.run("a |x>")) == expected


def test_a_rule_that_both_sides_changed_is_named():
    db = after(
        "a |x> => |1>\nb |x> => |1>", "a |x> => |2>\nb |x> => |2>", "a |x> => |3>\nb |x> => |1>"
    )
    assert "kept your change to 1 rule that k.sw has otherwise: a |x>;" in db.output.messages[0]


def test_what_the_file_had_replaced_comes_back():
    db = SemanticDB()
    FILE.write_text("a |x> => |2>\nb |x> +=> |2>")
    db.run("a |x> => |1>\nb |x> => |1>\nload k.sw")
    FILE.write_text("b |x> +=> |3>")
    db.reload()
    assert (str(db.run("a |x>")), str(db.run("b |x>"))) == ("|1>", "|1> + |3>")


def test_reloading_files_in_any_order_gives_what_loading_them_afresh_does():
    def write(one, other):
        Path("a.sw").write_text(one)
        Path("b.sw").write_text(other)

    db = SemanticDB(output=Recorder())
    write(
        "s |x> => |1> + |2>\nv |x> => |a>\nw |x> => |same>",
        "s |x> +=> |3>\nv |x> => |b>\nw |x> => |same>",
    )
    db.run("load a.sw\nload b.sw")
    write("s |x> => |2>\nv |x> => |new>", Path("b.sw").read_text())
    assert str(db.run("reload\ns |x> . v |x> . w |x>")) == "|2> + |3> . |b> . |same>"
    write(Path("a.sw").read_text(), "s |x> +=> |4>")
    assert str(db.run("reload\ns |x> . v |x> . w |x>")) == "|2> + |4> . |new> . |>"
    assert db.unsaved() == {}


def test_reloading_files_that_share_rules_gives_what_a_fresh_run_does():
    def write(name):
        arrows = ["=>", "+=>", "+=>", ".=>"]
        lines = [
            f"{rng.choice('fg')} |{rng.choice('xy')}> {rng.choice(arrows)} |{rng.randint(1, 3)}>"
            for _ in range(rng.randint(0, 3))
        ]
        included = ["load-file |lib.sw>"] * (name in includers)
        Path(name).write_text("\n".join(included + lines))

    def loaded():
        twin = Twin(DICTS)
        for name in ("a.sw", "b.sw", "c.sw"):
            twin.load(name)
        return twin

    for seed in range(300):
        rng, names = Random(seed), ["a.sw", "b.sw", "c.sw", "lib.sw"]
        includers = rng.sample(names[:3], rng.choice([0, 1, 1, 2]))
        for name in names:
            write(name)
        twin = loaded()
        for _ in range(3):
            for name in rng.sample(names, rng.randint(1, 2)):
                write(name)
            twin.db.reload()
            assert knowledge(twin) == knowledge(loaded()), seed


def test_a_later_file_that_is_gone_keeps_its_additions():
    Path("a.sw").write_text("v |x> => |a>")
    Path("b.sw").write_text("v |x> +=> |b>")
    db = SemanticDB(output=Recorder())
    db.run("load a.sw\nload b.sw")
    Path("a.sw").write_text("v |x> => |new>")
    Path("b.sw").unlink()
    assert db.run("reload\nv |x>") == {"new": 1, "b": 1}
    assert "b.sw is gone" in db.output.messages[0]


def test_a_change_to_a_copy_takes_no_rule_from_its_original():
    db = after("a |x> => |1>", "save copy.sw", "a |x> => |1>")
    Path("copy.sw").write_text("")
    assert db.reload() == [] and db.recall("a", "x") == {"1": 1}


def test_a_file_that_was_saved_is_read_as_it_was_written():
    db = SemanticDB(encoding="latin-1")
    assert db.run("a |é> => |3>\nsave n.sw\nreset\nload n.sw\nrel-kets[a]") == {"é": 1}


def test_a_file_of_some_operators_is_not_what_save_alone_means():
    after("a |x> => |1>\n", "b |x> => |2>\nsave[b] part.sw", "a |x> => |1>\n", "save")
    assert "b |x>" in FILE.read_text() and "a |x>" not in Path("part.sw").read_text()


def test_a_conversion_does_not_replace_a_file_that_changed():
    db = after("a |x> => |1>", "save other.sw", "-- theirs", "")
    with pytest.raises(FileError, match="has changed"):
        db.convert("other.sw", FILE)
    assert FILE.read_text() == "-- theirs"


def test_a_file_that_is_loaded_by_name_goes_on_top():
    Path("a.sw").write_text("v |x> => |a>")
    Path("b.sw").write_text("v |x> => |b>")
    assert SemanticDB().run("load a.sw\nload b.sw\nload a.sw\nv |x>") == {"a": 1}


def test_loading_a_file_that_was_only_saved_goes_back_to_it():
    db = SemanticDB()
    db.run("a |x> => |1>\nb |x> => |1>\nsave k.sw\na |x> => |2>\nload k.sw")
    assert db.recall("a", "x") == {"1": 1}
    FILE.write_text("a |x> => |1>")
    db.reload()
    assert db.operators() == ["a"]


def test_a_file_may_be_in_several_contexts():
    db = after("a |x> => |1>", "context p\nload k.sw", "a |x> => |2>")
    assert (db.context, db.recall("a", "x")) == ("p", {"2": 1})
    db.context = "sw console"
    assert db.recall("a", "x") == {"2": 1}


def test_a_context_that_the_file_no_longer_names_goes():
    db = after(
        "|context> => |context: p>\na |x> => |1>", "", "|context> => |context: q>\na |x> => |1>"
    )
    assert (db.context, db.contexts()) == ("q", ["sw console", "q"])
    db.run("undo")
    assert (db.context, db.recall("a", "x")) == ("p", {"1": 1})


@pytest.mark.parametrize("between", ["", "load lib.sw", "save lib.sw"])
def test_a_change_to_a_file_that_another_loads_runs_that_one_again(between):
    Path("lib.sw").write_text("a |x> +=> |1>\nb |x> => |1>")
    db = after(
        "load-file |lib.sw>\nc |x> => a |x>", between, "load-file |lib.sw>\nc |x> => 2 a |x>"
    )
    assert str(db.run("a |x> . b |x> . c |x>")) == "|1> . |1> . 2|1>"
    Path("lib.sw").write_text("a |x> +=> |2>")
    assert db.reload() == ["k.sw"]
    assert str(db.run("a |x> . b |x> . c |x>")) == "|2> . |> . 2|2>"


def test_a_program_starts_afresh_with_load_file():
    Path("start.sw").write_text("n |x> => |0>\nall |x> +=> |a>")
    db = SemanticDB()
    db.run(
        "step |*> #=>\n  n |x> => n |x> ++ |1>\n  all |x> +=> |b>\n"
        "load-file |start.sw>\nstep |x>\nload-file |start.sw>"
    )
    assert str(db.run("n |x> . all |x>")) == "|0> . |a>"


def test_a_faulty_file_stops_no_other_and_keeps_what_was_typed():
    db = SemanticDB()
    for name in ("a", "b"):
        Path(f"{name}.sw").write_text(f"{name} |x> => |1>")
        db.load(f"{name}.sw")
    db.run("a |x> +=> |typed>")
    Path("a.sw").write_text("a |x> => |2>\n|broken")
    Path("b.sw").write_text("b |x> => |2>")
    with pytest.raises(FileError, match=r"a\.sw:2"):
        db.reload()
    assert str(db.run("a |x> . b |x>")) == "|2> + |typed> . |2>"


def test_an_unreadable_file_leaves_what_it_taught():
    db = after("a |x> => |1>", "", "a |x> => |1>")
    FILE.write_bytes(b"a |x> => |\xff>")
    with pytest.raises(FileError, match="not UTF-8"):
        db.reload()
    assert db.recall("a", "x") == {"1": 1}


def test_a_new_memoizing_rule_forgets_the_answers_of_the_old():
    db = SemanticDB()
    db.run("f |*> !=> |old>\nf (|a> + |b>)\nf |b> => |old>\nf |c> => |c>\nf |*> !=> |new>")
    assert str(db.run("f |a> . f |b> . f |c>")) == "|new> . |old> . |c>"


def test_save_alone_means_the_last_file_of_rules():
    db = SemanticDB(output=Recorder())
    with pytest.raises(FileError, match="name one"):
        db.save()
    Path("lib.sw").write_text("")
    Path("t.csv").write_text("name,age\nBo,3\n")
    FILE.write_text("")
    db.run("load k.sw\nload-file |lib.sw>\nload t.csv\ncd elsewhere\nsave")
    assert FILE.read_text() == "age |Bo> => |3>\n"
    db.run("save copy.sw\nage |Bo> => |4>\nsave")
    assert "|3>" in FILE.read_text() and "|4>" in Path("elsewhere/copy.sw").read_text()


@pytest.mark.parametrize("extension", [".sw", ".swb"])
def test_a_reload_gives_what_a_first_load_does(extension):
    path = FILE.with_suffix(extension)
    for seed in range(60):
        rng = Random(seed)
        twin = Twin.packed(seed) if seed % 3 else Twin(DICTS)
        earlier = [samples.rule(rng, 0.3) for _ in range(3)]
        for text in earlier:
            twin.run(text)
        for turn in range(3):
            Path("source.sw").write_text("".join(f"{line}\n" for line, _ in some_file(rng)))
            if extension == ".sw":
                Path("source.sw").replace(path)
            else:
                SemanticDB(output=Recorder()).convert("source.sw", path)
            fresh = Twin(DICTS)
            for text in earlier:
                fresh.run(text)
            fresh.load(path)
            if turn:
                twin.attempt(twin.db.reload)
            else:
                twin.load(path)
            assert knowledge(twin) == knowledge(fresh), seed
