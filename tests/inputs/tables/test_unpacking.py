"""A small file that would unpack to gigabytes is refused before it is unpacked."""

import struct
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from openpyxl.styles import Font
from pyarrow import parquet

from foldwise.errors import FoldwiseError
from foldwise.inputs.tables import read_table
from foldwise.inputs.tables.extents import check_sheet

OPEN_DOCUMENT = """<office:document-content xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0"
xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0"
xmlns:text="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><office:body><office:spreadsheet>
<table:table table:name="Data">{}</table:table>
</office:spreadsheet></office:body></office:document-content>"""


def workbook(path, stray=None, formatted=None):
    book = openpyxl.Workbook()
    for row in [("a", "y"), *((n, n % 2) for n in range(30))]:
        book.active.append(row)
    if stray:
        book.active[stray] = "x"
    if formatted:
        book.active[formatted].font = Font(bold=True)
    book.save(path)
    return path


def zipped(path, parts):
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def open_document(path, *rows):
    """A row is (repeats, empty cells before, text)."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    gap = '<table:table-cell table:number-columns-repeated="{}"/>'
    xml = "".join(
        f'<table:table-row table:number-rows-repeated="{repeats}">'
        f"{gap.format(before) * bool(before)}{cell.format(text) * bool(text)}{gap.format(900)}"
        "</table:table-row>"
        for repeats, before, text in rows
    )
    mime = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(
        path, {"mimetype": mime, "META-INF/manifest.xml": "<a/>", "content.xml": OPEN_DOCUMENT.format(xml)}
    )


def one_text_in_every_cell(path):
    with ZipFile(workbook(path)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    row = "<row>" + '<c t="s"><v>0</v></c>' * 10 + "</row>"
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet><sheetData>{row * 20_000}</sheetData></worksheet>"
    parts["xl/sharedStrings.xml"] = f"<sst><si><t>{'x' * 32_000}</t></si></sst>"
    return zipped(path, parts)


def one_text_in_every_row(path):
    texts = pa.DictionaryArray.from_arrays(np.zeros(80_000, np.int32), ["x" * 100_000])
    parquet.write_table(pa.table({"y": np.arange(80_000) % 2, "note": texts}), path, store_schema=False)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_each_is_refused_by_its_cause_within_500_megabytes(tmp_path):
    cases = {
        workbook(tmp_path / "a.xlsx", "CL1048576"): "cell CL1048576",
        workbook(tmp_path / "b.xlsx", "Z1048576"): "cell Z1048576",
        open_document(tmp_path / "c.ods", (30, 0, "a"), (999_969, 0, ""), (1, 89, "x")): "cell CL1000000",
        open_document(tmp_path / "d.ods", (900_000, 0, "x" * 9000)): "once it is unpacked",
        one_text_in_every_cell(tmp_path / "e.xlsx"): "once it is unpacked",
        one_text_in_every_row(tmp_path / "f.parquet"): "once it is unpacked",
    }
    code = """if True:
        import pathlib, sys
        from foldwise.inputs.tables import read_table
        for name in sys.argv[1:]:
            try:
                read_table(pathlib.Path(name))
            except ValueError as error:
                print(error)
        print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0])"""
    result = subprocess.run([sys.executable, "-c", code, *cases], capture_output=True, text=True, check=True)
    *messages, kilobytes = result.stdout.splitlines()
    for message, (path, cause) in zip(messages, cases.items(), strict=True):
        assert path.name in message and cause in message
    assert int(kilobytes) < 500_000


def test_formatting_and_empty_runs_far_from_the_table_count_for_nothing(tmp_path):
    assert len(read_table(workbook(tmp_path / "a.xlsx", formatted="XFD1048576")).cells) == 30
    path = open_document(tmp_path / "a.ods", (1, 0, "y"), (30, 0, "yes"), (1_000_000, 0, ""))
    assert read_table(path).values("y").tolist() == ["yes"] * 30


def test_a_stray_cell_in_another_sheet_stops_nothing_once_the_sheet_is_named(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "a.xlsx"))
    book.create_sheet("Scratch", 0)["CL1048576"] = "x"
    book.save(path)
    with pytest.raises(FoldwiseError, match=r"'Scratch'.*--sheet"):
        read_table(path, column="y")
    assert len(read_table(path, sheet="Sheet").cells) == 30


def test_a_binary_sheet_is_held_to_the_size_that_it_states(tmp_path):
    sheet = b"\x81\x01\x00\x94\x01\x10" + struct.pack("<4I", 0, 1_048_575, 0, 89)
    with pytest.raises(FoldwiseError, match="cell CL1048576"):
        check_sheet(zipped(tmp_path / "a.xlsb", {"xl/worksheets/sheet1.bin": sheet}), "Sheet")


def test_a_parquet_column_of_lists_is_left_unread(tmp_path):
    parquet.write_table(pa.table({"y": [1, 2], "tags": [["a"], ["b", "c"]]}), tmp_path / "a.parquet")
    table = read_table(tmp_path / "a.parquet")
    assert list(table.cells) == ["y"] and "'tags'" in table.notes[0]
