"""`web-load` and `web-files`, against a server of our own on loopback."""

import bz2
import gzip
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from semantic_db import SemanticDB, SemanticDBError, limits

RULE = b"age |Ada> => |36>\n"
OK = b"HTTP/1.1 200 OK\r\n"


def reply(body, headers=b""):
    return OK + headers + b"Content-Length: %d\r\n\r\n" % len(body) + body


def redirect(target):
    return f"HTTP/1.1 302 Found\r\nLocation: {target}\r\n\r\n".encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        with suppress(OSError):
            self.wfile.write(server.replies.get(self.path, b"HTTP/1.1 404 No\r\n\r\n"))
            while server.drip is not None and not server.done.wait(0.01):
                self.wfile.write(server.drip)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(folder, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    (scratch := folder / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.replies, server.asked, server.drip, server.done = {}, [], None, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.done.set()
        server.shutdown()
    assert not list(scratch.iterdir())


def refusal(command):
    db = SemanticDB()
    with pytest.raises(SemanticDBError) as caught:
        db.run(command)
    assert db._machine.context.rule_count() == 0
    return caught.value.message


@pytest.mark.parametrize("suffix", [".sw", ".swb"])
def test_a_download_is_loaded_by_its_extension_and_can_be_undone(suffix, server, folder):
    SemanticDB().run(f"{RULE.decode()}save ages{suffix}")
    server.replies[f"/my%20%C3%A2ges{suffix}?v=1"] = redirect("/moved")
    server.replies["/moved"] = reply((folder / f"ages{suffix}").read_bytes())
    db = SemanticDB()
    assert db.run(f"web-load {server.url}/my âges{suffix}?v=1\nage |Ada>") == {"36": 1}
    assert not db.run("undo\nage |Ada>")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.1 404 No\r\n\r\n", "HTTP 404 Not Found"),
        (b"nonsense\r\n", "not valid HTTP"),
        (reply(RULE * 2)[: -len(RULE)], "before the download was complete"),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n12\r\n" + RULE + b"\r\n", "was complete"),
        (reply(b"<p>Hello", b"Content-Type: text/html\r\n"), "web-files"),
        (reply(b"\n<!DOCTYPE html>"), "web-files"),
        (OK + b"Content-Length: 1001\r\n\r\n", "larger than the limit"),
        (OK + b"\r\n" + RULE * 100, "larger than the limit"),
        (redirect("/a.sw"), "in a loop"),
    ],
    ids=range(9),
)
def test_a_bad_answer_teaches_nothing(answer, cause, server, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DOWNLOAD_BYTES", 1000)
    server.replies["/a.sw"] = answer
    assert cause in refusal(f"web-load {server.url}/a.sw")


def test_only_http_and_https_are_followed(server, folder):
    (folder / "own.sw").write_bytes(RULE)
    for target in ((folder / "own.sw").as_uri(), server.url.replace("http", "ftp") + "/b.sw"):
        server.replies["/a.sw"] = redirect(target)
        assert "not http or https" in refusal(f"web-load {server.url}/a.sw")
        assert "http:// or https://" in refusal(f"web-load {target}")
        assert "http:// or https://" in refusal(f"web-files {target}")


def test_a_tls_failure_is_named(server, monkeypatch):
    monkeypatch.setattr(Handler, "handle", lambda self: self.wfile.write(reply(self.rfile.read1())))
    assert "(TLS)" in refusal(f"web-load {server.url.replace('http', 'https')}/a.sw")


@pytest.mark.parametrize(("start", "drip"), [(b"", b""), (OK, b"x"), (OK + b"\r\n" + RULE, b" ")])
def test_a_stalled_or_dripping_server_times_out(start, drip, server, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOAD_PATIENCE", 0.2)
    server.replies["/a.sw"], server.drip = start, drip
    assert "timed out" in refusal(f"web-load {server.url}/a.sw")


def test_no_file_can_use_the_network(server, folder):
    text = f"web-load {server.url}/b.sw\nweb-files {server.url}/\n"
    (folder / "a.sw").write_text(text)
    server.replies["/a.sw"] = reply(text.encode())
    assert "faulty statements" in refusal("load a.sw")
    assert "faulty statements" in refusal(f"web-load {server.url}/a.sw")
    assert server.asked == ["/a.sw"]


def test_a_download_cannot_read_local_files_now_or_later(server, folder):
    (folder / "own.sw").write_bytes(RULE)
    server.replies["/a.sw"] = reply(b"f |*> #=> load-file |own.sw>\nf |now>\n")
    db = SemanticDB()
    for text in (f"web-load {server.url}/a.sw", "f |later>", "trace f |later>"):
        with pytest.raises(SemanticDBError, match="load-file is off"):
            db.run(text)
    assert not db.run("age |Ada>")
    assert db.run("load own.sw\nage |Ada>") == {"36": 1}


def test_web_files_lists_later_versions_and_gzipped_files(server, capsys):
    listed = ["a.sw3", "b.sw4", "c.sw.gz"]
    links = "".join(f'<a href="{name}">x</a>' for name in [*listed, "d.tar.gz"])
    server.replies["/"] = reply(links.encode())
    SemanticDB().run(f"web-files {server.url}/")
    assert capsys.readouterr().out.split() == [f"{server.url}/{name}" for name in listed]


def test_web_files_lists_full_addresses_once(server, capsys):
    links = ["a.sw", "a.sw#top", "/b c.SWB?x=1&amp;y=2", "page.html", "file:///c.sw", "http://["]
    server.replies["/old"] = redirect("/data/")
    server.replies["/data/"] = reply("".join(f'<A href="{x}">x</a>' for x in links).encode())
    SemanticDB().run(f"web-files {server.url}/old")
    expected = [f"{server.url}/data/a.sw", f"{server.url}/b%20c.SWB?x=1&y=2"]
    assert capsys.readouterr().out.splitlines() == expected


def test_a_download_has_its_own_charset_and_compression(server):
    text = "a |café> => |1>\n".encode("latin-1")
    headers = b"Content-Type: text/plain; charset=ISO-8859-1\r\nContent-Encoding: gzip\r\n"
    for name in ("a.sw", "a.sw.gz"):
        server.replies[f"/{name}"] = reply(gzip.compress(text), headers)
        assert SemanticDB().run(f"web-load {server.url}/{name}\na |café>") == {"1": 1}
    packed = gzip.compress(bz2.compress(RULE))
    server.replies["/a.sw.bz2"] = reply(packed, headers.replace(b"ISO-8859-1", b"binary"))
    assert SemanticDB().run(f"web-load {server.url}/a.sw.bz2\nage |Ada>") == {"36": 1}
    server.replies["/b.sw"] = reply(text, b"Content-Encoding: br\r\n")
    assert "encoding br" in refusal(f"web-load {server.url}/b.sw")


def test_a_relative_iri_starts_from_the_address(server):
    server.replies["/card.ttl"] = reply(b"<#me> a <Person> .")
    answer = SemanticDB().run(
        f"web-load {server.url}/card.ttl\nrdf:type |{server.url}/card.ttl#me>"
    )
    assert answer == {f"{server.url}/Person": 1}
