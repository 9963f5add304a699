"""Graphs and charts as SVG and PNG. All but a chart's SVG need Graphviz."""

from html import escape
from typing import NamedTuple

from semantic_db.errors import EvaluationError
from semantic_db.results.dot import FONT, quoted, styled_dot
from semantic_db.results.pictures import BarChart, Graph
from semantic_db.results.text import bar_labels
from semantic_db.text.terminal import columns_of

EXTENSIONS = {Graph: (".svg", ".png", ".dot"), BarChart: (".svg", ".png")}
PATIENCE_SECONDS = 30

# In points. Text is not measured, so a column has the room of a fairly wide letter.
_ROW, _BAR, _SPAN, _COLUMN, _GAP, _FONT_SIZE = 20, 14, 320, 7.5, 6, 12
_POSITIVE, _NEGATIVE, _INK = "#3b6ea5", "#b5542a", "#30343b"
_MISSING = (
    "this picture needs Graphviz, and its dot program was not found; install it with "
    "'apt install graphviz', 'brew install graphviz' or 'winget install graphviz'"
)


def image(picture: Graph | BarChart, extension: str) -> bytes:
    """The contents of a file with one of the picture's `EXTENSIONS`."""
    if isinstance(picture, BarChart):
        return _chart_svg(picture).encode() if extension == ".svg" else _chart_png(picture)
    dot = styled_dot(picture)
    return dot.encode() if extension == ".dot" else _run_graphviz(dot, extension)


def svg(picture: Graph | BarChart) -> str:
    """The `svg` element, to stand in a page."""
    text = image(picture, ".svg").decode()
    return text[text.index("<svg") :]


def _run_graphviz(dot: str, extension: str, *options: str) -> bytes:
    """The `.svg` or `.png` picture that some DOT text describes."""
    from subprocess import PIPE, Popen, TimeoutExpired

    kind = {".svg": ["-Tsvg"], ".png": ["-Tpng", "-Gdpi=120"]}[extension]
    try:
        process = Popen(["dot", *kind, *options], stdin=PIPE, stdout=PIPE, stderr=PIPE)
    except FileNotFoundError:
        raise EvaluationError(_MISSING) from None
    except OSError as failure:
        raise EvaluationError(f"cannot run Graphviz's dot: {failure.strerror}") from None
    with process:
        try:
            picture, complaints = process.communicate(dot.encode(), PATIENCE_SECONDS)
        except TimeoutExpired:
            raise EvaluationError(
                f"Graphviz was stopped after {PATIENCE_SECONDS} seconds; draw fewer kets"
            ) from None
        finally:
            # After a Ctrl-C, `subprocess.run` would not wait for the program to be gone.
            process.kill()
            process.wait()
    if process.returncode or not picture:
        cause = complaints.decode(errors="replace").strip().partition("\n")[0]
        raise EvaluationError(f"Graphviz failed: {cause or f'exit status {process.returncode}'}")
    return picture


class _Box(NamedTuple):
    """A filled rectangle, or with `text` the room for it. `y` is its middle."""

    x: float
    y: float
    width: float
    height: float
    colour: str = _INK
    text: str | None = None
    ends_right: bool = False


def _chart_svg(chart: BarChart) -> str:
    boxes = _boxes(chart)
    width = max(box.x + box.width for box in boxes) + _GAP
    height = max(box.y for box in boxes) + _ROW
    size = f'width="{width:.0f}pt" height="{height}pt" viewBox="0 0 {width:.0f} {height}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONT}" '
            f'font-size="{_FONT_SIZE}">',
            '<rect width="100%" height="100%" fill="white"/>',
            *map(_as_svg, boxes),
            "</svg>\n",
        ]
    )


def _chart_png(chart: BarChart) -> bytes:
    # Graphviz only paints: every box has its position already.
    lines = [
        "graph chart { graph [pad=0.15]",
        f'node [shape=box, fixedsize=true, margin=0, penwidth=0, fontname="{FONT}"]',
        *(f"n{number} [{_as_dot(box)}]" for number, box in enumerate(_boxes(chart))),
        "}",
    ]
    return _run_graphviz("\n".join(lines), ".png", "-Kneato", "-n", f"-Nfontsize={_FONT_SIZE}")


def _boxes(chart: BarChart) -> list[_Box]:
    labels, numbers = bar_labels(chart)
    zero, lengths = chart.shares()
    label_room = (max(map(columns_of, labels)) + 2) * _COLUMN
    number_room = (max(map(len, numbers)) + 1) * _COLUMN
    axis = label_room + number_room + 2 * _GAP + zero * _SPAN
    boxes, y = [], 0
    for label, number, length in zip(labels, numbers, lengths, strict=True):
        y += _ROW
        boxes.append(_Box(0, y, label_room, _ROW, text=label, ends_right=True))
        boxes.append(_Box(label_room, y, number_room + _GAP, _ROW, "#5f6673", number, True))
        if length:
            colour = _POSITIVE if length > 0 else _NEGATIVE
            start = axis + min(length, 0) * _SPAN
            boxes.append(_Box(start, y, abs(length) * _SPAN, _BAR, colour))
    boxes.append(_Box(axis - 0.5, (y + _ROW) / 2, 1, y))
    if chart.caption:
        room = len(chart.caption) * _COLUMN
        boxes.append(_Box(label_room, y + _ROW + _GAP, room, _ROW, "#5f6673", chart.caption))
    return boxes


def _as_svg(box: _Box) -> str:
    x, y, width, height, colour, text, ends_right = box
    if text is None:
        position = f'x="{x:.1f}" y="{y - height / 2}" width="{width:.1f}" height="{height}"'
        return f'<rect {position} fill="{colour}"/>'
    position = f'x="{x + width}" text-anchor="end"' if ends_right else f'x="{x}"'
    return f'<text {position} y="{y + _FONT_SIZE / 3}" fill="{colour}">{escape(text)}</text>'


def _as_dot(box: _Box) -> str:
    x, y, width, height, colour, text, ends_right = box
    position = f'pos="{x + width / 2:.2f},{-y}", width={width / 72:.4f}, height={height / 72:.4f}'
    if text is None:
        return f'{position}, label="", style=filled, fillcolor="{colour}"'
    side = r'"\r"' if ends_right else r'"\l"'
    return f'{position}, shape=plaintext, fontcolor="{colour}", label={quoted(text)} + {side}'
