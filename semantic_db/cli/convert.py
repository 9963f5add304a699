"""Write everything in one knowledge file to another. Each extension chooses a format."""

from semantic_db.cli.arguments import Parser, add_reading_options, reading_options
from semantic_db.database import SemanticDB
from semantic_db.errors import FaultyFileError, FileError
from semantic_db.files.formats import Format
from semantic_db.output import Output
from semantic_db.store.context import CONTEXT_LABEL, Context
from semantic_db.store.knowledge import Knowledge
from semantic_db.store.rules import Rule


def main(arguments: list[str]) -> int:
    parser = Parser("sdb convert", __doc__)
    parser.add_argument("source", metavar="IN", help="the file to read, such as links.sw")
    parser.add_argument("target", metavar="OUT", help="the file to write, such as links.swb")
    add_reading_options(parser)
    options = parser.parse_intermixed_args(arguments)
    session = SemanticDB(output=Output()).session
    machine, files = session.machine, session.files
    knowledge = machine.knowledge = _FileKnowledge()
    # A format that cannot be written is refused before a long load.
    Format.of(files.path_of(options.target)).writer()
    try:
        machine.guarded(lambda: files.load(options.source, reading_options(options)))
    except FaultyFileError as faults:
        session.output.error(faults)
        raise FileError(f"{options.target} was not written; mend {options.source}") from None
    with knowledge.transaction():
        knowledge.drop_additions()
    machine.guarded(lambda: files.save(options.target, every_context=True))
    return 0


class _FileKnowledge(Knowledge):
    """Knowledge that can tell what a file said from what loading it added."""

    def __init__(self) -> None:
        super().__init__()
        self._first = self.current
        self._starts_unnamed = False
        # The contexts that the file names, in order, each with the `previous` rule a switch made.
        self._named: dict[Context, Rule | None] = {}

    def switch(self, name: str) -> None:
        if not self._named:
            self._starts_unnamed = self._first.rule_count() > 0
        entered = self.contexts.get(name)
        has_its_own = entered is not None and _previous(entered) is not self._named.get(entered)
        super().switch(name)
        self._named[self.current] = None if has_its_own else _previous(self.current)

    def drop_additions(self) -> None:
        """Leave only the file's contexts and rules, in the file's order."""
        for context, added in self._named.items():
            if _previous(context) is added:
                context.remove("previous", CONTEXT_LABEL)
        if self._first not in self._named:
            self._first.remove_name()
        leading = [self._first] if self._starts_unnamed or not self._named else []
        self.keep_only([*leading, *self._named])


def _previous(context: Context) -> Rule | None:
    return context.get("previous", CONTEXT_LABEL)
