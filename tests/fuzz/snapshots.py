"""The snapshot reader, given damaged files, and changed ones whose checksums are right."""

import json
import warnings
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from files.test_sw_writer import teach
from semantic_db.files.snapshot_container import opened, write_container
from twins import ARRAYS, Twin

from .choices import Choices

ODD_FIELDS = [
    *[None, True, -1, 0, 1, 2, 7, 2**31, 2**63, 10**400, 0.5, float("nan"), float("inf")],
    *["", "f", "context", "two words", "\ud800", "f |a> #=> |b>", "f {g |a>} #=> |b>", "$\n  |a>"],
    *[[], {}, [[]], [[], []], [[["", 1]]], [[[1, 1]]], {"layout": "1", "arrays": []}],
]
QUESTIONS = [
    *["similar[f] |a>", "similar[f] |b>", "similar-input[g] (|a> + 2|b> + |c>)", "rel-kets[*]"],
    *["f rel-kets[f]", "g^2 rel-kets[*]", "supported-ops rel-kets[*]", "guess-ket |a: c>", "dump"],
    *["find-topic[f] |a>", "find-inverse[f]", "f |a> +=> |new>", "f |newer> => |b>", "k(|a>)"],
    *["map[f,g] rel-kets[*]", "unlearn[g] rel-kets[g]", "f |aa>"],
]


@cache
def original(seed):
    """A snapshot's bytes, its manifest as text, and its arrays."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "a.swb")
        data = teach(Twin(ARRAYS), seed).saved(path, multi=True)
        with path.open("rb") as file, opened("a.swb", file) as (contexts, arrays):
            return data, json.dumps(contexts), [array.copy() for array in arrays]


def check(data):
    rng = Choices(data)
    whole, manifest, arrays = original(rng.randrange(8))
    if rng.random() < 0.1:
        at = rng.randrange(len(whole))
        rest = bytes([whole[at] ^ rng.randrange(1, 256)]) + whole[at + 1 :]
        assert use(whole[:at] + rng.choice([rest, b""]), rng)
        return
    contexts, arrays = json.loads(manifest), list(arrays)
    for _ in range(rng.choice([1, 1, 2])):
        if rng.random() < 0.4:
            change_field(rng, contexts)
        else:
            at = rng.randrange(len(arrays))
            arrays[at] = changed_array(rng, arrays[at].copy())
    use(written(contexts, arrays), rng)


def written(contexts, arrays):
    file = BytesIO()
    write_container(file, contexts, arrays)
    return file.getvalue()


def fields(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from fields(node[key])


def change_field(rng, contexts):
    if found := list(fields(contexts)):
        (node, key), (other, other_key) = rng.choice(found), rng.choice(found)
        node[key] = json.loads(json.dumps(rng.choice([*ODD_FIELDS, *[other[other_key]] * 9])))
        if rng.random() < 0.1:
            del node[key]


def changed_array(rng, array):
    kind = rng.random()
    if kind < 0.15 or not len(array):
        other_type = array.view(np.uint8).astype(rng.choice(["u1", "i4", "i8", "u8", "f8"]))
        return rng.choice([array[1:], array[:-1], array[:0], array[None], other_type[: len(array)]])
    at = rng.randrange(len(array))
    if kind < 0.5:
        array[at] = rng.choice(array)
    elif kind < 0.8:
        array.view(np.uint8)[at * array.itemsize] ^= 1 << rng.randrange(4)
    else:
        array.view(np.uint8)[rng.randrange(array.nbytes)] = rng.randrange(256)
    return array


def use(data, rng):
    """Load the bytes and work with them. Gives the error, if they were refused."""
    twin = Twin(ARRAYS)
    if rng.random() < 0.3:
        twin.run("f |a> => |mine>")
    before = twin.state()
    with (
        TemporaryDirectory() as folder,
        warnings.catch_warnings(action="error", category=RuntimeWarning),
    ):
        path = Path(folder, "a.swb")
        path.write_bytes(data)
        if error := twin.load(path):
            assert "a.swb" in error
            assert twin.state() == before
            return error
        for context in twin.contexts:
            twin.db.context = context.name
            for question in rng.sample(QUESTIONS, 6):
                twin.run(question)
            twin.attempt(twin.db.similar, "a label", why=True)
        twin.state()
        twin.attempt(twin.db.save, Path(folder, rng.choice(["b.sw", "b.swb"])), multi=True)
    return None
