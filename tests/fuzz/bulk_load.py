"""The bulk loader, against the grammar reading one line at a time."""

from pathlib import Path
from tempfile import TemporaryDirectory

from files.test_sw_bulk import load_by_grammar, sw_file
from twins import DICTS, Twin

from .choices import Choices


def check(data):
    rng = Choices(data)
    is_raw, extension = rng.random() < 0.2, rng.choice(["sw", "sw4"])
    plain, bulk = Twin(DICTS), Twin.packed(rng.randrange(10))
    with TemporaryDirectory() as folder:
        path = Path(folder, f"rules.{extension}")
        for text in (sw_file(rng), data[3:] if is_raw else sw_file(rng)):
            path.write_bytes(text)
            assert bulk.load(path) == load_by_grammar(plain, path), text
            assert bulk.state() == plain.state(), text
