"""The cases of HadoopOffice's own tests, on workbooks made from their descriptions.

XlsxWriter makes each xlsx file. An xls file, and one with a password, is rowferry's copy of that.
"""

import bz2
import datetime as dt
import gzip
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tests.compat.hadoop_office import COMPAT, T3, cell_lines, keys, rows_of, save
from tests.protection import peers

SOURCE = [[*T3, "test4"], [4], [dt.date(1999, 12, 31), 5, None, None, "null"], [1]]
SOURCE += [[2, "=A5*A6", "=A2+B5"], [3, 4, "=B3*A6"]]
BASE = [[*T3, "test4"], ["4"], ["31/12/99", "5", None, None, "null"], ["1"]]
BASE += [["2", "6", "10"], ["3", "4", "15"]]
EXTRA = [["8", "99"], ["test"], [None, None, "seven"]]
W = {
    "A1": "test1",
    "B1": "test2",
    "C1": "test3",
    "A3": "=1",
    "B3": "=2",
    "C3": "=3",
    "A4": "=A3+B3",
}
WR = [T3, [], ["1", "2", "3"], ["3"]]
LOW = {"read.lowFootprint": True}
HEADERS = {"read.header.read": True, "read.header.skipheaderinallsheets": True}
AGILE = {
    "write.security.crypt.password": "test",
    "write.security.crypt.encrypt.mode": "agile",
    "write.security.crypt.encrypt.algorithm": "aes256",
    "write.security.crypt.hash.algorithm": "sha512",
    "write.security.crypt.chain.mode": "cbc",
}
both_formats = pytest.mark.parametrize("kind", ["xlsx", "xls"])


def password(text):
    return {"read.security.crypt.password": text}


class Office:
    def __init__(self, rowferry):
        self.rowferry = rowferry
        self.folder = rowferry.folder

    def make(self, kind, sheets, name="a"):
        target = f"{name}.{kind}"
        source = save(self.folder / "source.xlsx", sheets)
        if kind == "xlsx":
            return source.rename(self.folder / target)
        self.rowferry("copy", source, target, "--cells", "--out-cells", "--recalculate")
        return self.folder / target

    def table(self, path, values=None, *options):
        values = {"read.locale.bcp47": "de", **(values or {})}
        return self.rowferry.read(path, *COMPAT, *keys(values), *options)

    def read(self, path, values=None, *options):
        return rows_of(self.table(path, values, *options))

    def refuses(self, path, values):
        return self.rowferry("head", path, *COMPAT, *keys(values), status=1).stderr

    def write(self, name, cells, values=None, **keywords):
        options = ("--from", "jsonl", "--out-cells", *COMPAT, *keys(values or {}))
        self.rowferry("copy", "-", name, *options, stdin=cell_lines(**cells), **keywords)
        return self.folder / name


@pytest.fixture
def office(rowferry):
    return Office(rowferry)


@pytest.fixture(scope="module")
def key_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("key_store")
    for alias in ("test.xlsx", "testalias"):
        store = ("-keystore", "keystore.jceks", "-storetype", "jceks", "-storepass", "changeit")
        peers.keytool(folder, "-importpassword", "-alias", alias, *store, stdin="test\n\n")

    def values(side, alias=""):
        stem = f"{side}.security.crypt.credential.keystore"
        parts = {
            "file": (folder / "keystore.jceks").as_uri(),
            "password": "changeit",
            "alias": alias,
        }
        return {f"{stem}.{part}": value for part, value in parts.items()}

    return values


@both_formats
def test_1_empty(office, kind):
    assert office.read(office.make(kind, {"Sheet1": []})) == []


def test_2_xls(office):
    rows = [[*row] for row in SOURCE]
    rows[2][0] = "31/12/99"  # A copy of cells keeps no number formats.
    path = office.make("xls", {"Sheet1": rows})
    assert office.read(path) == office.read(path, LOW) == BASE
    first = office.table(path, None, "--origin-columns").to_pylist()[0]
    assert (first["_file"], first["_sheet"], first["_row"]) == (str(path), "Sheet1", 1)


