from functools import partial
from itertools import count

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from semantic_db import EvaluationError, KetSequence, SemanticDB, Superposition, function, operator
from semantic_db.console.completion import ConsoleCompleter
from semantic_db.evaluator.registry import REGISTRY
from transcript import Transcript

pytestmark = pytest.mark.usefixtures("private_registry")


def answer(text):
    return str(SemanticDB().run(text))


@pytest.mark.parametrize(
    ("on", "work", "expected"),
    [
        ("label", str.upper, "2|A> + |B> . |C>"),
        ("label", lambda machine: machine * 2, "2|aa> + |bb> . |cc>"),
        ("coefficient", lambda c: 3, "3|a> + 3|b> . 3|c>"),
        ("ket", lambda label, c: {"x": 1}, "2|x> . |x>"),
        ("ket", lambda label, c: (label, c + 1), "3|a> + 2|b> . 2|c>"),
        ("ket", lambda label, c: None if label == "a" else label, "|b> . |c>"),
        ("sp", lambda kets: 2 * kets - "b", "4|a> + |b> . 2|c> - |b>"),
        ("sp", lambda kets: (label for label in kets), "|a> + |b> . |c>"),
        ("seq", lambda value: value[::-1], "|c> . 2|a> + |b>"),
        ("none", lambda: KetSequence(["x", {"": 1}, {"y": 2}]), "|x> . |> . 2|y>"),
        ("none", partial(dict.fromkeys, "xy", 2), "2|x> + 2|y>"),
    ],
)
def test_each_scope_takes_plain_python(on, work, expected):
    assert operator("mine", on=on)(work) is work
    assert answer("mine (2|a> + |b> . |c>)") == expected


def test_parameters_follow_their_annotations():
    @operator("mine", on="none")
    def mine(loose, whole: "int", real: float | None = None, *texts: str):
        return repr((loose, whole, real, *texts))

    assert answer("mine[3, 4]") == "|(3, 4, None)>"
    assert answer("mine[x, 4, 5, 6, y]") == "|('x', 4, 5.0, '6', 'y')>"
    with pytest.raises(EvaluationError, match=r"parameter 2 of mine\[...\] must be a whole"):
        answer("mine[1, 1.5]")
    with pytest.raises(EvaluationError, match=r"write mine\[loose, whole\] or"):
        answer("mine[1]")


def test_arguments_follow_their_annotations():
    @function("mine")
    def mine(loose, flat: Superposition, *rest: KetSequence, given):
        return " ".join(f"{type(x).__name__[0]}{len(x)}" for x in (loose, flat, *rest, given))

    assert answer("mine(|a>, |a> . |b> + |c>, |a>, |>) (|a> . |b>)") == "|S1 S3 K1 K0 K2>"


def test_a_result_is_copied():
    tally = {"x": 1}
    operator("mine", on="none")(lambda: tally)
    db = SemanticDB()
    db.run("kept |a> => mine")
    tally["x"] = 2
    assert db.recall("kept", "a") == {"x": 1}


@pytest.mark.parametrize(
    ("on", "result"),
    [
        ("label", 3),
        ("label", None),
        ("coefficient", "3"),
        ("coefficient", float("nan")),
        ("sp", 3),
        ("sp", {1: 1}),
        ("sp", {"a": 10**400}),
        ("sp", [{"a": 1}]),
    ],
)
def test_a_wrong_result_is_an_error(on, result):
    operator("mine", on=on)(lambda given: result)
    with pytest.raises(EvaluationError, match="1:1: mine gave a result that cannot be used: a "):
        answer("mine |a>")


def test_an_exception_becomes_an_error_and_keeps_its_cause():
    operator("mine", on="coefficient")(lambda c: 1 / c)
    with pytest.raises(EvaluationError, match="1:1: mine raised ZeroDivisionError") as caught:
        answer("mine 0|a>")
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def takes_a_list(label, items: list[int]): ...


@pytest.mark.parametrize(
    ("declare", "cause"),
    [
        (lambda: operator("my op", on="sp"), "not a name"),
        (lambda: operator("", on="sp"), "not a name"),
        (lambda: operator(on="sp"), "give the name"),
        (lambda: function(len), "give the name"),
        (lambda: operator("mine", on="kets"), "on must be one of"),
        (lambda: function("how-many"), "already a built-in"),
        (lambda: operator("mine", on="ket")(lambda ket: 1), "a label and a coefficient"),
        (lambda: function("mine")(lambda: 1), "must take an argument"),
        (lambda: function("mine")(lambda a, *, b: 1), "needs a default"),
        (lambda: function("mine")(3), "not a callable"),
        (lambda: operator("mine", on="label")(takes_a_list), "must be a str, int or float"),
    ],
)
def test_a_bad_declaration_is_refused_at_once(declare, cause):
    with pytest.raises(EvaluationError, match=cause):
        declare()
    assert not REGISTRY.named("mine")


