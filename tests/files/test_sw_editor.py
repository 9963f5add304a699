"""Saving over a loaded text file."""

import gzip
from pathlib import Path
from random import Random
from unittest.mock import patch

import pytest

from semantic_db import FileError, SemanticDB
from semantic_db.files import sw_lines
from semantic_db.store.context import is_bookkeeping
from semantic_db.store.rules import StoredRule
from semantic_db.syntax.lines import without_comment
from twins import ARRAYS, DICTS, Recorder, Twin

pytestmark = pytest.mark.usefixtures("folder")

FILE = Path("k.sw")


def saved_after(text, typed, command="save"):
    FILE.write_bytes(text.encode())
    SemanticDB(output=Recorder()).run(f"load k.sw\n{typed}\n{command}")
    return FILE.read_bytes().decode()


CHANGES = {
    "a rule keeps its place, layout and comment": (
        "-- ages\n age  |Bo>\t=>   |2>  -- in May\nage |Cy> => |5>\n",
        "age |Bo> => |3>",
        "-- ages\n age  |Bo>\t=>   |3>  -- in May\nage |Cy> => |5>\n",
    ),
    "a forgotten rule goes": ("a |x> => |1>\n\nb |x> => |2>\n", "a |x> => |>", "\nb |x> => |2>\n"),
    "so do the lines that it had replaced": ("a |x> => |1>\na |x> => |2>\n", "a |x> => |>", ""),
    "a new rule goes above exit": (
        "a |x> => |1>\n\nexit sw\na |x> => |9> and notes",
        "b |y> => |2>",
        "a |x> => |1>\nb |y> => |2>\n\nexit sw\na |x> => |9> and notes",
    ),
    "and above closing dashes": (
        "a |x> => |1>\n----\n",
        "a |y> => |2>",
        "a |x> => |1>\na |y> => |2>\n----\n",
    ),
    "and at the end of its own context": (
        "|context> => |context: p>\na |x> => |1>\n\n-- next\n|context> => |context: q>\n",
        "context p\na |y> => |2>",
        "|context> => |context: p>\na |x> => |1>\na |y> => |2>\n"
        "\n-- next\n|context> => |context: q>\n",
    ),
    "a new context gets a section": (
        "a |x> => |1>\n",
        "context q\na |x> => |2>",
        "a |x> => |1>\n|context> => |context: q>\na |x> => |2>\n",
    ),
    "a mark and CRLF stay": (
        "\ufeffa |x> => |1>\r\nb |x> => |2>\r\n",
        "a |x> => |3>\nc |x> #=>\n  |4>\n  |5>",
        "\ufeffa |x> => |3>\r\nb |x> => |2>\r\nc |x> #=>\r\n    |4>\r\n    |5>\r\n",
    ),
    "a last line with no end gets none": ("a |x> => |1>", "a |x> => |2>", "a |x> => |2>"),
    "unless one follows": ("a |x> => |1>", "a |y> => |2>", "a |x> => |1>\na |y> => |2>\n"),
    "one ket of several lines": (
        "a |x> +=> |p>  -- first\nb |x> => |0>\na |x> +=> |q> + |r>\n",
        "a |x> -=> |q>",
        "a |x> +=> |p>  -- first\nb |x> => |0>\na |x> +=> |r>\n",
    ),
    "one more ket": (
        "a |x> => |p>\na |x> +=> |q>\n-- end\n",
        "a |x> +=> |r>",
        "a |x> => |p>\na |x> +=> |q>\na |x> +=> |r>\n-- end\n",
    ),
    "a new value for several lines keeps their comments": (
        "a |x> +=> |p>  -- one\na |x> +=> |q>  -- two\n",
        "a |x> => |z>",
        "a |x> => |z>  -- one\n-- two\n",
    ),
    "a computing line stays": (
        "f |a> => |b>\nfind-inverse[f]\nn |a> => how-many f |a>\n",
        "f |a> +=> |c>",
        "f |a> => |b> + |c>\nfind-inverse[f]\nn |a> => how-many f |a>\n",
    ),
    "a rule typed over a computed one goes below": (
        "f |a> => |b>\nfind-inverse[f]\n",
        "inverse-f |b> => |z>",
        "f |a> => |b>\nfind-inverse[f]\ninverse-f |b> => |z>\n",
    ),
    "even with the same value": (
        "f |a> => |b>\ng |a> => f |a>\n",
        "g |a> => |b>\nf |a> => |c>",
        "f |a> => |c>\ng |a> => f |a>\ng |a> => |b>\n",
    ),
    "or over one that an edit will have computed": (
        "all |x> => |a>\ng |b> => |1>\ng all |x> => |made>\n",
        "all |x> +=> |b>\ng |b> => |2>",
        "all |x> => |a> + |b>\ng |b> => |1>\ng all |x> => |made>\ng |b> => |2>\n",
    ),
    "a computed rule is forgotten by a line": (
        "f |a> => |b>\nfind-inverse[f]\n",
        "unlearn[inverse-f] |b>",
        "f |a> => |b>\nfind-inverse[f]\ninverse-f |b> => |>\n",
    ),
    "a body's line is no rule of the file": (
        "f |*> #=>  -- sets it\n    a |x> => |9>\n\na |x> => |1>\n",
        "a |x> => |2>",
        "f |*> #=>  -- sets it\n    a |x> => |9>\n\na |x> => |2>\n",
    ),
    "a body is replaced whole": (
        "f (*,*) #=>  -- joins\n  |_self1>\n  |_self2>\n\n-- end\n",
        "f (*,*) #=> |_self1>",
        "f (*,*) #=> |_self1>  -- joins\n\n-- end\n",
    ),
    "a body takes in no line that was indented": (
        "f |*> #=>\n  |1>\na |x> => |1>\n  b |x> => |2>\n",
        "a |x> => |>",
        "f |*> #=>\n  |1>\n--\n  b |x> => |2>\n",
    ),
    "a label that is written with an escape": (
        "a |<41;> => |1>\n",
        "a |A> => |2>",
        "a |<41;> => |2>\n",
    ),
    "a memoizing rule stays beside its answer": (
        "f |a> !=> |1> ++ |1>\n",
        "f |a>",
        "f |a> !=> |1> ++ |1>\nf |a> => |2>\n",
    ),
    "a renamed subject keeps its lines": (
        "a |Adda> => |1>  -- why\nb |x> => |2>\na |Adda> +=> |3>\nc |Adda> #=>\n  |4>\n  |5>\n",
        "rename(|Adda>, |Ada>)",
        "a |Ada> => |1>  -- why\nb |x> => |2>\na |Ada> +=> |3>\nc |Ada> #=>\n  |4>\n  |5>\n",
    ),
    "one more ket leaves the others as they were spelt": (
        "w |a> => 1/3|x>  +  1e3|z>  -- why\n",
        "w |a> +=> |q>",
        "w |a> => 1/3|x>  +  1e3|z> + |q>  -- why\n",
    ),
    "an addition to a computed rule stays one": (
        "f |a> => |b>\nfind-inverse[f]\n",
        "inverse-f |b> +=> |z>",
        "f |a> => |b>\nfind-inverse[f]\ninverse-f |b> +=> |z>\n",
    ),
    "running a computing line again freezes nothing": (
        "f |a> => |b>\nfind-inverse[f]\n",
        "f |a> => |c>\nfind-inverse[f]",
        "f |a> => |c>\nfind-inverse[f]\n",
    ),
    "unless the file's own would give something else": (
        "f |a> => |b>\nfind-inverse[f]\n",
        "f |d> => |c>\nfind-inverse[f]",
        "f |a> => |b>\nfind-inverse[f]\nf |d> => |c>\ninverse-f |c> => |d>\n",
    ),
    "a change that was undone is none": (
        "a |x> => 2.0|1>\n",
        "a |x> => |2>\nundo",
        "a |x> => 2.0|1>\n",
    ),
}


