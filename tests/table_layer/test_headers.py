"""Sheets, CSV and HTML find the same header."""

import datetime as dt

import pytest
import xlsxwriter

DAY = dt.date(2024, 1, 31)
NAMES = ["item", "size", "qty", "price"]
RECORDS = [[f"bolt {n}", "M4", n * 7, n + 0.5] for n in range(1, 7)]
COLUMNS = dict(zip(NAMES, map(list, zip(*RECORDS, strict=True)), strict=True))
WORDS = [["Ann", "Lyon", "red"], ["Bob", "Oslo", "blue"], ["Cy", "Rome", "green"]]

TITLES = {
    "as wide as the table": [["Acme Ltd", "Stock list", "North", "Page one"], []],
    "wider than the table": [["Acme", "Stock", "list", "for", "North", DAY], []],
    "wide, with a value and no gap": [["Acme Ltd", "Stock list", "Printed", DAY]],
    "a form": [["Customer", "Acme", "Order", "A-17"], ["Date", DAY, "Terms", 30], []],
    "a form without a gap": [["Customer:", "Acme", "Agent:", "Bob"], ["Region:", "North"]],
    "a bank statement": [["Account", "DE02"], ["Opening", 10.5], ["Closing", 99.5], []],
    "labels above their values": [["Invoice", "Date", "Customer"], [17, DAY, "Acme"], []],
    "a long form": [[f"Setting {chr(65 + n % 26)}", n if n % 2 else "on"] for n in range(70)],
}


@pytest.mark.parametrize("title", TITLES.values(), ids=TITLES)
def test_a_header_below_a_title_or_a_form(read_rows, title):
    found, said = read_rows([*title, NAMES, *RECORDS])
    assert found == COLUMNS
    assert f"{len(title) + 1} is taken as the header" in said and "--header-row" in said


def test_a_header_below_comments(read_rows):
    found, said = read_rows(
        [["# Stock"], ["# Counted by hand", "twice", "in", "May"], NAMES, *RECORDS]
    )
    assert found == COLUMNS and "skipped" in said


def test_a_form_as_narrow_as_its_table(read_rows):
    rows = [["Instrument", "UV-7"], ["Operator", "Ann"], ["Scans", 3], [], ["nm", "absorbance"]]
    found, _ = read_rows([*rows, [400, 0.25], [401, 0.5], [402, 0.75]])
    assert found == {"nm": [400, 401, 402], "absorbance": [0.25, 0.5, 0.75]}


@pytest.mark.parametrize(
    "below",
    [
        [["nut", "M5", "many", "cheap"], *RECORDS],
        [[], ["nut", "M5", "unknown", "unknown"], *RECORDS],
        [*RECORDS, [], ["who", "role", "age", "pay"], ["Ann", "cook", 30, 9.5], ["Bo", "x", 4, 1]],
    ],
    ids=["words for values", "a gap first", "a second table"],
)
def test_a_first_row_of_names_is_not_passed_over(read_rows, below):
    found, _ = read_rows([NAMES, *below])
    assert list(found) == NAMES and len(found["item"]) == len([row for row in below if row])


def test_two_full_rows_of_text_name_both_readings(read_rows):
    found, said = read_rows([["Acme Ltd", "Stock list", "North", "Page one"], NAMES, *RECORDS])
    assert "Acme Ltd" in found
    assert "--header-row 2" in said and "--header-height 2" in said


TALL = [["Account", "Month", None, "YTD"], [None, "Actual", "Budget", "Actual", "Budget"]]
TALL_RECORDS = [["Sales", 1, 2, 3, 4], ["Rent", 5, 6, 7, 8]]
TALL_NAMES = ["Account", "Month_Actual", "Month_Budget", "YTD_Actual", "YTD_Budget"]


