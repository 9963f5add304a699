"""What a published page holds, and what it does not."""

import json
import re
import sys
from pathlib import Path

import pytest

from processes import sdb
from semantic_db import EvaluationError, SemanticDB, limits
from semantic_db.web.publishing import published

from .conftest import BOOKS, EXAMPLES


def data_of(*arguments):
    done = sdb("publish", *arguments, "-o", "out.html")
    assert done.returncode == 0, done.stderr
    page = Path("out.html").read_text(encoding="utf-8")
    data = json.loads(re.search('id="data">(.*?)</script>', page)[1])
    assert data["contents"] in done.stderr and str(EXAMPLES) not in page
    return data, page


def test_it_has_the_likes_of_a_search(folder):
    db = SemanticDB()
    db.load(EXAMPLES / "links.sw")
    data, _ = data_of(EXAMPLES / "links.sw", "--top", "3")
    names = data["names"]
    found = [
        (names[n], score, names[why]) for n, score, why, *_ in data["likes"][names.index("Paris")]
    ]
    matches = db.similar("Paris", top=4, why=True)[1:]
    assert found == [(x.name, round(x.score * 10_000), x.why[0]) for x in matches]


def test_what_is_left_out_is_not_in_the_file(folder):
    Path("k.sw").write_text(
        "|context> => |context: hidden>\nlikes |Zed> => |rum>\n|context> => |context: shown>\n"
        "likes |Ada> => |tea>\nlikes |Bo> => |tea> + |jam>\npay |Ada> => |31415>\npay |Cy> => |9>\n"
    )
    data, page = data_of("k.sw", "--op", "likes")
    assert sorted(data["names"]) == ["Ada", "Bo", "jam", "tea"]
    assert not re.search(r"31415|Zed|\bpay\b", page)


@pytest.mark.parametrize("narrowing", [("--where", "dept=open"), ("--op", "wikivec")])
def test_a_reason_tells_nothing_of_a_rule_that_was_left_out(folder, narrowing):
    Path("k.sw").write_text(
        "dept |Ada> => |open>\ndept |Bo> => |open>\nfears |Cyril> => |Ada> + |Bo>\n"
        "fetch |Ada> #=> load-file |/private/x.sw>\n"
    )
    if "wikivec" in narrowing:
        hashing = [f"wikivec |{x}> => hash[6] inverse-fears |{x}>" for x in ("Ada", "Bo")]
        Path("k.sw").write_text(
            "\n".join([Path("k.sw").read_text(), "find-inverse[fears]", *hashing])
        )
    data, page = data_of("k.sw", *narrowing)
    assert all(data["likes"][:2]) and not re.search("Cyril|private", page)


def test_an_inverse_points_to_nothing(folder):
    Path("k.sw").write_text("f |a> => |b> + |c>\nfind-inverse[f]\n")
    assert data_of("k.sw")[0]["pointing"] == ["f"]


def test_a_filter_chooses_the_names(folder):
    data, page = data_of(*BOOKS, "--where", "genres=mystery")
    assert len(data["rules"]) == 3 and "The Moonstone" in data["names"] and "Dracula" not in page


@pytest.mark.parametrize(("limit", "most"), [("NAMES", 100), ("BYTES", 500), ("BYTES", 30_000)])
def test_past_a_limit_it_says_how_to_narrow_it(monkeypatch, limit, most):
    monkeypatch.setattr(limits, f"MAX_PUBLISHED_{limit}", most)
    db = SemanticDB()
    db.load(EXAMPLES / "links.sw")
    with pytest.raises(EvaluationError, match="narrow it with --op or --where"):
        published(db.browser(), "links", 10, None)


def test_it_needs_no_extra_and_serving_names_its_own(folder):
    hidden = "import sys; sys.modules.update(flask=None, jinja2=None, waitress=None); "
    command = [sys.executable, "-c", hidden + "from semantic_db.cli import main; sys.exit(main())"]
    links = EXAMPLES / "links.sw"
    assert sdb("publish", links, "-o", "out.html", command=command).returncode == 0
    assert "pip install '.[web]'" in sdb("serve", links, command=command).stderr
    assert "must end in .html" in sdb("publish", links, "-o", "links.sw").stderr
