"""Drives `sdb` through a pseudo-terminal, and reads the screen that a user would see."""

import os
import time
from contextlib import suppress

import pexpect
import pyte

from processes import SDB

CTRL_C, CTRL_D, UP, LEFT = "\x03", "\x04", "\x1b[A", "\x1b[D"
_ROWS, _COLUMNS, _PATIENCE = 100, 120, 20


class Terminal:
    """Use it in a `with` block, which starts once `prompt` shows."""

    def __init__(self, *arguments, prompt="sa:", **environment):
        self.screen = pyte.Screen(_COLUMNS, _ROWS)
        self._stream = pyte.ByteStream(self.screen)
        self._first_prompt = prompt
        self._child = pexpect.spawn(
            SDB[0],
            [*SDB[1:], *arguments],
            env={**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", **environment},
            dimensions=(_ROWS, _COLUMNS),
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

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline and not self._child.eof(), "\n".join(self.lines)
            with suppress(pexpect.TIMEOUT, pexpect.EOF):
                self._stream.feed(self._child.read_nonblocking(65536, timeout=0.1))

    def exit_status(self):
        self.wait_until(self._child.eof)
        return self._child.wait()
