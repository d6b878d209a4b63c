"""--state copies only what is new."""

import fcntl
import itertools
import json
import shutil
import signal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.proof.places import ids
from tests.support.archives import zipped
from tests.support.program import BIN

INTO_LAKE = ("lake/", "--to", "parquet", "--append", "--state", "lake.state")


def csv(*numbers):
    return "id\n" + "".join(f"{number}\n" for number in numbers)


@pytest.fixture
def put(tmp_path):
    def put(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)

    return put


@pytest.fixture
def load(rowferry, tmp_path):
    """Copies into the lake, and returns what that then holds."""

    def load(*arguments):
        rowferry("copy", *arguments, *INTO_LAKE)
        return ids(tmp_path / "lake")

    return load


def test_each_file_is_copied_once(rowferry, tmp_path, put, load):
    (tmp_path / "in").mkdir()
    assert load("in") == []
    put("in/a.csv", csv(1))
    assert load("in") == [1]
    put("in/b.csv", csv(2))
    put("in/a.csv", csv(1))
    assert load("in") == [1, 2]
    before = sorted((tmp_path / "lake").iterdir())
    assert "nothing is new" in rowferry("copy", tmp_path / "in", *INTO_LAKE, "--verify").stderr
    assert sorted((tmp_path / "lake").iterdir()) == before


def test_equal_files_side_by_side_are_two_but_a_moved_one_is_one(tmp_path, put, load):
    put("in/mon/a.csv", csv(1))
    load("in")
    put("in/tue/a.csv", csv(1))
    assert load("in") == [1, 1]
    (tmp_path / "in/mon").rename(tmp_path / "in/done")
    assert load("in") == [1, 1]


@pytest.mark.parametrize("second", ["jan.zip", "feb.zip"])
def test_a_new_archive_that_repeats_old_members(put, load, second):
    put("jan.zip", zipped({"jan/a.csv": csv(1), "b.csv": csv(2)}))
    assert load("jan.zip") == [1, 2]
    put(
        second, zipped({"feb/a.csv": csv(3), "old/a.csv": csv(1), "b.csv": csv(2), "c.csv": csv(4)})
    )
    assert load(second, "--verify") == load("*.zip") == [1, 2, 3, 4]


def test_archives_of_one_run_that_repeat_each_other(put, load):
    put("jan.zip", zipped({"a.csv": csv(1)}))
    put("feb.zip", zipped({"a.csv": csv(1), "b.csv": csv(2)}))
    assert load("*.zip") == load("*.zip") == [1, 2]


@pytest.mark.parametrize(("choice", "expected"), [("copy", [1, 2, 3]), ("skip", [1, 3])])
@pytest.mark.parametrize("archives", [None, ("m.zip", "m.zip"), ("jan.zip", "feb.zip")])
def test_a_changed_file(rowferry, tmp_path, put, load, archives, choice, expected):
    def deliver(month, files):
        for name, content in ({archives[month]: zipped(files)} if archives else files).items():
            put(f"in/{name}", content)

    deliver(0, {"a.csv": csv(1)})
    load("in")
    deliver(1, {"a.csv": csv(2), "b.csv": csv(3)})
    said = rowferry("copy", "in", *INTO_LAKE, status=1).stderr
    assert all(words in said for words in ("a.csv", "changed", "--changed-files copy"))
    assert ids(tmp_path / "lake") == [1]
    assert load("in", "--changed-files", choice) == load("in") == expected


def test_archives_that_arrive_together_may_reuse_a_name(put, load):
    put("north.zip", zipped({"report.csv": csv(1)}))
    put("south.zip", zipped({"report.csv": csv(2)}))
    assert load("*.zip") == load("*.zip") == [1, 2]


