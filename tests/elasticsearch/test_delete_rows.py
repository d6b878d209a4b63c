"""--out-delete-rows, with its guards and its dry run."""

import json

import pyarrow as pa
import pytest

from tests.elasticsearch.cluster import new_name
from tests.elasticsearch.proxy import HANG_UP, Reply
from tests.elasticsearch.tables import rejects, save

SYNC = ("--key", "id", "--out-delete-rows")
BEFORE = {str(n): {"id": n, "n": n} for n in range(4)}


@pytest.fixture
def index(cluster):
    return cluster.create(BEFORE.values(), {"id": "long", "n": "long"}, shards=2)


@pytest.fixture
def csv(tmp_path):
    def write(*lines):
        (tmp_path / "in.csv").write_text("\n".join(["id,n", *lines, ""]))
        return ["in.csv", "--type", "id=int64", "--type", "n=int64"]

    return write


def is_delete(request):
    return request.is_bulk and request.body.startswith(b'{"delete"')


@pytest.mark.parametrize("more", [[], ["--max-deletes", 2], ["--out-operation", "upsert"]])
def test_the_index_ends_up_with_the_rows_of_the_source(rowferry, cluster, index, csv, more):
    source = csv("1,10", "3,3", "7,7")
    said = rowferry("copy", *source, cluster.url(index), *SYNC, "--verify", *more).stderr
    assert "deleted 2 documents" in said
    assert {key: each["n"] for key, each in cluster.documents(index).items()} == {
        "1": 10,
        "3": 3,
        "7": 7,
    }


def test_a_missing_index_is_created_but_not_by_a_dry_run(rowferry, cluster, csv):
    index = new_name()
    rowferry("copy", *csv("1,1"), cluster.url(index), *SYNC, "--dry-run")
    assert cluster("GET", f"/{index}*") == {}
    rowferry("copy", *csv("1,1"), cluster.url(index), *SYNC)
    assert cluster.documents(index) == {"1": {"id": 1, "n": 1}}


def test_a_dry_run_counts(rowferry, cluster, index, csv):
    said = rowferry("copy", *csv("1,10", "7,7", "8,8"), cluster.url(index), *SYNC, "--dry-run")
    assert "2 documents added, 1 written again, 3 deleted" in said.stderr
    repeated = rowferry(
        "copy", *csv("1,1", "1,2"), cluster.url(index), *SYNC, "--dry-run", status=1
    )
    assert "repeated" in repeated.stderr
    assert cluster.documents(index) == BEFORE


@pytest.mark.parametrize(
    ("lines", "options", "status", "says"),
    [
        (["1,9"], ["--max-deletes", 2], 1, "3 documents would be deleted, and --max-deletes is 2"),
        ([], [], 1, "the source is empty"),
        (["1,9", ",5"], [], 1, "the key is empty"),
        (["1,9", ",5"], ["--rejects", "rejects.jsonl"], 1, "without a readable key"),
        (["1,9", "x,5"], ["--rejects", "rejects.jsonl"], 1, "without a readable key"),
        (["1,9"], ["--where", "n > 0"], 2, "with --where"),
        (["1,9"], ["--limit", 1], 2, "with --limit"),
        (["1,9"], ["--checkpoint", "steps"], 2, "--checkpoint"),
        (["1,9"], ["--overwrite"], 2, "--overwrite"),
        (["1,9"], ["--out-unordered"], 2, "--out-unordered"),
    ],
)
def test_a_guard_leaves_everything_as_it_was(
    rowferry, cluster, index, csv, lines, options, status, says
):
    mappings = cluster.mappings(index)
    command = ["copy", *csv(*lines), cluster.url(index), *SYNC, "--add-column", "extra=1"]
    assert says in rowferry(*command, *options, status=status).stderr
    assert cluster.count(index) == 4 and cluster.documents(index) == BEFORE
    assert cluster.mappings(index) == mappings


def test_rows_need_ids_and_a_limit_needs_deletes(rowferry, cluster, index, csv):
    command = ["copy", *csv("1,1"), cluster.url(index)]
    assert "--key" in rowferry(*command, "--out-delete-rows", status=2).stderr
    assert "only limits" in rowferry(*command, "--overwrite", "--max-deletes=0", status=2).stderr
    assert cluster.documents(index) == BEFORE


def test_an_empty_source_empties_the_index_if_a_limit_says_so(rowferry, cluster, index, csv):
    rowferry("copy", *csv(), cluster.url(index), *SYNC, "--max-deletes", 4)
    assert cluster.documents(index) == {}


