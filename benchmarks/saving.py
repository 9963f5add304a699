"""Saving one edit to the link file beside writing it anew, and what the recovery log costs."""

import os
import shutil
import time
from statistics import median

from benchmarks.measure import BenchmarkError, time_call
from benchmarks.report import Row
from benchmarks.workload import Settings, link_file
from semantic_db import SemanticDB

STATEMENTS = 2_000
LOGGING_SECONDS = 0.005


def measure(settings: Settings) -> list[Row]:
    return [one_edit(settings), *logging(settings)]


def logging(settings: Settings) -> list[Row]:
    """The same statements in turn, on the links, with the log and without."""
    os.environ["XDG_STATE_HOME"] = str(settings.scratch)
    plain, logged = SemanticDB(), SemanticDB()
    logged.allow_recovery(fail, is_logged=True)
    for db in (plain, logged):
        db.load(link_file(settings.folder, settings.pages))
    added = []
    for number in range(STATEMENTS):
        statement = f"links-to |page {number % 100}> +=> pick-elt (|a {number}> + |b>)"
        added.append(time_call(logged.run, statement)[0] - time_call(plain.run, statement)[0])
    if not any(settings.scratch.glob("semantic-db/unsaved/*")):
        raise BenchmarkError("no log was written")
    added.sort()
    return [
        Row(f"the recovery log, added to {what}", seconds, "the limit", LOGGING_SECONDS, 1)
        for what, seconds in (
            ("the median statement", median(added)),
            ("the 99th percentile", added[STATEMENTS * 99 // 100]),
        )
    ]


def fail(failure: OSError) -> None:
    raise failure


def one_edit(settings: Settings) -> Row:
    edited, whole = settings.scratch / "edited.sw", settings.scratch / "whole.sw"
    shutil.copy(link_file(settings.folder, settings.pages), edited)
    db = SemanticDB()
    db.load(edited)
    page = db.kets("links-to")[settings.pages // 2]
    seconds = {edited: [], whole: []}
    for turn in range(settings.repeats + 1):
        db.learn("links-to", page, f"target {turn}")
        for path, own in seconds.items():
            started = time.perf_counter()
            db.save(path)
            own.append(time.perf_counter() - started)
    if f"|target {settings.repeats}>".encode() not in edited.read_bytes():
        raise BenchmarkError("the edit was not saved")
    ours, theirs = (median(own[1:]) for own in seconds.values())
    return Row("save one edit to the link file", ours, "a whole save", theirs, 1)
