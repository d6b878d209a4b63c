"""A remedy works where it is printed."""

import json

import pytest

BAD = ["in.csv", "--type", "n=int64"]


@pytest.fixture(autouse=True)
def source(tmp_path):
    (tmp_path / "in.csv").write_text("n\n1\nmany\n3\n")


def test_head_takes_the_rejects_that_it_advises(rowferry, tmp_path):
    assert "--rejects FILE" in rowferry("head", *BAD, status=1).stderr
    assert rowferry("head", *BAD, "--rejects", "r.jsonl").text.split()[-2:] == ["1", "3"]
    assert json.loads((tmp_path / "r.jsonl").read_text())["n"] == "many"


def test_inspect_takes_them_too(rowferry):
    options = [*BAD, "--where", "n > 0", "--json"]
    assert "--rejects FILE" in rowferry("inspect", *options, status=1).stderr
    assert json.loads(rowferry("inspect", *options, "--rejects", "r.jsonl").text)["rows"] == 2


def test_diff_advises_only_what_it_takes(rowferry):
    said = rowferry("diff", "in.csv", *BAD, status=2).stderr
    assert "--type" in said
    assert "--rejects" not in said


def test_a_job_is_told_where_its_options_go(rowferry, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"n":1}\n{"n":"many"}\n')

    def run(kind, status):
        reader = {"path": ["in.jsonl"], "options": {"type": f"n={kind}"}}
        writer = {"path": ["out.parquet"]}
        content = {
            "reader": {"name": "jsonlreader", "parameter": reader},
            "writer": {"name": "parquetwriter", "parameter": writer},
        }
        (tmp_path / "job.json").write_text(json.dumps({"job": {"content": [content]}}))
        return rowferry("run", "job.json", status=status).stderr

    said = run("int64", 1)
    assert "--rejects" not in said
    assert 'under a plugin\'s "options"' in said
    assert "wrote 2 rows" in run("string", 0)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["out.csv", "--sort", "n desc"], 'write "n:desc"'),
        (["opensearc://host/index"], "es://"),
        (["absent/{n}.xlsx"], "create the folder first"),
        (["out.xlsx", "--out-number-format", "n=%.2f"], "such as #,##0.00"),
        (["out.xlsx", "--out-highlight", "red=n<<0"], '--out-highlight "red=n<<0" expects'),
        (["out.xlsx", "--partition-by", "n"], '--out-sheet "{n}"'),
        (["out.csv", "--add-column", "x=avg(n)"], "--out-totals adds totals"),
        (["out.csv", "--rejects", "bad.csv"], "--rejects writes JSON Lines"),
        (["out.csv", "--add-column", "x=cell('F9')"], "cell() reads as null"),
    ],
)
def test_a_first_guess_gets_advice(rowferry, arguments, advice):
    assert advice in rowferry("copy", "in.csv", *arguments, status=None).stderr