@pytest.mark.parametrize(
    ("header", "records"),
    [
        ([NAMES], RECORDS),
        (TALL, TALL_RECORDS),
        ([["Account", 2023, 2024]], [["Sales", 1.5, 7.25], ["Rent", 3.5, 4.75]]),
    ],
    ids=["one row", "two rows", "years"],
)
def test_a_repeated_header_is_left_out_and_counted(read_rows, header, records):
    clean, _ = read_rows([*header, *records * 3])
    found, said = read_rows([*header, *records, *header, *records, [], *header, *records, *header])
    assert found == clean
    assert f"repeat the header skipped: {3 * len(header)}" in said and "warning" not in said


@pytest.mark.parametrize("options", [(), ("--type", "*=int64", "--columns", "id,n")])
def test_a_header_that_is_repeated_far_down(read_rows, options):
    records = [[i, i * 7 % 1000] for i in range(25_000)]
    found, said = read_rows([["id", "n"], *records, ["id", "n"], [-1, 5]], *options)
    assert found["id"] == [*range(25_000), -1] and "repeat the header skipped: 1" in said


def test_a_repeated_header_is_not_filled_down(read_rows):
    header = ["Section", "Account", "Jan"]
    rows = [header, ["Costs", "Rent", 407], [None, "Fees", 85], header, [None, "Tax", 31]]
    assert read_rows(rows, "--fill-down", "Section")[0]["Section"] == ["Costs"] * 3


def test_a_footer_may_repeat_the_header(read_rows):
    assert read_rows([NAMES, *RECORDS, NAMES], "--skip-footer", 1)[0] == COLUMNS


def test_a_record_of_text_that_equals_the_header_stays(read_rows):
    found, said = read_rows([["from", "to"], ["Ann", "Bob"], ["from", "to"], ["Cy", "Di"]])
    assert found["from"] == ["Ann", "from", "Cy"] and "3 repeats the header" in said


@pytest.mark.parametrize("title", [[], [["Acme Ltd"]], [["Acme Ltd"], []]])
def test_a_tall_header_is_known_by_its_gaps_and_repeats(read_rows, title):
    found, said = read_rows([*title, *TALL, *TALL_RECORDS])
    assert list(found) == TALL_NAMES and found["YTD_Budget"] == [4, 8]
    assert "joined into the header" in said


def merged_sheet(path, rows, merges):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for merge in merges:
            sheet.merge_range(merge, "")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return path


MERGED = {
    "under a merged title": (
        [["Acme Ltd"], *TALL, *TALL_RECORDS],
        ["A1:E1", "A2:A3", "B2:C2", "D2:E2"],
        TALL_NAMES,
    ),
    "one group": (
        [["id", "who", "city", "Sales"], [None, None, None, "Q1", "Q2"], [1, "a", "b", 2, 3]],
        ["A1:A2", "B1:B2", "C1:C2", "D1:E1"],
        ["id", "who", "city", "Sales_Q1", "Sales_Q2"],
    ),
    "three rows": (
        [
            ["Report"],
            [],
            ["Area", "Sales"],
            [None, "North", None, "South"],
            [None, "Q1", "Q2", "Q1", "Q2"],
            *TALL_RECORDS,
        ],
        ["A3:A5", "B3:E3", "B4:C4", "D4:E4"],
        ["Area", "Sales_North_Q1", "Sales_North_Q2", "Sales_South_Q1", "Sales_South_Q2"],
    ),
    "years": (
        [[None, 2023, None, 2024], ["Account", "H1", "H2", "H1", "H2"], *TALL_RECORDS],
        ["B1:C1", "D1:E1"],
        ["Account", "2023_H1", "2023_H2", "2024_H1", "2024_H2"],
    ),
    "above text": (
        [["Who", "Likes"], [None, "city", "colour"], *WORDS],
        ["A1:A2", "B1:C1"],
        ["Who", "Likes_city", "Likes_colour"],
    ),
    "a merged name above data": ([["Who", "Likes"], *WORDS], ["B1:C1"], ["Who", "Likes", "C"]),
    "a merged value of a form": ([["Customer", "Acme"], NAMES, *RECORDS], ["B1:D1"], NAMES),
}


