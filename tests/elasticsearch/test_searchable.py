"""--out-full-text, --out-mapping, and the note about free text."""

import json

import pytest

from tests.elasticsearch.cluster import new_name
from tests.elasticsearch.tables import save, values

SENTENCE = "The parcel came two days late and one corner of the box was badly crushed"
REVIEWS = {"id": [1, 2], "body": [SENTENCE, "Fine"], "city": ["New York", "York"]}
FOLDING = {"analyzer": {"folded": {"tokenizer": "standard", "filter": ["lowercase"]}}}


@pytest.fixture
def index():
    return new_name()


@pytest.fixture
def load(rowferry, cluster, index, tmp_path):
    def run(*options, columns=REVIEWS, mapping=None, status=0):
        if mapping is not None:
            text = mapping if isinstance(mapping, str) else json.dumps(mapping)
            (tmp_path / "mapping.json").write_text(text)
            options = (*options, "--out-mapping", "mapping.json")
        source = save(tmp_path, columns)
        return rowferry(
            "copy", source, cluster.url(index), "--key=id", *options, status=status
        ).stderr

    return run


def found(cluster, index, kind, field, text):
    hits = cluster("POST", f"/{index}/_search", {"query": {kind: {field: text}}})["hits"]["hits"]
    return sorted(hit["_id"] for hit in hits)


def settings_of(cluster, index):
    return cluster("GET", f"/{index}/_settings?flat_settings=true")[index]["settings"]


def test_full_text_finds_a_word_and_keeps_the_whole_value(rowferry, cluster, index, load):
    for _ in range(2):
        assert "free text" not in load("--out-full-text", "body")
    assert found(cluster, index, "match", "body", "PARCEL") == ["1"]
    assert found(cluster, index, "term", "body.keyword", SENTENCE) == ["1"]
    assert found(cluster, index, "match", "city", "York") == ["2"]
    read = rowferry.read(cluster.url(index), "--where", "body = 'Fine'")
    assert read.to_pylist() == [{"id": 2, "body": "Fine", "city": "York"}]
    load("--overwrite")
    assert found(cluster, index, "match", "body", "parcel") == ["1"]


@pytest.mark.parametrize("names", ["*", "o.t,a.b,Tags"])
def test_full_text_in_structs_lists_and_dotted_names(cluster, index, load, names):
    columns = {"id": [1], "o": [{"t": "a b", "n": 1.5}], "a.b": ["a b"], "tags": [["a b", "c"]]}
    load("--out-full-text", names, columns=columns)
    for field in ("o.t", "a.b", "tags"):
        assert found(cluster, index, "match", field, "b") == ["1"]
    assert cluster.mappings(index)["properties"]["o"]["properties"]["n"] == {"type": "double"}


def test_full_text_in_a_copy_of_an_index(rowferry, cluster, index):
    source = cluster.create([{"body": SENTENCE}], {"body": "keyword"})
    rowferry("copy", cluster.url(source), cluster.url(index), "--out-full-text", "body")
    assert found(cluster, index, "match", "body", "parcel") == ["0"]


def test_a_keyword_becomes_full_text_only_by_overwriting(cluster, index, load):
    load()
    said = load("--out-full-text", "body", columns={**REVIEWS, "id": [3, 4]}, status=2)
    assert 'the index has "keyword"' in said and cluster.count(index) == 2
    load("--out-full-text", "more", columns={**REVIEWS, "more": ["a b", "c"]})
    assert found(cluster, index, "match", "more", "b") == ["1"]
    load("--out-full-text", "body", "--overwrite")
    assert found(cluster, index, "match", "body", "parcel") == ["1"]


def test_a_note_points_out_free_text_in_a_new_index(load):
    columns = {**REVIEWS, "o": [{"t": [SENTENCE]}, None], "link": ["https://a/" + "b" * 99, ""]}
    said = load(columns=columns)
    assert 'free text in "body", "o.t" is' in said and "--out-full-text" in said
    assert "free text" not in load(columns=columns)
    assert "free text" in load("--overwrite")
    chosen = {"properties": {"body": {"type": "keyword", "ignore_above": 8191}}}
    assert "free text" not in load("--overwrite", mapping=chosen)