@pytest.mark.parametrize(("text", "typed", "expected"), CHANGES.values(), ids=CHANGES)
def test_an_edit(text, typed, expected):
    assert saved_after(text, typed) == expected


def test_a_save_with_no_change_does_not_touch_the_file():
    FILE.write_text("-- notes\na |x> +=> |1>\nr |x> => pick-elt (|1> .. |999>)\na |x>\n")
    before = FILE.stat()
    SemanticDB().run("load k.sw\nsave k.sw\nsave multi k.sw\nload k.sw\nsave")
    assert (FILE.stat().st_ino, FILE.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_what_another_file_loaded_for_it_is_not_copied_in():
    Path("lib.sw").write_text("a |x> => |1>\nb |x> => |2>\n")
    assert (
        saved_after("load-file |lib.sw>\n", "b |x> => |3>") == "load-file |lib.sw>\nb |x> => |3>\n"
    )


@pytest.mark.parametrize(
    ("typed", "added"),
    [
        ("", ""),
        ("new |x> => |3>", "new |x> => |3>\n"),
        ("a |x> +=> |3>", "a |x> +=> |3>\n"),
        ("a |x> => |3>", "a |x> => |3>\n"),
        ("unlearn[a] |x>", "a |x> => |>\n"),
    ],
)
def test_save_alone_leaves_another_files_rules_there(typed, added):
    Path("lib.sw").write_text("a |x> +=> |1>\nb |x> => |1>\n")
    FILE.write_text(own := "b |x> +=> |2>\n")
    db, fresh = SemanticDB(output=Recorder()), SemanticDB()
    db.run(f"load lib.sw\nload k.sw\n{typed}\nsave\nsave")
    assert FILE.read_text() == own + added
    assert "the rules of lib.sw stay there" in db.output.messages[-1]
    Path("lib.sw").write_text("a |x> +=> |new>\nb |x> => |new>\n")
    db.reload()
    fresh.run("load lib.sw\nload k.sw")
    assert [db.recall(op, "x") for op in "ab"] == [fresh.recall(op, "x") for op in "ab"]


def test_a_save_by_name_copies_another_files_rules_and_says_so():
    Path("lib.sw").write_text("a |x> => |1>\n")
    FILE.write_text("b |x> => |2>\n")
    db = SemanticDB(output=Recorder())
    db.run("load k.sw\nload lib.sw\nsave k.sw")
    assert FILE.read_text() == "b |x> => |2>\na |x> => |1>\n"
    assert "k.sw now holds the rules of lib.sw too" in db.output.messages[-1]


def test_a_save_by_name_copies_a_rule_that_was_typed_as_the_other_file_has_it():
    Path("lib.sw").write_text("a |x> => |1>\n")
    FILE.write_text("b |x> => |2>\n")
    SemanticDB(output=Recorder()).run("load lib.sw\nload k.sw\na |x> => |1>\nsave\nsave k.sw")
    assert FILE.read_text() == "b |x> => |2>\na |x> => |1>\n"


@pytest.mark.parametrize("seed", range(40))
def test_saves_over_one_of_two_files_hold_what_is_known(seed):
    rng = Random(seed)

    def rule():
        return (
            f"a |{rng.choice('xy')}> {rng.choice(['=>', '=>', '+=>'])} |{rng.choice(['', 1, 2])}>"
        )

    Path("lib.sw").write_text(f"a |z> => |0>\n{rule()}\n{rule()}\n")
    FILE.write_text(f"b |z> => |0>\n{rule()}\n")
    (db := SemanticDB(output=Recorder())).run(both := "load lib.sw\nload k.sw")
    for save, loads in [*[("save", both)] * 3, *[("save k.sw", "load k.sw")] * 2]:
        db.run(f"{rule()}\n{save}")
        (fresh := SemanticDB(output=Recorder())).run(loads)
        assert [db.recall("a", x) for x in "xyz"] == [fresh.recall("a", x) for x in "xyz"]


def test_a_sum_with_earlier_rules_is_written_whole():
    FILE.write_text("a |x> +=> |2>  -- more\n")
    SemanticDB().run("a |x> => |1>\nload k.sw\nsave")
    assert FILE.read_text() == "a |x> => |1> + |2>  -- more\n"


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("load-file |more.sw>\n", "a |x> => |1> + |2>\n"),
        ("a |x> +=> to-upper |2>\n", "a |x> => |1> + |2>\n"),
        ("load-file |more.sw>\na |x> => |3>\nload-file |more.sw>\n", "a |x> => |1> + |2>\n"),
        ("a |x> => to-upper |2>\n", ""),
        ("a |x> => to-upper |1>\na |x> +=> |3>\n", ""),
        ("a |x> => |3>\nload-file |more.sw>\na |x> +=> |4>\n", ""),
        ("a |x> => pick-elt range(|2>, |99999>)\n", ""),
        ("map[to-upper,a] |x>\n", ""),
    ],
)
def test_an_earlier_rule_that_a_computing_line_added_to_is_saved(text, added):
    Path("more.sw").write_text("a |x> +=> |2>\n")
    FILE.write_text(text)
    SemanticDB(output=Recorder()).run("a |x> => |1>\nload k.sw\nsave")
    assert FILE.read_text() == text + added


