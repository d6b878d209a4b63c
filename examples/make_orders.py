"""Writes orders.xlsx beside this file: invented orders, the same bytes on every run."""

import random
import sys
from datetime import date, datetime, timedelta
from pathlib import Path

import xlsxwriter

ORDERS = 200
CUSTOMERS = [
    ("Harbour Books", "Ireland"),
    ("Café Lumière", "France"),
    ("Nordlys Sykkel", "Norway"),
    ("山川文具", "Japan"),
    ("Müller & Söhne", "Germany"),
    ("Papelaria Sol", "Brazil"),
    ("Cedar Clinic", "Canada"),
]
PRODUCTS = [
    ("00417", "Desk lamp", 34.90),
    ("00852", "Notebook", 4.25),
    ("01203", "Office chair", 189.00),
    ("02960", "Monitor arm", 72.50),
    ("03118", "Whiteboard", 58.75),
]

Cell = int | float | str | bool | date | None


def order_rows() -> list[list[Cell]]:
    chance = random.Random(1)
    rows: list[list[Cell]] = []
    for number in range(ORDERS):
        customer, country = chance.choice(CUSTOMERS)
        sku, _, price = chance.choice(PRODUCTS)
        quantity = chance.randint(1, 12)
        ordered = date(2025, 1, 6) + timedelta(days=number // 3)
        paid = chance.random() < 0.8
        shipped = ordered + timedelta(days=chance.randint(1, 5)) if paid else None
        amount = round(quantity * price, 2)
        rows.append(
            [1001 + number, ordered, customer, country, sku, quantity, amount, paid, shipped]
        )
    return rows


def add_sheet(
    book: xlsxwriter.Workbook, name: str, columns: dict[str, str], rows: list[list[Cell]]
) -> None:
    """`columns` gives each column's number format."""
    sheet = book.add_worksheet(name)
    sheet.set_column(0, len(columns) - 1, 16)
    formats = [book.add_format({"num_format": code}) for code in columns.values()]
    sheet.write_row(0, 0, columns, book.add_format({"bold": True, "bottom": 1}))
    sheet.freeze_panes(1, 0)
    for number, row in enumerate(rows, start=1):
        for index, value in enumerate(row):
            sheet.write(number, index, value, formats[index])


def main(path: Path) -> None:
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"title": "Orders", "created": datetime(2025, 3, 17)})
        order_columns = {
            "order_id": "0",
            "ordered": "yyyy-mm-dd",
            "customer": "General",
            "country": "General",
            "sku": "@",
            "quantity": "0",
            "amount": "#,##0.00",
            "paid": "General",
            "shipped": "yyyy-mm-dd",
        }
        add_sheet(book, "Orders", order_columns, order_rows())
        product_columns = {"sku": "@", "product": "General", "price": "#,##0.00"}
        add_sheet(book, "Products", product_columns, [list(product) for product in PRODUCTS])


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("orders.xlsx"))
