import pickle
from pathlib import Path

import pytest

from semantic_db import (
    FaultyFileError,
    KetSequence,
    ParseError,
    SemanticDB,
    SemanticDBError,
    Superposition,
    simm,
)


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
