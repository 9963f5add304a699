"""A dump as facts: each article's links, with redirects followed; its categories; the redirects."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from semantic_db import progress
from semantic_db.errors import FileError
from semantic_db.files.facts import Merge, teach
from semantic_db.files.formats import Reading, dump_parts_in
from semantic_db.files.streams import compression_of, explained, size_of
from semantic_db.files.wiki.pages import NOWHERE, SEPARATOR, Pages, Run, header_of
from semantic_db.files.wiki.reading import Part, Readers, runs_of
from semantic_db.files.wiki.titles import Wiki
from semantic_db.kernels.arrays import Ints, in_parallel, marks_of, offsets_of
from semantic_db.kernels.labels import LabelTable, Spans
from semantic_db.kernels.rows import Rows
from semantic_db.store.context import Context
from semantic_db.text.messages import counted
from semantic_db.text.terminal import on_one_line
from semantic_db.values.labels import WIKI_CATEGORY, WIKI_LINKS, WIKI_REDIRECT

_ADVICE = "take a dump with pages-articles in its name"


class _Index(NamedTuple):
    """A dump's pages, as numbers of these labels."""

    wiki: str
    labels: LabelTable
    articles: Ints
    redirects: Ints
    destinations: Ints


class _Numbers:
    """One growing buffer. Small arrays that stayed would pin the memory of each run's text."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def add(self, numbers: Ints | list[int]) -> None:
        self._buffer += np.asarray(numbers, np.int32).data

    def taken(self) -> Ints:
        buffer, self._buffer = self._buffer, bytearray()
        return np.frombuffer(buffer, np.int32)


class _Lists:
    def __init__(self) -> None:
        self.ids, self.counts = _Numbers(), _Numbers()

    def taken(self) -> Rows:
        return Rows(offsets_of(self.counts.taken()), self.ids.taken())


class _Dump:
    """All that is kept of the pages: the titles once each, and numbers."""

    def __init__(self) -> None:
        self.labels, self.wiki, self.has_facts = LabelTable(), "", False
        self.articles, self.doubtful = _Numbers(), _Numbers()
        self.redirects, self.destinations = _Numbers(), _Numbers()
        self.links, self.categories = _Lists(), _Lists()

    def add(self, pages: Pages) -> None:
        self.articles.add(self._numbered(pages.articles))
        self.redirects.add(self._numbered(pages.redirects))
        self.destinations.add(self._numbered(pages.destinations))
        self.doubtful.add(self._numbered(pages.doubtful))
        for lists, more in (self.links, pages.links), (self.categories, pages.categories):
            lists.ids.add(self._numbered(more.titles))
            lists.counts.add(more.counts)
            self.has_facts |= bool(more.titles)

    def _numbered(self, titles: bytes) -> Ints:
        text = np.frombuffer(titles, np.uint8)
        ends = (text == ord(SEPARATOR)).nonzero()[0]
        lengths = np.diff(ends, prepend=-1) - 1
        return self.labels.intern(Spans(text, ends - lengths, lengths))


def read(reading: Reading) -> None:
    machine, (dump, part_count) = reading.machine, _gathered(reading)
    context, columns = machine.context, (dump.articles, dump.redirects, dump.destinations)
    articles, redirects, destinations = (column.taken() for column in columns)
    # A part may have nothing but redirects.
    if not dump.has_facts and (len(articles) or not len(redirects)):
        raise FileError(f"{reading.name} has no article with a link or a category; {_ADVICE}")
    with progress.task("following the redirects"):
        context.offer_labels(dump.labels)
        numbers = context.labels.translated(
            dump.labels, np.arange(len(dump.labels), dtype=np.int32)
        )
        own = numbers[articles], numbers[redirects], numbers[destinations]
        index = _Index(dump.wiki, context.labels, *own)
        # The parts that were loaded before this one, by their files.
        known: dict[str, _Index] = context.cached("dumps", None, dict)
        others = (each for file, each in known.items() if file != reading.identity)
        earlier = [each for each in others if each[:2] == index[:2]]
        leads = _leads([*earlier, index], numbers[dump.doubtful.taken()])
        for each in earlier:
            titles = np.concatenate((each.articles, each.redirects)), np.concatenate(own[:2])
            _forget(context, np.intersect1d(*titles))
            _redirect(context, each.articles, leads)
        machine.knowledge.set_item(known, reading.identity, index)
        article_count = _learn(context, dump, index.articles, numbers, leads[numbers])
        redirect_count = _learn_redirects(context, index.redirects, leads)
    sizes = [counted(article_count, "article"), counted(redirect_count, "redirect")]
    note = f"{reading.name}: {' and '.join(sizes)}" + f" in {part_count} parts" * (part_count > 1)
    machine.output.note(
        on_one_line(f"{note}, as {WIKI_LINKS}, {WIKI_CATEGORY} and {WIKI_REDIRECT}")
    )


def _gathered(reading: Reading) -> tuple[_Dump, int]:
    """With the number of parts."""
    dump, readers = _Dump(), Readers()
    paths = dump_parts_in(reading.path) if reading.path.is_dir() else list(map(Path, reading.parts))

    def parts() -> Iterator[Part]:
        if not paths:
            yield Part(reading.name, reading.file, reading.compression)
        for path in paths:
            with explained(f"cannot read {path.name}"):
                file = path.open("rb")
            with file:
                yield Part(path.name, file, compression_of(path))

    def jobs() -> Generator[tuple[int, Run, Wiki], None, None]:
        numbers = count()
        for number, part in enumerate(parts()):
            with closing(runs_of(part, reading.options.encoding, task.advance)) as runs:
                for run in runs:
                    if run.is_first:
                        wiki = header_of(run)
                        if number and wiki.name != dump.wiki:
                            whose = f"{wiki.name!r}, and {paths[0].name} of {dump.wiki!r}"
                            raise FileError(f"{part.name} is a part of the wiki {whose}")
                        dump.wiki = wiki.name
                    yield next(numbers), run, wiki

    size = sum(path.stat().st_size for path in paths) if paths else size_of(reading.file)
    with ExitStack() as held:
        task = held.enter_context(progress.task(f"reading {reading.name}", size))
        held.enter_context(closing(readers))
        every = held.enter_context(closing(jobs()))
        has_articles = has_text = False
        for run, pages in in_parallel(lambda job: (job[1], readers.pages_in(*job)), every):
            dump.add(pages)
            has_articles, has_text = (
                has_articles or bool(pages.articles),
                has_text or pages.has_text,
            )
            if run.is_last:
                # Its empty pages would replace those of another part.
                if has_articles and not has_text:
                    raise FileError(f"{run.name} lists articles without their texts; {_ADVICE}")
                has_articles = has_text = False
    return dump, len(paths)


def _leads(indexes: list[_Index], doubtful: Ints) -> Ints:
    """For each label number, that of the article it means in the end, or -1."""
    labels = indexes[0].labels
    # The spare last entry lets -1 lead to -1.
    leads = np.append(np.arange(len(labels), dtype=np.int32), np.int32(-1))
    leads[doubtful] = leads[labels.find(NOWHERE)] = -1
    is_redirect = np.zeros(len(leads), np.bool_)
    for _, _, articles, redirects, destinations in indexes:
        leads[redirects], is_redirect[redirects] = destinations, True
        leads[articles], is_redirect[articles] = articles, False
    going = is_redirect.nonzero()[0]
    # Each round doubles the steps that have been taken, so what is left after these is a loop.
    for _ in range(len(going).bit_length() + 1):
        is_unfinished = is_redirect[leads[going]]
        leads[going] = leads[leads[going]]
        going = going[is_unfinished]
    leads[going] = -1
    return leads


def _without_own(articles: Ints, links: Rows) -> Rows:
    """As on a wiki, a link to the page itself is none."""
    return links.keeping(links.ids != articles.repeat(links.lengths()))


def _forget(context: Context, replaced: Ints) -> None:
    """Of a page that an earlier part had too, the later copy counts."""
    if len(replaced):
        for op in WIKI_LINKS, WIKI_CATEGORY, WIKI_REDIRECT:
            context.remove_rows(op, replaced)


def _redirect(context: Context, articles: Ints, leads: Ints) -> None:
    """Mend the links of an earlier part that lead to this one's redirects."""
    links, _ = context.lookup(WIKI_LINKS, articles)
    # The labels of rules that were edited since may have got their numbers only now.
    leads = np.append(leads[:-1], np.arange(len(leads) - 1, len(context.labels), dtype=np.int32))
    moved = (leads[links.ids] != links.ids).nonzero()[0]
    rows = np.unique(links.offsets.searchsorted(moved, "right") - 1)
    new = _without_own(articles[rows], links.take(rows).merged(leads))
    context.put_rows(WIKI_LINKS, articles[rows], new)
    if not new.filled().all():
        context.remove_rows(WIKI_LINKS, articles[rows][~new.filled()])


