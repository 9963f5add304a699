"""Graphs and charts. Our DOT is read back by Graphviz, where that is installed."""

import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

from processes import PATIENCE, SDB, sdb
from semantic_db import SemanticDB
from semantic_db.results import svg_png
from semantic_db.results.pictures import chart_of
from semantic_db.results.subgraph import graph_of
from transcript import Transcript
from twins import ARRAYS, Twin

pytestmark = pytest.mark.usefixtures("folder")
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")

FAMILY = "mother |Nell> => |Iris>\nmother |Iris> => |Maud>\nlikes |Nell> => 3|tea> - 0.5|jam>\n"
AWKWARD = {
    **{text: text for text in ("tea: green", "tea: black", 'say "hi"', "node", "咖啡", "<b>x</b>")},
    **{text: text for text in ("ends\\", r"\N\G\n", "&amp; &x;", "two\nlines", '"]; a -> b')},
    "bell\x07\x00\uffff": "bell<07;<00;<FFFF;",
}


def console_with(text=FAMILY):
    console = Transcript()
    assert console.enter(text) == ([], "")
    return console


def read_back(name):
    """Graphviz's own account of a file: each edge by the texts that it would paint."""
    graph = json.loads(subprocess.check_output(["dot", "-Tjson", name]))

    def painted(item):
        return "\n".join(step["text"] for step in item["_ldraw_"] if step["op"] == "T")

    nodes = graph["objects"]
    edges = {
        (painted(nodes[edge["tail"]]), painted(edge), painted(nodes[edge["head"]])): edge
        for edge in graph["edges"]
    }
    return {painted(node): node for node in nodes}, edges


