"""The built-ins that compare many rules, on two link files: time per link should stay level."""

from benchmarks.measure import BenchmarkError, time_call
from benchmarks.report import Row
from benchmarks.workload import Settings, link_file
from semantic_db import SemanticDB
from semantic_db.values.labels import escape

QUERIES = 20
# Each statement, and what must then give an answer if the statement's own says nothing.
JOBS = [
    ("find-topic[inverse-links-to] {pages}", None),
    ("active-buffer[3,0.5,inverse-links-to] {sequence}", None),
    ("predict[inverse-links-to] {page}", None),
    ("categorize[links-to,0.5,pages]", "category-0 |pages>"),
    ("average-categorize[links-to,0.5,page,typical]", "typical |page: 1>"),
    ("categorize[inverse-links-to,0.5,targets]", "category-0 |targets>"),
    ("average-categorize[inverse-links-to,0.5,target,usual]", "usual |target: 1>"),
]


def times_per_link(settings: Settings, pages: int) -> list[float]:
    """One run of each job, with whatever index it has to build."""
    path = link_file(settings.folder, pages)
    with path.open("rb") as lines:
        links = sum(line.count(b"|") - 1 for line in lines if line.startswith(b"links-to"))
    db = SemanticDB()
    db.load(path)
    db.run("find-inverse[links-to]")
    kets = [f"|{escape(page)}>" for page in db.run(f"select[1,{QUERIES}] rel-kets[links-to]")]
    inputs = {
        "page": kets[0],
        "pages": f"({' + '.join(kets)})",
        "sequence": f"({' . '.join(kets)})",
    }
    times = []
    for job, proof in JOBS:
        seconds, answer = time_call(db.run, job.format(**inputs))
        if not (db.run(proof) if proof else answer):
            raise BenchmarkError(f"{job} found nothing")
        times.append(seconds / links)
    return times


def measure(settings: Settings) -> list[Row]:
    fewer = max(settings.pages // 10, 1)
    small, large = (times_per_link(settings, pages) for pages in (fewer, settings.pages))
    return [
        Row(f"`{job.split()[0]}`, per link", ours, f"ours, {fewer:,} pages", theirs, 2)
        for (job, _), ours, theirs in zip(JOBS, large, small, strict=True)
    ]
