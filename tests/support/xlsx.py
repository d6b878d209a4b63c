"""Makes workbooks: ordinary ones through XlsxWriter, and odd ones part by part."""

import zipfile

import xlsxwriter

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"
SHEET = "xl/worksheets/sheet1.xml"
STRINGS = "xl/sharedStrings.xml"


def save_rows(path, rows, **more_sheets):
    """A workbook with `rows` in Sheet1. None leaves a cell out."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, sheet_rows in {"Sheet1": rows, **more_sheets}.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(sheet_rows):
                sheet.write_row(number, 0, row)
    return path


def text(address, value):
    return f'<c r="{address}" t="inlineStr"><is><t>{value}</t></is></c>'


def number(address, value, style=0):
    return f'<c r="{address}" s="{style}"><v>{value}</v></c>'


def row(index, *cells):
    return f'<row r="{index}">{"".join(cells)}</row>'


def column_of(*cells):
    """The header x in A1, and below it cells that are given without `<c r=...` and `</c>`."""
    rest = (row(n, f'<c r="A{n}"{cell}</c>') for n, cell in enumerate(cells, start=2))
    return row(1, text("A1", "x")) + "".join(rest)


def _relations(*pairs):
    items = (
        f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for n, (kind, target) in enumerate(pairs)
    )
    return f'<Relationships xmlns="{PACKAGE}">{"".join(items)}</Relationships>'


def _styles(formats):
    codes, styles = "", '<xf numFmtId="0"/>'
    for index, code in enumerate(formats, start=164):
        if isinstance(code, str):
            escaped = code.replace('"', "&quot;").replace("<", "&lt;")
            codes += f'<numFmt numFmtId="{index}" formatCode="{escaped}"/>'
        styles += f'<xf numFmtId="{index if isinstance(code, str) else code}"/>'
    return (
        f'<styleSheet xmlns="{MAIN}"><numFmts>{codes}</numFmts>'
        f"<cellXfs>{styles}</cellXfs></styleSheet>"
    )


def parts(rows, *, strings=None, formats=(), before="", settings=""):
    """The parts of a one-sheet package. Style n has `formats[n - 1]`, a code or a built-in id."""
    related = [("worksheet", "worksheets/sheet1.xml"), ("styles", "styles.xml")]
    made = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": _relations(("officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">{settings}'
        '<sheets><sheet name="Data" sheetId="1" r:id="r0"/></sheets></workbook>',
        "xl/styles.xml": _styles(formats),
        SHEET: f'<worksheet xmlns="{MAIN}">{before}<sheetData>{rows}</sheetData></worksheet>',
    }
    if strings is not None:
        related.append(("sharedStrings", "sharedStrings.xml"))
        items = "".join(f"<si>{item}</si>" for item in strings)
        made[STRINGS] = f'<sst xmlns="{MAIN}">{items}</sst>'
    made["xl/_rels/workbook.xml.rels"] = _relations(*related)
    return made


def pack(path, made, method=zipfile.ZIP_DEFLATED, *, zip64=False):
    with zipfile.ZipFile(path, "w", method, compresslevel=1) as archive:
        for name, content in made.items():
            with archive.open(name, "w", force_zip64=zip64) as part:
                part.write(content.encode() if isinstance(content, str) else content)
    return path
