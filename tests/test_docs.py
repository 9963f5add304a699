"""Runs the examples in the README and in docs/. Each page starts afresh in a copy of sw-examples.

A `text` block of `sa:` lines is typed at one console, a `console` block of `$ sdb` lines is run
by the shell, and `pycon` blocks are doctests. In the output, `...` stands for anything.
"""

import doctest
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from processes import PATIENCE, SDB, sdb
from transcript import Transcript

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(text|console|pycon)\n((?:sa: |\$ |>>> ).*?)^```$", re.M | re.S)


def assert_shows(expected, got, command):
    def tidy(text):
        return "".join(f"{line.rstrip()}\n" for line in text.split("\n") if line.strip())

    is_same = doctest.OutputChecker().check_output(tidy(expected), tidy(got), doctest.ELLIPSIS)
    assert is_same, f"{command}\nexpected:\n{expected}\ngot:\n{got}"


def type_at_console(transcript, block):
    for step in re.split(r"^sa: ", block, flags=re.M)[1:]:
        typed, expected = re.match(r"(.*(?:\n:(?: .*)?$)*)\n((?s:.*))", step, re.M).groups()
        printed, errors = transcript.enter(re.sub(r"\n: ?", "\n", typed))
        expected = re.sub(r"^(note|warning): .*\n", "", expected, flags=re.M)
        assert_shows(expected, "\n".join([*printed, errors]), typed)


def run_in_shell(block):
    for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
        command, _, expected = step.partition("\n")
        done = subprocess.run(
            ["sh", "-c", f'sdb() {{ {shlex.join(SDB)} "$@"; }}; {command}'],
            input="",
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        assert_shows(expected, done.stdout, command)
        assert (done.returncode != 0) == ("error:" in expected), command


def run_doctest(block, names, page):
    test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False)
    assert results.attempted and not results.failed
    names.update(test.globs)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if EXAMPLE.search(page.read_text(encoding="utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_on_a_page_are_true(page, folder):
    shutil.copytree(ROOT / "sw-examples", folder, dirs_exist_ok=True)
    transcript, names = Transcript(), {}
    for kind, block in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        if kind == "text":
            type_at_console(transcript, block)
        elif kind == "console":
            run_in_shell(block)
        else:
            run_doctest(block, names, page)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"| [docs/{page.name}]" not in readme] == []


def test_the_readme_shows_what_its_script_prints(folder):
    shutil.copytree(ROOT / "sw-examples", folder, dirs_exist_ok=True)
    table, script = re.findall(r"```text\n(.*?)```", PAGES[0].read_text("utf-8"), re.S)[:2]
    assert table in sdb("run", "find-similar-pages.sw").stdout
    assert set(script.splitlines()) <= set(Path("find-similar-pages.sw").read_text().splitlines())
