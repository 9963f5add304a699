"""Likely mistakes get a warning as they run, and with `strict` an error."""

from random import Random

import pytest

from processes import outcome, sdb
from semantic_db import EvaluationError, SemanticDB, SemanticDBWarning
from semantic_db.console.completion import is_in_body
from semantic_db.evaluator import operator_names
from semantic_db.evaluator.operator_names import Taught
from semantic_db.evaluator.reference import documentation
from semantic_db.evaluator.registry import REGISTRY
from semantic_db.store.knowledge import Knowledge
from semantic_db.syntax import tree
from semantic_db.syntax.lines import console_entries, numbered
from transcript import Transcript, parse_steps
from twins import ARRAYS, DICTS, Twin

RULES = """
mother |Mia> => |Eva>
likes |Mia> => |coffee> + |jam>
gran |*> #=> mother mothr |_self>
"""
USES = [
    "how-many mothr |Mia>",
    "mothr (|Mia> . |Kai>) + mothr |Eva>",
    "(1 + mothr^2) |Mia>",
    "sort-by[mothr] |>",
    "rel-kets[mothr]",
    "similar[mothr] |Mia>",
    "table[who, mothr] |Mia>",
    "find-inverse[mothr]",
    "unlearn[mothr] |Mia>",
    "unlearn(|op: mothr>) |Mia>",
    "mothr |Mia> -=> |Eva>",
    "apply(|op: mothr>, |Mia>)",
    "apply(|op: mother mothr>, |Mia>)",
    "for(|Mia> + |Kai>, |op: mothr>)",
    "filter(|op: mothr>, |Eva>) |Mia>",
    "dump(|op: mothr>) |Mia>",
    "grid-simm(|op: mother>, |op: mothr>)",
    "compile (|op: mothr> . |> . |Mia>)",
    "gran (|Mia> + |Kai>)",
    "map[mothr, out] rel-kets[mother]",
    "map[gran, out] rel-kets[mother]",
    "such-that[gran] rel-kets[mother]",
    "aunt |Mia> => mothr |Mia>",
    "likes |Mia> :=> mothr |Mia>",
    "$\n  for( k |x> in |1> .. |9> ):\n    mothr k |x>\n  end:",
]


@pytest.fixture
def console():
    transcript = Transcript()
    transcript.enter(RULES)
    return transcript


def said(console, text):
    console.enter(text)
    return console.output.messages


@pytest.mark.parametrize("sizes", [DICTS, ARRAYS], ids=["dicts", "arrays"])
@pytest.mark.parametrize("use", USES)
def test_every_way_to_name_an_unknown_operator_warns_once_a_statement(use, sizes):
    twin = Twin(sizes)
    twin.attempt(twin.db.run, f"{RULES}\n{use}\n{use}")
    cause = ": there is no operator mothr; did you mean mother?"
    assert [m.startswith("warning: ") and m.endswith(cause) for m in twin.output.messages] == [
        True,
        True,
    ]
    twin.db = SemanticDB(strict=True)
    assert cause in twin.attempt(twin.db.run, f"{RULES}\n{use}")
    assert not twin.db._machine.context.has_had_rules("out")


@pytest.mark.parametrize(
    "text",
    [
        "mother |Kai>",
        "pet |Mia> => |cat>\npet |Mia> => |>\npet |Mia>\npet(|Mia>)",
        "pet |Mia> => |cat>\nunlearn[*] |Mia>\npet |Mia>",
        "visit |*> #=> seen |log> +=> |__self>\nseen |log>",
        "flip |*> #=> find-inverse[mother]\ninverse-mother |Eva>",
        "area {width |m>} #=> |1>\nwidth |m>",
        "$\n  seen |log> => seen |log> + |a>",
        "if(|yes>, |a>, mothr |Mia>)",
        "table[rank, who, coeff, mother] |Mia>",
        "copy[mother, mum] |Mia>",
        "int-coeffs-to-word 2|cat>",
        "drop-it |*> #=> unlearn[mother] |__self>\ndrop-it |Kai>",
        "$\n  likes |Mia> -=> |cod>",
        "likes (|Mia> + |Kai>) -=> |jam>",
        "|2> ** |3> ++ |4>",
        "|yes> && |no> || |yes>",
    ],
)
def test_no_warning_for_what_is_sound(console, text):
    assert said(console, text) == []


@pytest.mark.parametrize(
    ("before", "op"),
    [
        ("pet |Mia> => |cat>\npet |Mia> => |>\nundo 2", "pet"),
        ("visit |*> #=> seen |log> +=> |a>\nseen |log>\nvisit |*> #=> |a>", "seen"),
        ("visit |*> #=> seen |log> +=> |a>\nseen |log>\nundo", "seen"),
        ("|context> => |other>", "mother"),
    ],
)
def test_an_operator_can_be_unknown_again(console, before, op):
    console.enter(before)
    (message,) = said(console, f"{op} |Mia>")
    assert f"there is no operator {op}" in message


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("unlearn[mother] |Mai>", "did you mean |Mia>?"),
        ("mother |Mai> -=> |Eva>", "did you mean |Mia>?"),
        ("likes |Mia> -=> |cofee>", "does not hold |cofee>; did you mean |coffee>?"),
        ('borrow-from-context["sw consol", mother] |Mia>', "did you mean sw console?"),
        ('borrow-from-context["sw console", mothr] |Mia>', "did you mean mother?"),
        ("|2> ^^ |3> ^^ |2>", "(|2> ^^ |3>) ^^ |2>; for the usual order write |2> ^^ (|3> ^^ |2>)"),
        ("|1> .. |5> -- |1>", "write |1> .. (|5> -- |1>)"),
        ("|yes> || |no> && |no>", "write |yes> || (|no> && |no>)"),
    ],
)
def test_other_warnings(console, text, ending):
    (message,) = said(console, text)
    assert message.startswith("warning: <console>:1:") and message.endswith(ending)


