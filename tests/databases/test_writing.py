"""Copies into PostgreSQL and SQLite, as each database's own client sees them."""

import json
import subprocess
import time
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.xlsx import save_rows


@pytest.fixture
def load(rowferry, tmp_path):
    def loading(database, text, *options, status=0):
        (tmp_path / "in.csv").write_text(text)
        arguments = ["in.csv", database.location, "--out-table", "t", *options]
        return rowferry("copy", *arguments, status=status).stderr

    return loading


def test_a_missing_table_gets_exact_types_and_a_primary_key(rowferry, tmp_path, pg):
    columns = {
        "id": [1],
        "price": pa.array([Decimal("10.50")], pa.decimal128(9, 2)),
        "day": [date(2025, 1, 6)],
        "at": pa.array([datetime(2025, 1, 6, 8)], pa.timestamp("us", "UTC")),
        "tags": [["a,b", 'say "\\"', None]],
        "who": [{"name": "Zoë"}],
        "raw": [b"\x00\xff"],
    }
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    rowferry("copy", "in.parquet", pg.location, "--out-table", "t", "--key", "id", "--verify")
    types = pg.run(
        "select format_type(atttypid, atttypmod) from pg_attribute"
        " where attrelid = 't'::regclass and attnum > 0 order by attnum"
    )
    assert types == [
        *("bigint", "numeric(9,2)", "date", "timestamp with time zone"),
        *("text[]", "json", "bytea"),
    ]
    key = "select pg_get_constraintdef(oid) from pg_constraint where conrelid = 't'::regclass"
    assert pg.run(key + " and contype = 'p'") == ["PRIMARY KEY (id)"]
    values = "price, day, at at time zone 'UTC', tags[2], tags[3] is null, who->>'name', raw"
    assert pg.run(f"select {values} from t") == [
        '10.50|2025-01-06|2025-01-06 08:00:00|say "\\"|t|Zoë|\\x00ff'
    ]


def test_an_existing_table_keeps_its_defaults_and_matches_by_name(load, database):
    database.run("create table t (note text default 'new', n smallint, id integer primary key)")
    assert "verified" in load(database, "ID,N\n1,5\n2,6\n", "--verify")
    assert database.run("select id, n, note from t order by id") == ["1|5|new", "2|6|new"]
    assert 'has no column "extra"' in load(database, "id,extra\n3,1\n", "--append", status=1)


def test_a_table_with_rows_needs_a_key_or_a_mode(load, database):
    load(database, "id,n\n1,5\n")
    assert "--append" in load(database, "id,n\n2,6\n", status=1)
    assert "no primary key or unique index" in load(database, "id,n\n2,6\n", "--key=id", status=2)
    load(database, "id,n\n2,6\n", "--append")
    load(database, "id,n\n3,7\n", "--append", "--dry-run")
    assert database.run("select id from t order by id") == ["1", "2"]


def test_a_key_upserts_and_keeps_other_columns(load, database):
    database.run(
        "create table t (id integer primary key, n integer, note text);"
        "insert into t values (1, 1, 'a'), (2, 2, 'b')"
    )
    load(database, "id,n\n2,20\n3,30\n", "--key", "id")
    assert database.run("select * from t order by id") == ["1|1|a", "2|20|b", "3|30|"]


@pytest.mark.parametrize("exists", [False, True])
def test_a_key_that_the_source_repeats_or_lacks_is_rejected(load, tmp_path, database, exists):
    if exists:
        database.run("create table t (id integer primary key, n integer)")
    load(database, "id,n\n1,1\n2,2\n1,3\n,4\n", "--key", "id", "--rejects", "r.jsonl")
    assert database.run("select * from t order by id") == ["1|1", "2|2"]
    rejects = [json.loads(line) for line in (tmp_path / "r.jsonl").read_text().splitlines()]
    assert [(row["n"], row["_rowferry"]["column"]) for row in rejects] == [(3, "id"), (4, "id")]


def test_a_refused_row_is_named_by_its_cell_and_nothing_changes(rowferry, tmp_path, database):
    database.run("create table t (id integer, name text not null); insert into t values (0, 'old')")
    rows = [["id", "name"], *([n, None if n == 700 else "x"] for n in range(1, 1000))]
    save_rows(tmp_path / "in.xlsx", rows)
    arguments = ["copy", "in.xlsx", database.location, "--out-table", "t", "--overwrite"]
    said = rowferry(*arguments, status=1).stderr
    assert "cell B701" in said
    assert "the database was not changed" in said
    assert database.run("select * from t") == ["0|old"]
    assert "rejected 1 row" in rowferry(*arguments, "--rejects", "r.jsonl").stderr
    assert database.run("select count(*), sum(id) from t") == [f"998|{sum(range(1000)) - 700}"]


