import json

import pytest


@pytest.fixture
def read(rowferry, tmp_path):
    def run(content):
        (tmp_path / "in.jsonl").write_text(content)
        return rowferry.read_with_messages("in.jsonl")

    return run


def test_members_are_joined_by_name_at_any_depth(read):
    table, _ = read('{"a":1,"s":{"x":[1]}}\n\n{"s":{"y":"b","x":[2.5]},"b":true}\r\n')
    assert table.to_pylist() == [
        {"a": 1, "s": {"x": [1], "y": None}, "b": None},
        {"a": None, "s": {"x": [2.5], "y": "b"}, "b": True},
    ]


def test_an_indented_array_is_a_table_too(read):
    rows = [{"id": 1726275868403174266, "code": "007"}, {"id": 2, "code": "12"}]
    assert read(json.dumps(rows, indent=2))[0].to_pylist() == rows


def test_mixed_values_become_text_with_a_warning(read):
    table, said = read('{"x":1}\n{"x":{"a":2}}\n')
    assert table["x"].to_pylist() == ["1", '{"a":2}']
    assert "read as text" in said


@pytest.mark.parametrize("line", ['{"x":', '{"x":' + "[" * 100_000 + "]" * 100_000 + "}"], ids=len)
def test_a_bad_line_is_named(rowferry, tmp_path, line):
    (tmp_path / "in.jsonl").write_text(f'{{"x":1}}\n{line}\n')
    assert "line 2" in rowferry("copy", "in.jsonl", "out.csv", status=1).stderr
