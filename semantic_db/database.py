"""`SemanticDB`: the core. Python programs, the console, `sdb` and notebooks are its clients.

Whatever may change knowledge passes through `_transact`.
"""

import os
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from numbers import Integral
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any, Literal, TypeVar, Unpack

from semantic_db.commands.registry import Instruction, Invocation, Quit
from semantic_db.commands.session import Client, Outcome, Session, rules_in
from semantic_db.database_search import Asking, Recommendations, Search, WordSearch
from semantic_db.errors import EvaluationError, FaultyFileError, FileError, SemanticDBError
from semantic_db.evaluator.machine import Machine
from semantic_db.evaluator.registry import Registry, Scope, Work
from semantic_db.extending import declare_operator, declarer
from semantic_db.files.options import ReadKeywords, ReadOptions
from semantic_db.files.workspace import name_of
from semantic_db.output import LibraryOutput, Output
from semantic_db.results.public import (
    Drawing,
    KetSequence,
    KetsLike,
    Matches,
    Superposition,
    checked_label,
    from_value,
    records_of,
    to_value,
)
from semantic_db.results.rankings import Match
from semantic_db.results.records import Records
from semantic_db.search import Finder, WordFinder
from semantic_db.search.details import Details, Wanted
from semantic_db.search.method import (
    Settings,
    choose_method,
    holds_only_word_counts,
    taste_method,
    word_method,
)
from semantic_db.store.context import CONTEXT_LABEL, is_bookkeeping
from semantic_db.store.knowledge import require_context
from semantic_db.syntax.lines import BLANKS, Entry, file_entries, numbered
from semantic_db.text.messages import listed
from semantic_db.values.kets import EMPTY
from semantic_db.values.words import WINDOW, Tokenizer

if TYPE_CHECKING:
    from semantic_db.commands.recovery import Recovery
    from semantic_db.commands.replay import Work as LoggedWork
    from semantic_db.database_browser import Browser

FileName = str | os.PathLike[str]
# One file, or the parts of a dump.
Files = FileName | Sequence[FileName]
Result = TypeVar("Result")
# One name or several.
Names = str | Iterable[str] | None


class Finding(Settings, Wanted, total=False):
    """The keywords of a search."""

    why: bool


class ClientFinding(Finding, total=False):
    """The `facts` are asked first for titles and the like, and are not searched."""

    facts: "Iterable[SemanticDB]"
    may_guess: bool


_SHAPING = ClientFinding.__optional_keys__ - Settings.__optional_keys__


