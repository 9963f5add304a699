import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from processes import PATIENCE
from semantic_db import (
    FaultyFileError,
    KetSequence,
    ParseError,
    SemanticDB,
    SemanticDBError,
    Superposition,
    simm,
)
from semantic_db.errors import Line
from semantic_db.output import Output
from semantic_db.store.knowledge import Knowledge
from semantic_db.syntax.lines import Entry


def test_learn_run_save_and_load(folder):
    db, other = SemanticDB(), SemanticDB()
    db.learn("pets", "Ida", {"cat": 1, "fish": 2})
    assert str(db.run("pets |Ida>")) == "|cat> + 2|fish>"
    db.save(folder / "pets.sw")
    assert other.run("pets |Ida>") == {}
    other.load("pets.sw")
    assert other.recall("pets", {"Ida": 2}) == {"cat": 2, "fish": 4}


def test_run_takes_an_indented_script_and_parses_it_first():
    db = SemanticDB()
    script = """
        twice |*> #=>
            |_self> . |_self>
        twice |a>
    """
    assert db.run(script) == KetSequence(["a", "a"])
    with pytest.raises(ParseError, match="<text>:2:1"):
        db.run("a |b> => |c>\n|broken")
    assert db.run("a |b>") == {}


def test_values_do_not_change_with_the_database():
    db, given = SemanticDB(), {"cat": 1}
    db.learn("pets", "Ida", given)
    given["dog"] = 1
    db.run("pets |Ida> +=> |cat>")
    before = db.run("pets |Ida>")
    db.run("pets |Ida> +=> |hen>")
    assert before == {"cat": 2}


def test_a_superposition_is_a_read_only_mapping_with_arithmetic():
    kets = Superposition(["a", ("b", 2), "a"])
    assert list(kets.items()) == [("a", 2), ("b", 2)]
    assert kets + Superposition("c") == {"a": 2, "b": 2, "c": 1}
    assert kets - {"a": 0.5} == {"a": 1.5, "b": 2}
    assert 2 * kets == kets * 2 == kets / 0.5 == sum([kets, kets]) == {"a": 4, "b": 4}
    with pytest.raises(TypeError):
        kets["a"] = 3


def test_sequences_and_simm():
    steps = KetSequence(["a", {"b": 2}])
    assert (str(steps), steps[1], len(steps[:1])) == ("|a> . 2|b>", {"b": 2}, 1)
    assert simm({"a": 1, "b": 3}, ["a", "b"]) == 0.75
    assert (simm(steps, steps), simm("a", "b")) == (1, 0)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda db: db.learn("a", 1, "c"),
        lambda db: db.learn("a", "b", {"c": float("nan")}),
        lambda db: db.recall(None, "a"),
        lambda db: db.run("|\ud800>"),
        lambda db: db.load("absent.sw"),
        lambda db: db.save("absent/a.sw"),
        lambda db: db.save("a.sw", ops=[]),
        lambda db: Superposition("a") / 0,
    ],
)
def test_mistakes_are_one_family(mistake, folder):
    with pytest.raises(SemanticDBError):
        mistake(SemanticDB())


def test_an_error_can_cross_between_processes(folder):
    Path("a.sw").write_text("|broken")
    with pytest.raises(FaultyFileError) as caught:
        SemanticDB().load("a.sw")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_pickled_answer_holds_its_own_labels_only():
    db = SemanticDB()
    db.run("n |*> #=> |_self>\nmap[n, m] (|1> .. |5000>)\nt |x> => |y>")
    pickled = pickle.dumps(db.run("rel-kets[t]"))
    assert (pickle.loads(pickled), len(pickled) < 200) == ({"x": 1}, True)


@pytest.mark.parametrize("ask", [lambda db: db.run("f |x>"), lambda db: db.recall("f", "x")])
def test_what_a_body_learned_before_an_error_stays(ask):
    db = SemanticDB()
    db.run("f |*> #=>\n  a |b> => |c>\n  nosuch(|a>, |b>)")
    with pytest.raises(SemanticDBError, match="nosuch"):
        ask(db)
    assert db.recall("a", "b") == {"c": 1}


@pytest.mark.parametrize("method", ["kets", "rule_count"])
def test_an_operator_that_is_not_text_is_called_an_operator(method):
    with pytest.raises(SemanticDBError, match="an operator's name must be text, not 3"):
        getattr(SemanticDB(), method)(3)


