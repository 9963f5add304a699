"""Files that show a result: its rows as a table, or a graph or chart as SVG, PNG or DOT."""

from collections.abc import Sequence
from pathlib import Path

from semantic_db.errors import FileError
from semantic_db.files.formats import Format, Writing, extension_of
from semantic_db.files.table_writers import TABLE_EXTENSIONS, write_rows
from semantic_db.files.workspace import Workspace
from semantic_db.results.dot import plain_dot
from semantic_db.results.pictures import BarChart, Graph, edges_of, losses
from semantic_db.results.records import Records
from semantic_db.results.svg_png import EXTENSIONS, image


def check_extension(name: str, allowed: Sequence[str], action: str) -> None:
    if Format.of(Path(name)).extension not in allowed or extension_of(Path(name)) not in allowed:
        ends = f"{', '.join(allowed[:-1])} or {allowed[-1]}"
        raise FileError(f"cannot {action} {name}: the name must end in {ends}")


def check_result_name(name: str) -> None:
    check_extension(name, TABLE_EXTENSIONS, "write a result as")


def write_result(files: Workspace, name: str, records: Records) -> bool:
    """Says whether it was written: at a terminal, the user may decline to replace a file."""
    check_result_name(name)
    return files.write(name, lambda file, extension: write_rows(extension, file, *records))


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


def check_picture_name(name: str, kind: type[Graph | BarChart]) -> None:
    check_extension(name, EXTENSIONS[kind], "draw")


def save_picture(files: Workspace, name: str, picture: Graph | BarChart) -> None:
    check_picture_name(name, type(picture))
    if files.write(name, lambda file, extension: file.writelines([image(picture, extension)])):
        for note in picture.notes:
            files.machine.output.note(note)