def test_the_brackets_offered_give_what_they_claim(console):
    rng, warned = Random(0), 0
    as_python = {"++": "+", "--": "-", "**": "*"}
    for _ in range(40):
        numbers = [rng.randint(1, 9) for _ in range(5)]
        steps = list(zip(rng.choices(list(as_python), k=4), numbers[1:], strict=True))
        text = f"|{numbers[0]}>" + "".join(f" {symbol} |{n}>" for symbol, n in steps)
        terms = [numbers[0]]
        for symbol, n in steps:
            terms += [terms.pop() * n] if symbol == "**" else [n if symbol == "++" else -n]
        (value,), _ = console.enter(text)
        usual = text
        if console.output.messages:
            warned += 1
            shown = console.output.messages[0].partition("so this is ")[2]
            as_run, _, usual = shown.partition("; for the usual order write ")
            assert console.enter(as_run)[0] == [value] and not console.output.messages
        assert console.enter(usual)[0] == [f"|{sum(terms)}>"] and not console.output.messages
    assert warned > 10


@pytest.mark.parametrize(
    "rule",
    [
        "mother |Mia> => mothr |Kai>",
        "mother (|Kai> + |Mia>) => if(|_self> == |Kai>, |Ida>, mothr |_self>)",
        "date of birth |Kai> => |1990>",
        "2nd-cousin |Kai> #=> |Lea>",
        "age |Mia> => |3> -- how-many notes |Mia>",
    ],
)
def test_a_refused_rule_changes_nothing(console, rule):
    before = console.enter("dump")
    assert said(console, rule)[-1].startswith("error: ")
    assert not any("mothr" in each for each in console.output.messages[:-1])
    assert console.enter("dump") == before


@pytest.mark.parametrize("builtin", REGISTRY.builtins, ids=lambda builtin: builtin.names[0])
def test_what_a_built_in_learns_and_uses_can_be_told_from_its_text(builtin, folder):
    console = Transcript()
    db, learned = console.db, {""}
    for step in parse_steps(documentation(builtin)[1]):
        (entry,) = console_entries(numbered("", step.statement))
        if isinstance(statement := db.parse(entry), tree.Node):
            learned |= operator_names.learned_in(statement)
            uses = operator_names.uses_in(REGISTRY, statement)
            taught = Taught(REGISTRY, Knowledge().current, learned)
            unknown = {use.name for use in operator_names.unknown_among(uses, taught)}
            warned = "\n".join(said(console, step.statement))
            unknown -= {
                *db._machine.context.operators(),
                *db._machine.context.former_operators(),
            }
            assert {op for op in unknown if f"no operator {op}" not in warned} == set()
        else:
            console.enter(step.statement)
    if operator_names.ANY_OPERATOR not in learned:
        for op in db._machine.context.operators():
            assert learned.intersection(operator_names.learned_as(op)), op


def test_python_gets_a_warning_at_its_own_line(capsys):
    db = SemanticDB()
    db.learn("mother", "Mia", "Eva")
    for ask in (lambda: db.recall("mothr", "Mia"), lambda: db.run("mothr |Mia>")):
        with pytest.warns(SemanticDBWarning, match="did you mean mother") as caught:
            assert ask() == {}
        assert [each.filename for each in caught] == [__file__]
    assert capsys.readouterr().err == ""
    with pytest.raises(EvaluationError, match="no operator mothr"):
        SemanticDB(strict=True).recall("mothr", "Mia")


def test_learning_an_empty_value_from_python_forgets():
    db = SemanticDB(strict=True)
    db.learn("mother", "Mia", "Eva")
    db.learn("mother", "Mia", [])
    assert db.recall("mother", "Mia") == {}


@pytest.mark.parametrize("command", [[], ["run"]])
def test_strict_turns_a_warning_into_a_failure(folder, command):
    (folder / "a.sw").write_text("how-many mothr |Mia>\n")
    message = "a.sw:1:10: there is no operator mothr\n"
    assert outcome(sdb(*command, "a.sw")) == (0, "|number: 0>\n", f"warning: {message}")
    status, printed, errors = outcome(sdb(*command, "--strict", "a.sw"))
    assert (status, printed, errors.startswith(f"error: {message}")) == (1, "", True)


def test_an_indented_body_in_a_pipe_ends_with_its_indent():
    text = "f |*> #=>\n  |a>\n\n  |b>\ng |*> #=>\n|c>\n|d>\n\nf |x> . g |x>\n"
    assert outcome(sdb(stdin=text)) == (0, "|b> . |d>\n", "")
    assert is_in_body(["f |*> #=>", "  |a>", "", "  |b>"])
    assert not is_in_body(["f |*> #=>", "  |a>", "f |x>"])
    assert not is_in_body(["f |*> #=>", "  |a>", ""])
