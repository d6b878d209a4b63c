"""Formulas are written with their results, so that a reader without an engine sees values."""

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula

from tests.formula import examples
from tests.formula.books import by_address, cells, formulas, save, write_cells
from tests.workbook_writer import readers

IN_BOTH_FORMATS = examples.OPERATORS | examples.CLASSIC
ORDERS = {"item": ["a", "b", "c"], "unit price": [1.5, 2, None], "count": [2, 3, 4]}


def write_examples(rowferry, book, wanted):
    sums = by_address(["=" + text] for text in wanted)
    write_cells(rowferry, book, {"Sums": sums, "Data": by_address(examples.DATA)})


def results(book, wanted):
    return dict(zip(wanted, (row[0] for row in readers.sheets(book)["Sums"]), strict=True))


def test_results_are_stored_and_the_formulas_read_back(rowferry, book):
    wanted = IN_BOTH_FORMATS | (examples.MODERN if book.suffix == ".xlsx" else {})
    write_examples(rowferry, book, wanted)
    assert results(book, wanted) == pytest.approx(wanted)
    stored = formulas(rowferry, book).values()
    bare = [t.replace("_xlfn.", "").replace("_xlws.", "").replace("_xlpm.", "") for t in stored]
    assert bare == list(wanted)


@pytest.mark.slow
def test_libreoffice_calculates_the_same_from_the_tokens(rowferry, tmp_path, convert):
    # There, TRUE is the number 1, some errors have other names, and LEN counts code points.
    differing = {'"a"&1.5&TRUE', '"z"<FALSE', "SUM(Data!2:2)", "SQRT(-1)", "NA()+1/0", '"a"="A"'}
    differing |= {f for f in IN_BOTH_FORMATS if "COUNT(" in f or "😀" in f}
    wanted = {f: v for f, v in IN_BOTH_FORMATS.items() if f not in differing}
    write_examples(rowferry, tmp_path / "tokens.xls", wanted)
    again = convert(tmp_path / "tokens.xls", "xlsx")
    # Saving with openpyxl drops every result, so that the next conversion has to calculate.
    openpyxl.load_workbook(again).save(tmp_path / "bare.xlsx")
    assert results(convert(tmp_path / "bare.xlsx", "xlsx"), wanted) == pytest.approx(wanted)


def test_newer_functions_get_the_prefixes_that_excel_needs(rowferry, tmp_path):
    typed = {"A1": "=let(x;2;x*xmatch(1,sort({1})))", "A2": "=SUM( 1,\n2 )"}
    write_cells(rowferry, "out.xlsx", {"S": typed})
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values) == [
        ("=_xlfn.LET(_xlpm.x,2,_xlpm.x*_xlfn.XMATCH(1,_xlfn._xlws.SORT({1})))",),
        (typed["A2"],),
    ]


@pytest.mark.parametrize("name", ["out.xlsx", "out.xls", "out.ods"])
def test_array_formulas_survive_as_cells(rowferry, tmp_path, name):
    arrays = {
        "B1": ArrayFormula("B1", "=SUM(A1:A2*A1:A2)"),
        "C1": ArrayFormula("C1:D2", "=A1:A2*{1,10}"),
    }
    original = save(tmp_path / "in.xlsx", S={"A1": 2, "A2": 3, **arrays})
    lines = rowferry("cells", original).stdout
    rowferry("copy", "-", name, "--from=jsonl", "--out-cells", stdin=lines)
    assert readers.with_calamine(tmp_path / name)["S"] == [[2, 13, 2, 20], [3, None, 3, 30]]
    again = rowferry.read(name, "--cells", "--recalculate").to_pydict()
    assert again["value"] == ["2", "13", "2", "20", "3", "3", "30"]
    assert [array for array in again["array"] if array] == ["B1:B1", "C1:D2"]


def test_an_array_fills_cells_that_are_not_given(rowferry, source, book):
    array = {"address": ["A1"], "formula": ['{1,"b"}'], "array": ["A1:B1"]}
    rowferry("copy", source(array), book, "--out-cells")
    assert readers.rows(book) == [[1, "b"]]
    array = {"address": ["A2"], "formula": ["A1:A1+{1,2}"], "array": ["A2:B2"]}
    rowferry("copy", source(array), book, "--out-cells", "--out-template", book, "--overwrite")
    assert readers.rows(book) == [[1, "b"], [2, 3]]
    clash = {"address": ["A1", "B1"], "formula": ["1", "2"], "array": ["A1:B1", None]}
    said = rowferry("copy", source(clash), book, "--out-cells", "--overwrite", status=1).stderr
    assert "cell B1" in said and "lies in the array A1:B1" in said


def test_forward_references_and_long_results(rowferry, book):
    sheets = {"A": {"A1": "=A2+B!A1", "A2": "=B!A1*2", "A3": '=REPT("é東",9000)'}, "B": {"A1": 5}}
    write_cells(rowferry, book, sheets)
    assert readers.sheets(book)["A"] == [[15], [10], ["é東" * 9000]]


def test_what_cannot_be_calculated_is_written_and_named(rowferry, book):
    said = write_cells(rowferry, book, {"S": {"A1": "=MINE(1)", "A2": "=ISERROR(A1)"}})
    assert "cell A1" in said and '"MINE" is unknown' in said and "cell A2" in said
    assert list(formulas(rowferry, book).values()) == ["MINE(1)", "ISERROR(A1)"]
    assert readers.rows(book) == [[None if book.suffix == ".xlsx" else "#N/A"]] * 2