@pytest.mark.parametrize(("rows", "merges", "names"), MERGED.values(), ids=MERGED)
def test_merged_cells_tell_the_height(rowferry, tmp_path, rows, merges, names):
    path = merged_sheet(tmp_path / "a.xlsx", rows, merges)
    assert rowferry.read(path).column_names == names


def test_an_option_overrules_the_height(read_rows):
    rows = [*TALL, *TALL_RECORDS]
    assert list(read_rows(rows, "--header-row", 2)[0])[:3] == ["A", "Actual", "Budget"]
    assert len(read_rows(rows, "--header-row", 1)[0]["Account"]) == 3


@pytest.mark.parametrize("mark", ["bold", "frozen", "filter"])
def test_marks_tell_a_header_from_a_title_as_wide(rowferry, tmp_path, mark):
    rows = [["Staff list", "Acme Ltd", "Internal"], [], ["who", "city", "colour"], *WORDS]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        bold = book.add_format({"bold": True})
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row, bold if (mark, number) == ("bold", 2) else None)
        if mark == "frozen":
            sheet.freeze_panes(3, 0)
        if mark == "filter":
            sheet.autofilter("A3:C6")
    assert rowferry.read("a.xlsx").column_names == ["who", "city", "colour"]


def test_th_tells_a_header_from_a_title_as_wide(rowferry, tmp_path):
    title = "<table><tr><td>Staff<td>Acme</table>"
    (tmp_path / "a.html").write_text(
        f"{title}<table><tr><th>who<th>city<tr><td>Ann<td>Lyon</table>"
    )
    assert rowferry.read("a.html").to_pydict() == {"who": ["Ann"], "city": ["Lyon"]}


@pytest.mark.parametrize("units", [["s", "°C"], ["[s]", "[degC]"], [None, "(K)"]])
def test_a_row_of_units_is_pointed_out(read_rows, units):
    rows = [["time", "temp"], units, [0, 20.5], [1, 21.5], [2, 22.5]]
    found, said = read_rows(rows)
    assert len(found["temp"]) == 4 and "looks like units" in said and "--header-height 2" in said
    assert read_rows(rows, "--header-height", 2)[0][f"temp_{units[1]}"] == [20.5, 21.5, 22.5]


@pytest.mark.parametrize(
    "rows",
    [
        [[401.5, 73.25], [403.5, 72.75], [405.5, 71.5]],
        [[1, "Ann", 30], [2, "Bob", 41], [3, "Cy", 28]],
        [[DAY, "rent"], [DAY + dt.timedelta(1), "fuel"]],
        [["Ann", 1990, 1995], ["Bob", 1987, 1999], ["Cy", 2001, 2002]],
        [[1, 2, 3], [4, 5, 6], [7, 8, 9]],
    ],
)
def test_a_first_row_like_the_rest_is_data(read_rows, rows):
    found, said = read_rows(rows)
    assert list(found.values()) == [list(column) for column in zip(*rows, strict=True)]
    assert list(found)[:2] == ["A", "B"] and "--header " in said
    assert len(next(iter(read_rows(rows, "--header")[0].values()))) == len(rows) - 1


def test_data_without_a_header_below_a_title(read_rows):
    found, _ = read_rows([["Run of the third sensor"], [], [1.5, 7.25], [2.5, 8.5], [3.5, 6.25]])
    assert found == {"A": [1.5, 2.5, 3.5], "B": [7.25, 8.5, 6.25]}