def texts_in(svg):
    return [each.text for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def triples(graph):
    return {(e.source.text, e.relation.op, e.target.text, e.weight) for e in graph.edges}


@needs_graphviz
@pytest.mark.parametrize("command", ["draw", "save"])
def test_graphviz_reads_every_kind_of_rule(command):
    more = (
        "spell |Al> => |A> . |l>\nf |*> #=> |y>\ng |*> !=> |z>\ncontext other\ncontext sw console"
    )
    console = console_with()
    assert not console.enter(f"{more}\n{command} g.dot")[1]
    _, edges = read_back("g.dot")
    assert {edge: look.get("arrowhead") for edge, look in edges.items()} == {
        ("Nell", "mother", "Iris"): None,
        ("Iris", "mother", "Maud"): None,
        ("Nell", "likes (3)", "tea"): None,
        ("Nell", "likes (-0.5)", "jam"): None,
        ("Al", "spell #1", "A"): None,
        ("Al", "spell #2", "l"): None,
        ("*", "f", "|y>"): "box",
        ("*", "g", "|z>"): "tee",
    }


@needs_graphviz
@pytest.mark.parametrize("command", ["draw", "save"])
def test_labels_stay_text(command):
    console = Transcript()
    labels = [*AWKWARD, '\\"' * 20_000]
    console.db.learn("is", "x", dict.fromkeys(labels, 1.0))
    assert not console.enter(f"{command} g.dot\n{command} g.svg")[1]
    nodes, edges = read_back("g.dot")
    (long,) = set(nodes) - {"x", *AWKWARD.values()}
    assert len(edges) == len(labels) and long.endswith("…") and len(long) < 200
    assert set(AWKWARD.values()) - set(texts_in(Path("g.svg").read_bytes())) == {"two\nlines"}


@needs_graphviz
def test_the_command_line_draws_around_a_typed_name():
    Path("f.sw").write_text(FAMILY + "mother |Maud> => |Eve>\nmother |Eve> => |Maud>\n")
    done = sdb("draw", "f.sw", "-o", "g.dot", "--op", "mother", "--around", "eve", "--depth", "2")
    assert (done.returncode, done.stderr) == (0, "note: drawing around 'Eve' (nearest to 'eve')\n")
    nodes, edges = read_back("g.dot")
    assert {edge: look.get("dir") for edge, look in edges.items()} == {
        ("Iris", "mother", "Maud"): None,
        ("Maud", "mother", "Eve"): "both",
    }
    assert nodes["Eve"]["fillcolor"] != nodes["Maud"]["fillcolor"] == nodes["Iris"]["fillcolor"]


@needs_graphviz
def test_an_inverse_points_back():
    console_with("mother |Nell> => |Iris>\nchild |Iris> => |Nell>\ndraw g.dot")
    assert {edge: look.get("dir") for edge, look in read_back("g.dot")[1].items()} == {
        ("Nell", "mother", "Iris"): None,
        ("Nell", "child", "Iris"): "back",
    }


@needs_graphviz
def test_every_way_to_a_png():
    Path("f.sw").write_text(FAMILY)
    assert sdb("convert", "f.sw", "a.PNG").returncode == 0
    commands = "save b.png\ndraw |Nell> to c d.png -- remark\nsave-plot likes |Nell> to e.png"
    assert console_with().enter(commands) == ([], "")
    for name in ("a.PNG", "b.png", "c d.png", "e.png"):
        assert Path(name).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("seed", range(20))
def test_a_neighbourhood_is_that_of_a_plain_search(seed):
    chance, twin = random.Random(seed), Twin(ARRAYS)
    context = twin.machine.context
    names = [f"k{n}" for n in range(20)]
    for step in range(24):
        op, label = chance.choice("ab"), chance.choice(names)
        kets = {name: chance.choice([1.0, -2.0]) for name in chance.sample(names, 2)}
        twin.db.learn(op, label, kets)
        if step % 10 == 9:
            twin.write(context.put_rows, op, context.rows(op).subjects, context.rows(op).rows)
    facts = {
        (e.label, e.op, target, weight)
        for e in context.entries({"a", "b"})
        for target, weight in e.rule[0].items()
    }
    assert triples(graph_of([context])) == facts
    near = {label}
    for depth in (1, 2, 3):
        near |= {end for a, _, b, _ in facts if near & {a, b} for end in (a, b)}
        expected = {fact for fact in facts if {fact[0], fact[2]} <= near}
        assert triples(graph_of([context], around=label, depth=depth)) == expected
        cut = triples(graph_of([context], around=label, depth=depth, limit=4))
        kept = {end for a, _, b, _ in cut for end in (a, b)}
        assert cut <= expected and label in kept and len(kept) == min(4, len(near))


def test_a_large_graph_is_cut_but_a_saved_dot_file_is_whole():
    rules = [f"to |hub> +=> {n}|k{n}>\nto |k{n}> => 999|far{n}>" for n in range(1, 101)]
    console = console_with("\n".join(rules))
    printed, _ = console.enter("draw[2] |hub>")
    assert printed == [f"hub --to ({n})--> k{n}" for n in range(77, 101)]
    assert "25 of 201 kets and 24 of 200 edges" in console.output.messages[0]
    console.enter("draw cut.dot\nsave whole.dot")
    assert 'label="hub"' in Path("cut.dot").read_text()
    assert "showing 25 of 201 kets" in Path("cut.dot").read_text()
    assert Path("whole.dot").read_text().count(" -> ") == 200


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("draw g.jpg", "must end in .svg, .png or .dot"),
        ("draw[mothr] g.dot", "mother"),
        ("draw[2] g.dot", "needs kets"),
        ("draw[0] |Nell>", "at least 1"),
        ("draw |qqqqqq> to g.dot", "no name in the graph is near"),
        ("draw[likes] |Iris> to g.dot", "'Iris' has no edges"),
        ("draw father |Nell> to g.dot", "no kets"),
        ("draw |Nell> g.dot", "put the file last"),
        ("reset\ndraw g.dot", "no rules to draw"),
        ("save-plot |a> to g.dot", "must end in .svg or .png"),
        ("save-plot |> to g.svg", "no kets"),
        ("save-plot |a>", "give kets and a file"),
    ],
)
def test_refusals(command, cause):
    assert cause in console_with().enter(command)[1]
    assert not os.listdir()


def test_a_loaded_file_is_not_drawn_over():
    Path("f.sw").write_text(FAMILY)
    Path("g.dot").symlink_to("f.sw")
    assert "will not replace" in Transcript().enter("load f.sw\ndraw g.dot")[1]
    assert Path("f.sw").read_text() == FAMILY