@pytest.mark.parametrize(
    "more",
    [{"read.lowFootprint.parser": "sax"}, {}, {"read.lowFootprint.stax.sst.compress": True}]
    + [{"read.lowFootprint.stax.sst.cache": size} for size in (-1, 0, 2)],
)
def test_3_and_4_xlsx(office, tmp_path, more):
    assert office.read(save(tmp_path / "a.xlsx", {"Sheet1": SOURCE}), more) == BASE
    stale = [*BASE[:4], ["2", "0", "0"], ["3", "4", "0"]]
    assert office.read("a.xlsx", LOW | more) == stale


def test_5_single_cells(office, tmp_path):
    cells = office.table(save(tmp_path / "a.xlsx", {"Sheet1": SOURCE}), None, "--cells")
    assert cells["text"].to_pylist() == [value for row in BASE for value in row if value]


@both_formats
def test_6_empty_rows(office, kind):
    rows = [[], ["4", "1"], [], ["1"], ["2", "6", "10"], ["3", "4", "10"]]
    assert office.read(office.make(kind, {"Sheet1": rows})) == rows


@both_formats
def test_7_to_9_sheets(office, tmp_path, kind):
    path = office.make(kind, {"Sheet1": BASE, "testsheet": EXTRA})
    assert office.read(path) == BASE + EXTRA
    assert office.read(path, {"read.sheets": "testsheet"}) == EXTRA
    for suffix, module in (("gz", gzip), ("bz2", bz2)):
        name = f"{path.name}.{suffix}"
        (tmp_path / name).write_bytes(module.compress(path.read_bytes()))
        assert office.read(name) == BASE + EXTRA
        assert office.table(name, None, "--origin-columns")["_file"][0].as_py() == name


def test_10_comments(office, tmp_path):
    comments = {"A1": "First comment", "B3": "Second comment", "C4": "Third comment"}
    rows = [["test1", "test3", "test3"], ["4"], [None, "5"], [None, None, "6"]]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("CommentSheet")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        for address, text in comments.items():
            sheet.write_comment(address, text)
    assert office.read("a.xlsx") == rows
    cells = office.table("a.xlsx", None, "--cells").to_pylist()
    assert {cell["address"]: cell["comment"] for cell in cells if cell["comment"]} == comments


@pytest.mark.parametrize("skipped", [0, 5])
def test_11_to_13_headers(office, skipped):
    top = [*[["title"], [], ["x", "y", "z"], [], []][:skipped], ["column1", "column2", "column3"]]
    one, two = [["1", "test1", "10"], ["2", "test3", "15"]], [["50", "test1", "80"]]
    path = office.make("xlsx", {"Sheet1": top + one, "Sheet2": top + two})
    values = HEADERS | {"read.sheet.skiplines.num": skipped, "read.sheet.skiplines.allsheets": True}
    table = office.table(path, values)
    assert (table.column_names, rows_of(table)) == (top[-1], one + two)
    values["read.header.column.names.regex"] = "column"
    values["read.header.column.names.replace"] = "spalte"
    assert office.table(path, values).column_names == ["spalte1", "spalte2", "spalte3"]


@both_formats
def test_14_15_22_and_23_passwords(office, kind):
    values = AGILE if kind == "xlsx" else {"write.security.crypt.password": "test"}
    path = office.write(f"a.{kind}", W, values)
    assert office.read(path, password("test")) == WR
    assert "password" in office.refuses(path, password("test2"))


def test_16_17_and_24_key_stores(office, key_store):
    values = AGILE | {"write.security.crypt.password": "unused"} | key_store("write", "testalias")
    path = office.write("test.xlsx", W, values)
    for reading in (password("test"), key_store("read"), key_store("read", "testalias")):
        assert office.read(path, reading) == WR


