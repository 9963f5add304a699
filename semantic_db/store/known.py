"""The known order: the place of each label that has ever had a rule in a context."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from semantic_db.store.packed.directory import Directory


class KnownOrder:
    """The first places are in the directory's arrays, if there is one, and the rest in a dict."""

    def __init__(self, directory: "Directory | None" = None) -> None:
        self.directory = directory
        self.recent: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.recent) + (len(self.directory) if self.directory else 0)

    def admit(self, label: str) -> None:
        if label in self.recent or (self.directory and self.directory.place_of(label) >= 0):
            return
        self.recent[label] = len(self)

    def place_of(self, label: str) -> int:
        """The label's place, or -1."""
        if label in self.recent or self.directory is None:
            return self.recent.get(label, -1)
        return self.directory.place_of(label)

    def bookmark(self) -> Callable[[], None]:
        """A way to forget every place that is given out from now on."""
        directory, recent, count = self.directory, self.recent, len(self.recent)
        arrays = None if directory is None else (directory.ids, directory.places)

        def go_back() -> None:
            while len(recent) > count:
                recent.popitem()
            self.directory, self.recent = directory, recent
            if directory is not None and arrays is not None:
                directory.ids, directory.places = arrays

        return go_back

    def packed(self) -> "Directory":
        """The directory, brought up to date so that it holds every place."""
        if self.directory is None:
            from semantic_db.store.packed.directory import Directory

            self.directory = Directory()
        if self.recent:
            self.directory.admit(self.directory.labels.intern_texts(self.recent))
            self.recent = {}
        return self.directory
