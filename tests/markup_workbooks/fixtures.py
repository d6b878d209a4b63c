"""Spells workbooks as their specifications do, without any of rowferry's code."""

import json
import zipfile

OPEN_DOCUMENT = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for prefix, name in [
        *((name, name) for name in ("office", "table", "text", "style", "meta")),
        ("number", "datastyle"),
        ("draw", "drawing"),
    ]
) + (
    ' xmlns:dc="http://purl.org/dc/elements/1.1/"'
    ' xmlns:calcext="urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"'
)
MEDIA_TYPE = "application/vnd.oasis.opendocument.spreadsheet"


def write_ods(path, body, styles="", meta="", prolog=""):
    """A package, or one document if the name ends in .fods."""

    def document(root, content):
        start = f'<?xml version="1.0" encoding="UTF-8"?>\n{prolog}<office:{root} {OPEN_DOCUMENT}>'
        return f"{start}{content}</office:{root}>"

    meta = f"<office:meta>{meta}</office:meta>"
    content = (
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:spreadsheet>{body}</office:spreadsheet></office:body>"
    )
    if path.suffix == ".fods":
        path.write_text(document("document", meta + content), encoding="utf-8")
        return path
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("mimetype", MEDIA_TYPE, zipfile.ZIP_STORED)
        package.writestr("content.xml", document("document-content", content))
        package.writestr("meta.xml", document("document-meta", meta))
    return path


def table(*rows, name="S", attributes=""):
    return f'<table:table table:name="{name}" {attributes}>{"".join(rows)}</table:table>'


def row(*values, attributes=""):
    """Takes numbers, texts and the XML of cells."""
    cells = (value if str(value).startswith("<table:") else cell(value) for value in values)
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def cell(value=None, attributes="", content=""):
    if isinstance(value, str):
        attributes += ' office:value-type="string"'
    elif value is not None:
        attributes += f' office:value-type="float" office:value="{value}"'
    if value is not None:
        content += f"<text:p>{value}</text:p>"
    return f"<table:table-cell {attributes}>{content}</table:table-cell>"


def typed(kind, value, shown="", attributes=""):
    name = f"{kind}-value" if kind in ("date", "time", "boolean") else "value"
    attributes += f' office:value-type="{kind}" office:{name}="{value}"'
    return cell(None, attributes, shown and f"<text:p>{shown}</text:p>")


def cells_of(rowferry, path, *options):
    """By address, which has the sheet's name in front for all sheets but the first."""
    found = [json.loads(line) for line in rowferry("cells", path, *options).stdout.splitlines()]
    return {
        ("" if one["sheet"] == found[0]["sheet"] else f"{one['sheet']}!") + one["address"]: one
        for one in found
    }


def facts_of(rowferry, path, fact, *options):
    found = cells_of(rowferry, path, *options)
    return {address: one[fact] for address, one in found.items() if one.get(fact) is not None}


def inspected(rowferry, path):
    return json.loads(rowferry("inspect", path, "--json").stdout)
