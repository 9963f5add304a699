"""The C core, with the types that its header declares. core/core.h says what each routine does.

`core.find(...)` calls `sdb_find`, and `struct("Labels", ...)` fills in a `Labels`. An array that C
only reads is converted if need be. One that it writes must have the right type already.
"""

import ctypes
import os
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from semantic_db.errors import SemanticDBError

_BUILT = Path(__file__).with_name("built")
try:
    _LIBRARY = ctypes.CDLL(str(_BUILT / "core.so"))
except OSError as failure:
    advice = "install again to compile it, as with `pip install -e .` in a clone"
    raise SemanticDBError(f"the C core cannot be loaded ({failure}); {advice}") from None
_HEADER = re.sub(r"(?s)/\*.*?\*/", "", (_BUILT / "core.h").read_text("ascii"))

# Nobody can make a file whose labels collide in a hash table without knowing this.
SEED = int.from_bytes(os.urandom(8)) | 1

_Prepare = Callable[[Any], Any]


def _number_type(name: str) -> Any:
    return getattr(ctypes, f"c_{name.removesuffix('_t')}")


def _writable(array: Any, dtype: np.dtype[Any]) -> Any:
    fits = array.dtype == dtype or (array.dtype.kind == "b" and dtype == np.uint8)
    if not (fits and array.flags.carray):
        raise TypeError(f"the core writes only to a plain array of {dtype}")
    return array


def _readable(array: Any, dtype: np.dtype[Any]) -> Any:
    is_mask = array.dtype.kind == "b"
    return np.ascontiguousarray(array.view(np.uint8) if is_mask else array, dtype)


def _declared(declaration: str) -> tuple[str, Any, _Prepare | None]:
    """The name and type of a parameter or member, and for an array what makes one fit."""
    *qualifiers, kind, name = declaration.split()
    if not name.startswith("*"):
        return name, _number_type(kind), None
    if kind == "char" or kind[0].isupper():
        return (
            name[1:],
            ctypes.c_char_p if kind == "char" else ctypes.POINTER(_layout(kind)[0]),
            None,
        )
    prepare = partial(_readable if qualifiers else _writable, dtype=np.dtype(_number_type(kind)))
    return name[1:], ctypes.c_void_p, prepare


@cache
def _layout(name: str) -> tuple[Any, dict[str, _Prepare]]:
    body = _HEADER[: _HEADER.index(f"}} {name};")].rpartition("{")[2]
    members = list(map(_declared, body.split(";")[:-1]))
    fields = [each[:2] for each in members]
    kind = type(name, (ctypes.Structure,), {"_fields_": fields, "__reduce__": _reduced})
    return kind, {member: prepare for member, _, prepare in members if prepare}


def _reduced(filled: Any) -> tuple[Any, ...]:
    """A pickle holds the arrays, since their addresses mean nothing elsewhere."""
    numbers = {x: getattr(filled, x) for x, kind in filled._fields_ if kind is not ctypes.c_void_p}
    return _restored, (type(filled).__name__, numbers, filled.arrays)


def _restored(name: str, numbers: dict[str, Any], arrays: dict[str, Any]) -> Any:
    """Arrays that came over a network may lie at any address."""
    return struct(name, **numbers, **{x: np.require(own, None, "A") for x, own in arrays.items()})


def struct(name: str, /, **members: Any) -> Any:
    """Members that are left out are 0 or NULL. Its `arrays` keeps the arrays alive, by name."""
    kind, preparers = _layout(name)
    given = {key: value for key, value in members.items() if value is not None}
    arrays = {key: preparers[key](value) for key, value in given.items() if key in preparers}
    filled = kind(**given | {key: array.ctypes.data for key, array in arrays.items()})
    filled.arrays = arrays
    return filled


class _Core:
    """Each routine is looked up when it is first used."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        routine = getattr(_LIBRARY, f"sdb_{name}")
        before, _, after = _HEADER.partition(f" sdb_{name}(")
        result = before.rpartition("\n")[2]
        parameters = list(map(_declared, after.partition(")")[0].split(",")))
        routine.restype = None if result == "void" else _number_type(result)
        routine.argtypes = [kind for _, kind, _ in parameters]
        preparers = [(at, prepare) for at, (_, _, prepare) in enumerate(parameters) if prepare]

        # Converting inside ctypes would turn a Ctrl-C into an ArgumentError.
        def call(*given: Any) -> Any:
            arguments, alive = list(given), []
            for at, prepare in preparers:
                if given[at] is not None:
                    alive.append(array := prepare(given[at]))
                    arguments[at] = array.ctypes.data
            return routine(*arguments)

        setattr(self, name, found := call if preparers else routine)
        return found


core = _Core()
