"""Searches by themes, analogies and recommendations."""

from pathlib import Path
from random import Random
from unittest.mock import patch

import numpy as np
import pytest

from semantic_db import EvaluationError, SemanticDB
from semantic_db.search import themes

EXAMPLES = Path(__file__).parents[2] / "sw-examples"


@pytest.fixture
def pages():
    db = SemanticDB()
    db.load(EXAMPLES / "links.sw")
    return db


def never_decomposed():
    failing = dict.fromkeys(("decomposed", "decomposed_apart"), pytest.fail)
    return patch.multiple(themes, **failing)


def random_ratings(seed, users=30, items=20):
    rng, db = np.random.default_rng(seed), SemanticDB()
    ratings = rng.integers(1, 6, (users, items)) * (rng.random((users, items)) < 0.3)
    db.learn_matrix(
        "rated", ratings, [f"u{n}" for n in range(users)], [f"i{n}" for n in range(items)]
    )
    return db, ratings.astype(float)


def scores(matches):
    return {match.name: match.score for match in matches}


@pytest.mark.parametrize("seed", range(4))
def test_all_the_themes_give_the_exact_cosines(seed):
    db, _ = random_ratings(seed)
    exact = scores(db.similar("u0", top=None, direction="out"))
    assert scores(db.similar("u0", top=None, direction="out", themes=999)) == pytest.approx(
        exact, abs=1e-4
    )


def test_themes_find_what_shares_no_link_and_say_why(pages):
    exact = scores(pages.similar("Richard_Feynman", top=None))
    matches = pages.similar("Richard_Feynman", themes=12, why=True)
    assert [match for match in matches if match.name not in exact]
    assert all(match.why for match in matches)
    pair = f"(|Richard_Feynman> + |{matches[3].name}>)"
    assert sum(pages.run(f"why[links-to, themes, 12] {pair}").values()) == pytest.approx(
        matches[3].score
    )


def test_names_that_nothing_joins_are_never_alike(pages):
    pages.run("links-to |Alone> => |Nowhere>\nlinks-to |Lonely> => |Nowhere>")
    assert set(scores(pages.similar("Alone", top=None, themes=8))) <= {"Alone", "Lonely"}
    assert "Alone" not in scores(pages.similar("Paris", top=None, themes=8))


def test_several_names_and_every_name_agree_with_single_ones(pages):
    single = [scores(pages.similar(x, top=None, themes=20)) for x in ("Italy", "Bread")]
    (best, *_) = matches = pages.similar(["Italy", "Bread"], themes=20)
    assert best.score == pytest.approx(sum(x[best.name] for x in single) / 2, abs=1e-5)
    assert not {"Italy", "Bread"} & set(scores(matches))
    every = []
    pages.search(top=5, themes=20).rank_all(every.extend)
    for ranking in every[0].rankings:
        assert list(ranking.matches) == pages.similar(ranking.name, top=5, themes=20)


def test_a_new_name_is_projected_until_much_has_changed(pages):
    pages.similar("Paris", themes=20)
    pages.run("links-to |Viola> => links-to |Violin>")
    with never_decomposed():
        assert "Violin" in scores(pages.similar("Viola", top=4, themes=20))
    for page in pages.kets("links-to")[:60]:
        pages.learn("links-to", page, [f"new {page}", "Paris"])
    with patch.object(themes, "decomposed_apart", wraps=themes.decomposed_apart) as decompose:
        pages.similar("Viola", themes=20)
    assert decompose.call_count == 1


def test_new_features_are_placed_and_a_new_island_is_found(pages):
    assert pages.recommend("Paris", themes=20) and pages.similar("Paris", themes=20)
    for page in ("Violin", "Cello", "Piano"):
        pages.run(f"links-to |{page}> +=> |Rosin>")
    with never_decomposed():
        assert "Orchestra" in scores(pages.recommend("Rosin", top=10, themes=20))
    pages.run("links-to |A1> => |N1> + |N2>\nlinks-to |A2> => |N1> + |N2>")
    assert list(scores(pages.similar("A1", themes=20))) == ["A1", "A2"]


def test_themes_that_no_longer_explain_the_rules_are_found_again():
    db, items = SemanticDB(), [f"i{n}" for n in range(200)]
    for seed in range(2):
        Random(seed).shuffle(items)
        fresh = SemanticDB()
        for user in range(200):
            for each in (db, fresh):
                each.learn("likes", f"u{user}", [items[(user + k) % 200] for k in range(10)])
        assert db.recommend(user="u5", themes=30) == fresh.recommend(user="u5", themes=30)


