"""Servers started as a user would, and a real browser if this machine has one."""

import shutil
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest

from processes import PATIENCE, SDB

EXAMPLES = Path(__file__).parents[2] / "sw-examples"
BOOKS = [
    *(EXAMPLES / "ratings.csv", "--columns", "readerId,bookId,rating"),
    *("--with", EXAMPLES / "books.csv", "--title", "title", "--split", "genres=|"),
]
# Labels that would do harm if they were taken for markup, a script, an address or a formula.
HOSTILE = ["</script><img src=x onerror=alert(1)>", "\"'&amp;{{7*7}}", "a/b?c=d&e#f %41+", "=1+1"]
ODD_RULES = """
road |*> #=> road |_self>
count |*> #=>
  seen |x> +=> |once>
  seen |x>
fetch |*> #=> load-file |odd.sw>
spin |a> #=>
  while( |yes> ):
    |again>
  end:
route |a> => |b> . 2|c>
many |a> => range(|1>, |450>)
|context> => |context: other>
tag |elsewhere> => |far>
|context> => |context: main>
"""


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str


class Server:
    def __init__(self, process):
        self.process, self.address = process, process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.home, self.port = f"http://{parts.netloc}", parts.port
        self.token = parts.query.removeprefix("token=")

    def request(self, path, headers=None, method="GET"):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method, path, headers=headers or {})
        reply = connection.getresponse()
        found = Reply(reply.status, dict(reply.headers), reply.read().decode())
        connection.close()
        return found

    def get(self, path, **parameters):
        cookie = {"Cookie": f"sdb-{self.port}={self.token}"}
        return self.request(f"{path}?{urlencode(parameters, doseq=True)}", cookie)


@contextmanager
def served(*arguments, **options):
    command = [*SDB, "serve", *arguments, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", **options) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def pages():
    with served(EXAMPLES / "links.sw") as server:
        yield server


@pytest.fixture(scope="session")
def books():
    with served(*BOOKS) as server:
        yield server


@pytest.fixture(scope="session")
def odd_file(tmp_path_factory):
    escaped = [label.replace(">", "<3E;") for label in HOSTILE]
    every = " + ".join(f"|{label}>" for label in escaped)
    rules = "".join(f"tag |{label}> => {every} + |own {n}>\n" for n, label in enumerate(escaped))
    path = tmp_path_factory.mktemp("odd") / "odd.sw"
    main, _, other = ODD_RULES.partition("|context> => |context: other>")
    path.write_text(f"|context> => |context: other>{other}{main}{rules}")
    return path


@pytest.fixture(scope="session")
def odd(odd_file):
    with served(odd_file, "--context", "main") as server:
        yield server


@pytest.fixture(scope="module")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(chromium):
    """No script may fail or raise a dialog, and nothing may be asked of another site."""
    context, faults = chromium.new_context(), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda x: "Content Security Policy" in x.text and faults.append(x.text))
    page.on(
        "request", lambda x: x.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(x)
    )
    yield page
    context.close()
    assert faults == []
