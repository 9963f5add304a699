"""Mistakes that give a plausible wrong answer: what a run says of them, and `sdb check`."""

import re

import pytest

from semantic_db import SemanticDB, SemanticDBError, SemanticDBWarning
from semantic_db.cli import main
from semantic_db.evaluator import operator_names
from semantic_db.files import sw_reader
from transcript import Transcript

RULES = """\
age |Ann> => |40>
age |Mia> => |9>
likes |Ann> => |bread> + |milk>
pair (*,*) #=> |_self1>
"""
SEEN_WITHOUT_RUNNING = {
    "if(age |Ann> > 18, |a>, |b>)": "error: 18 is a multiplier with no ket",
    "age |Ann> ++ 1": "write |1>",
    "age |Ann> + 1": "write |1>",
    "age |Bo> => 41": "write |41>",
    "age |Bo> => plus[1] 3": "error: 3 is a multiplier with no ket",
    "age |Bo> => plus[1] (3 + 4)": "write |3>",
    "age |Bo> => 3^2": "write |3>",
    "is-prime 7": "write |7>",
    "f |*> #=> is-prime 7\nf |a>": "write |7>",
    'age |Ann> => "Billy"': "write |Billy>",
    "pair(|a>)": "is written pair(_, _)",
    "pair(|a>, |b>, |c>)": "is written pair(_, _)",
    "assert(age |Zed>, 40)": "write |40>",
    "f |*> #=> 7\nf |a>": "write |7>",
    "x |Ann> => |tea> -- |jam>": "error: |tea> holds no number",
    "gran |*> => age age |_self>": "write #=>",
    "where(age > |10>) |Ann>": "has no |_self>",
    "  + |jam>": "does not continue",
    "how-many pair |a>": "is written pair(_, _)",
    "how many age |Ann>": "did you mean how-many?",
    "max age |Ann>": "did you mean largest?",
    "sum age |Ann>": "did you mean total?",
    "borrow-from-context[nope, age] |Ann>": "there is no context nope",
    'borrow-from-context["sw console", agge] |Ann>': "did you mean age?",
    "compile (|op: srang> . |> . |1> . |3>)": "there is no operator srang",
    "similar-grid(|op: age>) |op: aftr>": "there is no operator aftr",
}
SEEN_BY_RUNNING = {
    "likes Ann": "there is no operator Ann; did you mean |Ann>?",
    "likes Ann + |jam>": "did you mean |Ann>?",
    "Ann |jam>": "there is no operator Ann\n",
    "age (|Ann> + |Mia>) > |10>": "its left side holds 2 kets",
    "assert(|yes> + |no>)": "only the first ket",
    "assert(age |Mia> > |10>)": "the condition is |no>, from |9> > |10>",
    "assert(1.0002|a>, |a>)": "|a> has 1.0002, not 1",
    "assert(age |Mai>, |9>)": "did you mean |Mia>?",
    "assert(age |Mai>, age |Zed>)": "warning: both values are empty",
    "age |Ann> => age |Mai>": "note: the value is empty, so this forgets age |Ann>: nothing is",
    "age |Ann> => |39> -- likes |Bo>": "this forgets age |Ann>",
    "first age |Kai> => |Kai>": "its subject is empty",
    "likes |Ann> -=> |bread> + |mlk>": "does not hold |mlk>; did you mean |milk>?",
    "unlearn[age] (|Ann> + |Mai>)": "did you mean |Mia>?",
}
SOUND = [
    "(1 + 2 age) |Ann>",
    "(2 == 1) |a>",
    "(age 2 + 3) |Ann>",
    "how-many 2 rel-kets[age]",
    "age |Ann> => |>",
    "age |Ann> :=> age |Zed>",
    "old |*> => where(age |_self> > |9>) |Ann>",
    "likes |Ann> -=> split |bread jam>",
    "find-unique[age]\nassert(unique-age |Zed>, |>)",
    "map[age, years] |>\nyears |Ann>",
    "seen |x> => |>\nseen |x>",
    "|context> => |context: B>\nborrow-from-context[B, to-upper] |a>",
]


