"""`sdb serve`, asked over HTTP."""

import csv
import gc
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest

from processes import sdb
from semantic_db import SemanticDB, limits
from semantic_db.web.answers import Rows
from semantic_db.web.queries import Queries

from .conftest import EXAMPLES, HOSTILE, served


def rows(server, path, **parameters):
    reply = server.get(path, **parameters, format="json")
    assert reply.status == 200, reply.text
    return json.loads(reply.text)


def said(reply):
    return " ".join(unescape(re.sub("<[^>]*>", "", reply.text.partition("<main")[2])).split())


def test_only_the_token_or_its_cookie_gets_in(pages):
    first = pages.request(f"/?token={pages.token}")
    cookie, *flags = first.headers["Set-Cookie"].split("; ")
    assert first.status == 200 and {"HttpOnly", "SameSite=Strict"} <= set(flags)
    assert pages.token not in first.text
    assert "default-src 'none'" in first.headers["Content-Security-Policy"]
    assert pages.request("/static/style.css", {"Cookie": cookie}).status == 200
    for path in (
        "/",
        "/ket?name=Paris",
        "/static/style.css",
        "/nowhere",
        "/?token=%C3%A9",
        "/?token=",
    ):
        for headers in ({}, {"Cookie": cookie + "x"}):
            reply = pages.request(path, headers)
            assert reply.status == 403 and "Set-Cookie" not in reply.headers


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1:1"},
        {"Origin": "http://example.test"},
        {"Origin": "null"},
    ],
)
def test_another_host_or_origin_is_refused_even_with_the_token(pages, headers):
    assert pages.request(f"/?token={pages.token}", headers).status == 403


def test_another_site_cannot_use_the_cookie(pages):
    headers = {"Cookie": f"sdb-{pages.port}={pages.token}", "Sec-Fetch-Site": "same-site"}
    assert pages.request("/", headers).status == 403
    assert pages.request(f"/query?token={pages.token}", method="POST").status == 405


@pytest.mark.parametrize(
    ("asked", "settings"),
    [
        ({}, {}),
        ({"measure": "jaccard"}, {"measure": "jaccard"}),
        ({"themes": "on"}, {"themes": True}),
    ],
)
def test_the_likes_are_those_of_a_search(pages, asked, settings):
    db = SemanticDB()
    db.load(EXAMPLES / "links.sw")
    expected = db.similar("Paris", top=11, why=True, **settings)[1:]
    found = rows(pages, "/ket", name="paris", **asked)
    assert [(x["match"], x["why_1"]) for x in found] == [(x.name, x.why[0]) for x in expected]
    assert [x["score"] for x in found] == pytest.approx([x.score for x in expected], abs=1e-4)


def test_rules_in_links_and_comparisons_are_the_files(pages):
    db = SemanticDB()
    db.load(EXAMPLES / "links.sw")
    db.run("find-inverse[links-to]")
    for wanted, op in {"rules": "links-to", "in-links": "inverse-links-to"}.items():
        found = rows(pages, "/ket", name="Paris", list=wanted)
        assert [x["label"] for x in found] == list(db.recall(op, "Paris"))
    ours, theirs = (set(db.recall("links-to", x)) for x in ("Paris", "Rome"))
    compared = [x for x in rows(pages, "/compare", a="Paris", b="rome") if x["direction"] == "out"]
    for holder, expected in {"both": ours & theirs, "Paris": ours - theirs}.items():
        assert {x["label"] for x in compared if x["held by"] == holder} == expected


def test_a_basket_gives_likes_recommendations_and_analogies(pages, books):
    assert rows(pages, "/more", name=["Italy", "Bread"])[0]["match"] == "Pizza"
    assert (
        rows(pages, "/more", name=["France", "Paris", "Italy"], mode="analogy")[0]["match"]
        == "Rome"
    )
    found = rows(books, "/more", name=["dracula", "emma"], mode="recommend", where="genres=gothic")
    assert found[0]["match"] == "Wuthering Heights"
    assert rows(books, "/more", name="1", side="", mode="recommend")[0]["label"] == "12"


def test_each_side_has_its_own_page(books):
    assert "reader 1 " in said(books.get("/ket", name="1"))
    book = rows(books, "/ket", name="1", side="book", list="rules")
    assert [x["name"] for x in book] == ["Horror", "Gothic"]
    assert "Dracula" in [x["name"] for x in rows(books, "/ket", name="Horror", list="in-links")]


