"""Random text in the language, from few enough labels that they often meet."""

LABELS = [*"abcdefgh", "A", "B", "a: b", "a: b: c", "é", "a label longer than a word or two"]
PATTERNS = ["*", "a: *", "a: b: *"]
# As they are written in a ket.
AWKWARD = [
    *["", " ", " a", "a ", "context", "contexts", "#STAR#", "_self", "__self", "_self1", "_x"],
    *["_selfish", "<5F;self", "a<3E;b", "<7C;", "<0A;", "<0D;", "<3C;41;", "<61;", "a<b", "<3e;"],
    *[
        "\0",
        "a\0",
        "a\rb",
        "\t",
        " -- x",
        '"',
        "#=",
        " + ",
        "日本",
        "😀",
        "\ufeff",
        "\u2028",
        "\x85",
    ],
    *["\x0b", "\x0c", "\\", "12345678", "123456789", "exit sw", ": *", "a*", "(", "op: f"],
]
OPS = ["f", "g", "links-to"]
WEIGHTS = ["2", "3", "0.5", "0.1", "-1", "0", "1", "2.5"]
SPELLED_WEIGHTS = [
    *["3.", "007", "1.0", "-0", "-0.0", "0.0", "2e3", "1E-4", "1e+16", "1.e2", "-2.5", ".25"],
    *["-.5", "3/4", "2 ", "2 3", "0.6666666666666666", "123456789012345", "1234567890123456789"],
    *["5e-324", "1e-400", "1e279", "1e300", "1.7e308", "9" * 120],
]


def label(rng, odd=0.1):
    return rng.choice(AWKWARD + PATTERNS * 4 if rng.random() < odd else LABELS)


def ket(rng, odd=0.1):
    weight = ""
    if rng.random() < 0.4:
        weight = rng.choice(SPELLED_WEIGHTS if rng.random() < 2 * odd else WEIGHTS)
    return f"{weight}|{label(rng, odd)}>"


def kets(rng, odd=0.1, most=5):
    text = ket(rng, odd)
    for _ in range(rng.randrange(most)):
        joints = [" . ", " - ", "+", "-", ".", "\t+  ", " + - ", " . - ", " -", " ."]
        text += (rng.choice(joints) if rng.random() < odd else " + ") + ket(rng, odd)
    return text


def rule(rng, odd=0.1, ops=OPS):
    arrow = rng.choices(["=>", "+=>", ".=>"], [1, 0.5, odd])[0]
    return f"{rng.choice(ops)} |{label(rng, odd)}> {arrow} {kets(rng, odd)}"


def spaced_rule(rng, odd=0.1):
    """A rule as people type them, with any name and spacing, and perhaps a comment."""
    names = ["", "", "é", "!", "f+", "a.b", "n-1", "f--", "save", "exit", "split", "previous", "का"]
    text = rule(rng, odd, names if rng.random() < 2 * odd else OPS)
    if rng.random() < odd:
        text = text.replace(" ", rng.choice(["", "\t", "  "]), rng.randint(1, 3))
    if rng.random() < odd:
        text = rng.choice([" ", "  ", "\t"]) + text
    if rng.random() < 2 * odd:
        text += rng.choice([" ", "\t", " -- note", " --", "  -- |a> + |b>", " --|a>", " -- a > b"])
    return text


def mutated(rng, text):
    at = rng.randrange(len(text) + 1)
    noise = rng.choice(["", "", *'|>-+.=e1 _<"(#!\r\0\xa0', " -- ", "--", "٣"])
    return text[:at] + noise + text[at + rng.randrange(2) :]
