"""Totals are known by their sums, in sheets, CSV and HTML alike."""

import datetime as dt
import random

import pytest

from tests.c_api.library import MemoryFiles, Run
from tests.table_layer.conftest import save_csv

# A row that starts with ! is a total.
TABLES = {
    "a vendor among totals": [
        ["a", 1], ["b", 2], ["!Total Revenue", 3], ["Total Energies", 77], ["d", 5],
        ["!Sub-total", 82], ["!Grand total", 85],
    ],
    "other languages": [
        ["a", 4], ["b", 5], ["!Итого", 9], ["c", 1], ["d", 6], ["!小計", 7], ["!Yhteensä", 16],
    ],
    "unknown wording": [
        ["a", 120.5], ["b", 80.25], ["c", 45], ["!North", 245.75], ["d", 19.5], ["e", 7],
        ["!South", 26.5], ["!Everything", 272.25],
    ],
    "small sums that a later one confirms": [
        ["a", 2], ["b", 5], ["!x", 7], ["c", 11], ["d", 15], ["!y", 26], ["!Total", 33],
    ],
    "three levels": [
        ["a", 10], ["b", 25], ["!Total cash", 35], ["c", 7], ["!Total stock", 7],
        ["!Total current assets", 42], ["d", 100], ["e", 30], ["!Total fixed assets", 130],
        ["!Total assets", 172],
    ],
    "after a row that is no sum": [
        ["sales", 900], ["goods", 400], ["Gross profit", 500], ["rent", 120], ["fuel", 35],
        ["!Total expenses", 155],
    ],
    "a statement of profit": [
        ["goods", 9120], ["work", 1305], ["!Total Income", 10425], ["parts", 4011],
        ["!Gross Profit", 6414], ["rent", 1200], ["fuel", 351], ["!Total Expenses", 1551],
        ["!Operating Profit", 4863], ["interest", 12], ["fees", 30], ["!Total Other Income", 42],
        ["tax", 900], ["fines", 71], ["!Total Other Expenses", 971], ["!Net Profit", 3934],
    ],
    "above their parts": [
        ["!World", 12345], ["!Europe", 4321], ["a", 4000], ["b", 321], ["!Asia", 8024],
        ["c", 8000], ["d", 24],
    ],
    "labelled, on top": [["!Total", 60], ["a", 15], ["b", 25], ["c", 20]],
    "rounded": [["a", 1200], ["b", 3411], ["c", 1502], ["!Total exports", 6114], ["d", 1]],
}  # fmt: skip


@pytest.mark.parametrize("marked", TABLES.values(), ids=TABLES)
def test_totals_are_known_by_their_sums(read_rows, marked):
    rows = [["line", "amount"], *([label.lstrip("!"), amount] for label, amount in marked)]
    found, said = read_rows(rows, "--skip-totals")
    assert found["line"] == [label for label, _ in marked if not label.startswith("!")]
    assert "--skip-totals leaves out" in said
    found, said = read_rows(rows)
    assert len(found["line"]) == len(marked) and "warning" in said and "--skip-totals" in said


def test_totals_without_labels_and_with_a_column_that_is_no_sum(read_rows):
    rows = [["id", "who", "price", "sum"], [1, "a", 2.5, 5], [2, "b", 3.5, 14], [None, None, 3, 19]]
    rows += [[3, "c", 1.5, 3], [4, "d", 4.5, 9], [None, None, 3, 12], ["Alles", None, 3, 31]]
    found, said = read_rows(rows, "--skip-totals")
    assert found["id"] == [1, 2, 3, 4] and "warning" not in said


def test_a_sum_across_a_row_of_totals(read_rows):
    rows = [["who", "x", "y"], ["a", 450, 11], ["b", 255, 20], [None, 705, 31], [None, 736]]
    rows += [["c", 120, 7], ["d", 301, 8], [None, 421, 15], [None, 436]]
    assert read_rows(rows, "--skip-totals")[0]["who"] == ["a", "b", "c", "d"]


