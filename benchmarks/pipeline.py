"""The five wikivec lines as a whole process, beside three dedicated scripts."""

from benchmarks.measure import BenchmarkError, median_costs
from benchmarks.report import Row, format_bytes
from benchmarks.workload import PIPELINE, Settings, link_file, our_job, peer_job

PEERS = {"polars": "polars", "duckdb": "DuckDB", "scipy": "scipy.sparse"}
MEMORY_LIMIT = 330e6


def measure(settings: Settings) -> list[Row]:
    links, scratch = link_file(settings.folder, settings.pages), settings.scratch
    jobs = {
        "ours": our_job("ours", links, scratch),
        "ours-all": our_job("ours-all", links, scratch, PIPELINE.replace("save[wikivec]", "save")),
        **{name: peer_job(name, links, scratch) for name in PEERS},
    }
    costs = median_costs(jobs, settings.repeats)

    expected = jobs["polars"].fingerprint()
    if differing := [name for name, job in jobs.items() if job.fingerprint() != expected]:
        raise BenchmarkError(f"wikivec rules differ from those of polars: {', '.join(differing)}")

    ours, polars = costs["ours"], costs["polars"]
    wall, memory = "pipeline with `save[wikivec]`, wall time", "the same, peak memory"
    return [
        *(
            Row(wall, ours.seconds, title, costs[name].seconds, 0.5 if name == "polars" else None)
            for name, title in PEERS.items()
        ),
        Row(memory, ours.peak_bytes, "the limit", MEMORY_LIMIT, 1, format_bytes),
        *(
            Row(memory, ours.peak_bytes, title, costs[name].peak_bytes, show=format_bytes)
            for name, title in PEERS.items()
        ),
        Row(
            "pipeline with `save`, wall time",
            costs["ours-all"].seconds,
            "polars (wikivec only)",
            polars.seconds,
            1,
        ),
    ]
