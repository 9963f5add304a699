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
OPERATORS = [
    *["f", "g", "n-1", "a.b", "!", "é", '""', "2", "-3", ".5", "-.5", "3.", "3/4", "1e3", "-0"],
    *["select[1,-2]", 'smerge[", "]', 'p[""]', "rel-kets[*]", "p[f, .5, 2/3]", 'p[" -- "]'],
]
SYMBOLS = [" + ", " - ", " . ", " _ ", " __ ", " + - ", " . - ", " -", "+", "."]
INFIX = [
    ":_",
    "++",
    "--",
    "**",
    "//",
    "%%",
    "^^",
    "..",
    "==",
    "!=",
    "<",
    "<=",
    ">",
    ">=",
    "&&",
    "||",
]
# Those that are rewritten in a `.sw4` file, and names that are keywords elsewhere.
SPECIAL = ["split", "plus[1]", "round[2]", "sleep[20]", "end", "else", "in", "if", "f:", "f!"]
ARROWS = ["=>", "+=>", "-=>", ".=>", "_=>", ":=>", ":.=>"]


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
        joints += [" || ", "||", " -- ", " ++ ", ".."]
        text += (rng.choice(joints) if rng.random() < odd else " + ") + ket(rng, odd)
    return text


def rule(rng, odd=0.1, ops=OPS):
    arrow = rng.choices(ARROWS, [1, 0.5, odd, odd, odd / 2, odd / 2, odd / 2])[0]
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
    noise = rng.choice(["", "", *'|>-+.=e1 _<"(#!\r\0\xa0', " -- ", "--", "||", ":", "٣"])
    return text[:at] + noise + text[at + rng.randrange(2) :]


def operator(rng, depth):
    text = rng.choice(SPECIAL if rng.random() < 0.2 else OPERATORS)
    if depth and rng.random() < 0.3:
        arguments = ", ".join(expression(rng, depth - 1) for _ in range(rng.randint(1, 2)))
        bracket = expression(rng, depth - 1, operands=0)
        name = rng.choice(["h", "h", "apply", "is-equal", "if", "for"])
        text = rng.choice([f"{name}({arguments})", f"h ({arguments}, |a>)", f"({bracket})"])
    return text + "^2" * (rng.random() < 0.1)


def term(rng, depth, operands):
    parts = [operator(rng, depth) for _ in range(rng.randrange(3))]
    if rng.random() < operands:
        nested = depth and rng.random() < 0.3
        parts.append(f"({expression(rng, depth - 1)})" if nested else ket(rng, 0.3))
    return " ".join(parts) or "f"


def expression(rng, depth=2, operands=0.8):
    text = rng.choice(["", "", "", "- ", "+ "]) + term(rng, depth, operands)
    for _ in range(rng.choice([0, 0, 1, 2])):
        text += symbol(rng) + term(rng, depth, operands)
    return text


def symbol(rng):
    if rng.random() < 0.6:
        return rng.choice(SYMBOLS)
    space = rng.choice([" ", " ", ""])
    return space + rng.choice(INFIX) + space


def binding(rng):
    return f"{rng.choice(['f', 'in', 'a.b'])}{rng.choice(['', ' '])}|{label(rng, 0.3)}>"


def body(rng, depth=2):
    """The lines of a body, without their indent."""
    lines = []
    for _ in range(rng.randint(1, 2)):
        if not depth or rng.random() < 0.6:
            lines.append(statement(rng, False) if rng.random() < 0.5 else spaced_rule(rng))
            continue
        keyword = rng.choice(["if", "if", "while", "for", "sfor"])
        inside = f"{binding(rng)} in " * keyword.endswith("for") + expression(rng, 1)
        lines += [f"{keyword}( {inside} ):{rng.choice(['', ' -- why'])}", *body(rng, depth - 1)]
        if keyword == "if" and rng.random() < 0.5:
            lines += ["else:", *body(rng, depth - 1)[: rng.choice([0, None])]]
        lines.append("end:")
    return lines


def statement(rng, may_open_body=True):
    kind = rng.random()
    if kind < 0.3:
        return expression(rng)
    subject = rng.choice(["|a>", "(*)", "(*, *)", expression(rng, 1), expression(rng, 1)])
    head = rng.choice(["", "f ", "g"]) + subject
    if kind < 0.6:
        return f"{head} {rng.choice(ARROWS)} {expression(rng)}"
    head += f" {rng.choice(['#=>', '!=>'])} "
    if rng.random() < 0.3:
        head = f"f {{{', '.join(binding(rng) for _ in range(rng.randint(1, 2)))}}} #=> "
    if may_open_body and kind > 0.75:
        return "\n  ".join([head if kind < 0.95 else "$", *body(rng)])
    return head + statement(rng, False)