DAY = dt.date(2024, 1, 31)
NO_TOTALS = {
    "a series": [["a", 10], ["b", 20], ["c", 30]],
    "series in all columns": [[f"bolt {n}", n, n * 125.5] for n in (1, 2, 3)],
    "ids with an empty last cell": [[1, "Ann", "ok"], [2, "Bob", "late"], [3, "Cy", None]],
    "ids with an empty amount": [[1, "Ann", 5], [2, "Bob", 6], [3, "Cy", None]],
    "ids from zero": [[0, "Al", "ok"], [1, "Ann", "ok"], [2, "Bob", "late"], [3, "Cy", None]],
    "ids that count down": [[4, "Di", "ok"], [3, "Cy", None], [2, "Bob", "ok"], [1, "Ann", "ok"]],
    "Fibonacci": [[f"f{n}", n] for n in (1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144)],
    "a running balance": [["a", 120.5, 120.5], ["b", 30.25, 150.75], ["c", 10, 160.75]],
    "a vendor": [["Shell", 40], ["Total Energies", 77], ["BP", 5]],
    "a vendor with the last record": [["Shell", DAY, 40], ["BP", DAY, 5], ["Total", DAY, 77]],
    "a repeated code": [["a", "x", 604123], ["b", None, 604123], ["c", None, 604123]],
    "a vendor above its chance sum": [["Aral", 3], ["Total Energies", 77], ["BP", 5], ["Eni", 72]],
    "angles": [[f"{n} degrees", n * 45, n * 0.7854] for n in range(6)],
    "a vendor with an invoice": [
        ["Aral", 1001, 40],
        ["BP", 1002, 60],
        ["Total Energies", 1003, 100],
        ["Eni", 1004, 15],
    ],
    "long ids": [[f"r{n}", 9007199254741000 + n * 7 % 11, n * n % 7] for n in range(40)],
    "times in milliseconds": [[f"r{n}", 1706689800000 + n // 2, n * n % 7] for n in range(40)],
    "equal rows": [["a", 49.99], ["b", 49.99], ["c", 49.99]],
}


@pytest.mark.parametrize("records", NO_TOTALS.values(), ids=NO_TOTALS)
def test_records_are_no_totals(read_rows, records):
    rows = [["who", "x", "y"][: len(records[0])], *records]
    assert len(read_rows(rows, "--skip-totals")[0]["who"]) == len(records)
    assert "warning" not in read_rows(rows)[1]


def test_a_labelled_row_that_stays_is_named(read_rows):
    rows = [["who", "n"], ["Shell", 40], ["Total Energies", 77], ["BP", 5]]
    assert 'keeps the row "Total Energies"' in read_rows(rows, "--skip-totals")[1]


def test_random_records_are_never_taken_for_totals(rowferry, tmp_path):
    chance = random.Random(19)
    (tmp_path / "in").mkdir()
    count = 0
    for file in range(200):
        records = [
            [
                f"v{n}",
                chance.randint(0, 9),
                chance.choice([None, 5, 10, 15, 20]),
                chance.randint(1, 999),
            ]
            for n in range(chance.randint(3, 300))
        ]
        count += len(records)
        save_csv(tmp_path / f"in/{file}.csv", [["who", "a", "b", "c"], *records])
    assert len(rowferry.read("in", "--skip-totals")) == count


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize("shape", ["unlabelled", "unknown label", "in the middle"])
def test_the_verdict_on_a_large_table_depends_on_nothing_else(
    rowferry, save, tmp_path, suffix, shape
):
    records = [[f"record {n}", n % 977 + 0.25] for n in range(30_000)]
    at = 20_000 if shape == "in the middle" else len(records)
    total = ["Alles" if shape == "unknown label" else None, sum(row[1] for row in records[:at])]
    rows = [["who", "n"], *records[:at], total, *records[at:]]
    path = save(rows) if suffix == "xlsx" else save_csv(tmp_path / "a.csv", rows)
    declared = ["--type", "who=string", "--type", "n=float64"]
    for options in [], ["--memory", "16MiB", "--threads", 3], declared:
        said = rowferry.read_with_messages(path, *options)[1]
        assert f"{at + 2}: " in said and "--skip-totals" in said
        assert len(rowferry.read(path, "--skip-totals", *options)) == len(records)


def test_a_total_of_uneven_amounts_below_plain_records(read_rows):
    records = [[f"r{n}", "x", 90_000 if n == 3 else n * 7 % 101] for n in range(70)]
    rows = [["who", "what", "n"], *records, ["Alles", "x", sum(row[2] for row in records)]]
    assert "72: " in read_rows(rows)[1]


def test_notes_below_the_table_are_pointed_out(read_rows):
    rows = [["id", "n"], [1, 5], [2, 6], [], ["Source: the ledger"], ["Provisional"]]
    assert "--skip-footer 2" in read_rows(rows)[1]
    found, said = read_rows(rows, "--skip-footer", 2)
    assert found == {"id": [1, 2], "n": [5, 6]} and "warning" not in said
    assert "--skip-footer leaves out 2 rows" in said
    assert "--skip-footer leaves out all rows" in read_rows(rows, "--skip-footer", 4)[1]


@pytest.mark.parametrize("form", ["workbook", "csv"])
def test_workers_leave_out_the_totals_that_planning_found(form):
    files = MemoryFiles({"in/a.csv": b"Sales\n\nid;n\n1;1,5\n2;2,25\nSumme;3,75\n"})
    options = {"from": form, "skip_totals": "true"}
    leader = Run(files, **options).survey_with(
        lambda tasks, _: [Run(files, **options).survey(tasks)]
    )
    plan = leader.plan("mem://host/in")
    table = Run(files, **options).read_split(plan["plan"], plan["splits"][0]["split"])
    assert table.to_pydict() == {"id": [1, 2], "n": [1.5, 2.25]}


@pytest.mark.parametrize("records", [13, 30, 300])
@pytest.mark.parametrize("at_top", [False, True])
def test_a_total_in_unknown_words_is_met_in_a_wide_table(rowferry, tmp_path, records, at_top):
    chance = random.Random(records)
    body = [[f"r{n}", *(chance.randrange(10**4, 10**5) for _ in range(20))] for n in range(records)]
    total = ["Alles", *(sum(row[column] for row in body) for column in range(1, 21))]
    names = [f"c{column}" for column in range(21)]

    def said(*rows):
        (tmp_path / "in.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return rowferry.read_with_messages("in.csv")[1]

    assert "--skip-totals" not in said(names, *body)
    assert '"Alles"' in said(names, *([total, *body] if at_top else [*body, total]))


def test_a_total_that_follows_the_name_of_its_group(read_rows):
    rows = [["group", "item", "n"], ["Food", "tea", 2], ["Food", "rice", 5], ["Food", "Total", 7]]
    rows += [["Rent", "shop", 4], ["Rent", "Total", 4]]
    assert read_rows(rows, "--skip-totals")[0]["item"] == ["tea", "rice", "shop"]
    assert "--skip-totals" in read_rows(rows)[1]


def test_a_vendor_in_the_second_column_is_no_total(read_rows):
    rows = [["land", "who", "n"], ["NL", "Shell", 40], ["FR", "Total", 77], ["UK", "BP", 5]]
    assert read_rows(rows, "--skip-totals")[0]["who"] == ["Shell", "Total", "BP"]


def test_a_total_that_is_known_by_its_sum_alone_is_named(read_rows):
    rows = [["who", "n"], ["a", 120.5], ["b", 80.25], ["c", 45], ["Lyon", 245.75]]
    assert '"Lyon", which holds the sum' in read_rows(rows, "--skip-totals")[1]
