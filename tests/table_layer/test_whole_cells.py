"""Display text, formulas and comments."""

import json

import pytest
import xlsxwriter

from tests.support.xlsx import column_of, pack, parts, row

# Excel's own output, from its documentation of number formats and ECMA-376 part 1, 18.8.31.
SHOWN = [
    ("General", 0.1 + 0.2, "0.3"),
    ("General", 1.0000000000166668e-05, "0.00001"),
    ("General", 1.2345678e-05, "1.23457E-05"),
    ("General", 1e-20, "1E-20"),
    ("General", 403578123456789, "4.03578E+14"),
    ("####.#", 1234.59, "1234.6"),
    ("#.000", 8.9, "8.900"),
    ("0.00", 1.005, "1.01"),
    ("#,###", 12000, "12,000"),
    ("0.0,,", 12200000, "12.2"),
    ("0%", 0.256, "26%"),
    ("0.00E+00", 12200000, "1.22E+07"),
    ("#0.0E+0", 12200000, "12.2E+6"),
    ("#0.0E+0", 0, "00.0E+0"),
    ("0%E+0", 500, "5%E+2"),
    ("# ? / ?", 5.25, "5 1 / 4"),
    ("# 0/00", 5, "5 0/01"),
    ("# ?/?", 5.25, "5 1/4"),
    ("# ??/??", 1.13, "1 10/77"),
    ("# ?/8", 0.5, "4/8"),
    ('0.00;(0.00);"none"', -5, "(5.00)"),
    ('0.00;(0.00);"none"', 0, "none"),
    ("[<=9999999]###-####;(###) ###-####", 2125551234, "(212) 555-1234"),
    ("[Red]#,##0.00 [$€-407]", 1234.5, "1,234.50 €"),
    (14, 43861, "1/31/2020"),
    ("dddd, mmmm d, yyyy", 43861, "Friday, January 31, 2020"),
    ("[$-407]mmmm", 43861, "Januar"),
    ("h:mm AM/PM", 0.75, "6:00 PM"),
    ("mm:ss.00", 0.001388773, "01:59.99"),
    ("[h]:mm", 1.5, "36:00"),
]


def shown(rowferry, tmp_path, cases, *options):
    cells = (f' s="{n}"><v>{case[1]!r}</v>' for n, case in enumerate(cases, start=1))
    pack(tmp_path / "a.xlsx", parts(column_of(*cells), formats=[case[0] for case in cases]))
    lines = rowferry("cells", "a.xlsx", *options).text.splitlines()[1:]
    return [
        (*case[:2], json.loads(line)["text"].strip())
        for case, line in zip(cases, lines, strict=True)
    ]


def test_number_formats(rowferry, tmp_path):
    assert shown(rowferry, tmp_path, SHOWN) == SHOWN


@pytest.mark.parametrize(
    ("locale", "cases"),
    [
        ("de-DE", [(14, 43861, "31.01.2020"), ("#,##0.00", 1234.5, "1.234,50")]),
        ("en-GB", [(14, 43861, "31/01/2020")]),
        ("fr-FR", [("mmmm", 43861, "janvier")]),
    ],
)
def test_locales(rowferry, tmp_path, locale, cases):
    assert shown(rowferry, tmp_path, cases, "--locale", locale) == cases


def test_a_shared_formula_moves_with_its_cell(rowferry, tmp_path):
    first = "A1+$A1+A$1+SUM('A1 x'!A1:B2)+LOG10(\"A1\")"
    rows = row(1, f'<c r="B1"><f t="shared" si="0" ref="B1:C2">{first}</f><v>1</v></c>')
    rows += row(2, '<c r="C2"><f t="shared" si="0"/><v>1</v></c>')
    lines = rowferry("cells", pack(tmp_path / "a.xlsx", parts(rows))).text.splitlines()
    moved = "B2+$A2+B$1+SUM('A1 x'!B2:C3)+LOG10(\"A1\")"
    assert [json.loads(line)["formula"] for line in lines] == [first, moved]


def test_cells_as_lines_and_as_a_table(rowferry, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("Q3")
        sheet.write_array_formula("A1:A2", "{=C1:C2*2}", value=0)
        sheet.write_comment("B2", "Nothing\nyet")
    lines = [json.loads(line) for line in rowferry("cells", "a.xlsx").text.splitlines()]
    for cells in (lines, rowferry.read("a.xlsx", "--cells").to_pylist()):
        assert [(c["sheet"], c["address"], c.get("formula"), c.get("comment")) for c in cells] == [
            ("Q3", "A1", "C1:C2*2", None),
            ("Q3", "A2", "C1:C2*2", None),
            ("Q3", "B2", None, "Nothing\nyet"),
        ]


@pytest.mark.parametrize("option", ["--keep-leading-zeros", "--display-text", "--skip-totals"])
def test_an_option_for_tables_is_refused(rowferry, save, option):
    assert option in rowferry("head", save([["a"], [1]]), "--cells", option, status=2).stderr
