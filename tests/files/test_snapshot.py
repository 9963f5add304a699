import os
import struct
import sys
import zlib
from pathlib import Path
from random import Random

import pytest

import samples
from processes import outcome, sdb
from semantic_db import FileError, SemanticDB
from semantic_db.files import snapshot_container
from semantic_db.search import names
from twins import ARRAYS, DICTS, Twin

from .test_sw_writer import teach

# Written by the first release with snapshots. It must never be made again.
VERSION_1 = Path(__file__).parent / "snapshots" / "version-1.swb"
VERSION_1_DUMP = VERSION_1.with_suffix(".dump").read_text("utf-8")
# The same knowledge as text and as a snapshot with indexes. Nor must these be made again.
RELEASED = VERSION_1.with_name("released")
LINKS = "f |a> => |x> + 2|y>\nf |b> => |x>\nf |c> => |y> + |z>\ng |*> #=> f |_self>\n"


def saved(path, text=LINKS, **options):
    twin = Twin(ARRAYS)
    twin.attempt(twin.db.run, text)
    return twin.saved(path, **options)


def loaded(path):
    twin = Twin(ARRAYS)
    assert twin.load(path) is None
    return twin


def test_version_1_opens():
    twin = loaded(VERSION_1)
    assert "\n".join([*twin.dumps(), ""]) == VERSION_1_DUMP
    assert twin.output.printed == []
    twin.db.context = "farm"
    assert twin.run("second(|a>, sound |goat>)") == "|meh> . |meh>"
    assert twin.run("rel-kets[eats]") == "|cow> + |goat> + |Zoë>"
    assert twin.run("similar[eats] |cow>").endswith("|goat>")


# What the release that wrote the two files said.
RELEASED_ANSWERS = {
    "similar[grows] |north field>": "|annex> + 0.5|south field> + 0.472|hill: upper> + "
    "0.333|east field>",
    "similar-input[grows] (|plum> + 2|apple>)": "0.833|south field> + 0.667|north field> + "
    "0.667|annex> + 0.5|hill: upper> + 0.333|Zoë's plot>",
    "guess-ket |sooth field>": "0.8|south field>",
    "yield |annex>": "6|apple> + 2|pear> + |quince>",
    "yield |sea>": "|nothing>",
    "crops |hill: lower>": "|number: 1>",
    "pair(|a>, |b>)": "|a> . |b>",
    "season |x>": "|autumn>",
    "tend(|south field>)": "|Ines>",
    "inverse-grows |plum>": "|south field> + |Zoë's plot> + |hill: upper>",
    "keeper |>": "|nobody>",
}


@pytest.mark.parametrize("sizes", [DICTS, ARRAYS], ids=["dicts", "arrays"])
@pytest.mark.parametrize("extension", [".sw", ".swb"])
def test_a_released_file_opens_whole_and_answers_as_it_did(extension, sizes, folder):
    twin = Twin(sizes)
    assert twin.load(RELEASED.with_suffix(extension)) is None
    text = twin.saved(folder / "again.sw", multi=True).decode()
    assert text == RELEASED.with_suffix(".sw").read_text("utf-8")
    twin.db.context = "orchard"
    for question, answer in RELEASED_ANSWERS.items():
        assert str(twin.attempt(twin.db.run, question)) == answer


def test_many_names_are_found_in_a_snapshot(folder):
    rules = "".join(f"f |page number {n}> => |{n % 7}>\n" for n in range(1500))
    (folder / "a.sw").write_text(rules)
    loaded("a.sw").saved(folder / "a.swb")
    for twin in (loaded("a.sw"), loaded("a.swb")):
        assert (
            names.Names.holders(twin.machine.context).resolve("page numbr 1234")
            == "page number 1234"
        )
        twin.run("f |a newcomer> => |1>")
        assert names.Names.holders(twin.machine.context).resolve("newcomer") == "a newcomer"


