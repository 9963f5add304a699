"""Drives `sdb` through a pseudo-terminal, and reads the screen that a user would see."""

import os
import time
from contextlib import suppress

import pexpect
import pyte

from processes import SDB

CTRL_C, CTRL_D, UP, LEFT = "\x03", "\x04", "\x1b[A", "\x1b[D"
CTRL_R, DOWN, RIGHT, ALT_ENTER = "\x12", "\x1b[B", "\x1b[C", "\x1b\r"
_PATIENCE = 20


class Terminal:
    """Use it in a `with` block, which starts once `prompt` shows.

    The bottom bar is drawn only if the terminal says where its cursor is, which `bar` turns on.
    """

    def __init__(self, *arguments, prompt="sa:", size=(100, 120), bar=False, **environment):
        self.screen = pyte.Screen(*reversed(size))
        self.screen.write_process_input = self.press
        settings = {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": str(int(not bar)), "NO_COLOR": ""}
        # These would override the size, and a test runner may have set them.
        settings |= {"LINES": "", "COLUMNS": ""}
        self._stream = pyte.ByteStream(self.screen)
        self._first_prompt = prompt
        self._child = pexpect.spawn(
            SDB[0],
            [*SDB[1:], *arguments],
            env={**os.environ, **settings, **environment},
            dimensions=size,
        )
        self._child.delaybeforesend = None

    def __enter__(self):
        self.wait_for_prompt(self._first_prompt)
        return self

    def __exit__(self, *failure):
        self._child.close(force=True)

    @property
    def lines(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip().split("\n")

    def press(self, keys):
        self._child.send(keys)

    def type(self, keys, prompt="sa:"):
        """Press keys and wait for a fresh prompt. Gives the lines shown in between."""
        row = self.screen.cursor.y
        self.press(keys)
        self.wait_for_prompt(prompt, below=row)
        return self.lines[row + 1 : self.screen.cursor.y]

    def enter(self, line, prompt="sa:"):
        return self.type(f"{line}\r", prompt)

    def wait_for_prompt(self, prompt, below=-1):
        def is_shown():
            row = self.screen.cursor.y
            return row > below and self.screen.display[row].rstrip().endswith(prompt)

        self.wait_until(is_shown)

    def wait_for(self, text):
        self.wait_until(lambda: any(text in line for line in self.screen.display))

    def cell_of(self, text):
        """The first cell of the text, where it was last shown."""
        row = max(row for row, line in enumerate(self.screen.display) if text in line)
        return self.screen.buffer[row][self.screen.display[row].index(text)]

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline and not self._child.eof(), "\n".join(self.lines)
            with suppress(pexpect.TIMEOUT, pexpect.EOF):
                self._stream.feed(self._child.read_nonblocking(65536, timeout=0.1))

    def send_signal(self, number):
        self._child.kill(number)

    def hang_up(self):
        """Close the terminal, as closing its window does."""
        self._child.ptyproc.fileobj.close()
        self._child.wait()

    def exit_status(self):
        self.wait_until(self._child.eof)
        return self._child.wait()
