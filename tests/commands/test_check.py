import re
from pathlib import Path
from random import Random

import pytest

from semantic_db import SemanticDB
from semantic_db.cli.files import check as main
from semantic_db.files import sw_reader

FAULTY = """age |Ada> => |36>
age |Bo => |3>
save out.sw
f |*> #=>
    selct[1, 2] |_self>
    ) |a>
    age |Cy> => |3>
    select[x, 2] age(|_self>)
    (|a>
print pair(|a>, |b>)
exit sw
)))
"""


@pytest.fixture(params=[1, 10**9], ids=["bulk", "plain"])
def check(request, folder, monkeypatch, capsys):
    monkeypatch.setattr(sw_reader, "SMALLEST_SCANNED", request.param)

    def run(*arguments):
        status = main(list(arguments))
        printed, messages = capsys.readouterr()
        assert not printed
        return status, messages

    return run


def test_every_fault_has_its_place_and_nothing_runs(check, folder):
    (folder / "a.sw").write_text(FAULTY)
    status, messages = check("a.sw")
    places = re.findall(r"^(\w+): a\.sw:(\d+):", messages, re.MULTILINE)
    assert places == [*(("error", n) for n in "235689"), ("warning", "10")]
    assert status == 1
    assert "--script" in messages
    assert "a.sw:8:5: parameter 1" in messages
    assert not (folder / "out.sw").exists()


@pytest.mark.parametrize("library", ["b.sw", "b.swb"])
def test_a_function_may_come_from_another_file(library, check, folder):
    (folder / "a.sw").write_text("pair(|a>, how-many(|b>))\n")
    db = SemanticDB()
    db.run(f"pair (*,*) #=> |_self1>\nsave {library}")
    status, messages = check("a.sw")
    assert (status, messages[:18]) == (0, "warning: a.sw:1:1:")
    assert check("a.sw", library) == (0, "")


def test_a_script_may_hold_commands(check, folder):
    (folder / "good.sw").write_text("load x.sw\ndump self\nx = a b\ndump |a>\nsave out.sw\n")
    (folder / "bad.sw").write_text("dump (|a>\nload\ntrace nope[1] |a>\n")
    assert check("--script", "good.sw") == (0, "")
    assert check("--script", "bad.sw")[1].count("error: bad.sw:") == 3


def test_each_unreadable_file_is_a_fault(check, folder):
    for name in ("a.sw", "a.swb", "a.db"):
        (folder / name).write_bytes(b"\xff nonsense" * 20)
    status, messages = check("a.sw", "a.swb", "a.db", "missing.sw")
    assert (status, messages.count("error: ")) == (1, 4)


def warnings_of(check, text, *options):
    Path("a.sw").write_text(text)
    status, messages = check(*options, "a.sw")
    assert status == 0, messages
    return re.findall(r"^warning: a\.sw:(\d+):\d+: (.*)", messages, re.MULTILINE)


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("mothr |Mia>", 2, "no operator mothr in the files checked; did you mean mother?"),
        ("sort-by[mothr] |Mia>", 2, "did you mean mother?"),
        ("table[who, coeff, mothr] |Mia>", 2, "no operator mothr"),
        ("for(|Mia>, |op: to-upper mothr>)", 2, "no operator mothr"),
        ("gran |*> #=>\n  |x>\n  mothr mothr |_self>", 4, "no operator mothr"),
        ("age |Mia>\nage |Mia> => |3>", 2, "age has no rules yet"),
        ("date of |Kai> => |1990>", 2, "learns nothing, because its subject is empty"),
        ("2nd-cousin |Kai> #=> |Lea>", 2, "learns nothing, because its subject is empty"),
        ("gran |Mia> => mother mothr |Mia>", 2, "learns nothing, because its value is empty"),
        ("size |Mia> => |38> -- see |notes>", 2, "to start a comment"),
        ("mother |Mia> => |Ida>", 2, "replaces mother |Mia> from line 1"),
        ("mother |Kai>\nhow-many |a>\nmother |Mia> #=> |Ida>", 4, "replaces mother |Mia>"),
        ("mother |Mia> +=> |Zoe>\nmother |Mia> => |Ida>", 3, "from line 1"),
        ("f (*,*) #=> |a>\nf {a |x>, b |x>} #=> |b>", 3, "replaces f {a |x>, b |x>} from line 2"),
        ("f |*> #=>\n  |1>\n  |2> ++ |_self> ** |4>", 4, "(|2> ++ |_self>) ** |4>"),
    ],
)
def test_a_likely_mistake_is_one_warning(check, text, line, said):
    ((number, message),) = warnings_of(check, f"mother |Mia> => |Eva>\n{text}\n")
    assert (int(number), said in message) == (line, True), message
    status, messages = check("--strict", "a.sw")
    assert (status, messages.count("error: a.sw"), "warning" in messages) == (1, 1, False)


