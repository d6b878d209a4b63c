"""Links, fills, bold type, strike-through and indents, as cells, as columns and as a filter."""

import colorsys
import io
import json
import re
import zipfile
from struct import pack

import openpyxl
import pytest
import xlsxwriter
import xlwt
from openpyxl.styles import Color, GradientFill, PatternFill

from bench.xlsb import record, wide
from tests.binary_workbooks import xlsb
from tests.c_api.library import MemoryFiles, Run
from tests.markup_workbooks.fixtures import write_ods
from tests.table_layer.conftest import save_html
from tests.workbook_writer.test_libreoffice import convert

__all__ = ["convert"]

URL = "https://example.com/invoice?a=1&b=2"
LOOK = ("link", "fill", "bold", "strike", "indent")
ROWS = [
    ["Account", "Amount", "Status"],
    ["Sales", 1200, None],
    ["Fees", 85, "open"],
    ["Void", 31, None],
    ["Rent", 407, None],
]
LOOKS = {
    "A1": {"bold": True},
    "A2": {"link": URL},
    "C2": {"fill": "#00FF00"},
    "A3": {"indent": 2, "link": "#Data!B5"},
    "B3": {"strike": True},
    "C3": {"fill": "#FF0000"},
    "A4": {"strike": True},
    "B4": {"strike": True},
    "A5": {"indent": 1},
}


def cells():
    for row, values in enumerate(ROWS):
        for column, value in enumerate(values):
            yield row, column, value, LOOKS.get(f"{'ABC'[column]}{row + 1}", {})


def by_xlsxwriter(path):
    names = {"bold": "bold", "strike": "font_strikeout", "fill": "bg_color", "indent": "indent"}
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        for row, column, value, look in cells():
            style = book.add_format({names[key]: look[key] for key in look.keys() & names})
            if link := look.get("link"):
                sheet.write_url(row, column, link.replace("#", "internal:"), style, value)
            else:
                sheet.write(row, column, value, style)
        sheet.set_column(1, 1, options={"hidden": True})
        sheet.set_row(4, options={"hidden": True})


def by_xlwt(path):
    """It writes links only as formulas, without results, so those cells keep their plain text."""
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    book.set_colour_RGB(0x21, 0, 255, 0)
    for row, column, value, look in cells():
        style = xlwt.XFStyle()
        style.font.bold, style.font.struck_out = "bold" in look, "strike" in look
        style.alignment.inde = look.get("indent", 0)
        if "fill" in look:
            style.pattern.pattern = 1
            style.pattern.pattern_fore_colour = {"#00FF00": 0x21, "#FF0000": 10}[look["fill"]]
        sheet.write(row, column, value, style)
    sheet.col(1).hidden = sheet.row(4).hidden = True
    book.save(path)


def by_the_xlsb_specification(path):
    fonts, fills, styles, rows, links = b"", b"", b"", b"", b""
    for number, (row, column, value, look) in enumerate(cells()):
        flags, weight = 8 * ("strike" in look), 700 if "bold" in look else 400
        fonts += record(43, pack("<HHH15x", 220, flags, weight) + wide("Arial"))
        # Green is given by its index, and red by its parts.
        colour = b"\3\x0b" + bytes(6) if look.get("fill") == "#00FF00" else b"\5\0\0\0\xff\0\0\xff"
        fills += record(45, pack("<I", "fill" in look) + colour + bytes(56))
        styles += record(47, pack("<5HBB4x", 0, 0, number, number, 0, 0, look.get("indent", 0)))
        if column == 0:
            # The green row has the style of its last cell, which is left out.
            flags = {1: 0x40, 4: 0x10}.get(row, 0)
            rows += record(0, pack("<IIHBBBI", row, number + 2, 300, 0, flags, 0, 0))
        if isinstance(value, int):
            rows += xlsb.number(column, value, number)
        elif value or row != 1:
            rows += xlsb.cell(6 if value else 1, column, wide(value) if value else b"", number)
        if link := look.get("link"):
            target = wide("rId9") + wide("") if link == URL else wide("") + wide(link[1:])
            links += record(494, pack("<4I", row, row, column, column) + target + 2 * wide(""))
    hidden = record(60, pack("<4IH", 1, 1, 2304, 0, 1))
    sheet = record(129) + hidden + record(145) + rows + record(146) + links + record(130)
    relationship = (
        f'<Relationships><Relationship Id="rId9" Type="x/hyperlink" TargetMode="External" '
        f'Target="{URL.replace("&", "&amp;")}"/></Relationships>'
    )
    replaced = {
        "xl/styles.bin": fonts + fills + record(617, bytes(4)) + styles + record(618),
        "xl/worksheets/_rels/sheet1.bin.rels": relationship,
    }
    with zipfile.ZipFile(io.BytesIO(xlsb.book({"Data": sheet}))) as old:
        parts = {name: old.read(name) for name in old.namelist()} | replaced
    with zipfile.ZipFile(path, "w") as new:
        for name, content in parts.items():
            new.writestr(name, content)


