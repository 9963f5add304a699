"""The pipeline's time and memory per link, on ten times as many pages, and polars' on those."""

from pathlib import Path

from benchmarks.measure import BenchmarkError, Cost, median_costs
from benchmarks.report import Row, format_bytes
from benchmarks.workload import Settings, link_file, our_job, peer_job

GROWTH = 10
TARGET = 1.5
MOST_BYTES = 900e6


def per_link(cost: Cost, path: Path) -> Cost:
    with path.open("rb") as lines:
        links = sum(line.count(b"|") - 1 for line in lines if line.startswith(b"links-to"))
    return Cost(cost.seconds / links, cost.peak_bytes / links)


def measure(settings: Settings) -> list[Row]:
    sizes = {"small": settings.pages, "large": GROWTH * settings.pages}
    files = {name: link_file(settings.folder, pages) for name, pages in sizes.items()}
    jobs = {name: our_job(name, links, settings.scratch) for name, links in files.items()}
    jobs["polars"] = peer_job("polars", files["large"], settings.scratch)
    costs = median_costs(jobs, settings.repeats)
    if jobs["large"].fingerprint() != jobs["polars"].fingerprint():
        raise BenchmarkError("the wikivec rules differ from those of polars")

    small, large = (per_link(costs[name], files[name]) for name in sizes)
    what, against = f"{sizes['large']:,} pages", f"ours, {sizes['small']:,} pages"
    ours, polars = costs["large"], costs["polars"]
    return [
        Row(f"{what}, wall time", ours.seconds, "polars", polars.seconds, 0.5),
        Row(
            "the same, peak memory", ours.peak_bytes, "polars", polars.peak_bytes, show=format_bytes
        ),
        Row("the same", ours.peak_bytes, "the limit", MOST_BYTES, 1, format_bytes),
        Row(f"{what}, time per link", large.seconds, against, small.seconds, TARGET),
        Row(
            f"{what}, memory per link",
            large.peak_bytes,
            against,
            small.peak_bytes,
            TARGET,
            format_bytes,
        ),
    ]
