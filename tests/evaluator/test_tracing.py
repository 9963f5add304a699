import pytest

from semantic_db import SemanticDB, SemanticDBError

RULES = """
mother |Ada> => |Anne>
age |person: *> => |old>
twice |*> #=> 2 |_self>
once |*> !=> |1>
swap (*,*) #=> |_self2> . |_self1>
down |0> => |bottom>
down |*> #=> down minus[1] |_self>
"""


@pytest.fixture
def db():
    db = SemanticDB(seed=1)
    db.run(RULES)
    return db


@pytest.mark.parametrize(
    ("query", "line"),
    [
        ("mother |Ada>", "mother |Ada>  ->  |Anne>  (exact rule)"),
        ("age |person: X>", "age |person: X>  ->  |old>  (general rule age |person: *>)"),
        ("twice |a>", "twice |a>  ->  2|a>  (stored rule twice |*> #=> 2 |_self>)"),
        ("twice |a>", "  2 |a>  ->  2|a>"),
        ("once |a>", "once |a>  ->  |1>  (memoizing rule once |*> !=> |1>)"),
        ("swap(|a>, |b>)", "(function rule swap (*,*) #=> |_self2> . |_self1>)"),
        ("to-upper |a>", "to-upper |a>  ->  |A>  (built-in)"),
        ("age |Ada>", "(no rule: |Ada> has only mother)"),
        ("age mother |Ada>", "(no rule: |Anne> has no rules of its own)"),
        ("mother^3 |Ada>", "(no rule: the input is empty)"),
        ("aeg |Ada>", "(no rule: aeg is not a known operator)"),
        ("swap |Ada>", "(no rule: swap is a function of 2 arguments)"),
        ("mother (|Bo> + |Ada>)", "  mother |Ada>  ->  |Anne>  (exact rule)"),
        ("how-many mother range(|1>, |500>)", "  ... 490 more steps"),
        ("range(|1>, |500>)", "|1> + |2> + |3> + |4> ... [500 kets]  (built-in)"),
    ],
)
def test_each_step_names_its_rule(query, line, db, capsys):
    db.run(f"trace {query}")
    assert any(each.endswith(line) for each in capsys.readouterr().out.splitlines())


def test_a_deep_trace_is_cut_short_and_leaves_nothing_behind(db, capsys):
    assert db.run("trace down |10000>") == {"bottom": 1}
    assert 10 < len(capsys.readouterr().out.splitlines()) < 40
    assert db.run("down |3>") == {"bottom": 1}
    db.run("trace down |1>")
    assert "down |3>" not in (shown := capsys.readouterr().out)
    assert "down |0>  ->  |bottom>  (exact rule)" in shown


def test_the_steps_before_an_error_are_shown(db, capsys):
    with pytest.raises(SemanticDBError, match="1:7: parameter 1"):
        db.run("trace select[x, 1] mother |Ada>")
    assert capsys.readouterr().out.splitlines()[-1].startswith("select[x, 1] |Anne>  ->  stopped")


def test_it_shares_the_default_ket_and_the_random_draws(db):
    draw = "pick-elt range(|1>, |9999>)"
    plain = SemanticDB(seed=1)
    assert [db.run(f"trace {draw}"), db.run(draw)] == [plain.run(draw), plain.run(draw)]
    assert db.run("x = Ada\ntrace mother") == {"Anne": 1}