def by_the_ods_specification(path):
    styles = '<style:style style:name="struck" style:family="table-cell"><style:text-properties '
    styles += 'style:text-line-through-style="solid"/></style:style>'
    body = '<table:table table:name="Data"><table:table-column/>'
    body += '<table:table-column table:visibility="collapse"/>'
    for number, (row, column, value, look) in enumerate(cells()):
        fill = look.get("fill", "transparent")
        styles += (
            f'<style:style style:name="c{number}" style:family="table-cell" '
            f'style:parent-style-name="{"struck" if "strike" in look else "Default"}">'
            f'<style:table-cell-properties fo:background-color="{fill}"/>'
            f'<style:paragraph-properties fo:margin-left="{0.353 * look.get("indent", 0)}cm"/>'
            f'<style:text-properties fo:font-weight="{"bold" if "bold" in look else "normal"}"/>'
            "</style:style>"
        )
        if column == 0:
            body += f'<table:table-row table:visibility="{"collapse" if row == 4 else "visible"}">'
        body += f'<table:table-cell table:style-name="c{number}"'
        link = look.get("link", "").replace("&", "&amp;").replace("!", ".")
        text = f'<text:a xlink:href="{link}">{value}</text:a>' if link else value
        if isinstance(value, int):
            body += f' office:value-type="float" office:value="{value}"/>'
        elif value:
            body += f' office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
        else:
            body += "/>"
        body += "</table:table-row>" if column == 2 else ""
    write_ods(path, body + "</table:table>", styles)


WRITERS = {
    "xlsx": by_xlsxwriter,
    "xls": by_xlwt,
    "xlsb": by_the_xlsb_specification,
    "ods": by_the_ods_specification,
}
CONVERTED = [pytest.param(f"converted.{to}", marks=pytest.mark.slow) for to in ("xls", "ods")]


@pytest.fixture(scope="module", params=[*WRITERS, *CONVERTED])
def book(request, tmp_path_factory):
    kind = request.param
    path = tmp_path_factory.mktemp("look") / f"book.{kind if kind in WRITERS else 'xlsx'}"
    WRITERS.get(kind, by_xlsxwriter)(path)
    return path if kind in WRITERS else request.getfixturevalue("convert")(path, kind[10:])


def has_links(book):
    return book.suffix != ".xls" or book.parent.name == "converted"


def looks_of(rowferry, path):
    found = map(json.loads, rowferry("cells", path).text.splitlines())
    looks = {cell["address"]: {key: cell[key] for key in LOOK if key in cell} for cell in found}
    return {address: look for address, look in looks.items() if look}


def test_cells_have_their_look(rowferry, book):
    expected = {
        address: {key: look[key] for key in look if key != "link" or has_links(book)}
        for address, look in LOOKS.items()
        if address != "C2"  # It has no value.
    }
    assert looks_of(rowferry, book) == {address: look for address, look in expected.items() if look}
    table = {row["address"]: row for row in rowferry.read(book, "--cells").to_pylist()}
    assert (table["A1"]["bold"], table["B3"]["strike"], table["A3"]["indent"]) == (
        "true",
        "true",
        "2",
    )
    assert [table["C3"][key] for key in LOOK] == [None, "#FF0000", None, None, None]


def test_formatting_as_columns(rowferry, book):
    options = ("--add-link", "account", "--add-colour", "Status,Amount", "--add-indent", "Account")
    assert rowferry.read(book, *options).to_pydict() == {
        **{name: [row[i] for row in ROWS[1:]] for i, name in enumerate(ROWS[0])},
        "Account_link": [URL, "#Data!B5", None, None] if has_links(book) else [None] * 4,
        "Status_colour": ["#00FF00", "#FF0000", None, None],
        "Amount_colour": [None] * 4,
        "Account_indent": [0, 2, 0, 1],
    }


