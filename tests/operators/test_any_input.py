"""Whatever a built-in is given, it answers with a sound value or a clear error, and changes none.

Calls are made from the registry, so a new built-in is covered as soon as it is declared. Each is
tried on odd knowledge and on that of its own example, first in dicts and then in arrays.
"""

import re
import signal
from contextlib import contextmanager, suppress
from math import isfinite
from random import Random

import pytest

from semantic_db import SemanticDBError
from semantic_db.evaluator.reference import documentation
from semantic_db.evaluator.registry import REGISTRY
from semantic_db.syntax.tree import Parameter
from semantic_db.values.numbers import read_number
from semantic_db.values.printing import show_exact
from transcript import Transcript, parse_steps

CALLS = 25
PATIENCE = 10
HUGE = str(10**15)

KNOWLEDGE = """
    near |a> => |b> + 2|c> - |d>
    near |b> => |a> + 0|c>
    near |c> => |c>
    near |kind: *> => |a>
    steps |a> => |b> . |> . |c> + |3>
    steps |b> => |a>
    steps |3> => |*> . |#STAR#>
    size |a> => 1e308|1e308> + 1e308|-2>
    size |b> => 0|0>
    size |c> => 5e-324|x>
    same |*> #=> |_self>
    kept |*> !=> |_self> _ |s>
    blank |a> #=> |>
    faulty |*> #=> no-such[1] |_self>
    whole (*) #=> |_self>
    pair (*,*) #=> |_self1> . |_self2>
    |a> => |b>
"""
OPERATORS = ["near", "steps", "size", "same", "kept", "blank", "faulty", "whole", "pair", "unknown"]
OPERATORS += ["", "how-many", "near near"]
NUMBERS = ["0", "1", "2", "3", "-1", "-7", "0.5", "-2.5", "1e308", "-1e308", "5e-324", HUGE]
LABELS = [
    *NUMBERS,
    *("9" * 400, f"-{HUGE}", "1e999", "nan", "inf", "1_000", "²", "٣", " 4 "),
    *("number: 3", "number: x", "number: ", "1: 2", "1e308: -1e308", "date: 0/0/0", "a -> b"),
    *("a", "b", "c", "kind: a", "kind: *", "*", "#STAR#", "context", "yes", "no", "a*b"),
    *(
        " ",
        ": ",
        "a: ",
        ": a",
        ",",
        "+",
        "-",
        "/",
        "%",
        "^",
        "a|b>",
        "\n",
        "\0",
        "{0}%s\\(",
        "İß😀",
    ),
    *(f"op: {name}" for name in OPERATORS),
]
COEFFICIENTS = [1.0] * 8 + [0.0, -1.0, 2.0, 0.5, -3.5, 1e15, 1e308, -1e308, 5e-324]
PARAMETERS = [
    *(Parameter(text, read_number(text)) for text in [*NUMBERS, f"-{HUGE}"]),
    *(Parameter(text, quoted=True) for text in [*OPERATORS, " ", ", ", ": ", "*", "(", "a", "é"]),
    Parameter("*"),
]


@contextmanager
def patience():
    def give_up(*_):
        raise TimeoutError("it seems to hang")

    before = signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def contents(value):
    return [list(kets.items()) for kets in value]


def assert_sound(value):
    assert isinstance(value, tuple) and contents(value) != [[]]
    for label, coefficient in (term for terms in contents(value) for term in terms):
        assert isinstance(label, str) and label, f"the label {label!r}"
        assert isinstance(coefficient, int | float), f"the coefficient {coefficient!r}"
        assert isfinite(coefficient), f"the coefficient {coefficient!r}"


def plain_rules(machine):
    return [entry.rule for entry in machine.context.entries() if isinstance(entry.rule, tuple)]


