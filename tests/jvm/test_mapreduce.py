"""Both APIs on Hadoop's local runner."""

import bz2
import datetime as dt
import gzip
import io

import openpyxl
import pyarrow.parquet as pq
import pytest
import xlrd
import xlsxwriter
import xlwt

from tests.elasticsearch.cluster import new_name
from tests.jvm.files import documents, parquet_rows, parts, sheet_rows
from tests.protection import peers
from tests.protection.conftest import signers  # noqa: F401
from tests.support.xlsx import save_rows
from tools.servers import jvm_hosts, maven
from tools.servers.jvm_hosts import HostError

INPUT = "mapreduce.input.fileinputformat.inputdir"
OUTPUT = "mapreduce.output.fileoutputformat.outputdir"
SHUFFLE = {
    "mapreduce.job.reduces": 1,
    "mapreduce.map.output.key.class": "org.apache.hadoop.io.Text",
}
HADOOP_OFFICE = "org.zuinnote.hadoop.office.format"


class Jobs:
    def __init__(self, host, api, package="io.rowferry"):
        self.host, self.api, self.package = host, api, package

    def __call__(self, source, sink, step, conf):
        def named(name, side):
            if name not in ("TextInputFormat", "NullOutputFormat"):
                return f"{self.package}.{self.api}.{name}"
            below = {"mapreduce": f"lib.{side}.", "mapred": "lib." * (side == "output")}[self.api]
            return f"org.apache.hadoop.{self.api}.{below}{name}"

        conf = {"check.step": step, **conf}
        return self.host(input=named(source, "input"), output=named(sink, "output"), conf=conf)

    def records(self, source, conf):
        return self(source, "NullOutputFormat", "collect", conf)

    def copy(self, conf):
        self("RowferryInputFormat", "RowferryOutputFormat", "identity", conf)

    def cells(self, path, source="ExcelFileInputFormat", **keys):
        return self.records(source, {INPUT: path, **office("read", keys)})

    def values(self, path, **keys):
        rows = self.cells(path, **keys)
        return [[cell and cell["formattedValue"] for cell in row] for _, row in rows]

    def write(self, folder, cells, conf=None, **keys):
        """Each cell has its five fields. Gives the one file."""
        (folder / "cells.txt").write_text("".join("\t".join(cell) + "\n" for cell in cells))
        conf = {INPUT: folder / "cells.txt", OUTPUT: folder / "out", **(conf or {})}
        self(
            "TextInputFormat",
            "ExcelFileOutputFormat",
            "cells of lines",
            conf | office("write", keys),
        )
        [written] = parts(folder / "out")
        return written


def office(side, keys):
    return {f"hadoopoffice.{side}.{key.replace('_', '.')}": value for key, value in keys.items()}


@pytest.fixture(params=["mapreduce", "mapred"])
def jobs(request, hadoop):
    return Jobs(hadoop, request.param)


@pytest.fixture
def job(hadoop):
    return Jobs(hadoop, "mapreduce")