@pytest.fixture(params=[1, 10**9], ids=["bulk", "plain"])
def sdb(request, folder, monkeypatch, capsys):
    """Runs a command on one file, and gives the status and the messages without their places."""
    monkeypatch.setattr(sw_reader, "SMALLEST_SCANNED", request.param)

    def run(text, *command):
        (folder / "a.sw").write_text(text)
        status = main([*command, "a.sw"])
        return status, re.sub(r"a\.sw:\d+:\d+: ", "", capsys.readouterr().err)

    return run


@pytest.mark.parametrize(("text", "said"), SEEN_WITHOUT_RUNNING.items())
@pytest.mark.parametrize("command", [[], ["check"]])
def test_a_run_and_a_check_both_say_it(text, said, command, sdb):
    messages = sdb(RULES + text, *command)[1]
    assert said in messages
    assert len(re.findall(r"^(error|warning):", messages, re.MULTILINE)) == 1


@pytest.mark.parametrize("command", [["run"], ["check", "--script"]])
def test_a_number_may_multiply_the_default_ket(command, sdb):
    assert sdb(f"{RULES}x = Ann\nage 2", "--strict", *command) == (0, "")
    assert sdb(f"{RULES}x = Ann\nage |Mia> => age 2", *command)[0] == 1


@pytest.mark.parametrize(("text", "said"), SEEN_BY_RUNNING.items())
def test_a_run_says_it(text, said, sdb):
    assert said in sdb(RULES + text)[1]


@pytest.mark.parametrize("text", SOUND)
@pytest.mark.parametrize("command", [[], ["check"]])
def test_nothing_is_said_of_what_is_sound(text, command, sdb):
    assert sdb(f"{RULES}age |Ann>\n{text}", "--strict", *command) == (0, "")


@pytest.mark.parametrize(
    "text",
    [
        "a |x> => |2> ++ |3> ** |4>",
        "a |x> => |1>\na |x> => |2>",
        "a |x> => |1>\na |x> _=> |2>",
        "a |x> => |1>\nprint |loading>\na |x> => |2>",
    ],
)
def test_strict_refuses_whatever_a_check_warns_of(text, sdb):
    assert sdb(text) == (0, "")
    for command in ([], ["run"], ["check"]):
        assert sdb(text, "--strict", *command)[0] == 1
    with pytest.raises(SemanticDBError):
        SemanticDB(strict=True).load("a.sw")


def test_a_faulty_rule_is_not_blamed_on_its_uses(sdb):
    assert "warning" not in sdb("likes |Ann> => |tea>, |jam>\nlikes |Ann>")[1]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("learn(|op: b> _ |c>, |x>, |1>)\nmothr |x>", "not reported as unknown: mothr"),
        ("n |x> => n |x> + |a>", "this line gives it its first"),
        ("m |a> => |b>\nm |a>\nm |a> => zzz |b>", "is an error if that would forget"),
        ("their |a> => |b>\nmother |a>\ncost |a>", "operator mother in the files checked\n"),
        ("cost |a>", "operator cost in the files checked\n"),
        ("laod z.sw", "did you mean load z.sw?"),
    ],
)
def test_a_check_gives_the_true_cause(text, said, sdb):
    assert said in sdb(text, "check", "--script")[1]


@pytest.mark.parametrize("command", [[], ["check"]])
def test_only_so_many_near_names_are_looked_for(command, sdb):
    count = operator_names.MAX_SUGGESTIONS
    messages = sdb(RULES + "liks |Ann>\n" * (count + 5), *command)[1]
    assert (messages.count("no operator"), messages.count("did you mean")) == (count + 5, count)


def test_a_piped_body_indented_by_one_space_swallows_nothing():
    _, errors = Transcript().enter("h |*> #=>\n |a>\nassert(|1>, |2>)")
    assert "there is no body" in errors
    assert "assertion failed" in errors


def test_a_warning_from_a_load_belongs_to_the_caller(folder):
    (folder / "w.sw").write_text("b |x> => zz |x>")
    with pytest.warns(SemanticDBWarning) as caught:
        SemanticDB().load("w.sw")
    assert caught[0].filename == __file__
