"""The log of unsaved work and `recover`, in this process. A console dies by dropping its lock."""

import errno
import json
import os
import stat
import sys
import time
from pathlib import Path
from random import Random

import pytest

if sys.platform == "win32":
    pytest.skip("needs file locks", allow_module_level=True)

from semantic_db import SemanticDB, SemanticDBError, limits
from semantic_db.commands.recovery import offer
from semantic_db.files import checkpoint_tables, checkpoints, recovery_logs, safe_saves, web
from semantic_db.files.loads import Source
from semantic_db.files.saving import Saver
from semantic_db.syntax.lines import console_entries, numbered
from transcript import Transcript
from twins import ARRAYS, MIXED, under


@pytest.fixture(autouse=True)
def own_state(folder, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    yield
    while Run.live:
        Run.live[0].die()


class Run:
    """One start of the console, with its files and what is typed."""

    live = []  # noqa: RUF012

    def __init__(self, *typed, files=(), is_logged=True):
        transcript = Transcript(seed=None)
        self.db, self.console, self.output = transcript.db, transcript.console, transcript.output
        self.db.allow_recovery(self.console.warn_of_lost_state, is_logged)
        self.output.interactive, self.output.ask = True, lambda question: "y"
        self.live.append(self)
        for file in files:
            self.db.load(file)
        self.said = self.type(*typed)

    def type(self, *texts, source="<console>"):
        self.output.printed, self.output.messages = [], []
        for text in texts:
            for entry in console_entries(numbered(source, text)):
                self.console.enter(entry)
        return "\n".join(self.output.printed + self.output.messages)

    def knowledge(self):
        """Every rule, in any order, since a file that was edited has its own."""
        known = {"": self.db.context}
        for name, context in self.db._machine.knowledge.contexts.items():
            known[name] = {
                (op, subject): (getattr(rule, "body", None) and rule.body.text)
                or repr([dict(kets) for kets in rule])
                for op, rules in context.excerpts().items()
                for subject in rules.subjects()
                if (rule := rules.get(subject))
            }
        return known

    def meant_by_save(self):
        load = self.db._session.files.loads.chosen()
        return load and load.source.identity

    def die(self):
        self.live.remove(self)
        if self.db._recovery:
            self.db._recovery._log.close()
        return self.knowledge()


def logs():
    return sorted(Path(os.environ["XDG_STATE_HOME"]).glob("semantic-db/unsaved/*"))


def check_recovers(run, files=()):
    known = run.die()
    again = Run("recover", files=files)
    assert again.said.startswith("note: recovered unsaved work in ") and "\n" not in again.said
    assert again.knowledge() == known
    return again


K = "-- mine\nn |a> +=> |x>  -- one\nmother |a> => |m>\nfind-inverse[mother]\n"
ADD = "n |a> +=> |y>"
OTHER = (
    "context other",
    "m |b> +=> |z>",
    "f |*> #=>\n  -- why\n  2|_self>",
    "g (*,*) #=> |_self2>",
)
SESSIONS = {
    "bodies": [
        *OTHER,
        "h |*> #=> |_self> -- remark",
        "$\n  for( i |k> in |1> + |2> ):\n    n |a> +=> i |k>\n  end:",
    ],
    "chance": [
        "r |a> => pick-elt range(|1>, |99999>)",
        "shuffle (|a> + |b>)",
        "r |a> +=> random-int[9]",
    ],
    "repeats": [ADD, ".", ".", "x = 2|p> + |q>", "mother |p> => |m>", "map[mother, mum]", "x = r"],
    "undo": [ADD, ADD, "n |b> => |c>", "undo 2", "n |c> => |d>"],
    "reset": ["load k.sw", ADD, "reset", "n |b> => |c>"],
    "undo of reset": ["load k.sw", ADD, *OTHER, "reset", "undo"],
    "queries that learn": [
        "load k.sw",
        "f |*> !=> random-int[9]",
        "f |a>",
        "create inverse",
        "trace f |b>",
    ],
    "half a statement": [
        "f |*> #=>\n  n |a> +=> |half>\n  assert(|no>)\n  |end>",
        "f |a>",
        "f |b>",
    ],
    "a save between": ["load k.sw", ADD, "save", ADD],
    "undo of saved work": ["load k.sw", ADD, "n |new> => |b>", "save", "undo 2"],
    "a save of one context": [*OTHER, "context sw console", "load k.sw", ADD, "save k.sw"],
    "a save of one operator": ["load k.sw", ADD, "save[n] n.sw", ADD, "load n.sw"],
    "a copy": ["load k.sw", ADD, "save copy.swb", "unlearn[mother] |a>", "save copy.sw", ADD],
    "a table saved and loaded": [ADD, "save n.csv", "load n.csv"],
    "a file on typed rules": [ADD, "mother |b> => |m>", "load k.sw", "context other", "save o.sw"],
    "two files that add": ["load k.sw", "load more.sw", "save more.sw", ADD],
    "load-file": ["load-file |k.sw>", ADD, "load outer.sw", "context other", "save o.sw"],
    "table options": ["load[to, no-header] t.csv", "load[split=b=;] t.csv", ADD, "reset", "undo"],
    "a text": ["load-text t.csv", "load-text t.csv"],
    "an example": ["example plurals", "plural |ox> => |oxes>"],
    "undo of a save over a second load": ["load k.sw", ADD, "load k.sw", "save", "undo", ADD],
    "one of two contexts saved": ["load k.sw", "context other", "load k.sw", ADD, "save", ADD],
    "a file put on top again": ["load k.sw", "load less.sw", "load k.sw", ADD, "load k.sw"],
    "a folder": ["cd sub", ADD, "save in.sw", "reset", "load in.sw", ADD],
}


@pytest.fixture
def files():
    Path("k.sw").write_text(K)
    Path("more.sw").write_text("n |a> +=> |more>\n")
    Path("less.sw").write_text("mother |a> => |>\n")
    Path("outer.sw").write_text("load-file |more.sw>\n")
    Path("t.csv").write_text("a,b\nc,d;e\n")


@pytest.mark.parametrize("name", SESSIONS)
def test_work_comes_back_from_any_folder_and_after_a_second_crash(name, files, monkeypatch):
    run = Run(*SESSIONS[name])
    assert ("error" in run.said) == (name == "half a statement"), run.said
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")
    known = run.die()
    for _ in range(2):
        again = Run("recover")
        assert "warning" not in again.said and "error" not in again.said, again.said
        assert again.die() == known
    assert len(logs()) == 1 and not os.listdir()


@pytest.mark.parametrize("seed", range(40))
def test_any_session_comes_back(seed, files):
    rng = Random(seed)
    Path("k.sw").write_text(K.replace("find-inverse[mother]\n", ""))
    choices = [
        *(ADD, ADD, ".", "n |b> .=> pick-elt range(|1>, |999>)", "n |a> -=> |x>", *OTHER),
        *("context sw console", "unlearn[*] |a>", "rename(|b>, |c>)", "create inverse"),
        *("undo", "undo", "undo 3", "reset", "load k.sw", "load more.sw", "load t.csv", "reload"),
        *("save", "save k.sw", "save multi all.sw", "save[n] n.sw", "save s.swb", "load s.swb"),
    ]
    run = Run()
    for _ in range(4):
        run.type(*rng.choices(choices, k=10), "n |last> +=> |one>")
        meant = run.meant_by_save()
        run = check_recovers(run)
        # A file that was saved over since its load is not loaded again.
        assert run.meant_by_save() in (meant, None)


def test_a_replay_writes_prints_and_waits_for_nothing_and_reads_the_old_clock(monkeypatch):
    run = Run("n |a> => print sleep[0.01] (current-time + current-date)", "n |a>", "export out.csv")
    run.type("f |*> !=> |b>", "draw f |a> to out.dot", "n |b> => current-time", "typo |a>")
    os.remove("out.csv"), os.remove("out.dot")
    monkeypatch.setattr(time, "time", lambda: 86_400.0)
    monkeypatch.setattr(time, "sleep", None)
    check_recovers(check_recovers(run))
    assert os.listdir() == ["state"]


def test_the_default_ket_and_the_folder_come_back(folder):
    Run(ADD, "cd sub", "x = a").die()
    again = Run("recover")
    assert again.db.folder == folder / "sub" and "file names now start from" in again.said
    assert again.type("n") == "|y>"


def test_a_statement_stopped_by_ctrl_c_is_not_logged(monkeypatch):
    def interrupt(seconds):
        raise KeyboardInterrupt

    run = Run(ADD, "f |*> #=>\n  n |a> +=> |half>\n  sleep[1] |a>")
    monkeypatch.setattr(time, "sleep", interrupt)
    with pytest.raises(KeyboardInterrupt):
        run.type("f |a>")
    assert check_recovers(run).type("n |a>") == "|y>"


def test_loads_and_bulk_work_are_logged_by_reference():
    Path("big.sw").write_text("".join(f"to |{n}> => |{n + 1}>\n" for n in range(3000)))
    run = Run("find-inverse[to]", "save[to] part.swb", ADD, "undo", files=["big.sw"])
    assert logs()[0].stat().st_size < 2000
    run.type("save big.sw", ADD)
    assert logs()[0].stat().st_size < 2000
    check_recovers(run)


def test_the_recovered_file_is_edited_by_a_bare_save(files):
    check_recovers(Run("load k.sw", ADD, "save", ADD)).type("save")
    assert "-- mine" in Path("k.sw").read_text() and logs() == []
    assert Run("n |a>", files=["k.sw"]).said == "|x> + 2|y>"


def test_the_same_command_line_again_doubles_nothing(files):
    runs = []
    for _ in range(2):
        runs.append(Run(files=["k.sw"]))
        runs[-1].type("n |a> +=> |e>", source="<-e>")
    runs[0].type(ADD)
    runs[0].die()
    assert runs[1].type("recover", "n |a>").startswith("|x> + |e> + |y>\n")
    assert len(logs()) == 1


@pytest.mark.parametrize("typed", ["load k.sw", "load outer.sw", "load-text t.csv"])
def test_a_file_that_changed_is_reported_once(typed, files):
    Run(typed, ADD).die()
    for name in ("k.sw", "more.sw", "t.csv"):
        Path(name).write_text("n |a> => |theirs>\n")
    again = Run("recover")
    assert again.said.count("has changed since") == 1
    assert again.type("n |a>") == ("|y>" if "text" in typed else "|theirs> + |y>")
    check_recovers(again)


def test_an_edit_that_was_reloaded_is_no_change(files):
    run = Run("load k.sw", ADD, "was |a> => mother |a>")
    Path("k.sw").write_text("n |a> => |theirs>\n")
    run.type("reload")
    assert check_recovers(run).type("n |a>", "was |a>") == "|theirs> + |y>\n|m>"


@pytest.mark.parametrize(("owner", "name"), [(safe_saves, "_locked"), (Saver, "_note_save")])
def test_a_kill_on_either_side_of_a_saves_rename_doubles_nothing(owner, name, files, monkeypatch):
    run, left = Run(*OTHER, "context sw console", "load k.sw", ADD), {}

    def kill(*arguments):
        left.update({log: log.read_bytes() for log in logs()})
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(owner, name, kill)
        run.type("save")
    ((log, data),) = left.items()
    log.write_bytes(data)
    assert ("|y>" in Path("k.sw").read_text()) == (owner is Saver)
    check_recovers(run)


def test_a_missing_file_costs_only_its_own_rules_and_the_log_is_kept(files):
    known = Run("load k.sw", ADD).die()
    (log,) = logs()
    os.rename("k.sw", "away.sw")
    again = Run("recover")
    assert "cannot read k.sw" in again.said and f"recover {log.stem}" in again.said
    assert again.type("n |a>") == "|y>"
    os.rename("away.sw", "k.sw")
    assert "error" not in again.type("undo", f"recover {log.stem}")
    assert again.knowledge() == known and len(logs()) == 1


def test_a_download_is_not_repeated_and_load_file_stays_off(monkeypatch, files):
    def download(url, file, kind, encoding):
        file.write(b"peek |*> #=> load-file |k.sw>\n")
        return Source(url, url, kind)

    monkeypatch.setattr(web, "download", download)
    run = Run("web-load http://localhost/a.sw", ADD)
    monkeypatch.setattr(web, "download", None)
    assert "load-file is off" in check_recovers(run).type("peek |a>")


def test_a_log_is_private_and_lasts_only_while_work_is_unsaved(files):
    run = Run("load k.sw", "n |a>", "context other", "context sw console")
    for undoing in ("undo", "save", "reset"):
        assert logs() == []
        run.type(ADD)
        (log,) = logs()
        assert [stat.S_IMODE(x.stat().st_mode) for x in (log, log.parent)] == [0o600, 0o700]
        run.type(undoing)
    assert logs() == []


def test_consoles_do_not_clash_and_the_newest_comes_first():
    first, second, live = (Run(f"n |a> +=> |{name}>") for name in ("first", "second", "live"))
    assert offer() is None and Run("recover").said == "note: there is no unsaved work to recover"
    os.utime(first.db._recovery._log.path, (time.time() - 60,) * 2)
    first.die(), second.die()
    assert "and from 1 earlier run; type recover" in offer()
    run = Run(ADD, "recover", "recover", "recover")
    assert run.type("n |a>") == "|y> + |second> + |first>" and len(logs()) == 2
    check_recovers(run), check_recovers(live)


def test_undo_leaves_recovered_work_for_another_time_and_reset_discards_it():
    Run(ADD, ADD).die()
    run = Run("recover", "undo")
    assert run.db.rule_count() == 0 and run.type("recover", "n |a>").startswith("2|y>")
    run.type("reset")
    assert logs() == []


@pytest.mark.parametrize("between", ["", "load k.sw"])
def test_a_colleagues_later_edit_is_merged_and_a_clash_is_named(between):
    Path("k.sw").write_text(text := "n |a> => |x>\nage |a> => |1>\nb |a> => |1>\nc |a> => b |a>\n")
    Run("load k.sw", ADD, "age |a> => |2>", between).die()
    Path("k.sw").write_text(text.replace("|1>", "|9>") + "n |a> +=> |theirs>\n")
    run = Run("recover")
    assert "replaced 1 rule that had changed since: age |a>" in run.said
    assert run.type("n |a> . age |a> . c |a>") == "|x> + |theirs> + |y> . |2> . |9>"


@pytest.mark.parametrize("save", ["save c.sw", "save[n] c.sw", "save c.csv"])
def test_opening_what_the_other_console_saved_doubles_nothing(save, files):
    known = Run("load k.sw", ADD, save, "last |a> => |z>").die()
    assert Run("recover", files=[save.split()[1]]).knowledge() == known


def test_the_offer_and_the_recovery_name_the_file(files, folder):
    Run("load k.sw", ADD).die()
    assert f"unsaved work on {folder / 'k.sw'} from" in offer()
    assert f"save alone now means {folder / 'k.sw'}" in Run("recover", files=["more.sw"]).said


def test_old_and_surplus_logs_are_pruned_but_never_a_live_one():
    live = Run(ADD)
    (own,) = logs()
    os.utime(own, (0, 0))
    for _ in range(limits.RECOVERY_LOGS + 2):
        Run(ADD).die()
    assert offer() and len(logs()) == limits.RECOVERY_LOGS + 1
    for log in logs():
        os.utime(log, (time.time() - (limits.RECOVERY_LOG_DAYS + 1) * 86_400,) * 2)
    assert offer() is None and logs() == [own]
    check_recovers(live)


def test_a_torn_last_record_is_left_out():
    Run(ADD, "n |a> +=> |torn>").die()
    (log,) = logs()
    log.write_bytes(log.read_bytes()[:-20])
    assert Run("recover").type("n |a>") == "|y>"


@pytest.mark.parametrize(
    "line", [b"\xff{", b"[]", b"7", b'{"statement": 1}', b'{"command": "save out.sw"}']
)
def test_a_damaged_log_changes_nothing_and_is_kept(line):
    Run(ADD).die()
    (log,) = logs()
    rest = b', "context": "c", "folder": ".", "encoding": "utf-8"}'
    log.write_bytes(data := log.read_bytes() + line.replace(b"}", rest) + b"\n")
    again = Run("recover")
    assert again.said.startswith("error: ") and "it is damaged" in again.said
    assert again.db.rule_count() == 0 and [each.read_bytes() for each in logs()] == [data]
    assert offer() is None and not Path("out.sw").exists()


def test_a_full_disk_gives_one_warning_and_keeps_the_log_that_was_recovered(monkeypatch):
    def full(path, flags):
        raise OSError(errno.ENOSPC, "No space left on device")

    Run(ADD).die()
    with monkeypatch.context() as patch:
        patch.setattr(recovery_logs, "private", full)
        run = Run("recover", ADD, ADD, "undo", "n |a>")
    assert run.said.startswith("2|y>\n") and run.said.count("warning: ") == 1
    run.die()
    assert Run("recover").type("n |a>") == "|y>"


def test_a_deleted_log_is_written_again():
    run = Run(ADD)
    logs()[0].unlink()
    run.type(ADD)
    check_recovers(run)


def test_only_a_terminal_or_a_recovery_starts_a_log():
    Run(ADD, is_logged=False).die()
    assert logs() == []
    Run(ADD).die()
    check_recovers(Run("n |b> => |c>", "recover", ADD, is_logged=False))


def test_recover_gives_way_to_an_operator_and_is_not_for_programs():
    assert Run("recover |a> => |well>", "x = a", "recover").said == "|well>"
    with pytest.raises(SemanticDBError, match="only in the sdb command"):
        SemanticDB().run("recover")


@pytest.mark.parametrize(
    "saves", [["save s.swb"], ["save s.sw", "f |x> => |y>", "save t.sw", "undo"]]
)
def test_undo_past_a_save_loses_no_computed_rule(saves):
    run = Run("f |a> => |b> + |c>", "map[ket-length,g] range(|1>, |3000>)", "find-inverse[g]")
    run.type(*saves, "undo", "f |a> +=> |d>")
    check_recovers(run)


@pytest.mark.parametrize(
    ("typed", "loaded", "meant"),
    [
        (["load a.sw", "f |n> => |1>", "save all.sw", "undo", "f |m> => |2>"], [], "all.sw"),
        (["load a.sw", "f |n> => |1>", "save all.sw", "undo"], [], "all.sw"),
        (["load b.sw", "load a.sw", "load b.sw", "f |m> => |2>"], ["b.sw"], "b.sw"),
        (["load outer.sw", "load b.sw", "f |m> => |2>"], [], "b.sw"),
        (["load a.sw", "load b.sw", "f |m> => |2>", "load b.sw", "save", "undo"], [], None),
    ],
)
def test_save_alone_means_the_same_file_after_a_recovery(typed, loaded, meant):
    Path("a.sw").write_text("f |a> => |x>\n")
    Path("b.sw").write_text("g |b> => |y>\n")
    Path("outer.sw").write_text("load-file |b.sw>\n")
    known = Run(*typed).die()
    again = Run("recover", files=loaded)
    assert again.knowledge() == known
    again.type("f |z> => |last>", "save")
    saved = [x.name for x in Path().glob("*.sw") if "|last>" in x.read_text()]
    assert saved == [meant] * bool(meant)


@pytest.mark.parametrize("typed", [["reload", "undo"], ["reset"]])
def test_a_file_that_memory_lacks_is_not_replaced_after_a_recovery_either(typed):
    Path("k.sw").write_text(K)
    run = Run("load k.sw", ADD)
    Path("k.sw").write_text(theirs := f"{K}n |theirs> => |new>\n")
    run.type(*typed, ADD)
    assert "will not replace k.sw" in check_recovers(check_recovers(run)).type("save k.sw")
    assert Path("k.sw").read_text() == theirs


@pytest.mark.parametrize(
    "typed",
    [
        ["load p.sw", "m |c> => |mine>", "save copy.sw", "load p.sw"],
        ["load low.sw", "m |c> => |>", "load p.sw", "m |c> => |mine>", "load t.sw", "load t.sw"],
    ],
)
def test_a_rule_that_a_higher_file_would_forget_comes_back(typed):
    Path("low.sw").write_text("m |c> => |mine>\n")
    Path("p.sw").write_text("m |a> => |1>\nm |c> => |>\n")
    Path("t.sw").write_text("t |t> => |t>\n")
    assert check_recovers(Run(*typed, ADD)).db.recall("m", "c")


def test_a_saved_context_that_was_undone_and_made_again_comes_back(folder):
    many_rules(folder)
    with under(ARRAYS):
        undone = ["context two", "load many.swb", "save s.swb", "undo 2"]
        Path("few.sw").write_text("to |x> => |y>\nto |y> => |z>\n")
        check_recovers(Run(*undone, "context two", "load few.sw", "load few.sw", ADD))


def many_rules(folder):
    count = 2 * checkpoint_tables.FEWEST_PACKED
    rules = (f"to |p{n}> => |q{n}> + {n + 2}|hub>\n" for n in range(count))
    (folder / "many.sw").write_text("".join(rules))
    (folder / "one.sw").write_text("n |a> => |b>\n")
    for name in ("many.swb", "copy.swb"):
        SemanticDB().convert(folder / "many.sw", folder / name)


BULK = ("load many.swb", "find-inverse[to]", "up |*> #=> to-upper to |_self>")
AFRESH = ("load one.sw", "load one.sw")


@pytest.mark.parametrize(
    "typed",
    [
        [*BULK, "inverse-to |q7> +=> |typed>", *AFRESH],
        [*BULK, "map[up,big] rel-kets[to]", "save many.swb", "map[to,big] rel-kets[to]", *AFRESH],
        [*BULK, "map[up,big] rel-kets[to]", "save many.swb", "undo 3"],
        [*BULK, "load copy.swb", "to |p7> +=> |typed>", *AFRESH],
    ],
)
def test_many_unsaved_rules_are_logged_as_arrays(folder, typed):
    many_rules(folder)
    run = Run(*typed)
    (described,) = json.loads(run.db._recovery._lines[0])["contexts"]
    assert described["tables"] and len(described["rules"]) < 10
    check_recovers(run)


def random_rule(rng):
    value = " + ".join(f"|{x}>" for x in rng.sample("abcd", rng.randint(0, 2))) or "|>"
    return f"n |{rng.choice('abcdefgh')}> {rng.choice(['=>', '=>', '+=>', '+=>', '.=>'])} {value}"


def recovered_from_files_that_share_an_operator(seed):
    rng = Random(seed)
    for name in "012":
        Path(f"{name}.sw").write_text("".join(random_rule(rng) + "\n" for _ in range(6)))
    Path("one.sw").write_text("m |a> => |b>\n")
    steps = ["load 0.sw", "load 1.sw", "load 2.sw", random_rule(rng), random_rule(rng)]
    steps += ["map[to-upper,n] rel-kets[n]", "unlearn[n] (|a> + |b>)"]
    known = Run(*rng.choices(steps, k=6), "m |z> => |z>", *AFRESH).die()
    if is_edited := seed % 2:
        with Path(f"{rng.choice('012')}.sw").open("a") as file:
            file.write(random_rule(rng) + "\n")
    found = Run("recover").die()
    assert is_edited or found == known
    for log in logs():
        log.unlink()
    return found


@pytest.mark.parametrize("seed", range(60))
def test_arrays_bring_back_what_single_rules_would(seed, monkeypatch):
    monkeypatch.setattr(checkpoint_tables, "FEWEST_PACKED", 1 + seed % 3)
    with under(ARRAYS if seed % 5 else MIXED):
        by_arrays = recovered_from_files_that_share_an_operator(seed)
        monkeypatch.setattr(checkpoints, "_has_rows_to_compare", lambda *_: False)
        assert by_arrays == recovered_from_files_that_share_an_operator(seed)


def test_a_rule_among_many_that_has_changed_since_is_named(folder):
    many_rules(folder)
    known = Run(*BULK, *AFRESH).die()
    again = Run("inverse-to |q5> => |mine>", "recover")
    assert "this replaced 1 rule that had changed since: inverse-to |q5>" in again.said
    assert again.knowledge() == known