def test_long_lists_are_paged_and_downloaded_whole(odd):
    asked = {"name": "a", "of": "many"}
    assert "401" in said(odd.get("/links", **asked, page=3)).split()
    assert "401" not in said(odd.get("/links", **asked, page=2)).split()
    assert len(rows(odd, "/links", **asked)) == len(rows(odd, "/query", q="many |a>")) == 450


def test_a_page_shows_a_stored_rule_and_does_not_run_it(odd):
    assert "while( |yes> )" in said(odd.get("/ket", name="a"))
    assert odd.get("/ket", name="elsewhere").status == 404
    assert odd.get("/ket", name="elsewhere", context="other").status == 200


def test_labels_stay_text_in_downloads(odd):
    reply = odd.get("/ket", name=HOSTILE[0], list="rules", format="csv")
    assert reply.headers["Content-Disposition"] == 'attachment; filename="rules.csv"'
    labels = [row["label"] for row in csv.DictReader(reply.text.splitlines())]
    assert labels[:4] == [*HOSTILE[:3], "'=1+1"]


@pytest.mark.parametrize(
    "typed",
    [
        *("a |b> => |c>", "a |*> #=> |c>", "|context> => |context: new>", "$\n  a |b> +=> |c>"),
        *(
            "learn(|op: a>, |b>, |c>)",
            "find-inverse[tag]",
            "unlearn[tag] |a>",
            "trace map[tag,b] |a>",
        ),
        *("save x.sw", "load odd.sw", "load-file |odd.sw>", "fetch |x>", "ls", "cd /", "undo", "q"),
        *("export x.csv", "draw x.dot", "web-load http://127.0.0.1:9/x.sw", "context other"),
    ],
)
def test_the_query_box_is_read_only(odd, typed):
    assert "this is read-only" in said(odd.get("/query", q=typed))


def test_what_a_stored_rule_learns_is_rolled_back(odd):
    assert rows(odd, "/query", q="count |a> + count |b>") == [{"label": "once", "coefficient": 3}]
    assert rows(odd, "/query", q="count |a>") == [{"label": "once", "coefficient": 1}]


def test_an_error_is_shown_at_its_place_and_a_warning_is_shown(odd):
    reply = odd.get("/query", q="|a>\ntag |a> + (2")
    assert "Line 2, column 11" in reply.text and "<mark>(</mark>" in reply.text
    assert "did you mean route?" in said(odd.get("/query", q="rotue |a>"))
    assert "(exact rule)" in said(odd.get("/query", q="route |a>", trace="on"))


def test_an_endless_query_is_stopped_while_others_answer(odd_file, monkeypatch):
    monkeypatch.setattr(limits, "MAX_QUERY_SECONDS", 6)
    db = SemanticDB()
    db.load(odd_file)
    queries = Queries(db, ())

    def ask(text):
        return queries.ask(text, "main", slice(0, 9))

    try:
        with ThreadPoolExecutor(1) as other:
            endless = other.submit(ask, "spin |a>")
            assert db.browser().overview().names and isinstance(ask("route |a>")[0], Rows)
            assert not endless.done() and "stopped after 6 seconds" in endless.result()[0].message
        assert [isinstance(ask("route |a>")[0], Rows) for _ in range(2)] == [True, True]
        assert "printing" in ask("print range(|1>, |999999>)")[-1].message
        assert "characters" in ask("|a> " * 9999)[0].message
        for child in multiprocessing.active_children():
            child.kill()
            child.join()
        assert isinstance(ask("route |a>")[0], Rows)
    finally:
        queries.close()


@pytest.mark.parametrize(
    ("path", "parameters", "status", "cause"),
    [
        ("/ket", {"name": "feynmna"}, 404, "Richard_Feynman"),
        ("/ket", {}, 404, "Find a name"),
        ("/ket", {"name": "Paris", "measure": "x"}, 200, "there is no measure 'x'"),
        ("/ket", {"name": "Paris", "op": "x"}, 200, "no rules for the operator 'x'"),
        ("/ket", {"name": "Paris", "page": "-1"}, 400, "there is no page"),
        ("/ket", {"name": "Paris", "format": "xml"}, 400, "csv or json"),
        ("/", {"context": "x"}, 400, "no context 'x'"),
        ("/links", {"of": "x"}, 400, "no rules for the operator"),
        ("/links", {"of": "links-to", "in": 1}, 400, "there is no such list"),
        ("/links", {"of": "links-to", "page": 99}, 400, "there is no page 99"),
        ("/compare", {"a": "Paris", "b": "zzz"}, 200, "'zzz'"),
        ("/compare", {"a": "Paris", "b": "zzz", "format": "csv"}, 400, "'zzz'"),
        ("/more", {"name": ["Paris", "zzz"]}, 200, "'zzz'"),
        ("/more", {"name": ["Paris"] * 50, "add": "Rome"}, 200, "the basket is full"),
        ("/query", {"q": "links-to |p", "trace": "on"}, 200, "Line 1, column 10"),
        ("/more", {"name": "Paris", "mode": "analogy"}, 200, "needs three names"),
        ("/more", {"name": "Paris", "where": "x"}, 200, "no rules for the operator"),
        ("/nowhere", {}, 404, "no such page"),
    ],
)
def test_a_wrong_address_gets_a_page_that_says_why(pages, path, parameters, status, cause):
    reply = pages.get(path, **parameters)
    assert reply.status == status and cause in said(reply)