def test_ratings_may_come_with_the_items():
    db, _ = random_ratings(1)
    own = dict(db.recall("rated", "u0"))
    assert db.recommend(own) == db.recommend(user="u0") != db.recommend(list(own))


@pytest.mark.parametrize("earlier", ["", "colour |sky> => |blue>"])
def test_a_snapshot_keeps_the_themes(pages, folder, earlier):
    expected = pages.similar("Paris", themes=20), pages.recommend("Paris", themes=20)
    pages.save("pages.swb")
    again = SemanticDB()
    again.context = pages.context
    again.run(earlier)
    again.load("pages.swb")
    with never_decomposed():
        assert again.similar("Paris", "links-to", themes=20) == expected[0]
        assert again.recommend("Paris", "links-to", themes=20) == expected[1]


def test_a_snapshot_of_other_rules_has_no_themes(pages, folder):
    pages.similar("Paris", themes=20)
    pages.run("colour |sky> => |blue>")
    pages.save("colours.swb", ops=["colour"])
    assert b'"themes":[]' in Path("colours.swb").read_bytes()


def test_an_analogy_follows_the_operator_that_joins_the_first_two():
    db = SemanticDB()
    for country, city, money in [("Peru", "Lima", "sol"), ("Ghana", "Accra", "cedi")]:
        db.run(f"capital |{country}> => |{city}>\ncurrency |{country}> => |{money}>")
    assert [x.name for x in db.analogy("peru", "lima", "ghana")] == ["Accra"]
    assert [x.name for x in db.analogy("peru", "sol", "ghana")] == ["cedi"]
    assert db.analogy("sol", "peru", "cedi")[0].name == "Ghana"


@pytest.mark.parametrize("seed", range(4))
def test_recommendations_follow_their_formula(seed):
    db, ratings = random_ratings(seed)
    lengths = np.linalg.norm(ratings, axis=1, keepdims=True)
    _, sigma, axes = np.linalg.svd(ratings / np.maximum(lengths, 1) ** (1 / 3), False)
    trust = sigma**2 / (sigma**2 + sigma[len(sigma) // 4] ** 2)
    predicted = ratings[0] / ratings[0].max() @ axes.T * trust @ axes
    expected = {f"i{n}": x for n, x in enumerate(predicted) if x > 0 and not ratings[0, n]}
    matches = db.recommend(user="u0", top=None, why=True)
    assert scores(matches) == pytest.approx(expected, abs=1e-4)
    assert all(ratings[0, int(item[1:])] for match in matches for item in match.why)
    assert dict(db.run("recommend[rated] rated |u0>")) == scores(matches)


def test_nothing_is_recommended_on_no_evidence():
    db = SemanticDB()
    db.run("has |Ada> => |tea> + |jam>\nhas |Bo> => |tea> + |figs>\nhas |Cy> => |nails>")
    assert [x.name for x in db.recommend(user="Ada")] == ["figs"]
    assert db.recommend(user="Cy") == db.recommend("nails") == []
    for arguments, cause in [({"user": "Di"}, "no user"), ({"items": "Ada"}, "nobody's items")]:
        with pytest.raises(EvaluationError, match=cause):
            db.recommend(**arguments)


def test_nobody_is_recommended_to_themselves():
    db = SemanticDB()
    db.run("knows |Ada> => |Bo>\nknows |Cy> => |Ada> + |Bo> + |Di>")
    assert [x.name for x in db.recommend(user="Ada")] == ["Di"]


@pytest.mark.parametrize("scale", ["1e-300", "1e300", "-1"])
def test_ratings_of_any_size(scale):
    db = SemanticDB()
    db.run(f"has |Ada> => {scale} (|tea> + |jam>)\nhas |Bo> => {scale} (|tea> + |figs>)")
    assert [x.name for x in db.recommend("jam")][:1] == ["tea"]


def test_words_with_the_same_company_share_themes():
    rng, db = Random(1), SemanticDB()
    kinds = [
        (["cat", "dog", "fox"], ["runs", "eats"]),
        (["tea", "milk", "rum"], ["pours", "spills"]),
    ]
    db.load_text([[rng.choice(x), rng.choice(y)] for x, y in rng.choices(kinds, k=200)])
    assert set(db.run("select[1,3] similar-words[themes, 4] |cat>")) == {"cat", "dog", "fox"}


@pytest.mark.parametrize("count", [0, -1, 1.5, "9"])
def test_a_wrong_number_of_themes(pages, count):
    with pytest.raises(EvaluationError, match="themes must be"):
        pages.similar("Paris", themes=count)