@pytest.mark.parametrize(
    "text",
    [
        "f |*> #=> g |_self>\ng |a> => |b>",
        "find-inverse[mother]\ninverse-mother |Eva>",
        "map[mother, m] |Mia>\nm |Mia>\ncategorize[m, 1, all]\ncategory-0 |all>",
        "f {a |x>} #=> a |x> + input |seq>",
        "$\n  k |x>\n  for( k |x> in |a> ):\n    k |x>\n  end:",
        "learn(|op: pet>, |Mia>, |cat>)\npet |Mia>",
        "set (*) #=> learn(|_self>, |Mia>, |cat>)\npet |Mia>",
        "pair (*,*) #=> |_self1>\nfor(|op: data>, |b>, |op: pair> + |op: union>)",
        "table[rank, who, mother, coeff] |Mia>",
        "borrow-from-context[atlas, capital] |Chad>\n|context> => |atlas>\ncapital |a> => |b>",
        "|context> => |two>\nmother |Mia> => |Ida>\nprevious |context>",
        "mother |Mia>\nmother |Mia> => |Ida>",
        "mother |Mia> => mother |Mia> + |Ida>",
        "m |*> #=> mother |_self>\nm |Mia>\nmother |Mia> => |Ida>",
        "rel-kets[*]\nmother |Mia> => |Ida>",
        "mother |Mia> => |Eva>\nmother |Mia> => |>\nmother |Mia> => |Ida>",
        "f |*> => |a>\nf |b>\nf |*> => |c>",
        "|null> => mother |Kai>\n|null> => mother |Bo>",
        "|2> ** |3> ++ |4> + |5> ** |6>",
    ],
)
def test_a_sound_file_prints_nothing(check, text):
    assert warnings_of(check, f"mother |Mia> => |Eva>\n{text}\n", "--strict") == []


def test_a_script_has_the_operators_of_what_it_loads(check, folder):
    (folder / "b.sw").write_text("mother |Mia> => mothr |Kai>\n")
    script = "load b.sw\nmother |Mia>\nf |a> => |b>\nsave c.sw\nf |a> => |c>\nfather |Mia>\n"
    assert [line for line, _ in warnings_of(check, script, "--script")] == ["6"]
    assert warnings_of(check, script.replace("b.sw", "missing.sw"), "--script") == []


def test_the_examples_are_sound(check):
    for path in (Path(__file__).parents[2] / "sw-examples").glob("*.sw"):
        assert check("--script", "--strict", str(path)) == (0, "")


def test_skimming_a_large_file_gives_the_same_warnings(folder, monkeypatch, capsys):
    forms = ["{f} {k} => {v}"] * 6 + ["{f} {k} +=> {v}", "{f} {k} #=> {g} {v}", "{f} {k}"]
    forms += ["{f} {k} => {g} {v}", "{f} {k} => |>", "{f} {k} #=>\n  {g} {k} => {v}", "{k} => {v}"]
    for seed in range(60):
        rng, outcomes = Random(seed), []
        lines = [
            rng.choice(forms).format(
                **dict(zip("fg", rng.choices("fgh", k=2), strict=True)),
                **{name: f"|{rng.choice('abcde')}>" for name in "kv"},
            )
            for _ in range(rng.randint(1, 25))
        ]
        (folder / "a.sw").write_text("\n".join(lines))
        for size in (1, 10**9):
            monkeypatch.setattr(sw_reader, "SMALLEST_SCANNED", size)
            outcomes.append((main(["a.sw"]), capsys.readouterr().err))
        assert outcomes[0] == outcomes[1], seed
