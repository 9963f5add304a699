"""Deep programs run under Python's default recursion limit, and leave the host as it was."""

import sys
import textwrap

import pytest

from processes import RULES, outcome, sdb

# Each script starts with the means of tampering taken away, and calls `main` from some depth.
HOST = f"""
import gc, signal, sys, threading

def settings():
    handlers = [signal.getsignal(each) for each in signal.valid_signals()]
    collector = gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()
    return sys.getrecursionlimit(), threading.stack_size(), handlers, collector

def refuse_tampering(event, details):
    if event == "ctypes.dlsym":
        assert details[1] not in ("mallopt", "PyThreadState_SetAsyncExc")

def from_depth(frames, work):
    return from_depth(frames - 1, work) if frames else work()

signal.signal(signal.SIGINT, signal.default_int_handler)
before = settings()
sys.addaudithook(refuse_tampering)
del sys.setrecursionlimit

from semantic_db import SemanticDB, SemanticDBError
db = SemanticDB()
db.run({RULES!r})
"""
HOST_DEPTH = 400


def printed(script):
    body = textwrap.indent(textwrap.dedent(script), "    ")
    program = f"{HOST}\ndef main():\n{body}\nfrom_depth({HOST_DEPTH}, main)\n"
    done = sdb(stdin=program + "assert settings() == before\n", command=[sys.executable, "-"])
    assert outcome(done)[::2] == (0, "")
    return done.stdout.splitlines()


def test_the_hosts_runaway_recursion_is_still_a_recursion_error():
    script = """
        db.learn("likes", "Ida", "tea")
        print(db.run("down |10000>"), db.similar("Ida", "likes")[0].name)
        class Endless:
            def __repr__(self):
                return repr([self])
        try:
            repr(Endless())
        except RecursionError:
            print("caught")
    """
    assert printed(script) == ["|bottom> Ida", "caught"]


def test_calls_nest_as_far_as_the_limit():
    script = r"""
        for rule in [
            "|*> #=> f minus[1] |_self>",
            "|*> !=> f minus[1] |_self>",
            "|*> #=> apply(|op: f>, minus[1] |_self>)",
            "|*> #=> do-you-know such-that[f] minus[1] |_self>",
            "|*> #=> do-you-know sort-by[f] minus[1] |_self>",
            "|*> #=> 1 (1 (1 (do-you-know such-that[f] minus[1] |_self>)))",
            "|*> #=> " + "1 (" * 6 + "f minus[1] |_self>" + ")" * 6,
            "{a |n>} #=>\n  if( a |n> == |0> ):\n  |yes>\n  else:\n  f(a |n> -- |1>)\n  end:",
        ]:
            print(SemanticDB().run(f"f |0> => |yes>\nf {rule}\n\nf |11990>"))
        try:
            db.run("down |12001>")
        except SemanticDBError as error:
            print(error.message)
    """
    *answers, refusal = printed(script)
    assert answers == ["|yes>"] * 8
    assert refusal.startswith("the rule down is nested 12,000 calls deep")


@pytest.mark.parametrize("depth", [550, 700, 850])
def test_calls_nest_deep_from_a_deep_host(depth):
    script = f"""
        print(from_depth({depth - HOST_DEPTH}, lambda: db.run("down |10000>")))
    """
    assert printed(script) == ["|bottom>"]


def test_a_built_in_may_recurse_through_its_database():
    script = """
        @db.operator("dive", on="ket")
        def dive(label, coefficient):
            return "done" if label == "0" else db.recall("dive", str(int(label) - 1))

        print(db.recall("dive", "10000"), from_depth(400, lambda: db.recall("dive", "1000")))
        try:
            db.recall("dive", "-1")
        except SemanticDBError as error:
            print(error.message)
    """
    answers, refusal = printed(script)
    assert answers == "|done> |done>"
    assert "12,000 calls deep" in refusal


def test_a_host_that_leaves_no_room_is_told_of_the_recursion_limit():
    script = """
        db.run("down |100>")
        try:
            from_depth(570, lambda: db.recall("down", "100"))
        except SemanticDBError as error:
            print(error.message)
    """
    assert "Python's recursion limit of 1,000" in printed(script)[0]