class TestAnyLocation:
    def test_a_workbook_to_parquet(self, jobs, tmp_path):
        save_rows(
            tmp_path / "a.xlsx",
            [("z", "day", "a"), (1, dt.date(2024, 1, 31), None), (2, None, 0.5)],
        )
        jobs.copy(
            {
                INPUT: tmp_path / "a.xlsx",
                OUTPUT: tmp_path / "out",
                "rowferry.write.type.day": "date",
            }
        )
        assert parquet_rows(tmp_path / "out") == [
            {"z": 1, "day": dt.date(2024, 1, 31), "a": None},
            {"z": 2, "day": None, "a": 0.5},
        ]
        assert pq.read_schema(parts(tmp_path / "out")[0]).names == ["z", "day", "a"]

    def test_nested_rows_cross_a_shuffle(self, jobs, tmp_path):
        (tmp_path / "a.jsonl").write_text('{"z": [1, null], "a": {"y": "é", "b": true}}\n')
        values = {"mapreduce.map.output.value.class": "org.apache.hadoop.io.MapWritable"}
        places = {"rowferry.source": tmp_path / "a.jsonl", "rowferry.destination": tmp_path / "out"}
        jobs.copy({**places, "rowferry.write.to": "jsonl", **SHUFFLE, **values})
        [written] = parts(tmp_path / "out")
        assert written.suffix == ".jsonl"
        assert written.read_text() == '{"z":[1,null],"a":{"y":"é","b":true}}\n'

    def test_an_existing_folder_is_refused(self, jobs, tmp_path):
        save_rows(tmp_path / "a.xlsx", [("n",), (1,)])
        with pytest.raises(HostError, match="already exists"):
            jobs.copy({INPUT: tmp_path / "a.xlsx", OUTPUT: tmp_path})

    def test_a_column_that_appears_late(self, job, index, tmp_path):
        save_rows(tmp_path / "a.xlsx", [("n", "late"), *[(n,) for n in range(10_500)], (-1, 7)])
        with pytest.raises(HostError, match="'late' has a value"):
            job.copy({INPUT: tmp_path / "a.xlsx", OUTPUT: tmp_path / "refused"})
        job.copy(
            {
                INPUT: tmp_path / "a.xlsx",
                OUTPUT: tmp_path / "out",
                "rowferry.write.type.late": "int64",
            }
        )
        assert parquet_rows(tmp_path / "out")[0] == {"n": -1, "late": 7}
        name = new_name()
        job.copy({INPUT: tmp_path / "a.xlsx", "rowferry.destination": index.url(name)})
        assert index.count(name) == 10_501
        assert index.mappings(name)["properties"]["late"] == {"type": "long"}

    def test_es_hadoops_readme(self, jobs, index, tmp_path):
        name = new_name()
        nodes = {"es.host": "127.0.0.1", "es.port": index.port}
        for artist in ("metallica", "abba"):
            save_rows(tmp_path / f"{artist}.xlsx", [("name",), (artist,)])
        apart = {
            "mapreduce.input.fileinputformat.split.maxsize": 1,
            "mapreduce.local.map.tasks.maximum": 2,
        }
        jobs.copy({INPUT: tmp_path, "es.resource": f"{name}/artists", **nodes, **apart})
        assert documents(index, name) == [{"name": "abba"}, {"name": "metallica"}]
        query = {"es.resource": f"{name}/artists/_search?q=me*", **nodes}
        [(key, row)] = jobs.records("RowferryInputFormat", query)
        assert row["name"] == "metallica"
        assert index("GET", f"/{name}/_doc/{key}")["_source"] == {"name": "metallica"}

    def test_a_second_run_with_the_same_seed_adds_no_document(self, jobs, index, tmp_path):
        save_rows(tmp_path / "a.xlsx", [("n",), (1,), (1,)])
        name = new_name()
        for seed, count in (("a", 2), ("a", 2), ("b", 4)):
            places = {INPUT: tmp_path / "a.xlsx", "rowferry.destination": index.url(name)}
            jobs.copy({**places, "rowferry.write.out-id-seed": seed})
            assert index.count(name) == count

    def test_json_text_as_documents(self, job, index, tmp_path):
        (tmp_path / "a.txt").write_text('{"name": "a", "at": {"x": 1}}\n')
        name = new_name()
        conf = {INPUT: tmp_path / "a.txt", "rowferry.destination": index.url(name)}
        job("TextInputFormat", "RowferryOutputFormat", "values", conf)
        assert documents(index, name) == [{"name": "a", "at": {"x": 1}}]

    def test_hbase(self, jobs, site, tmp_path):
        table = site.create(splits=[b"b"])
        save_rows(tmp_path / "a.xlsx", [("k", "v"), ("a", "x"), ("c", "y")])
        keys = {"rowferry.write.key": "k", "rowferry.write.out-family": "f"}
        jobs.copy({INPUT: tmp_path / "a.xlsx", "rowferry.destination": table.url, **keys})
        assert table.content() == {b"a": {(b"f", b"v"): b"x"}, b"c": {(b"f", b"v"): b"y"}}
        records = jobs.records("RowferryInputFormat", {"rowferry.source": table.url})
        assert sorted(tuple(row.values()) for _, row in records) == [("a", "x"), ("c", "y")]

    def test_tasks_do_not_overwrite_a_store(self, job, tmp_path):
        conf = {INPUT: tmp_path, "rowferry.destination": "es://127.0.0.1:1/a"}
        with pytest.raises(HostError, match="overwrite cannot be shared"):
            job.copy({**conf, "rowferry.write.overwrite": True})