@pytest.mark.parametrize("word", ["draw", "plot"])
def test_the_words_still_work_as_operators(word):
    text = f"{word} |a.svg> => |b>\n{word} |a.svg>\n"
    Path("old.sw").write_text(text)
    assert Transcript().enter(text) == (["|b>"], "")
    assert Transcript().enter(f"load old.sw\n{word} |a.svg>\ndraw g.dot") == (["|b>"], "")
    assert Path("g.dot").exists()


def test_a_loaded_file_cannot_write_a_picture():
    Path("f.sw").write_text(f"{FAMILY}draw g.dot\ndraw[mother] h.dot\nsave-plot |a> to i.svg\n")
    assert Transcript().enter("load f.sw")[1]
    assert os.listdir() == ["f.sw"]


def test_without_graphviz(folder, monkeypatch):
    monkeypatch.setenv("PATH", str(folder))
    Path("g.svg").write_text("old")
    console = console_with()
    assert "apt install graphviz" in console.enter("save g.svg")[1]
    assert console.enter("draw g.dot\nsave-plot |a> to c.svg") == ([], "")
    assert Path("g.svg").read_text() == "old"


@pytest.fixture
def slow_graphviz(folder, monkeypatch):
    """A `dot` that never finishes. Gives the file in which it leaves its process number."""
    Path("dot").write_text("#!/bin/sh\necho $$ > pid.new; mv pid.new pid; exec sleep 60\n")
    Path("dot").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return Path("pid")


@pytest.mark.usefixtures("slow_graphviz")
def test_graphviz_is_not_waited_for_for_ever(monkeypatch):
    monkeypatch.setattr(svg_png, "PATIENCE_SECONDS", 0.1)
    assert "Graphviz was stopped" in console_with().enter("draw g.svg")[1]
    assert not Path("g.svg").exists()


def test_ctrl_c_stops_graphviz(slow_graphviz):
    Path("f.sw").write_text(FAMILY)
    with subprocess.Popen([*SDB, "draw", "f.sw", "-o", "g.svg"]) as process:
        while not slow_graphviz.exists():
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 130
    with pytest.raises(ProcessLookupError):
        os.kill(int(slow_graphviz.read_text()), 0)
    assert sorted(os.listdir()) == ["dot", "f.sw", "pid"]


def test_bars_are_to_scale_on_both_sides_of_zero():
    svg = svg_png.svg(chart_of({"a": 1.5e308, "b": -0.5e308, "c": 0.0}))
    _, a, b, _axis = ElementTree.fromstring(svg).findall("{*}rect")
    assert float(a.get("width")) == 3 * float(b.get("width"))
    assert float(b.get("x")) + float(b.get("width")) == float(a.get("x"))
    assert texts_in(svg) == ["a", "1.5e+308", "b", "-5e+307", "c", "0"]
    assert texts_in(svg_png.svg(chart_of({"a": 0.0}))) == ["a", "0"]


def test_a_chart_keeps_labels_as_text():
    shown = texts_in(svg_png.svg(chart_of(dict.fromkeys(AWKWARD, 1.0))))[::2]
    assert shown == [text.replace("\n", "<0A;") for text in AWKWARD.values()]


def test_a_long_chart_keeps_the_largest_in_their_order():
    console = Transcript()
    printed, _ = console.enter(f"plot ({' + '.join(f'{n}|k{n}>' for n in range(60))} - 99|low>)")
    expected = [*(f"k{n}" for n in range(21, 60)), "low", "|plot>"]
    assert [line.split()[0] for line in printed] == expected
    assert console.output.messages == ["note: showing the 40 largest of 61 kets"]
    assert not os.listdir()


def test_python_draws_a_neighbourhood(folder):
    db = SemanticDB()
    db.run("eats |fox> => |hen>\neats |owl> => |vole>")
    db.draw("fox.dot", around="fox")
    text = (folder / "fox.dot").read_text()
    assert "hen" in text
    assert "vole" not in text
