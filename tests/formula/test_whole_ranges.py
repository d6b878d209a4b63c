"""A formula in each row that looks at a long range. Indexes and caches answer most of these, and
plain Python gives the expected results."""

import math
import operator
import random
import statistics
from functools import reduce

import pytest
import xlsxwriter

ROWS = 700
LAST = ROWS + 1
DAY, AMOUNT, REGION, COUNT, ODD, NAME, SERIAL = range(7)
HIDDEN = range(5, ROWS, 7)


def make_rows():
    chance = random.Random(1)
    oddities = [None, None, 3, 5, 0.1 + 0.2, 0.3, 0, "5", "abc", "ABC", "b", True, False]
    return [
        [
            chance.randrange(400),
            round(chance.uniform(-50, 900), 2),
            chance.choice(["north", "North", "south", "east"]),
            chance.randrange(-9, 99),
            chance.choice(oddities),
            f"name{chance.randrange(300):03}",
            serial,
        ]
        for serial in range(ROWS)
    ]


TABLE = make_rows()
# XlsxWriter keeps 16 digits, so the two numbers that agree in 15 are told apart by a formula.
NEAR = "=0.1+0.2"


def in_order(numbers):
    """Adds as Excel does. Python's own sum corrects its rounding errors."""
    return reduce(operator.add, numbers, 0.0)


def in_any_order(numbers):
    """The documented sum of the numbers that an inequality selects."""
    numbers = list(numbers)
    return in_order(numbers) if len(numbers) <= 100 else math.fsum(numbers[:-1]) + numbers[-1]


def column(position, rows=TABLE, where=lambda _: True):
    return [row[position] for row in rows if where(row)]


def picked_sum(where, rows=TABLE):
    picked = column(AMOUNT, rows, where)
    is_leading = all(map(where, rows[: len(picked)]))
    return in_order(picked) if is_leading else in_any_order(picked)


def count(where, rows=TABLE):
    return len(column(DAY, rows, where))


def same_region(a, b):
    return a[REGION].lower() == b[REGION].lower()


def shown(value):
    """What the operator = sees in a value, with a blank left as it is."""
    if isinstance(value, str):
        return value.lower()
    return (value,) if value is None or isinstance(value, bool) else round(value, 12)


def are_equal(a, b):
    if a is None or b is None:
        return not a and not b
    return shown(a) == shown(b)


def is_number(value):
    return isinstance(value, int | float) and not isinstance(value, bool)


def visible(rows):
    return [row for row in rows if row[SERIAL] not in HIDDEN]


def nearest_below(own):
    days = column(DAY, where=lambda r: r[DAY] <= own[DAY] - 0.5)
    return column(SERIAL, where=lambda r: r[DAY] == max(days))[0] if days else -1


def nearest_above_from_the_end(own):
    days = column(DAY, where=lambda r: r[DAY] >= own[DAY] + 0.5)
    return column(SERIAL, where=lambda r: r[DAY] == min(days))[-1] if days else -1


