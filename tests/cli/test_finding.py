"""`sdb recommend`, `sdb analogy`, and the facts about names, run as a user would."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from processes import sdb

EXAMPLES = Path(__file__).parents[2] / "sw-examples"
RATINGS = ("ratings.csv", "--columns", "readerId,bookId,rating")
TITLED = (*RATINGS, "--with", "books.csv", "--title", "title")


@pytest.fixture(autouse=True)
def examples(folder):
    shutil.copytree(EXAMPLES, folder, dirs_exist_ok=True)


def answers(*arguments):
    done = sdb(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_every_user_gets_their_own_answer_in_each_form():
    options = ("recommend", *TITLED, "--top", "2", "--why", "--show", "genres")
    every = answers(*options, "--all")
    assert len(every) == 36 and every[4:5] == answers(*options, "--for", "5")
    sdb(*options, "--all", "-o", "out.csv")
    row, match = (
        next(csv.DictReader(Path("out.csv").read_text().splitlines())),
        every[0]["matches"][0],
    )
    assert [row[x] for x in ("name", "match", "label", "why_1", "genres")] == [
        "1",
        match["name"],
        match["label"],
        match["why"][0],
        *match["shown"]["genres"],
    ]
    lines = sdb(*options, "--all").stdout.splitlines()
    assert lines[0] == "name\trank\tmatch\tscore\tgenres\twhy" and len(lines) == 73


def test_all_with_titles_answers_for_their_side():
    every = answers("similar", *TITLED, "--all", "--top", "3")
    assert len(every) == 20
    assert every[:1] == answers("similar", *TITLED, every[0]["name"], "--top", "3")


def test_two_files_may_describe_the_two_sides_by_one_operator():
    Path("readers.csv").write_text("readerId,title\n1,Ann\n2,Bo\n")
    (answer,) = answers("recommend", *TITLED, "--with", "readers.csv", "--for", "ann", "--top", "1")
    assert (answer["name"], answer["matches"][0]["name"]) == ("Ann", "The War of the Worlds")
    done = sdb("recommend", *TITLED, "--with", "readers.csv", "--for", "Anna")
    assert "did you mean 'Ann'" in done.stderr


def test_numbers_with_no_header_get_a_hint():
    Path("bare.csv").write_text(Path("ratings.csv").read_text().partition("\n")[2])
    assert "--sides 2" in sdb("similar", "bare.csv", "--columns", "1,2,3", "1").stderr
    assert "--sides 2" not in sdb("similar", *RATINGS, "1").stderr


def test_a_guess_is_told_whatever_the_form():
    done = sdb("similar", *TITLED, "drakula", "--json")
    assert "note: took 'drakula' for 'Dracula'" in done.stderr
    assert "took" not in sdb("similar", *TITLED, "dracula", "--json").stderr


def test_a_name_may_follow_themes():
    (answer,) = answers("similar", "links.sw", "--themes", "paris")
    assert answer["name"] == "Paris"
    assert "using 153 themes" in sdb("similar", "links.sw", "paris", "--themes", "900").stderr


def test_questions_are_answered_in_order_and_marked():
    rows = ["Capitals", "a\tb\tc\tanswer", ": part", "France\tParis\tItaly\tRome", ""]
    rows += ["france\tparis\tatlantis\tRome", "France\tParis\tItaly\tBread", "Paris\tFrance\tRome"]
    Path("q.tsv").write_text("\r\n".join(rows))
    every = answers("analogy", "links.sw", "--questions", "q.tsv", "--top", "1")
    assert [[x["name"] for x in each["matches"]] for each in every] == [
        ["Rome"],
        [],
        ["Rome"],
        ["Italy"],
    ]
    done = sdb("analogy", "links.sw", "--questions", "q.tsv")
    assert done.stdout.endswith("right at the first answer: 50.0%, 1 of 2\n")
    assert "the questions with the unknown 'atlantis'" in done.stderr


def test_a_converted_snapshot_has_its_themes():
    sdb("convert", "notes", "notes.swb", "--themes", "3")
    assert b'"strengths"' in Path("notes.swb").read_bytes()
    options = ("bread", "--themes", "3")
    assert answers("similar", "notes.swb", *options) == answers("similar", "notes", *options)


def test_hashed_reasons_are_shown_as_labels():
    sdb("run", "find-similar-pages.sw")
    sdb("wikivec.sw", "-e", "save[wikivec] alone.sw")
    for file in ("wikivec.sw", "alone.sw"):
        (answer,) = answers("similar", file, "Paul_Dirac", "--why", "--top", "2")
        assert "Quantum_mechanics" in answer["matches"][1]["why"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("recommend", *RATINGS, "--for", "99"), "no user in bookId is called '99'"),
        (("recommend", *RATINGS, "--for", "1", "--for", "2"), "give --for only once"),
        (("recommend", *TITLED, "emma", "--with-key", "genres"), "describes none of its names"),
        (("recommend", *RATINGS), "give a NAME or --for USER"),
        (("recommend", "ratings.csv", "--for", "1"), "--columns USER,ITEM,RATING"),
        (("recommend", *TITLED, "emma", "--split", "genre=|"), "no column 'genre'"),
        (("recommend", *TITLED, "emma", "--show", "genre"), "did you mean genres?"),
        (("recommend", *TITLED, "emma", "--where", "genres"), "is not OP=VALUE"),
        (("recommend", *TITLED, "--all", "-o", "books.csv"), "this run read it"),
        (("analogy", "links.sw", "France", "Paris"), "give three names"),
        (("analogy", "links.sw", "--questions", "farm-pairs.csv", "x"), "give three names"),
        (("similar", "links.sw", "--query", "cats"), "only with documents"),
        (("similar", "links.sw", "Paris", "--themes", "--measure", "simm"), "by cosine"),
        (("convert", "links.sw", "out.sw", "--themes"), "only a snapshot"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    done = sdb(*arguments)
    assert done.returncode and done.stderr.count("error:") == 1 and cause in done.stderr