def test_struck_rows_are_skipped_and_counted(rowferry, book):
    table, said = rowferry.read_with_messages(book, "--skip-struck-rows", "--add-indent", "Account")
    assert table["Account"].to_pylist() == ["Sales", "Fees", "Rent"]
    assert table["Account_indent"].to_pylist() == [0, 2, 1]
    assert re.search(r"row 4\b.*leaves out 1 row", said)
    assert re.search(r"row 3\b.*keeps 1 row", said)
    # Only the table's own columns count.
    assert rowferry.read(book, "--skip-struck-rows", "--range", "B:B")[0].to_pylist() == [1200, 407]


def test_inspect_counts_what_is_hidden(rowferry, book):
    (sheet,) = json.loads(rowferry("inspect", book, "--json").text)["sheets"]
    assert (sheet["range"], sheet["rows"], sheet["columns"], sheet["cells"]) == ("A1:C5", 5, 3, 12)
    assert (sheet["hidden_rows"], sheet["hidden_columns"]) == (1, 1)
    assert sheet["hidden_ranges"] == ["5:5", "B:B"]


def test_theme_and_indexed_colours_are_resolved(rowferry, tmp_path):
    def tinted(rgb, tint):
        hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(rgb)))
        light = light * (1 + tint) if tint < 0 else light * (1 - tint) + tint
        return bytes(round(255 * x) for x in colorsys.hls_to_rgb(hue, light, saturation)).hex()

    # The theme is openpyxl's, with another first accent.
    fills = {
        "FFFFFF": PatternFill("solid", fgColor=Color(theme=0)),
        "1F497D": PatternFill("solid", fgColor=Color(theme=3)),
        tinted("156082", 0.6): PatternFill("solid", fgColor=Color(theme=4, tint=0.6)),
        tinted("C0504D", -0.25): PatternFill("solid", fgColor=Color(theme=5, tint=-0.25)),
        tinted("FFFFFF", -0.15): PatternFill("solid", fgColor=Color(theme=0, tint=-0.15)),
        openpyxl.styles.colors.COLOR_INDEX[43][2:]: PatternFill("solid", Color(indexed=43)),
        "123456": GradientFill(stop=("123456", "FFFFFF")),
    }
    book = openpyxl.Workbook()
    book.loaded_theme = openpyxl.writer.theme.theme_xml.replace("4F81BD", "156082").encode()
    for row, fill in enumerate(fills.values(), 1):
        book.active.cell(row, 1, row).fill = fill
    book.save(tmp_path / "a.xlsx")
    found = [look["fill"] for look in looks_of(rowferry, "a.xlsx").values()]
    assert found == [f"#{rgb.upper()}" for rgb in fills]


