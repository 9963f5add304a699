"""Tables of two kinds of thing, with titles, more columns and filters."""

from pathlib import Path
from random import Random

import pytest

from semantic_db import EvaluationError, SemanticDB

EXAMPLES = Path(__file__).parents[2] / "sw-examples"


def loaded(header, rows, **options):
    Path("t.csv").write_text("\n".join([header, *rows]) + "\n")
    db = SemanticDB()
    db.load("t.csv", header=True, **options)
    return db


@pytest.fixture
def books():
    db = SemanticDB()
    db.load(EXAMPLES / "ratings.csv", columns="readerId,bookId,rating")
    db.load(EXAMPLES / "books.csv", split="genres=|")
    return db


@pytest.mark.parametrize(
    ("header", "is_apart"),
    [
        *((x, True) for x in ("userId,movieId", "user,item", "USER ID,Book-No", "id,floor")),
        *((x, True) for x in ("student_id,subject_id", "reviewer_id,review_id", "manager,site")),
        *((x, False) for x in ("parent_id,id", "manager_id,employee_id", "from_id,user_id")),
        *((x, False) for x in ("page,target", "subject,object", "citing_id,paper_id")),
        *((x, False) for x in ("source,target", "from,to", "user1,user2", "caller,called")),
        *((x, False) for x in ("id,manager_id", "page,links_to", "FromNodeId,ToNodeId")),
        *((x, False) for x in ("paper,cites", "user_id,friend_id", "follower,followee")),
    ],
)
def test_a_header_says_whether_a_number_is_one_thing(folder, header, is_apart):
    db = loaded(header, ["1,1", "1,2", "2,3", "3,1", "3,2"], edges="op")
    assert bool(db.search().method.sides) == is_apart
    assert (db.search(sides=1).method.sides, bool(db.search(sides=2).method.sides)) == ((), True)


def test_the_same_words_in_both_columns_are_the_same_things(folder):
    db = loaded("teacher,pupil", ["Ann,Bo", "Bo,Cy", "Cy,Ann", "Cy,Di"], edges="op")
    assert not db.search().method.sides


@pytest.mark.parametrize("settings", [{}, {"measure": "simm"}, {"themes": 4}, {"direction": "out"}])
def test_numbers_that_collide_score_as_if_they_did_not(folder, settings):
    rng = Random(3)
    rows = sorted({(rng.randrange(12), rng.randrange(15)) for _ in range(70)})
    rows = [(*row, rng.randint(1, 5)) for row in rows]
    plain = loaded("user,film,rating", [f"{u},{f},{r}" for u, f, r in rows], edges="op")
    marked = loaded("user,film,rating", [f"{u},f{f},{r}" for u, f, r in rows], edges="op")
    for user in map(str, range(12)):
        found, expected = (db.similar(user, **settings) for db in (plain, marked))
        assert {x: c for x, c, _ in found} == pytest.approx(
            {x: c for x, c, _ in expected}, abs=1e-5
        )


@pytest.mark.parametrize("name", ["r.sw", "r.sw.gz", "r.swb"])
def test_the_sides_outlast_a_save(books, folder, name):
    books.save(name)
    again = SemanticDB()
    again.load(name)
    for typed in ("1", "dracula"):
        assert again.similar(typed, "bookId", title="title") == books.similar(
            typed, "bookId", title="title"
        )


def test_a_title_names_its_own_side(books):
    readers = books.similar("1", "bookId", title="title", why=True)
    assert all(x.name.isdigit() and not x.why[0].isdigit() for x in readers)
    titles = books.similar("dracula", "bookId", title="title", why=True, show="genres")
    assert (titles[0].name, titles[0].label) == ("Dracula", "1")
    assert titles[0].shown == {"genres": ("Horror", "Gothic")}
    assert all(not x.name.isdigit() and x.why[0].isdigit() for x in titles)
    with pytest.raises(EvaluationError, match="not all of one kind"):
        books.similar(["dracula", "36"], "bookId", title="title")


def test_of_the_titles_that_fit_the_best_known_is_taken(books):
    for label, title in {
        "1": "Saga IV: Long Ago (1977)",
        "13": "Saga (2020)",
        "3": "7 (1995)",
    }.items():
        books.learn("title", label, title)
    books.learn("title", "99", "Saga II")
    books.learn("title", "17", "Saga IV (short)")

    def taken(typed):
        return books.similar(typed, "bookId", title="title")[0].label

    assert [taken(x) for x in ("saga", "saga iv", "7", "saga 1977")] == ["13", "17", "3", "1"]
    counts = books.run("clean bookId rel-kets[bookId] + bookId rel-kets[bookId]")
    books.run("title |11> => |The Long Way>\ntitle |12> => |A Way>")
    assert taken("way") == max(("11", "12"), key=counts.get)
    with pytest.raises(EvaluationError, match="'Saga II' has no pattern"):
        taken("saga ii")


def test_facts_about_the_second_side_join_it_when_all_is_searched(books):
    reasons = {why for x in books.similar("dracula", title="title", why=True) for why in x.why}
    assert "genres: Gothic" in reasons
    assert all(why.startswith("bookId: ") for x in books.similar("1", why=True) for why in x.why)


@pytest.mark.parametrize("themes", [False, 6])
def test_a_filter_comes_before_the_top(books, themes):
    def labels(**more):
        return [
            x.label
            for x in books.similar(
                ["dracula", "emma"], "bookId", themes=themes, title="title", **more
            )
        ]

    expected = [x for x in labels(top=None) if "Mystery" in books.recall("genres", x)]
    assert labels(top=2, where={"Genres": "mystery"}) == expected[:2]
    with pytest.raises(EvaluationError, match="did you mean 'Mystery'"):
        labels(where={"genres": "mistery"})
    with pytest.raises(EvaluationError, match="other side"):
        books.similar("36", "bookId", where={"genres": "mystery"})


def test_in_links_keep_their_coefficients():
    db = SemanticDB()
    db.run("r |a> => 5|x> + |y>\nr |b> => 5|x> + |y>\nr |c> => |x> + 5|y>")
    assert db.similar("x", weight="none")[1].score == pytest.approx(15 / (51 * 27) ** 0.5)


def test_another_operator_changes_nothing_unless_it_is_searched():
    db = SemanticDB()
    db.load(EXAMPLES / "links.sw")
    expected = db.similar("Paris")
    db.run("find-inverse[links-to]\nshort |*> #=> |x>")
    assert db.similar("Paris") == expected
    db.run("size |Paris> => |large>")
    assert db.similar("Paris", "links-to") == expected != db.similar("Paris")


@pytest.mark.parametrize(
    ("typed", "meant"), [("dune", "Dune: Part Two"), ("lodz", "Łódź"), ("STRASSE", "Straße")]
)
def test_case_accents_and_words_resolve_but_typos_and_numbers_do_not(typed, meant):
    db = SemanticDB()
    for label in (meant, "999", "Neon", "World_War_I"):
        db.learn("is", label, label + " x")
    assert db.similar(typed, direction="out")[0].name == meant
    for wrong in ("99999", "Newton", "world war 2", "world war iii"):
        with pytest.raises(EvaluationError, match="no name in is"):
            db.similar(wrong)
    guessing = db.search(direction="out", may_guess=True)
    assert guessing.resolve("Newton") == "Neon"
    for wrong in ("99999", "world war 2", "world war iii"):
        with pytest.raises(EvaluationError):
            guessing.resolve(wrong)
