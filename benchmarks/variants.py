"""The pipeline with other names, rules and file layouts: none may fall off the fast path."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.measure import BenchmarkError, median_costs
from benchmarks.report import Row
from benchmarks.workload import PIPELINE, Job, Settings, link_file, our_job

# Leaves room for the variants that read or write more bytes than the plain pipeline.
TARGET = 1.5

OTHER_NAMES = {"links-to": "cites", "hash-op": "digest-of", "wikivec": "signature"}


def with_other_name(rule: str) -> str:
    return rule.replace("links-to", OTHER_NAMES["links-to"], 1)


def with_weights(rule: str) -> str:
    head, arrow, body = rule.partition(" => ")
    weights = random.Random(head)
    terms = (
        f"{weights.randrange(1, 10_000) / 10_000}{term.lstrip('0123456789')}"
        for term in body.split(" + ")
    )
    return head + arrow + " + ".join(terms)


def with_comment(rule: str) -> str:
    return f"-- a page with {rule.count('|') - 1} links\n{rule}"


def with_supported_ops(rule: str) -> str:
    page = rule.partition(" => ")[0].removeprefix("links-to ")
    return f"supported-ops {page} => |op: links-to>\n{rule}"


@dataclass(frozen=True)
class Variant:
    """A change to the link file, to the script, or to both."""

    what: str
    rewrite_rule: Callable[[str], str] | None = None
    newline: str = "\n"
    script_changes: Mapping[str, str] = field(default_factory=dict)

    def job(self, name: str, links: Path, scratch: Path) -> Job:
        if self.rewrite_rule or self.newline != "\n":
            links = self.rewritten(links, scratch / f"{name}-links.sw")
        template = PIPELINE
        for old, new in self.script_changes.items():
            template = template.replace(old, new)
        return our_job(name, links, scratch, template)

    def rewritten(self, links: Path, path: Path) -> Path:
        with (
            links.open(encoding="utf-8") as lines,
            path.open("w", encoding="utf-8", newline=self.newline) as out,
        ):
            for line in lines:
                out.write(self.rewrite_rule(line) if self.rewrite_rule and line != "\n" else line)
        return path


VARIANTS = {
    "names": Variant("other operator names", with_other_name, script_changes=OTHER_NAMES),
    "weights": Variant("a fractional weight on every link", with_weights),
    "ket-hash": Variant("`ket-hash[8]`", script_changes={"hash[6]": "ket-hash[8]"}),
    "to-upper": Variant("`to-upper`", script_changes={"hash[6]": "to-upper"}),
    "comments": Variant("comment lines", with_comment),
    "crlf": Variant("CRLF", newline="\r\n"),
    "supported-ops": Variant("`supported-ops` lines", with_supported_ops),
}


def measure(settings: Settings) -> list[Row]:
    links, scratch = link_file(settings.folder, settings.pages), settings.scratch
    jobs = {"plain": our_job("plain", links, scratch)}
    jobs |= {name: variant.job(name, links, scratch) for name, variant in VARIANTS.items()}
    costs = median_costs(jobs, settings.repeats)

    plain = jobs["plain"].fingerprint()
    for name, variant in VARIANTS.items():
        found = jobs[name].fingerprint(variant.script_changes.get("wikivec", "wikivec"))
        # Only another function changes the values: find-inverse ignores weights.
        other_values = "hash[6]" in variant.script_changes
        if found.rules != plain.rules or (found != plain and not other_values):
            raise BenchmarkError(f"the pipeline with {variant.what} wrote the wrong rules")

    baseline = costs["plain"].seconds
    return [
        Row(f"pipeline with {variant.what}", costs[name].seconds, "ours, plain", baseline, TARGET)
        for name, variant in VARIANTS.items()
    ]
