"""Loading the links from TSV and from Parquet, beside the same links from `.sw`."""

import filecmp
import sys
from functools import partial

from benchmarks.measure import SDB, BenchmarkError, median_costs, time_process
from benchmarks.report import Row
from benchmarks.workload import Settings, link_file

# In a process of its own, which keeps this one small.
EDGE_LISTS = """
import sys
from pyarrow import parquet
edges = parquet.read_table(sys.argv[1], columns=["subject", "object", "coefficient"])
parquet.write_table(edges.rename_columns(["source", "target", "weight"]), sys.argv[2])
with open(sys.argv[3], "w", encoding="utf-8") as file:
    for batch in edges.to_batches():
        file.writelines(map("{}\\t{}\\t{:g}\\n".format, *batch.to_pydict().values()))
"""


def measure(settings: Settings) -> list[Row]:
    scratch, links = settings.scratch, link_file(settings.folder, settings.pages)
    facts, parquet, tsv = (scratch / name for name in ("facts.parquet", "e.parquet", "e.tsv"))
    time_process([SDB, "convert", links, facts])
    time_process([sys.executable, "-c", EDGE_LISTS, facts, parquet, tsv])
    loads = {
        ".sw": f"load {links}",
        "TSV": f"load[links-to] {tsv}",
        "Parquet": f"load[links-to] {parquet}",
    }
    jobs, saved = {}, []
    for number, (name, load) in enumerate(loads.items()):
        script = scratch / f"script-{number}.sw"
        saved.append(scratch / f"saved-{number}.sw")
        script.write_text(f"{load}\nsave[links-to] {saved[-1]}\n", encoding="utf-8")
        time_process([SDB, "run", script])
        if not filecmp.cmp(saved[0], saved[-1], shallow=False):
            raise BenchmarkError(f"{name} gives other rules than .sw")
        script.write_text(f"{load}\n", encoding="utf-8")
        jobs[name] = partial(time_process, [SDB, "run", script])
    costs = median_costs(jobs, settings.repeats)
    text = costs.pop(".sw").seconds
    return [
        Row(f"load the links from {name}", cost.seconds, "the same from .sw", text, 1.5)
        for name, cost in costs.items()
    ]