FIRST = [["a", "b", "c"], [], ["31.12.1999", "1,5", None, "null"], ["3"]]
SECOND = [["8", "99"], [None, None, "seven"]]


@pytest.fixture
def book(tmp_path):
    """Shows FIRST and SECOND to a German."""
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as made:
        made.set_properties({"category": "sales", "title": "Q3"})
        first, second = made.add_worksheet("First"), made.add_worksheet("Second")
        first.write_row(0, 0, ["a", "b", "c"])
        first.write_comment("B1", "A note")
        first.write("A3", dt.date(1999, 12, 31), made.add_format({"num_format": "dd\\.mm\\.yyyy"}))
        first.write_row(2, 1, [1.5, None, "null"])
        first.write_formula("A4", "=B3*2", None, 3)
        second.write_row(0, 0, [8, 99])
        second.write("C2", "seven")
    return tmp_path / "a.xlsx"


READINGS = [
    ({}, FIRST + SECOND),
    ({"lowFootprint": True}, FIRST + SECOND),
    ({"sheets": "Second"}, SECOND),
    ({"header_read": True}, FIRST[1:] + SECOND),
    ({"header_read": True, "header_skipheaderinallsheets": True}, FIRST[1:] + SECOND[1:]),
    ({"sheet_skiplines_num": 2}, FIRST[2:] + SECOND),
    ({"sheet_skiplines_num": 1, "sheet_skiplines_allsheets": True}, FIRST[1:] + SECOND[1:]),
    ({"filter_metadata_category": "sales", "filter_metadata_title": "Q3"}, FIRST + SECOND),
    ({"filter_metadata_category": "other", "filter_metadata_matchall": True}, []),
]


class TestReadingAsHadoopOffice:
    def test_rows(self, jobs, book):
        records = jobs.cells(book)
        keys = [f"[a.xlsx]First!A{n}" for n in (1, 2, 3, 4)] + [
            f"[a.xlsx]Second!A{n}" for n in (1, 2)
        ]
        assert [key for key, _ in records] == keys
        cell = {"formattedValue": "b", "comment": "A note", "formula": "", "sheetName": "First"}
        assert records[0][1][1] == {**cell, "address": "B1"}
        assert records[3][1][0]["formula"] == "B3*2"

    def test_cells(self, jobs, book):
        records = jobs.cells(book, "ExcelCellFileInputFormat", locale_bcp47="de")
        present = [value for row in FIRST + SECOND for value in row if value]
        assert [cell["formattedValue"] for _, cell in records] == present
        assert records[-1][0] == "[a.xlsx]Second!A2"

    @pytest.mark.parametrize(("keys", "expected"), READINGS)
    def test_keys(self, job, book, keys, expected):
        assert job.values(book, locale_bcp47="de", **keys) == expected

    @pytest.mark.parametrize("codec", [gzip, bz2])
    def test_compressed(self, job, book, codec):
        packed = book.with_suffix(".xlsx.gz" if codec is gzip else ".xlsx.bz2")
        packed.write_bytes(codec.compress(book.read_bytes()))
        assert job.cells(packed)[0][0] == f"[{packed.name}]First!A1"

    def test_xls_and_an_empty_workbook(self, job, tmp_path):
        old = xlwt.Workbook()
        old.add_sheet("Old").write(1, 1, "b")
        old.save(tmp_path / "a.xls")
        save_rows(tmp_path / "empty.xlsx", [])
        assert job.values(tmp_path) == [[], [None, "b"]]

    @pytest.mark.slow
    def test_hadoopoffice_agrees(self, job, book, start_host):
        classpath = maven.classpath([*jvm_hosts.HADOOP_OFFICE, jvm_hosts.HADOOP_CLIENT])
        with start_host("MapReduceJobs", "hadoop", classpath) as host:
            original = Jobs(host, "mapreduce", HADOOP_OFFICE)
            for given in (keys for keys, _ in READINGS if "lowFootprint" not in keys):
                keys = {"locale_bcp47": "de", "mimeType": "ms-excel", **given}
                for source in ("ExcelFileInputFormat", "ExcelCellFileInputFormat"):
                    assert job.cells(book, source, **keys) == original.cells(book, source, **keys)