def test_links_by_formula_and_with_a_place(rowferry, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_formula("A1", '=HYPERLINK("https://example.com/""q""","go")', None, "go")
        sheet.write_formula("A2", '=HYPERLINK("https://example.com/"&A1)', None, "go")
        sheet.write_url("A3", "https://example.com/page#part")
    assert looks_of(rowferry, "a.xlsx") == {
        "A1": {"link": 'https://example.com/"q"'},
        "A3": {"link": "https://example.com/page#part"},
    }


def test_a_long_sheet_below_a_title_in_little_memory(rowferry, tmp_path):
    count = 30_000
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        struck = book.add_format({"font_strikeout": True})
        indents = [book.add_format({"indent": level}) for level in range(3)]
        sheet.write("A1", "Old title", struck)
        sheet.write_row("A3", ["id", "name"])
        for i in range(count):
            sheet.write_row(i + 3, 0, [i, f"n{i}"], struck if i % 7 == 0 else indents[i % 3])
    options = ("--skip-struck-rows", "--add-indent", "name", "--columns", "name_indent,id")
    table, said = rowferry.read_with_messages("a.xlsx", *options, "--memory", "64MiB")
    kept = [i for i in range(count) if i % 7]
    assert table.to_pydict() == {"name_indent": [i % 3 for i in kept], "id": kept}
    assert f"leaves out {count - len(kept):,} rows" in said


def test_a_listing_goes_back_into_a_workbook_and_into_a_template(rowferry, tmp_path):
    by_xlsxwriter(tmp_path / "a.xlsx")
    (tmp_path / "cells.jsonl").write_bytes(rowferry("cells", "a.xlsx").stdout)
    openpyxl.Workbook().save(tmp_path / "template.xlsx")
    template = openpyxl.load_workbook(tmp_path / "template.xlsx")
    template.active.title = "Data"
    template.save(tmp_path / "template.xlsx")
    for name, options in ("new.xlsx", ()), ("filled.xlsx", ("--out-template", "template.xlsx")):
        said = rowferry("copy", "cells.jsonl", name, "--out-cells", *options).stderr
        assert "warning" not in said
        assert list(map(list, openpyxl.load_workbook(tmp_path / name)["Data"].values)) == ROWS
    sheet = openpyxl.load_workbook(tmp_path / "new.xlsx")["Data"]
    assert (sheet["A1"].font.b, sheet["A2"].hyperlink.target) == (True, URL)
    assert sheet["C3"].fill.fgColor.rgb[2:] == "FF0000"


def test_what_cannot_be_known_is_an_error(rowferry, save, tmp_path):
    page = save_html(tmp_path / "a.html", ROWS)
    assert (
        "xlsx, xls, xlsb and ods" in rowferry("head", page, "--skip-struck-rows", status=1).stderr
    )
    said = rowferry("head", save(ROWS), "--add-link", "Acount", status=2).stderr
    assert 'did you mean "Account"' in said


def test_workers_survey_and_read_with_the_same_options(tmp_path):
    content = {}
    for above in 0, 3:
        with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
            sheet = book.add_worksheet()
            sheet.write_row(above, above, ["Account", "Amount"])
            sheet.write_row(above + 1, above, ["Fees", 85], book.add_format({"indent": above}))
            sheet.write_row(above + 2, above, ["Void", 31], book.add_format({"font_strikeout": 1}))
            sheet.write_row(above + 4, above, ["Note", "none"])
        content[f"in/{above}.xlsx"] = (tmp_path / "a.xlsx").read_bytes()
    files = MemoryFiles(content)
    options = {"header_with": "amount", "add_indent": "Account"}
    options |= dict.fromkeys(("stop_at_blank_row", "skip_struck_rows"), "true")
    leader = Run(files, **options)
    leader.survey_with(lambda tasks, _: [Run(files, **options).survey([one]) for one in tasks])
    plan = leader.plan("mem://host/in")
    parts = [Run(files, **options).read_split(plan["plan"], one["split"]) for one in plan["splits"]]
    assert [part.to_pylist() for part in parts] == [
        [{"Account": "Fees", "Amount": 85, "Account_indent": indent}] for indent in (0, 3)
    ]


def test_a_hidden_section_waits_past_a_null_value_and_a_total(rowferry, tmp_path):
    rows = [["s", "n"], ["A", 1204], ["B", 77], ["n/a", 315], ["C", 18], ["Total", 1519], [None, 9]]
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
            sheet.set_row(number, options={"hidden": row[0] in ("B", "C")})
    options = ("--skip-hidden-rows", "--skip-totals", "--null-value", "n/a", "--fill-down", "s")
    assert rowferry.read("a.xlsx", *options).to_pydict() == {"s": list("ABC"), "n": [1204, 315, 9]}


@pytest.mark.parametrize("name", ["a.xlsx", "a.xls"])
def test_an_empty_cell_has_the_fill_of_its_row(rowferry, tmp_path, name):
    rows = [["id", "status"], [1], [2], [3, "open"]]
    if name == "a.xlsx":
        with xlsxwriter.Workbook(tmp_path / name) as book:
            sheet = book.add_worksheet()
            sheet.set_row(1, None, book.add_format({"bg_color": "#FF0000"}))
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    else:
        book = xlwt.Workbook()
        sheet = book.add_sheet("S")
        sheet.row(1).set_style(xlwt.easyxf("pattern: pattern solid, fore_colour red"))
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                sheet.write(number, column, value)
        book.save(tmp_path / name)
    table = rowferry.read(name, "--add-colour", "status")
    assert table["status_colour"].to_pylist() == ["#FF0000", None, None]


def test_leading_zeros_are_kept_and_other_cells_keep_their_types(rowferry, tmp_path):
    book = openpyxl.Workbook()
    rows = [["zip", "amount", "who"], [1067, 2.5, "Ann"], [80331, 1234.125, "Bob"], ["N1", 3, "Cy"]]
    for row in rows:
        book.active.append(row)
    for zip_code, amount, _ in book.active[2:4]:
        zip_code.number_format, amount.number_format = "00000", "#,##0.0"
    book.save(tmp_path / "a.xlsx")
    assert "--keep-leading-zeros keeps them" in rowferry.read_with_messages("a.xlsx")[1]
    assert rowferry.read("a.xlsx", "--keep-leading-zeros").to_pydict() == {
        "zip": ["01067", "80331", "N1"],
        "amount": [2.5, 1234.125, 3],
        "who": ["Ann", "Bob", "Cy"],
    }
