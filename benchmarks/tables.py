"""Loading the links from TSV and Parquet, and writing them to Parquet, beside `.sw`."""

import filecmp
import sys
from functools import partial
from statistics import median

from benchmarks.measure import SDB, BenchmarkError, median_costs, time_call, time_process
from benchmarks.report import Row
from benchmarks.workload import Settings, link_file
from semantic_db import SemanticDB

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
    rows = [
        Row(f"load the links from {name}", cost.seconds, "the same from .sw", text, 1.5)
        for name, cost in costs.items()
    ]
    return rows + writing(settings)


def writing(settings: Settings) -> list[Row]:
    links = link_file(settings.folder, settings.pages)
    paths = [settings.scratch / f"written.{extension}" for extension in ("parquet", "sw")]
    jobs = {x.suffix: partial(time_process, [SDB, "convert", links, x]) for x in paths}
    whole = [cost.seconds for cost in median_costs(jobs, settings.repeats).values()]
    db = SemanticDB()
    db.load(links)
    turns = [[time_call(db.save, x)[0] for x in paths] for _ in range(settings.repeats + 1)]
    alone = list(map(median, zip(*turns[1:], strict=True)))
    return [
        Row("convert the links to Parquet", whole[0], "the same to .sw", whole[1], 2),
        Row("the same, only the save", alone[0], "the same to .sw", alone[1], 2),
    ]
