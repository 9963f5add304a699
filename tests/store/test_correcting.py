"""`unlearn`, `rename` and `trace` against their plain definitions, on dicts and on arrays."""

from random import Random

import pytest

import samples
from semantic_db import SemanticDB, SemanticDBError
from semantic_db.commands.registry import is_command
from twins import ARRAYS, DICTS, Twin

from .test_table import step

LABELS = ["a", "b", "c", "d", "e", "p: q", "p: *", "*"]


def random_rules(rng):
    def kets():
        return " + ".join(f"{rng.randint(1, 3)}|{x}>" for x in rng.sample(LABELS, 3))

    def rule():
        right = rng.choice([f"=> {kets()}"] * 4 + [f"=> {kets()} . {kets()}", f"#=> {kets()}"])
        return f"{rng.choice(['f', 'g', 'h', ''])} |{rng.choice(LABELS)}> {right}"

    return [rule() for _ in range(14)] + [f"k (*,*) #=> {kets()}", f"m (*) => {kets()}"]


def taught(twin, rules, folder):
    (folder / "rules.sw").write_text("\n".join(rules[:10]))
    twin.load("rules.sw")
    for rule in rules[10:]:
        twin.run(rule)
    return twin


def seen(twin):
    searches = twin.run("similar-input[f] (|a> + |new>) . rel-kets[*] . g |p: z>")
    return twin.dumps(), twin.machine.context.rule_count(), searches


@pytest.mark.parametrize("seed", range(30))
def test_rename_equals_having_written_the_new_name(seed, folder):
    rng = Random(seed)
    rules, old = random_rules(rng), rng.choice(LABELS)
    twin = taught(Twin.packed(seed) if seed % 3 else Twin(DICTS), rules, folder)
    before = seen(twin)
    assert twin.run(f"rename(|{old}>, |new>)") == "|renamed>"
    rewritten = [rule.replace(f"|{old}>", "|new>") for rule in rules]
    assert seen(twin) == seen(taught(Twin(DICTS), rewritten, folder))
    twin.saved(folder / "out.swb")
    fresh = Twin(DICTS)
    fresh.load("out.swb")
    assert fresh.dumps() == twin.dumps()
    twin.run("undo")
    assert seen(twin) == before


@pytest.mark.parametrize("seed", range(30))
def test_arrays_and_dicts_agree_and_undo(seed, folder):
    rng = Random(seed)
    rules = random_rules(rng)
    plain, packed = (taught(twin, rules, folder) for twin in (Twin(DICTS), Twin.packed(seed)))
    start = seen(plain)
    for _ in range(8):
        kets = " + ".join(f"|{x}>" for x in rng.sample([*LABELS, "context", "new"], 3))
        old, new = rng.sample([*LABELS, "new"], 2)
        ops = rng.choice(["f", "g, h", '""', "*"])
        text = rng.choice([f"unlearn[{ops}] ({kets})", f"rename(|{old}>, |{new}>)", *rules[:1]])
        before, result = seen(plain), plain.run(text)
        assert packed.run(text) == result
        assert seen(packed) == seen(plain), text
        if str(result).startswith("error"):
            assert seen(plain) == before
    for twin in (plain, packed):
        while twin.undo_steps() > len(rules) - 9:
            twin.run("undo")
        assert seen(twin) == start


def test_renaming_to_a_known_label_merges_or_refuses():
    db = SemanticDB()
    db.run("f |a> => |x>\ng |a> => |y>\nf |b> => |z>\nh |c> => 2|a> + |d> + 3|b>")
    with pytest.raises(SemanticDBError, match="different rules for f"):
        db.run("rename(|a>, |b>)")
    db.run("f |b> => |x>\nrename(|a>, |b>)")
    assert str(db.run("h |c> . (f + g) |b> . rel-kets[f]")) == "5|b> + |d> . |x> + |y> . |b>"


def test_rename_leaves_selves_comments_and_parameters_alone():
    twin = Twin(DICTS)
    twin.run('f |*> #=> |_self> . |<5F;self> . split["|<5F;self>"] |a> --  |<5F;self>')
    twin.run("f |q>")
    twin.run("rename(|<5F;self>, |x<3E;>)")
    assert 'f |*> #=> |_self> . |x<3E;> . split["|<5F;self>"] |a> --  |<5F;self>' in twin.dumps()
    assert twin.run("f |q>") == "|q> . |x<3E;> . |a>"


@pytest.mark.parametrize("sizes", [DICTS, ARRAYS])
@pytest.mark.parametrize(
    "pair", ["|a>, |b>", "|z>, |y>", "|a>, |>", "|a> + |b>, |y>", "|a>, |context>"]
)
def test_a_refused_rename_changes_nothing(pair, sizes, folder):
    twin = taught(Twin(sizes), ["g |a> => |c>", "f |c> => 1e308|a> + 1e308|b>"], folder)
    before = twin.state()
    assert twin.run(f"rename({pair})").startswith("error")
    assert twin.state() == before


@pytest.mark.parametrize("seed", range(12))
def test_a_traced_query_has_the_same_value_and_effects(seed):
    rng = Random(seed)
    plain, traced = Twin.packed(seed), Twin.packed(seed)
    for text in [samples.rule(rng, 0.05) for _ in range(20)] + [step(rng, 0.05) for _ in range(30)]:
        if isinstance(text, str):
            is_query = "=>" not in text and not is_command(text)
            expected, got = plain.run(text), traced.run("trace " * is_query + text)
            assert got == expected or got[:6] == expected[:6] == "error:"
            assert traced.dumps() == plain.dumps()