# Each function takes the formula's own row, the rows down to it, and the rows from it on.
CASES = {
    'SUMIF(A:A,"<="&A{n},B:B)': lambda o, *_: picked_sum(lambda r: r[DAY] <= o[DAY]),
    'SUMIF(G:G,"<="&G{n},B:B)': lambda _, above, __: in_order(column(AMOUNT, above)),
    'SUMIF(F:F,"<>"&F{n},B:B)': lambda o, *_: picked_sum(lambda r: r[NAME] != o[NAME]),
    'SUMIFS(B:B,C:C,C{n},A:A,">"&A{n}-250,A:A,"<="&A{n})': lambda o, *_: picked_sum(
        lambda r: same_region(r, o) and o[DAY] - 250 < r[DAY] <= o[DAY]
    ),
    'SUMIFS(B:B,C:C,"n*",A:A,">"&A{n})': lambda o, *_: picked_sum(
        lambda r: r[REGION][0] in "nN" and r[DAY] > o[DAY]
    ),
    'COUNTIFS(A:A,"<"&A{n},B:B,">"&B{n})': lambda o, *_: count(
        lambda r: r[DAY] < o[DAY] and r[AMOUNT] > o[AMOUNT]
    ),
    'COUNTIF(F$2:F${z},"<"&UPPER(F{n}))': lambda o, *_: count(lambda r: r[NAME] < o[NAME]),
    'COUNTIF(F:F,"<>"&F{n})': lambda o, *_: 2**20 - count(lambda r: r[NAME] == o[NAME]),
    'COUNTIFS(E:E,5,A:A,">="&A{n})': lambda o, *_: count(
        lambda r: r[ODD] in (5, "5") and r[DAY] >= o[DAY]
    ),
    'COUNTIFS(E:E,"<=0.3",A:A,">="&A{n})': lambda o, *_: count(
        lambda r: is_number(r[ODD]) and r[ODD] < 1 and r[DAY] >= o[DAY]
    ),
    'COUNTIFS(E:E,"",A:A,">="&A{n})': lambda o, *_: count(
        lambda r: r[ODD] is None and r[DAY] >= o[DAY]
    ),
    '_xlfn.MAXIFS(B:B,A:A,"<"&A{n})': lambda o, *_: max(
        column(AMOUNT, where=lambda r: r[DAY] < o[DAY]), default=0
    ),
    'AVERAGEIF(A:A,">="&A{n},D:D)': lambda o, *_: statistics.fmean(
        column(COUNT, where=lambda r: r[DAY] >= o[DAY])
    ),
    "COUNTIF(C$2:C{n},C{n})": lambda o, above, _: count(lambda r: same_region(r, o), above),
    "COUNTIF(C{n}:C${z},C{n})": lambda o, _, below: count(lambda r: same_region(r, o), below),
    "SUMIF(C$2:C{n},C{n},B$2:B{n})": lambda o, above, _: in_order(
        column(AMOUNT, above, lambda r: same_region(r, o))
    ),
    'SUMIF(A$2:A{n},">"&A{n},B$2:B{n})': lambda o, above, _: picked_sum(
        lambda r: r[DAY] > o[DAY], above
    ),
    'SUMIF(A{n}:A${z},">"&A{n},B{n}:B${z})': lambda o, _, below: picked_sum(
        lambda r: r[DAY] > o[DAY], below
    ),
    "SUM(B$2:B{n})": lambda _, above, __: in_order(column(AMOUNT, above)),
    "SUM(B$2:INDEX(B$2:B${z},A{n}+1))": lambda o, *_: in_order(column(AMOUNT)[: o[DAY] + 1]),
    "SUM(B{n}:B${z})": lambda _, __, below: in_order(column(AMOUNT, below)),
    "SUM(D{n}:D${z})": lambda _, __, below: sum(column(COUNT, below)),
    "MAX(B{n}:B${z})": lambda _, __, below: max(column(AMOUNT, below)),
    "SUBTOTAL(9,B$2:B{n})": lambda _, above, __: in_order(column(AMOUNT, above)),
    "SUBTOTAL(109,B$2:B{n})": lambda _, above, __: in_order(column(AMOUNT, visible(above))),
    "SUBTOTAL(3,D$2:E{n})": lambda _, above, __: (
        len(above) + count(lambda r: r[ODD] is not None, above)
    ),
    "COUNTBLANK(E$2:E{n})": lambda _, above, __: count(lambda r: r[ODD] is None, above),
    "MEDIAN(D$2:D{n})": lambda _, above, __: statistics.median(column(COUNT, above)),
    "RANK(B{n},B$2:B{n})": lambda o, above, _: 1 + count(lambda r: r[AMOUNT] > o[AMOUNT], above),
    "RANK(B{n},B$2:B${z})": lambda o, *_: 1 + count(lambda r: r[AMOUNT] > o[AMOUNT]),
    "SUMPRODUCT((A$2:A${z}<=A{n})*B$2:B${z})": lambda o, *_: picked_sum(lambda r: r[DAY] <= o[DAY]),
    "SUMPRODUCT(--(A{n}<Days),B$2:B${z},D$2:D${z})": lambda o, *_: in_any_order(
        r[AMOUNT] * r[COUNT] for r in TABLE if o[DAY] < r[DAY]
    ),
    "SUMPRODUCT((C$2:C${z}=C{n})*(B$2:B${z}>B{n}))": lambda o, *_: count(
        lambda r: same_region(r, o) and r[AMOUNT] > o[AMOUNT]
    ),
    "SUMPRODUCT((E$2:E${z}=E{n})*(A$2:A${z}>A{n}))": lambda o, *_: count(
        lambda r: are_equal(r[ODD], o[ODD]) and r[DAY] > o[DAY]
    ),
    "SUMPRODUCT(--(E$2:E${z}<>E{n}))": lambda o, *_: count(lambda r: not are_equal(r[ODD], o[ODD])),
    # Text and bools are greater than any number, and a blank is 0.
    "SUMPRODUCT(1*(E$2:E${z}>D{n}))": lambda o, *_: count(
        lambda r: (r[ODD] or 0) > o[COUNT] if is_number(r[ODD]) or r[ODD] is None else True
    ),
    # Arithmetic fails at text, and a comparison that is no number counts as 0.
    "IFERROR(SUMPRODUCT((A$2:A${z}=A{n})*E$2:E${z}),-1)": lambda *_: -1,
    "SUMPRODUCT(A$2:A${z}>A{n},B$2:B${z})": lambda *_: 0,
    "SUMPRODUCT((MOD(A$2:A${z},12)=MOD(A{n},12))*D$2:D${z})": lambda o, *_: sum(
        column(COUNT, where=lambda r: r[DAY] % 12 == o[DAY] % 12)
    ),
    # These two look at their own place, so no other row may lend them its result.
    "SUMPRODUCT((ROW(A$2:A${z})<=ROW())*D$2:D${z})": lambda _, above, __: sum(column(COUNT, above)),
    "SUMPRODUCT((ROW(A$2:A${z})<=ROW(C{n}))*1)": lambda _, above, __: len(above),
    "{{=MAX(IF(F$2:F${z}=F{n},B$2:B${z}))}}": lambda o, *_: max(
        column(AMOUNT, where=lambda r: r[NAME] == o[NAME])
    ),
    "{{=SUM(IF(C$2:C${z}=C{n},IF(A$2:A${z}>A{n},D$2:D${z})))}}": lambda o, *_: sum(
        column(COUNT, where=lambda r: same_region(r, o) and r[DAY] > o[DAY])
    ),
    "{{=SUM((C$2:C${z}=C{n})*B$2:B${z})}}": lambda o, *_: in_order(
        column(AMOUNT, where=lambda r: same_region(r, o))
    ),
    "_xlfn.XLOOKUP(A{n}-0.5,A$2:A${z},G$2:G${z},-1,-1)": lambda o, *_: nearest_below(o),
    "_xlfn.XLOOKUP(A{n}+0.5,A$2:A${z},G$2:G${z},-1,1,-1)": lambda o, *_: nearest_above_from_the_end(
        o
    ),
    "_xlfn.XLOOKUP(C{n},C$2:C{n},G$2:G{n},-1,0,-1)": lambda o, *_: o[SERIAL],
}


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    path = tmp_path_factory.mktemp("ranges") / "ranges.xlsx"
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Data")
        book.define_name("Days", f"=Data!$A$2:$A${LAST}")
        sheet.write_row(0, 0, [f"z{position}" for position in range(len(TABLE[0]) + len(CASES))])
        for number, row in enumerate(TABLE, start=1):
            sheet.set_row(number, options={"hidden": row[SERIAL] in HIDDEN})
            sheet.write_row(number, 0, [NEAR if value == 0.1 + 0.2 else value for value in row])
            for position, formula in enumerate(CASES, start=len(row)):
                sheet.write_formula(number, position, formula.format(n=number + 1, z=LAST))
    return path


