"""One configuration serves many jobs, of which some neither read nor write a workbook."""

import openpyxl
import pyarrow.parquet as pq
import pytest

from tests.compat.hadoop_office import COMPAT, keys

TEXT = "n\n1\n"
COMPRESS = "mapreduce.output.fileoutputformat.compress"


@pytest.fixture(autouse=True)
def _source(tmp_path):
    (tmp_path / "a.csv").write_text(TEXT)


@pytest.mark.parametrize(
    ("key", "value", "name"),
    [
        ("write.security.crypt.password", "secret", "o.csv"),
        ("write.security.crypt.credential.keystore.file", "store.jceks", "o.parquet"),
        ("write.security.sign.keystore.file", "key.p12", "o.xls"),
        ("read.security.sign.verifysignature", True, "o.xlsx"),
    ],
)
def test_protection_is_never_passed_over(rowferry, tmp_path, key, value, name):
    assert key in rowferry("copy", "a.csv", name, *keys({key: value}), status=2).stderr
    assert not (tmp_path / name).exists()
    rowferry("copy", "a.csv", name, *keys({key: value}), *keys({key: ""}))


def test_text_that_is_read_as_a_sheet_has_no_signature(rowferry, tmp_path):
    (tmp_path / "a.csv").write_text("n,m\n1,2\n3,4\n")
    given = keys({"read.security.sign.verifysignature": True})
    assert "sign" in rowferry("head", "a.csv", "--from", "workbook", *given, status=1).stderr
    assert "signature" in rowferry("diff", "a.csv", "a.csv", *given, status=2).stderr


def test_a_name_outranks_the_mime_type(rowferry, tmp_path):
    given = keys({"write.mimeType": "application/vnd.ms-excel"})
    assert "warning" not in rowferry("copy", "a.csv", "o.parquet", *given).stderr
    assert pq.read_table(tmp_path / "o.parquet").to_pylist() == [{"n": 1}]
    assert "asks for xls" in rowferry("copy", "a.csv", "o.xlsx", *given).stderr
    assert list(openpyxl.load_workbook(tmp_path / "o.xlsx").active.values) == [("n",), (1,)]


@pytest.mark.parametrize("given", [keys({"write.header.write": False}), COMPAT])
def test_csv_keeps_its_first_line(rowferry, tmp_path, given):
    rowferry("copy", "a.csv", "o.csv", *given, "--verify")
    assert (tmp_path / "o.csv").read_text() == TEXT


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [
        ("read.sheet", "A", "did you mean hadoopoffice.read.sheets?"),
        (COMPRESS[:-1], True, f"did you mean {COMPRESS}?"),
        (f"{COMPRESS}.codex", "GzipCodec", f"did you mean {COMPRESS}.codec?"),
        ("read.filter.metadata.matchAll", "flase", "must be true or false"),
    ],
)
def test_slips_are_refused(rowferry, key, value, said):
    assert said in rowferry("head", "a.csv", *keys({key: value}), status=2).stderr


def test_hadoops_other_keys_are_no_slips(rowferry):
    names = [f"{COMPRESS}.type", "mapreduce.output.fileoutputformat.outputdir"]
    rowferry("head", "a.csv", *keys(dict.fromkeys([*names, "mapreduce.map.output.compress"], "x")))
