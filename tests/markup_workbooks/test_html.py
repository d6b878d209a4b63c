import base64
import quopri
import re
from datetime import date, timedelta

import pytest

from tests.markup_workbooks.fixtures import cells_of, facts_of, inspected


def table(*rows, attributes=""):
    def cell(value):
        return value if str(value).startswith("<td") else f"<td>{value}</td>"

    lines = "".join(f"<tr>{''.join(map(cell, row))}</tr>\n" for row in rows)
    return f"<table {attributes}>\n{lines}</table>"


@pytest.fixture
def page(tmp_path):
    def save(html, encoding="utf-8"):
        (tmp_path / "export.xls").write_bytes(html.encode(encoding))
        return tmp_path / "export.xls"

    return save


@pytest.mark.parametrize(
    "around",
    [
        "<div>{}</div>",
        "\r\n\ufeff {}",
        "Report<br>{}",
        "<!DOCTYPE html><HTML><head><script>'<table><td>no'</script></head><body><p>Title{}",
        "<style>" + "p {{color: red}} " * 1000 + "</style>{}",
        "<style>" + "p {{margin: 0; color: red;}}\n" * 1000 + "</style>{}",
        "<table><tr><td>{}</td></tr></table>",
    ],
    ids=lambda around: around[:12],
)
def test_a_table_is_found_by_content(rowferry, page, around):
    """R16"""
    path = page(around.format(table(["a", "b"], [1, "x"], [2, "y"])))
    assert rowferry.read(path).to_pydict() == {"a": [1, 2], "b": ["x", "y"]}


def test_tags_need_not_be_closed_or_in_lower_case(rowferry, page):
    html = "<TABLE><THEAD><TH>a<TH><B>b<TBODY><TR><TD><div>1<TD NOWRAP>x</font><TR><TD>2<td>y"
    found, messages = rowferry.read_with_messages(page(html))
    assert found.to_pydict() == {"a": [1, 2], "b": ["x", "y"]}
    assert "cut short" in messages


def test_a_column_is_typed_only_if_all_of_it_can_be(rowferry, page):
    """T2, T3 and numbers and dates as locale text"""
    html = table(
        ["<td colspan=6>Stock on 2024-01-31</td>"],
        ["code", "long", "mixed", "amount", "day", "gap"],
        ["00123", "12345678901234567890", "1.50", "1.234,56", "31.12.2024", "&nbsp;"],
        ["456", "1", "A-17", "7,5", "01.02.2024", "&nbsp;3&nbsp;"],
    )
    assert rowferry.read(page(html)).to_pydict() == {
        "code": ["00123", "456"],
        "long": ["12345678901234567890", "1"],
        "mixed": ["1.50", "A-17"],
        "amount": [1234.56, 7.5],
        "day": [date(2024, 12, 31), date(2024, 2, 1)],
        "gap": [None, 3],
    }


def test_nothing_ambiguous_is_guessed(rowferry, page):
    path = page(table(["day", "n", "owed"], ["03/04/2024", "1.50", "12.5-"]))
    assert rowferry.read(path).to_pylist() == [{"day": "03/04/2024", "n": 1.5, "owed": "12.5-"}]
    found = rowferry.read(path, "--date-order", "dmy", "--type=n=string", "--type=owed=float64")
    assert found.to_pylist() == [{"day": date(2024, 4, 3), "n": "1.50", "owed": -12.5}]


def test_only_the_rows_that_are_read_decide_types(rowferry, page):
    path = page(table(["n"], [1], ["n/a"], [2], ["Total"]))
    found = rowferry.read(path, "--skip-footer", 1, "--null-value", "n/a")
    assert found["n"].to_pylist() == [1, None, 2]
    assert rowferry.read(path, "--range", "A2:A2", "--no-header")["A"].to_pylist() == [1]


def test_what_excel_and_libreoffice_declare(rowferry, page):
    style = r'<style><!-- .t {mso-number-format:"\@";} td.d {mso-number-format:"Short Date"} -->'
    cases = {
        "<td class=t>12</td>": ("text", "12"),
        r"<td style='mso-number-format:\@'>13</td>": ("text", "13"),
        '<td x:str="\'14">14</td>': ("text", "14"),
        '<td x:num="0.125" x:fmla="=1/8">13%</td>': ("number", 0.125),
        '<td class=d x:num="45322">1/31/24</td>': ("datetime", "2024-01-31T00:00:00"),
        '<td x:bool="TRUE">WAHR</td>': ("bool", True),
        '<td x:err="#N/A">#NV</td>': ("error", "#N/A"),
        '<td sdval="45322" sdnum="1033;0;MM/DD/YY">x</td>': ("datetime", "2024-01-31T00:00:00"),
        '<td sdval="0" sdnum="1033;">#DIV/0!</td>': ("error", "#DIV/0!"),
        '<td sdval="0" sdnum="1031;">#NV</td>': ("error", "#NV"),
    }
    found = cells_of(rowferry, page(f"{style}</style>{table(cases)}"), "--quiet")
    assert [(one["type"], one["value"]) for one in found.values()] == list(cases.values())
    assert (found["D1"]["text"], found["D1"]["formula"]) == ("13%", "1/8")