def test_a_new_rule_goes_below_a_loaded_file_that_forgets_it():
    Path("more.sw").write_text("a |x> => |>\n")
    text = "a |x> => |>\nload-file |more.sw>\n"
    assert saved_after(text, "a |x> => |1>") == f"{text}a |x> => |1>\n"


@pytest.mark.parametrize("last", ["save multi k.sw", "load k.sw"])
def test_a_saved_context_that_was_undone_and_made_again_has_other_label_numbers(last):
    def outcome(sizes):
        FILE.write_text("z |z> => |z>\n")
        Path("p.sw").write_text("a |p> => |q>\na |r> => |s> + |t>\n")
        Path("q.sw").write_text("a |u> => |v>\n")
        twin = Twin(sizes)
        typed = ["load k.sw", "context two", "load p.sw", "save multi k.sw", "undo 2"]
        for text in [*typed, "context two", "load q.sw", last]:
            assert "error" not in str(twin.attempt(twin.db.run, text))
        return knowledge(twin), sorted(FILE.read_text().splitlines())

    assert outcome(ARRAYS) == outcome(DICTS)


def test_two_contexts_that_a_fresh_load_would_mix_are_named():
    FILE.write_text("a |x> => |1>\n")
    SemanticDB(output=Recorder()).run("a |x> => |0>\ncontext p\nload k.sw\nsave multi")
    db = SemanticDB()
    db.load(FILE)
    assert (db.context, db.recall("a", "x")) == ("p", {"1": 1})
    db.context = "sw console"
    assert db.recall("a", "x") == {"0": 1}


