"""hbdump and hbload, with HBase's own client writing the start and reading the end."""

import random
import socket
import time
from pathlib import Path

import pytest

from tests.hbase import sync_model
from tests.hbase.site import content_of, dump_text, numbered
from tools.servers.hadoop import write_site
from tools.servers.hbase_client import Cell


def load(hbload, table, text, *switches, status=0):
    (hbload.folder / "in.json").write_text(text)
    return hbload(*table.flags, "--inputFile", "in.json", *switches, status=status)


@pytest.fixture
def dead_site(tmp_path):
    """A site file that names a port of ours on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        quorum = f"127.0.0.1:{reserved.getsockname()[1]}"
        yield write_site(tmp_path / "dead-site.xml", {"hbase.zookeeper.quorum": quorum})


@pytest.mark.parametrize("switches", sync_model.COMBINATIONS, ids=lambda s: "".join(s) or "none")
def test_the_five_switches(hbload, table, switches):
    sync_model.check_combination(hbload, table, switches)


def test_the_dump_is_that_of_the_java_client_and_loads_back(hbdump, hbload, table, tmp_path):
    rng = random.Random(1)
    content = {
        rng.randbytes(3): {
            (rng.choice((b"f", b"g")), rng.randbytes(rng.randrange(3))): rng.randbytes(length)
            for length in range(rng.randint(1, 9))
        }
        for _ in range(500)
    }
    table.put(content)
    table.java.run("dump", table.name, tmp_path / "java.json")
    dumped = hbdump(*table.flags)
    assert dumped.stdout == (tmp_path / "java.json").read_bytes()
    assert dumped.stderr == ""

    table.clear()
    assert load(hbload, table, dumped.text).text == f"hbload: {len(content)} modification(s)\n"
    assert table.content() == content
    again = load(hbload, table, dumped.text, "--updValues", "--delValues", "--delRows")
    assert again.text == "hbload: 0 modification(s)\n"


def test_an_empty_dump_empties_the_table(hbdump, hbload, table):
    table.put(numbered(5))
    assert load(hbload, table, "{}", "--delRows").text == "hbload: 5 modification(s)\n"
    assert hbdump(*table.flags).text == "{\n}\n"


def test_a_few_rows_of_a_large_table(hbload, table):
    content = numbered(6000, columns=1)
    table.put(content)
    # Far enough apart for the scan to give way to gets.
    changed = {key: {(b"f", b"c0"): b"new"} for key in list(content)[::50]}
    assert load(hbload, table, dump_text(changed), "--updValues").text.startswith("hbload: 120 ")
    assert table.content() == content | changed


def test_a_namespace_and_the_syntax_of_jopt(hbdump, site, tmp_path):
    table = site.create(prefix="shop:")
    table.put(content_of({"k": {"f:q": "v"}}))
    name = table.name.split(":")[1]
    (tmp_path / "out").write_text("replaced")
    env = {"HBASE_CONF_DIR": str(site.server.folder)}
    assert hbdump(f"--table={name}", "-namespace", "shop", "--out", "out", env=env).stdout == b""
    assert (tmp_path / "out").read_text() == '{\n    "k": { "f": { "q": "v" } }\n}\n'


def test_cells_from_the_future_are_updated_and_deleted(hbload, site):
    table = site.create()
    future = int(time.time() * 1000) + 10**9
    places = [(b"a", b"changed"), (b"a", b"dropped"), (b"b", b"q")]
    table.java.put(table.name, [Cell(key, b"f", name, b"old", future) for key, name in places])
    switches = ("--updValues", "--delValues", "--delRows")
    load(hbload, table, '{"a": {"f": {"changed": "new"}}}', *switches)
    assert table.content() == content_of({"a": {"f:changed": "new"}})


@pytest.mark.parametrize(
    ("last_row", "cause"),
    [
        ('"z": {"nope": {"q": "v"}}}', 'no column family "nope"'),
        ('"z": {"f": {"q": nul}}}', "line 1"),
        ('"0000001": {}}', "repeated"),
        ('"z": {}} {}', "end of the file"),
    ],
    ids=["family", "syntax", "repeated key", "second dump"],
)
def test_a_fault_at_the_end_of_the_file_changes_nothing(hbload, table, last_row, cause):
    table.put(before := content_of({"kept": {"f:q": "v"}}))
    text = f"{dump_text(numbered(20_000))[:-1]}, {last_row}"
    failed = load(hbload, table, text, "--delRows", status=1)
    assert failed.stderr.startswith("ERROR: ")
    assert cause in failed.stderr
    assert failed.stdout == b""
    assert table.content() == before


def test_a_missing_table(hbdump, hbload, site, tmp_path):
    table = site.missing()
    (tmp_path / "out.json").write_text("the last good dump")
    failed = hbdump(*table.flags, "--outputFile", "out.json", status=1)
    assert f'the table "{table.name}" does not exist' in failed.stderr
    assert (tmp_path / "out.json").read_text() == "the last good dump"
    cause, remedy, output = load(hbload, table, "{}", status=1).stderr.splitlines()
    assert "does not exist" in cause
    assert remedy.startswith("  remedy: ") and output.startswith("  output: ")


def test_a_full_disk_is_a_failure(hbdump, table):
    table.put(numbered(5))
    with Path("/dev/full").open("wb") as full:
        assert hbdump.start(*table.flags, stdout=full).wait() == 1


def test_malformed_json_is_reported_before_the_cluster_is_needed(hbload, dead_site, tmp_path):
    (tmp_path / "in.json").write_text('{\n"k": {"f": }')
    flags = ["--configFile", dead_site, "--table", "t", "--inputFile", "in.json"]
    assert "in.json, line 2" in hbload(*flags, status=1).stderr


def test_an_unreachable_cluster(hbdump, dead_site):
    failed = hbdump("--configFile", dead_site, "--table", "t", "--clientRetries", 1, status=1)
    assert "cannot reach the cluster" in failed.stderr
    assert "connection refused" in failed.stderr


def test_site_files_are_layered_and_their_secrets_hidden(hbdump, dead_site, tmp_path):
    (tmp_path / "first.xml").write_text(
        '<configuration xmlns:xi="http://www.w3.org/2001/XInclude">'
        "<property><name>fixed</name><value>first</value><final>true</final></property>"
        "<property><name>open</name><value>first</value></property>"
        f'<xi:include href="{dead_site.name}"/></configuration>'
    )
    second = {"fixed": 2, "open": 2, "hbase.client.retries.number": 99, "a.password": "hunter2"}
    write_site(tmp_path / "second.xml", second)
    files = ["--configFile", "first.xml", "--configFile", "second.xml"]
    hbdump(*files, "--table", "t", "--clientRetries", 0, "--dumpConfigFile", "keys", status=1)
    keys = dict(line.split(" -> ") for line in (tmp_path / "keys").read_text().splitlines())
    assert keys.pop("hbase.zookeeper.quorum") in dead_site.read_text()
    assert keys == {
        "a.password": "(hidden)",
        "fixed": "first",
        "open": "2",
        "hbase.client.retries.number": "0",
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--table is missing"),
        (["--table"], "requires an argument"),
        (["--table", "t", "stray"], "stray"),
        (["--table", "t", "--tabel", "u"], "not a recognized option"),
        (["--table", "t", "--c", "1"], "several options"),
        (["--table", "t", "--clientRetries", "many"], "whole number"),
        (["--table", "t", "--keytab", "k"], "go together"),
    ],
)
def test_a_wrong_call_shows_the_options(hbdump, dead_site, arguments, cause):
    failed = hbdump("--configFile", dead_site, *arguments, status=1)
    assert cause in failed.stderr.split(" * * * * * ERROR: ")[1].splitlines()[0]
    assert "* --table <mytable>" in failed.stderr


def test_help_lists_every_option_of_hbtools(hbdump, hbload):
    common = "clientRetries configFile dumpConfigFile help keytab namespace principal table"
    for program, own in (
        (hbdump, ["--outputFile"]),
        (hbload, ["--inputFile", *sync_model.SWITCHES]),
    ):
        words = program("--help").text.split()
        assert set(words) >= {*own, *(f"--{name}" for name in common.split())}