class SemanticDB:
    """A set of contexts and their rules. Two of these share nothing, and threads take turns.

    Every failure is a `SemanticDBError`. `seed` fixes what the random built-ins draw. A likely
    mistake, such as an unknown operator, is a `SemanticDBWarning`, or with `strict` an error.
    `encoding` is that of any file which is loaded with none named.
    """

    def __init__(
        self,
        *,
        seed: int | None = None,
        strict: bool = False,
        encoding: str = "utf-8",
        output: Output | None = None,
    ) -> None:
        self._session = Session(output or LibraryOutput(), seed, strict)
        self._files = self._session.files
        self._files.encoding = encoding
        self._lock = RLock()
        self._recovery: Recovery | None = None

    def __repr__(self) -> str:
        with self._lock:
            rules = self._machine.context.rule_count()
            return f"<SemanticDB in context {self.context!r} with {rules:,} rules>"

    # What is known.

    @property
    def context(self) -> str:
        """The name of the current context. Setting it switches, and creates it if need be."""
        with self._lock:
            return self._machine.context.name

    @context.setter
    def context(self, name: str) -> None:
        name = checked_label(name, "a context's name")
        self._change(f"context {name}", lambda: self._machine.knowledge.switch(name))

    def contexts(self, *, empty: bool = True) -> list[str]:
        """The names of the contexts, oldest first. Without `empty`, only those that have rules."""
        with self._lock:
            contexts = self._machine.knowledge.contexts
            return [name for name, each in contexts.items() if empty or each.changed_since(0)]

    def operators(self) -> list[str]:
        """The operators that have rules in this context, and then its functions."""
        with self._lock:
            context = self._machine.context
            learned = context.changed_since(-1)
            return [name for name in context.names() if name in learned]

    def functions(self) -> list[tuple[str, int]]:
        """The functions that have rules in this context, each with its number of arguments."""
        with self._lock:
            return list(self._machine.context.functions)

    def kets(self, op: str | None = None) -> list[str]:
        """The labels that have a rule of their own for `op`, or for any operator."""
        with self._lock:
            context = self._machine.context
            ops = [] if op is None else [_checked_op(op)]
            labels = list(context.holders(*ops))
            if CONTEXT_LABEL in labels and all(
                is_bookkeeping(each, CONTEXT_LABEL)
                for each in ops or context.operators_of(CONTEXT_LABEL)
            ):
                labels.remove(CONTEXT_LABEL)
            return labels

    def rule_count(self, op: str | None = None) -> int:
        """How many rules this context has for an operator or function, or in all."""
        with self._lock:
            return rules_in([self._machine.context], None if op is None else [_checked_op(op)])

    def unsaved(self) -> dict[str, int]:
        """The contexts that have changed since they were saved, each with its number of changes."""
        with self._lock:
            return {each.name: each.unsaved.changes for each in self._machine.knowledge.unsaved()}

    def has_unsaved(self, context: str | None = None) -> bool:
        """Whether `unsaved` has this context, or any. It is quick however many there are."""
        with self._lock:
            knowledge = self._machine.knowledge
            if context is None:
                return knowledge.has_unsaved()
            return context in knowledge.contexts and knowledge.contexts[context].unsaved.changes > 0

    def complete(self, prefix: str, op: str | None = None, limit: int | None = 50) -> list[str]:
        """The labels that Tab offers for `prefix`. Those with a rule for `op` come first."""
        from semantic_db.search.names import Names

        _check_count("limit", limit)
        with self._lock:
            names = Names.mentioned(self._machine.context)
            preferred = None if op is None else _checked_op(op)
            return names.completions(checked_label(prefix), limit or sys.maxsize, preferred)

    # Learning and asking.

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Keep a block's changes as one step for `undo`, or none of them if it raises.

        Other threads wait until the block ends. Transactions may nest.
        """
        with self._lock, self._machine.knowledge.transaction("transaction"):
            yield

    def operator(self, *names: str, on: Scope) -> Callable[[Work], Work]:
        """As `semantic_db.operator`, for this database alone."""
        return declare_operator(self.registry, names, on)

    def function(self, *names: str) -> Callable[[Work], Work]:
        """As `semantic_db.function`, for this database alone."""
        return declarer(self.registry, names, None)

    def run(self, text: str) -> Superposition | KetSequence:
        """Run statements and commands as a script, and give the last value.

        The text is parsed whole before any of it runs, and stops at its first error. The value
        prints as it does at the console.
        """
        if "\n" in checked_label(text, "a script"):
            text = textwrap.dedent(text)
        last = Outcome(EMPTY)
        with self._lock, suppress(Quit):
            for instruction in [self.parse(e) for e in file_entries(numbered("<text>", text))]:
                last = self.execute(instruction) or last
        return from_value(*last)

    def learn(self, op: str, label: str, value: KetsLike | KetSequence) -> None:
        """Do `op |label> => value`, so an empty value forgets. The label is taken as it is."""
        op, label, rule = _checked_op(op), checked_label(label), to_value(value)

        def work() -> None:
            context, version = self._machine.context, self._machine.context.version
            self._machine.learn(op, label, rule, ":=>")
            if context.version != version:
                self._files.loads.note_typed((context.name, op, label), ":=>")

        self._change(f"{op} |{label}> => ...", work)

    def recall(self, op: str, kets: KetsLike | KetSequence) -> Superposition | KetSequence:
        """Apply an operator to a label or a value. Rules come before a built-in of their name."""
        name, value = _checked_op(op), to_value(kets)

        def apply() -> Outcome:
            machine = self._machine
            machine.warnings.note_use(name)
            machine.last_table = None
            answer = machine.apply(name, value)
            return Outcome(answer, machine.table_behind(answer))

        # As with a statement, what its bodies had learned before an error stays.
        return from_value(*self._change(f"{op} ...", apply, SemanticDBError))

    # Finding. A name may differ in case and accents, or be some of a label's words.

    def similar(
        self,
        name: Names = None,
        op: Names = None,
        top: int | None = 30,
        *,
        query: str | None = None,
        **keywords: Unpack[Finding],
    ) -> list[Match]:
        """The names most like one, which comes first, or like several; as `sdb similar` finds them.

        In place of a name, `query` is free text to find documents by. A `top` of None gives all.
        The keywords are `measure`, `weight`, `direction`, `themes`, `sides`, `title`, `show`,
        `where` and `why`.
        """
        if bool(names := _name_list(name)) == (query is not None):
            raise EvaluationError("give a name, several names or a query, and only one of those")
        with self._lock:
            search = self.search(op, top, **keywords)
            if query is None:
                return Matches.of(search.rank(names))
            return Matches.of(search.rank_text(checked_label(query, "a query")))

    def recommend(
        self,
        items: Names = None,
        op: Names = None,
        top: int | None = 30,
        *,
        user: str | None = None,
        **keywords: Unpack[Finding],
    ) -> list[Match]:
        """The best other items for whoever likes these, or for a user, as in `sdb recommend`.

        `items` may be a mapping, to their ratings.
        """
        if not (names := _name_list(items)) and user is None:
            raise EvaluationError("give some items, or a user")
        user = None if user is None else _name_list([user], "a user")[0]
        rated = zip(names, items.values(), strict=True) if isinstance(items, Mapping) else ()
        ratings = [Superposition([term]).get(term[0], 0.0) for term in rated]
        with self._lock:
            return Matches.of(self.recommendations(op, top, **keywords).rank(names, user, ratings))

    def analogy(
        self,
        a: str,
        b: str,
        c: str,
        op: Names = None,
        top: int | None = 30,
        **keywords: Unpack[Finding],
    ) -> list[Match]:
        """The answers to "a is to b as c is to what?", as in `sdb analogy`."""
        with self._lock:
            search = self.themed_search(op, top, **keywords)
            return Matches.of(search.analogy(_name_list([a, b, c])))

    # Files.

    def export(
        self, result: KetsLike | KetSequence | list[Match] | Records, file: FileName
    ) -> None:
        """Write what `run`, `recall` or a search gave as a table, such as CSV or Parquet."""
        from semantic_db.files.exports import write_result

        records = result if isinstance(result, Records) else records_of(result)
        self._guarded(lambda: write_result(self._files, os.fspath(file), records))

    def load(self, file: Files, *, echo: bool = False, **reading: Unpack[ReadKeywords]) -> None:
        """Learn a file's rules, in place of what it taught before.

        With faulty statements, the rest are learned before the error. `echo` prints the values of
        the file's queries. The other keywords are the command line's options for reading:
        `encoding`, `format`, `edges`, `columns`, `key`, `split`, `sheet`, `delimiter`, `header`,
        `unquote` and `text`. A folder of text files is read as documents, and a list of files as
        the parts of a MediaWiki dump.
        """
        name = name_of(names := _file_names(file))

        def work() -> None:
            with self._session.reporting_load(name):
                self._files.load(names, echo, **reading)

        with self._lock, self._logging("load"):
            self._change(f"load {name}", work, FaultyFileError)

    def reload(self) -> list[str]:
        """Load again every file that has changed, and give their names."""
        return self._change("reload", self._session.reload, FileError)

    def load_text(
        self,
        file: FileName | Iterable[Iterable[str]],
        *,
        window: int | Literal["sentence"] = WINDOW,
        encoding: str | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> None:
        """Add the word counts of a text file or a folder of them, as `load-text` does.

        `tokenizer` gives the words of each sentence. In place of a file, give sentences that are
        lists of words already. Such words are taken as they are.
        """
        from semantic_db.files.texts import load_sentences, load_text

        if isinstance(file, str | os.PathLike):
            work = partial(load_text, self._files, os.fspath(file), window, encoding, tokenizer)
            self._change(f"load-text {os.fspath(file)}", work)
        elif tokenizer:
            raise EvaluationError("a tokenizer is for a file; these sentences are words already")
        else:
            self._change("load_text", lambda: load_sentences(self._machine.context, file, window))

    def draw(
        self,
        file: FileName | None = None,
        *,
        ops: Iterable[str] | None = None,
        around: str | None = None,
        depth: int = 1,
        limit: int | None = None,
    ) -> Drawing:
        """The graph, which a notebook shows. With `file`, it is also written as SVG, PNG or DOT."""
        from semantic_db.files.exports import save_picture
        from semantic_db.results.subgraph import graph_of

        def work() -> Drawing:
            graph = graph_of([self._machine.context], _operator_list(ops), around, depth, limit)
            if file is not None:
                save_picture(self._files, os.fspath(file), graph)
            return Drawing(*graph)

        return self._guarded(work)

    def save(
        self, file: FileName | None = None, *, ops: Iterable[str] | None = None, multi: bool = False
    ) -> None:
        """Write this context, or every one if `multi`; with `ops`, only those operators' rules.

        Without `file`, it writes the one last loaded or saved, with all of that file's contexts.
        """
        name, chosen = None if file is None else os.fspath(file), _operator_list(ops)
        self._guarded(lambda: self._files.save(name, multi, chosen))

    def convert(
        self,
        source: Files,
        target: FileName,
        *,
        context: str | None = None,
        themes: int | None = None,
        **reading: Any,
    ) -> None:
        """Write everything in one file to another, or one `context`, and learn none of it.

        With `themes`, a snapshot gets those of the last context. Other keywords are `load`'s.
        """
        scratch = SemanticDB(output=self.output, encoding=self._files.encoding)
        scratch._files.folder, knowledge = self.folder, scratch._machine.knowledge
        scratch.name_formats(self._files.format, self._files.to)
        # What is quick to refuse comes before a long load.
        names = _file_names(source)[0], os.fspath(target)
        self._guarded(lambda: self._files.check_conversion(*names, has_themes=bool(themes)))
        with scratch.transaction():
            with knowledge.verbatim():
                scratch.load(source, **reading)
            if context is not None:
                require_context(context, scratch.contexts(), names[0])
                knowledge.keep_only([knowledge.contexts[context]])
        if themes:
            scratch.themed_search(themes=themes).theme_count()
        scratch.save(target, multi=True)

    # Other libraries' data.

    def learn_frame(
        self,
        frame: Any,
        *,
        edges: str | None = None,
        columns: str | Iterable[str] | None = None,
        key: str | None = None,
        split: str | Iterable[str] | Mapping[str, str] | None = None,
        text: str | None = None,
    ) -> None:
        """Learn a pandas or polars DataFrame, whose facts replace their subjects' older rules.

        The layouts and the keywords are those of a table in `load`.
        """
        from semantic_db.files.frames import learn_frame

        options = ReadOptions.of(edges=edges, columns=columns, key=key, split=split, text=text)
        self._change("learn_frame", lambda: learn_frame(self._machine, frame, options))

    def learn_matrix(
        self, op: str, matrix: Any, rows: Iterable[object], columns: Iterable[object] | None = None
    ) -> None:
        """Learn each row of a scipy.sparse or numpy matrix as the `op` of that row's label.

        Without `columns`, the columns have the rows' labels.
        """
        from semantic_db.files.graphs import learn_matrix

        self._change(
            f"learn_matrix {op}", lambda: learn_matrix(self._machine, op, matrix, rows, columns)
        )

    def learn_graph(
        self, graph: Any, op: str | None = None, *, weight: str | None = "weight"
    ) -> None:
        """Learn the edges of a networkx graph, both ways if it is undirected.

        Without `op`, an edge's operator is its `operator` attribute, or else its key.
        """
        from semantic_db.files.graphs import learn_graph

        self._change("learn_graph", lambda: learn_graph(self._machine, graph, op, weight))

    def to_pandas(self, ops: str | Iterable[str] | None = None) -> Any:
        """A DataFrame of the facts of `ops`, or of all: subject, operator, object, coefficient."""
        from semantic_db.files.frames import to_pandas

        return self._guarded(lambda: to_pandas(self._machine, ops))

    def to_polars(self, ops: str | Iterable[str] | None = None) -> Any:
        """As `to_pandas`, for polars."""
        from semantic_db.files.frames import to_polars

        return self._guarded(lambda: to_polars(self._machine, ops))

    def to_matrix(self, op: str, *, square: bool = False) -> tuple[Any, list[str], list[str]]:
        """An operator as a scipy `csr_array`, with the labels of its rows and of its columns.

        With `square`, rows and columns have the same labels, as in an adjacency matrix.
        """
        from semantic_db.files.graphs import to_matrix

        return self._guarded(lambda: to_matrix(self._machine, op, square))

    def to_networkx(self, ops: str | Iterable[str] | None = None, *, directed: bool = True) -> Any:
        """A multigraph with an edge for each fact, keyed by its operator and with a `weight`."""
        from semantic_db.files.graphs import to_networkx

        return self._guarded(lambda: to_networkx(self._machine, ops, directed))

    # For the console, the command line and notebooks.

    @property
    def output(self) -> Output:
        """Where results, notes and questions go."""
        return self._machine.output

    @contextmanager
    def redirected(self, output: Output) -> Iterator[None]:
        """Use another output for a block. Other threads wait until it ends."""
        with self._lock:
            own, machine = self.output, self._machine
            machine.output = machine.warnings.output = output
            try:
                yield
            finally:
                machine.output = machine.warnings.output = own

    @property
    def registry(self) -> Registry:
        """The built-ins, to look up."""
        return self._machine.registry

    @property
    def folder(self) -> Path:
        """Where relative file names point, as `cd` chose."""
        return self._files.folder

    def parse(self, entry: Entry) -> Instruction:
        """The statement or command that an entry holds."""
        with self._lock:
            return self._session.read(entry)

    def parse_script(self, entries: Iterable[Entry]) -> list[Instruction]:
        """Parse everything. A strict database also refuses a rule that a later one replaces."""
        instructions = list(map(self.parse, entries))
        if self._machine.warnings.is_strict:
            from semantic_db.evaluator.replaced_rules import replaced_rules

            statements = (None if isinstance(each, Invocation) else each for each in instructions)
            if fault := next(replaced_rules(self.registry, statements), None):
                raise fault
        return instructions

    def execute(self, instruction: Instruction, client: Client | None = None) -> Outcome | None:
        """Run a statement or a command as one step for `undo`. `quit` raises `Quit`."""
        session = self._session
        with self._lock:
            instruction = session.as_meant(instruction)
            if isinstance(instruction, Invocation) and not instruction.command.is_recorded:
                with self._logging(None):
                    instead: Instruction | None = session.obey(instruction, client)
                return None if instead is None else self.execute(instead, client)
            work = partial(session.run, instruction, client)
            with self._logging(instruction):
                # What a statement's bodies had learned before an error stays.
                return self._transact(instruction.line.text.strip(BLANKS), work, SemanticDBError)

    def allow_recovery(self, on_failure: Callable[[OSError], None], is_logged: bool) -> None:
        """Let `recover` work. What `execute` and `load` leave unsaved is logged once it has been
        given, or from now if `is_logged`. `on_failure` is told if the log cannot be written.
        """

        def recovery() -> "Recovery":
            from semantic_db.commands.recovery import Recovery

            self._recovery = self._recovery or Recovery(self._session, on_failure)
            return self._recovery

        self._session.recover = lambda name: recovery().recover(name)
        if is_logged:
            recovery()

    def name_formats(self, reading: str | None, writing: str | None) -> None:
        """Those of `-`. The second also stands in for any unknown extension that is written."""
        self._files.format, self._files.to = reading, writing

    def protect(self, file: str) -> None:
        """Never write over this file, which was read for another purpose."""
        self._files.protect(self._files.path_of(file), "this run read it")

    def note_unseen_error(self) -> None:
        """Statements go on after an error with nobody watching, so spare the files not yet read."""
        self._files.saver.is_wary = True

    def focus(self, context: str | None, source: str) -> None:
        """Choose the one context of a loaded file to work in, or say which are left out."""
        if context is not None:
            require_context(context, self.contexts(), source)
            self._change(f"context {context}", lambda: self._machine.knowledge.enter(context))
        elif others := [name for name in self.contexts(empty=False) if name != self.context]:
            self.output.note(
                f"this uses the context '{self.context}' of {source}, and leaves out "
                f"{listed(others)}; choose one with --context"
            )

    def explain_empty(self, instruction: Instruction) -> str | None:
        """The likely reason why the instruction that has just run gave `|>`."""
        with self._lock:
            return self._session.explain_empty(instruction)

    def search(
        self, op: Names = None, top: int | None = 30, **keywords: Unpack[ClientFinding]
    ) -> Search:
        """A search to put many questions to. The keywords are those of `similar`."""
        with self._lock:
            asking, settings = self._asking(top, keywords)
            method = choose_method(self._machine.context, _operator_names(op), **settings)
            return Search(Finder(self._machine, method), asking)

    def word_search(self, top: int | None = 30, **keywords: Unpack[ClientFinding]) -> WordSearch:
        """A search among the words that `load_text` counted."""
        with self._lock:
            asking, settings = self._asking(top, keywords)
            method = word_method(self._machine.context, settings.get("themes"))
            return WordSearch(WordFinder(self._machine, method), asking)

    def themed_search(
        self, op: Names = None, top: int | None = 30, **keywords: Unpack[ClientFinding]
    ) -> Search:
        """A search by themes: of words, if there is nothing but their counts."""
        keywords["themes"] = True if keywords.get("themes") in (None, False) else keywords["themes"]
        with self._lock:
            if op is None and holds_only_word_counts(self._machine.context):
                return self.word_search(top, **keywords)
            return self.search(op, top, **keywords)

    def recommendations(
        self, op: Names = None, top: int | None = 30, **keywords: Unpack[ClientFinding]
    ) -> Recommendations:
        """A recommender to put many questions to. The keywords are those of `recommend`."""
        with self._lock:
            (asking, settings), context = self._asking(top, keywords), self._machine.context
            method = taste_method(context, _operator_names(op), asking.details.ops, settings)
            return Recommendations(self._machine, method, asking)

    def browser(
        self, context: str | None = None, only: Names = None, **keywords: Unpack[ClientFinding]
    ) -> "Browser":
        """A context as pages, which may have `only` some operators. The keywords are a search's."""
        from semantic_db.database_browser import Browser

        def transact(description: str, work: Callable[[], Result]) -> Result:
            return self._guarded(work)

        with self._lock:
            name, contexts = (
                self.context if context is None else context,
                self._machine.knowledge.contexts,
            )
            require_context(name, list(contexts), "this file")
            others = [each._machine.context for each in keywords.get("facts", ())]
            ops, sides = _operator_names(only), keywords.get("sides")
            return Browser(contexts, name, others, transact, ops, sides, keywords)

    def run_read_only(self, text: str, context: str) -> None:
        """Print the answers to some queries. Nothing can be learned, loaded or saved."""
        from semantic_db.commands.read_only import run_read_only

        with self._lock:
            run_read_only(self._session, file_entries(numbered("<query>", text)), context)

    def write_page(self, file: FileName, page: bytes) -> None:
        """Write an HTML file as safely as any other."""
        from semantic_db.files.exports import PAGE

        self._guarded(
            lambda: self._files.write(os.fspath(file), PAGE, lambda x, _: x.writelines([page]))
        )

    def check(self, *files: FileName, script: bool = False, **reading: Any) -> bool:
        """Print the faults in files, as `sdb check` does. Says whether there was no error."""
        from semantic_db.commands.check import FileChecker

        with self._lock:
            checker = FileChecker(self._session, script, ReadOptions.of(**reading))
            return checker.check(os.fspath(file) for file in files)

    @property
    def _machine(self) -> Machine:
        return self._session.machine

    def _asking(self, top: int | None, keywords: ClientFinding) -> tuple[Asking, Settings]:
        """Parts the keywords that shape an answer from those that choose a method."""
        _check_count("top", top)
        others, why = [x._machine.context for x in keywords.get("facts", ())], keywords.get("why")
        details = Details(self._machine.context, others, keywords)
        asking = Asking(self._change, details, top, bool(why), bool(keywords.get("may_guess")))
        settings: Any = {name: x for name, x in keywords.items() if name not in _SHAPING}
        return asking, settings

    def _logging(self, work: "LoggedWork") -> AbstractContextManager[None]:
        return self._recovery.logging(work) if self._recovery else nullcontext()

    def _transact(
        self, description: str, work: Callable[[], Result], *commit_on: type[Exception]
    ) -> Result:
        """Do some work in this thread's turn, as one step that `undo` or Ctrl-C takes back."""
        with self._lock:
            return self._machine.knowledge.transact(description, work, *commit_on)

    def _change(
        self, description: str, work: Callable[[], Result], *commit_on: type[Exception]
    ) -> Result:
        """`_transact` for work that is no statement, and so has no guard of its own."""
        return self._transact(description, lambda: self._machine.guarded(work), *commit_on)

    def _guarded(self, work: Callable[[], Result]) -> Result:
        with self._lock:
            return self._machine.guarded(work)


def _file_names(files: Files) -> list[str]:
    every = [files] if isinstance(files, str | os.PathLike) else files
    if not (names := [os.fspath(each) for each in every]):
        raise FileError("the list of files is empty")
    return names


def _checked_op(op: object) -> str:
    return checked_label(op, "an operator's name")


def _name_list(names: Names, role: str = "a label") -> list[str]:
    if names is None:
        return []
    is_one = isinstance(names, str) or not isinstance(names, Iterable)
    every: Iterable[object] = [names] if is_one else names
    # Identifiers often come as whole numbers.
    return [checked_label(str(x) if isinstance(x, Integral) else x, role) for x in every]


def _operator_names(ops: Names) -> list[str]:
    every = [] if ops is None else ops
    return list(map(_checked_op, every if isinstance(every, list | tuple | set) else [every]))


def _check_count(name: str, count: object) -> None:
    """None stands for all."""
    if count is not None and (not isinstance(count, Integral) or int(count) < 1):
        raise EvaluationError(f"{name} must be a whole number, 1 or more, not {count!r}")


def _operator_list(ops: Iterable[str] | None) -> list[str] | None:
    return None if ops is None else [ops] if isinstance(ops, str) else list(ops)
