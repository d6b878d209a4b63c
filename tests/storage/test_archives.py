"""Archives that are written here by Hadoop's description; test_hdfs.py has one of its own tool."""

import pytest

INDEX = "%2F dir 1+493+a+b 0 0 a+b.csv c.csv \n%2Fa+b.csv file part-0 0 4 1+420+a+b \n"
INDEX += "%2Fc.csv file part-0 4 4 1+420+a+b \n"


@pytest.fixture
def archive(tmp_path):
    folder = tmp_path / "a.har"
    folder.mkdir()
    (folder / "_index").write_text(INDEX)
    (folder / "_masterindex").write_text(f"3 \n0 9 0 {len(INDEX)} \n")
    (folder / "part-0").write_text("n\n1\nn\n2\n")
    return folder


def test_without_a_default_file_system_it_is_local(rowferry, archive):
    assert rowferry.read(f"har://{archive}")["n"].to_pylist() == [1, 2]
    assert rowferry.read(f"har://{archive}/a b.csv")["n"].to_pylist() == [1]
    assert "no such file" in rowferry("head", f"har://{archive}/d.csv", status=1).stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("part-0", "n\n1\nn\n", "part-0 is cut short"),
        ("_index", INDEX[: INDEX.rindex("%2Fc")], "index of the archive is cut short"),
        ("_index", INDEX.replace("4 4", "4 x"), "line 3: the index of the archive is damaged"),
        ("_index", INDEX.replace("part-0", "../a/b"), "is damaged"),
        ("_masterindex", "4\n", "not a Hadoop archive"),
    ],
)
def test_damage_is_named(rowferry, archive, name, content, cause):
    (archive / name).write_text(content)
    assert cause in rowferry("copy", f"har://{archive}", "out.csv", status=1).stderr


@pytest.mark.parametrize("name", ["d.csv", "d/"])
def test_it_is_never_written(rowferry, archive, name):
    copy = ("copy", "-", f"har://{archive}/{name}", "--to", "csv")
    assert "can only be read" in rowferry(*copy, stdin=b"n\n1\n", status=2).stderr
