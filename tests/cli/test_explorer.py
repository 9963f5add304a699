"""`sdb similar` and `sdb words`, run as a user would."""

import json
from pathlib import Path

import pytest

from processes import outcome, sdb
from semantic_db import Match, SemanticDB, SemanticDBError
from semantic_db.kernels.measures import spearman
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
    assert db.similar("p", "f", measure=measure, weight="none", direction="out") == [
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
    options = ["--direction", "out", "--measure", "simm", "--weight", "none", "--top", "2", *why]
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
        (PAIR, ["p", "--op", "F"], "operator 'F'; did you mean f?"),
        (PAIR, ["p", "--op", "h"], "operator 'h'; the operators are f"),
        (PAIR, ["zzzz"], "is near 'zzzz'"),
        (PAIR, ["p", "--direction", "in"], "'p' has no pattern"),
        (PAIR, ["a", "--direction", "out"], "'a' has no pattern"),
        (PAIR, [], "give a NAME"),
        (PAIR, ["p", "--all"], "not two of them"),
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


@pytest.fixture
def texts(folder):
    pets = "The cat drinks milk.\nThe dog drinks water.\nA cat chases the dog.\n"
    (folder / "pets.txt").write_text(pets)
    longer = "The cat drinks milk. The dog drinks water. " * 5 + "The yak drinks milk. " * 4
    (folder / "longer.txt").write_text(longer + "Amen.")


def word_answers(*arguments):
    done = sdb("words", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_two_words(texts):
    expected = {"score": 0.542486, "distance": 1.421212, "left": 0.763441, "right": 0.316228}
    assert word_answers("pets.txt", "Cat", "dog") == [pytest.approx(expected, abs=1e-6)]
    [apart] = word_answers("pets.txt", "milk", "water", "--window", "sentence", "--why")
    assert (apart["distance"], apart["right"], apart["why"]) == (None, 0, ["drinks", "the"])
    assert "distance: infinite" in sdb("words", "pets.txt", "milk", "water").stdout


def test_rare_words_are_offered_only_in_a_tiny_text(texts):
    def names(text, word):
        return [match["name"] for match in word_answers(text, word)[0]["matches"]]

    assert names("pets.txt", "milk")[0] == "milk" and "water" in names("pets.txt", "milk")
    assert "yak" not in names("longer.txt", "cat")
    assert names("longer.txt", "yak")[:2] == ["yak", "cat"]


@pytest.mark.parametrize("name", ["counts.sw", "counts.swb", "COUNTS.DB"])
def test_saved_counts_give_the_same_answers(name, texts):
    first = word_answers("longer.txt", "cat", "--why", "-o", name)
    assert word_answers(name, "cat", "--why") == first
    assert word_answers(name, "amen")[0]["matches"] == []


def test_rated_pairs(folder, texts):
    (folder / "pairs.csv").write_text("a,b,mean\nCat,dog,9\nmilk,water,3\ncat,zebra,5\ncat,cat,10")
    *rows, last = word_answers("pets.txt", "--pairs", "pairs.csv")
    assert [row["score"] for row in rows] == pytest.approx([0.542486, 0.636456, 1], abs=1e-6)
    assert last == {"spearman": 0.5, "pairs": 3}


def test_equal_numbers_share_their_rank():
    assert spearman([1, 2, 2, 3], [1, 3, 2, 4]) == pytest.approx(0.9**0.5)
    assert spearman([1, 1], [1, 2]) is None


def test_a_search_sees_a_new_text(texts):
    db = SemanticDB()
    assert "yak" not in db.run("load-text longer.txt\nsimilar-words |cat>")
    assert "yak" in db.run("load-text longer.txt\nsimilar-words |cat>")


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("pets.txt drinsk", 1, "unknown word 'drinsk'; the nearest known words are drinks"),
        ("pets.txt cat zebra", 1, "unknown word 'zebra'"),
        ("pets.txt -o pets.txt", 1, "cannot save counts as pets.txt"),
        ("nowhere.txt cat", 1, "no such file"),
        ("pets.txt cat --window none", 2, "the window must be"),
        ("pets.txt", 2, "give a WORD"),
    ],
)
def test_mistakes_with_words(arguments, status, cause, texts):
    code, printed, errors = outcome(sdb("words", *arguments.split()))
    assert (code, printed) == (status, "") and cause in errors