def test_every_cut_and_every_flipped_byte_is_refused(folder):
    whole = saved(folder / "a.swb")
    twin = Twin(DICTS)
    twin.run("f |a> => |mine>")
    before = twin.state()
    with (folder / "a.swb").open("r+b", buffering=0) as file:
        for at, byte in enumerate(whole):
            file.seek(at)
            file.write(bytes([byte ^ 1 << at % 8]))
            assert "is damaged" in twin.load("a.swb"), at
            file.seek(at)
            file.write(bytes([byte]))
        file.write(b"\0")
        assert "is damaged" in twin.load("a.swb")
        for size in reversed(range(len(whole))):
            file.truncate(size)
            assert ("is cut off" if size else "is empty") in twin.load("a.swb"), size
    assert twin.state() == before


def test_version_2_holds_only_the_coefficients_that_are_not_1():
    # Nor must this one be made again.
    path, db = VERSION_1.with_name("version-2.swb"), SemanticDB()
    db.load(path)
    assert str(db.run("select[6,8] f |a> + f |b>")) == "|6> + 2|7> + |8> - 2|x> + |y>"
    assert db.recall("f", "a")["x"] == 0.5 and path.stat().st_size < 3000 * (4 + 4 + 8 + 2)


def test_a_newer_file_or_a_text_is_named_as_such(folder):
    whole = saved(folder / "a.swb")
    identity = whole[:8] + struct.pack("<I", 3)
    (folder / "a.swb").write_bytes(identity + struct.pack("<I", zlib.crc32(identity)))
    assert "format version 3" in Twin(DICTS).load("a.swb")
    (folder / "a.swb").write_text(LINKS)
    assert "is not a snapshot" in Twin(DICTS).load("a.swb")


@pytest.mark.parametrize(
    ("text", "message"),
    [(b"print |ran now>    ", "do not fit together"), (b"g |*> #=> f |_self)", "cannot read")],
)
def test_rule_text_that_is_not_a_stored_rule_is_refused_and_not_run(text, message, folder):
    data = bytearray(saved(folder / "a.swb").replace(b"g |*> #=> f |_self>", text))
    (size,) = struct.unpack_from("<Q", data, 24)
    struct.pack_into("<I", data, 32, zlib.crc32(data[40 : 40 + size]))
    struct.pack_into("<I", data, 36, zlib.crc32(data[16:36]))
    (folder / "a.swb").write_bytes(data)
    twin = Twin(DICTS)
    assert message in twin.load("a.swb")
    assert twin.state() == Twin(DICTS).state()


def test_saving_over_the_open_snapshot_again_and_again(folder):
    saved(folder / "a.swb")
    twin = loaded("a.swb")
    twin.run("f |d> => |x>")
    expected = twin.dumps()
    for _ in range(70):
        twin.saved(folder / "a.swb")
        assert twin.load("a.swb") is None
    assert twin.dumps() == loaded("a.swb").dumps() == expected


@pytest.mark.parametrize("change", ["copy", "truncate", "zero"])
def test_writing_into_the_open_snapshot_changes_no_answer(change, folder):
    for name, start in (("a.swb", 1), ("b.swb", 2)):
        saved(folder / name, f"f |a> => range(|{start}>, |5000>)\nf |b> => |{start}>")
    program = f"""
from pathlib import Path
from semantic_db import SemanticDB
db, path = SemanticDB(), Path("a.swb")
db.load(path)
new = dict(copy=Path("b.swb").read_bytes(), truncate=b"", zero=bytes(path.stat().st_size))
path.write_bytes(new["{change}"])
print(db.run("f |b> . select[1, 1] f |a> . how-many f |a>"))
"""
    done = sdb(command=[sys.executable, "-c", program])
    assert outcome(done) == (0, "|1> . |1> . |number: 5000>\n", "")