class Caller:
    """Random calls of one built-in. The words of its example make the deeper paths reachable."""

    def __init__(self, builtin, example, machine, random):
        self.builtin, self.machine, self.random = builtin, machine, random
        self.name = builtin.names[0]
        self.own_labels = re.findall(r"\|([^|>]+)>", example) or LABELS
        words = re.findall(r'[^\s,"]+', " ".join(re.findall(r"\[(.*?)\]", example)))
        self.own_parameters = [Parameter(word) for word in words if read_number(word) is None]
        self.known = plain_rules(machine)

    def kets(self, size):
        choose = self.random.choice
        labels = choose([LABELS, LABELS, NUMBERS, ["a", "b", "c"], self.own_labels])
        return {choose(labels): choose(COEFFICIENTS) for _ in range(size)}

    def value(self):
        choose = self.random.choice
        match choose(["empty", "known", "ket", "ket", "ket", "kets", "sequence"]):
            case "empty":
                return ()
            case "known":
                return choose(self.known)
            case "ket":
                return (self.kets(1),)
            case "kets":
                return (self.kets(choose([2, 3, 6])),)
        return tuple(self.kets(choose([0, 1, 1, 3])) for _ in range(choose([2, 3, 5])))

    def parameters(self, count):
        """Parameters of the kinds that it asks for, but now and then any at all."""
        chosen = []
        while len(chosen) < count:
            pool = self.random.choice([PARAMETERS, self.own_parameters or PARAMETERS])
            candidate = self.random.choice(pool)
            with suppress(SemanticDBError):
                if self.random.random() > 0.02:
                    self.builtin.read(self.name, [*chosen, candidate])
                chosen.append(candidate)
        return chosen

    def call(self, arity):
        """Gives the call as it would be typed, the values in it, and a function that makes it."""
        builtin, machine, name, given = self.builtin, self.machine, self.name, self.value()
        if builtin.scope is None:
            values = [self.value() for _ in range(arity)]
            inside = map(show_exact, values)

            def run():
                return machine.call(name, values, given)
        else:
            values, parameters = [], self.parameters(arity)
            inside = (f'"{p.text}"' if p.quoted else p.text for p in parameters)

            def run():
                return builtin.bind(machine, builtin.read(name, parameters))(given)

        head = builtin.form(arity).value.format(name=name, inside=", ".join(inside))
        return f"{head} ({show_exact(given)})", [given, *values], run

    def try_once(self, arity):
        typed, values, run = self.call(arity)
        before = list(map(contents, values))

        def run_and_keep():
            with self.machine.knowledge.transaction("", SemanticDBError):
                return run()

        try:
            # `guarded` turns an OverflowError into a plain message about a large number.
            with patience(), suppress(SemanticDBError, OverflowError):
                assert_sound(run_and_keep())
            assert list(map(contents, values)) == before, "its input changed"
        except Exception as failure:
            failure.add_note(f"in {typed}")
            raise


def arities(builtin):
    most = builtin.arities[-1] + 2 * bool(builtin.rest)
    return range(max(builtin.arities.start, builtin.scope is None), most + 1)


@pytest.mark.parametrize("builtin", REGISTRY.builtins, ids=lambda builtin: builtin.names[0])
def test_any_input_gives_a_value_or_an_error(builtin, folder, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    example = documentation(builtin)[1]
    in_dicts, in_arrays = Transcript(), Transcript()
    for step in parse_steps(example):
        in_dicts.enter(step.statement)
    in_dicts.db.run(KNOWLEDGE)
    in_dicts.db.save("known.swb")
    in_arrays.db.load("known.swb")
    random = Random(builtin.names[0])
    for transcript in (in_dicts, in_arrays):
        caller = Caller(builtin, example, transcript.db._machine, random)
        before = list(map(contents, caller.known))
        for arity in [*arities(builtin)] * CALLS:
            caller.try_once(arity)
        assert list(map(contents, caller.known)) == before, "a stored value was changed in place"
        for rule in plain_rules(caller.machine):
            assert_sound(rule)


def test_a_wrong_number_of_parameters_or_arguments_is_an_error():
    transcript = Transcript()
    for name in REGISTRY.names():
        if not any(builtin.rest for builtin in REGISTRY.named(name)):
            for typed in (f"{name}[{','.join('1' * 12)}] |a>", f"{name}({','.join(['|a>'] * 12)})"):
                assert f"there is no {name}" in transcript.enter(typed)[1]


WIDE = "range(|1>, |5000>)"


@pytest.mark.parametrize(
    "typed",
    [
        f"range(|1>, |{HUGE}>)",
        "range(|0>, |1>, |1e-300>)",
        f"sin(|0>, |{HUGE}>, |1>)",
        f"arithmetic(|9>, |^>, |{HUGE}>)",
        f"algebra(|a> + |b> + |c>, |^>, |{HUGE}>)",
        "learn-map[100000, 100000]",
        "display-map[100000, 100000]",
        f"append-column[{HUGE}] |a>",
        f"for({WIDE}, {WIDE}, |op: pair>)",
        f"sfor(sp2seq {WIDE}, sp2seq {WIDE}, |op: pair>)",
        f"flatten(|op: whole>) ({WIDE} . {WIDE})",
        f'flatten-seq[""] ({WIDE} . {WIDE})',
        f"smap[1, 5000, whole] sp2seq {WIDE}",
        "sexp[long] |a>",
    ],
)
def test_a_huge_range_grid_or_product_is_refused(typed):
    transcript = Transcript()
    transcript.db.run(f"{KNOWLEDGE}    long |*> => sp2seq {WIDE}")
    with patience():
        printed, errors = transcript.enter(typed)
    assert re.search(r"(more than|at most) [0-9,]+|too large", errors)
    assert not printed
