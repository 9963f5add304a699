"""One HTML page that holds the names, their rules and their likes, and the script to show them."""

import json
from base64 import b64encode
from collections.abc import Iterator
from functools import lru_cache, partial
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import islice
from string import Template
from typing import Any, NamedTuple

from semantic_db import limits, progress
from semantic_db.database_browser import Browser
from semantic_db.errors import EvaluationError
from semantic_db.results.pages import Group
from semantic_db.results.rankings import Block, Match, RankingList
from semantic_db.search.sides import Name
from semantic_db.text.messages import counted, listed
from semantic_db.text.terminal import harmless
from semantic_db.values.labels import INVERSE_PREFIX
from semantic_db.values.printing import short_number

_NARROWING = "narrow it with --op or --where, or choose fewer likes with --top"
# No ket or reason takes fewer, so the size can be refused before the likes are found.
_BYTES_PER_KET = 2


class Page(NamedTuple):
    html: bytes
    # What it holds, in a sentence.
    contents: str


class _Numbers:
    """The page refers to a name by its place in one list. Those with a page come first."""

    def __init__(self, names: list[Name]) -> None:
        self.names = list(names)
        self._places = {(name.side, name.label): at for at, name in enumerate(names)}

    def of(self, name: Name) -> int:
        if (key := (name.side, name.label)) not in self._places:
            self._places[key] = len(self.names)
            self.names.append(Name.on(*key, title=name.removeprefix(name.prefix)))
        return self._places[key]

    def place(self, side: str, label: str) -> int:
        """Past the end if it is not listed."""
        return self._places.get((side, label), len(self.names))


def published(browser: Browser, title: str, top: int, themes: int | None) -> Page:
    if (names := browser.names(limits.MAX_PUBLISHED_NAMES)) is None:
        most = f"{limits.MAX_PUBLISHED_NAMES:,} names"
        raise EvaluationError(f"a page may have {most}, and this has more; {_NARROWING}")
    if not names:
        raise EvaluationError("there are no rules to publish")
    numbers, ops, kets = _Numbers(names), dict[str, None](), 0
    rules: list[list[list[Any]]] = []
    with progress.task("gathering the rules", len(names)) as task:
        for name in names:
            groups = browser.rules(name)
            rules.append([_described(group, numbers) for group in groups])
            ops.update(dict.fromkeys(group.op for group in groups))
            _check_size(_BYTES_PER_KET * (kets := kets + sum(group.total for group in groups)))
            task.advance()
    likes, method = _likes(browser, names, numbers, rules, top, themes)
    contents = (
        f"It holds {counted(len(names), 'name')}; {counted(sum(map(len, rules)), 'rule')} of "
        f"{listed(list(ops))}; and for each name up to {counted(top, 'like')} with their reasons"
        f", comparing {method}."
    )
    starts = (numbers.place(x.name.side, x.name.label) for x in browser.overview().starts)
    data = {
        "title": harmless(title),
        "contents": harmless(contents),
        "names": list(map(harmless, numbers.names)),
        "keys": [[x.label, x.side] if x.side or x != x.label else 0 for x in numbers.names],
        "starts": [at for at in starts if at < len(rules)],
        "rules": rules,
        "pointing": [harmless(op) for op in browser.pointing_operators() if op in ops],
        "likes": likes,
    }
    _check_size(len(html := _page(title, data)))
    return Page(html, harmless(contents))


def _described(group: Group, numbers: _Numbers) -> list[Any]:
    """The operator; then the text of a stored rule, or the names and any marks before them."""
    if "load-file" in group.text:
        return [harmless(group.op), "(a stored rule that names a file, and so is left out)"]
    if group.text:
        return [harmless(group.op), harmless(group.text)]
    marks = [
        f"{position}. " * bool(position) + f"{short_number(coefficient)} ×" * (coefficient != 1)
        for _, coefficient, position in group.items
    ]
    return [harmless(group.op), [numbers.of(x.name) for x in group.items], *[marks] * any(marks)]


def _likes(
    browser: Browser,
    names: list[Name],
    numbers: _Numbers,
    rules: list[list[list[Any]]],
    top: int,
    themes: int | None,
) -> tuple[list[Any], str]:
    """For each name: its likes, each with its score in hundredths of a percent and its reasons."""
    likes: list[Any] = [[] for _ in names]
    method, sides = "", dict.fromkeys(name.side for name in names)

    def reason(name: Any) -> Any:
        return [harmless(name.prefix), numbers.of(name)] if name.prefix else numbers.of(name)

    @lru_cache(1 << 12)
    def targets(at: int) -> set[int]:
        own = rules[at] if at < len(rules) else []
        return {n for _, kets, *_ in own if isinstance(kets, list) for n in kets}

    def is_published(name: Any, pair: tuple[int, int]) -> bool:
        """A reason must not tell of a rule that was left out."""
        if (at := numbers.place(name.side, name.label)) < len(rules):
            return True
        return not name.prefix.startswith(INVERSE_PREFIX) and all(at in targets(x) for x in pair)

    def like(at: int, match: Match, side: str) -> list[Any]:
        other = numbers.of(Name.on(side, match.label, title=match.name))
        why = [reason(name) for name in match.why if is_published(name, (at, other))]
        return [other, round(match.score * 10_000), *why]

    def take(side: str, blocks: Iterator[Block]) -> None:
        for block in blocks:
            assert isinstance(block, RankingList)
            for ranking in block.rankings:
                if (at := numbers.place(side, ranking.label)) < len(likes):
                    others = (x for x in ranking.matches if x.label != ranking.label)
                    likes[at] = [like(at, match, side) for match in islice(others, top)]

    for side in sides:
        search = browser.search((), top + 1, side=side, themes=themes)
        search.rank_all(partial(take, side), side)
        method = search.describe()
    return likes, method


def _check_size(size: int) -> None:
    if size > limits.MAX_PUBLISHED_BYTES:
        most = f"{limits.MAX_PUBLISHED_BYTES // 10**6} MB"
        raise EvaluationError(f"a page may have {most}, and this has more; {_NARROWING}")


def _page(title: str, data: dict[str, Any]) -> bytes:
    def read(*names: str) -> str:
        return "".join(files(__package__).joinpath(name).read_text("utf-8") for name in names)

    def digest(text: str) -> str:
        return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"

    style, script = read("static/style.css"), read("static/complete.js", "static/published.js")
    # With no `<` in it, no label can end the element that holds it.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    policy = f"default-src 'none'; style-src {digest(style)}; script-src {digest(script)}"
    parts = {"title": escape(harmless(title)), "style": style, "script": script, "data": text}
    return Template(read("templates/published.html")).substitute(parts, policy=policy).encode()
