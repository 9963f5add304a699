"""Files that show a result: its rows as a table, or a graph or chart as SVG, PNG or DOT."""

from collections.abc import Sequence
from pathlib import Path

from semantic_db.errors import FileError
from semantic_db.files.formats import FORMATS, Format, Writing, extension_of, format_to_write
from semantic_db.files.options import as_extension
from semantic_db.files.table_writers import TABLE_EXTENSIONS, write_rows
from semantic_db.files.workspace import Workspace
from semantic_db.results.dot import plain_dot
from semantic_db.results.pictures import BarChart, Graph, edges_of, losses
from semantic_db.results.records import Records
from semantic_db.results.svg_png import EXTENSIONS, image

PAGE = Format(".html", "a picture", None, None)


def format_among(allowed: Sequence[str], name: str, to: str | None, action: str) -> Format:
    """That of a file to write. With no `to`, standard output gets the first."""
    to = to or (allowed[0] if name == "-" else None)
    extension = extension_of(path := Path(name))
    if to is not None and extension not in FORMATS:
        extension = extension_of(Path(f"named{as_extension(to)}"))
    if extension not in allowed:
        ends = f"{', '.join(allowed[:-1])} or {allowed[-1]}"
        raise FileError(f"cannot {action} {name}: the name must end in {ends}")
    return format_to_write(path, to)


def result_format(name: str, to: str | None) -> Format:
    return format_among(TABLE_EXTENSIONS, name, to, "write a result as")


def write_result(files: Workspace, name: str, records: Records) -> bool:
    """Says whether it was written: at a terminal, the user may decline to replace a file."""
    kind = result_format(name, files.to)
    return files.write(name, kind, lambda file, extension: write_rows(extension, file, *records))


def write(writing: Writing) -> None:
    """A picture has what can be read of the rules, and a `.dot` file has them all."""
    if writing.extension == ".dot":
        entries = (entry for context in writing.contexts for entry in context.entries(writing.ops))
        edges = (edge for entry in entries for edge in edges_of(entry.op, entry.label, entry.rule))
        writing.file.writelines(f"{line}\n".encode() for line in plain_dot(edges))
        notes = losses(writing.contexts, writing.ops)
    else:
        from semantic_db.results.subgraph import graph_of

        graph = graph_of(writing.contexts, writing.ops)
        writing.file.write(image(graph, writing.extension))
        notes = list(graph.notes)
    for note in notes:
        writing.output.note(note)


def picture_format(name: str, to: str | None, kind: type[Graph | BarChart]) -> Format:
    return format_among(EXTENSIONS[kind], name, to, "draw")


def save_picture(files: Workspace, name: str, picture: Graph | BarChart) -> None:
    kind = picture_format(name, files.to, type(picture))
    if files.write(name, kind, lambda file, ending: file.writelines([image(picture, ending)])):
        for note in picture.notes:
            files.machine.output.note(note)
