"""The magics, the rich forms of values, and the example notebook."""

import json
import shutil
import sys
from pathlib import Path
from xml.etree import ElementTree

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from traitlets.config import Config

from processes import sdb
from semantic_db import KetSequence, SemanticDB, Superposition
from semantic_db.results.public import from_value
from semantic_db.values.kets import LazyKets

TOUR = Path(__file__).parent.parent / "docs" / "tour.ipynb"
AWKWARD = ["a > b", "a|b", "two\nlines", "x> + |y", "_self", "<0A;", "<script>&amp;</script>"]


@pytest.fixture
def shell(folder, monkeypatch, private_registry):
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    monkeypatch.setenv("IPYTHONDIR", str(folder))
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.run_cell("%load_ext semantic_db").raise_error()
    yield shell
    InteractiveShell.clear_instance()


@pytest.fixture
def run_notebook(folder, monkeypatch):
    """Runs a notebook in this Python, whatever kernels the user has installed."""
    kernel = folder / "kernels" / "this-python"
    kernel.mkdir(parents=True)
    argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (kernel / "kernel.json").write_text(json.dumps({"argv": argv, "language": "python"}))
    for name in ("JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(folder))
    return lambda notebook: NotebookClient(notebook, kernel_name=kernel.name, timeout=60).execute()


def value(shell, cell):
    done = shell.run_cell(cell)
    done.raise_error()
    return done.result


def failure(shell, cell):
    return str(shell.run_cell(cell).error_in_exec)


def cells_of(html):
    return [[cell.text or "" for cell in row] for row in ElementTree.fromstring(html).iter("tr")]


@pytest.mark.parametrize("label", AWKWARD)
def test_a_variable_goes_in_as_one_label(shell, label):
    shell.user_ns["label"] = label
    value(shell, "%sw echo py[label] => 2 py[label]\nfound = %sw echo py[label]")
    assert shell.user_ns["found"] == {label: 2}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (42, "|42>"),
        ([1.5, True, "a", ("b", 2)], "|1.5> + |yes> + |a> + 2|b>"),
        ({"a": 0.5}, "0.5|a>"),
        (KetSequence(["a", "b"]), "|a> . |b>"),
    ],
)
def test_kinds_of_variable(shell, given, expected):
    shell.user_ns["given"] = given
    assert str(value(shell, "%sw py[given]")) == expected


def test_a_function_passes_its_own_variables(shell):
    cell = "def loud(word):\n    found = %sw to-upper py[word]\n    return found\nloud('hey')"
    assert value(shell, cell) == {"HEY": 1}


def test_dollars_and_braces_are_left_alone(shell):
    shell.user_ns["x"] = "expanded"
    assert value(shell, "%sw |$x {x} {{x}} it's>") == {"$x {x} {{x}} it's": 1}
    assert value(shell, "%%sw\n|$x {x}>") == {"$x {x}": 1}
    assert "written py[x]" in failure(shell, "%sw age $x")


def test_a_loaded_file_cannot_read_other_variables(shell, folder):
    shell.user_ns["secret"] = "hunter2"
    (folder / "nosy.sw").write_text("copy |it> => py[secret]\n")
    assert "py[secret] is not written in any" in failure(shell, "%sw load nosy.sw")
    assert not value(shell, "%sw copy |it>")


def test_unusable_variables_and_options_are_named(shell):
    shell.user_ns["thing"] = object()
    assert "py[thing] cannot be used" in failure(shell, "%sw py[thing]")
    assert "no Python variable called absent" in failure(shell, "%sw py[absent]")
    assert "statements go below" in failure(shell, "%%sw |a>\n|b>")
    assert "holds a SemanticDB" in failure(shell, "%sw_db thing")


