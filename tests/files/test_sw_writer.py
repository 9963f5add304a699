from random import Random

import pytest

import samples
from semantic_db.store.rule_text import SAVED, context_lines, function_groups, rule_line
from semantic_db.values.labels import unescape
from twins import DICTS, Twin

NAMES = ["", "é", "!", "f+", "a.b", "save", "exit", "split", "previous", "का", "inverse-", "x"]
UNWRITABLE_NAMES = [
    "two words",
    "3",
    "a|b",
    " f",
    "f ",
    "exit sw",
    "--",
    "a\nb",
    "*",
    "op: f",
    '""',
]
STORED = [
    *["f |a> #=> g |_self> -- note", "g |*> !=> |a<3E;b>", " |b> #=> f |c> #=> |__self>"],
    *["f |c> #=>\n\t-- why\n\tg |b> => |c>\n\n\t  |d>", "g |> #=>\n  - |a>", "f |<5F;self> #=> |>"],
    *["h (*,*) #=> |_self2>", "k (*) => 2|_self> . |>", "(*) !=> |a>", "k (*,*) #=>\n  |a>\n  |b>"],
    *[
        "f |d> #=>\n  |a\x0cb>\n  |\u2028 c>",
        "f |e> #=>\n  -- a\n  |a\rb>",
        "f |g> => |> . |> . |>",
    ],
    *["f |h> #=>\n  -- \x0c\n   |a>", 'g |a> #=> smerge[" -- "] |a>', "f |b> => |> . |> . |a>"],
    *["h {f |a>, g|<7C;>} #=> f |a> -- g |b>", "k {f |_self>} #=> |a> || |b> -- note"],
    "g |c> #=>\n  sfor( f |k> in |a> . |b> ): -- why\n\tif( f |k> ):\n  else:\n  end:\n  end:",
]


def teach(twin, seed):
    rng = Random(seed)
    odd = rng.choice([0.05, 0.4])
    for _ in range(rng.randint(1, 50)):
        kind = rng.random()
        label = unescape(samples.label(rng, odd))
        if kind < 0.04:
            twin.db.context = rng.choice(["sw console", "context: x", label, samples.label(rng, 1)])
        elif kind < 0.14:
            twin.run(rng.choice(STORED))
        elif kind < 0.24:
            value = twin.value(samples.kets(rng, odd))
            if isinstance(value, tuple):
                twin.write(twin.machine.learn, rng.choice(UNWRITABLE_NAMES), label, value)
        elif kind < 0.28:
            twin.take((rng.choice(samples.OPS), label))
        elif kind < 0.33:
            twin.run(rng.choice(["find-inverse[f]", "create inverse", "map[f,g] rel-kets[*]"]))
        else:
            rule = samples.rule(rng, odd, NAMES if kind < 0.45 else samples.OPS)
            twin.run(rule)
    return twin


def line_by_line(twin, ops=None, multi=False):
    def lines(context):
        if ops is None:
            return context_lines(context, SAVED)
        rules = [rule_line(e.op, e.label, e.rule, SAVED) for e in context.entries(ops)]
        return [*rules, *function_groups(context, SAVED, ops)]

    contexts = twin.contexts if multi else [twin.machine.context]
    return "\n".join("".join(f"{line}\n" for line in lines(each)) for each in contexts).encode()


@pytest.mark.parametrize("batch", range(4))
def test_save_writes_what_going_line_by_line_would(batch, tmp_path):
    path = tmp_path / "saved.sw"
    packed = 0
    for seed in range(15 * batch, 15 * batch + 15):
        plain, fast = teach(Twin(DICTS), seed), teach(Twin.packed(seed), seed)
        for twin in (plain, fast):
            twin.run("wide |*> #=> 2|_self> + |a> + |b> - |c>")
            twin.run("map[wide, copy] rel-kets[*]")
            twin.run("copy |a> +=> |edited>")
        names = plain.machine.context.operators()
        ops = Random(seed).sample(names, min(len(names), 1 + seed % 3))
        for options in ({"ops": ops}, {}, {"multi": True}, {"multi": True, "ops": ops}):
            expected = line_by_line(plain, **options)
            for twin in (plain, fast):
                assert twin.saved(path, **options) == expected, (seed, options)
        assert fast.state() == plain.state(), seed
        packed += fast.has_arrays()
    assert packed > 9


@pytest.mark.parametrize(
    "make_twin", [Twin.packed, lambda seed: Twin(DICTS)], ids=["arrays", "dicts"]
)
@pytest.mark.parametrize("batch", range(3))
def test_save_then_load_changes_nothing(batch, make_twin, tmp_path):
    first, second = tmp_path / "first.sw", tmp_path / "second.sw"
    for seed in range(100 + 15 * batch, 115 + 15 * batch):
        original, copy = teach(make_twin(seed), seed), make_twin(seed)
        before = original.dumps()
        saved = original.saved(first, multi=True)
        assert copy.load(first) is None, seed
        assert copy.dumps() == original.dumps() == before, seed
        assert copy.saved(second, multi=True) == saved, seed


def test_a_rule_that_could_not_be_saved_is_refused():
    twin = Twin(DICTS)
    assert "it is not a name" in twin.attempt(twin.db.learn, "two words", "", "a")
    assert twin.dumps() == Twin(DICTS).dumps()
