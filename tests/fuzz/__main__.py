"""Fuzz one reader. After `pip install atheris`, from the top folder:

    .ci/sanitized python -m fuzz READER -max_total_time=1200 -artifact_prefix=/tmp/

READER is statements, scanner, bulk_load or snapshots. The options are libFuzzer's.
To repeat a fault, give the file that it left in place of them.
"""

import sys
from importlib import import_module

import atheris

with atheris.instrument_imports(include=["semantic_db"]):
    harness = import_module(f"fuzz.{sys.argv.pop(1)}")

atheris.Setup([sys.argv[0], "-timeout=20", "-len_control=0", *sys.argv[1:]], harness.check)
atheris.Fuzz()
