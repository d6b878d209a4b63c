import datetime
import decimal
import math
import signal
import threading
import time
import uuid

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TABLE = pa.table({"id": [1, 2, 3], "name": ["Zoë", None, "007"]})
RECORD = {
    "text": "2024-01-31",
    "whole": 2**62 + 1,
    "real": 1.0,
    "truth": True,
    "money": decimal.Decimal("-12.50"),
    "blob": b"\xff\0",
    "day": datetime.date(1, 1, 1),
    "time": datetime.time(1, 2, 3, 40),
    "clock": datetime.datetime(1969, 12, 31, 23, 59, 59, 500_000),
    "instant": datetime.datetime(2024, 1, 1, tzinfo=datetime.UTC),
    "span": datetime.timedelta(seconds=-1.5),
    "list": [1, None],
    "struct": {"x": "y"},
}


def test_a_table_is_written_and_verified(package, tmp_path):
    report = package.write(TABLE, tmp_path / "a.xlsx", out_sheet="Q3", where="id > 1", verify=True)
    assert (report.rows_read, report.rows_written, report.verified) == (2, 2, True)
    rows = list(openpyxl.load_workbook(tmp_path / "a.xlsx")["Q3"].values)
    assert rows == [("id", "name"), (2, None), (3, "007")]
    with pytest.raises(package.IoError, match="already exists"):
        package.write(TABLE, tmp_path / "a.xlsx")


def test_a_dict_of_tables_becomes_sheets(package, tmp_path):
    sheets = {"Q3.final": TABLE.slice(0, 1), "Zoë": pa.table({"x": [0.5]})}
    assert package.write(sheets, tmp_path / "a.xlsx", verify=True).rows_written == 2
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert {sheet.title: list(sheet.values) for sheet in book} == {
        "Q3.final": [("id", "name"), (1, "Zoë")],
        "Zoë": [("x",), (0.5,)],
    }
    with pytest.raises(package.UsageError, match="no meaning"):
        package.write(sheets, tmp_path / "a.csv")


def test_views_within_other_types_as_polars_gives_them(package, tmp_path):
    words = pa.array(["a word of more than twelve bytes", None, "b"], pa.string_view())
    coded = pa.DictionaryArray.from_arrays(pa.array([0, None, 0], pa.uint32()), words.slice(0, 1))
    columns = {
        "coded": coded,
        "struct": pa.StructArray.from_arrays([words], ["word"]),
        "list": pa.LargeListArray.from_arrays([0, 1, 1, 3], coded),
    }
    for table in (pa.table(columns), pa.table(columns).slice(1)):
        package.write(table, tmp_path / "a.parquet", overwrite=True, verify=True)
        assert pq.read_table(tmp_path / "a.parquet").to_pylist() == table.to_pylist()


def test_a_table_passes_through_without_a_copy(package):
    (chunk,) = package.read(TABLE).to_arrow()["id"].chunks
    assert chunk.buffers()[1].address == TABLE["id"].chunk(0).buffers()[1].address


def test_tables_are_joined_by_name_and_partitioned(package, tmp_path):
    other = pa.table({"extra": [0.5], "id": [1]})
    package.copy([TABLE, other], tmp_path / "t", to="csv", partition_by="id")
    assert (tmp_path / "t/id=1/part-000000.csv").read_text() == "name,extra\nZoë,\n,0.5\n"


def test_a_producer_that_fails_leaves_no_file(package, tmp_path):
    def batches():
        yield from TABLE.to_batches()
        raise KeyError("the producer's own")

    with pytest.raises(package.RowferryError, match="the producer's own") as caught:
        package.write(
            pa.RecordBatchReader.from_batches(TABLE.schema, batches()), tmp_path / "a.csv"
        )
    assert caught.value.output.endswith("a.csv was not created")
    assert list(tmp_path.iterdir()) == []


def test_a_batch_that_is_not_valid_is_refused(package, tmp_path):
    text = pa.array([b"\xff"]).view(pa.string())
    with pytest.raises(package.DataError, match="<table>: a record batch is not valid"):
        package.write(pa.table({"text": text}), tmp_path / "a.csv")


@pytest.mark.parametrize("data", ["a.csv", {"id": [1]}, [(1, 2)], 7, [{"a": object()}]])
def test_what_is_no_table_is_refused(package, tmp_path, data):
    with pytest.raises(TypeError):
        package.write(data, tmp_path / "a.csv")


