"""Downloading over HTTP and HTTPS, and reading the links of a page."""

import codecs
import shutil
import ssl
import threading
import time
from contextlib import suppress
from html.parser import HTMLParser
from http.client import HTTPException, HTTPMessage, IncompleteRead, InvalidURL, responses
from io import BytesIO
from pathlib import Path
from typing import IO, Any, BinaryIO
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urljoin, urlsplit
from urllib.request import HTTPRedirectHandler, Request, build_opener

from semantic_db import limits, progress
from semantic_db.errors import FileError
from semantic_db.files.formats import Format, is_knowledge_file
from semantic_db.files.loads import Source
from semantic_db.files.options import ReadOptions
from semantic_db.files.streams import decompressed
from semantic_db.version import __version__

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_HTML_STARTS = (b"<!doctype html", b"<html")
_URL_MARKS = "%/:=&?~#+!$,;'@()*[]"
_BAD_REDIRECT = "it redirects in a loop, or to an address that is not http or https"
_CUT_OFF = "the connection closed before the download was complete"
_CHUNK_BYTES = 1 << 20
_TICK = 0.05


def file_name(url: str) -> Path:
    """The name at the end of a URL, which must be an http or https one."""
    if not _is_web_address(url):
        raise FileError(f"{url} is not a web address that starts with http:// or https://")
    return Path(unquote(urlsplit(url).path))


def download(url: str, file: BinaryIO, kind: Format, encoding: str) -> Source:
    """Fill the file with all that the URL holds, which must not be a web page.

    The server's word on compression and charset comes before the format and encoding given.
    """
    fetched = _Download(url, file, limits.MAX_DOWNLOAD_BYTES)
    fetched.run()
    file.seek(0)
    start = file.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip().lower()
    file.seek(0)
    if fetched.headers.get_content_type() in _HTML_TYPES or start.startswith(_HTML_STARTS):
        raise FileError(
            f"{url} is a web page, not a knowledge file; web-files lists the files it links to"
        )
    coding = fetched.headers.get("Content-Encoding", "identity").strip().lower()
    if coding not in ("identity", "gzip", "x-gzip"):
        raise FileError(f"cannot read {url}: the server sent it in the encoding {coding}")
    if coding != "identity":
        with decompressed(url, file, ".gz") as content:
            file.seek(0)
            file.truncate()
            shutil.copyfileobj(content, file)
        file.seek(0)
        # Servers also say it of a file that is stored as .gz, and is packed only once.
        if kind.compression == ".gz" and file.read(2) != b"\x1f\x8b":
            kind = kind._replace(compression="")
    with suppress(LookupError, ValueError):
        encoding = codecs.lookup(fetched.headers.get_content_charset(encoding)).name
    return Source(url, fetched.final_url, kind, ReadOptions(encoding))


def linked_files(url: str) -> list[str]:
    """The full address of each knowledge file that a page links to."""
    if is_knowledge_file(file_name(url)):
        raise FileError(f"{url} names a knowledge file, not a page; web-load loads it")
    page = BytesIO()
    fetched = _Download(url, page, limits.MAX_PAGE_BYTES)
    fetched.run()
    links = _Links(fetched.final_url)
    try:
        links.feed(page.getvalue().decode(fetched.headers.get_content_charset("utf-8"), "replace"))
    # html.parser asserts on some malformed declarations.
    except (LookupError, ValueError, AssertionError) as failure:
        raise FileError(f"cannot read {url} as a web page: {failure}") from None
    return [x for x in links.found if is_knowledge_file(file_name(x))]


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def _quoted(url: str) -> str:
    parts = urlsplit(url)
    path, query = quote(parts.path, _URL_MARKS), quote(parts.query, _URL_MARKS)
    return parts._replace(path=path, query=query, fragment="").geturl()


class _Links(HTMLParser):
    def __init__(self, base: str) -> None:
        super().__init__()
        self._base = base
        self.found: dict[str, None] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("a", "base") and (target := dict(attrs).get("href")):
            with suppress(ValueError):
                url = _quoted(urljoin(self._base, target.strip()))
                if tag == "base":
                    self._base = url
                elif _is_web_address(url):
                    self.found[url] = None


class _WebRedirects(HTTPRedirectHandler):
    def redirect_request(self, req: Request, fp: IO[bytes], *rest: Any) -> Request | None:
        # urllib would read a redirect's body into memory, however long.
        fp.close()
        if not _is_web_address(rest[-1]):
            raise URLError(_BAD_REDIRECT)
        return super().redirect_request(req, fp, *rest)


class _Download:
    """It has its own thread, as no socket time-out ends a name look-up or a dripping reply."""

    def __init__(self, url: str, file: IO[bytes], limit: int) -> None:
        self.final_url = self._url = url
        self.headers = HTTPMessage()
        self._file, self._limit = file, limit
        self._failure: Exception | None = None
        self._is_wanted = True

    def run(self) -> None:
        with progress.task(f"downloading {self._url}") as task:
            worker = threading.Thread(target=self._try, args=(task,), daemon=True)
            since, had = time.monotonic(), 0.0
            try:
                worker.start()
                while worker.is_alive():
                    if task.done - had >= limits.MIN_DOWNLOAD_PROGRESS:
                        since, had = time.monotonic(), task.done
                    elif time.monotonic() - since > limits.DOWNLOAD_PATIENCE:
                        self._failure = TimeoutError()
                        break
                    worker.join(_TICK)
            finally:
                self._is_wanted = False
        if self._failure:
            raise FileError(f"cannot download {self._url}: {_cause(self._failure)}")

    def _try(self, task: progress.Task) -> None:
        try:
            self._fetch(task)
        except Exception as failure:
            if isinstance(failure, HTTPError):
                failure.close()
            if self._is_wanted:
                self._failure = failure

    def _fetch(self, task: progress.Task) -> None:
        request = Request(_quoted(self._url), headers={"User-Agent": f"sdb/{__version__}"})
        with build_opener(_WebRedirects).open(request, timeout=limits.DOWNLOAD_PATIENCE) as reply:
            self.final_url, self.headers, task.total = reply.url, reply.headers, reply.length
            while self._is_wanted and max(task.done, task.total or 0) <= self._limit:
                if not (chunk := reply.read1(_CHUNK_BYTES)):
                    if reply.length:
                        raise URLError(_CUT_OFF)
                    return
                self._file.write(chunk)
                task.advance(len(chunk))
        raise URLError(f"it is larger than the limit of {self._limit:,} bytes")


def _cause(failure: BaseException | str) -> str:
    match failure:
        case HTTPError(code=301 | 302 | 303 | 307 | 308):
            return _BAD_REDIRECT
        case HTTPError(code=code):
            return f"the server answered HTTP {code} {responses.get(code, '')}".strip()
        case URLError():
            return _cause(failure.reason)
        case TimeoutError():
            return f"timed out: little or nothing came for {limits.DOWNLOAD_PATIENCE} seconds"
        case ssl.SSLCertVerificationError():
            return f"the server's TLS certificate cannot be trusted: {failure.verify_message}"
        case ssl.SSLError():
            return f"the secure (TLS) connection failed: {failure.reason}"
        case IncompleteRead() | ConnectionResetError():
            return _CUT_OFF
        case OSError(strerror=str(cause)):
            return cause[:1].lower() + cause[1:]
        case InvalidURL():
            return "it is not a valid address"
        case HTTPException():
            return "the server's answer is not valid HTTP"
    return str(failure)