def test_tables_are_compared_and_displayed_by_their_rows():
    from IPython.lib.pretty import pretty

    db = SemanticDB()
    db.run("age |Ada> => |36>\nage |Bo> => |7>")
    ada, again, bo = (db.run(f"table[who, age] |{x}>") for x in ("Ada", "Ada", "Bo"))
    assert ada == again == {"table": 1}
    assert ada != bo
    assert ">36</td>" in ada._repr_html_()
    assert "| Ada | 36  |" in pretty(ada)
    assert pretty(db.run("table[n] (|1> .. |60>)")).endswith("the first 50 of 60 rows")


def test_listings():
    db = SemanticDB()
    assert (db.contexts(), db.operators(), db.kets()) == (["sw console"], [], [])
    db.run("""
        |context> => |context: zoo>
        legs |hen> => |2>
        says |cow> => |moo>
        legs |*> #=> |4>
        swap (*,*) #=> |_self2> . |_self1>
        gone |hen> => |soon>
        gone |hen> => |>
    """)
    assert db.contexts() == ["sw console", "zoo"]
    assert db.operators() == ["legs", "says", "swap"]
    assert (db.kets(), db.kets("legs"), db.kets("gone")) == (["hen", "cow", "*"], ["hen", "*"], [])
    db.learn("means", "context", "setting")
    assert db.kets("means") == db.kets()[:1] == ["context"]


def test_a_transaction_is_one_step_for_undo():
    db = SemanticDB()
    db.learn("age", "Ida", "3")
    with db.transaction():
        db.learn("age", "Ida", "4")
        db.run("age |Bo> => |9>")
        db.context = "other"
        with pytest.raises(SemanticDBError, match="inside a transaction"):
            db.run("undo")
    assert db.context == "other"
    db.run("undo")
    assert (db.contexts(), db.kets(), db.recall("age", "Ida")) == (
        ["sw console"],
        ["Ida"],
        {"3": 1},
    )


@pytest.mark.parametrize("failure", [KeyError, KeyboardInterrupt, ParseError("no")])
def test_a_failed_transaction_takes_back_its_own_changes_only(failure):
    db = SemanticDB()
    with db.transaction():
        db.learn("age", "kept", "1")
        with suppress(KeyError, KeyboardInterrupt, ParseError), db.transaction():
            with db.transaction():
                db.learn("age", "inner", "2")
            db.run("age |kept> => |3>")
            raise failure
    assert (db.kets(), db.recall("age", "kept")) == (["kept"], {"1": 1})


@pytest.fixture
def in_threads():
    """Gives what four threads make of some work, when they take very short turns."""

    def run(work):
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(work, range(4), timeout=PATIENCE))

    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield run
    sys.setswitchinterval(before)


def test_threads_lose_no_additions(in_threads):
    db = SemanticDB()
    in_threads(lambda _: [db.run("count |all> +=> |x>") for _ in range(2000)])
    assert db.recall("count", "all") == {"x": 8000}


def test_threads_get_the_rankings_that_one_would(in_threads):
    db, random = SemanticDB(), Random(1)
    for page in range(1000):
        db.learn("links", f"p{page}", [f"p{random.randrange(1000)}" for _ in range(10)])

    def search(_):
        return [
            (db.similar(f"p{n}", top=5), str(db.run(f"similar-input[links] links |p{n}>")))
            for n in range(50)
        ]

    assert in_threads(search) == [search(0)] * 4


def test_a_transaction_keeps_other_threads_out(in_threads):
    db = SemanticDB()
    db.learn("count", "all", "0")

    def count(_):
        for _ in range(200):
            with db.transaction():
                (seen,) = db.recall("count", "all")
                db.learn("count", "all", str(int(seen) + 1))

    in_threads(count)
    assert db.recall("count", "all") == {"800": 1}


def test_a_built_in_may_call_its_database_from_deep_in_a_recursion(in_threads):
    db, own = SemanticDB(), threading.local()

    @db.operator("again", on="none")
    def again():
        with db.transaction():
            db.learn("reached", own.name, "yes")
        return db.run("down |3000>")

    db.run("""
        down |0> => |bottom>
        down |*> #=> down minus[1] |_self>
        dive |0> #=> again
        dive |*> #=> dive minus[1] |_self>
    """)

    def dive(number):
        own.name = str(number)
        return db.run("dive |3000>")

    assert in_threads(dive) == [{"bottom": 1}] * 4
    assert sorted(db.kets("reached")) == ["0", "1", "2", "3"]


