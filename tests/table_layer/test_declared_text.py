"""Cells of text in a column that --type declares as numbers or dates."""

import datetime as dt

import pytest


def column(values):
    return [["item", "amount"], *(["Tea", value] for value in values)]


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1.200,50", "131,43"], [1200.5, 131.43]),
        (["1.234", "1.200,50", 7], [1234, 1200.5, 7]),
        (["1,234", "1,200.50"], [1234, 1200.5]),
        (["1.234", "2.5"], [1.234, 2.5]),
    ],
)
def test_the_other_cells_settle_the_decimal_mark(read_rows, texts, numbers):
    assert read_rows(column(texts), "--type", "amount=float64")[0]["amount"] == numbers


def test_the_other_cells_settle_the_order_of_a_date(read_rows):
    columns, _ = read_rows(column(["03/04/2024", "13/04/2024"]), "--type", "amount=date")
    assert columns["amount"] == [dt.date(2024, 4, 3), dt.date(2024, 4, 13)]


def test_cells_that_each_mean_one_thing_may_differ(rowferry, save):
    table = rowferry.read(save(column(["1.200,50", "1,300.50"])), "--type", "amount=float64")
    assert table["amount"].to_pylist() == [1200.5, 1300.5]


def test_a_cell_that_nothing_settles_is_refused(rowferry, save):
    said = rowferry("head", save(column(["1,234"])), "--type", "amount=float64", status=1).stderr
    assert "cell B2" in said and "--locale" in said


def test_a_column_that_is_not_declared_stays_text(rowferry, save):
    table = rowferry.read(save([["code", "amount"], ["1,50", "2,50"]]), "--type", "amount=float64")
    assert table.to_pylist() == [{"code": "1,50", "amount": 2.5}]


@pytest.mark.parametrize(
    "options",
    [
        ["--type", "AMOUNT=float64"],
        ["--type", "item=string", "--type", "*=float64"],
        ["--unpivot-except", "item", "--unpivot-into", "name,sum", "--type", "sum=float64"],
        ["--rename", "amount=sum", "--type", "sum=float64"],
    ],
)
def test_each_workbook_of_a_folder_has_its_own_notation(rowferry, save, options):
    save(column(["1.200,50", "131,43", "2.000"]), "in/berlin.xlsx")
    save(column(["1,200.50", "669.04", "3,000"]), "in/leeds.xlsx")
    amounts = rowferry.read("in", *options).columns[-1].to_pylist()
    assert amounts == [1200.5, 131.43, 2000, 1200.5, 669.04, 3000]
