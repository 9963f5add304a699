"""One request: the choices that its address carries, and the addresses that lead on from it."""

import io
import json
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import urlencode

from flask import Response, request

from semantic_db.database_browser import EVERYTHING, Browser
from semantic_db.errors import EvaluationError
from semantic_db.files.table_writers import distinct, write_rows
from semantic_db.results.records import Records
from semantic_db.search.method import Settings
from semantic_db.search.sides import Name
from semantic_db.web.site import Site

# These choices go with a visitor from page to page.
CARRIED = ("context", "op", "measure", "themes")
_LAST_PAGE = 10**9


class Visit:
    def __init__(self, site: Site) -> None:
        self.site, self.args = site, request.args
        self.context = self.args.get("context", site.context)
        self.format = self.args.get("format")
        number = self.args.get("page", "1")
        if not (number.isdecimal() and len(number) < 10 and 0 < int(number) < _LAST_PAGE):
            raise EvaluationError(f"there is no page {number!r}")
        self.page = int(number)
        self._carried = self.given(CARRIED)

    @cached_property
    def browser(self) -> Browser:
        return self.site.browser(self.context)

    @property
    def ops(self) -> list[str]:
        return self.args.getlist("op") or self.site.ops * (self.context == self.site.context)

    @property
    def has_themes(self) -> bool:
        return self.args.get("themes", "on" if self.site.themes else "off") == "on"

    @property
    def theme_count(self) -> int:
        return self.site.themes or True

    @property
    def settings(self) -> Settings:
        """Themes are always compared by cosine."""
        if self.has_themes:
            return {"themes": self.theme_count}
        return {"measure": self.args.get("measure") or None}

    def part(self, size: int) -> slice:
        """This page's part of a list. A download has all of it."""
        return EVERYTHING if self.format else slice((self.page - 1) * size, self.page * size)

    def name(self, key: str = "name") -> Name:
        """A link gives a label with its side, and a form gives whatever was typed."""
        typed, side = self.args.get(key, ""), self.args.get(f"{key}-side".removeprefix("name-"))
        return self.browser.find(typed, side)

    def given(self, keys: Iterable[str]) -> list[tuple[str, str]]:
        """An operator may be nameless."""
        return [(key, x) for key in keys for x in self.args.getlist(key) if x or key == "op"]

    def to(self, path: str, *pairs: tuple[str, object], **named: object) -> str:
        """An address with these parameters, but for any that are None, and the carried choices."""
        own = [(key, x) for key, x in (*pairs, *named.items()) if x is not None]
        own += [pair for pair in self._carried if pair[0] not in named]
        return f"{path}?{urlencode(own)}" if own else path

    def to_name(self, name: str, path: str = "/ket", **named: object) -> str:
        """A first side is spelt out only where a title or another side could be meant."""
        if not isinstance(name, Name) and self.browser.has_sides:
            # The language knows of no sides.
            return self.to("/search", label=name)
        name = name if isinstance(name, Name) else Name(name)
        side = name.side if name.side or self.browser.is_titled else None
        return self.to(path, name=name.label, side=side, **named)

    def here(self, **changed: object) -> str:
        """This address with some parameters changed, or with None left out."""
        kept = [x for x in self.args.items(multi=True) if x[0] not in ("token", *changed)]
        own = kept + [(key, x) for key, x in changed.items() if x is not None]
        return f"{request.path}?{urlencode(own)}"

    def download(self, stem: str, records: Records) -> Response:
        if self.format == "json":
            header = distinct(records.header)
            data = json.dumps(
                [dict(zip(header, row, strict=True)) for row in records.rows]
            ).encode()
        elif self.format == "csv":
            write_rows(".csv", file := io.BytesIO(), *records)
            data = file.getvalue()
        else:
            raise EvaluationError(f"a list downloads as csv or json, not {self.format!r}")
        kind = "application/json" if self.format == "json" else "text/csv"
        disposition = f'attachment; filename="{stem}.{self.format}"'
        return Response(data, mimetype=kind, headers={"Content-Disposition": disposition})
