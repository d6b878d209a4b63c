"""Templates, made by XlsxWriter, and ways to look at their copies."""

import base64
import zipfile

import pyarrow as pa
import xlsxwriter

OLD = [["North", 1, 10], ["South", 2, 20], ["East", 3, 30]]
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)


def report(path, old=OLD, macros=None):
    """The table Sales starts in A3 of Data. It has a calculated column, totals and a footer."""
    last = 3 + len(old)
    picture = path.with_name("pixel.png")
    picture.write_bytes(PIXEL)
    with xlsxwriter.Workbook(path) as book:
        data, summary, notes = map(book.add_worksheet, ["Data", "Summary", "Notes"])
        money = book.add_format({"num_format": "#,##0.00", "bg_color": "#FFFF00"})
        data.write("A1", "Sales report")
        columns = [
            {"header": "Region", "total_string": "Total"},
            {"header": "Count"},
            {"header": "Price", "format": money},
            {
                "header": "Amount",
                "formula": "=Sales[@[Count]]*Sales[@[Price]]",
                "total_function": "sum",
            },
        ]
        settings = {"name": "Sales", "columns": columns, "data": old, "total_row": True}
        data.add_table(f"A3:D{last + 1}", settings)
        data.set_row(3, 22)
        data.write("F4", "beside")
        data.merge_range(f"A{last + 3}:E{last + 3}", "Footer", book.add_format())
        data.write_comment(f"A{last + 3}", "A remark")
        data.data_validation(f"B4:B{last}", {"validate": "integer", "criteria": ">", "value": 0})
        data.conditional_format(f"C4:C{last}", {"type": "data_bar"})
        data.insert_image(f"B{last + 5}", str(picture))
        book.define_name("Counts", f"=Data!$B$4:$B${last}")

        sums = [
            "=SUM(Sales[Amount])",
            "=SUM(Counts)",
            f"=MAX(Data!C4:C{last})",
            f"=Data!D{last + 1}",
        ]
        summary.write_column("A1", sums)
        chart = book.add_chart({"type": "column"})
        chart.add_series(
            {"categories": f"=Data!$A$4:$A${last}", "values": f"=Data!$D$4:$D${last}"}
            | {"name": "=Data!$D$3", "data_labels": {"value": True}}
        )
        summary.insert_chart("B2", chart)
        notes.write_formula("A1", "=RAND()", value=0.5)
        if macros:
            book.add_vba_project(macros)
    return path


def sales(count):
    return pa.table(
        {
            "region": [f"R{n}" for n in range(1, count + 1)],
            "price": pa.array([n + 0.5 for n in range(1, count + 1)], pa.float64()),
            "count": pa.array(range(1, count + 1), pa.int64()),
        }
    )


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def changed_parts(before, after):
    old, new = parts(before), parts(after)
    return {name for name in old | new if old.get(name) != new.get(name)}