@pytest.mark.parametrize(
    ("code", "form"),
    [("YYYY-MM-DD", "%Y-%m-%d"), ("TT.MM.JJ", "%d.%m.%y"), ("D MMM YYYY", "%d %b %Y")],
)
@pytest.mark.parametrize("epoch", [date(1899, 12, 30), date(1904, 1, 1)], ids=str)
def test_libreoffice_dates_count_from_the_year_that_they_show(rowferry, page, code, form, epoch):
    days = [date(2022, 1, 1) + timedelta(n) for n in range(1500)]
    cells = (f'<td sdval={(day - epoch).days} sdnum="1033;0;{code}">{day:{form}}' for day in days)
    assert rowferry.read(page(table(["d"], *zip(cells))))["d"].to_pylist() == days


def test_rows_need_no_table(rowferry, page):
    found, messages = rowferry.read_with_messages(page("<tr><td>a<td>b</tr><tr><td>1<td>x</tr>"))
    assert found.to_pydict() == {"a": [1], "b": ["x"]}
    assert "warning" not in messages


def test_a_second_table_is_reported_but_a_title_is_not(rowferry, page):
    orders = table(["a", "b", "c"], ["x", "y", "z"])
    assert "several tables" in rowferry.read_with_messages(page(orders * 2))[1]
    assert "warning" not in rowferry.read_with_messages(page(table(["Title"]) + orders))[1]


def test_a_stray_value_is_named_by_its_row_of_the_sheet(rowferry, page):
    assert "row 3" in rowferry.read_with_messages(page(table(["n"], [1], ["n/a"])))[1]


def test_text_is_what_a_browser_shows(rowferry, page):
    cases = {
        " a \n  <b>b</b>c ": "a bc",
        "a<br>\n b<p>c</p>d": "a\nb\nc\nd",
        "&lt;&euro;&#233;&amp;amp; R&D": "<€é&amp; R&D",
        "a<span style='mso-spacerun:yes'>&nbsp; </span>b<!-- no --><style>no</style>": "a  b",
    }
    found = facts_of(rowferry, page(table(*([html] for html in cases))), "value")
    assert list(found.values()) == list(cases.values())


def test_spans_and_hidden_rows(rowferry, page):
    """R11 and R14"""
    path = page(
        "<table><tr><th rowspan=2>Region<th colspan=2>Sales<tr><th>Q1<th>Q2"
        "<tr><td rowspan=99>North<td>1<td>2<tr style='display: none'><td>3<td>4<tr><td>5<td>6"
        "</table>"
    )
    found = rowferry.read(path, "--header-height", 2, "--fill-merged", "--skip-hidden-rows")
    assert found.to_pydict() == {"Region": ["North"] * 2, "Sales_Q1": [1, 5], "Sales_Q2": [2, 6]}


def test_tables_are_stacked_and_each_has_a_name(rowferry, page):
    orders = table(["a", "b", "c"], [1, table([2]), 3], attributes="id=orders")
    path = page(table(["Exported", "today"]) + orders + table(["z"], ["end"]))
    assert [(one["name"], one["range"]) for one in inspected(rowferry, path)["tables"]] == [
        ("Table1", "A1:B1"),
        ("orders", "A3:C4"),
        ("Table3", "A6:A7"),
    ]
    assert rowferry.read(path, "--table", "orders").to_pylist() == [{"a": 1, "b": 2, "c": 3}]


def test_a_table_that_moves_its_neighbours_is_reported(rowferry, page):
    path = page(table(["a", "b"], [table(["x"], ["y"]), "z"]))
    found, messages = rowferry.read_with_messages(path)
    assert found.to_pydict() == {"a": ["x", "y"], "b": [None, "z"]}
    assert "a table inside a cell" in messages


def test_comments(rowferry, page):
    anchor = (
        "<![if !supportAnnotations]><span class=msocomspan1 id='_anchor_1'><a>[1]</a></span>"
        "<![endif]>"
    )
    note = (
        "<![if !supportAnnotations]><div id='_com_1'><![endif]><div><![if !supportAnnotations]>"
        "<a>[1]</a><![endif]><div>Ann:<br>check</div></div></div>"
    )
    path = page(table([f"a{anchor}", "<comment>own</comment>b"]) + note)
    assert facts_of(rowferry, path, "value") == {"A1": "a", "B1": "b"}
    assert facts_of(rowferry, path, "comment") == {"A1": "Ann:\ncheck", "B1": "own"}


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("", "utf-16"),
        ("<meta charset=iso-8859-1>", "cp1252"),
        ('<meta http-equiv=Content-Type content="text/html; charset=windows-1252">', "cp1252"),
        ("<meta charset=utf-16>", "utf-8"),
    ],
)
def test_encodings(rowferry, page, head, encoding):
    assert facts_of(rowferry, page(head + table(["é€"]), encoding), "value") == {"A1": "é€"}


