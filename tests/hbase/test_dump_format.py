"""The dump as a file format. None of this needs a server."""

import json
import random

import pytest

from tests.hbase.site import dump_text

EXAMPLE = rb"""{
    "a": { "f": { "p": "C:\\x5Ctmp", "q": "say \\x22hi\\x22" }, "g": { "n": "" } }
   ,"\\xFF": { "f": { "": "\\xC3\\xA9" } }
}
"""


def cells(rowferry, text, *options):
    (rowferry.folder / "in.hbdump").write_bytes(text if isinstance(text, bytes) else text.encode())
    table = rowferry.read("in.hbdump", "--cells", *options)
    return [tuple(row.values()) for row in table.to_pylist()]


def test_the_layout_is_recognised_whatever_the_name(rowferry, tmp_path):
    (tmp_path / "table.json").write_bytes(EXAMPLE)
    assert rowferry.read("table.json").to_pydict() == {
        "key": [b"a", b"\xff"],
        "f:": [None, "é"],
        "f:p": ["C:\\tmp", None],
        "f:q": ['say "hi"', None],
        "g:n": ["", None],
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_any_layout_and_order_is_written_back_as_hbdump_would(rowferry, encoding):
    shuffled = json.loads(EXAMPLE, object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    text = "\ufeff" + json.dumps(shuffled, indent="\t").replace("\n", "\r\n")
    done = rowferry(
        "copy", "-", "-", "--from", "hbdump", "--to", "hbdump", stdin=text.encode(encoding)
    )
    assert done.stdout == EXAMPLE


def test_an_empty_table(rowferry):
    done = rowferry("copy", "-", "-", "--from", "hbdump", "--to", "hbdump", stdin=b" { } ")
    assert done.stdout == b"{\n}\n"


def test_a_table_becomes_a_dump(rowferry, tmp_path):
    (tmp_path / "in.csv").write_text("id,name,job:title\nb,Zoë,\na,Al,cook\n")
    rowferry("copy", "in.csv", "out.hbdump", "--key", "id", "--out-family", "f")
    assert (tmp_path / "out.hbdump").read_text() == (
        "{\n"
        '    "a": { "f": { "name": "Al" }, "job": { "title": "cook" } }\n'
        '   ,"b": { "f": { "name": "Zo\\\\xC3\\\\xAB" } }\n'
        "}\n"
    )


@pytest.mark.parametrize(
    ("spelled", "stored"),
    [
        (r'"\\x41\\x0a\\xfF"', b"A\n\xff"),
        (r'"\\X41 \\0x01 \\"', b"\\X41 \\0x01 \\"),
        (r'"\\\\x41"', b"\\A"),
        (r'"\\x5Cx41"', b"\\x41"),
        (r'"\"\n\/\u0000\u005cx41"', b'"\n/\x00A'),
        ('"é€\\ud83d\\ude00"', "é€😀".encode()),
        ("1.50", b"1.50"),
        ("-0", b"-0"),
        ("1e3", b"1e3"),
        ("true", b"true"),
    ],
)
def test_values(rowferry, spelled, stored):
    assert cells(rowferry, f'{{"k":{{"f":{{"q":{spelled}}}}}}}') == [(b"k", "f", b"q", stored)]


def test_latin1_gives_the_bytes_that_hbtools_stored(rowferry):
    assert cells(rowferry, '{"k":{"f":{"q":"é\\\\xFF"}}}', "--latin1")[0][3] == b"\xe9\xff"
    with pytest.raises(AssertionError, match="Latin-1 lacks"):
        cells(rowferry, '{"k":{"f":{"q":"€"}}}', "--latin1")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ('"k": {"f": {"q": null}}', "expected a string"),
        ('"k": {"f": {"q": [1]}}', "expected a string"),
        ('"k": {"f": {"q": 007}}', "expected a string"),
        ('"k": {"f": null}', "starts a family"),
        ('"k": "text"', "starts a row"),
        ("'k': {}", "double quotes"),
        ('"k": {"f": {"q": "v",}}', "qualifier in double quotes"),
        ('"k": {} // note', "a comma or }"),
        ('"k": {"f": {"q": "a\tb"}}', "control character"),
        (r'"k": {"f": {"q": "\x41"}}', "two backslashes"),
        (r'"k": {"f": {"q": "\ud83d"}}', "bad escape"),
        (r'"k": {"f": {"q": "\\xZZ"}}', "two hex digits"),
        (r'"k": {"f": {"q": "\\x4"}}', "two hex digits"),
        ('"k": {"f": {"q": "open}}', "no closing quote"),
        (r'"k": {"f": {"A": "1", "\\x41": "2"}}', "column twice"),
        ('"k": {"f": {"a": "1"}, "f": {"b": "2"}}', 'family "f" twice'),
        ('"first": {}', "repeated"),
        ('"": {"f": {"q": "v"}}', "key is empty"),
        ('"k": {"": {"q": "v"}}', "column family"),
        ('"k": {}} {', "the end of the file"),
    ],
)
def test_a_fault_is_named_with_its_line(rowferry, tmp_path, row, cause):
    (tmp_path / "in.hbdump").write_text(f'{{\n"first": {{}},\n{row}\n}}\n')
    said = rowferry("copy", "in.hbdump", "out.hbdump", status=1).stderr
    assert "in.hbdump, line 3" in said
    assert cause in said
    assert not (tmp_path / "out.hbdump").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"[]", "starts a dump"),
        (EXAMPLE[:-3], "ends before"),
        (b'{"k":{"f":{"q":"\xe9"}}}', "not UTF-8"),
    ],
    ids=["empty", "array", "cut", "latin-1"],
)
def test_a_file_that_is_no_dump(rowferry, content, cause):
    assert cause in rowferry("head", "-", "--from", "hbdump", stdin=content, status=1).stderr


def test_more_than_fits_in_memory_is_sorted(rowferry, tmp_path):
    rng = random.Random(5)
    rows = {f"{rng.random()}": {"f": {"q": "v" * rng.randrange(3000)}} for _ in range(40_000)}
    rows["wider than a chunk"] = {"f": {"q": "w" * 1_500_000}}
    (tmp_path / "in.hbdump").write_text(json.dumps(rows))
    rowferry("copy", "in.hbdump", "out.hbdump", "--memory", "16MiB")
    same = list(json.loads((tmp_path / "out.hbdump").read_text()).items()) == sorted(rows.items())
    assert same


def test_every_byte_at_every_place_in_a_word_survives(rowferry, tmp_path):
    content = {
        bytes([byte, lead]): {(b"f", b"q"): b"a" * lead + bytes([byte]) + b"z" * 9}
        for byte in range(256)
        for lead in range(9)
    }
    (tmp_path / "any.hbdump").write_text(dump_text(content))
    written = rowferry("copy", "any.hbdump", "-", "--to", "hbdump").stdout
    assert written.isascii()
    assert cells(rowferry, written) == [
        (key, "f", b"q", row[b"f", b"q"]) for key, row in content.items()
    ]


def test_too_many_columns_for_a_table(rowferry, tmp_path):
    (tmp_path / "in.hbdump").write_text(json.dumps({"k": {"f": dict.fromkeys(range(20_001), 1)}}))
    assert "--cells" in rowferry("head", "in.hbdump", status=1).stderr
    assert len(rowferry.read("in.hbdump", "--columns", "f:*")["f:*"][0]) == 20_001