@both_formats
def test_18_19_and_27_links(office, tmp_path, kind):
    office.make(kind, {"Sheet1": [T3]}, "link1")
    office.make(kind, {"Sheet1": [["test4", "test5", "test6"]]}, "link2")
    cells = {"A1": "test7", "B1": f"=[link1.{kind}]Sheet1!B1", "C1": f"=[link2.{kind}]Sheet1!B1"}
    listed = f"[{tmp_path}/link1.{kind}]:[{tmp_path}/link2.{kind}]"
    path = office.write(f"main.{kind}", cells, {"write.linkedworkbooks": listed})
    links = {"read.linkedworkbooks": True}
    assert office.read(path, links) == office.read(path, LOW) == [["test7", "test2", "test5"]]
    (tmp_path / "other").mkdir()
    for number, value in ((1, 3), (2, 5)):
        office.make(kind, {"Sheet1": [[0, value]]}, f"other/link{number}")
    elsewhere = links | {"read.linkedworkbooks.location": "other"}
    assert office.read(path, elsewhere) == [["test7", "3", "5"]]


def test_20_and_21_writing(office):
    assert office.read(office.write("a.xlsx", W)) == WR
    assert office.read(office.write("b.xlsx", W, {"write.lowFootprint": True}), LOW) == WR
    office.write("c.xlsx", W, {"mapreduce.output.fileoutputformat.compress": True})
    assert office.read("c.xlsx.gz") == WR


def test_25_and_26_comments_and_sheets(office):
    cells = {"A1": "test1", "B1": {"value": "test2", "comment": "This is a test"}}
    path = office.write("a.xlsx", cells | {"C1": {"sheet": "Sheet2", "value": "test6"}})
    book = openpyxl.load_workbook(path)
    assert book["Sheet1"]["B1"].comment.text == "This is a test"
    table = office.table(path, None, "--origin-columns")
    assert rows_of(table.select(["_sheet", "_row"])) == [["Sheet1", 1], ["Sheet2", 1]]


def test_28_and_29_templates(office, rowferry, tmp_path):
    rows = [["Test", "10"], ["Test2", "50"], ["Test3", "20"]]
    cells = {
        "A4": {"sheet": "Table1", "value": "Test5"},
        "B4": {"sheet": "Table1", "formula": "60"},
    }
    plain = {"write.template.file": office.make("xlsx", {"Table1": rows})}
    assert office.read(office.write("b.xlsx", cells, plain)) == [*rows, ["Test5", "60"]]
    rowferry("copy", "a.xlsx", "locked.xlsx", "--cells", "--out-cells", "--out-password", "test")
    locked = {"write.template.file": "locked.xlsx", "write.template.password": "test"}
    path = office.write("c.xlsx", cells, locked)
    assert office.read(path, password("test")) == [*rows, ["Test5", "60"]]
    office.write("d.xlsx", cells, locked | {"write.template.password": "test2"}, status=1)
    assert not (tmp_path / "d.xlsx").exists()


def test_30_and_31_metadata(office):
    texts = "category contentstatus contenttype creator description identifier keywords"
    texts += " lastmodifiedbyuser subject title custom.mine custom.Yours"
    metadata = {name: f"dummy{name}" for name in texts.split()} | {"revision": "2"}
    metadata |= dict.fromkeys(("created", "lastprinted", "modified"), "12:00:00 01.01.2016")
    cells = dict(zip(("A1", "B1", "C1"), T3, strict=True))
    path = office.write("a.xlsx", cells, {f"write.metadata.{n}": v for n, v in metadata.items()})

    def read(values):
        return office.read(path, {f"read.filter.metadata.{n}": v for n, v in values.items()})

    assert read(metadata | {"matchAll": True}) == [T3]
    assert read(metadata | {"matchAll": True, "category": "no"}) == []
    none = dict.fromkeys(metadata, "no") | {"matchAll": False}
    assert read(none | {"category": "dummycategory"}) == [T3]
    assert read(none) == []


def test_32_metadata_of_xls(office):
    path = office.write("a.xls", {"A1": "test1"}, {"write.metadata.applicationname": "dummy"})
    assert office.read(path, {"read.filter.metadata.applicationname": "dummy"}) == [["test1"]]
    assert office.read(path, {"read.filter.metadata.applicationname": "no"}) == []


