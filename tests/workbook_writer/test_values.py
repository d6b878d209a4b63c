import json
import random
import re
import struct
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pytest

from tests.workbook_writer import readers, samples


def stored_numbers(path):
    return re.findall(r"<v>(.*?)</v>", readers.part(path))


def test_openpyxl_and_xlrd_find_every_type_and_edge_value(rowferry, source, book):
    rowferry("copy", source(samples.table()), book)
    samples.assert_columns(readers.rows(book), samples.expected())


def test_calamine_finds_every_type_and_edge_value(rowferry, source, book):
    rowferry("copy", source(samples.table()), book)
    samples.assert_columns(readers.with_calamine(book)["Sheet1"], samples.expected())


@pytest.mark.parametrize(
    ("values", "warning"),
    [
        ([1, 568883383628111872, 1405202108700589], "more than Excel's 15 digits"),
        ([1.0, float("nan"), float("-inf")], "NaN or infinite"),
        ([date(1900, 1, 1), date(1899, 12, 31), date(1500, 1, 1)], "before 1900"),
        (pa.array([0, -1, 2**62], pa.duration("s")), "negative or overlong"),
        (pa.array([0, 2**62, -(2**63)], pa.timestamp("s")), "after 9999"),
        (pa.array([1000, 1001, 1], pa.timestamp("us")), "finer than a millisecond"),
    ],
)
def test_what_a_cell_cannot_hold_is_counted_and_placed(rowferry, source, values, warning):
    said = rowferry("copy", source({"v": values}), "out.xlsx", "--quiet").stderr
    assert re.search(rf'{warning}.*: 2 \(at .*row 2.*"v".*row 3', said)


def test_counts_are_exact_across_blocks(rowferry, source):
    said = rowferry("copy", source({"v": np.full(70_000, np.nan)}), "out.xlsx").stderr
    assert "written as text: 70,000 (first at" in said


def test_values_that_fit_give_no_warning(rowferry, source, book):
    columns = {"a": [10**15 - 1], "b": [date(1900, 1, 1)], "c": [time(1, 2, 3, 4000)]}
    assert rowferry("copy", source(columns), book, "--quiet").stderr == ""


def test_serials_skip_the_leap_day_that_1900_did_not_have(rowferry, source, tmp_path):
    days = [date(1900, 1, 1), date(1900, 2, 28), date(1900, 3, 1)]
    noons = [datetime.combine(day, time(12)) for day in days]
    rowferry("copy", source({"day": days, "noon": noons}), "out.xlsx")
    assert stored_numbers(tmp_path / "out.xlsx") == ["1", "1.5", "59", "59.5", "61", "61.5"]


def test_zero_keeps_its_sign(rowferry, source, book):
    rowferry("copy", source({"x": [0.0, -0.0]}), book)
    zeros = readers.with_calamine(book)["Sheet1"][1:]
    assert [repr(float(x)) for (x,) in zeros] == ["0.0", "-0.0"]


def test_microseconds_are_stored(rowferry, source, tmp_path):
    rowferry("copy", source({"t": [datetime(2024, 1, 1, 0, 0, 1, 123457)]}), "out.xlsx")
    (serial,) = stored_numbers(tmp_path / "out.xlsx")
    assert round((Decimal(float(serial)) - 45292) * 86_400_000_000) == 1_123_457


def test_instants_are_shown_in_the_time_zone_of_the_run(rowferry, source, book):
    instants = [datetime(2024, month, 1, 12, tzinfo=UTC) for month in (1, 7)]
    columns = {"instant": instants, "wall": [moment.replace(tzinfo=None) for moment in instants]}
    rowferry("copy", source(columns), book, "--timezone", "Europe/Berlin", env={"TZ": "Asia/Tokyo"})
    assert [[cell.hour for cell in row] for row in readers.rows(book)[1:]] == [[13, 12], [14, 12]]


