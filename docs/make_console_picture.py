"""Draw docs/console.png from the screen of a real console.

Run `python docs/make_console_picture.py`. It needs the test extra, Pillow and DejaVu Sans Mono.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tests"))

from terminal import Terminal  # noqa: E402

ROWS, COLUMNS = 25, 104
SIZE, WIDTH, HEIGHT, MARGIN = 25, 15, 32, 24
INK, PAPER = "e4e4e4", "121212"
TYPED = [
    "grandparents |*> #=>\r\tparents^2 |_self>  -- operators apply from right to left\r",
    "grandparents |Nell>",
    "table[name, age, parents, siblings] sort-by[age] rel-kets[age]",
]


def screen_of_a_session(state):
    family = str(HERE.parent / "sw-examples" / "family.sw")
    with Terminal("-q", size=(ROWS, COLUMNS), bar=True, XDG_STATE_HOME=state) as terminal:
        # Ctrl-L clears the screen.
        terminal.press(f"load {family}\r\x0c")
        terminal.press("".join(f"{line}\r" for line in TYPED) + "how-many si")
        terminal.wait_for("similar-input[")
        terminal.press("\t")
        terminal.wait_until(lambda: terminal.cell_of("siblings  ").reverse)
        terminal.wait_for("Tab completes")
        return terminal.screen


def draw(screen):
    size = COLUMNS * WIDTH + 2 * MARGIN, ROWS * HEIGHT + 2 * MARGIN
    picture = Image.new("RGB", size, f"#{PAPER}")
    pen = ImageDraw.Draw(picture)
    fonts = [ImageFont.truetype(f"DejaVuSansMono{face}.ttf", SIZE) for face in ("", "-Bold")]
    for row in range(ROWS):
        for column in range(COLUMNS):
            cell = screen.buffer[row][column]
            ink, paper = cell.fg.replace("default", INK), cell.bg.replace("default", PAPER)
            if cell.reverse != ((row, column) == (screen.cursor.y, screen.cursor.x)):
                ink, paper = paper, ink
            x, y = MARGIN + column * WIDTH, MARGIN + row * HEIGHT
            pen.rectangle((x, y, x + WIDTH - 1, y + HEIGHT - 1), f"#{paper}")
            pen.text((x, y + 1), cell.data, f"#{ink}", fonts[cell.bold])
    return picture


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        draw(screen_of_a_session(folder)).save(HERE / "console.png", optimize=True)
