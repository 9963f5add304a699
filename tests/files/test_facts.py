"""Facts survive each table format, and the array paths agree with their plain definitions."""

from random import Random

import pytest

from semantic_db import FileError, SemanticDB
from semantic_db.files import delimited
from semantic_db.files.facts import Facts
from twins import ARRAYS, DICTS, Recorder, under

PIECES = [*"ab,;|\t\n\r \"'=+-@#>\\é\0\u2028\ufeff", "007", "NA", "1,5", "%41", "subject", "😀"]


def label(random):
    return "".join(random.choices(PIECES, k=random.randint(1, 3)))


def rules_of(db):
    entries = db._machine.context.entries()
    return [(e.op, e.label, list(e.rule[0].items())) for e in entries if e.op]


@pytest.mark.parametrize(
    "extension", ["csv", "tsv", "jsonl", "parquet", "csv.gz", "tsv.gz", "jsonl.gz"]
)
def test_facts_survive_a_round_trip(extension, folder, monkeypatch):
    for seed in range(40):
        random, before, after = Random(seed), SemanticDB(), SemanticDB()
        monkeypatch.setattr(delimited, "BLOCK_BYTES", random.choice([1, 30, 1000]))
        numbers = [1, 1, 0, -2, 1.234, 1e-300, 1e22, random.random()]
        for _ in range(random.choice([0, 1, 1, 2, 12])):
            kets = {label(random): random.choice(numbers) for _ in range(random.randint(1, 3))}
            before.learn(random.choice(["a", "b", label(random)]), label(random), kets)
        before.save(f"{seed}.{extension}")
        after.load(f"{seed}.{extension}")
        assert rules_of(after) == rules_of(before), seed


def test_facts_add_up_as_adding_rules_do():
    for seed in range(60):
        random, facts, ours, plain = Random(seed), Facts(), SemanticDB(), SemanticDB()
        for _ in range(random.randint(1, 4)):
            rows = [
                (*map(random.choice, ("abc", "pq", "abcd")), random.choice([1.0, 0.5]))
                for _ in range(random.randint(1, 9))
            ]
            if random.random() < 0.5:
                facts.add_columns(*zip(*rows, strict=True))
            else:
                facts.add(rows)
            for subject, op, target, number in rows:
                plain.run(f"{op} |{subject}> +=> {number}|{target}>")
        with ours._machine.knowledge.transaction():
            facts.learn(ours._machine)
        assert rules_of(ours) == rules_of(plain), seed


def test_a_file_and_a_frame_hold_the_same_facts_and_no_bookkeeping(folder):
    db = SemanticDB()
    db.run("|context> => |context: days>\nprevious |Tue> => |Mon>\nnext |Mon> => 2|Tue>")
    db.save("t.csv")
    facts = [("Tue", "previous", "Mon", 1), ("Mon", "next", "Tue", 2)]
    assert db.to_polars().rows() == facts
    assert (folder / "t.csv").read_text().split()[1:] == ["Tue,previous,Mon,1", "Mon,next,Tue,2"]


def write_facts(path, facts):
    if path.suffix == ".nt":
        lines = [
            f"<http://a/{s}> <http://xmlns.com/foaf/0.1/knows> <http://a/{o}> ."
            for s, o, _ in facts
        ]
    else:
        lines = ["subject,operator,object,coefficient", *(f"{s},f,{o},{n}" for s, o, n in facts)]
    path.write_text("\n".join(lines))


def unordered(db):
    return {(op, label): dict(kets) for op, label, kets in rules_of(db)}


@pytest.mark.parametrize("sizes", [DICTS, ARRAYS], ids=["dicts", "arrays"])
@pytest.mark.parametrize(
    ("extension", "expected"), [("csv", {"x": 3, "y": 1, "z": 1}), ("nt", {"x": 1, "y": 1, "z": 1})]
)
def test_the_facts_of_two_files_add_up_but_triples_are_a_set(folder, sizes, extension, expected):
    write_facts(folder / f"jan.{extension}", [("a", "x", 1), ("a", "y", 1)])
    write_facts(folder / f"feb.{extension}", [("b", "x", 1), ("a", "z", 1), ("a", "x", 2)])
    db = SemanticDB()
    with under(sizes):
        db.run(f"load jan.{extension}\nload feb.{extension}")
    (_, _, first), (_, _, second) = rules_of(db)
    assert [(label[-1], n) for label, n in first] == list(expected.items())
    assert [(label[-1], n) for label, n in second] == [("x", 1)]


@pytest.mark.parametrize("extension", ["csv", "nt"])
@pytest.mark.parametrize("command", ["reload", "load"])
def test_loading_edited_files_again_gives_what_a_fresh_load_does(folder, extension, command):
    paths = [folder / f"{name}.{extension}" for name in ("jan", "feb", "mar")]

    def edit(path):
        choices = "ab", "xyz", [1, 1, 2, 0.5, -1]
        write_facts(path, [[*map(random.choice, choices)] for _ in range(random.randint(0, 4))])

    def loaded():
        db = SemanticDB(output=Recorder())
        db.run("\n".join(f"load {path.name}" for path in paths))
        return db

    for seed in range(40):
        random = Random(seed)
        with under(random.choice([DICTS, ARRAYS])):
            for path in paths:
                edit(path)
            db = loaded()
            for turn in range(5):
                edit(path := random.choice(paths))
                db.run("reload" if command == "reload" else f"load {path.name}")
                assert unordered(db) == unordered(loaded()), (seed, turn)


