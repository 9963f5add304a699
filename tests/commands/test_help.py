"""The help, and the examples that come with the package."""

import pytest

from semantic_db.commands.help_topics import OVERVIEW, TOPICS
from semantic_db.commands.registry import COMMANDS
from semantic_db.evaluator.reference import split_docstring
from semantic_db.evaluator.registry import REGISTRY
from semantic_db.shipped import shipped_folder
from test_examples import ANSWERS
from transcript import Transcript, parse_steps

# These need a terminal or a server, or the sdb command, or end the run.
NOT_RUN = {"q", "recover", "i", "icontext", "show", "web-load", "web-files"}
# After `help`, these are read as a comment or as the arrow of a rule.
NEEDS_QUOTES = {"--"}
EXAMPLES = sorted(path.stem for path in shipped_folder("sw-examples").glob("*.sw"))


def answer(text):
    printed, errors = Transcript().enter(text)
    assert not errors
    return "\n".join(printed)


def test_the_overview_fits_a_screen_and_its_statements_run():
    console = Transcript()
    console.enter("help")
    assert len(console.output.printed) <= 22
    assert max(map(len, console.output.printed)) <= 80
    statements = [line[15:52] for line in OVERVIEW.split("\n")]
    assert answer("\n".join(statements)) == "|number: 3>"


@pytest.mark.parametrize("command", COMMANDS, ids=lambda each: each.forms[0])
def test_a_command_has_help_with_an_example_that_runs(command, folder):
    (folder / "story.txt").write_text("The cat sat. The dog sat.")
    word = command.forms[0].split()[0]
    steps = parse_steps(split_docstring(command.work.__doc__)[1])
    assert any(
        step.statement.startswith(form.split()[0]) for step in steps for form in command.forms
    )
    assert f"sa: {steps[-1].statement}" in answer(f"help {word}")
    # An example may leave out a long or changing output.
    for step in steps:
        step.kind = step.kind if step.expected else "do"
    if word not in NOT_RUN:
        Transcript().run(steps)


@pytest.mark.parametrize("names", TOPICS, ids=lambda names: names[0])
def test_a_topic_has_help_with_an_example_that_runs(names):
    example = split_docstring(TOPICS[names])[1]
    Transcript().run(parse_steps(example.replace("\n: ", "\n..: ")))
    for name in names:
        asked = f'"{name}"' if name in NEEDS_QUOTES else name
        assert TOPICS[names].partition("\n")[0] in answer(f"help {asked}")


def test_a_built_in_has_help_however_it_is_asked_for():
    for name in [*list(REGISTRY.names())[::10], "select"]:
        assert answer(f"usage {name}") in answer(f"help {name}")
    assert answer("help select[1,2]") == answer("help SELECT") == answer("help select")


@pytest.mark.parametrize(
    ("words", "found"),
    [("shortest path", "find-path-between"), ("graphviz", "save-as-dot"), ("take back", "undo")],
)
def test_other_words_search_the_help(words, found):
    assert found in answer(f"help {words}")


def test_examples_are_listed_with_their_first_comment():
    listing = answer("examples")
    assert all(f"  {name} " in listing for name in EXAMPLES)
    assert "A family: a few facts" in listing


@pytest.mark.parametrize("name", EXAMPLES)
def test_what_an_example_offers_gives_its_answers(name, folder):
    console = Transcript()
    printed, errors = console.enter(f"example {name}")
    assert not errors
    assert not console.db._machine.knowledge.unsaved()
    assert not list(folder.iterdir())
    *offered, _dump = [line for line in printed if line.startswith("  ")]
    printed, errors = console.enter("\n".join(offered))
    answers = [line for line in printed if line.endswith(">")]
    assert not errors
    if name in ANSWERS:
        assert answers[-len(ANSWERS[name]) :] == ANSWERS[name]
    else:
        assert answers and "|>" not in answers


@pytest.mark.parametrize("word", ["help", "example", "examples"])
def test_the_words_still_work_as_operators(word, folder):
    text = f"{word} |a> => |b>\n{word} |a>\n{word} rel-kets[{word}]\n"
    assert answer(text) == "|b>\n|b>"
    (folder / "old.sw").write_text(f"examples\nexample family\nhelp me\n{text}")
    assert answer(f"load old.sw\n{word} |a>") == "|b>"
