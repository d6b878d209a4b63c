"""Copies of files into a folder. A bad row stops a run at a known point, with no race."""

import fcntl
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.proof.places import ids, orders

TABLE = orders(60).append_column("n", [["x" if i in (5, 35, 45) else str(i) for i in range(60)]])
GOOD_IDS = [i for i in range(60) if i not in (5, 35, 45)]
COPY = ["copy", "parts", "out/", "--to", "parquet", "--checkpoint", "point"]
TYPED = [*COPY, "--type", "n=int64", "--rejects", "bad.jsonl"]


@pytest.fixture(autouse=True)
def _source(places):
    places.parts(TABLE, 6)


@pytest.fixture
def stopped(rowferry):
    """The second bad row is in the fourth file, so three are done."""
    failed = rowferry(*TYPED, "--max-rejects", 1, status=1)
    assert "point records 29 rows as done" in failed.stderr


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.usefixtures("stopped")
def test_a_copy_continues_behind_its_finished_splits(places, tmp_path):
    assert not (tmp_path / "out").exists()
    report = places.reported(*TYPED, "--verify", "--threads", 1)
    counts = [report[f"rows_{name}"] for name in ["read", "written", "rejected", "resumed"]]
    assert counts == [60, 57, 3, 29]
    assert report["verified"]
    assert ids(tmp_path / "out") == GOOD_IDS
    rejected = (tmp_path / "bad.jsonl").read_text().splitlines()
    assert [json.loads(line)["id"] for line in rejected] == [5, 35, 45]
    assert names(tmp_path) == ["bad.jsonl", "out", "parts", "point", "report.json"]


@pytest.mark.parametrize("options", [["--append"], ["--partition-by", "paid"]])
def test_a_complete_copy_is_not_made_twice(rowferry, tmp_path, options):
    assert "warning" not in rowferry(*COPY, *options).stderr
    assert "this copy is complete" in rowferry(*COPY, *options, "--verify").stderr
    assert ids(tmp_path / "out") == list(range(60))


def test_a_run_that_ended_just_after_its_commit_is_complete(rowferry, tmp_path):
    rowferry(*TYPED, "--append")
    lines = (tmp_path / "point").read_text().splitlines(keepends=True)
    (tmp_path / "point").write_text("".join(lines[:-1]))
    rowferry(*TYPED, "--append")
    assert ids(tmp_path / "out") == GOOD_IDS


def test_verifying_a_complete_copy_finds_what_happened_to_it(rowferry, tmp_path):
    rowferry(*COPY)
    pq.write_table(TABLE.slice(0, 2), tmp_path / "out/more.parquet")
    assert "2 rows more than were sent" in rowferry(*COPY, "--verify", status=1).stderr
    (tmp_path / "out/part-000003.parquet").unlink()
    assert "10 rows did not come back" in rowferry(*COPY, "--verify", status=1).stderr


@pytest.mark.usefixtures("stopped")
def test_a_line_that_was_cut_short_does_not_count(places, tmp_path):
    (tmp_path / "point").write_bytes((tmp_path / "point").read_bytes()[:-9])
    assert places.reported(*TYPED)["rows_resumed"] == 19
    assert ids(tmp_path / "out") == GOOD_IDS


def rewrite(path):
    pq.write_table(
        pq.ParquetFile(path).read().set_column(0, "id", [pa.array(range(100, 110))]), path
    )


@pytest.mark.usefixtures("stopped")
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda parts: rewrite(parts / "001.parquet"), '"parts/001.parquet" has changed'),
        (lambda parts: rewrite(parts / "005.parquet"), '"parts/005.parquet" has changed'),
        (lambda parts: (parts / "002.parquet").unlink(), '"parts/002.parquet" is gone'),
        (lambda parts: pq.write_table(TABLE, parts / "0.parquet"), '"parts/0.parquet" is new'),
    ],
)
def test_a_changed_source_is_refused(rowferry, tmp_path, change, cause):
    before = (tmp_path / "point").read_bytes()
    change(tmp_path / "parts")
    assert cause in rowferry(*TYPED, status=1).stderr
    assert (tmp_path / "point").read_bytes() == before


@pytest.mark.usefixtures("stopped")
def test_another_command_is_refused(rowferry, tmp_path):
    assert "--where is not the same" in rowferry(*TYPED, "--where", "id > 3", status=1).stderr
    other = [word.replace("out/", "other/") for word in TYPED]
    assert "the destination is not the same" in rowferry(*other, status=1).stderr
    rowferry(*TYPED, "--memory", "64MiB")
    assert ids(tmp_path / "out") == GOOD_IDS


