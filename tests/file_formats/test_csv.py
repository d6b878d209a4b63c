import csv
import datetime as dt
import io
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

CLEAN = "id,city,amount,day\n1,Zürich,1234.5,2024-12-31\n2,Lyon,-0.25,2024-01-02\n"
COLUMNS = {
    "id": [1, 2],
    "city": ["Zürich", "Lyon"],
    "amount": [1234.5, -0.25],
    "day": [dt.date(2024, 12, 31), dt.date(2024, 1, 2)],
}
GERMAN = "id;city;amount;day\n1;Zürich;1.234,50;31.12.2024\n2;Lyon;-0,25;02.01.2024\n"


@pytest.fixture
def read(rowferry, tmp_path):
    def run(content, *options, name="in.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        table, said = rowferry.read_with_messages(name, *options)
        run.said = said
        return table.to_pydict()

    return run


@pytest.mark.parametrize("name", ["in.csv", "in.xls"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n2", "\n\n,,,\n2") + "\n\n",
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Orders of 2024\n\n" + CLEAN,
        "Orders of 2024,,,\n,,,\n" + CLEAN,
        CLEAN.replace("2024-12-31", "12/31/2024").replace("2024-01-02", "1/2/2024"),
        CLEAN.replace("1234.5", '"1,234.50"'),
        GERMAN,
    ],
)
def test_a_table_as_people_save_it(read, content, name):
    assert read(content, name=name) == COLUMNS


def test_a_row_of_delimiters_is_skipped_unless_kept(read):
    assert read("a,b\n1,2\n,\n3,4\n")["a"] == [1, 3] and "--keep-empty-rows" in read.said
    assert read("a,b\n1,2\n,\n3,4\n", "--keep-empty-rows")["a"] == [1, None, 3]


def test_another_encoding_is_named_and_then_read(rowferry, read, tmp_path):
    content = CLEAN.encode("cp1252")
    assert read(content, "--encoding", "windows-1252") == COLUMNS
    error = rowferry("copy", "in.csv", "out.parquet", status=1).stderr
    assert "--encoding" in error and "line 2" in error


def test_an_ambiguous_date_is_never_guessed(read):
    assert read("id,d\n1,03/04/2024\n")["d"] == ["03/04/2024"]
    assert "--date-order" in read.said
    assert read("id,d\n1,03/04/2024\n", "--date-order", "dmy")["d"] == [dt.date(2024, 4, 3)]
    assert read("id,d\n1,03/04/2024\n", "--locale", "en-US")["d"] == [dt.date(2024, 3, 4)]


def test_an_ambiguous_number_is_never_guessed(read):
    assert read("id;x\n1;1,234\n")["x"] == ["1,234"]
    assert "--decimal-mark" in read.said
    assert read("id;x\n1;1,234\n", "--decimal-mark", "comma")["x"] == [1.234]
    assert read("id;x\n1;1,234\n", "--decimal-mark", "point")["x"] == [1234]


@pytest.mark.parametrize("value", ["00123", "123456789012345678901234567890", "NA"])
def test_what_a_number_would_change_stays_text(read, value):
    assert read(f"x\n{value}\n7\n") == {"x": [value, "7"]}


def test_a_late_value_decides_the_type(read):
    assert read("x\n" + "1\n" * 400_000 + "1.5\n")["x"][-2:] == [1.0, 1.5]


@pytest.mark.parametrize(
    ("text", "options", "value"),
    [
        ("1 234,56", ["--locale", "fr-FR", "--type", "x=decimal(9,2)"], Decimal("1234.56")),
        ("1’234.5", ["--locale", "de-CH", "--type", "x=float64"], 1234.5),
        ("0." + "1" * 60, ["--type", "x=decimal(70,60)"], Decimal("0." + "1" * 60)),
        ("31 Dez. 24", ["--locale", "de", "--date-format", "dd MMM yy"], dt.date(2024, 12, 31)),
        (
            "20241231 7:05 PM",
            ["--date-format", "x=yyyyMMdd h:mm a", "--type", "x=timestamp"],
            dt.datetime(2024, 12, 31, 19, 5),
        ),
    ],
)
def test_text_by_locale_or_pattern(read, text, options, value):
    assert read(f"id;x\n1;{text}\n", *options)["x"] == [value]


@pytest.mark.parametrize(
    ("content", "says"), [("a,b\n1,2\n3,4,5\n", "outside"), ('a,b\n1,2\n3,"4\n', "quote")]
)
def test_a_malformed_row_is_named(rowferry, tmp_path, content, says):
    (tmp_path / "in.csv").write_text(content)
    error = rowferry("copy", "in.csv", "out.parquet", status=1).stderr
    assert says in error and "line 3" in error


def test_output_is_exact_and_formulas_are_mentioned_once(rowferry, tmp_path):
    values = ["=1+1", "@x", "-5", 'a,"b"\r\nc', " padded "]
    pq.write_table(pa.table({"id": range(5), "x": values}), tmp_path / "in.parquet")

    def written(*options):
        outcome = rowferry("copy", "in.parquet", "-", "--to", "csv", *options)
        rows = csv.DictReader(io.StringIO(outcome.text, newline=""))
        return [row["x"] for row in rows], outcome.stderr

    exact, said = written()
    assert exact == values and said.count("--out-defuse-formulas") == 1
    assert written("--out-defuse-formulas")[0] == ["'=1+1", "'@x", *values[2:]]


@pytest.mark.parametrize(
    ("text", "value", "reading"),
    [
        ('x,tags\n1.250,"1,2"\n', 1.25, "a fraction"),
        ("x;n\n1.250;1\n", 1.25, "a fraction"),
        ("x;price\n1.250;2,5\n", 1250, "1234"),
    ],
)
def test_a_point_that_may_group_thousands_is_pointed_out(rowferry, tmp_path, text, value, reading):
    (tmp_path / "a.csv").write_text(text)
    table, said = rowferry.read_with_messages("a.csv", "--quiet")
    assert table["x"].to_pylist() == [value]
    assert f"1.234 is read as {reading}" in said
    assert 'column "x"' in said
    assert "1.234" not in rowferry.read_with_messages("a.csv", "--decimal-mark=point")[1]