@pytest.fixture(scope="module")
def expected():
    """Every third row is enough, since the rows before it have left their traces in the caches."""
    return {
        formula: [result(TABLE[n], TABLE[: n + 1], TABLE[n:]) for n in range(0, ROWS, 3)]
        for formula, result in CASES.items()
    }


# The least memory has no room for all the indexes, and so empties the caches on the way.
@pytest.mark.parametrize("memory", ["512MiB", "16MiB"])
def test_results_agree_to_the_last_bit(rowferry, workbook, expected, memory):
    table = rowferry.read(workbook, "--recalculate", "--memory", memory)
    found = dict(zip(CASES, table.columns[len(TABLE[0]) :], strict=True))
    wrong = [formula for formula in CASES if found[formula].to_pylist()[::3] != expected[formula]]
    assert not wrong


def test_an_error_counts_only_where_it_is_selected(rowferry, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["key", "value", "sum", "product"])
        for n in range(1, 401):
            amount = {300: "=NA()", 350: "=1/0"}.get(n, 1)
            total = f'SUMIF(A:A,"<="&A{n + 1},B:B)'
            product = f"SUMPRODUCT((A$2:A$401<=A{n + 1})*B$2:B$401)"
            tried = [f"=IFERROR({each},-ERROR.TYPE({each}))" for each in (total, product)]
            sheet.write_row(n, 0, [401 - n, amount, *tried])
    table = rowferry.read("in.xlsx", "--recalculate")
    assert table["sum"].to_pylist() == [-7] * 300 + [-2] * 50 + list(range(50, 0, -1))
    assert table["product"].to_pylist() == [-7] * 400


@pytest.mark.parametrize("offset", [0, 1e12])
def test_a_running_spread_and_product(rowferry, tmp_path, offset):
    """Python's statistics module calculates with exact fractions."""
    draw = random.Random(3)
    values = [None if n % 9 == 4 else offset + draw.uniform(0.5, 1.6) for n in range(200)]
    cases = {
        "STDEV(A$1:A{n})": statistics.stdev,
        "VARP(A$1:A{n})": statistics.pvariance,
        f"VAR(A$1:A{{n}},{offset})": lambda above: statistics.variance([*above, offset]),
        "SUBTOTAL(8,A$1:A{n})": statistics.pstdev,
        "PRODUCT(B$1:B{n},2)": lambda above: math.prod(v - offset for v in above) * 2,
        "SUBTOTAL(6,B$1:B{n})": lambda above: math.prod(v - offset for v in above),
    }
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["value", "factor", *(f"f{n}" for n in range(len(cases)))])
        for n, value in enumerate(values, start=2):
            pair = [None, None] if value is None else [value, f"=A{n}-{offset}"]
            sheet.write_row(n - 1, 0, [*pair, *(f"=IFERROR({f.format(n=n)},-1)" for f in cases)])
    stored = [value and float(f"{value:.16g}") for value in values]
    table = rowferry.read("in.xlsx", "--recalculate")
    for result, found in zip(cases.values(), table.columns[2:], strict=True):
        above = ([value for value in stored[: n + 1] if value] for n in range(50, 200))
        assert found.to_pylist()[50:] == pytest.approx(list(map(result, above)), rel=1e-15, abs=0)
