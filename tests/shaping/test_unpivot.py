"""--fill-down and --unpivot-except, on every kind of file."""

import csv
import datetime as dt
import json
import sqlite3
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tests.support.xlsx import save_rows

FORMATS = ["xlsx", "csv", "jsonl", "parquet", "arrow"]
UNPIVOT = ["--unpivot-except", "id", "--unpivot-into", "month,amount"]


def write_arrow(table, path):
    with pa.ipc.new_file(path, table.schema) as writer:
        writer.write_table(table)


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".xlsx":
        save_rows(path, rows)
    elif path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    else:
        records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
        if path.suffix == ".jsonl":
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
        else:
            write = pq.write_table if path.suffix == ".parquet" else write_arrow
            write(pa.Table.from_pylist(records), path)


def rows_of(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def rejects_in(path):
    lines = map(json.loads, path.read_text().splitlines())
    return [(line.pop("_rowferry"), line) for line in lines]


@pytest.mark.parametrize("kind", FORMATS)
def test_files_with_unlike_columns_keep_their_order(rowferry, tmp_path, kind):
    save(tmp_path / f"in/a.{kind}", [["id", "Feb", "Mar"], ["a", 1, None], ["b", 2, 3]])
    save(tmp_path / f"in/b.{kind}", [["Jan", "ID", "Feb", "Dec"], [4.5, "c", 5, None]])
    table, messages = rowferry.read_with_messages("in/", *UNPIVOT)
    assert table.schema == pa.schema(
        {"id": pa.string(), "month": pa.string(), "amount": pa.float64()}
    )
    assert rows_of(table) == [
        ("a", "Feb", 1),
        ("b", "Feb", 2),
        ("b", "Mar", 3),
        ("c", "Jan", 4.5),
        ("c", "Feb", 5),
    ]
    assert "warning" not in messages


@pytest.mark.parametrize("kind", FORMATS)
def test_values_of_unlike_types_are_text(rowferry, tmp_path, kind):
    save(tmp_path / f"in.{kind}", [["id", "n", "word", "none"], ["a", 2**53 - 1, "x", ""]])
    table, messages = rowferry.read_with_messages(f"in.{kind}", "--unpivot-except", "id")
    assert table.to_pydict() == {
        "id": ["a", "a"],
        "name": ["n", "word"],
        "value": ["9007199254740991", "x"],
    }
    assert '"value"' in messages


def test_text_keeps_its_spelling(rowferry, tmp_path):
    (tmp_path / "in.csv").write_text("id,price,code\na,1.50,x7\n")
    assert rowferry.read("in.csv", *UNPIVOT)["amount"].to_pylist() == ["1.50", "x7"]


@pytest.mark.parametrize("kind", ["xlsx", "csv", "jsonl"])
def test_a_bad_cell_costs_only_its_own_row(rowferry, tmp_path, kind):
    rows = [["id", "Jan", "Feb", "Mar"], ["a", 1, "n/a", "?"], [None, 4, 5, None]]
    save(tmp_path / f"in.{kind}", rows)
    options = [*UNPIVOT, "--fill-down", "id", "--type", "amount=int64", "--add-column", "k=id||'!'"]
    error = rowferry("copy", f"in.{kind}", "out.parquet", *options, status=1).stderr
    assert 'column "Feb"' in error and (kind != "xlsx" or "cell C2" in error)

    records = ["--rejects", "bad.jsonl", "--report", "report.json", "--verify"]
    rowferry("copy", f"in.{kind}", "out.parquet", *options, *records)
    written = rows_of(pq.read_table(tmp_path / "out.parquet"))
    assert written == [("a", "Jan", 1, "a!"), ("a", "Jan", 4, "a!"), ("a", "Feb", 5, "a!")]
    rejects = rejects_in(tmp_path / "bad.jsonl")
    assert [values for _, values in rejects] == [
        {"id": "a", "month": "Feb", "amount": "n/a", "k": "a!"},
        {"id": "a", "month": "Mar", "amount": "?", "k": "a!"},
    ]
    assert kind != "xlsx" or [note["cell"] for note, _ in rejects] == ["C2", "D2"]
    report = json.loads((tmp_path / "report.json").read_text())
    assert [report[f"rows_{count}"] for count in ("read", "written", "rejected")] == [5, 3, 2]


@pytest.mark.parametrize("types", [[], ["--type", "amount=int64"]], ids=["refused", "unread"])
@pytest.mark.parametrize("lost", ["Jan", "none"])
def test_a_rejected_cell_does_not_excuse_its_neighbour(rowferry, tmp_path, types, lost):
    save(tmp_path / "in.csv", [["id", "Jan", "Feb", "Mar"], ["a", 1, "n/a", 3]])
    amount = "integer" if types else "text"
    with closing(sqlite3.connect(tmp_path / "out.sqlite")) as database:
        database.executescript(f"""
            create table t (id text, month text, amount {amount} check (amount <> 'n/a'));
            create trigger lose after insert on t begin delete from t where month = '{lost}'; end;
        """)
    options = ["--out-table", "t", *UNPIVOT, *types, "--rejects", "bad.jsonl", "--verify"]
    said = rowferry("copy", "in.csv", "out.sqlite", *options, status=int(lost == "Jan")).stderr
    assert ("line 2: --verify found that 1 row did not come back" in said) == (lost == "Jan")


def test_a_refusal_by_the_destination_names_the_cell(rowferry, tmp_path):
    save(tmp_path / "in.xlsx", [["id", "Jan", "Feb"], ["a", "x", "y" * 20_000]])
    options = [*UNPIVOT, "--add-column", "amount=amount || amount"]
    assert "cell C2" in rowferry("copy", "in.xlsx", "out.xlsx", *options, status=1).stderr


def test_a_line_that_cannot_be_split_is_one_reject(rowferry, tmp_path):
    lines = ["id,Jan,Feb", "a,1,2", "b,3,4,5", ",6,7", *["c,8,"] * 9]
    (tmp_path / "in.csv").write_text("\n".join(lines))
    table = rowferry.read("in.csv", *UNPIVOT, "--fill-down", "id", "--rejects", "bad.jsonl")
    assert rows_of(table) == [("a", "Jan", 1), ("a", "Feb", 2), *[("c", "Jan", 8)] * 9]
    rejects = rejects_in(tmp_path / "bad.jsonl")
    assert [(note["line"], row["amount"]) for note, row in rejects] == [(3, None), (4, 6), (4, 7)]
    assert "b,3,4,5" in json.dumps(rejects[0][1]) and "line 3" in rejects[1][0]["reason"]


@pytest.mark.parametrize("kind", ["xlsx", "csv"])
def test_a_column_for_each_row_of_the_header(rowferry, tmp_path, kind):
    rows = [[None, "FY24", None, "FY25"], ["id", "Q3", "Q4", "Q1"], ["a", 1, 2, 3]]
    save(tmp_path / f"in.{kind}", rows)
    options = [f"in.{kind}", "--header-height", "2", "--unpivot-except", "id", "--unpivot-into"]
    assert rows_of(rowferry.read(*options, "year,quarter,n")) == [
        ("a", "FY24", "Q3", 1),
        ("a", "FY24", "Q4", 2),
        ("a", "FY25", "Q1", 3),
    ]
    assert rowferry.read(*options, "when,n")["when"].to_pylist() == [
        "FY24_Q3",
        "FY24_Q4",
        "FY25_Q1",
    ]
    error = rowferry("head", *options, "a,b,c,n", status=1).stderr
    assert f"in.{kind}" in error and "3 rows of the header, which has 2" in error


def test_dates_as_headings(rowferry, tmp_path):
    days = [dt.date(2024, 1, 31), dt.date(2024, 2, 29)]
    save(tmp_path / "in.xlsx", [["id", *days], ["a", 1, 2]])
    table = rowferry.read("in.xlsx", "--header-row", "1", *UNPIVOT, "--type", "month=date")
    assert table["month"].to_pylist() == days
    (tmp_path / "in.csv").write_text("id,31 Jan 24\na,1\n")
    options = ["--type", "month=date", "--date-format", "month=dd MMM yy"]
    assert rowferry.read("in.csv", *UNPIVOT, *options)["month"].to_pylist() == days[:1]


@pytest.mark.parametrize("kind", ["xlsx", "csv", "jsonl", "parquet"])
def test_with_other_options(rowferry, tmp_path, kind):
    rows = [["id", "Jän", "Feb", "Total"], ["a", None, None, "-"], ["b", 1, 2, "3"]]
    save(tmp_path / f"in/year=2024/a.{kind}", rows)
    save(tmp_path / f"in/year=2025/a.{kind}", [["id", "Jan"], ["c", 4]])

    def read(*options):
        return rows_of(rowferry.read("in/", *UNPIVOT, *options))

    skip = ["--skip-columns", "Total"]
    assert read(*skip, "--rename", "Jän=Jan", "--where", "month = 'Jan' and id > 'a'") == [
        ("b", 2024, "Jan", 1),
        ("c", 2025, "Jan", 4),
    ]
    assert read(*skip, "--limit", "1", "--columns", "amount,id") == [(1, "b")]
    assert read("--columns", "Feb,Jan,id", "--sort", "amount:desc") == [
        ("Jan", 4, "c"),
        ("Feb", 2, "b"),
    ]
    looked = rowferry("inspect", "in/", *UNPIVOT, *skip, "--json")
    assert json.loads(looked.text)["rows"] == 3
    (tmp_path / "schema.json").write_text(looked.text)
    assert len(read(*skip, "--schema", "schema.json")) == 3
    assert '"Total" is unpivoted' in rowferry("head", "in/", *UNPIVOT).stderr


@pytest.mark.parametrize("kind", FORMATS)
def test_a_skipped_column_of_totals_may_be_missing(rowferry, tmp_path, kind):
    save(tmp_path / f"in.{kind}", [["id", "Jan"], ["a", 1]])
    table = rowferry.read(f"in.{kind}", *UNPIVOT, "--skip-columns", "Total")
    assert rows_of(table) == [("a", "Jan", 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--unpivot-except", "idd"], 'did you mean "id"'),
        (["--unpivot-except", "id,Jan"], "no column to unpivot"),
        (["--unpivot-into", "a,b"], "needs --unpivot-except"),
        (["--unpivot-except", "id", "--unpivot-into", "id,b"], 'two columns the name "id"'),
        ([*UNPIVOT, "--skip-columns", "Jann"], 'did you mean "Jan"'),
        ([*UNPIVOT, "--type", "Jan=int64"], 'one type, that of "amount"'),
        (["--fill-down", "idd"], 'did you mean "id"'),
    ],
)
def test_wrong_calls(rowferry, tmp_path, options, message):
    save(tmp_path / "in.csv", [["id", "Jan"], ["a", 1]])
    assert message in rowferry("head", "in.csv", *options, status=2).stderr


@pytest.mark.parametrize("kind", FORMATS)
def test_filling_stays_in_its_file(rowferry, tmp_path, kind):
    save(tmp_path / f"in/a.{kind}", [["s", "n"], ["x", 1], [None, 2], [" ", 3], ["y", 4]])
    save(tmp_path / f"in/b.{kind}", [["s", "n"], [None, 5], ["z", 6], [None, 7]])
    table = rowferry.read("in/", "--fill-down", "s", "--where", "n not in (1, 6)")
    assert rows_of(table) == [("x", 2), ("x", 3), ("y", 4), (None, 5), ("z", 7)]


def test_filling_stays_in_its_sheet_and_passes_rejects(rowferry, tmp_path):
    first = [["s", "n"], ["x", 1], ["y", "n/a"], [None, 3]]
    save_rows(tmp_path / "in.xlsx", first, Other=[["s", "n"], [None, 4]])
    options = ["--all-sheets", "--fill-down", "s", "--type", "n=int64", "--rejects", "bad.jsonl"]
    rowferry("copy", "in.xlsx", "out.parquet", *options)
    assert rows_of(pq.read_table(tmp_path / "out.parquet")) == [("x", 1), ("y", 3), (None, 4)]


def test_filling_passes_from_one_row_group_to_the_next(rowferry, tmp_path):
    rows = 2_500_000
    marks = pa.concat_arrays([pa.array([7], pa.int8()), pa.nulls(rows - 1, pa.int8())])
    pq.write_table(pa.table({"s": marks}), tmp_path / "in.parquet", row_group_size=500_000)
    table = rowferry.read("in.parquet", "--fill-down", "s", "--where", "s = 7")
    assert table.num_rows == rows


def test_the_same_bytes_on_any_thread_count(rowferry, tmp_path):
    for name in "abc":
        body = ([f"{name}{i}" if i % 7 == 0 else None, i, None, -i] for i in range(6000))
        save(tmp_path / f"in/{name}.csv", [["id", "x", "y", name], *body])
    for threads in (1, 5):
        options = [*UNPIVOT, "--fill-down", "id", "--add-column", "k=_file", "--threads", threads]
        rowferry("copy", "in/", f"{threads}.parquet", *options)
    assert (tmp_path / "1.parquet").read_bytes() == (tmp_path / "5.parquet").read_bytes()
    assert rows_of(pq.read_table(tmp_path / "5.parquet")) == [
        (f"{name}{i - i % 7}", month, amount, f"in/{name}.csv")
        for name in "abc"
        for i in range(6000)
        for month, amount in (("x", i), (name, -i))
    ]


def test_a_checkpoint_continues_a_shaped_copy(rowferry, tmp_path):
    save(tmp_path / "in/a.csv", [["id", "Jan", "Feb"], ["a", 1, 2]])
    save(tmp_path / "in/b.csv", [["id", "Mar", "Apr"], ["b", "n/a", 4]])
    command = ["copy", "in/", "out/", "--to", "parquet", "--checkpoint", "progress", "--verify"]
    command += [*UNPIVOT, "--type", "amount=int64", "--threads", "1"]
    rowferry(*command, status=1)
    changed = rowferry(*command, "--fill-down", "id", status=None)
    assert changed.status != 0 and "fill-down" in changed.stderr
    rowferry(*command, "--rejects", "bad.jsonl")
    table = pa.concat_tables(map(pq.read_table, tmp_path.glob("out/*.parquet")))
    assert sorted(rows_of(table)) == [("a", "Feb", 2), ("a", "Jan", 1), ("b", "Apr", 4)]


@pytest.mark.parametrize("kind", ["xlsx", "csv"])
def test_a_skipped_total_passes_on_its_section_but_not_its_label(rowferry, tmp_path, kind):
    rows = [["s", "account", "n"]]
    for section, first, second in [("North", 11, 23), ("South", 47, 5)]:
        rows += [[section, "Total", first + second], [None, "a", first], [None, "b", second]]
    save(tmp_path / f"in.{kind}", [*rows, ["Grand total", None, 86], [None, "memo", 1]])
    table = rowferry.read(f"in.{kind}", "--skip-totals", "--fill-down", "s")
    assert table.to_pydict()["s"] == ["North", "North", "South", "South", "South"]
    assert table.to_pydict()["n"] == [11, 23, 47, 5, 1]


@pytest.mark.parametrize("option", ["--skip-hidden-rows", "--skip-struck-rows"])
@pytest.mark.parametrize(
    "types",
    [[], pytest.param(["--type", "s=string", "--type", "n=int64"], marks=pytest.mark.slow)],
    ids=len,
)
def test_a_skipped_row_passes_on_its_section(rowferry, tmp_path, option, types):
    """The skipped rows of the last section fill several blocks, and their text is not shared."""
    skipped = {3, *range(5, 30_000)}
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"constant_memory": True}) as book:
        sheet, struck = book.add_worksheet(), book.add_format({"font_strikeout": True})
        sheet.write_row(0, 0, ["s", "n"])
        for row in range(1, 30_001):
            sheet.set_row(row, options={"hidden": row in skipped})
            section = {1: "North", 3: "South", 5: "West"}.get(row)
            sheet.write_row(row, 0, [section, row], struck if row in skipped else None)
    table = rowferry.read("in.xlsx", option, "--fill-down", "s", *types)
    assert rows_of(table) == [("North", 1), ("North", 2), ("South", 4), ("West", 30_000)]