@pytest.mark.parametrize(
    "rows",
    [
        [["Region", 2022, 2023], ["North", 1850, 2104], ["South", 2011, 1975]],
        [["Region", 2020], ["North", 5], ["South", 7]],
        [[2019, 2020, 2021], [5, 6, 9], [1, 2, 7]],
        [["Region", DAY, DAY + dt.timedelta(29)], ["North", 5, 6], ["South", 7, 8]],
        [[0, 1, 2], [0.5, 1.25, 0.75], [1.5, 0.25, 2.75]],
        [["sample", 400, 410, 420], ["a", 0.5, 0.25, 0.75], ["b", 0.25, 0.5, 0.125]],
        [[None, 1, 2, 3], ["a", 3, 1, 2], ["b", 2, 2, 1]],
        [["size", "$5", "$10"], ["S", 1, 2], ["M", 3, 4]],
    ],
)
def test_years_dates_and_series_are_a_header(read_rows, rows):
    found, said = read_rows(rows)
    assert list(found) == ["A" if name is None else str(name) for name in rows[0]]
    assert "warning" not in said


@pytest.mark.parametrize(
    "rows",
    [
        [["tier", "10%", "20%"], ["a", "5%", "7%"], ["b", "6%", "8%"]],
        [["who", 1, 2, 3], ["Ann", 3, 1, 2], ["Bob", 2, 2, 1]],
        [["Ann", "ann@example.org"], ["Bob", "bob@example.org"], ["Cy", "cy@example.com"]],
        [["Ann", "red"], ["Bob", "red"], ["Cy", "blue"], ["Di", "red"]],
    ],
)
def test_an_unclear_first_row_stays_the_header_with_a_warning(read_rows, rows):
    found, said = read_rows(rows)
    assert list(found) == [str(name) for name in rows[0]] and "--no-header" in said


@pytest.mark.parametrize("rows", [[NAMES, *RECORDS], [["who", "city", "colour"], *WORDS]])
def test_nothing_is_said_of_a_clean_table(read_rows, rows):
    found, said = read_rows(rows)
    assert list(found) == rows[0] and "warning" not in said and "note" not in said


def test_a_narrow_form_needs_no_gap(read_rows):
    form = [["Model", "M44"], ["Channel", "left"], ["Step", 0.5], ["Points", 3]]
    found, _ = read_rows([*form, ["time", "level"], [0.5, 0.25], [1.5, 0.5], [2.5, 0.75]])
    assert found == {"time": [0.5, 1.5, 2.5], "level": [0.25, 0.5, 0.75]}


def test_a_header_with_units_below_a_form(read_rows):
    rows = [["Logger 7"], ["Site", "North"], [], ["t", "U", "I"], ["seconds", "Volts", "Amps"]]
    found, said = read_rows([*rows, [0, 1.5, 0.25], [1, 1.75, 0.5]])
    assert list(found) == ["t", "U", "I"] and "5 looks like units" in said


def test_a_statement_that_names_only_its_amounts(read_rows):
    rows = [["Acme Inc"], ["Profit and Loss"], [], [None, "Amount"], ["Design", 22.5], ["Ads", 7]]
    assert read_rows(rows)[0] == {"A": ["Design", "Ads"], "Amount": [22.5, 7]}


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ([["Order", "A-17", "Acme"], ["Agent", "Bob", "North"]], [["who", "city", "hue"], *WORDS]),
        ([NAMES, *RECORDS], [["who", "role", "age", "pay"], ["Ann", "cook", 30, 9.5]]),
    ],
)
def test_a_later_row_that_may_be_a_header_is_named(read_rows, above, below):
    found, said = read_rows([*above, [], *below])
    assert list(found) == above[0] and f"--header-row {len(above) + 2} reads from there" in said


def test_quotes_tell_numbers_that_are_names(rowferry, tmp_path):
    (tmp_path / "a.csv").write_text('"10","25"\n12,31\n14,29\n')
    assert rowferry.read("a.csv").to_pydict() == {"10": [12, 14], "25": [31, 29]}


def test_header_with_knows_a_column_by_its_new_name(rowferry, save):
    save([["Sales"], [], ["Client", "n"], ["Ann", 1]], "in/a.xlsx")
    save([["Sales"], ["Customer", "n"], ["Bob", 2]], "in/b.xlsx")
    found = rowferry.read("in", "--header-with", "Customer", "--rename", "Client=Customer")
    assert found.to_pydict() == {"Customer": ["Ann", "Bob"], "n": [1, 2]}
