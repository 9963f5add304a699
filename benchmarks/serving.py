"""A ket's page in time, whether eight clients get what one does, and a published page's size."""

import json
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from benchmarks.measure import SDB, BenchmarkError, time_call, time_process
from benchmarks.report import Row, format_bytes
from benchmarks.workload import Settings, link_file

Get = Callable[..., bytes]

PAGE_SECONDS, PUBLISHED_BYTES = 0.05, 10e6
PAGES_PER_REPEAT, CLIENTS = 20, 8


@contextmanager
def served(file: Path) -> Iterator[Get]:
    command = [SDB, "serve", file, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        home, _, token = server.stdout.readline().strip().partition("/?token=")
        opener = build_opener(ProxyHandler({}))

        def get(path: str, **parameters: str) -> bytes:
            with opener.open(f"{home}{path}?{urlencode(parameters | {'token': token})}") as reply:
                return reply.read()

        try:
            yield get
        finally:
            server.terminate()


def page_rows(what: str, file: Path, limit: float, repeats: int) -> list[Row]:
    with served(file) as get:
        hub = json.loads(get("/", format="json", list="starts"))[0]["label"]
        holders = [x["label"] for x in json.loads(get("/links", of="links-to", format="json"))]
        pages = Random(2016).sample(holders, min(PAGES_PER_REPEAT * repeats, len(holders)))

        def page(name: str) -> bytes:
            return get("/ket", name=name)

        for name in pages[:3]:
            page(name)
        times, alone = zip(*(time_call(page, name) for name in pages), strict=True)
        hubs = [time_call(page, hub)[0] for _ in range(repeats)]
        with ThreadPoolExecutor(CLIENTS) as clients:
            if tuple(clients.map(page, pages)) != alone:
                raise BenchmarkError(f"{CLIENTS} clients got other pages than one did")
    return [
        Row(f"a ket's page {what}, median of {len(pages)}", median(times), "the limit", limit, 1),
        Row("the same, for the name with most links", median(hubs), "the limit", limit, 1),
    ]


def measure(settings: Settings) -> list[Row]:
    rows, snapshot = [], settings.scratch / "links.swb"
    if settings.data:
        links, page = settings.data / "wikispeedia" / "links.sw", settings.scratch / "links.html"
        rows += page_rows("on Wikispeedia", links, PAGE_SECONDS, settings.repeats)
        seconds = time_process([SDB, "publish", links, "-o", page]).seconds
        what, size = f"Wikispeedia published, which takes {seconds:.0f} s", page.stat().st_size
        rows.append(Row(what, size, "the limit", PUBLISHED_BYTES, 1, format_bytes))
    time_process([SDB, "convert", link_file(settings.folder, settings.pages), snapshot])
    return rows + page_rows(
        "on a snapshot of the links", snapshot, 2 * PAGE_SECONDS, settings.repeats
    )
