"""A remedy works in Python too."""

import pytest


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.csv").write_text("n\n1\nmany\n3\n")
    return tmp_path / "in.csv"


def test_a_remedy_names_keywords_that_the_function_takes(package, source, tmp_path):
    options = {"type": {"n": "int64"}, "where": "n > 0"}
    with pytest.raises(package.DataError, match="rejects=FILE") as caught:
        package.inspect(source, **options)
    assert caught.value.remedy in str(caught.value)
    with pytest.warns(package.RowferryWarning, match="rejected 1 row"):
        assert package.inspect(source, rejects=tmp_path / "r.jsonl", **options)["rows"] == 2


def test_diff_advises_no_rejects(package, source):
    with pytest.raises(package.DataError, match="type=") as caught:
        package.diff(source, source, type={"n": "int64"})
    assert "rejects" not in caught.value.remedy


def test_the_mode_of_pandas_is_answered_with_our_keywords(package, source, tmp_path):
    with pytest.raises(package.UsageError, match="append=True"):
        package.copy(source, tmp_path / "a.xlsx", mode="a")