CELLS = [
    ("", "", "A3+B3", "A4", "S"),
    ("007", "A note", "", "A1", "S"),
    ("=1+1", "", "", "B1", "S"),
    ("", "", "1", "A3", "S"),
    ("", "", "-25e-1", "B3", "S"),
    ("", "", "true", "C3", "S"),
]
WRITTEN = [("007", "=1+1", None), (None, None, None), (1, -2.5, True), (-1.5, None, None)]


class TestWritingAsHadoopOffice:
    def test_cells(self, jobs, tmp_path):
        written = jobs.write(tmp_path, CELLS, comment_author="Ada")
        assert (
            written.name
            == {"mapreduce": "part-m-00000.xlsx", "mapred": "part-00000.xlsx"}[jobs.api]
        )
        assert sheet_rows(written) == WRITTEN
        sheet = openpyxl.load_workbook(written)["S"]
        assert (sheet["A4"].value, sheet["B1"].data_type) == ("=A3+B3", "s")
        assert (sheet["A1"].comment.text, sheet["A1"].comment.author) == ("A note", "Ada")

    def test_rows_across_a_shuffle(self, jobs, book, tmp_path):
        row = "io.rowferry.hadoop.SpreadSheetCellDAOArrayWritable"
        conf = {INPUT: book, OUTPUT: tmp_path / "out", "mapreduce.map.output.value.class": row}
        shuffle = {**SHUFFLE, "mapreduce.map.output.key.class": "org.apache.hadoop.io.NullWritable"}
        jobs("ExcelFileInputFormat", "ExcelRowFileOutputFormat", "values", conf | shuffle)
        copy = openpyxl.load_workbook(parts(tmp_path / "out")[0])
        assert list(copy["Second"].values) == [("8", "99", None), (None, None, "seven")]

    def test_xls(self, job, tmp_path):
        written = job.write(tmp_path, CELLS, mimeType="application/vnd.ms-excel")
        assert written.suffix == ".xls"
        assert xlrd.open_workbook(written).sheet_by_name("S").cell_value(3, 0) == -1.5

    def test_gzip(self, jobs, tmp_path):
        written = jobs.write(tmp_path, CELLS, {"mapreduce.output.fileoutputformat.compress": True})
        assert written.name.endswith(".xlsx.gz")
        book = openpyxl.load_workbook(
            io.BytesIO(gzip.decompress(written.read_bytes())), data_only=True
        )
        assert list(book.active.values) == WRITTEN

    def test_a_password(self, job, tmp_path):
        written = job.write(tmp_path, CELLS[1:2], security_crypt_password="secret")
        assert job.values(written, security_crypt_password="secret") == [["007"]]
        with pytest.raises(HostError, match="password"):
            job.values(written, security_crypt_password="wrong")

    def test_a_template(self, job, tmp_path):
        save_rows(tmp_path / "form.xlsx", [("kept", 1)])
        cell = ("new", "", "", "A2", "Sheet1")
        written = job.write(tmp_path, [cell], template_file=f"file://{tmp_path}/form.xlsx")
        assert sheet_rows(written) == [("kept", 1), ("new", None)]

    def test_a_bad_cell_fails_the_job(self, job, tmp_path):
        with pytest.raises(HostError, match="A1"):
            job.write(tmp_path, [CELLS[1], CELLS[1]])
        assert not parts(tmp_path / "out")


