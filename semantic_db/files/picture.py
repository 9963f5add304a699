"""SVG and PNG: a picture of a graph, or a chart."""

from pathlib import Path

from semantic_db.errors import FileError
from semantic_db.files.formats import Format, Writing
from semantic_db.files.workspace import FileManager
from semantic_db.pictures import BarChart, Graph, graph_of


def write(writing: Writing) -> None:
    graph = graph_of(writing.contexts, writing.ops)
    writing.file.write(graph.image(writing.extension))
    for note in graph.notes:
        writing.output.note(note)


def check_name(name: str, kind: type[Graph | BarChart]) -> None:
    if Format.of(Path(name)).extension not in kind.EXTENSIONS:
        *others, last = kind.EXTENSIONS
        raise FileError(f"cannot draw {name}: the name must end in {', '.join(others)} or {last}")


def save_picture(files: FileManager, name: str, picture: Graph | BarChart) -> None:
    check_name(name, type(picture))
    if files.write(name, lambda file, extension: file.writelines([picture.image(extension)])):
        for note in picture.notes:
            files.machine.output.note(note)
