"""Runs console transcripts in this process.

    === a name         starts a case, on a new database
    ## a remark
    sa: statement      the lines below are its exact output
    do: statement      must succeed; its output is not compared
    no: statement      must fail; each line below is text that the error must contain
    ..: text           one more line of the statement above

Blank lines and trailing spaces are ignored, and so are notes and warnings. For text with no
`===` lines, such as a tutorial's code blocks, use `Transcript().run(parse_steps(text))`.
"""

from dataclasses import dataclass, field

from semantic_db import SemanticDB
from semantic_db.console.console import Console
from semantic_db.output import Output
from semantic_db.syntax.lines import console_entries, numbered


@dataclass
class Step:
    place: str
    kind: str
    statement: str
    expected: list[str] = field(default_factory=list)


def parse_steps(text, source="<transcript>", first_line=1):
    steps = []
    for number, line in enumerate(text.split("\n"), first_line):
        if line.startswith(("sa: ", "do: ", "no: ")):
            steps.append(Step(f"{source}:{number}", line[:2], line[4:]))
        elif line.strip() and not line.startswith("##"):
            assert steps, f"{source}:{number}: text before any statement"
            if line.startswith("..:"):
                steps[-1].statement += "\n" + line[4:]
            else:
                steps[-1].expected.append(line.rstrip())
    return steps


def read_cases(path):
    """The steps of each case in a file, by name."""
    preamble, *sections = f"\n{path.read_text(encoding='utf-8')}".split("\n=== ")
    assert not parse_steps(preamble, path.name, 0), f"{path.name}: steps before the first case"
    cases, number = {}, preamble.count("\n") + 1
    for section in sections:
        name, _, text = section.partition("\n")
        assert name not in cases, f"{path.name}:{number}: a second case called {name}"
        cases[name] = parse_steps(text, path.name, number + 1)
        number += section.count("\n") + 1
    return cases


class RecordedOutput(Output):
    def __init__(self):
        self.printed, self.messages = [], []

    def print(self, text=""):
        self.printed += text.split("\n")

    def message(self, text):
        self.messages.append(text)


class Transcript:
    """One console. Its knowledge lasts from one call of `run` to the next."""

    def __init__(self, seed=0):
        self.output = RecordedOutput()
        self.db = SemanticDB(output=self.output, seed=seed)
        self.console = Console(self.db)

    def enter(self, text):
        """Type some lines. Gives the lines printed, and the text of any errors."""
        self.output.printed.clear()
        self.output.messages.clear()
        for entry in console_entries(numbered("<console>", text)):
            self.console.enter(entry)
        printed = [line.rstrip() for line in self.output.printed if line.strip()]
        return printed, "\n".join(m for m in self.output.messages if m.startswith("error:"))

    def run(self, steps):
        assert steps, "a transcript needs at least one statement"
        for step in steps:
            printed, errors = self.enter(step.statement)
            where = f"{step.place}: {step.statement}"
            if step.kind == "no":
                assert errors, f"{where} was not refused"
                for text in step.expected:
                    assert text in errors, where
            else:
                assert not errors, where
                assert step.kind == "do" or printed == step.expected, where