def test_records_keep_their_types(package, tmp_path):
    package.write([RECORD, {"real": -math.inf}], tmp_path / "a.parquet")
    first, second = pq.read_table(tmp_path / "a.parquet").to_pylist()
    assert first == RECORD
    assert [type(value) for value in first.values()] == [type(value) for value in RECORD.values()]
    assert second == dict.fromkeys(RECORD) | {"real": -math.inf}


def test_no_records_make_an_empty_file(package, tmp_path):
    assert package.write([], tmp_path / "a.jsonl").rows_written == 0
    assert (tmp_path / "a.jsonl").read_text() == ""


def test_rows_have_pythons_types_or_else_text(package):
    assert list(package.read(pa.Table.from_pylist([RECORD]))) == [RECORD]
    pairs = pa.map_(pa.string(), pa.int8())
    unusual = {
        "id": pa.array([uuid.UUID(int=7).bytes], pa.uuid()),
        "map": pa.array([[("a", 1)]], pairs),
        "twice": pa.array([[("a", 1), ("a", 2)]], pairs),
        "fine": pa.array([1], pa.timestamp("ns")),
        "far": pa.array([3_000_000], pa.date32()),
    }
    assert list(package.read(pa.table(unusual))) == [
        {
            "id": uuid.UUID(int=7),
            "map": {"a": 1},
            "twice": [("a", 1), ("a", 2)],
            "fine": "1970-01-01T00:00:00.000000001",
            "far": "10183-09-21",
        }
    ]


def test_cells_both_ways(package, tmp_path):
    values = ["007", 7, 1.5, False, datetime.datetime(2024, 2, 29, 8, 30), datetime.time(8, 30)]
    values.append(datetime.timedelta(hours=30))
    cells = [package.Cell(f"A{row}", value) for row, value in enumerate(values, 1)]
    cells.append(package.Cell("B9", 14, sheet="Other", formula="7*2", comment="why"))
    package.write(cells, tmp_path / "a.xlsx", out_cells=True)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert [row[0] for row in book.active.values] == values
    assert (book["Other"]["B9"].value, book["Other"]["B9"].comment.text) == ("=7*2", "why")

    found = package.cells(tmp_path / "a.xlsx")
    assert [cell.value for cell in found] == [*values, 14]
    assert list(found)[-1] == cells[-1]._replace(type="number", text="14")
    package.write(found, tmp_path / "b.xlsx", out_cells=True)
    assert list(package.cells(tmp_path / "b.xlsx")) == list(found)


def test_diff(package):
    report = package.diff(TABLE, b"id,name\n1,Zoe\n2,\n4,x\n", key="id")
    assert report
    assert (report.rows_equal, report.changes_by_column, report.b.rows_only) == (1, {"name": 1}, 1)
    assert [(each.difference, each.key, each.a, each.b) for each in report.first] == [
        ("changed", {"id": "1"}, {"name": "Zoë"}, {"name": "Zoe"}),
        ("only_in_a", {"id": "3"}, {"name": "007"}, None),
        ("only_in_b", {"id": "4"}, None, {"name": "x"}),
    ]
    assert report.first[0].b_place == "<bytes 2>, line 2"
    assert not package.diff(TABLE, TABLE.slice(1), a_option={"where": "id > 1"})


def endless():
    def batches():
        while True:
            time.sleep(0.01)
            yield from TABLE.to_batches()

    return pa.RecordBatchReader.from_batches(TABLE.schema, batches())


def test_progress_comes_on_the_callers_thread_and_can_stop_the_copy(package, tmp_path):
    calls = []
    package.write(TABLE, tmp_path / "a.csv", progress=lambda *now: calls.append(now))
    assert calls[-1][0] == 3

    def stop(rows, fraction):
        raise LookupError(threading.current_thread().name)

    with pytest.raises(LookupError, match="MainThread"):
        package.write(endless(), tmp_path / "b.csv", progress=stop)
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


@pytest.mark.parametrize("job", ["write", "scan"])
def test_ctrl_c_stops_a_job_that_yields_no_row(package, tmp_path, job):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.2)
    try:
        with pytest.raises(KeyboardInterrupt):
            if job == "write":
                package.write(endless(), tmp_path / "a.csv", where="id < 0")
            else:
                list(package.scan(endless(), where="id < 0"))
    finally:
        signal.signal(signal.SIGALRM, previous)
    assert list(tmp_path.iterdir()) == []
