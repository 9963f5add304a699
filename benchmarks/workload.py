"""The link files, and the wikivec pipeline as a job that can be timed and checked."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from benchmarks.measure import SDB, Command, Cost, time_process

BUILD_WIKIVEC = """\
find-inverse[links-to]
hash-op |*> #=> hash[6] inverse-links-to |_self>
map[hash-op,wikivec] rel-kets[inverse-links-to]
"""
PIPELINE = "load {links}\n" + BUILD_WIKIVEC + "save[wikivec] {output}\n"

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Settings:
    """What every measurement is given. `folder` outlasts the run; `scratch` does not."""

    pages: int
    repeats: int
    folder: Path
    scratch: Path
    # A folder of real data, if one was given.
    data: Path | None = None


class Fingerprint(NamedTuple):
    """Stands for a file's rules in any order. Comparable only within one process."""

    rules: int
    checksum: int


@dataclass(frozen=True)
class Job:
    """A command that writes rules to `output`. Calling the job times it."""

    command: Command
    output: Path

    def __call__(self) -> Cost:
        # Freeing the last run's file is no part of the work.
        self.output.unlink(missing_ok=True)
        return time_process(self.command)

    def fingerprint(self, operator: str = "wikivec") -> Fingerprint:
        """Sum up one operator's rules a line at a time, which keeps this process small."""
        prefix = f"{operator} ".encode()
        rules = checksum = 0
        with self.output.open("rb") as lines:
            for line in lines:
                if line.startswith(prefix):
                    rules += 1
                    checksum += hash(line.removeprefix(prefix))
        return Fingerprint(rules, checksum)


def link_file(folder: Path, pages: int) -> Path:
    return generated(folder / f"links-{pages}.sw", "make_links.py", pages)


def generated(path: Path, script: str, size: int) -> Path:
    """Return the path, having the script write a file of this size if there is none."""
    if not path.exists():
        # An interrupted run must not leave half a file for the next one to reuse.
        unfinished = path.with_suffix(".unfinished")
        time_process([sys.executable, HERE / script, str(size), unfinished])
        unfinished.replace(path)
    return path


def our_job(name: str, links: Path, scratch: Path, template: str = PIPELINE) -> Job:
    script, output = scratch / f"{name}-script.sw", scratch / f"{name}-output.sw"
    script.write_text(template.format(links=links, output=output), encoding="utf-8")
    return Job([SDB, "run", script], output)


def peer_job(name: str, links: Path, scratch: Path) -> Job:
    output = scratch / f"{name}-output.sw"
    return Job([sys.executable, HERE / "peers" / f"with_{name}.py", links, output], output)