@pytest.mark.parametrize("extension", ["csv", "jsonl", "parquet", "nt"])
def test_loading_what_was_just_saved_doubles_nothing(folder, extension):
    write_facts(folder / "jan.csv", [("a", "x", 1)])
    db = SemanticDB()
    db.run("load jan.csv\nf |a> +=> |y>\ng |b> => |z>")
    before = unordered(db)
    for command in ("save t.{}", "load t.{}", "load t.{}", "load jan.csv"):
        db.run(command.format(extension))
        assert unordered(db) == before, command


@pytest.mark.parametrize(
    ("rule", "kind"), [("#=> |y>", "stored rule"), ("=> |y> . |z>", "sequence")]
)
def test_facts_cannot_be_added_to_a_stored_rule_or_a_sequence(folder, rule, kind):
    (folder / "t.csv").write_text("name,g,f\nb,1,2\na,3,4\n")
    db = SemanticDB()
    db.run(f"f |a> {rule}")
    with pytest.raises(FileError, match=rf"t.csv: cannot add facts to f \|a>: it is a {kind}"):
        db.load("t.csv")
    assert db.rule_count() == 1


def test_a_fact_that_looks_like_bookkeeping_is_kept(folder):
    (folder / "t.csv").write_text("word,previous\ncontext,the\n")
    for start in ("", "|context> => |context: words>"):
        db = SemanticDB()
        db.run(f"{start}\nload t.csv\nsave out{len(start)}.csv")
        assert (folder / f"out{len(start)}.csv").read_text().split()[1:] == [
            "context,previous,the,1"
        ]


def test_a_general_rule_is_no_fact_of_a_table(folder, capsys):
    SemanticDB().run("f |*> => |x>\nf |tea: *> => |y>\nf |a*> => |z>\nsave t.csv")
    assert "left out 2 general rules" in capsys.readouterr().err
    assert (folder / "t.csv").read_text().split()[1:] == ["a*,f,z,1"]


@pytest.mark.parametrize(
    ("between", "after", "expected"),
    [
        ("", "", {"new": 1, "feb": 1}),
        ("f |a> +=> |t>", "", {"new": 1, "t": 1, "feb": 1}),
        ("", "f |a> +=> |t>", {"new": 1, "feb": 1, "t": 1}),
        ("", "f |a> => |t>", {"t": 1}),
        ("", "load more.sw", {"new": 1, "feb": 1, "t": 1}),
        ("load more.sw", "", {"new": 1, "t": 1, "feb": 1}),
        ("", "|context> => |context: other>", {"new": 1, "feb": 1}),
    ],
)
def test_other_changes_outlast_the_reloading_of_an_earlier_table(folder, between, after, expected):
    write_facts(folder / "jan.csv", [("a", "old", 1)])
    write_facts(folder / "feb.csv", [("a", "feb", 1)])
    (folder / "more.sw").write_text("f |a> +=> |t>")
    db = SemanticDB()
    first = db.context
    db.run(f"load jan.csv\n{between}\nload feb.csv\n{after}")
    before = unordered(db)
    write_facts(folder / "jan.csv", [("a", "new", 1)])
    db.run("reload\nundo")
    assert unordered(db) == before
    db.run("reload")
    db.context = first
    assert db.recall("f", "a") == expected


def test_a_failed_reload_leaves_every_file_as_it_was(folder):
    write_facts(folder / "jan.csv", [("a", "x", 1)])
    write_facts(folder / "feb.csv", [("a", "y", 1)])
    db = SemanticDB()
    db.run("load jan.csv\nload feb.csv")
    write_facts(folder / "jan.csv", [("a", "z", "many")])
    with pytest.raises(FileError, match="not a number"):
        db.run("reload")
    assert db.recall("f", "a") == {"x": 1, "y": 1}
    write_facts(folder / "jan.csv", [("a", "z", 1)])
    db.run("reload")
    assert db.recall("f", "a") == {"z": 1, "y": 1} and not db.unsaved()


@pytest.mark.parametrize("later", ["jan.csv", "more.sw"])
def test_loading_a_file_that_took_in_a_later_one_changes_nothing(folder, later):
    write_facts(folder / "jan.csv", [("a", "y", 1)])
    (folder / "more.sw").write_text("f |a> +=> |y>")
    (folder / "k.sw").write_text("f |a> => |x>\n")
    SemanticDB().run(f"load k.sw\nload {later}\nsave k.sw\nload k.sw\nsave k.sw")
    assert (folder / "k.sw").read_text() == "f |a> => |x> + |y>\n"


def test_loading_a_saved_table_keeps_what_came_since(folder):
    write_facts(folder / "feb.csv", [("a", "feb", 1)])
    db = SemanticDB()
    db.run("f |a> => |x>\nsave all.csv\nf |a> +=> |typed>\nload feb.csv\nload all.csv")
    assert db.recall("f", "a") == {"x": 1, "typed": 1, "feb": 1}
