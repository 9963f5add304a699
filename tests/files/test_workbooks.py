"""Workbooks in and out."""

import datetime
import zipfile

import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from semantic_db import FileError, SemanticDB

from .test_tables import loaded, rules_of

pytestmark = pytest.mark.usefixtures("folder")


def write(*sheets, at=(0, 0)):
    with xlsxwriter.Workbook("t.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets:
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows, at[0]):
                sheet.write_row(number, at[1], row)


@pytest.mark.parametrize("at", [(0, 0), (2, 1)])
def test_a_sheet_reads_like_its_csv(at, capsys):
    row = ["Ann ", 36, 0.1 + 0.2, datetime.date(2024, 1, 31), "007", "two\nlines"]
    rows = [["Our staff"], [], ["name", "age", "share", "since", "code", "note"], row]
    write(("Staff", rows), ("Pets", [["name", "pet"], ["Ann", "cat"]]), at=at)
    cells = [cell for kets in loaded(None, "t.xlsx").values() for cell in kets]
    assert cells == ["36", "0.3", "2024-01-31", "007", "two\nlines"]
    assert "from the sheet 'Staff', not 'Pets'" in capsys.readouterr().err
    assert loaded(None, "t.xlsx", sheet="pets") == {("pet", "Ann"): {"cat": 1}}


def test_an_open_document_sheet():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [map(cell.format, row) for row in (["name", "pet"], ["Ann", "cat"])]
    table = "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    with zipfile.ZipFile("t.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="A">{table}</table:table>')
    assert loaded(None, "t.ods") == {("pet", "Ann"): {"cat": 1}}


def test_a_fault_has_its_row():
    write(("A", [["name", "note"], ["Ann", "two\nlines"], ["", "x"]]), at=(3, 0))
    with pytest.raises(FileError, match=r"t\.xlsx:6: this row has no subject"):
        loaded(None, "t.xlsx")
    with pytest.raises(FileError, match="there is no sheet 'Zoo'; it has 'A'"):
        loaded(None, "t.xlsx", sheet="Zoo")
    with pytest.raises(FileError, match="cannot be read as a workbook"):
        loaded("name,age\n", "t.xlsx")


def test_a_small_workbook_cannot_take_all_memory():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name"), sheet.write("XFD1048576", "far")
    with pytest.raises(FileError, match=r"expands to more than|cannot be read"):
        loaded(None, "t.xlsx")
    with zipfile.ZipFile("t.xlsx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(20 << 20))
    with pytest.raises(FileError, match="expands to more than 16 MB"):
        loaded(None, "t.xlsx")


def test_text_stays_text_and_loads_back():
    labels = ["=1+1", "@a", "007", " a ", "# a", "'=a", "<r>&</r>", "http://a.b", "_x000D_", "a\nb"]
    db = SemanticDB()
    db.learn("f", "=x", dict.fromkeys(labels, 0.25))
    db.save("t.xlsx")
    assert loaded(None, "t.xlsx") == rules_of(db)
    db.export(db.recall("f", "=x"), "r.xlsx")
    rows = CalamineWorkbook.from_path("r.xlsx").get_sheet_by_index(0).to_python()
    assert rows == [["label", "coefficient"], *([label, 0.25] for label in labels)]
    assert b"<f>" not in zipfile.ZipFile("r.xlsx").read("xl/worksheets/sheet1.xml")
    with pytest.raises(FileError, match="32,767 characters"):
        db.export("a" * 40_000, "r.xlsx")


@pytest.mark.parametrize("at", [(0, 0), (1, 2)])
def test_an_error_cell_is_no_empty_one(at):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("other")
        sheet = book.add_worksheet("A")
        sheet.write_row(*at, ["source", "target", "weight"])
        sheet.write_row(at[0] + 1, at[1], ["a", "b"])
        sheet.write_formula(at[0] + 1, at[1] + 2, "=1/0", None, "#DIV/0!")
    with pytest.raises(FileError, match="'#DIV/0!' is not a number"):
        loaded(None, "t.xlsx", edges="e", sheet="A")


def test_a_cell_that_is_merged_over_rows_counts_in_each():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["name", "team"], ["Ann"], ["Bo"], ["Cy"]], 1):
            sheet.write_row(number, 1, row)
        sheet.merge_range("C3:C4", "Red")
    assert loaded(None, "t.xlsx") == {("team", name): {"Red": 1} for name in ("Ann", "Bo")}


def test_a_formula_with_no_saved_value_is_no_empty_cell():
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("Cover").write("A1", "Our figures")
        sheet = book.add_worksheet("Data")
        sheet.write_row("A1", ["from", "to", "weight"])
        sheet.write_row("A2", ["a", "b"])
        sheet.write_formula("C2", "=1<2", value="")
    assert loaded(None, "t.xlsx", sheet="Data")["weight", "a"] == {"=1<2": 1}
    with pytest.raises(FileError, match="'=1<2' is not a number"):
        SemanticDB().load("t.xlsx", sheet="Data", edges="e")
    with pytest.raises(FileError, match="sheet 'Cover', not 'Data', which --sheet"):
        SemanticDB().load("t.xlsx")
