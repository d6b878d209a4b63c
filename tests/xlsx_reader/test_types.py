"""A column's type comes from all of its cells."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pytest

from tests.support.xlsx import column_of, parts, save_rows


def words(*values):
    return [f' t="inlineStr"><is><t>{value}</t></is>' for value in values]


def numbers(*values, style=0):
    return [f' s="{style}"><v>{value}</v>' for value in values]


@pytest.mark.parametrize("gap", [1, 2000, 60_000])
def test_t1_a_late_first_value(rowferry, tmp_path, gap):
    rows = [["id", "x"], *([n] for n in range(gap)), [gap, "hello"]]
    table = rowferry.read(save_rows(tmp_path / "a.xlsx", rows))
    assert table["x"].to_pylist() == [None] * gap + ["hello"]


def test_t2_late_text_widens_or_stops_at_its_cell(rowferry, book):
    path = book(parts(column_of(*numbers(*range(2000)), *words("A-17"))))
    table, said = rowferry.read_with_messages(path)
    assert table["x"].to_pylist() == [*map(str, range(2000)), "A-17"]
    assert "read as text" in said and "A2002" in said
    error = rowferry("copy", path, "out.parquet", "--type", "x=int64", status=1).stderr
    assert all(part in error for part in ("book.xlsx", '"Data"', "A2002", '"A-17"', "remedy"))


def test_t3_t7_text_stays_text(read):
    values = ["00123", "04567", "NA", "null", "true", "2024-01-31"]
    assert read(parts(column_of(*words(*values)))) == {"x": values}


def test_null_values_apply_when_given(read):
    made = parts(column_of(*words("NA"), *numbers(5, -999)))
    assert read(made, "--null-value", "NA", "--null-value", "-999") == {"x": [None, 5, None]}


def test_t4_padded_numbers_are_pointed_out(rowferry, book):
    path = book(parts(column_of(*numbers(123, style=1)), formats=["0000000"]))
    table, said = rowferry.read_with_messages(path)
    assert table["x"].to_pylist() == [123] and "--keep-leading-zeros" in said
    assert rowferry.read(path, "--display-text")["x"].to_pylist() == ["0000123"]


def test_t5_text_has_the_stored_digits(read):
    made = parts(column_of(*numbers(84.789, style=1)), formats=["0.00"])
    assert read(made, "--type", "x=string") == {"x": ["84.789"]}
    assert read(made, "--display-text") == {"x": ["84.79"]}


@pytest.mark.parametrize(
    ("name", "kind"),
    [("string", str), ("decimal(20,0)", Decimal), ("float64", float), ("int64", int)],
)
def test_t6_all_fifteen_digits(read, name, kind):
    made = parts(column_of(*numbers(403578123456789)))
    assert read(made, "--type", f"x={name}") == {"x": [kind("403578123456789")]}


@pytest.mark.parametrize(
    ("code", "value"),
    [('0.00" days"', 2.5), ('#,##0,," M"', 12500000), ("0.00;[Red]0.00", -5), ("0\\d", 3)],
)
def test_t8_letters_in_literals_make_no_date(read, code, value):
    assert read(parts(column_of(*numbers(value, style=1)), formats=[code])) == {"x": [value]}


@pytest.mark.parametrize("built_in", [14, 27, 31, 36, 50, 55, 58])
def test_t9_built_in_date_formats(read, built_in):
    made = parts(column_of(*numbers(45292, style=1)), formats=[built_in])
    assert read(made) == {"x": [dt.date(2024, 1, 1)]}


def test_t10_rounding_carries_into_minutes(read):
    made = parts(column_of(*numbers(0.001388773, style=1)), formats=["hh:mm:ss"])
    assert read(made) == {"x": [dt.time(0, 1, 59, 990000)]}
    assert read(made, "--display-text") == {"x": ["00:02:00"]}


@pytest.mark.parametrize(
    ("code", "stored", "type", "values"),
    [
        ("General", [1, 2], pa.int64(), [1, 2]),
        ("General", [1, 2.5, "1E-3"], pa.float64(), [1, 2.5, 0.001]),
        ("General", ["1E+20"], pa.float64(), [1e20]),
        (
            "d/m/yy",
            [1, 59, 61],
            pa.date32(),
            [dt.date(1900, *d) for d in [(1, 1), (2, 28), (3, 1)]],
        ),
        ("d/m/yy", [45292.5], pa.timestamp("us"), [dt.datetime(2024, 1, 1, 12)]),
        ("h:mm", [0.75], pa.time64("us"), [dt.time(18)]),
        ("[h]:mm", [1.5], pa.duration("us"), [dt.timedelta(hours=36)]),
    ],
)
def test_inferred_types(rowferry, book, code, stored, type, values):
    table = rowferry.read(book(parts(column_of(*numbers(*stored, style=1)), formats=[code])))
    assert (table["x"].type, table["x"].to_pylist()) == (type, values)


def test_booleans(read):
    assert read(parts(column_of(' t="b"><v>1</v>', ' t="b"><v>0</v>'))) == {"x": [True, False]}


def test_a_decimal_takes_the_digits_that_excel_shows(read):
    made = parts(column_of(*numbers("74.650000000000006", "0.30000000000000004")))
    assert read(made, "--type", "x=decimal(9,2)") == {"x": [Decimal("74.65"), Decimal("0.30")]}


@pytest.mark.parametrize(
    ("value", "type"), [(1.5, "int64"), (1.234, "decimal(9,2)"), (300, "int8")]
)
def test_a_declared_type_never_rounds(rowferry, book, value, type):
    path = book(parts(column_of(*numbers(value))))
    assert "A2" in rowferry("copy", path, "out.csv", "--type", f"x={type}", status=1).stderr


def test_error_cells(rowferry, book):
    path = book(parts(column_of(*numbers(1), ' t="e"><v>#N/A</v>')))
    table, said = rowferry.read_with_messages(path)
    assert table["x"].to_pylist() == [1, None]
    assert "error cells" in said and "A3" in said
    assert rowferry.read(path, "--error-cells", "text")["x"].to_pylist() == ["1", "#N/A"]
    error = rowferry("copy", path, "out.csv", "--error-cells", "fail", status=1).stderr
    assert "#N/A" in error and "A3" in error
