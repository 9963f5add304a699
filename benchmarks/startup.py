"""Start, learn five rules and exit, beside importing numpy."""

import sys

from benchmarks.measure import SDB, median_costs, time_process
from benchmarks.report import Row
from benchmarks.workload import Settings

# The stored rule makes sure that the parser is loaded too.
RULES = """\
friends |Ada> => |Bo> + |Cy>
friends |Bo> => |Ada> + 2|Di>
age |Ada> => |36>
age |Bo> => |41>
friends-of-friends |*> #=> friends friends |_self>
"""
RUNS_PER_REPEAT = 4  # runs this short are noisy, and cheap


def measure(settings: Settings) -> list[Row]:
    jobs = {
        "ours": lambda: time_process([SDB], RULES),
        "numpy": lambda: time_process([sys.executable, "-c", "import numpy"]),
    }
    costs = median_costs(jobs, RUNS_PER_REPEAT * settings.repeats)
    ours, numpy = costs["ours"].seconds, costs["numpy"].seconds
    return [Row("start, learn five rules, exit", ours, '`python -c "import numpy"`', numpy, 2)]