@pytest.mark.parametrize("overwrites", [False, True])
def test_a_file_gives_mappings_and_settings(rowferry, cluster, index, load, overwrites):
    if overwrites:
        cluster.create(properties={"body": "keyword"}, name=index)
    fields = {"body": {"type": "text", "analyzer": "folded"}, "o.ip": {"type": "ip"}}
    settings = {"number_of_shards": 2, "index": {"number_of_replicas": 2}, "analysis": FOLDING}
    mapping = {"mappings": {"properties": fields}, "settings": settings}
    columns = {**REVIEWS, "o": [{"ip": "10.0.0.1", "x": 0.1}, None]}
    load(*["--overwrite"] * overwrites, columns=columns, mapping=mapping)
    assert "warning" not in load(columns=columns, mapping=mapping)
    assert found(cluster, index, "match", "body", "Parcel") == ["1"]
    assert found(cluster, index, "term", "o.ip", "10.0.0.0/8") == ["1"]
    assert cluster.mappings(index)["properties"]["o"]["properties"]["x"] == {"type": "double"}
    held = settings_of(cluster, index)
    assert (held["index.number_of_shards"], held["index.number_of_replicas"]) == ("2", "2")
    assert values(rowferry.read(cluster.url(index), "--sort=id"), "o") == columns["o"]


def test_the_file_outranks_a_template(cluster, index, load):
    fields = {"body": {"type": "keyword"}, "id": {"type": "short"}}
    template = {"index_patterns": [index], "template": {"mappings": {"properties": fields}}}
    cluster("PUT", f"/_index_template/{index}", template)
    load(mapping={"properties": {"body": {"type": "text"}}})
    held = cluster.mappings(index)["properties"]
    assert [held[name]["type"] for name in ("body", "id", "city")] == ["text", "short", "keyword"]


def test_the_file_may_be_what_a_server_says_of_an_index(cluster, index, load):
    model = cluster.create(properties={"body": "text"}, shards=3, dynamic="false")
    load(mapping=cluster("GET", f"/{model}"))
    assert cluster.mappings(index)["properties"] == {"body": {"type": "text"}}
    assert settings_of(cluster, index)["index.number_of_shards"] == "3"


def test_an_index_that_exists_is_compared_with_the_file(cluster, index, load):
    load()
    said = load(mapping={"properties": {"id": {"type": "keyword"}}}, status=2)
    assert 'the index has "long"' in said
    assert "index.number_of_shards" in load(mapping={"settings": {"number_of_shards": 2}})


@pytest.mark.parametrize(
    ("options", "mapping", "status", "says"),
    [
        (["--out-full-text", "bdy"], None, 2, 'did you mean "body"'),
        (["--out-full-text", "id"], None, 2, "does not hold text"),
        (["--out-full-text", "x*"], None, 2, "no column of text"),
        (
            ["--out-full-text", "body"],
            {"properties": {"body": {"type": "ip"}}},
            2,
            "different ways",
        ),
        (["--out-mapping", "absent.json"], None, 1, "absent.json"),
        ([], "{", 2, "not a JSON object"),
        ([], {"mapping": {"properties": {}}}, 2, 'has "mapping"'),
        ([], {"mappings": []}, 2, 'has "mappings"'),
        ([], {"properties": {"body": "text"}}, 2, "not an object"),
        ([], {"properties": {"a": {"properties": 1}, "a.b": {}}}, 2, "not an object"),
        ([], {"properties": {"body": {"type": "txt"}}}, 1, "check the file"),
        ([], {"settings": {"number_of_shard": 1}}, 1, "unknown setting"),
    ],
)
def test_a_wrong_wish_creates_no_index(cluster, index, load, options, mapping, status, says):
    assert says in load(*options, mapping=mapping, status=status)
    assert cluster("GET", f"/{index}*") == {}


def test_numbers_for_a_field_that_was_made_from_text_are_pointed_out(load):
    load(columns={"id": [1], "n": ["unknown"]})
    assert "maps it as a keyword" in load(columns={"id": [1], "n": [5]})


def test_a_load_without_the_key_of_earlier_loads_is_pointed_out(rowferry, cluster, index, tmp_path):
    source = save(tmp_path, REVIEWS)
    rowferry("copy", source, cluster.url(index), "--key=id")
    assert "added beside them" in rowferry("copy", source, cluster.url(index)).stderr


def test_a_name_that_is_the_start_of_a_dotted_one(load):
    said = load(columns={"id": [1], "Qty": [2], "Qty. sent": [1]}, status=None)
    assert "a dot in a name stands for an object" in said