def _learn(context: Context, dump: _Dump, articles: Ints, numbers: Ints, leads: Ints) -> int:
    """Counts the articles. `numbers` and `leads` go from the dump's labels to the context's."""
    links = _without_own(articles, dump.links.taken().merged(leads))
    categories = dump.categories.taken().merged(numbers)
    # Of a page that comes twice, the last counts. A rule for `*` would answer for every ket.
    _, lasts = np.unique(articles[::-1], return_index=True)
    is_kept = marks_of(len(articles) - 1 - lasts, len(articles))
    is_kept &= articles != context.labels.find("*")
    turns = 2 * np.arange(np.count_nonzero(is_kept))
    sums: dict[str, tuple[Ints, Rows]] = {
        WIKI_LINKS: (turns, links.where(is_kept)),
        WIKI_CATEGORY: (turns + 1, categories.where(is_kept)),
    }
    teach(articles[is_kept].repeat(2), sums, Merge.UNION, context)
    return len(lasts)


def _learn_redirects(context: Context, redirects: Ints, leads: Ints) -> int:
    """Counts them. A search takes their titles for the articles'."""
    every = np.unique(redirects)
    kept = every[
        (leads[every] >= 0) & (leads[every] != every) & (every != context.labels.find("*"))
    ]
    if len(kept):
        rows = np.arange(len(kept)), Rows.of_single_kets(leads[kept])
        teach(kept, {WIKI_REDIRECT: rows}, Merge.REPLACE, context)
    return len(every)