def test_a_snapshot_that_is_cut_while_it_is_read_is_refused(monkeypatch, folder):
    saved(path := folder / "a.swb", "f |a> => range(|1>, |5000>)")
    read_all = snapshot_container.in_parallel

    def cut_first(*arguments):
        os.truncate(path, path.stat().st_size // 2)
        return read_all(*arguments)

    monkeypatch.setattr(snapshot_container, "in_parallel", cut_first)
    with pytest.raises(FileError, match="cut off while it was being read"):
        SemanticDB().load(path)


def test_what_is_left_out_leaves_no_trace(folder):
    secrets = LINKS + "f |a> => |secret>\nf |a> => |x>\nsecret |secret holder> => |secret value>"
    assert b"secret" not in saved(folder / "a.swb", secrets, ops=["f"])


def test_plain_save_writes_one_context_and_names_the_others(folder):
    twin = Twin(DICTS)
    twin.db.run("f |a> => |b>\n|context> => |context: other>\nf |c> => |d>")
    twin.saved(folder / "a.swb")
    assert "unsaved rules in 'sw console'" in twin.output.messages[0]
    assert [each.get("f", "a") for each in loaded("a.swb").contexts] == [None, None]


@pytest.mark.parametrize(
    "text",
    [
        "",
        LINKS,
        "|context> => |context: one>\nf |a> => |b>\n|context> => |context: two>\n",
        "|context> => |context: one>\nprevious |context> => |context: sw console>\n",
        "|context> => |context: one>\n|context> => |context: sw console>\nf |a> => |b>\n",
        "f |a> => |é>\n|context> => |context: one>\nf |a> => |c>\n",
    ],
)
def test_convert_adds_and_drops_nothing(text, folder):
    (folder / "in.sw").write_text(text, "latin-1")
    assert outcome(sdb("convert", "in.sw", "mid.SWB", "--encoding", "latin-1")) == (0, "", "")
    assert outcome(sdb("convert", "mid.SWB", "out.sw")) == (0, "", "")
    lines = (folder / "out.sw").read_text("utf-8").splitlines()
    assert [line.strip() for line in lines if line.strip("-")] == text.splitlines()


def test_convert_writes_nothing_after_a_fault(folder):
    (folder / "in.sw").write_text("f |a> => |b>\nf |c> => |d\n")
    done = sdb("convert", "in.sw", "out.swb")
    assert done.returncode == 1
    assert "in.sw:2:" in done.stderr
    assert "out.swb was not written" in done.stderr
    assert "no such file" in sdb("convert", "absent.sw", "out.swb").stderr
    assert [path.name for path in folder.iterdir()] == ["in.sw"]


def twin(seed):
    return Twin(DICTS) if seed % 7 == 0 else Twin.packed(seed)


def answers(reader, seed):
    """Search, guess, and go on learning: hidden differences in order would show."""
    rng = Random(seed)
    questions = [f"similar[{op}] |{rng.choice(samples.LABELS)}>" for op in samples.OPS]
    found = [reader.run(text) for text in [*questions, "guess-ket |a: c>", "rel-kets[*]"]]
    return found, teach(reader, seed).state()


@pytest.mark.parametrize("is_on_top", [False, True], ids=["fresh", "on top"])
@pytest.mark.parametrize("batch", range(3))
def test_a_snapshot_loads_as_its_text_does(batch, is_on_top, tmp_path):
    text, snapshot = tmp_path / "saved.sw", tmp_path / "saved.swb"
    packed = 0
    for seed in range(5 * batch, 5 * batch + 5):
        original = teach(twin(seed), seed)
        before = original.dumps()
        names = original.machine.context.operators()
        ops = Random(seed).sample(names, min(len(names), 1 + seed % 3))
        for options in ({"multi": True}, {"ops": ops, "multi": seed % 2 == 0}, {}):
            original.saved(snapshot, **options)
            original.saved(text, **options)
            from_text, from_snapshot = twin(seed + 1), twin(seed + 1)
            for reader, path in ((from_text, text), (from_snapshot, snapshot)):
                if is_on_top:
                    teach(reader, seed + 500)
                assert reader.load(path) is None, (seed, options)
            assert from_snapshot.state() == from_text.state(), (seed, options)
            packed += from_snapshot.has_arrays()
            assert answers(from_snapshot, seed) == answers(from_text, seed), (seed, options)
        assert original.dumps() == before, seed
    assert packed > 7
