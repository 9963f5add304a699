"""The completer, without a terminal."""

import threading
from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from semantic_db import SemanticDB
from semantic_db.commands.registry import COMMANDS
from semantic_db.console.completion import ConsoleCompleter, signature
from semantic_db.evaluator.registry import REGISTRY
from semantic_db.syntax.lines import console_entries, numbered

FAMILY = """
mother |Sally> => |Trude>
father |Sam Vimes> => |Tom>
age |person: Erica> => |9>
note |Tom> => |a<7C;b<3E;c> + |bell<07;>
marry (*,*) #=> |_self1> + |_self2>
"""


def run(db, text):
    for entry in console_entries(numbered("test", text)):
        db.execute(db.parse(entry))


@pytest.fixture
def db(folder):
    db = SemanticDB()
    run(db, FAMILY)
    return db


def offers(completer, before, after=""):
    document = Document(before + after, len(before))
    return completer.get_completions(document, CompleteEvent(completion_requested=True))


def lines(db, typed):
    """The line as each completion would leave it. `@` marks a cursor that is not at the end."""
    before, _, after = typed.partition("@")
    found = offers(ConsoleCompleter(db), before, after)
    return [before[: len(before) + each.start_position] + each.text + after for each in found]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("moth", ["mother"]),
        ("how-many (moth", ["how-many (mother"]),
        ("|a> + 2 marr", ["|a> + 2 marry("]),
        ("table[name, a", ["table[name, age"]),
        ("save[mot", ["save[mother"]),
        ("rel-kets[age] moth", ["rel-kets[age] mother"]),
        ("quiet of", ["quiet off"]),
        ("create m", ["create multi inverse"]),
        ("line-l", ["line-load "]),
        ("|a> + line-l", []),
        ("f |*> #=>\nline-l", []),
        ("f |*> #=>\n  els", ["f |*> #=>\n  else:"]),
        ("$\n  whil", ["$\n  while("]),
        ("$\n  end:", ["$\n  end:"]),
        ("$\n  |a> + els", []),
        ("els", []),
        ("help bound", ["help bound-functions"]),
        ("context s", ["context sw console"]),
        ("usage how-many, rel-ke", ["usage how-many, rel-kets"]),
        ("example fam", ["example family"]),
        ("dump moth", ["dump mother"]),
        ("mother |tr", ["mother |Trude>"]),
        ("mother |Sa", ["mother |Sally>", "mother |Sam Vimes>"]),
        ("father |Sa", ["father |Sam Vimes>", "father |Sally>"]),
        ("age |eri", ["age |person: Erica>"]),
        ("load |Tr", ["load |Trude>"]),
        ("|Tr@> + |b>", ["|Trude> + |b>"]),
        ("|Tr@de>", ["|Trude>"]),
        ("age |Tr@ => |3>", ["age |Trude> => |3>"]),
        ("|a<7C;", ["|a<7C;b<3E;c>"]),
        ("|bel", ["|bell<07;>"]),
        ("f |*> #=> |_s", ["f |*> #=> |_self>"]),
        ("|yes> || moth", ["|yes> || mother"]),
        ("|a>  -- moth", []),
        ('split["moth', []),
        ("|caf\udce9", []),
    ],
)
def test_completion_knows_where_the_cursor_is(db, typed, expected):
    assert lines(db, typed) == expected


def test_files_are_relative_to_cd_and_folders_to_the_start(db):
    Path("my data/deep").mkdir(parents=True)
    Path("my data/zoo one.sw").touch()
    Path("my data/.hidden").touch()
    assert lines(db, "load my") == ["load my data/"]
    assert lines(db, "load my data/") == ["load my data/deep/", "load my data/zoo one.sw"]
    run(db, "cd my data")
    for command in ("load", "save multi", "save[age]"):
        assert lines(db, f"{command} zoo o") == [f"{command} zoo one.sw"]
    assert lines(db, "cd my data/") == ["cd my data/deep/"]
    assert lines(db, "load nowhere/\0") == []


def test_every_command_is_offered_and_built_ins_are_explained(db):
    found = offers(ConsoleCompleter(db), "")
    words = {form for each in COMMANDS for form in each.forms if form.islower()}
    assert words <= {each.text.strip() for each in found}
    (table,) = (each for each in found if each.text == "table[")
    assert table.display_text.endswith("...]") and table.display_meta_text
    assert signature(REGISTRY, "table[a, b").startswith("table[")
    assert signature(REGISTRY, "table[a, b] ") == signature(REGISTRY, "|table[") == ""


def test_labels_follow_the_knowledge(db):
    assert lines(db, "|Tr") == ["|Trude>"]
    run(db, "mother |Sally> => |Tracy>")
    assert lines(db, "|Tr") == ["|Tracy>"]
    run(db, "undo")
    assert lines(db, "|Tr") == ["|Trude>"]
    run(db, "|context> => |context: other>")
    assert lines(db, "|Tr") == []


def test_a_statement_waits_for_a_search(db, monkeypatch):
    completer, events = ConsoleCompleter(db), []
    searching, ran = threading.Event(), threading.Event()

    def search(*arguments):
        searching.set()
        ran.wait(0.1)
        events.append("search")
        return []

    monkeypatch.setattr("semantic_db.search.names.Names.completions", search)
    thread = threading.Thread(target=offers, args=(completer, "|T"))
    thread.start()
    searching.wait()
    run(db, "mother |Sally> => |Tracy>")
    events.append("statement")
    ran.set()
    thread.join()
    assert events == ["search", "statement"]