NESTED = {
    "brackets": "(" * 249 + "|a>" + ")" * 249,
    "operands": "reverse (" * 249 + "|_self>" + ")" * 249,
    "sums": "(0|a> + " * 249 + "|a>" + ")" * 249,
    "calls": "union(|a>, " * 249 + "|a>" + ")" * 249,
    "lazy calls": "if(|yes>, " * 249 + "|a>" + ", |b>)" * 249,
    "operators": "(1 " * 249 + "reverse" + ")" * 249 + " |_self>",
    "powers": "(" * 249 + "reverse" + ")^1" * 249 + " |_self>",
    "conditions": "value-if(" + "(|yes> && " * 248 + "|yes>" + ")" * 248 + ", |a>, |b>)",
    "rules": "g |b> #=> " * 248 + "|b>\n  |a>",
    "blocks": "if( |yes> ):\n  " * 250 + "(" * 250 + "|a>" + ")" * 250 + "\n  end:" * 250,
}


@pytest.mark.parametrize("body", NESTED.values(), ids=NESTED)
def test_the_deepest_text_is_parsed_printed_compared_and_run(body, folder):
    (folder / "deep.sw").write_text(f"f |*> #=>\n  {body}\n")
    script = """
        import contextlib, io
        from semantic_db.evaluator.checks import Checker
        from semantic_db.syntax.lines import file_entries, numbered
        from semantic_db.syntax.parser import parse
        from semantic_db.syntax.printer import unparse

        def read(text):
            (entry,) = file_entries(numbered("", text))
            return parse(entry)

        tree = read(open("deep.sw").read())
        assert len({tree, read(unparse(tree))}) == 1 and repr(tree)
        assert Checker(db._machine.registry).check(tree) == []
        db.load("deep.sw")
        db.run("known |a> => |a>")
        print(db.run("f |a>"), db.run("f rel-kets[known]"))
        with contextlib.redirect_stdout(io.StringIO()):
            db.run("trace f |a>\\nrename(|a>, |z>)\\nrename(|z>, |a>)\\ndump")
        for name in ("again.sw", "again.swb"):
            db.save(name)
            (again := SemanticDB()).load(name)
            print(again.run("f |a>"))
    """
    assert printed(script) == ["|a> |a>", "|a>", "|a>"]


@pytest.mark.parametrize("bottom", ["toil |x>", "nap |x>"])
def test_ctrl_c_deep_in_a_recursion_stops_all_work_and_rolls_it_back(bottom):
    script = rf"""
        import os, time
        db.operator("nap", on="none")(lambda: time.sleep(3600))

        @db.operator("alarm", on="none")
        def alarm():
            timers.append(threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]))
            timers[0].start()

        timers = []
        db.run("toil |*> #=> outer range(|1>, |1000>)\ndig |0> #=> alarm + {bottom}")
        db.run("dig |*> #=>\n  seen |__self> => |yes>\n  dig minus[1] |_self>")
        rules = db._machine.context.rule_count()
        try:
            db.run("dig |5000>")
        except KeyboardInterrupt:
            timers[0].join()
            print(threading.active_count(), db.kets("seen"))
        print(db._machine.context.rule_count() == rules, db.run("down |11000>"))
    """
    assert printed(script) == ["1 []", "True |bottom>"]


def test_ctrl_c_may_strike_at_any_moment_of_a_recursion():
    script = r"""
        from random import Random
        db.run("dig {the |n>} #=> if(the |n> > |0>, note the |n> . dig(the |n> -- |1>), |>)")
        db.run("note |*> #=> seen |__self> => |yes>")
        db.run("dig(|300>)")
        db.run("unlearn[seen] rel-kets[seen]\n$\n  while( |no> ):\n  end:")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for seed in range(100):
            try:
                signal.setitimer(signal.ITIMER_REAL, Random(seed).uniform(0.001, 0.02))
                db.run("$\n  while( |yes> ):\n    dig(|300>)\n  end:")
            except KeyboardInterrupt:
                assert db.kets("seen") == db.kets("the") == []
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        print(db.run("down |11990>"))
    """
    assert printed(script) == ["|bottom>"]


def test_spare_stacks_last_no_longer_than_their_statement():
    script = """
        from greenlet import greenlet
        gc.collect()
        db.run("down |5000>")
        try:
            db.run("down |5000> . down |-1>")
        except SemanticDBError:
            pass
        print([x for x in gc.get_objects() if type(x) is greenlet and x and x.parent is not None])
    """
    assert printed(script) == ["[]"]