@pytest.mark.parametrize("encryption", [{}, AGILE], ids=["plain", "encrypted"])
def test_33_and_34_signatures(office, signers, encryption):
    store = {"file": signers.export("Ada", "changeit"), "password": "changeit", "alias": "ada"}
    signing = {f"write.security.sign.keystore.{part}": value for part, value in store.items()}
    verifying = {"read.security.sign.verifysignature": True} | password(
        "test" if encryption else ""
    )
    assert office.read(office.write("a.xlsx", W, encryption | signing), verifying) == WR
    assert "not signed" in office.refuses(office.write("b.xlsx", W, encryption), verifying)


class TestSimpleMode:
    """Types are those of the cells. Those that HadoopOffice guesses from text can be declared."""

    SIMPLE = {"read.simple.dateFormat": "US", "read.simple.decimalFormat": "de"}

    def test_35_types(self, office):
        rows = [[1.0, True, dt.date(2017, 1, 1), "This is a text", 10.0, 3, 3, 100, 65335]]
        rows += [[1.5, False, dt.date(2017, 2, 28), "x", 2.334, 3, 3, 335, 1]]
        rows += [[None, None, None, "test4", 100.0, 3, 3, 5, 3147483647]]
        path = office.make("xlsx", {"S": rows})
        assert office.read(path, self.SIMPLE) == rows
        declared = {
            "A": "decimal(3,2)",
            "E": "decimal(8,3)",
            "F": "int8",
            "G": "int16",
            "H": "int32",
        }
        table = office.table(path, self.SIMPLE, *(f"--type={n}={t}" for n, t in declared.items()))
        assert rows_of(table)[1][:5] == [Decimal("1.50"), *rows[1][1:4], Decimal("2.334")]
        assert table.schema.types[5:] == [pa.int8(), pa.int16(), pa.int32(), pa.int64()]

    def test_36_and_37_text(self, office):
        rows = [["8/7/18", "07/08/2018 12:00:00", "2018-08-08 12:00:00.001", "1,23457E+20"]]
        rows += [["12/31/99", "31/12/1999 00:00:00", "1999-12-31 23:59:59.003", "4,03578E+14"]]
        values = self.SIMPLE | {"read.simple.dateTimePattern": "dd/MM/yyyy HH:mm:ss"}
        types = ("--type=A=date", "--type=*=timestamp", "--type=D=decimal(21,0)")
        first, last = office.read(office.make("xlsx", {"S": rows}), values, *types)
        noon = dt.datetime(2018, 8, 7, 12)
        assert first == [
            noon.date(),
            noon,
            dt.datetime(2018, 8, 8, 12, 0, 0, 1000),
            123457 * 10**15,
        ]
        end = dt.datetime(1999, 12, 31)
        assert last == [
            end.date(),
            end,
            dt.datetime(1999, 12, 31, 23, 59, 59, 3000),
            403578 * 10**9,
        ]

    def test_38_and_40_writing(self, office, rowferry, tmp_path):
        day = dt.datetime(2018, 1, 13)
        row = [True, 100, 2.5, day.date(), day, None]
        pq.write_table(pa.table([[each] for each in row], list("abcdef")), tmp_path / "a")
        rowferry("copy", "a", "a.xlsx", *COMPAT)
        english = {"read.locale.bcp47": "en"}
        shown = ["TRUE", "100", "2.5", "1/13/18", "2018-01-13 00:00:00"]
        assert office.read("a.xlsx", english) == [shown]
        pq.write_table(
            pa.table([[1000, 2000], [2.1, 3.1], ["t", "t2"]], list("abc")), tmp_path / "b"
        )
        rowferry("copy", "b", "b.xlsx", *COMPAT)
        assert office.read("b.xlsx", english) == [["1000", "2.1", "t"], ["2000", "3.1", "t2"]]

    def test_39_the_locale_us(self, office):
        path = office.make("xlsx", {"S": [[16884.924], [1725.5523]]})
        values = {"read.locale.bcp47": "us", "read.simple.decimalFormat": "us"}
        assert office.read(path, values) == [[16884.924], [1725.5523]]