def test_a_cell_shows_its_values_and_keeps_the_last(shell):
    with capture_output() as captured:
        value(shell, "%%sw -o last\nf |*> #=>\n  |_self> _ |s>\nf |a>\ntable[x] |<i<3E;>\nf |b>")
    first, table = (each.data for each in captured.outputs)
    assert first["text/plain"] == "|as>"
    assert cells_of(table["text/html"]) == [["x"], ["<i>"]]
    assert "| <i> |" in table["text/plain"]
    assert shell.user_ns["last"] == {"bs": 1}


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_a_graph_is_shown_as_svg(shell):
    with capture_output() as captured:
        value(shell, "%%sw\nmother |Nell> => |<Iris&>\ndraw |Nell>")
    (picture,) = captured.outputs
    assert "<Iris&" in ElementTree.fromstring(picture.data["image/svg+xml"]).itertext()


def test_the_database_is_shared_with_python_or_is_ones_own(shell):
    value(shell, "%sw_db").learn("age", "Ada", "36")
    assert value(shell, "%sw age |Ada>") == {"36": 1}
    mine = shell.user_ns["mine"] = SemanticDB()
    own_output = mine.output
    value(shell, "%sw_db mine\n%sw age |Bo> => |9>")
    assert mine.run("age (|Ada> + |Bo>)") == {"9": 1}
    assert mine.output is own_output


def test_labels_stay_text_in_html():
    rows = cells_of(Superposition(AWKWARD)._repr_html_())
    assert rows == [["label", "coefficient"], *([label, "1"] for label in AWKWARD)]
    assert ElementTree.fromstring(Superposition("<b>")._repr_html_())[0].text == "|<b>>"
    rows = cells_of(KetSequence(["a", (), {"<": 2}])._repr_html_())
    assert rows[1:] == [["1", "a", "1"], ["2", "", ""], ["3", "<", "2"]]


def test_a_long_value_is_shown_without_being_read(shell):
    class Million(LazyKets):
        __iter__ = __getitem__ = scaled = above_zero = within = without = None

        def __len__(self):
            return 1_000_000

        def sliced(self, start, stop):
            assert stop < 1000
            return dict.fromkeys(map(str, range(start, stop)), 1.0)

    forms, _ = shell.display_formatter.format(from_value((Million(),)))
    assert len(cells_of(forms["text/html"])) == 51
    assert "of 1,000,000 rows" in forms["text/html"]
    assert forms["text/plain"].endswith("> ... (1,000,000 kets in all)")


def test_importing_does_not_import_ipython():
    code = "import sys, semantic_db; print('IPython' in sys.modules)"
    assert sdb("-c", code, command=[sys.executable]).stdout == "False\n"


def test_an_error_is_one_message_and_stops_the_run(run_notebook):
    sources = ["%load_ext semantic_db", "%%sw\n|a>\nage |Ada", "1"]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    with pytest.raises(CellExecutionError):
        run_notebook(notebook)
    (shown,) = notebook.cells[1].outputs
    assert shown.traceback == [
        "error: <cell>:2:5: this ket is never closed; add '>'",
        "  age |Ada",
        "      ^",
    ]
    assert not notebook.cells[2].outputs


def test_the_tour_gives_its_answers(run_notebook):
    notebook = run_notebook(nbformat.read(TOUR, as_version=4))
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    assert not [each for each in outputs if each.get("name") == "stderr"]
    forms = [each.data for each in outputs if "data" in each]
    texts = [form["text/plain"] for form in forms]
    assert "5|flour> + 3|milk> + |egg>" in texts
    assert "{'Pizza': 0.86, 'Olive_oil': 0.86, 'Pasta': 0.84}" in texts
    assert "|bread> + 0.745|cheese> + 0.589|butter>" in texts
    assert not {"|table>", "|plot>"} & set(texts)
    assert any("Manhattan_Project" in form.get("image/svg+xml", "") for form in forms)
    rows = [row[:3] for form in forms if "text/html" in form for row in cells_of(form["text/html"])]
    assert ["2", "Julian_Schwinger", "0.687"] in rows
    assert ["London", "0.52"] in [row[:2] for row in rows]
    assert outputs[-1].text.startswith("label,coefficient\nbread,1\ncheese,0.74")
