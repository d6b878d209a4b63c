import re
import resource

import pytest


@pytest.fixture(autouse=True)
def _table(tmp_path):
    (tmp_path / "a.csv").write_text("n,word\n-1,x\n2,[y]\n3,--quiet\n")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("cpy a.csv b.csv", 'did you mean "copy"?'),
        ("a.csv b.csv", "rowferry copy SOURCE... DESTINATION"),
        ("--quiet copy a.csv b.csv", "a command must come before --quiet"),
        ("copy a.csv", "needs a source and a destination"),
        ("head", "needs a source"),
        ("inspect --json", "needs a source"),
        ("cells orders.xlsx orders.xlsx", "needs one workbook"),
        ("copy a.csv b.csv --colums n", "did you mean --columns?"),
        ("copy a.csv b.csv --no-heder", "did you mean --no-header?"),
        ("copy a.csv b.csv -sheet x", "did you mean --sheet?"),
        ("copy a.csv b.xlsx --template t.xlsx", "did you mean --out-template?"),
        ("copy a.csv b.csv --where n>1 --where n<3", "--where is given twice"),
        ("copy a.csv b.csv -z", "has no option -z"),
        ("copy a.csv b.csv --json", "has no option --json"),
        ("copy a.csv b.csv --where", "--where needs a value"),
        ("copy a.csv b.csv --threads many", "--threads"),
        ("copy a.csv b.csv --quiet=perhaps", "--quiet"),
        ("copy a.csv b.csv --sheet x", "--sheet has no meaning"),
        ("head a.csv -n -1", "--limit"),
        ("head a.csv --overwrite", "--overwrite does not apply to head"),
        ("cells orders.xlsx --where n=1", "--where does not apply to cells"),
    ],
)
def test_a_wrong_call_exits_with_2_and_says_what_to_do(rowferry, tmp_path, arguments, says):
    outcome = rowferry(*arguments.split(), status=2)
    assert outcome.stderr.startswith("error: ")
    assert says in outcome.stderr
    assert outcome.stdout == b""
    assert not (tmp_path / "b.csv").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        "copy a.csv b.csv --pasword=hunter2",
        "copy a.csv b.csv --pasword hunter2",
        "copy a.csv b.csv -phunter2",
        "--password=hunter2 copy",
        "es://me:hunter2@localhost/x b.csv",
    ],
)
def test_a_wrong_call_does_not_echo_a_secret(rowferry, arguments):
    assert "hunter2" not in rowferry(*arguments.split(), status=2).stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "--to csv --columns n a.csv -n 1 -",
        "a.csv --columns=n - --to=csv -n1",
        "-qn1 --to csv --columns n -- a.csv -",
        "a.csv - --to csv --columns n --limit 3 --limit 1",
        "a.csv - --to csv --columns n -n 1 --no-header --header",
    ],
)
def test_options_may_stand_anywhere(rowferry, arguments):
    assert rowferry("copy", *arguments.split()).text.split() == ["n", "-1"]


@pytest.mark.parametrize("value", ["-1", "--quiet", "[y]"])
def test_a_value_is_taken_as_typed(rowferry, value):
    table, said = rowferry.read_with_messages("a.csv", "--null-value", value)
    assert table["n"].null_count + table["word"].null_count == 1
    assert "wrote 3 rows" in said


def test_an_empty_value_does_not_take_the_next_word(rowferry):
    assert len(rowferry.read("--null-value=", "a.csv")) == 3


@pytest.mark.parametrize("name", ["-b.csv", "--help.csv", "++", "[b,c]"])
def test_a_location_is_taken_as_typed_after_two_dashes(rowferry, tmp_path, name):
    rowferry("copy", "--to", "csv", "--", "a.csv", name)
    assert (tmp_path / name).read_text().startswith("n,word")


def test_a_failure_exits_with_1_and_names_place_remedy_and_output(rowferry):
    outcome = rowferry("copy", "orders.xlsx", "o.parquet", "--type", "country=int64", status=1)
    error, remedy, output = outcome.stderr.splitlines()[-3:]
    assert error.startswith('error: orders.xlsx, sheet "Orders", cell D2 (column "country"): ')
    assert remedy.startswith("  remedy: ")
    assert output == "  output: o.parquet was not created"


def test_a_file_size_limit_is_an_error_and_not_a_signal(rowferry, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert "o.csv" in rowferry("copy", "orders.xlsx", "o.csv", status=1, preexec_fn=limit).stderr
    assert not (tmp_path / "o.csv").exists()


def test_the_closing_line_has_rows_rejects_and_time(rowferry):
    said = rowferry("copy", "a.csv", "b.csv", "--type", "n=uint8", "--rejects", "r.jsonl").stderr
    closing = r"wrote 2 rows to b\.csv in \d+\.\d+ s; rejected 1 row to r\.jsonl"
    assert re.fullmatch(closing, said.splitlines()[-1])


def test_quiet_hides_notes_and_the_closing_line(rowferry):
    assert "Products" in rowferry("copy", "orders.xlsx", "a.parquet").stderr
    assert rowferry("copy", "orders.xlsx", "b.parquet", "--sheet", "Orders", "-q").stderr == ""


def test_quiet_still_tells_of_rejected_rows(rowferry):
    said = rowferry("copy", "a.csv", "b.csv", "-q", "--type", "n=uint8", "--rejects", "r").stderr
    assert "rejected 1 row" in said


@pytest.mark.parametrize(
    ("typed", "meant"), [("--drop", "--skip-columns"), ("--sep", "--delimiter")]
)
def test_another_tools_word_leads_to_the_option(rowferry, typed, meant):
    assert f"did you mean {meant}?" in rowferry("head", "a.csv", f"{typed}=x", status=2).stderr
