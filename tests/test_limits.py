import sys

import pytest

from processes import RULES, outcome, sdb

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on address space")


def capped(text, megabytes=1000):
    return sdb(stdin=text, limits={"RLIMIT_AS": megabytes << 20})


@pytest.mark.parametrize(
    ("rules", "answer"),
    [
        ("f |*> #=> down |_self>", "|bottom>"),
        ("f |0> => |end>\nf |*> #=> apply(|op: f>, minus[1] |_self>)", "|end>"),
        ("f |0> => |yes>\nf |*> #=> do-you-know such-that[f] minus[1] |_self>", "|yes>"),
        ("f |0> => |end>\nf |*> !=> f minus[1] |_self>", "|end>"),
    ],
    ids=["plain", "apply", "such-that", "memoizing"],
)
def test_ten_thousand_nested_calls(rules, answer):
    assert outcome(capped(f"{RULES}{rules}\nf |10000>")) == (0, f"{answer}\n", "")


def test_endless_recursion_names_the_rule():
    done = capped("spiral |*> #=> spiral |_self>\nspiral |a>\n|next>")
    assert done.stdout == "|next>\n"
    assert "the rule spiral is nested" in done.stderr


@pytest.mark.parametrize("opening", ["(", "reverse (", "union(|a>, "])
def test_nested_brackets(opening):
    done = capped("\n".join(f"{opening * depth}|a>{')' * depth}" for depth in (200, 20_000)))
    assert done.stdout == "|a>\n"
    assert done.stderr.startswith("error: <stdin>:2:") and "nest" in done.stderr


def test_brackets_inside_deep_calls():
    body = f"{'1 (' * 100}f minus[1] |_self>{')' * 100}"
    assert outcome(capped(f"f |0> => |end>\nf |*> #=> {body}\nf |1000>")) == (0, "|end>\n", "")


def test_a_sum_of_fifty_thousand_kets():
    kets = " + ".join(f"|{n}>" for n in range(50_000))
    done = capped(f"all |a> => {kets}\nhow-many all |a>\nhow-many ({kets})")
    assert outcome(done) == (0, "|number: 50000>\n" * 2, "")


def test_the_excerpt_of_a_long_line_is_clipped():
    half = "|abcd> + " * 5000
    message, excerpt, caret = capped(f"{half}@ {half}|z>").stderr.splitlines()
    assert message.startswith("error: <stdin>:1:45001: ")
    assert len(excerpt) < 120 and excerpt[caret.index("^")] == "@"


@pytest.mark.parametrize("bounds", ["|0>, |10000000>", f"|1>, |{10**400}>", "|0>, |1>, |1e-300>"])
def test_a_huge_range_is_refused_before_it_is_built(bounds):
    assert "more than 10,000,000 items" in capped(f"range({bounds})", megabytes=300).stderr


def test_running_out_of_memory_is_an_error_that_keeps_knowledge():
    done = capped("twice |*> #=> |_self> _ |_self>\ntwice^40 |a>\ntwice |a>", megabytes=300)
    assert done.stdout == "|aa>\n"
    assert "not enough memory" in done.stderr