def test_every_method_that_touches_knowledge_holds_the_lock(folder, monkeypatch):
    import networkx
    import numpy
    import pandas

    db, unlocked = SemanticDB(), []
    db.run("likes |Ada> => |tea> + |jam>\nlikes |Bo> => |tea>")
    Path("a.txt").write_text("one two three")
    own, entry = db._machine.knowledge, Entry(Line("", 1, "likes |Adda>"))
    query = db.parse(entry)

    def watched(knowledge, name):
        if knowledge is own and not db._lock._is_owned():
            unlocked.append(method)
        return object.__getattribute__(knowledge, name)

    monkeypatch.setattr(Knowledge, "__getattribute__", watched)
    calls = {
        **dict.fromkeys(
            ["contexts", "operators", "functions", "kets", "rule_count", "unsaved"], ()
        ),
        **dict.fromkeys(["draw", "to_pandas", "to_polars", "to_networkx", "search"], ()),
        **dict.fromkeys(["save", "load", "check"], ("a.sw",)),
        **dict.fromkeys(["complete", "similar"], ("Ada",)),
        **dict.fromkeys(["execute", "explain_empty"], (query,)),
        "run": ("likes |Ada>",),
        "learn": ("likes", "Cy", "jam"),
        "recall": ("likes", "Ada"),
        "export": ("tea", "a.csv"),
        "convert": ("a.sw", "a.swb"),
        "load_text": ("a.txt",),
        **dict.fromkeys(["word_search", "themed_search"], ()),
        "recommend": ("tea", "likes"),
        "recommendations": ("likes",),
        "analogy": ("Ada", "tea", "Bo"),
        "browser": (),
        "run_read_only": ("likes |Ada>", "sw console"),
        "write_page": ("a.html", b""),
        "protect": ("a.txt",),
        "to_matrix": ("likes",),
        "learn_frame": (pandas.DataFrame({"who": ["Di"], "age": [3]}),),
        "learn_matrix": ("near", numpy.eye(1), ["a"]),
        "learn_graph": (networkx.path_graph(2), "near"),
        "parse": (entry,),
        "parse_script": ([entry],),
        "allow_recovery": (print, False),
        "name_formats": (None, None),
        "focus": ("sw console", "a.sw"),
        **dict.fromkeys(["reload", "note_unseen_error", "has_unsaved"], ()),
    }
    for method, arguments in calls.items():
        getattr(db, method)(*arguments)
    method = "the rest"
    db.context = db.context
    with db.transaction(), db.redirected(Output()):
        repr(db)
    db.search("likes", 3, why=True).rank_all(list)
    assert unlocked == []
    others = {"context", "transaction", "redirected", "operator", "function"}
    public = {name for name in vars(SemanticDB) if not name.startswith("_")}
    assert public - set(calls) == others | {"output", "registry", "folder"}


def test_counts_completions_and_unsaved_work(folder):
    db = SemanticDB()
    db.run("age |Ada> => |36>\nage |Bo> => |7>\npet |Abe> => |cat>\nswap (*,*) #=> |_self2>")
    assert (db.rule_count(), db.rule_count("age"), db.rule_count("none")) == (4, 2, 0)
    assert db.functions() == [("swap", 2)]
    assert db.complete("a", "age") == ["Ada", "Abe"]
    assert db.complete("a", "pet", limit=1) == ["Abe"]
    assert db.unsaved() == {"sw console": 4}
    db.save("a.sw")
    assert db.unsaved() == {}
    assert db.complete("a", "age", limit=None) == ["Ada", "Abe"]
    db.context = "new"
    assert (db.rule_count(), db.rule_count("previous"), db.rule_count("")) == (0, 0, 0)


def test_convert_learns_nothing(folder):
    text = "|context> => |context: b>\nf |x> => |y>\n|context> => |context: a>\nf |x> => |z>\n"
    Path("in.sw").write_text(text)
    db = SemanticDB()
    db.convert("in.sw", "out.sw")
    written = Path("out.sw").read_text().splitlines()
    assert [line.strip() for line in written if "=>" in line] == text.splitlines()
    assert (db.contexts(), db.rule_count()) == (["sw console"], 0)


def test_console_commands_run_without_a_console(capsys):
    db = SemanticDB()
    script = "quiet on\nhistory\ncups |Ada> +=> |tea>\n.\n.\nundo\nx = Ada\ncups"
    assert db.run(script) == {"tea": 2}
    assert capsys.readouterr().out == ""


def test_a_map_of_one_ket_makes_no_plan(monkeypatch):
    monkeypatch.delattr("semantic_db.evaluator.plans.map_by_plan")
    db = SemanticDB()
    assert db.run("age |*> => |1>\nmap[age, years] 2|Ada>\nyears |Ada>") == {"1": 2}