def test_eight_clients_get_what_one_does(pages):
    asked = [("/ket", {"name": x, "themes": y}) for x in ("Paris", "Rome") for y in ("on", "off")]
    asked += [("/query", {"q": f"like[links-to] |{x}>"}) for x in ("Paris", "Rome", "Bread")]
    asked += [("/map", {"format": "csv"})]

    def get(pair):
        reply = pages.get(pair[0], **pair[1])
        assert reply.status == 200 and 'class="fault"' not in reply.text
        return reply.text

    with ThreadPoolExecutor(8) as clients:
        assert list(clients.map(get, asked * 3)) == list(map(get, asked)) * 3


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_it_leaves_nothing_behind(tmp_path, ending):
    with served(EXAMPLES / "family.sw", env=os.environ | {"TMPDIR": str(tmp_path)}) as server:
        assert server.get("/query", q="|a>").status == 200 and list(tmp_path.glob("sdb-*"))
        busy = sdb("serve", EXAMPLES / "links.sw", "--port", str(server.port), "--no-browser")
        assert busy.returncode == 1 and "--port 0 takes a free one" in busy.stderr
        server.process.send_signal(getattr(signal, ending))
        assert server.process.wait(20) == 0
    assert not list(tmp_path.glob("sdb-*"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_ends_a_running_query_quietly(odd_file):
    with (
        served(odd_file, "--context", "main", stderr=subprocess.PIPE) as server,
        ThreadPoolExecutor(1) as other,
    ):
        assert server.get("/query", q="|a>").status == 200
        other.submit(server.get, "/query", q="spin |a>")
        time.sleep(0.5)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(20) == 0 and "Traceback" not in server.process.stderr.read()


def test_a_label_in_an_answer_leads_to_all_that_it_may_mean(books):
    assert 'href="/search?label=2"' in books.get("/query", q="bookId |1>").text
    assert {"Frankenstein", "reader 2"} <= set(
        re.findall(">([^<>]+)</a>", books.get("/search", label="2").text)
    )
    assert "not all of one kind" in said(books.get("/more", name=["2", "13"], side=["book", ""]))


def test_whatever_a_page_shows_can_be_searched_for(books):
    assert books.get("/search", q="Reader 1").headers["Location"] == "/ket?name=1&side="
    for typed, first in [
        ("reader 1", "reader 1"),
        ("myst", "Mystery"),
        ("moonstne", "The Moonstone"),
    ]:
        assert json.loads(books.get("/complete", q=typed).text)[0]["text"] == first


def test_only_a_receipt_is_hidden(odd):
    assert rows(odd, "/query", q="|table>") == [{"label": "table", "coefficient": 1}]
    assert "1 ket" not in said(odd.get("/query", q="bar-chart[9] (|a> + 2|b>)"))


def test_a_short_answer_stays_while_a_long_one_is_paged(odd):
    text = said(odd.get("/query", q="many |a>\n|short>", page=2))
    assert "Page 2 of 3" in text and text.endswith("short 1")


def test_only_the_latest_indexes_are_kept():
    db = SemanticDB()
    db.run("\n".join(f"op{n} |{name}> => |x{n}> + |y>" for n in range(9) for name in "ab"))
    browser = db.browser()
    finders = (browser.search([f"op{n}"], 3, themes=True) for n in range(9))
    indexes = [weakref.ref(search._finder.themed()) for search in finders]
    gc.collect()
    assert [bool(index()) for index in indexes] == [False] * 5 + [True] * 4


def test_no_link_leads_nowhere(odd, books):
    assert "/ket?name=number" not in odd.get("/query", q="how-many many |a>").text
    assert "The context other has it" in said(odd.get("/ket", name="elsewhere"))
    genre = books.get("/ket", name="Mystery")
    assert "nothing to be compared by" in said(genre) and "On the map" not in said(genre)