def test_the_database_rounds_nothing(load, database):
    database.run("create table t (price numeric(9,2))")
    assert "line 3" in load(database, "price\n1.25\n1.255\n", status=1)
    load(database, "price\n1.25\n1.255\n", "--round")
    assert database.run("select price from t order by 1") == ["1.25", "1.26"]


def test_sqlite_is_not_left_to_round_a_long_decimal(load, lite):
    lite.run("create table t (n numeric)")
    said = load(lite, "n\n0.12345678901234567890\n", "--type", "n=decimal(21,20)", status=1)
    assert "SQLite would round this number" in said


@pytest.mark.parametrize("declared", ["string", "numeric", "uuid"])
def test_sqlite_is_not_left_to_turn_text_into_another_number(load, lite, declared):
    lite.run(f"create table t (code {declared})")
    changed = ["01234", "1.50", "1e3", "+7", "12345678901234567890123"]
    text = "\n".join(["code", "A1", "1234", "1.5", *changed])
    assert "rejected 5 rows" in load(lite, text, "--type", "code=string", "--rejects", "r.jsonl")
    assert lite.run("select * from t") == ["A1", "1234", "1.5"]


def test_a_misfit_names_the_type_of_the_table(load, database):
    load(database, "amount\n20\n")
    said = load(database, "amount\n20.75\n", "--append", status=1)
    assert "the table's column holds int64" in said
    assert "a wider type" in said


def test_postgresql_is_not_left_to_round_a_time(load, pg):
    pg.run("create table t (at timestamp(2), span interval(1))")
    rows = ["2025-01-06T10:00:00.25,PT1.5S", "2025-01-06T10:00:00.255,", ",PT1.55S"]
    said = load(pg, "\n".join(["at,span", *rows]), "--rejects", "r.jsonl")
    assert "rejected 2 rows" in said
    assert pg.run("select * from t") == ["2025-01-06 10:00:00.25|00:00:01.5"]


def test_overwrite_keeps_grants_indexes_and_views(load, pg):
    pg.run(
        "create table t (id int); insert into t values (9); create index by_id on t (id);"
        "create view v as select * from t; grant select on t to public"
    )
    load(pg, "id\n1\n", "--overwrite")
    facts = "has_table_privilege('public', 't', 'select'), to_regclass('by_id')"
    assert pg.run(f"select id, {facts} from v") == ["1|t|by_id"]


def test_overwrite_does_not_cascade_into_another_table(load, database):
    database.run(
        "create table t (id integer primary key); insert into t values (1);"
        "create table child (id integer references t on delete cascade);"
        "insert into child values (1)"
    )
    assert '"child"' in load(database, "id\n1\n", "--overwrite", status=2)
    assert database.run("select * from child") == ["1"]


def test_a_table_can_be_copied_onto_itself(rowferry, database):
    database.run("create table t (id integer); insert into t values (1), (2), (3)")
    options = ["--table", "t", "--where", "id > 1", "--out-table", "t", "--overwrite"]
    rowferry("copy", database.location, database.location, *options)
    assert database.run("select id from t order by id") == ["2", "3"]


def test_a_kill_changes_nothing(rowferry, database):
    def has_stored_rows():
        if database.location.endswith(".sqlite"):
            return Path(database.location).stat().st_size > 1e6
        return database.run("select pg_relation_size('t') > 1e6") == ["t"]

    database.run("create table t (id int); insert into t values (9)")
    options = ["--from", "arrow", "--out-table", "t", "--overwrite"]
    rows = pa.table({"id": range(2_000_000)})
    deadline = time.monotonic() + 120
    with rowferry.start("copy", "-", database.location, *options, stdin=subprocess.PIPE) as process:
        pa.ipc.new_stream(process.stdin, rows.schema).write_table(rows, max_chunksize=50_000)
        process.stdin.flush()
        # The stream never ends, so the run waits with rows in the table's file.
        while not has_stored_rows():
            if process.poll() is not None or time.monotonic() > deadline:
                process.kill()
                pytest.fail("no rows reached the table")
            time.sleep(0.05)
        process.kill()
    assert database.run("select * from t") == ["9"]


def test_a_statement_may_not_end_the_transaction(load, database):
    database.run("create table t (id integer); insert into t values (9)")
    said = load(database, "id\n1\n", "--overwrite", "--out-before", "commit", status=2)
    assert "ended the copy's transaction" in said
    assert database.run("select * from t") == ["9"]