def test_doubles_are_stored_in_their_shortest_exact_digits(rowferry, source, tmp_path):
    seeded = random.Random(4)
    values = [
        float(f"{seeded.randrange(-(10**digits), 10**digits)}e{exponent}")
        for digits in range(1, 18)
        for exponent in range(-22, 6)
        for _ in range(40)
    ]
    values += [
        np.nextafter(10.0**n, toward) for n in range(-5, 18) for toward in (0, 10.0**n, 1e99)
    ]
    values += [float(2**n + step) for n in range(54) for step in (-1, 0, 1)]
    values += [x for (x,) in struct.iter_unpack("d", seeded.randbytes(80_000)) if np.isfinite(x)]
    rowferry("copy", source({"x": values}), "out.xlsx")
    stored = stored_numbers(tmp_path / "out.xlsx")
    assert [float(text) for text in stored] == values
    small = [(text, float(x)) for text, x in zip(stored, values, strict=True) if abs(x) < 1e15]
    assert [(text, x) for text, x in small if Decimal(text) != Decimal(repr(x))] == []


def test_any_text_reads_back(rowferry, source, book):
    seeded = random.Random(5)
    awkward = [*"&<>\"'_x \t\n\r\x00\x14é東😀\ufffe\uffff\ufffd", "_x0041", "_x005F_", "x000D_"]
    texts = [""]
    for length in [*range(50)] * 40:
        plain = ["a"] * length
        at = seeded.randint(0, length)
        texts.append(
            "".join(plain[:at] + seeded.choices(awkward, k=seeded.randint(1, 3)) + plain[at:])
        )
    texts += ["&" * 30_000, "\x01" * 30_000, "😀" * 5000, "é" * 9000 + "東"]
    rowferry("copy", source({"t": texts}), book)
    assert [text for (text,) in readers.rows(book)[1:]] == texts


def test_control_characters_are_escaped_as_the_standard_says(rowferry, source, tmp_path):
    rowferry("copy", source({"t": ["a\x14b", "_x000D_"]}), "out.xlsx")
    assert re.findall("<t>(.*?)</t>", readers.part(tmp_path / "out.xlsx")) == [
        "t",
        "a_x0014_b",
        "_x005F_x000D_",
    ]


def test_text_is_never_a_formula_or_an_error(rowferry, source, tmp_path):
    rowferry("copy", source({"=A2": ["=1+1", "#N/A"]}), "out.xlsx")
    assert [
        cell.data_type for cell in openpyxl.load_workbook(tmp_path / "out.xlsx").active["A"]
    ] == ["s"] * 3


@pytest.mark.parametrize(
    "value", ["x" * 32768, "😀" * 16384, b"x" * 24576, ["x" * 32767]], ids=type
)
def test_too_long_a_text_names_its_place_and_leaves_no_file(rowferry, source, book, value):
    said = rowferry("copy", source({"id": [1, 2], "note": [None, value]}), book, status=1).stderr
    assert re.search(r'row 2.*"note".*32,767', said)
    assert "--out-truncate-text" in said
    assert [path.name for path in book.parent.iterdir()] == ["in.arrow"]


def test_text_is_cut_on_request_between_characters(rowferry, source, book):
    path = source({"t": ["x" * 40_000, "😀" * 20_000, "short"]})
    said = rowferry("copy", path, book, "--out-truncate-text").stderr
    assert readers.rows(book)[1:] == [["x" * 32767], ["😀" * 16383], ["short"]]
    assert "cut to 32,767 characters: 2" in said


def test_rejected_rows_leave_no_gap(rowferry, source, book, tmp_path):
    bad = {0, 1, 15_000, 29_999}
    notes = ["x" * 32768 if i in bad else str(i) for i in range(30_000)]
    rowferry("copy", source({"id": range(30_000), "note": notes}), book, "--rejects", "bad.jsonl")
    kept = [[i, str(i)] for i in range(30_000) if i not in bad]
    assert readers.with_calamine(book)["Sheet1"][1:] == kept
    assert len([json.loads(line) for line in (tmp_path / "bad.jsonl").open()]) == len(bad)


def test_a_character_split_between_two_values_is_refused(rowferry, source, book):
    halves = pa.array([b"fine", b"a\xc3", b"\xa9b"]).view(pa.string())
    said = rowferry("copy", source({"t": halves}), book, status=1).stderr
    assert "utf" in said.lower()
    assert not book.exists()


def test_run_end_encoded_numbers_stay_numbers(rowferry, source, book):
    runs = pa.RunEndEncodedArray.from_arrays([2, 3, 5], [1.5, None, 7])
    rowferry("copy", source({"v": runs}, batch_rows=2), book)
    assert readers.rows(book) == [["v"], [1.5], [1.5], [None], [7], [7]]
