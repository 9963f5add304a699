import gzip
import sys

import pytest

from processes import RULES, SDB, outcome, sdb
from semantic_db import SemanticDB, SemanticDBError, limits
from semantic_db.syntax import lines
from semantic_db.values import sizes

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")


def capped(text, megabytes=1000):
    return sdb(stdin=text, limits={"RLIMIT_AS": megabytes << 20})


@pytest.mark.parametrize(
    ("rules", "answer"),
    [
        ("f |*> #=> down |_self>", "|bottom>"),
        ("f |0> => |end>\nf |*> #=> apply(|op: f>, minus[1] |_self>)", "|end>"),
        ("f |0> => |yes>\nf |*> #=> do-you-know such-that[f] minus[1] |_self>", "|yes>"),
        ("f |0> => |end>\nf |*> !=> f minus[1] |_self>", "|end>"),
    ],
    ids=["plain", "apply", "such-that", "memoizing"],
)
def test_ten_thousand_nested_calls(rules, answer):
    assert outcome(capped(f"{RULES}{rules}\nf |10000>")) == (0, f"{answer}\n", "")


def test_endless_recursion_names_the_rule():
    done = capped("spiral |*> #=> spiral |_self>\nspiral |a>\n|next>")
    assert done.stdout == "|next>\n"
    assert "the rule spiral is nested" in done.stderr


@pytest.mark.parametrize("opening", ["(", "reverse (", "union(|a>, "])
def test_nested_brackets(opening):
    done = capped("\n".join(f"{opening * depth}|a>{')' * depth}" for depth in (200, 20_000)))
    assert done.stdout == "|a>\n"
    assert done.stderr.startswith("error: <stdin>:2:") and "nest" in done.stderr


def test_brackets_inside_deep_calls():
    body = f"{'1 (' * 100}f minus[1] |_self>{')' * 100}"
    assert outcome(capped(f"f |0> => |end>\nf |*> #=> {body}\nf |1000>")) == (0, "|end>\n", "")


def test_a_sum_of_fifty_thousand_kets():
    kets = " + ".join(f"|{n}>" for n in range(50_000))
    done = capped(f"all |a> => {kets}\nhow-many all |a>\nhow-many ({kets})")
    assert outcome(done) == (0, "|number: 50000>\n" * 2, "")


def test_the_excerpt_of_a_long_line_is_clipped():
    half = "|abcd> + " * 5000
    message, excerpt, caret = capped(f"{half}@ {half}|z>").stderr.splitlines()
    assert message.startswith("error: <stdin>:1:45001: ")
    assert len(excerpt) < 120 and excerpt[caret.index("^")] == "@"


@pytest.mark.parametrize("bounds", ["|0>, |10000000>", f"|1>, |{10**400}>", "|0>, |1>, |1e-300>"])
def test_a_huge_range_is_refused_before_it_is_built(bounds):
    assert "more than 10,000,000 items" in capped(f"range({bounds})", megabytes=300).stderr


TWICE = "twice |*> #=> |_self> _ |_self>\n"
ENDLESSLY = "f |a> => |x>\n$\n  while(|yes>):\n    {}\n  end:\n"
LABEL, POSITIONS, KETS, CHARACTERS = "a label would", "positions", "kets", "characters in all"


