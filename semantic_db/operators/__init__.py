"""The built-ins, one module for each subject. Importing this package registers them all."""

import os
from importlib import import_module

# Not pkgutil, which alone would add several milliseconds to every start.
for _file in sorted(os.listdir(__path__[0])):
    if _file.endswith(".py") and not _file.startswith("_"):
        import_module(f"{__name__}.{_file.removesuffix('.py')}")