def test_a_name_that_returns_in_another_folder(rowferry, tmp_path, put, load):
    put("m.zip", zipped({"jan/leeds_2024.csv": csv(1), "jan/data.csv": csv(2)}))
    load("m.zip")
    put("m.zip", zipped({"feb/data.csv": csv(3)}))
    said = rowferry("copy", "m.zip", *INTO_LAKE).stderr
    assert "m.zip/feb/data.csv after m.zip/jan/data.csv" in said
    put("m.zip", zipped({"mar/leeds_2024.csv": csv(4)}))
    said = rowferry("copy", "m.zip", *INTO_LAKE, status=1).stderr
    assert 'changed version of "m.zip/jan/leeds_2024.csv"' in said
    put("m.zip", zipped({"jan/leeds_2024.csv": csv(1), "mar/leeds_2024.csv": csv(4)}))
    assert "warning" not in rowferry("copy", "m.zip", *INTO_LAKE).stderr
    assert ids(tmp_path / "lake") == [1, 2, 3, 4]


def test_a_destination_that_lacks_the_earlier_rows(rowferry, tmp_path, put, load):
    put("a.csv", csv(1))
    load("a.csv")
    assert "earlier runs" not in rowferry("copy", "a.csv", *INTO_LAKE).stderr
    assert 'copied rows to "lake"' in rowferry("copy", "a.csv", "other/", *INTO_LAKE[1:]).stderr
    shutil.rmtree(tmp_path / "lake")
    assert "which is gone" in rowferry("copy", "a.csv", *INTO_LAKE).stderr


def test_a_failure_or_a_dry_run_records_nothing(rowferry, tmp_path, put, load):
    put("in/a.csv", csv(1))
    rowferry("copy", "in", *INTO_LAKE, "--dry-run")
    assert not (tmp_path / "lake.state").exists()
    load("in")
    put("in/b.csv", csv(2))
    put("in/c.csv", csv("x"))
    rowferry("copy", "in", *INTO_LAKE, "--type", "id=int64", status=1)
    assert "2 files" in rowferry("copy", "in", *INTO_LAKE, "--dry-run").text
    put("in/c.csv", csv(3))
    assert load("in") == [1, 2, 3]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_skipped_bad_file_stays_new(rowferry, put, load, suffix):
    def write(name, number):
        text = csv(number).encode()
        rowferry("copy", "-", f"in/{name}.{suffix}", "--from=csv", "--overwrite", stdin=text)

    put(f"in/b.{suffix}", b'id\n"1' if suffix == "csv" else b"PK\3\4 cut short")
    write("a", 1)
    assert load("in", "--skip-bad-files") == [1]
    write("b", 2)
    assert load("in", "--skip-bad-files") == [1, 2]


def test_the_state_moves_with_its_folder(rowferry, tmp_path, put):
    put("old/in/a.csv", csv(1))
    rowferry("copy", "old/in", "old/lake/", *INTO_LAKE[1:-1], "old/s")
    (tmp_path / "old").rename(tmp_path / "new")
    put("new/in/a.csv", csv(2))
    said = rowferry("copy", "new/in", "new/lake/", *INTO_LAKE[1:-1], "new/s", status=1).stderr
    assert "has changed" in said


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--overwrite"], "would delete the rows of earlier runs"),
        (["--replace-partitions", "--partition-by=id"], "would delete the rows of earlier runs"),
        (["--limit=1"], "leave out rows for good"),
        (["--checkpoint=s"], "name the same file"),
        (["--state=lake/s"], "a part of the destination"),
        (["--state=a.csv"], "is not a state file"),
        (["--state=newer"], "does not know"),
        (["--state=damaged"], "line 2: the state file is damaged"),
        (["--state=locked"], "another run is using"),
        (["--state=of_files", "--state-field=id"], "kept without --state-field"),
    ],
)
def test_refusals(rowferry, tmp_path, put, arguments, cause):
    put("a.csv", csv(1))
    put("newer", '{"rowferry_state":2}\n')
    put("damaged", '{"rowferry_state":1}\n{"file":1}\n')
    file = {"file": "b.csv", "member": "", "digest": "0", "version": ""}
    put("of_files", f'{{"rowferry_state":1}}\n{json.dumps(file)}\n')
    state = [] if arguments[0].startswith("--state") else ["--state=s"]
    with (tmp_path / "locked").open("w") as locked:
        fcntl.flock(locked, fcntl.LOCK_EX)
        outcome = rowferry("copy", "a.csv", "lake/", "--to=csv", *state, *arguments, status=None)
    assert outcome.status != 0
    assert cause in outcome.stderr
    assert not (tmp_path / "lake").exists()
    assert (tmp_path / "a.csv").read_text() == csv(1)