def test_tasks_after_the_one_that_loaded_the_engine(start_host, book):
    with start_host("MapReduceJobs", "hadoop", maven.classpath([jvm_hosts.HADOOP_CLIENT])) as host:
        for _ in range(4):
            assert Jobs(host, "mapreduce").values(book, locale_bcp47="de") == FIRST + SECOND


@pytest.mark.slow
def test_hdfs_and_archives(job, cluster_files, book, tmp_path):
    cluster_files.run("fs.FsShell", "-mkdir", "/jobs")
    cluster_files.run("fs.FsShell", "-put", book, "/jobs")
    cluster_files.run(
        "tools.HadoopArchives", "-archiveName", "a.har", "-p", "/jobs", "-r", "1", "/"
    )
    default = {"fs.defaultFS": cluster_files.url}
    job(
        "ExcelCellFileInputFormat",
        "ExcelFileOutputFormat",
        "values",
        {**default, INPUT: "/jobs", OUTPUT: "/cells"},
    )
    cluster_files.run("fs.FsShell", "-get", "/cells/part-m-00000.xlsx", tmp_path)
    assert sheet_rows(tmp_path / "part-m-00000.xlsx")[0][:3] == ("a", "b", "c")
    second = {"rowferry.source": "har:///a.har/a.xlsx", "rowferry.read.sheet": "Second"}
    records = job.records(
        "RowferryInputFormat", {**default, **second, "rowferry.read.header": False}
    )
    assert records[0][1] == {"A": 8, "B": 99, "C": None}


@pytest.mark.slow
def test_key_stores_and_links_are_on_the_default_file_system(job, cluster_files, signers, tmp_path):  # noqa: F811
    local = tmp_path / "shared"
    local.mkdir()
    store = ("-keystore", "keys.jceks", "-storetype", "jceks", "-storepass", "changeit")
    peers.keytool(local, "-importpassword", "-alias", "testalias", *store, stdin="test\n\n")
    (local / "signer.p12").write_bytes(signers.export("Ada", "changeit").read_bytes())
    save_rows(local / "link.xlsx", [(0, 7)])
    (local / "cells.txt").write_text("\t\t[link.xlsx]Sheet1!B1*2\tA1\tS\n")
    cluster_files.run("fs.FsShell", "-put", local, "/shared")

    keys = {"file": "/shared/keys.jceks", "password": "changeit", "alias": "testalias"}
    secret = {f"security.crypt.credential.keystore.{name}": text for name, text in keys.items()}
    signed = {"security.sign.keystore.file": "/shared/signer.p12"}
    signed["security.sign.keystore.password"] = "changeit"
    default = {"fs.defaultFS": cluster_files.url}
    writing = office("write", {**secret, **signed, "linkedworkbooks": "[/shared/link.xlsx]"})
    places = {INPUT: "/shared/cells.txt", OUTPUT: "/protected"}
    job("TextInputFormat", "ExcelFileOutputFormat", "cells of lines", default | places | writing)

    def values(path, **more):
        conf = default | {INPUT: path} | office("read", more)
        [(_, row)] = job.records("ExcelFileInputFormat", conf)
        return [cell["formattedValue"] for cell in row]

    assert values("/protected", **secret, security_sign_verifysignature=True) == ["14"]
    assert values("/protected", security_crypt_password="test") == ["14"]
    with pytest.raises(HostError, match="not signed"):
        values("/shared/link.xlsx", security_sign_verifysignature=True)
    save_rows(local / "link.xlsx", [(0, 8)])
    cluster_files.run("fs.FsShell", "-put", "-f", local / "link.xlsx", "/shared")
    links = {"linkedworkbooks": True, "linkedworkbooks_location": "/shared"}
    assert values("/protected", **secret, **links) == ["16"]
