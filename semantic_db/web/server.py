"""Listening on loopback, and letting in only whoever has the printed address."""

import logging
import secrets
import signal
import sys
import webbrowser
from contextlib import closing
from threading import Thread
from typing import Any

from flask import Flask, Response, request
from waitress.server import create_server

from semantic_db.errors import SemanticDBError
from semantic_db.web.queries import MOST_WAITING
from semantic_db.web.site import Site
from semantic_db.web.views import make_app

_HOST, _USUAL_PORT = "127.0.0.1", 8642
# However many queries are waiting, these are left for other pages.
_SPARE_THREADS = 8
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def run_server(site: Site, port: int | None, opens_browser: bool) -> None:
    """Until Ctrl-C or a signal to end."""
    token = secrets.token_urlsafe(24)
    server = _listening(guarded(make_app(site), token), port)
    address = f"http://{_HOST}:{server.effective_port}/?token={token}"
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)

    def end(*_: object) -> None:
        # A page that is still being made has nobody left to answer.
        logging.getLogger("waitress").setLevel(logging.CRITICAL)
        site.queries.interrupt()
        sys.exit()

    # The way out must run, to stop the workers and remove their snapshot.
    for ending in (x for x in signal.Signals if x.name in ("SIGINT", "SIGTERM", "SIGHUP")):
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, end)
    with closing(site.queries), closing(server):
        print(address, flush=True)
        site.output.note(f"serving {site.title} to this machine, read-only; Ctrl-C stops it")
        Thread(target=site.prepare, daemon=True).start()
        if opens_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()


def _listening(app: Flask, port: int | None) -> Any:
    try:
        threads, wanted = MOST_WAITING + _SPARE_THREADS, _USUAL_PORT if port is None else port
        return create_server(app, host=_HOST, port=wanted, threads=threads, ident="sdb")
    except OSError as failure:
        if port is None:
            return _listening(app, 0)
        advice = "--port 0 takes a free one"
        raise SemanticDBError(
            f"cannot listen on port {port}: {failure.strerror}; {advice}"
        ) from None


def guarded(app: Flask, token: str) -> Flask:
    def is_token(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), token.encode())

    def cookie() -> str:
        """Cookies do not tell ports apart, so two servers need two names."""
        return f"sdb-{request.environ['SERVER_PORT']}"

    @app.before_request
    def admit() -> Response | None:
        host, port = request.headers.get("Host"), request.environ["SERVER_PORT"]
        if host not in (f"{_HOST}:{port}", f"localhost:{port}"):
            return _refusal("this server answers only under its own address")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return _refusal("this server does not answer other sites")
        if is_token(request.args.get("token")):
            return None
        if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            return _refusal("this server does not answer other sites")
        if not is_token(request.cookies.get(cookie())):
            return _refusal("open the whole address that sdb serve printed, with its token")
        return None

    @app.after_request
    def finish(response: Response) -> Response:
        if response.status_code != 403 and is_token(request.args.get("token")):
            response.set_cookie(cookie(), token, httponly=True, samesite="Strict")
        response.headers.update(_HEADERS)
        return response

    return app


def _refusal(cause: str) -> Response:
    return Response(f"error: {cause}\n", 403, mimetype="text/plain")