def test_several_passes_over_a_sheet_that_outgrows_their_cache(rowferry, tmp_path):
    numbers = range(1, 40_000)
    rows = [["Branch", "Cork"], [], ["id", "n"], *([f"r{n}", n] for n in numbers)]
    save(tmp_path / "in.xlsx", [*rows, ["Total", sum(numbers)], [], ["A note"]])
    options = ["--header-with", "id,n", "--stop-at-blank-row", "--skip-totals"]
    options += ["--memory", "16MiB"]
    table = rowferry.read("in.xlsx", *options, "--add-column", "branch=cell('B1')")
    assert rows_of(table) == [(f"r{n}", n, "Cork") for n in numbers]


def test_an_empty_json_file_gives_an_empty_table(rowferry, tmp_path):
    (tmp_path / "in.jsonl").write_text("")
    assert rowferry.read("in.jsonl", *UNPIVOT).to_pydict() == {"id": [], "month": [], "amount": []}


def test_a_group_of_the_header_is_skipped_by_its_name(rowferry, tmp_path):
    rows = [["id", "Jan", None, "Total", None], [None, "plan", "real", "plan", "real"]]
    save(tmp_path / "a.xlsx", [*rows, ["x", 1, 2, 1, 2]])
    unpivot = ["--header-height=2", "--unpivot-except=id", "--unpivot-into=month,kind,amount"]
    assert '"Total" is unpivoted' in rowferry.read_with_messages("a.xlsx", *unpivot)[1]
    found = rowferry.read("a.xlsx", *unpivot, "--skip-columns", "Total")
    assert rows_of(found) == [("x", "Jan", "plan", 1), ("x", "Jan", "real", 2)]


@pytest.mark.parametrize("kind", ["xlsx", "csv"])
def test_a_label_has_one_spelling_in_all_files(rowferry, tmp_path, kind):
    save(tmp_path / f"in/a.{kind}", [["id", "Jan"], ["x", 1]])
    save(tmp_path / f"in/b.{kind}", [["id", "JAN"], ["y", 2]])
    assert rows_of(rowferry.read("in", *UNPIVOT)) == [("x", "Jan", 1), ("y", "Jan", 2)]