class TestField:
    @pytest.fixture
    def grow(self, tmp_path, load):
        rows = []

        def grow(more, kind, *options):
            rows.extend(more)
            numbers, values = zip(*rows, strict=True)
            table = pa.table({"id": numbers, "at": pa.array(values, kind)})
            pq.write_table(table, tmp_path / "t.parquet", row_group_size=2)
            return load("t.parquet", "--state-field", "at", *options)

        return grow

    @pytest.mark.parametrize(
        "kind", [pa.int32(), pa.float64(), pa.date32(), pa.timestamp("ns", "Asia/Tokyo")]
    )
    def test_rows_that_share_the_value_or_have_none(self, grow, kind):
        assert grow([(1, 5), (2, 7), (3, None), (4, 7)], kind) == [1, 2, 3, 4]
        assert grow([], kind) == [1, 2, 3, 4]
        assert grow([(5, 7), (4, 7), (6, None)], kind) == [1, 2, 3, 4, 4, 5, 6]
        assert grow([(7, 7), (8, 9), (0, 6)], kind) == [1, 2, 3, 4, 4, 5, 6, 7, 8]
        assert grow([(9, 9)], kind) == [1, 2, 3, 4, 4, 5, 6, 7, 8, 9]

    def test_text_but_not_numbers_as_text(self, rowferry, grow, put):
        assert grow([(1, "v1"), (2, "v2")], pa.string()) == [1, 2]
        assert grow([(3, "v2"), (4, "v3")], pa.string()) == [1, 2, 3, 4]
        put("a.csv", csv(9))
        copy = ("copy", "a.csv", "out.csv", "--state=s", "--state-field=id", "--type", "id=string")
        assert "pass --type id=int64" in rowferry(*copy, status=1).stderr

    def test_with_other_options(self, grow):
        options = ("--rename", "at=day", "--where", "id != 2", "--sort", "id", "--origin-columns")
        assert grow([(1, 5), (2, 5)], pa.int64(), *options) == [1]
        assert grow([(3, 5), (4, 6)], pa.int64(), *options, "--verify") == [1, 3, 4]

    def test_with_a_shaping_step(self, grow):
        options = ("--add-column", "twice=id * 2")
        assert grow([(1, 4), (2, 5)], pa.int64(), *options) == [1, 2]
        assert grow([(3, 6)], pa.int64(), *options) == [1, 2, 3]

    def test_a_column_that_turns_into_text(self, rowferry, put):
        copy = ("copy", "a.csv", "-", "--to=csv", "--state=s", "--state-field=at")
        put("a.csv", "id,at\n1,9\n")
        rowferry(*copy)
        put("a.csv", "id,at\n1,9\n2,10\n3,soon\n")
        said = rowferry(*copy, status=1).stderr
        assert "was int64, but is now string" in said

    def test_more_equal_values_than_memory_holds(self, rowferry, tmp_path):
        pq.write_table(pa.table({"id": range(70_000), "at": [1] * 70_000}), tmp_path / "t.parquet")
        copy = ("copy", "t.parquet", *INTO_LAKE, "--state-field=at", "--memory")
        assert "pass --memory 18MiB" in rowferry(*copy, "16MiB", status=1).stderr
        assert not (tmp_path / "lake").exists()
        rowferry(*copy, "18MiB")

    @pytest.mark.slow
    @pytest.mark.parametrize("store", ["hbase", "es"])
    def test_a_store(self, rowferry, tmp_path, places, load, store):
        source = places.copied(places.saved({"id": [1, 2], "at": [5, 7]}), store)
        assert "pass --state-field" in rowferry("copy", source, *INTO_LAKE, status=2).stderr
        field = ["--state-field=at"]
        if store == "hbase":
            field = [
                "--state-field=f:at",
                "--type=f:at=int64",
                "--type=key=int64",
                "--rename=key=id",
            ]
        assert load(source, *field) == [1, 2]
        more = places.saved({"id": [3, 4], "at": [7, 8]})
        family = ("--out-family", "f") if store == "hbase" else ()
        rowferry("copy", more, source, "--key", "id", *family)
        assert load(source, *field) == load(source, *field) == [1, 2, 3, 4]