@pytest.mark.usefixtures("stopped")
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('{"rowferry_checkpoint":1', '{"rowferry_checkpoint":2', "a format that this version"),
        ('"program":"', '"program":"0.0.', "it ran on rowferry 0.0."),
        ('{"split":1', '{"spilt":1', "line 3: the checkpoint is damaged"),
        ('{"split":1', '{"split":0', "damaged"),
        ('{"rowferry_checkpoint"', "id,name", "is not a checkpoint"),
    ],
)
def test_a_foreign_or_damaged_checkpoint_is_refused(rowferry, tmp_path, old, new, cause):
    text = (tmp_path / "point").read_text().replace(old, new)
    (tmp_path / "point").write_text(text)
    assert cause in rowferry(*TYPED, status=1).stderr
    assert (tmp_path / "point").read_text() == text


@pytest.mark.usefixtures("stopped")
def test_lost_files_of_the_earlier_run_are_noticed(rowferry, tmp_path):
    (staging,) = tmp_path.glob(".rowferry-*")
    staging.rename(tmp_path / "moved")
    assert "is gone" in rowferry(*TYPED, status=1).stderr
    assert not (tmp_path / "out").exists()


def test_two_runs_do_not_share_a_checkpoint(rowferry, tmp_path):
    with (tmp_path / "point").open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another run" in rowferry(*COPY, status=1).stderr


def test_a_run_that_finished_nothing_leaves_nothing(rowferry, tmp_path):
    rowferry(*COPY, "--type", "n=int64", "--threads", 1, status=1)
    assert names(tmp_path) == ["parts"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("parts o.parquet --checkpoint point", "into one file"),
        ("- o/ --to csv --checkpoint point", "from a pipe"),
        ("parts o/ --to csv --limit 5 --checkpoint point", "--limit"),
        ("parts o/ --to csv --rejects point --checkpoint point", "the same file"),
        ("parts o/ --to csv --checkpoint-rows 5", "needs --checkpoint"),
    ],
)
def test_what_cannot_be_continued_is_refused_first(rowferry, tmp_path, arguments, cause):
    assert cause in rowferry("copy", *arguments.split(), stdin=b"a,b\n1,2\n", status=2).stderr
    assert names(tmp_path) == ["parts"]


@pytest.mark.parametrize("kind", ["xlsx", "csv", "jsonl", "arrow"])
def test_every_format_is_read_by_the_plan_of_the_first_run(places, rowferry, tmp_path, kind):
    files = [places.copied(part, kind) for part in sorted((tmp_path / "parts").iterdir())]
    command = [TYPED[0], *files, *TYPED[2:]]
    rowferry(*command, "--max-rejects", 1, status=1)
    assert places.reported(*command, "--verify")["rows_resumed"] == 29
    assert ids(tmp_path / "out") == GOOD_IDS


def test_a_copy_that_stopped_at_a_bad_row_goes_on_with_rejects(places, rowferry, tmp_path):
    late = TABLE.set_column(
        TABLE.num_columns - 1, "n", [["x" if i == 35 else "1" for i in range(60)]]
    )
    for number, path in enumerate(sorted((tmp_path / "parts").iterdir())):
        pq.write_table(late.slice(10 * number, 10), path)
    rowferry(*COPY, "--type", "n=int64", "--threads", 1, status=1)
    report = places.reported(*TYPED, "--verify")
    assert report["rows_resumed"] >= 30
    assert ids(tmp_path / "out") == [i for i in range(60) if i != 35]
    assert json.loads((tmp_path / "bad.jsonl").read_text())["id"] == 35


@pytest.mark.usefixtures("stopped")
def test_rejected_rows_of_earlier_runs_need_their_file(rowferry):
    assert "pass --rejects" in rowferry(*COPY, "--type", "n=int64", status=2).stderr


def test_a_repeated_commit_replaces_only_its_own_rejects(rowferry, tmp_path):
    rowferry(*TYPED)
    lines = (tmp_path / "point").read_text().splitlines(keepends=True)
    (tmp_path / "point").write_text("".join(lines[:-1]))
    (tmp_path / "other.jsonl").write_text("{}\n")
    rowferry(*TYPED[:-1], "other.jsonl", status=None)
    assert (tmp_path / "other.jsonl").read_text() == "{}\n"
