"""Whatever makes data wider than its input must stay within --memory plus the program's own share.

Each input is small on the disk and several times the cap once it is expanded.
"""

import gzip
import json
import sqlite3
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import xlsx

PROGRAM_MIB = 100
LONG = "long text " * 2000
LONG_NAME = "a_long_name_" * 3
slow = pytest.mark.slow


def write_arrow(path, table, **options):
    start = pa.ipc.new_file if path.suffix == ".arrow" else pa.ipc.new_stream
    with start(path, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as file:
        file.write_table(table)


def codes(rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [LONG])


def write_sheet(path, rows, after="", **parts):
    made = xlsx.parts("".join(rows), **parts)
    made[xlsx.SHEET] = made[xlsx.SHEET].replace("</sheetData>", "</sheetData>" + after)
    xlsx.pack(path, made)


def header(*names):
    return xlsx.row(1, *(xlsx.text(f"{chr(65 + n)}1", name) for n, name in enumerate(names)))


# Each of these writes an input of about `rows` times LONG once it is expanded.


def coded_arrow(path, rows):
    write_arrow(path, pa.table({"id": range(rows), "text": codes(rows)}))


def runs_arrow(path, rows):
    runs = pa.RunEndEncodedArray.from_arrays(pa.array([rows], pa.int32()), [LONG])
    write_arrow(path, pa.table({"id": range(rows), "text": runs}))


def one_batch_arrow(path, rows, **options):
    write_arrow(path, pa.table({f"c{n}": np.zeros(rows * 250) for n in range(10)}), **options)


def lz4_batch_arrow(path, rows):
    one_batch_arrow(path, rows, compression="lz4")


def zstd_batch_arrows(path, rows):
    one_batch_arrow(path, rows, compression="zstd")


def list_views_arrow(path, rows):
    offsets, sizes = np.arange(rows, dtype=np.int32) * 2500, np.full(rows, 2500, np.int32)
    views = pa.ListViewArray.from_arrays(offsets, sizes, np.zeros(rows * 2500))
    write_arrow(path, pa.table({"items": views}))


def coded_parquet(path, rows):
    pq.write_table(pa.table({"id": range(rows), "text": codes(rows)}), path, store_schema=False)


def categories_parquet(path, rows):
    pq.write_table(pa.table({"id": range(rows), "text": codes(rows)}), path)


def long_after_short_parquet(path, rows):
    texts = pa.chunked_array([["a"] * 100_000, [f"{n}{LONG}" for n in range(rows)]])
    pq.write_table(pa.table({"text": texts}), path, write_batch_size=8)


def random_values(rows):
    return pa.array(np.random.default_rng(0).random(rows * 5))


def wide_parquet(path, rows, values=None, **options):
    values = random_values(rows) if values is None else values
    table = pa.table({f"c{n}": values for n in range(500)})
    pq.write_table(table, path, use_dictionary=False, **options)


def wide_split_parquet(path, rows):
    wide_parquet(path, rows, use_byte_stream_split=True)


def wide_lists_parquet(path, rows):
    offsets = np.arange(rows + 1, dtype=np.int32) * 5
    wide_parquet(path, rows, pa.ListArray.from_arrays(offsets, random_values(rows)))


def wide_struct_parquet(path, rows):
    members = pa.StructArray.from_arrays([random_values(rows)] * 500, list(map(str, range(500))))
    pq.write_table(pa.table({"all": members}), path)


def flags_parquet(path, rows):
    flags = pa.array(np.zeros(rows * 5, bool))
    pq.write_table(pa.table({f"{LONG_NAME}{n}": flags for n in range(100)}), path)


def lists_parquet(path, rows):
    offsets = np.arange(rows + 1, dtype=np.int32) * 2500
    lists = pa.ListArray.from_arrays(offsets, np.zeros(offsets[-1], np.int64))
    pq.write_table(pa.table({"id": range(rows), "items": lists}), path)


def drifting_keys_jsonl(path, rows):
    events = ([{f"k{(n + m) % 300}": 1} for m in range(20)] for n in range(rows // 2))
    path.write_text("".join(json.dumps({"events": each}) + "\n" for each in events))


def sparse_jsonl(path, rows):
    path.write_text("".join(f'{{"k{n % 500}": 1}}\n' for n in range(rows * 5)))


def short_rows_csv(path, rows):
    names = ",".join(f"c{n}" for n in range(500))
    path.write_text(f"{names}\n{','.join('1' * 500)}\n" + "1,1\n" * (rows * 5))


def packed_csv_gz(path, rows):
    path.write_bytes(gzip.compress(b"text\n" + f"{LONG}\n".encode() * rows, compresslevel=1))


def gaps_csv(path, rows):
    path.write_text(f"id,text\n0,{LONG}\n" + "".join(f"{n},\n" for n in range(1, rows)))


def ids_csv(path, rows):
    path.write_text("id\n" + "".join(f"{n}\n" for n in range(rows)))


def shared_text_xlsx(path, rows):
    body = (xlsx.row(n, f'<c r="A{n}" t="s"><v>0</v></c>') for n in range(2, rows + 2))
    write_sheet(path, [header("text"), *body], strings=[f"<t>{LONG}</t>"])


def merged_xlsx(path, rows):
    body = [xlsx.row(2, xlsx.number("A2", 2), xlsx.text("B2", LONG))]
    body += (xlsx.row(n, xlsx.number(f"A{n}", n)) for n in range(3, rows + 2))
    merges = f'<mergeCells><mergeCell ref="B2:B{rows + 1}"/></mergeCells>'
    write_sheet(path, [header("id", "text"), *body], after=merges)


def formatted_xlsx(path, rows):
    body = (xlsx.row(n, '<c s="1"><v>1</v></c>' * 10) for n in range(2, rows * 2))
    write_sheet(path, [header(*"abcdefghij"), *body], formats=[f'0" {"x" * 1000}"'])


def sparse_xlsx(path, rows):
    names = xlsx.row(1, *(f'<c t="inlineStr"><is><t>c{n}</t></is></c>' for n in range(2000)))
    first = xlsx.row(2, "<c><v>1</v></c>" * 2000)
    write_sheet(path, [names, first, *(xlsx.row(n, "<c><v>1</v></c>") for n in range(3, rows))])


def view_sqlite(path, rows):
    with closing(sqlite3.connect(path)) as database:
        database.execute(
            "CREATE VIEW t AS "
            f"WITH n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n LIMIT {rows}) "
            f"SELECT id, '{LONG}' AS text FROM n"
        )


def case(make, *arguments, marks=slow):
    words = [word[:24] for word in arguments]
    return pytest.param(make, arguments, id=" ".join([make.__name__, *words]), marks=marks)


def copy(make, output, *options, **keywords):
    return case(make, "copy", "IN", output, *options, **keywords)


SOURCES = [
    coded_arrow,
    one_batch_arrow,
    lz4_batch_arrow,
    zstd_batch_arrows,
    coded_parquet,
    categories_parquet,
    long_after_short_parquet,
    wide_parquet,
    wide_split_parquet,
    wide_lists_parquet,
    wide_struct_parquet,
    lists_parquet,
    drifting_keys_jsonl,
    sparse_jsonl,
    short_rows_csv,
    packed_csv_gz,
    shared_text_xlsx,
    sparse_xlsx,
]
SINKS = ["csv", "csv.gz", "jsonl", "arrow", "xlsx", "ods", "sqlite"]
QUICK = {"marks": ()}

CASES = [
    *(copy(make, "out.parquet") for make in SOURCES),
    *(
        copy(coded_parquet, f"out.{sink}", *["--out-table=t"] * (sink == "sqlite"))
        for sink in SINKS
    ),
    copy(view_sqlite, "out.parquet", "--table=t"),
    copy(coded_arrow, "out.csv"),
    copy(runs_arrow, "out.jsonl"),
    copy(list_views_arrow, "out.arrow"),
    copy(wide_parquet, "out/", "--to=parquet", "--partition-by=part", "--add-column=part=c0<0.5"),
    copy(categories_parquet, "out.csv"),
    copy(shared_text_xlsx, "out.csv"),
    copy(flags_parquet, "out.jsonl"),
    copy(coded_parquet, "out.json", "--to=hbdump", "--key=id", "--out-family=f"),
    copy(coded_parquet, "out/", "--to=parquet", "--partition-by=part", "--add-column=part=id%50"),
    copy(coded_arrow, "out.parquet", "--type=text=string", **QUICK),
    copy(coded_arrow, "out.parquet", "--sort=id:desc"),
    copy(coded_parquet, "out.parquet", "--sort=id:desc"),
    copy(coded_parquet, "out.parquet", "--verify", **QUICK),
    copy(shared_text_xlsx, "out.parquet", "--where=text != 'x'"),
    copy(shared_text_xlsx, "out.parquet", "--add-column=loud=upper(text)"),
    copy(shared_text_xlsx, "out.parquet", "--cells"),
    copy(flags_parquet, "out.parquet", "--type=*=string"),
    copy(flags_parquet, "out.parquet", f"--unpivot-except={LONG_NAME}0"),
    copy(lists_parquet, "out.parquet", "--explode=items"),
    copy(gaps_csv, "out.parquet", "--fill-down=text", **QUICK),
    copy(ids_csv, "out.parquet", f"--add-column=text='{LONG}'", **QUICK),
    copy(ids_csv, "out.xlsx", '--out-formula=text=REPT("x",20000)&[@id]'),
    copy(merged_xlsx, "out.parquet", "--fill-merged"),
    copy(formatted_xlsx, "out.parquet", "--display-text"),
    case(wide_parquet, "head", "IN", "-n1"),
    case(coded_arrow, "profile", "IN"),
    case(coded_arrow, "diff", "IN", "IN", "--key=id", **QUICK),
    case(
        coded_arrow, "diff", "IN", "IN", "--b-option=add-column=id=-id", "--differences=out.parquet"
    ),
    case(wide_parquet, "diff", "IN", "IN"),
]


def peak_mib(rowferry, make, arguments, memory_mib, rows):
    name = "in." + make.__name__.rpartition("_")[2].replace("gz", "csv.gz")
    make(rowferry.folder / name, rows)
    words = (name if word == "IN" else word for word in arguments)
    done, peak = rowferry.measure(*words, f"--memory={memory_mib}MiB")
    for file in rowferry.folder.glob("*.*"):
        file.unlink()
    # What cannot stream may refuse, if it names the memory that it needs.
    may_fail = "--differences=out.parquet" in arguments or "pass --memory" in done.stderr
    assert done.status == 0 or (done.status == 1 and may_fail), done.stderr
    return peak


@pytest.mark.parametrize(("make", "arguments"), CASES)
def test_a_small_budget_holds(rowferry, make, arguments):
    assert peak_mib(rowferry, make, arguments, 32, rows=10_000) < 32 + PROGRAM_MIB


@slow
@pytest.mark.parametrize(
    ("make", "arguments"),
    [
        *(
            copy(make, "out.parquet")
            for make in SOURCES
            if make not in (short_rows_csv, packed_csv_gz)
        ),
        copy(merged_xlsx, "out.parquet", "--fill-merged"),
        copy(formatted_xlsx, "out.parquet", "--display-text"),
        case(wide_parquet, "head", "IN", "-n1"),
        case(wide_parquet, "diff", "IN", "IN"),
    ],
)
def test_the_default_budget_holds(rowferry, make, arguments):
    assert peak_mib(rowferry, make, arguments, 512, rows=40_000) < 512 + PROGRAM_MIB


@slow
@pytest.mark.parametrize("extension", ["csv", "jsonl"])
def test_many_files_with_very_long_rows(rowferry, tmp_path, extension):
    long = "x" * (7 << 20)
    row = f"id,text\n1,{long}\n" if extension == "csv" else f'{{"id": 1, "text": "{long}"}}\n'
    (tmp_path / "in").mkdir()
    for number in range(36):
        (tmp_path / f"in/{number}.{extension}").write_text(row)
    assert rowferry.peak_mib("inspect", "in", "--memory=64MiB", "--threads=24") < 64 + PROGRAM_MIB
    assert rowferry.peak_mib("copy", "in", "out.parquet", "--memory=64MiB") < 64 + PROGRAM_MIB


@slow
def test_many_threads_do_not_each_hold_a_very_long_row(rowferry, tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(12):
        (tmp_path / f"in/{number}.csv").write_text(f"id,text\n1,{'x' * (56 << 20)}\n")
    assert rowferry.peak_mib("copy", "in", "out.parquet", "--threads=32") < 512 + PROGRAM_MIB
