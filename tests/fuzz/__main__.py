"""Fuzz one reader. After `pip install atheris`, from the folder `tests`:

    python -m fuzz statements|scanner|bulk_load|snapshots -max_total_time=180 -artifact_prefix=/tmp/

The options are libFuzzer's. To repeat a fault, give the file that it left in place of them.
"""

import sys
from importlib import import_module

import atheris

with atheris.instrument_imports(include=["semantic_db"]):
    harness = import_module(f"fuzz.{sys.argv.pop(1)}")

atheris.Setup([sys.argv[0], "-timeout=20", "-len_control=0", *sys.argv[1:]], harness.check)
atheris.Fuzz()