def test_running_out_of_memory_is_an_error_that_keeps_knowledge():
    done = capped(f"{TWICE}range(|1>, |9000000>)\ntwice |a>", megabytes=300)
    assert done.stdout == "|aa>\n"
    assert "not enough memory" in done.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("twice^40 |a>", LABEL),
        ("(1 __ 1)^40 |a>", LABEL),
        ("(1 :_ 1)^40 |a>", LABEL),
        (ENDLESSLY.format("f |a> => f |a> _ f |a>"), LABEL),
        ("d |*> #=> smerge (|_self> . |_self>)\nd^40 |a>", LABEL),
        ("d |*> #=> merge-labels (|_self> + to-upper |_self>)\nd^40 |a>", LABEL),
        ("d |*> #=> list-to-words (|_self> + |x> _ |_self>)\nd^40 |a>", LABEL),
        ('d |*> #=> flatten-seq[""] (|_self> . |_self>)\nd^40 |a>', LABEL),
        ("d |*> #=> string-replace(|a>, |_self>) |_self>\nd^40 |aa>", LABEL),
        ('replace["a", "aa"]^40 |a>', LABEL),
        (f'insert-string["{"{1}" * 1000}"]^40 |{{1}}>', LABEL),
        ("ssplit twice^23 |a>", POSITIONS),
        (ENDLESSLY.format("f |a> .=> f |a>"), POSITIONS),
        ("expand-hierarchy twice^20 |a: >", CHARACTERS),
        ("letter-ngrams[100000] twice^20 |ab>", CHARACTERS),
        ("twice^23 |a> _ range(|1>, |100000>)", CHARACTERS),
        ("(twice^23 |a> :_ |1>) .. (twice^23 |a> :_ |100000>)", CHARACTERS),
        ("d |*> #=> twice |_self> _ |a> + twice |_self> _ |b>\nd^40 |a>", CHARACTERS),
    ],
    ids=lambda text: text[:50],
)
def test_what_doubles_is_refused_before_memory_runs_out(text, cause):
    done = capped(f"{TWICE}{text}\ntwice |a>")
    assert done.stdout == "|aa>\n"
    assert done.stderr.startswith("error: <stdin>:") and cause in done.stderr


# Under the real limits these take from ten seconds to a minute.
SMALL_LIMITS = """
import sys
from semantic_db import limits
limits.MAX_GENERATED_KETS, limits.MAX_POSITIONS, limits.MAX_CHARACTERS = 10_000, 2_000, 500_000
limits.MAX_LABEL_LENGTH = 10_000
for name in [name for name in sys.modules if name.startswith("semantic_db")]:
    if name not in ("semantic_db.limits", "semantic_db.errors"):
        del sys.modules[name]
from semantic_db.cli import main
sys.exit(main())
"""


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("d |*> #=> |_self> . |_self>\nd^40 |a>", POSITIONS),
        ("(1 . 1)^40 |a>", POSITIONS),
        ("d |a> => |a> . |a>\nd^40 |a>", POSITIONS),
        ("d (*) #=> d (|_self> . |_self>)\nd |a>", POSITIONS),
        ("d (*) #=> sread(sidx |_self> . sidx |_self>) |_self>\nd^40 |a>", POSITIONS),
        ("d (*) #=> swrite(|1>, |_self>) |_self>\nd^40 (|a> . |b>)", POSITIONS),
        ("d (*) #=> sapply(|op: e> . |op: e>, |_self>)\ne (*) #=> |_self>\nd^40 |a>", POSITIONS),
        (
            "d (*) #=> sfor(|_self>, |_self>, |op: e>)\ne (*,*) => |a>\nd^40 (|a> . |b>)",
            "more than",
        ),
        ("d |*> #=> |_self> _ (|a> + |b>)\nd^40 |a>", KETS),
        ('(insert["a", 0] + insert["b", 0])^40 |a>', KETS),
        ("d (*) #=> union(|a> _ |_self>, |b> _ |_self>)\nd^40 |a>", KETS),
        (ENDLESSLY.format("f |a> +=> |a> _ f |a> + |b> _ f |a>"), KETS),
        (ENDLESSLY.format("f (|a> _ rel-kets[f] + |b> _ rel-kets[f]) => |x>"), KETS),
        ("d |*> #=> " + '(insert["a", 0] + insert["b", 0]) ' * 40 + "|_self>\nd rel-kets[*]", KETS),
        ("d |*> #=> " + 'replace["t", "tt"] ' * 40 + "|_self>\nmap[d, e] rel-kets[*]", LABEL),
    ],
    ids=lambda text: text[:50],
)
def test_every_way_of_doubling_meets_a_limit(text, cause):
    command = [sys.executable, "-c", SMALL_LIMITS]
    done = sdb(stdin=f"{text}\n|next>", command=command, limits={"RLIMIT_AS": 1000 << 20})
    assert done.stdout == "|next>\n"
    assert done.stderr.startswith("error: <stdin>:") and cause in done.stderr


def test_kets_that_merge_do_not_count_against_the_limit():
    rules = "long |a> => twice^22 |a>\nf |*> #=> long |a> + |b>\n"
    done = capped(f"{TWICE}{rules}how-many f range(|1>, |1000>)")
    assert outcome(done) == (0, "|number: 2>\n", "")


