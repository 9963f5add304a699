"""As many pages as English Wikipedia has articles, beside 300,000. Both scale with --pages."""

from functools import partial

from benchmarks.measure import SDB, median_costs, time_process
from benchmarks.report import Row, format_bytes
from benchmarks.scale import GROWTH, per_link
from benchmarks.workload import PIPELINE, Settings, link_file, our_job

SEARCH = "select[1,30] self-similar[wikivec] |WP: DNA>\n"
MOST_BYTES = 8e9


def measure(settings: Settings) -> list[Row]:
    sizes = {"small": GROWTH * settings.pages, "large": settings.pages * 700 // 3}
    files = {name: link_file(settings.folder, pages) for name, pages in sizes.items()}
    jobs = {x: our_job(x, links, settings.scratch, PIPELINE + SEARCH) for x, links in files.items()}
    costs = median_costs(jobs, settings.repeats)
    small, large = (per_link(costs[name], files[name]) for name in sizes)
    what, against = (f"{sizes[name]:,} pages" for name in ("large", "small"))
    ours, against = costs["large"], f"ours, {against}"
    rows = [
        Row(f"the five lines and a search, {what}", ours.seconds, against, costs["small"].seconds),
        Row("the same, time per link", large.seconds, against, small.seconds, 2.5),
        Row("the same, peak memory", ours.peak_bytes, "the limit", MOST_BYTES, 1, format_bytes),
    ]
    snapshots = {name: settings.scratch / f"{name}.swb" for name in sizes}
    for title, commands in {
        "the links as a snapshot": {x: ["convert", files[x], snapshots[x]] for x in sizes},
        "`sdb similar --why` on it": {x: ["similar", snapshots[x], "dna", "--why"] for x in sizes},
    }.items():
        steps = {name: partial(time_process, [SDB, *words]) for name, words in commands.items()}
        few, many = median_costs(steps, settings.repeats).values()
        rows += [
            Row(title, many.seconds, against, few.seconds),
            Row(
                "the same, peak memory", many.peak_bytes, against, few.peak_bytes, show=format_bytes
            ),
        ]
    few_bytes, many_bytes = (path.stat().st_size for path in snapshots.values())
    return [*rows, Row("the snapshot's size", many_bytes, against, few_bytes, show=format_bytes)]