@pytest.mark.parametrize(
    ("name", "formula", "cause"),
    [
        ("out.xlsx", "=1+", "a value is missing"),
        ("out.xlsx", "=SQRT(1,2)", "SQRT does not take 2 arguments"),
        ("out.xlsx", "=[7]Sheet1!A1", "name its file"),
        ("out.xls", "=A70000", "beyond the last cell"),
        ("out.xls", "=LET(x,1,x)", "a variable"),
        ("out.xls", "=Nowhere!A1", 'no sheet "Nowhere"'),
    ],
)
def test_a_formula_that_would_spoil_the_file_is_refused(rowferry, tmp_path, name, formula, cause):
    assert cause in write_cells(rowferry, name, {"S": {"B2": formula}}, status=1)
    assert not (tmp_path / name).exists()


def test_formula_columns(rowferry, source, book):
    columns = ["total=[@unit price]*count", "share=total/SUM([total])", "so far=SUM(E$3:E3)"]
    options = [f"--out-formula={column}" for column in columns]
    options += ["--out-start-cell=B2", "--out-number-format=share=0%"]
    rowferry("copy", source(ORDERS), book, *options)
    assert [row[4:] for row in readers.rows(book)[1:]] == [
        ["total", "share", "so far"],
        [3, 1 / 3, 3],
        [6, 2 / 3, 9],
        [0, 0, 9],
    ]
    assert formulas(rowferry, book)["Sheet1!F4"] == "E4/SUM($E$3:$E$5)"
    assert readers.look(book).formats[3, 5] == "0%"


def test_formula_columns_go_on_in_further_sheets(rowferry, source, tmp_path):
    rowferry("copy", source({"n": range(65_537)}), "out.xls", "--out-formula", "next=n+1")
    assert readers.with_calamine(tmp_path / "out.xls")["Sheet1 (2)"] == [
        ["n", "next"],
        [65_535, 65_536],
        [65_536, 65_537],
    ]


def test_formula_columns_in_ods(rowferry, source, tmp_path):
    rowferry("copy", source({"n": [1, 2]}), "out.ods", "--out-formula", "next=n+1")
    assert readers.with_calamine(tmp_path / "out.ods")["Sheet1"] == [["n", "next"], [1, 2], [2, 3]]


def test_a_formula_column_holds_only_what_it_reads_in_memory(rowferry, source):
    wide = source({"n": range(20_000), "text": [f"{n:1000}" for n in range(20_000)]})
    rowferry("copy", wide, "a.xlsx", "--memory=24MiB", "--out-formula=x=n*2")
    said = rowferry("copy", wide, "b.xlsx", "--memory=24MiB", "--out-formula=x=LEN(text)", status=1)
    assert "pass --memory" in said.stderr


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("x=[@cuont]", 'did you mean "count"'), ("count=1", "already is"), ("1+1", "NAME=FORMULA")],
)
def test_a_wrong_formula_column(rowferry, source, setting, cause):
    said = rowferry("copy", source(ORDERS), "out.xlsx", "--out-formula", setting, status=2).stderr
    assert cause in said


def test_links_are_written_with_the_values_of_their_files(rowferry, tmp_path, book):
    first, second = f"one{book.suffix}", f"two 2{book.suffix}"
    write_cells(rowferry, first, {"Sheet1": by_address([["test1", "test2", "test3"]])})
    write_cells(rowferry, second, {"Sheet1": by_address([["test4", "test5"]])}, "--out-password=pw")
    row = ["test7", f"=[{first}]Sheet1!B1", f"='[{second}]Sheet1'!B1"]
    options = ["--out-links", "--out-link-password", f"{second}=pw"]
    write_cells(rowferry, book, {"Sheet1": by_address([row])}, *options)
    assert readers.rows(book) == [["test7", "test2", "test5"]]
    assert list(cells(rowferry, book, "--recalculate")[0].values()) == ["test7", "test2", "test5"]

    write_cells(rowferry, first, {"Sheet1": {"B1": "new"}}, "--overwrite")
    found, _ = cells(rowferry, book, "--links", "--workbook-password", f"{second}=pw")
    assert list(found.values()) == ["test7", "new", "test5"]


def test_a_link_is_opened_only_on_request(rowferry, tmp_path, book):
    (tmp_path / "far").mkdir()
    save(tmp_path / "far/rates.xlsx", Rates={"A1": 4})
    sheets = {"S": {"A1": "=[rates.xlsx]Rates!A1"}}
    assert "see --out-links" in write_cells(rowferry, book, sheets)
    assert "--out-link-dir" in write_cells(
        rowferry, book, sheets, "--overwrite", "--out-links", status=1
    )
    write_cells(rowferry, book, sheets, "--overwrite", "--out-link-dir=far")
    assert readers.rows(book) == [[4]]


@pytest.mark.parametrize(
    ("formula", "wanted"),
    [("price*tax1", 6), ("q1+Q2", 12), ("SUM(q1:q2)", 12), ("SUM(jan:feb)", 30), ("A2+$Q2", 2)],
)
def test_a_column_may_be_named_like_a_cell(rowferry, source, tmp_path, formula, wanted):
    columns = {"price": [2], "tax1": [3], "q1": [5], "q2": [7], "jan": [10], "feb": [20]}
    rowferry("copy", source(columns), "out.xlsx", "--out-formula", f"t={formula}")
    assert readers.rows(tmp_path / "out.xlsx")[1][-1] == wanted


def test_a_name_that_is_also_a_cell_of_the_table_is_refused(rowferry, source):
    columns = source({"b2": [1], "other": [2]})
    said = rowferry("copy", columns, "out.xlsx", "--out-formula", "t=B2", status=2).stderr
    assert "[@b2]" in said and "$B2" in said
