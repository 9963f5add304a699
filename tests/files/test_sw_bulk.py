from random import Random
from unittest.mock import patch

import pytest

import samples
from semantic_db.syntax import literal, parser
from twins import DICTS, Twin

OTHER_LINES = [
    *["", "", "  ", "\r", "-- note", "-" * 40, "-- f |a> => |b>", "  -- |a>", "-- x #=>", "--\ry"],
    *["supported-ops |q> => |op: f> + |op: g>", "supported-ops |a> => nope[1] |b>"],
    *["|context> => |context: two>", " |context> => |sw console>", "|context> => |>"],
    *["|context> => previous |context>", "|context> +=> |a>", "|context> #=> |a>"],
    *["f |a>", "print f |b>", "|null> => print rel-kets[*]", "print supported-ops |a>", "|a>"],
    *["g |c> => f |a> + f |b>", "f (|a> + |new>) +=> |_self>", "g f |a> => |b>", "f 2|a> => |b>"],
    *[
        "f |a> #=> g |_self>",
        "g |*> #=> |b>",
        "f |b> !=> |c>",
        "new |late> #=> |a>",
        "f |> #=> |a>",
    ],
    *["f (*) #=> |_self>", "h (*,*) => |a>", "f |unseen> => |>", "f |unseen> => 1e200 1e200|a>"],
    *["f |a> #=>\n  f |b> => |c>\n\n\tg |b> +=> |d>", "g |d> !=> -- why\n    |a> => |b>"],
    *["f |e> #=>", "f |e> #=>\n  |a> |b>\n  f |c> => |d>", "f |a #=>\n  f |c> => |e>"],
    *["find-inverse[f]", "map[f,g] rel-kets[f]", "print similar[f] |a>", "nope[1] |a>"],
    *["reset", "dump |a>", "save out.sw", "x = |a>", "f |a> =>", "|a> |b>", "f |a> => |b", ">"],
    *["f |a> :=> |>", "g |b> :.=> |>", "f |new> :=> |>", "f |a> => |>", "g |c> .=> |>", "$"],
    *["f |a> -=> |b> + |c>", "g |b> => |>", "g |c> _=> |>", "new |late> => |>", "f |b> => no |a>"],
    *["f |a> -=> |>", "g |b> +=> |>", "f |> => |>", "supported-ops |a> -=> |b>", "f |a> _=> |>"],
    *["|yes> || |no>", "f |a> => |yes>|||no>", "f |b> => |9> -- |4>", "|context> :=> |two>"],
    *["$\n  f |a> => |b>\n  print f |a>", "$ -- now\n\tg |z> +=> |b>", "end:", "if( |yes> ):"],
    "$\n  for( g |k> in |a> + |b> ):\n    f |c> +=> g |k>\n  end:",
    "$\n  if( f |a> == |b> ):\n  f |a> => |c>\n  else:\n  f |a> => |b>\n  end:",
    *["h {f |a>} #=>\n  f |a> => |c>\n  f |a>", "print h(|b>)", "f |a> => |a> . |b> + 0|>"],
]


def sw_file(rng):
    odd = rng.choice([0, 0.03, 0.15])
    lines = []
    for _ in range(rng.randint(1, 50)):
        if rng.random() < 2 * odd:
            lines.append(rng.choice(OTHER_LINES))
        else:
            line = samples.spaced_rule(rng, odd)
            lines.append(samples.mutated(rng, line) if rng.random() < odd else line)
    if rng.random() < 0.1:
        lines.insert(rng.randrange(len(lines)), rng.choice(["exit sw", " exit sw |a> => |b>"]))
    text = rng.choice(["", "", "\ufeff"]) + "\n".join(lines) + rng.choice(["", "\n"])
    return text.replace("\n", rng.choice(["\n", "\n", "\r\n"])).encode()


def load_by_grammar(twin, path):
    def only_in_a_version_4_body(line):
        """The translation leaves a literal rule as it is written, and `dump` shows that."""
        is_kept = path.suffix == ".sw4" and line.text.startswith(("  ", "\t"))
        return literal.literal_rule(line) if is_kept else None

    with patch.object(parser, "literal_rule", only_in_a_version_4_body):
        return twin.load(path)


@pytest.mark.parametrize("batch", range(6))
def test_a_bulk_load_equals_the_grammar(batch, tmp_path):
    extension = "sw4" if batch % 3 == 2 else "sw"
    packed = 0
    for seed in range(20 * batch, 20 * batch + 20):
        rng = Random(seed)
        plain, bulk = Twin(DICTS), Twin.packed(seed)
        # The second goes on top of the first, and the third takes the second's place.
        for path in (tmp_path / f"{name}.{extension}" for name in "abb"):
            path.write_bytes(sw_file(rng))
            assert bulk.load(path) == load_by_grammar(plain, path), seed
            assert bulk.state() == plain.state(), seed
            typed = samples.rule(rng, 0.3)
            assert bulk.run(typed) == plain.run(typed), seed
        packed += bulk.has_arrays()
    assert packed > 15


@pytest.mark.parametrize(
    "data",
    [
        *[b"\n", b"\xef\xbb\xbf", b"|", b"|>", b"f |a> => |b>\r", b"f |a> => |b>\rf |c> => |d>\r"],
        *[
            b"f |a> => |b>\n" * 30 + b"f |\xff> => |c>\n",
            b"\xef\xbb\xbff |a> => |\xc3",
            b"?\n" * 30,
        ],
        b"f |a> => |b>\nf |a> -=> |>\n",
        b"f |a> #=> |b>\nf |a> -=> |>\n",
        b"supported-ops |a> -=> |b>\n",
        b"f |> => |b>\nf |> => |>\n",
        b"f |a> => -0|b> + |c> + |c>\nf |d> => -0|b>\nf |d> +=> -0|b>\n",
    ],
    ids=lambda data: repr(data[-24:]),
)
def test_a_bulk_load_equals_the_grammar_at_the_edges(data, tmp_path):
    path = tmp_path / "rules.sw"
    path.write_bytes(data)
    plain, bulk = Twin(DICTS), Twin.packed(0)
    assert bulk.load(path) == load_by_grammar(plain, path)
    assert bulk.state() == plain.state()


@pytest.mark.parametrize("late", ["0.1", "16777217", "1e300", "1e-300", "16777216|b> + 1"])
def test_a_late_weight_keeps_its_precision(late, tmp_path):
    path = tmp_path / "rules.sw"
    halves = "".join(f"f |{row}> => 0.5|a> + 3|b>\n" for row in range(40))
    path.write_text(f"{halves}f |late> => {late}|b>\n{halves.replace('f |', 'g |')}")
    plain, bulk = Twin(DICTS), Twin.packed(0)
    assert bulk.load(path) == load_by_grammar(plain, path)
    assert bulk.has_arrays()
    assert bulk.state() == plain.state()