def test_a_rule_that_has_grown_past_a_limit_can_be_read_and_saved(monkeypatch, folder):
    db = SemanticDB()
    db.run("f |a> => |x>\n" + "f |a> .=> |y>\n" * 12)
    monkeypatch.setattr(sizes, "MAX_POSITIONS", 5)
    monkeypatch.setattr("semantic_db.values.symbols.POSITION_WEIGHT", limits.MAX_CHARACTERS)
    db.save("f.sw")
    assert str(SemanticDB().run("load f.sw\nf |a>")) == "|x>" + " . |y>" * 12


def packed(path, piece, megabytes):
    with gzip.open(path, "wb") as file:
        for _ in range(megabytes):
            file.write(piece * (2**20 // len(piece)))
    return path


@pytest.mark.parametrize("command", [[], ["check"], ["run"], ["convert"]])
def test_a_small_file_that_expands_enormously(command, folder):
    name = packed("bomb.sw.gz", b"a", 40)
    out = ["out.sw"] * (command == ["convert"])
    done = sdb(*command, name, *out, limits={"RLIMIT_AS": 300 << 20})
    assert done.returncode and "bomb.sw.gz expands to more than 16 MB" in done.stderr


def test_a_small_parquet_file_that_expands_enormously(folder):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    column = arrow.repeat("a", 10_000_000)
    parquet.write_table(arrow.table({"name": column, "likes": column}), "bomb.parquet")
    with pytest.raises(SemanticDBError, match="expands to more than"):
        SemanticDB().load("bomb.parquet")


@pytest.mark.parametrize("piece", [b"a", b"a-", b"a ", b"|a>+", b"1.", b"a[1]"])
def test_a_long_line_that_is_no_plain_rule_takes_little_memory(piece, folder):
    done = sdb(packed("long.sw.gz", piece, 12), limits={"RLIMIT_AS": 1000 << 20})
    cause = "there is no operator" if piece == b"a" else "more than 2,000,000 kets, names"
    assert cause in done.stderr


@pytest.mark.parametrize("command", [[], ["check"], ["run"]])
@pytest.mark.parametrize("name", ["long.sw", "/dev/zero"])
def test_a_line_that_is_too_long(command, name, folder):
    with open("long.sw", "wb") as file:
        file.write(b"f |a> => |b>\n\n")
        file.truncate(1 << 30)
    done = sdb(*command, name, limits={"RLIMIT_AS": 600 << 20})
    place = "long.sw:3:1" if name == "long.sw" else "/dev/zero:1:1"
    assert done.returncode and f"{place}: this line is longer than 128 MB" in done.stderr


def test_a_piped_line_that_never_ends():
    script = ["sh", "-c", '{ echo "|a>"; cat /dev/zero; } | "$@"', "sh", *SDB]
    done = sdb(command=script, limits={"RLIMIT_AS": 600 << 20})
    assert (done.returncode, done.stdout) == (1, "|a>\n")
    assert "<stdin>:2:1: this line is longer than 128 MB" in done.stderr


@pytest.mark.parametrize("name", ["out.sw", "out.sw.gz"])
def test_a_line_of_several_megabytes_that_packs_very_well_loads_again(name, folder):
    db = SemanticDB()
    db.run(f"{TWICE}f (|a> + |b> + |c>) => twice^23 |a>")
    db.save(name)
    assert outcome(sdb(name, "-e", "ket-length f |c>")) == (0, f"|number: {2**23}>\n", "")


@pytest.mark.parametrize("is_edit", [False, True])
@pytest.mark.parametrize(
    "rule", ["f |a> => twice^21 |a>", "f (*) => |1> .. |60>", "learn(|op: a b>, |a>, |1> .. |60>)"]
)
def test_a_line_that_would_not_load_is_not_saved(rule, is_edit, monkeypatch, folder):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 2**20)
    for module in (limits, lines):
        monkeypatch.setattr(module, "MAX_TOKENS", 100)
    text = f"{TWICE}g |a> => " + " . ".join(["|b>"] * 200)
    (path := folder / "out.sw").write_text(text)
    db = SemanticDB()
    db.load(path) if is_edit else db.run(text)
    db.save("plain.sw")
    db.run(rule)
    with pytest.raises(SemanticDBError, match=r"could not be loaded again; save it as \.swb"):
        db.save(path)
    assert path.read_text() == text
    db.save("out.swb")