def test_a_compressed_file_is_edited():
    Path("k.sw.gz").write_bytes(gzip.compress(b"a |x> => |1>  -- one\n"))
    SemanticDB().run("load k.sw.gz\na |x> => |2>\nsave")
    assert gzip.decompress(Path("k.sw.gz").read_bytes()) == b"a |x> => |2>  -- one\n"


def test_a_file_keeps_its_encoding_or_the_save_is_refused():
    FILE.write_text("-- café\na |x> => |1>\n", "latin-1")
    db = SemanticDB()
    db.load(FILE, encoding="latin-1")
    db.run("a |x> => |é>\nsave")
    with pytest.raises(FileError, match="latin-1 cannot hold 'Ж'"):
        db.run("a |x> => |Ж>\nsave")
    assert FILE.read_text("latin-1") == "-- café\na |x> => |é>\n"


def test_a_computed_rule_that_no_line_can_forget_refuses_the_save():
    text = "b |y> => |1>\nlearn(|op: a b>, |x>, b |y>)\n"
    with pytest.raises(FileError, match="save under another name"):
        saved_after(text, "unlearn[*] |x>")
    assert FILE.read_text() == text


# Random files and edits. The inputs of computing lines are never edited, so that a fresh load must
# give exactly what memory holds.

CONTEXTS = ["sw console", "p", "q"]
OPS = ["a", "b", "", "inverse-in", "made"]
LABELS = ["x", "y", "z w", "*", "é<7C;", "i", "j"]
INPUTS = ["in |i> => |x> + 2|y>", "in |j> => |y>", "twice |*> #=> 2 in |_self>"]


def some_value(rng):
    def kets():
        chosen = rng.sample(["p", "q", "r", "s -- t", "_selfish"], rng.randint(1, 3))
        return " + ".join(f"{rng.choice(['', '', '2', '0.1', '-3'])}|{x}>" for x in chosen)

    return " . ".join(kets() for _ in range(rng.choice([1, 1, 1, 2])))


def some_rule(rng, op, label):
    """The lines of a statement that writes nothing but this rule."""
    head = f"{op} |{label}>"
    kind = rng.random()
    # A stored rule would keep find-inverse from a label, and so be one of its inputs.
    kind = 1 if op == "inverse-in" and kind < 0.2 else kind
    if kind < 0.12:
        return [f"{head} #=>", "    a |x> => |never>", "", "  -- inside", f"    {some_value(rng)}"]
    if kind < 0.2:
        return [f"{head} #=> |_self> _ |{rng.randint(0, 9)}>"]
    if kind < 0.3:
        return [f"{head} => {rng.choice(['|>', '2 (|p> + |q>)', 'in |i>', 'in |nobody> + |r>'])}"]
    arrow = rng.choice(["=>", "+=>", "+=>", ".=>", "-=>"])
    return [f"{head} {arrow} {some_value(rng)}"]