def test_an_undeclared_encoding_needs_the_option(rowferry, page):
    path = page(table(["a"], ["é"]), "cp1252")
    assert "--encoding" in rowferry("copy", path, "out.csv", status=1).stderr
    assert rowferry.read(path, "--encoding", "cp1252").to_pydict() == {"a": ["é"]}


def listing(*sheets):
    each = "".join(
        f'<x:ExcelWorksheet><x:Name>{name}</x:Name><x:WorksheetSource HRef="b_files/{file}"/>'
        "</x:ExcelWorksheet>"
        for name, file in sheets
    )
    return (
        "<html><!--[if gte mso 9]><xml><o:DocumentProperties><o:Author>Ann</o:Author>"
        "</o:DocumentProperties></xml><![endif]--><!--[if gte mso 9]><xml><x:ExcelWorkbook>"
        f"<x:ExcelWorksheets>{each}</x:ExcelWorksheets></x:ExcelWorkbook></xml><![endif]--></html>"
    )


@pytest.mark.parametrize(
    ("coding", "encode"),
    [("quoted-printable", quopri.encodestring), ("base64", base64.encodebytes), ("8bit", bytes)],
)
def test_mhtml_as_excel_and_sap_save_it(rowferry, page, coding, encode):
    count = 12_000
    parts = [
        ("b.htm", "html", listing(("Orders", "sheet001.htm"), ("Rates", "sheet002.htm"))),
        ("b_files/tabstrip.htm", "html", table(["Orders", "Rates"])),
        ("b_files/sheet001.htm", "html", table(["n", "t"], *([n, f"é={n}"] for n in range(count)))),
        ("b_files/sheet002.htm", "html", table(["code"], ["<td class=t>7</td>"])),
        ("b_files/stylesheet.css", "css", r'.t {mso-number-format:"\@"}'),
    ]
    mime = 'MIME-Version: 1.0\nContent-Type: multipart/related;\n\tboundary="--=_Next"\n\n'
    for location, kind, text in parts:
        mime += (
            f"----=_Next\nContent-Location: file:///C:/{location}\n"
            f'Content-Transfer-Encoding: {coding}\nContent-Type: text/{kind}; charset="utf-8"\n\n'
            f"{encode(text.encode()).decode()}\n"
        )
    path = page(f"{mime}----=_Next--\n".replace("\n", "\r\n"))
    facts = inspected(rowferry, path)
    assert [one["name"] for one in facts["sheets"]] == ["Orders", "Rates"]
    assert facts["properties"] == {"creator": "Ann"}
    assert rowferry.read(path).to_pylist() == [{"n": n, "t": f"é={n}"} for n in range(count)]
    assert rowferry.read(path, "--sheet", "Rates").to_pydict() == {"code": ["7"]}


def test_no_other_file_is_opened(rowferry, page, tmp_path):
    (tmp_path / "b_files").mkdir()
    (tmp_path / "b_files/sheet001.htm").write_text(table(["outside"]))
    outcome = rowferry("cells", page(listing(("Orders", "sheet001.htm"))), status=1)
    assert 'not in this file but in "sheet001.htm"' in outcome.stderr


@pytest.mark.parametrize(
    ("html", "message"),
    [
        ("<html><p>Your session has expired</p></html>", "no table"),
        ('<!DOCTYPE html [<!ENTITY e "text">]>' + table(["&e;"]), "entities"),
        ("<meta charset=martian>" + table(["a"]), 'unknown encoding "martian"'),
        ("<table><tr><td>" * 1000, "deep"),
        (table(["<td colspan=1000>x</td>"] * 18), "XFD"),
    ],
    ids=lambda value: value[:12],
)
def test_what_cannot_be_a_sheet_is_refused(rowferry, page, html, message):
    assert message in rowferry("copy", page(html), "out.parquet", status=1).stderr


def test_delimited_text_with_tags_in_it_stays_delimited(rowferry, page):
    html = "<table><tr><td>x</td></tr></table>"
    assert rowferry.read(page(f"n\tbody\n1\t{html}\n")).to_pydict() == {"n": [1], "body": [html]}


@pytest.mark.parametrize("text", ["Joe <joe@example.org>", "<none>", "x <b and c"])
def test_text_that_is_taken_for_a_tag_is_pointed_out(rowferry, page, text):
    path = page(table(["a", "b"], ["<b>x</b><o:p></o:p> < 5", 1], [text, 2], ["z", 3]))
    assert re.search("takes it for a tag: 1 .*A3", rowferry.read_with_messages(path)[1])


def test_other_xml_is_no_table_of_one_column(rowferry, tmp_path):
    (tmp_path / "a.xml").write_text('<?xml version="1.0"?>\n<orders>\n<o id="1"/>\n</orders>\n')
    assert "--from" in rowferry("head", "a.xml", status=1).stderr
