"""Saving one edit to the loaded link file, beside writing all of it anew."""

import shutil
import time
from statistics import median

from benchmarks.measure import BenchmarkError
from benchmarks.report import Row
from benchmarks.workload import Settings, link_file
from semantic_db import SemanticDB


def measure(settings: Settings) -> list[Row]:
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
    return [Row("save one edit to the link file", ours, "a whole save", theirs, 1)]