def test_a_rejected_row_keeps_its_document(rowferry, cluster, csv, tmp_path):
    index = cluster.create(BEFORE.values(), {"id": "long", "n": "byte"})
    source = csv("0,9", "01,bad", "2,300")
    rowferry("copy", *source, cluster.url(index), *SYNC, "--rejects", "rejects.jsonl")
    assert [each["line"] for each in rejects(tmp_path)] == [3, 4]
    assert cluster.documents(index) == {"0": {"id": 0, "n": 9}, "1": BEFORE["1"], "2": BEFORE["2"]}


@pytest.mark.parametrize("options", [[], ["--columns", "n"]])
def test_from_index_to_index_with_odd_ids_and_routing(rowferry, cluster, index, options):
    source = cluster.create([{"n": 5}], {"n": "long"})
    cluster("PUT", f"/{source}/_doc/%C3%A9%25", {"n": 6})
    cluster("PUT", f"/{index}/_doc/%C3%A9%25", {"n": 0})
    for routing in "abcd":
        cluster("PUT", f"/{index}/_doc/%22{routing}?routing={routing}", {"n": 0})
    command = ["copy", cluster.url(source), cluster.url(index), "--out-delete-rows", *options]
    assert "with a query" in rowferry(*command, "--query", "n:5", status=2).stderr
    rowferry(*command)
    assert cluster.documents(index) == {"0": {"n": 5}, "é%": {"n": 6}}


def test_an_alias_with_a_filter_confines_the_deletes(rowferry, cluster, index, csv):
    alias = new_name()
    cluster("PUT", f"/{index}/_alias/{alias}", {"filter": {"range": {"n": {"gte": 2}}}})
    rowferry("copy", *csv("3,3"), cluster.url(alias), *SYNC)
    assert sorted(cluster.documents(index)) == ["0", "1", "3"]


def test_a_document_that_is_written_meanwhile_stays(rowferry, cluster, proxy, index, csv):
    def write_first(request):
        cluster("PUT", f"/{index}/_doc/2", {"n": 99})
        return request.forward()

    proxy.spoil(is_delete, write_first)
    said = rowferry("copy", *csv("1,1"), proxy.url(index), *SYNC).stderr
    assert "changed during the run" in said and "deleted 2 documents" in said
    assert cluster.documents(index) == {"1": BEFORE["1"], "2": {"n": 99}}


def test_deletes_survive_a_lost_answer_and_report_a_refusal(rowferry, cluster, proxy, index, csv):
    proxy.spoil(is_delete, lambda _: Reply(403, {"error": {"type": "security_exception"}}))
    said = rowferry("copy", *csv("1,1"), proxy.url(index), *SYNC, status=1).stderr
    assert "deletes the rest" in said and cluster.count(index) == 4
    proxy.spoil(is_delete, lambda request: request.forward() and HANG_UP)
    said = rowferry("copy", *csv("1,1"), proxy.url(index), *SYNC).stderr
    assert "deleted 3 documents" in said and "warning" not in said
    assert sorted(cluster.documents(index)) == ["1"]


def test_an_incomplete_listing_deletes_nothing(rowferry, cluster, proxy, index, csv):
    def drop_hits(request):
        reply = request.forward()
        if reply.status != 200:
            return reply  # An older server refuses the first way of paging that is tried.
        page = reply.json()
        page["hits"]["hits"] = []
        return Reply(200, json.dumps(page, separators=(",", ":")).encode())

    proxy.spoil(lambda request: b"seq_no_primary_term" in request.body, drop_hits, times=9)
    said = rowferry("copy", *csv("1,9"), proxy.url(index), *SYNC, status=1).stderr
    assert "announced 4 documents" in said and cluster.documents(index) == BEFORE


@pytest.mark.slow
def test_more_rows_and_ids_than_memory_holds(rowferry, newest_opensearch, tmp_path):
    index, count = new_name(), 40_000
    url = newest_opensearch.url(index)
    for first in (0, count // 2):
        ids = pa.array(range(first, first + count))
        source = save(tmp_path, {"id": ids, "pad": [f"{n:x}" * 8 for n in ids.to_pylist()]})
        rowferry("copy", source, url, *SYNC, "--memory", "16MiB")
    assert sorted(rowferry.read(url)["id"].to_pylist()) == ids.to_pylist()
