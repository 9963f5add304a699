"""What is being served: a database, and how the command line asked for it to be shown."""

from threading import Lock
from typing import Any

from semantic_db.database import SemanticDB
from semantic_db.database_browser import Browser
from semantic_db.errors import SemanticDBError
from semantic_db.web.queries import Queries


class Site:
    def __init__(
        self, db: SemanticDB, title: str, ops: list[str], themes: int | None, keywords: Any
    ) -> None:
        """`ops` and `themes` are what a search starts with. The keywords are `db.browser`'s."""
        self.title, self.ops, self.themes = title, ops, themes
        self.context, self.output = db.context, db.output
        self.has_contexts = len(db.contexts(empty=False)) > 1
        self.queries = Queries(db, keywords.get("facts", ()))
        self._db, self._lock = db, Lock()
        self._browsers = {self.context: db.browser(**keywords)}
        if ops:
            self.browser(self.context).search(ops, 1)

    def browser(self, context: str) -> Browser:
        """Titles and filters were given for the first context alone."""
        with self._lock:
            if context not in self._browsers:
                self._browsers[context] = self._db.browser(context)
            return self._browsers[context]

    def prepare(self) -> None:
        """Build what the first pages will need."""
        browser = self.browser(self.context)
        try:
            for start in browser.overview().starts[:2]:
                browser.links(start.name, slice(0, 1))
                browser.search(self.ops, 1, themes=self.themes).rank([start.name.bare])
        except SemanticDBError:
            # The page that meets the same fault will explain it.
            return
