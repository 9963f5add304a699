"""The cost of a rule call: naive Fibonacci beside the same recursion in Python."""

from statistics import median

from benchmarks.measure import BenchmarkError, time_call
from benchmarks.report import Row
from benchmarks.workload import Settings
from semantic_db import SemanticDB

N = 23
RULES = """\
fib |0> => |0>
fib |1> => |1>
n-1 |*> #=> arithmetic(|_self>,|->,|1>)
n-2 |*> #=> arithmetic(|_self>,|->,|2>)
fib |*> #=> arithmetic( fib n-1 |_self>, |+>, fib n-2 |_self>)
"""


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def measure(settings: Settings) -> list[Row]:
    ours, python = [], []
    for _ in range(settings.repeats):
        # A new database each time, so that no round can reuse the last one's work.
        db = SemanticDB()
        db.run(RULES)
        seconds, answer = time_call(db.run, f"fib |{N}>")
        ours.append(seconds)
        seconds, expected = time_call(fib, N)
        python.append(seconds)
        if dict(answer) != {str(expected): 1}:
            raise BenchmarkError(f"fib |{N}> gave {answer}, not |{expected}>")
    return [Row(f"naive Fibonacci of {N}", median(ours), "plain Python", median(python), 200)]
