"""The `sdb` command: choosing a subcommand, and the exit status."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from semantic_db import progress
from semantic_db.cli.arguments import SUBCOMMANDS
from semantic_db.cli.process import prepare_streams, removed_if_terminated, stop_when_unread
from semantic_db.errors import SemanticDBError
from semantic_db.files.safe_saves import temporary_guard
from semantic_db.output import Output

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    # BLAS's threads would slow down the import of numpy, and themes are found on our own.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Knowledge is many small objects with no cycles, so frequent collections find nothing.
    gc.set_threshold(50_000)
    # Once glibc has freed a block this large, which is never touched, it keeps smaller ones for
    # reuse. Otherwise each temporary array is fresh memory, and page faults take a third of a load.
    bytes(30 << 20)
    prepare_streams()
    guard = temporary_guard.set(removed_if_terminated)
    try:
        with progress.shown():
            status = _run(words)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _INTERRUPTED
    except OSError as failure:
        # Python would try the same output again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(failure, BrokenPipeError):
            return 0
        Output().error(f"input or output failed: {failure.strerror}")
        return 1
    finally:
        temporary_guard.reset(guard)
    # Spares the exit a last collection.
    gc.freeze()
    return status


def _run(words: list[str]) -> int:
    at = int(words[:1] == ["--strict"])
    name = words.pop(at) if words[at:] and words[at] in SUBCOMMANDS else "start"
    module = SUBCOMMANDS[name][0] if name in SUBCOMMANDS else "scripts"
    if module in ("finding", "words"):
        # These write any file before they print.
        stop_when_unread()
    try:
        status: int = getattr(import_module(f"{__package__}.{module}"), name)(words)
    except SemanticDBError as error:
        Output().error(error)
    except MemoryError:
        Output().error("there is not enough memory for this")
    else:
        return status
    return 1
