import json
from pathlib import Path

import pytest

from processes import sdb
from semantic_db import Match, SemanticDB, SemanticDBError
from terminal import CTRL_D, Terminal

LINKS = str(Path(__file__).parents[2] / "sw-examples" / "links.sw")
PROMPT = "Enter table row number, or name:"
PAIR = "f |p> => 2|a> + |b>\nf |q> => |a> + 3|b> + |c>\n"


def database(text):
    db = SemanticDB()
    db.run(text)
    return db


def answers(*arguments):
    done = sdb("similar", *arguments, "--json")
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("scale", ["", "1e307", "1e-307"])
@pytest.mark.parametrize(
    ("measure", "score"),
    [("simm", 8 / 15), ("cosine", 5 / 55**0.5), ("jaccard", 2 / 3), ("bhattacharyya", 0.812362)],
)
def test_each_measure_at_any_scale(measure, score, scale):
    db = database(f"{PAIR}f |q> => {scale} f |q>")
    assert db.similar("p", "f", measure=measure) == [
        Match("p", 1),
        Match("q", pytest.approx(score, abs=1e-6)),
    ]


def test_the_command_the_operator_and_python_agree():
    db = SemanticDB()
    db.load(LINKS)
    matches = db.similar("feynman", top=5, why=True)
    (answer,) = answers(LINKS, "feynman", "--top", "5", "--why")
    assert (answer["query"], answer["name"]) == ("feynman", "Richard_Feynman")
    assert answer["matches"] == [{**m._asdict(), "why": list(m.why)} for m in matches]
    typed = db.run("select[1,5] like[links-to, cosine, idf, both] |Richard_Feynman>")
    assert list(typed.items()) == [match[:2] for match in matches]
    reasons = db.run(f"why[links-to] (|Richard_Feynman> + |{matches[1].name}>)")
    assert tuple(reasons)[:5] == matches[1].why


def test_wikivec_rules_are_the_default_and_are_taken_as_they_are():
    db = database(PAIR.replace("f |", "wikivec |") + "g |p> => |q>")
    expected = dict(db.run("self-similar[wikivec] |p>"))
    assert {match.name: match.score for match in db.similar("p")} == expected
    assert dict(db.run("like[wikivec] |p>")) == expected


def test_rules_named_like_and_why_still_work():
    db = database(PAIR + "like |p> => |tea>\nwhy |*> #=> |because>")
    assert str(db.run("like |p> + why |p> + like |q>")) == "|tea> + |because>"


def test_a_general_rule_does_not_make_a_misspelling_a_name():
    db = database("f |Paris> => |a>\nf |Context> => |b>\nf |*> #=> |a>")
    assert [db.similar(typed, "f")[0].name for typed in ("paris", "context")] == [
        "Paris",
        "Context",
    ]


@pytest.mark.parametrize("why", [[], ["--why"]])
def test_all_gives_each_names_own_answer(folder, why):
    odd = 'f |"é\t<0A;{> => |a> + |c>\nf |nothing> => 0|a>\n'
    (folder / "f.sw").write_text(PAIR + odd, encoding="utf-8")
    options = ["--op", "f", "--top", "2", *why]
    every = answers("f.sw", "--all", *options)
    assert [answer["name"] for answer in every] == ["p", "q", '"é\t\n{', "nothing"]
    assert every[2:] == [answers("f.sw", each["name"], *options)[0] for each in every[2:]]
    rows = [
        line.split("\t") for line in sdb("similar", "f.sw", "--all", *options).stdout.split("\n")
    ]
    assert rows[2] == ["p", "2", "q", "53.33", *["b, a"] * len(why)]
    assert [len(row) for row in rows[:-1]] == [4 + len(why)] * 7


def test_another_encoding(folder):
    (folder / "f.sw").write_text("f |café> => |a>\n", encoding="latin-1")
    assert answers("f.sw", "cafe", "--encoding", "latin-1")[0]["name"] == "café"


@pytest.mark.parametrize(
    ("text", "arguments", "cause"),
    [
        ("", ["p"], "f.sw: there are no rules"),
        (PAIR + "g |p> => |q>", ["p"], "several operators: f, g; choose one with --op"),
        (PAIR, ["p", "--op", "h"], "operator 'h'; the operators are f"),
        (PAIR, ["zzzz"], "is near 'zzzz'"),
        (PAIR, ["p", "--direction", "in"], "'p' has no pattern"),
        (PAIR, ["a", "--direction", "out"], "'a' has no pattern"),
        (PAIR, [], "give a NAME"),
        (PAIR, ["p", "--all"], "not both"),
        (PAIR, ["p", "--top", "0"], "1 or more"),
    ],
)
def test_bad_input_names_its_cause(folder, text, arguments, cause):
    (folder / "f.sw").write_text(text)
    done = sdb("similar", "f.sw", *arguments)
    assert done.returncode and not done.stdout
    assert done.stderr.count("error:") == 1 and cause in done.stderr


@pytest.mark.parametrize("options", [{"top": 0}, {"top": "3"}, {"measure": "near"}, {"op": 3}])
def test_bad_arguments_in_python(options):
    with pytest.raises(SemanticDBError):
        database(PAIR).similar("p", **options)


def test_the_prompt_takes_rows_and_names_and_survives_mistakes():
    with Terminal("similar", LINKS, "feynman", "--top", "3", prompt=PROMPT) as terminal:
        assert terminal.lines[0] == "name:     Richard_Feynman (nearest to 'feynman')"
        assert terminal.enter("2", PROMPT)[0] == "name:     Julian_Schwinger"
        assert terminal.enter("4", PROMPT)[0].startswith("error: there is no row 4")
        assert terminal.enter("zzzz", PROMPT)[0].startswith("error: no name")
        terminal.press("niels\t")
        terminal.wait_for_prompt("Niels_Bohr")
        assert terminal.enter("", PROMPT)[0] == "name:     Niels_Bohr"
        terminal.press("q\r")
        assert terminal.exit_status() == 0


def test_with_no_name_a_terminal_starts_at_the_prompt():
    with Terminal("similar", LINKS, prompt=PROMPT) as terminal:
        terminal.press(CTRL_D)
        assert terminal.exit_status() == 0