def killed_at(rowferry, step, arguments):
    """Returns whether the run had that many steps."""
    variables = {
        "LD_PRELOAD": str(BIN.parent / "lib/libkill_at_step.so"),
        "KILL_AT_STEP": str(step),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    outcome = rowferry(*arguments, "--threads=1", env=variables, status=None)
    assert outcome.status in (0, -signal.SIGKILL), outcome.stderr
    return outcome.status != 0


@pytest.mark.parametrize(
    ("is_first", "options"),
    [
        pytest.param(True, [], marks=pytest.mark.slow),
        (False, []),
        pytest.param(False, ["--state-field=id"], marks=pytest.mark.slow),
        pytest.param(False, ["--partition-by=part"], marks=pytest.mark.slow),
        pytest.param(False, ["--checkpoint=point"], marks=pytest.mark.slow),
    ],
)
def test_a_kill_at_any_step_loses_and_repeats_nothing(rowferry, tmp_path, put, is_first, options):
    def deliver(last):
        put("m.zip", zipped({f"{n}.csv": f"id,part\n{n},{n % 2}\n" for n in range(1, last + 1)}))

    copy = ("copy", "m.zip", *INTO_LAKE, *options)
    for step in itertools.count(1):
        for path in tmp_path.iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
        if not is_first:
            deliver(1)
            rowferry(*copy)
            (tmp_path / "point").unlink(missing_ok=True)
        deliver(3)
        was_killed = killed_at(rowferry, step, copy)
        # A checkpoint needs the same files. Without one, more may have come meanwhile.
        last = 3 if "--checkpoint=point" in options else 4
        deliver(last)
        rowferry(*copy)
        assert ids(tmp_path / "lake") == list(range(1, last + 1)), step
        if not was_killed:
            break
    assert step > 10


def test_a_kill_at_any_step_of_a_copy_into_one_file(rowferry, tmp_path, put):
    put("a.csv", csv(1))
    for step in itertools.count(1):
        state = ("--state", f"{step}.state")
        was_killed = killed_at(rowferry, step, ("copy", "a.csv", f"{step}-first.csv", *state))
        rowferry("copy", "a.csv", f"{step}-second.csv", *state)
        assert [path.read_text() for path in tmp_path.glob(f"{step}-*.csv")] == [csv(1)], step
        if not was_killed:
            break
    assert step > 10


def test_later_files_may_lack_a_renamed_column(put, load):
    put("in/a.csv", "number\n1\n")
    assert load("in", "--rename", "number=id") == [1]
    put("in/b.csv", csv(2))
    assert load("in", "--rename", "number=id") == [1, 2]


def test_a_file_sent_again_under_another_name_is_pointed_out(rowferry, put, load):
    put("in/a.csv", csv(1))
    load("in")
    put("in/a (1).csv", csv(1))
    assert "same bytes" in rowferry("copy", "in", *INTO_LAKE).stderr


def test_one_file_cannot_collect_the_rows_of_several_runs(rowferry, put):
    put("in/a.csv", csv(1))
    rowferry("copy", "in", "all.parquet", "--state", "s")
    put("in/b.csv", csv(2))
    said = rowferry("copy", "in", "all.parquet", "--state", "s", status=1).stderr
    assert "write to a folder with --append" in said