def test_a_dry_run_checks_the_table(load, database):
    database.run("create table t (id integer, n integer); insert into t values (9, 9)")
    options = ["--dry-run", "--overwrite"]
    assert 'no column "extra"' in load(database, "id,extra\n1,1\n", *options, status=1)
    assert "unique index" in load(database, "id\n1\n", "--key", "id", *options, status=2)
    assert "line 3" in load(database, "id\n1\nx\n", *options, status=1)
    load(database, "id\n1\n", *options)
    assert database.run("select * from t") == ["9|9"]


def test_a_row_that_a_trigger_of_postgresql_drops_is_counted(load, pg):
    pg.run(
        "create table t (id int); create function f() returns trigger language plpgsql as"
        " 'begin return case when new.id > 1 then new end; end';"
        "create trigger odd before insert on t for each row execute function f()"
    )
    assert "kept out of the table: 1" in load(pg, "id\n1\n2\n")


def test_triggers_of_sqlite_neither_hide_nor_keep_a_row(load, lite):
    lite.run(
        "create table t (id integer);"
        "create trigger a before insert on t when new.id = 1 begin select raise(ignore); end;"
        "create trigger b after insert on t when new.id = 2 begin select raise(fail, 'no'); end;"
        "select 1"
    )
    said = load(lite, "id\n1\n2\n3\n", "--rejects", "r.jsonl")
    assert "kept out of the table: 1" in said
    assert "rejected 1 row" in said
    assert lite.run("select * from t") == ["3"]


def test_names_and_values_never_become_sql(rowferry, tmp_path, database):
    name, value = 'x"); drop table kept; --', "'); drop table kept; -- \\"
    database.run("create table kept (n integer)")
    pq.write_table(pa.table({name: [value, "other"]}), tmp_path / "in.parquet")
    for _ in range(2):
        options = ["--out-table", name, "--key", '"' + name.replace('"', '""') + '"']
        rowferry("copy", "in.parquet", database.location, *options)
    condition = "\"{}\" = '{}'".format(name.replace('"', '""'), value.replace("'", "''"))
    back = rowferry.read(database.location, "--table", name, "--where", condition)
    assert back.to_pydict() == {name: [value]}
    assert database.run("select count(*) from kept") == ["0"]


def test_statements_before_and_after_share_the_transaction(load, database):
    database.run("create table log (note text)")
    before = ["--out-before", "insert into log values ('before')"]
    load(database, "id\n1\n", *before, "--out-after", "select * from missing", status=1)
    assert database.run("select * from log") == []
    load(database, "id\n1\n", *before, "--out-after", "insert into log select 'id' || id from t")
    assert database.run("select * from log order by 1") == ["before", "id1"]


def test_state_copies_only_new_files_and_needs_a_key(rowferry, tmp_path, lite):
    (tmp_path / "in").mkdir()
    arguments = ["copy", "in/", lite.location, "--out-table", "t", "--state", "s.state"]
    (tmp_path / "in/a.csv").write_text("id,n\n1,1\n")
    assert "--key" in rowferry(*arguments, "--append", status=2).stderr
    rowferry(*arguments, "--key", "id")
    lite.run("update t set n = 5")
    (tmp_path / "in/b.csv").write_text("id,n\n2,2\n")
    rowferry(*arguments, "--key", "id")
    assert lite.run("select * from t") == ["1|5", "2|2"]


def test_an_upsert_leaves_the_required_columns_that_the_source_lacks(load, database):
    database.run("create table t (id integer primary key, name text not null, n integer)")
    database.run("insert into t values (1, 'Ann', 5), (2, 'Bob', 6)")
    load(database, "id,n\n2,60\n", "--key", "id")
    assert database.run("select * from t order by id") == ["1|Ann|5", "2|Bob|60"]
    assert "name" in load(database, "id,n\n1,50\n3,70\n", "--key", "id", status=1)
    assert database.run("select * from t order by id") == ["1|Ann|5", "2|Bob|60"]


def test_text_is_read_as_the_types_of_the_table(load, pg):
    pg.run("create table t (id integer, amount numeric(9,2), day date)")
    options = ("--locale", "de", "--date-order", "dmy", "--rejects", "bad.jsonl", "--verify")
    text = "id;amount;day\n1;1.234,5;03/02/2025\n2;open;04/02/2025\n3;7;soon\n"
    assert "verified" in load(pg, text, *options)
    assert pg.run("select * from t") == ["1|1234.50|2025-02-03"]


def test_all_columns_that_the_table_lacks_are_named_at_once(load, database):
    database.run("create table t (id integer)")
    assert 'has no column "a", "b"' in load(database, "id,a,b\n1,2,3\n", status=1)


def test_a_new_table_beside_its_namesake_is_pointed_out(load, pg):
    pg.run('create table "T" (id integer)')
    assert "differs only in letter case" in load(pg, "id\n1\n")