def some_file(rng):
    """Its lines, each with the rule that it stands for, if any."""
    lines, seen, stored = [], set(), set()
    context, is_in_body = CONTEXTS[0], False
    for _ in range(rng.randint(0, 30)):
        kind, key = rng.random(), None
        if context not in seen:
            seen.add(context)
            own = INPUTS
        elif kind < 0.1:
            context = rng.choice(CONTEXTS)
            own = [f"|context> => |context: {context}>"]
        elif kind < 0.25:
            own = [rng.choice(["", "-- a |x> => |remark>", "-" * 20, "in |i>", "  "])]
        elif kind < 0.33:
            own = [rng.choice(["find-inverse[in]", "map[twice, made] rel-kets[in]"])]
        elif kind < 0.38:
            key, own = (context, "f", 2), [f"f (*,*) #=> |{rng.randint(0, 9)}>"]
        else:
            key = context, rng.choice(OPS), rng.choice(LABELS)
            own = some_rule(rng, *key[1:])
            if "#=>" in own[0]:
                stored.add(key)
            elif key in stored and " => " not in own[0]:
                continue
            indent = " " * rng.choice([0, 0, 0, 3]) * (not is_in_body)
            own[0] = f"{indent}{own[0]}{rng.choice(['', '  -- why'])}"
        is_in_body = len(own) == 5 or (is_in_body and not own[0].strip())
        lines += [(line, key) for line in own]
    if rng.random() < 0.3:
        lines += [("exit sw", None), ("a |x> => |unread", None)]
    return lines


def edit(rng, twin, edited):
    context = rng.choice(CONTEXTS)
    key = context, rng.choice(OPS), rng.choice(LABELS)
    kind = rng.random()
    if kind < 0.1:
        key, text = (context, "f", 2), f"f (*,*) #=>\n  |{rng.randint(0, 9)}>\n  |_self1>"
    elif kind < 0.15:
        key, text = (context, "o p", "x"), f"learn(|op: o p>, |x>, {some_value(rng)})"
    elif kind < 0.3:
        text = f"{key[1]} |{key[2]}> => |>"
    else:
        text = "\n".join(some_rule(rng, *key[1:]))
    twin.run(f"|context> => |context: {context}>")
    twin.run(text)
    edited.add(key)


def knowledge(twin):
    def meaning(rule):
        if isinstance(rule, StoredRule):
            return rule.arrow, list(map(without_comment, rule.body.text.split("\n")))
        return [list(kets.items()) for kets in rule]

    found = {}
    for context in twin.contexts:
        found |= {
            (context.name, x.op, x.label): meaning(x.rule)
            for x in context.entries()
            if not is_bookkeeping(x.op, x.label)
        }
        found |= {(context.name, *key): meaning(x) for key, x in context.functions.items()}
    return found


@pytest.mark.parametrize("batch", range(4))
def test_random_edits_load_back_and_leave_the_other_lines_alone(batch):
    changed = 0
    for seed in range(60 * batch, 60 * batch + 60):
        rng = Random(seed)
        end, edited = rng.choice(["\n", "\r\n"]), set()
        lines = [(f"{text}{end}".encode(), key) for text, key in some_file(rng)]
        FILE.write_bytes(original := b"".join(line for line, _ in lines))
        twin = Twin.packed(seed) if seed % 3 else Twin(DICTS)
        assert twin.load(FILE) is None, seed
        assert twin.attempt(twin.db.save, multi=True) is None, seed
        assert FILE.read_bytes() == original, seed
        for _ in range(3):
            for _ in range(rng.randint(1, 5)):
                edit(rng, twin, edited)
            with patch.object(sw_lines, "MOST_SEARCHED_LABELS", rng.choice([0, 99])):
                assert twin.attempt(twin.db.save, multi=True) is None, seed
            fresh = Twin(DICTS)
            assert fresh.load(FILE) is None, seed
            assert knowledge(fresh) == knowledge(twin), seed
            remaining = iter(FILE.read_bytes().splitlines(keepends=True))
            assert all(line in remaining for line, key in lines if key not in edited), seed
            assert not lines or FILE.read_bytes().count(b"\n") == FILE.read_bytes().count(
                end.encode()
            )
        changed += FILE.read_bytes() != original
    assert changed > 50
