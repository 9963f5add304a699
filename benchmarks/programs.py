"""The evaluator's cost: naive recursion and a loop-heavy program, beside the same in Python."""

from collections.abc import Callable
from statistics import median

from benchmarks.measure import BenchmarkError, time_call
from benchmarks.report import Row
from benchmarks.workload import Settings
from semantic_db import SemanticDB

FIBONACCI = """\
fib |0> => |0>
fib |1> => |1>
n-1 |*> #=> arithmetic(|_self>,|->,|1>)
n-2 |*> #=> arithmetic(|_self>,|->,|2>)
fib |*> #=> arithmetic( fib n-1 |_self>, |+>, fib n-2 |_self>)
"""
COLLATZ = """\
collatz-steps {the |limit>} #=>
    the |steps> => |0>
    for( the |start> in |1> .. the |limit> ):
        the |n> => the |start>
        while( the |n> > |1> ):
            if( the |n> %% |2> == |0> ):
                the |n> => the |n> // |2>
            else:
                the |n> => the |n> ** |3> ++ |1>
            end:
            the |steps> => the |steps> ++ |1>
        end:
    end:
    the |steps>
"""


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def collatz_steps(limit: int) -> int:
    steps = 0
    for n in range(1, limit + 1):
        while n > 1:
            n = n // 2 if n % 2 == 0 else n * 3 + 1
            steps += 1
    return steps


def time_both(
    rules: str, op: str, twin: Callable[[int], int], n: int, repeats: int
) -> tuple[float, str, float]:
    ours, python = [], []
    for _ in range(repeats):
        # A new database each time, so that no round can reuse the last one's work.
        db = SemanticDB()
        db.run(rules)
        seconds, answer = time_call(db.run, f"{op} |{n}>")
        ours.append(seconds)
        seconds, expected = time_call(twin, n)
        python.append(seconds)
        if dict(answer) != {str(expected): 1}:
            raise BenchmarkError(f"{op} |{n}> gave {answer}, not |{expected}>")
    return median(ours), "plain Python", median(python)


def measure(settings: Settings) -> list[Row]:
    recursion = time_both(FIBONACCI, "fib", fib, 23, settings.repeats)
    loops = time_both(COLLATZ, "collatz-steps", collatz_steps, 1000, settings.repeats)
    return [
        Row("naive Fibonacci of 23", *recursion, 130),
        Row(f"Collatz steps up to 1,000: {collatz_steps(1000):,} rounds of a loop", *loops),
    ]
