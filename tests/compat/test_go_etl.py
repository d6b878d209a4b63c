"""Expected values follow go-etl's documents and the cases of its own tests."""

import datetime as dt
import gzip
import json
import time
import zipfile
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tests.support.xlsx import save_rows


def plugin(name, **parameter):
    return {"name": name, "parameter": parameter}


def xlsx(role, path, *sheets, **parameter):
    return plugin(f"xlsx{role}", xlsxs=[{"path": path, "sheets": sheets}], **parameter)


def csv(role, *paths, **parameter):
    return plugin(f"csv{role}", path=paths, **parameter)


def column(index, kind, pattern=None):
    return {"index": index, "type": kind, "format": pattern}


def sheets_of(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


@pytest.fixture
def run(rowferry, tmp_path):
    def running(reader, writer, status=0, **setting):
        content = [{"reader": reader, "writer": writer, "transformer": []}]
        job = {"core": {"container": {"job": {"id": 1}}}, "job": {"content": content}}
        job["job"]["setting"] = {"speed": {"byte": 0, "record": 1024, "channel": 4}, **setting}
        (tmp_path / "job.json").write_text(json.dumps(job))
        return rowferry("run", "job.json", status=status).stderr

    return running


@pytest.fixture
def through_csv(run, tmp_path):
    def converting(text, reading=None, writing=None, **setting):
        (tmp_path / "in.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        reader = csv("reader", "in.csv", **(reading or {}))
        said = run(reader, csv("writer", "out.csv", **(writing or {})), **setting)
        if setting.get("status"):
            assert not (tmp_path / "out.csv").exists()
            return said
        return (tmp_path / "out.csv").read_bytes().decode("latin-1")

    return converting


class TestTheCasesOfGoEtl:
    DAY = dt.datetime(2022, 1, 1, tzinfo=dt.UTC)

    @pytest.mark.parametrize(
        ("record", "both", "writing", "reading", "cells"),
        [
            ([DAY, "abc"], {}, {}, {}, [("2022-01-01", "abc")]),
            ([DAY, None], {"nullFormat": "\\N"}, {}, {}, [("2022-01-01", "\\N")]),
            ([None, "abc"], {"nullFormat": "\\N"}, {}, {}, [("\\N", "abc")]),
            (
                [None, "abc"],
                {"nullFormat": "\\N"},
                {"hasHeader": True},
                {"startRow": 2},
                [("a", "b"), ("\\N", "abc")],
            ),
        ],
    )
    def test_a_record_comes_back(self, run, tmp_path, record, both, writing, reading, cells):
        schema = pa.schema({"a": pa.timestamp("us", "UTC"), "b": pa.string()})
        pq.write_table(pa.table([[each] for each in record], schema=schema), tmp_path / "in")
        both = {**both, "column": [column("A", "time", "yyyy-MM-dd")]}
        run(
            plugin("parquetreader", path="in"), xlsx("writer", "a.xlsx", "where", **both, **writing)
        )
        assert sheets_of(tmp_path / "a.xlsx") == {"where": cells}
        run(xlsx("reader", "a.xlsx", "where", **both, **reading), plugin("parquetwriter", path="b"))
        assert pq.read_table(tmp_path / "b").to_pylist() == [{"0": record[0], "1": record[1]}]

    def test_sheets_fill_in_turn_until_none_is_left(self, run, tmp_path):
        (tmp_path / "in.csv").write_text("1,a\n2,b\n")
        run(csv("reader", "in.csv"), xlsx("writer", "a.xlsx", "x", "y", sheetRow=1))
        assert sheets_of(tmp_path / "a.xlsx") == {"x": [("1", "a")], "y": [("2", "b")]}
        said = run(csv("reader", "in.csv"), xlsx("writer", "b.xlsx", "x", sheetRow=1), status=1)
        assert "line 2" in said and "are full" in said
        assert not (tmp_path / "b.xlsx").exists()


class TestWorkbooks:
    def test_sheets_rows_and_gaps(self, run, tmp_path):
        rows = [["title"], [None, "b"], [], ["a", None, "c"], ["d"]]
        save_rows(tmp_path / "in.xlsx", rows, Two=[["title"], ["e"]], Unread=[[1], [2]])
        reader = xlsx("reader", "in.xlsx", "two", "SHEET1", STARTROW=2)
        run(reader, csv("writer", "out.csv", nullFormat="-", hasHeader=True))
        assert (tmp_path / "out.csv").read_text() == "0\ne\n-,b\na,-,c\nd\n"

    def test_cells_are_read_as_go_etl_shows_them(self, run, tmp_path):
        with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
            sheet = book.add_worksheet("s")
            sheet.write_row(0, 0, [True, 123456789012345, 0.1 + 0.2, 1 / 3, 0.00001])
            sheet.write(0, 5, 1234.5, book.add_format({"num_format": "#,##0.00"}))
            for place in (6, 7):
                sheet.write(0, place, dt.date(2024, 1, 31), book.add_format({"num_format": 14}))
            sheet.write_formula(0, 8, "=1+1", None, 7)
        reader = xlsx("reader", "in.xlsx", "s", column=[column("H", "time", "yyyy/MM/dd")])
        run(reader, csv("writer", "out.csv", delimiter=";"))
        assert (tmp_path / "out.csv").read_text() == (
            "TRUE;123456789012345;0.3;0.333333333333333;0.00001;1,234.50;01-31-24;2024/01/31;7\n"
        )

    def test_the_header_is_on_each_sheet_and_text_stays_text(self, run, tmp_path):
        (tmp_path / "in.csv").write_text("=1+1\n007\n")
        layout = {"sheetRow": 2, "hasHeader": True, "header": ["h"]}
        run(csv("reader", "in.csv"), xlsx("writer", "a.xlsx", "x", "y", "z", **layout))
        assert sheets_of(tmp_path / "a.xlsx") == {"x": [("h",), ("=1+1",)], "y": [("h",), ("007",)]}
        assert openpyxl.load_workbook(tmp_path / "a.xlsx")["x"]["A2"].data_type == "s"

    def test_no_records_give_an_empty_sheet(self, run, tmp_path):
        (tmp_path / "in.csv").touch()
        run(csv("reader", "in.csv"), xlsx("writer", "a.xlsx", "x", hasHeader=True))
        assert not any(map(any, sheets_of(tmp_path / "a.xlsx")["x"]))


class TestTypes:
    @pytest.mark.parametrize(
        ("kind", "good", "value", "bad"),
        [
            ("bool", "T", True, "yes"),
            ("boolean", "0", False, "2"),
            ("bigInt", "-12", -12, "1.5"),
            ("decimal", "1.5e2", Decimal(150), "1 000"),
        ],
    )
    def test_they_are_enforced(self, run, tmp_path, kind, good, value, bad):
        reader = xlsx("reader", "in.xlsx", "Sheet1", column=[column("B", kind)])
        writer = plugin("parquetwriter", path=["out.parquet"], header=["x", "y"])
        save_rows(tmp_path / "in.xlsx", [["a", good], ["b"]])
        run(reader, writer)
        assert pq.read_table(tmp_path / "out.parquet")["y"].to_pylist() == [value, None]
        save_rows(tmp_path / "in.xlsx", [["a", good], ["b", bad]])
        assert f'cell B2: "{bad}" is not' in run(reader, csv("writer", "out.csv"), status=1)

    @pytest.mark.parametrize(
        ("text", "reading", "writing", "written"),
        [
            ("31.1.69", "d.M.yy", "YYYY-MM-dd", "1969-01-31"),
            ("Jan 5 2024", "MMM d xxxx", "EEEE d MMMM", "Friday 5 January"),
            ("20240105T0304", "yyyyMMddTHHmm", "h:mm a 'o''clock' H", "3:04 AM o'clock 03"),
            ("03:04:05", "HH:mm:ss.SSS", "HH:mm:ss.SSS", "03:04:05"),
            ("03:04:05.120", "HH:mm:ss.SSS", "HH:mm:ss.SSS", "03:04:05.12"),
            ("2024-01-05 03 +0530", "yyyy-MM-dd HH Z", "HH ZZ", "03 +05:30"),
            ("2024-01-05 03:04:05", None, "dd/MM/yyyy", "05/01/2024"),
        ],
    )
    def test_joda_patterns(self, through_csv, text, reading, writing, written):
        reader = {"column": [column("1", "time", reading)]} if reading else {}
        writer = {"column": [column("1", "time", writing)]}
        assert through_csv(text, reader, writer) == f"{written}\n"

    def test_with_another_null_marker_an_empty_time_is_wrong(self, through_csv):
        reading = {"column": [column("2", "time", "yyyy-MM-dd")], "nullFormat": "\\N"}
        assert "is not a time" in through_csv("a,\n", reading, status=1)
        assert through_csv(',"\\N"\n', reading, {"nullFormat": "null"}) == ",null\n"


class TestCsv:
    def test_comments_blank_lines_and_quotes(self, through_csv):
        text = '\ufeff# it"s\r\n\r\nh;h\r\n"a;""b""\n# c"; d\n;\n'
        reading = {"delimiter": ";", "comment": "#", "startRow": 2}
        assert through_csv(text, reading) == '"a;""b""\n# c"," d"\n,\n'

    @pytest.mark.parametrize(
        ("text", "cause"),
        [
            (b"a,b\nc\n", "line 2: the record has 1 field, but the first has 2"),
            (b'a"b\n', "a quote stands in a field"),
            (b'"a"b\n', "text follows the closing quote"),
            (b'a\n"b\nc\n', "line 2: a quote is never closed"),
            (b"\xff\xff\n", "is not UTF-8"),
        ],
    )
    def test_what_go_refuses(self, through_csv, text, cause):
        assert cause in through_csv(text, status=1)

    def test_gbk(self, through_csv):
        gbk = {"encoding": "gbk"}
        assert "a character that GBK lacks" in through_csv("😀\n", writing=gbk, status=1)
        assert through_csv("中,文\n", writing=gbk).encode("latin-1") == "中,文\n".encode("gbk")
        assert through_csv("中\n".encode("gbk"), gbk).encode("latin-1") == "中\n".encode()

    def test_compression(self, through_csv, tmp_path):
        text = "a,b\n" * 300_000
        packed = through_csv(text, writing={"compress": "gz"}).encode("latin-1")
        assert gzip.decompress(packed) == text.encode()
        packed = through_csv(packed, {"compress": "gz"}, {"compress": "zip"}).encode("latin-1")
        assert zipfile.ZipFile(tmp_path / "out.csv").read("out.csv") == text.encode()
        assert through_csv(packed, {"compress": "zip"}) == text


class TestLimits:
    DIRTY = "1\nx\n3\ny\n"
    NUMBERS = {"column": [column("1", "bigInt")]}

    @pytest.mark.parametrize(
        ("tight", "enough"),
        [({"record": 1}, {"record": 2}), ({"percentage": 0.49}, {"percentage": 0.5})],
    )
    def test_error_limit(self, through_csv, tight, enough):
        assert "errorLimit" in through_csv(self.DIRTY, self.NUMBERS, errorLimit=tight, status=1)
        assert through_csv(self.DIRTY, self.NUMBERS, errorLimit=enough) == "1\n3\n"

    def test_dirty_records_are_named_and_counted_over_all_files(self, run, tmp_path):
        for name in "ab":
            (tmp_path / name).write_text(self.DIRTY)
        ends = (csv("reader", "a", "b", **self.NUMBERS), csv("writer", "c", "d"))
        assert "the first 1 of 2 files" in run(*ends, errorLimit={"record": 3}, status=1)
        assert [(tmp_path / name).exists() for name in "cd"] == [True, False]
        said = run(*ends, errorLimit={"record": 4})
        assert "left out b, line 4" in said and "wrote 4 rows" in said and "4 dirty" in said

    def test_between_connectors(self, run, tmp_path):
        (tmp_path / "in").write_text('{"n":"1"}\n{"n":"x"}\n')
        reader = plugin("jsonlreader", path="in", options={"type": ["n=int64"]})
        writer = plugin("xlswriter", path="out.xls", options={"out-sheet": "S"})
        assert "is not a number" in run(reader, writer, status=1)
        run(reader, writer, errorLimit={"record": 1})
        run(plugin("xlsreader", path="out.xls"), csv("writer", "out.csv", hasHeader=True))
        assert (tmp_path / "out.csv").read_text() == "n\n1\n"

    def test_speed_holds_a_record_back_and_never_drops_it(self, through_csv):
        start = time.monotonic()
        assert through_csv("x" * 1600, speed={"byte": 1000}) == "x" * 1600 + "\n"
        assert time.monotonic() - start >= 0.6


@pytest.mark.parametrize(
    ("reader", "writer", "cause"),
    [
        (
            plugin("mysqlreader", password="hush"),
            csv("writer", "o"),
            '"mysqlreader", a plugin that',
        ),
        (csv("reader", "a", "a"), csv("writer", "o"), "has 1 file, but the reader has 2"),
        (csv("reader", "a"), csv("writer", "./a"), "reads and writes this file"),
        (csv("reader", "a", startRow="2"), csv("writer", "o"), "startRow must be a whole number"),
        (csv("reader", "a", column=[column("1", "bigint")]), csv("writer", "o"), '"bigInt"?'),
        (csv("reader", "a", column=[column("1", "time")]), csv("writer", "o"), "needs a format"),
        (csv("reader", "a"), xlsx("writer", "o"), "sheets must name a sheet"),
        (csv("reader", "a"), xlsx("writer", "o", "s", sheetRow=-1), "sheetRow must be from 1"),
        (csv("reader", "a", options={"limit": 1}), csv("writer", "o"), "has no meaning"),
    ],
)
def test_a_wrong_job_changes_nothing(run, tmp_path, reader, writer, cause):
    (tmp_path / "a").write_text("1\n")
    said = run(reader, writer, status=2)
    assert cause in said and "hush" not in said
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "job.json"]


def test_broken_json_is_not_quoted(rowferry):
    said = rowferry("run", "-", stdin=b'{\n"password": hush}', status=2).stderr
    assert "line 2" in said and "hush" not in said


@pytest.mark.slow
@pytest.mark.parametrize("store", ["hbase", "es"])
def test_stores_are_plugins(run, places, tmp_path, store):
    name, url = {"es": "elasticsearch"}.get(store, store), places.new(store)
    (tmp_path / "a").write_text("1,x\n")
    (tmp_path / "b").write_text("2,y\n")
    options = {"key": "id"} | (
        {"out-family": "f", "out-create-table": True} if store != "es" else {}
    )
    run(
        csv("reader", "a", "b"),
        plugin(f"{name}writer", url=url, header=["id", "v"], options=options),
    )
    run(plugin(f"{name}reader", url=url), csv("writer", "out.csv"))
    assert sorted((tmp_path / "out.csv").read_text().split()) == ["1,x", "2,y"]


class TestBetweenConnectors:
    @pytest.fixture(autouse=True)
    def _source(self, tmp_path):
        (tmp_path / "in").mkdir()
        for name in "ab":
            pq.write_table(pa.table({"n": [1], "s": [name]}), tmp_path / f"in/{name}.parquet")

    @pytest.mark.parametrize(
        ("source", "destination"),
        [("in/*.parquet", "in/a.parquet"), ("in", "./in/a.parquet"), ("in/a.parquet", "in/")],
    )
    def test_no_source_is_replaced(self, run, tmp_path, source, destination):
        reader = plugin("parquetreader", path=source)
        assert "reads and writes" in run(reader, plugin("parquetwriter", path=destination), 2)
        assert pq.read_table(tmp_path / "in/a.parquet").to_pylist() == [{"n": 1, "s": "a"}]

    def test_a_header_renames(self, run, tmp_path):
        reader = plugin("parquetreader", path="in/a.parquet")
        run(reader, plugin("parquetwriter", path="o.parquet", header=["x", "y"]))
        assert pq.read_table(tmp_path / "o.parquet").to_pylist() == [{"x": 1, "y": "a"}]
        assert "1 name" in run(reader, plugin("parquetwriter", path="o.parquet", header=["x"]), 2)

    def test_a_misspelt_setting_is_named(self, run):
        ends = plugin("parquetreader", path="in"), plugin("jsonlwriter", path="o.jsonl")
        said = run(*ends, errorLimt={}, speed={"bytes": 1})
        assert "job.setting.errorLimt has no effect" in said
        assert 'job.setting.speed.bytes has no effect; did you mean "byte"?' in said

    @pytest.mark.parametrize("name", ["o.xls", "o.XLSM"])
    def test_xlsx_does_not_hide_behind_another_name(self, run, tmp_path, name):
        assert "writes xlsx" in run(
            plugin("parquetreader", path="in"), xlsx("writer", name, "S"), 2
        )
        assert not (tmp_path / name).exists()

    def test_a_report(self, run, rowferry, tmp_path):
        run(plugin("parquetreader", path="in"), plugin("jsonlwriter", path="o.jsonl"))
        rowferry("run", "job.json", "--report", "r.json")
        report = json.loads((tmp_path / "r.json").read_text())
        assert (report["command"], report["succeeded"], report["rows_written"]) == ("run", True, 2)
        (tmp_path / "job.json").write_text("{")
        rowferry("run", "job.json", "--report", "r.json", status=2)
        assert not json.loads((tmp_path / "r.json").read_text())["succeeded"]