def test_declaring_again_reaches_rules_that_have_already_run():
    db = SemanticDB()
    db.run("plain |*> #=> mine |_self>\nwhole (*) #=> mine[2] |_self>")
    assert db.recall("plain", "a") == {}
    operator("mine", on="label")(lambda label, times=3: label * times)
    assert str(db.run("plain |a> . whole |a>")) == "|aaa> . |aa>"
    operator("mine", on="label")(lambda label: label + "!")
    assert str(db.run("plain |a>")) == "|a!>"
    with pytest.raises(EvaluationError, match=r"there is no mine\[_\]"):
        db.run("whole |a>")
    assert len(REGISTRY.named("mine")) == 1


def test_map_on_a_large_operator_makes_every_call(folder):
    calls = count(1)
    operator("mine", on="label")(str.upper)
    operator("tick", on="coefficient")(lambda c: next(calls))
    (folder / "large.sw").write_text("".join(f"next |{n}> => |a> + |b>\n" for n in range(20_000)))
    db = SemanticDB()
    db.load("large.sw")
    db.run("""
        loud |*> #=> mine next |_self>
        numbered |*> #=> tick next |_self>
        map[loud] rel-kets[next]
        map[numbered] rel-kets[next]
    """)
    assert str(db.run("loud |19999> . numbered |19999>")) == "|A> + |B> . 39999|a> + 40000|b>"


def test_it_has_usage_and_gives_way_to_rules():
    @operator("mine", on="label")
    def mine(label):
        """Shout."""
        return label.upper()

    transcript = Transcript()
    assert transcript.enter("usage mine") == (["mine", "  Shout."], "")
    assert transcript.enter("mine |a> => |rule>\nmine |a>") == (["|rule>"], "")


def test_a_databases_own_built_in_is_for_it_alone():
    db, other = SemanticDB(strict=True), SemanticDB(strict=True)
    db.operator("mine", on="label")(str.upper)
    db.function("both")(lambda a, b: a + b)
    assert str(db.run("both(mine |a>, apply(|op: mine>, |b>))")) == "|A> + |B>"
    with pytest.raises(EvaluationError, match="there is no operator mine"):
        other.run("mine |a>")
    with pytest.raises(EvaluationError, match="there is no function both"):
        other.run("both(|a>, |b>)")
    with pytest.raises(EvaluationError, match="already a built-in"):
        db.function("how-many")


def test_its_own_comes_before_a_shared_one_whichever_is_newer():
    db, other = SemanticDB(), SemanticDB()
    operator("mine", on="label")(lambda label, times=2: label * times)
    function("mine")(lambda a, b: b)
    for each in (db, other):
        assert each.run("f |*> #=> mine |_self>\nf |a>") == {"aa": 1}
    db.operator("mine", on="label")(str.upper)
    operator("mine", on="label")(lambda label, mark="!": label + mark)
    assert [db.run("f |a>"), other.run("f |a>")] == [{"A": 1}, {"a!": 1}]
    assert db.run("mine(|a>, |b>)") == {"b": 1}
    with pytest.raises(EvaluationError, match=r"there is no mine\[_\]"):
        db.run("mine[x] |a>")


def test_a_rule_that_undo_brings_back_uses_the_newest_built_in():
    db = SemanticDB()
    db.operator("mine", on="label")(str.upper)
    db.run("f |*> #=> mine |_self>\nf |a>\nf |*> => |b>")
    db.operator("mine", on="label")(lambda label: label + "!")
    assert db.run("undo\nf |a>") == {"a!": 1}


def test_help_completion_and_warnings_know_a_databases_own():
    transcript = Transcript()

    def offered():
        completer = ConsoleCompleter(transcript.db)
        return [each.text for each in completer.get_completions(Document("holl"), CompleteEvent())]

    assert offered() == []

    @transcript.db.operator("holler", on="label")
    def holler(label):
        """Shout."""
        return label.upper()

    assert offered() == ["holler"]
    assert transcript.enter("help holler") == (["holler", "  Shout."], "")
    transcript.enter("hollr |a>")
    assert "did you mean holler?" in transcript.output.messages[-1]
    assert "holler" not in " ".join(Transcript().enter("usage")[0])
