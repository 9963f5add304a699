import sys

from processes import RULES, sdb
from terminal import CTRL_C, Terminal


def test_long_work_shows_a_bar_that_leaves_no_trace(folder):
    (folder / "rules.sw").write_text(RULES)
    with Terminal("-q", "-i", "rules.sw") as terminal:
        terminal.press("map[middle, done] range(|1>, |1000>)\r")
        terminal.wait_until(lambda: "% " in terminal.lines[-1])
        assert terminal.lines[-1].startswith("[")
        assert terminal.lines[-1].endswith("mapping middle")
        terminal.type(CTRL_C)
        assert not any("mapping" in line for line in terminal.lines)


def test_there_is_no_bar_on_a_pipe():
    slowly = "import time, semantic_db.progress as p\nwith p.shown(), p.task('x'): time.sleep(1.2)"
    assert sdb(command=[sys.executable, "-c", slowly]).stderr == ""
