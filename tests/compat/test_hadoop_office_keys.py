"""Each key of HadoopOffice's option document, and what it changes."""

import bz2
import datetime as dt
import io
import json
import re
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlrd
import xlsxwriter

from tests.compat.hadoop_office import COMPAT, cell_lines, documented_keys, keys, rows_of, save
from tests.formula.test_links import linking
from tests.protection import peers
from tests.support.program import Program
from tools.servers.hadoop import write_site
from tools.servers.process import LOOPBACK, free_ports

STORE = "security.crypt.credential.keystore"
COMPRESS = "mapreduce.output.fileoutputformat.compress"
FAILS = "fails"


@pytest.fixture(scope="module")
def files(tmp_path_factory, signers):
    folder = tmp_path_factory.mktemp("keys")
    rowferry = Program("rowferry", folder)
    sheets = {"One": [["x"], ["a.b"], ["1"]], "Two": [["y"], ["c"], ["2"]]}
    save(folder / "two.xlsx", sheets, {"author": "Ada", "title": "T"})
    save(folder / "text.xlsx", {"S": [["d", "t", "n"], ["13.01.18", "13.01.18, 08:30", "1.000"]]})
    with xlsxwriter.Workbook(folder / "shown.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "n")
        sheet.write("A2", 1.5, book.add_format({"num_format": "0.00"}))
    save(folder / "stale.xlsx", {"S": [["=1+1"]]})
    for name in ("linked", "alone", "other", "locked"):
        (folder / name).mkdir()
        linking(folder / name / "main.xlsx", "Rates.xlsx")
    save(folder / "linked/Rates.xlsx", {"Rates": [[0, 7]]})
    save(folder / "other/Rates.xlsx", {"Rates": [[0, 8]]})
    cells = ("--cells", "--out-cells")
    rowferry("copy", "linked/Rates.xlsx", "locked/Rates.xlsx", *cells, "--out-password", "test")
    rowferry("copy", "shown.xlsx", "secret.xlsx", "--out-password", "test")
    rowferry("copy", "shown.xlsx", "signed.xlsx", "--out-sign-key", signers.folder / "Ada.id")
    for alias in ("secret.xlsx", "testalias"):
        store = ("-keystore", "keys.jceks", "-storetype", "jceks", "-storepass", "changeit")
        peers.keytool(folder, "-importpassword", "-alias", alias, *store, stdin="test\n\n")
    signer = ("-alias", "eve", "-file", signers.folder / "Eve.pem", "-noprompt")
    peers.keytool(
        folder, "-importcert", *signer, "-keystore", "trust.p12", "-storepass", "changeit"
    )
    (folder / "signer.p12").write_bytes(signers.export("Ada", "changeit").read_bytes())
    moments = {"d": [dt.date(2018, 1, 13)], "t": [dt.datetime(2018, 1, 13, 8, 30)]}
    pq.write_table(pa.table(moments), folder / "times.parquet")
    pq.write_table(pa.table({"n": [True] * 65_536}), folder / "long.parquet")
    (folder / "comment.jsonl").write_bytes(cell_lines(A1={"value": "a", "comment": "c"}))
    (folder / "link.jsonl").write_bytes(cell_lines(A1="=[Rates.xlsx]Rates!B1"))
    return folder


def read(*arguments, view=rows_of):
    def observe(rowferry, options, _):
        outcome = rowferry("copy", *arguments, "-", "--to", "arrow", *options, status=None)
        return FAILS if outcome.status else view(pa.ipc.open_stream(outcome.stdout).read_all())

    return observe


def write(source, view, *arguments, name="out.xlsx"):
    def observe(rowferry, options, folder):
        outcome = rowferry("copy", source, folder / name, *arguments, *options, status=None)
        return FAILS if outcome.status else view(*folder.iterdir())

    return observe


def names(table):
    return table.column_names


def sheet(path):
    return openpyxl.load_workbook(path, data_only=True).active


def values(path):
    return [list(row) for row in sheet(path).values]


def formats(path):
    return [cell.number_format.replace("\\", "") for cell in sheet(path)[2]]


def comment_span(path):
    drawing = next(name for name in zipfile.ZipFile(path).namelist() if name.endswith(".vml"))
    anchor = re.search(r"Anchor>([^<]*)", zipfile.ZipFile(path).read(drawing).decode())[1]
    left, _, top, _, right, _, bottom, _ = map(int, anchor.split(","))
    return right - left, bottom - top


def encryption(attribute):
    def view(path):
        found = re.search(rb"<keyData [^>]*%s=\"(\w+)" % attribute.encode(), path.read_bytes())
        return found and found[1].decode()

    return view


def opens_with_test(path):
    reading = Program("rowferry", path.parent)
    if zipfile.is_zipfile(path):
        return "is plain"
    return reading("head", path, "--password", "test", status=None).status == 0


def signature(path):
    parts = [name for name in zipfile.ZipFile(path).namelist() if name.endswith("sig1.xml")]
    text = "".join(zipfile.ZipFile(path).read(name).decode() for name in parts)
    return re.findall(r"rsa-(sha\d+)", text)


TWO, ALL = read("two.xlsx"), read("two.xlsx", "--all-sheets")
NAMES, SECRET = read("two.xlsx", "--skip-rows=1", view=names), read("secret.xlsx")
LINKS = {"read.linkedworkbooks": True}
READ_STORE = {f"read.{STORE}.file": "keys.jceks", f"read.{STORE}.password": "changeit"}
WRITE_STORE = {key.replace("read", "write"): value for key, value in READ_STORE.items()}
WRITE_STORE[f"write.{STORE}.alias"] = "testalias"
VERIFY = {"read.security.sign.verifysignature": True}
TRUST = {**VERIFY, "read.security.sign.truststore.file": "trust.p12"}
TRUST["read.security.sign.truststore.password"] = "changeit"
CRYPT = {"write.security.crypt.password": "test"}
SIGN = {"write.security.sign.keystore.file": "signer.p12"}
SIGN["write.security.sign.keystore.password"] = "changeit"
TEMPLATE = {"write.template.file": "secret.xlsx"}
DATE = read("text.xlsx", "--columns=d", "--type=d=date")
TIME = read("text.xlsx", "--columns=t", "--type=t=timestamp")
NUMBER = read("text.xlsx", "--columns=n", "--type=n=float64")
DAY, MOMENT = [[dt.date(2018, 1, 13)]], [[dt.datetime(2018, 1, 13, 8, 30)]]
FORMATS = write("times.parquet", formats)
LINK = write("link.jsonl", values, "--out-cells")
SPAN = write("comment.jsonl", comment_span, "--out-cells")
OPENS, SIGNATURE = write("shown.xlsx", opens_with_test), write("shown.xlsx", signature)
NAME = write("shown.xlsx", lambda path: path.name)


def trust_failure(rowferry, options, _):
    said = rowferry("head", "signed.xlsx", *options, status=None).stderr
    if "needs a password" in said:
        return "no password"
    return "the store" if "error: trust.p12" in said else "the signer" if "error" in said else None


# The key, its value, the other keys, how to look, and what is then seen but is not without it.
EFFECTS = [
    ("read.mimeType", "application/vnd.ms-excel", {}, read("times.parquet"), FAILS),
    ("read.sheets", "Two:One", {}, read("two.xlsx", "-n1", "--no-header"), [["y"]]),
    ("read.locale.bcp47", "de", {}, read("shown.xlsx", "--display-text"), [["1,50"]]),
    ("read.linkedworkbooks", True, {}, read("linked/main.xlsx", "--no-header"), [[14]]),
    (
        "read.ignoreMissingLinkedWorkbooks",
        True,
        LINKS,
        read("alone/main.xlsx", "--no-header"),
        [[10]],
    ),
    (
        "read.linkedworkbooks.location",
        "other",
        LINKS,
        read("linked/main.xlsx", "--no-header"),
        [[16]],
    ),
    ("read.lowFootprint", True, {}, read("stale.xlsx", *COMPAT), [["0"]]),
    ("read.filter.metadata.creator", "Ad", {}, TWO, []),
    (
        "read.filter.metadata.matchAll",
        False,
        {"read.filter.metadata.creator": "A.*", "read.filter.metadata.title": "U"},
        TWO,
        [["a.b"], ["1"]],
    ),
    ("read.header.read", False, {}, TWO, [["x"], ["a.b"], ["1"]]),
    ("read.header.skipheaderinallsheets", False, {}, ALL, [["a.b"], ["1"], ["y"], ["c"], ["2"]]),
    ("read.sheet.skiplines.num", 1, {}, ALL, [["1"], ["c"], ["2"]]),
    (
        "read.sheet.skiplines.allsheets",
        True,
        {"read.sheet.skiplines.num": 1, "read.header.skipheaderinallsheets": True},
        ALL,
        [["1"], ["2"]],
    ),
    ("read.header.column.names.regex", r"\.", {}, NAMES, ["ab"]),
    (
        "read.header.column.names.replace",
        " ",
        {"read.header.column.names.regex": r"\."},
        NAMES,
        ["a b"],
    ),
    ("read.security.crypt.password", "test", {}, SECRET, [[1.5]]),
    (
        "read.security.crypt.linkedworkbooks.Rates.xlsx",
        "test",
        LINKS,
        read("locked/main.xlsx", "--no-header"),
        [[14]],
    ),
    (
        f"read.{STORE}.file",
        "keys.jceks",
        {**READ_STORE, "read.security.crypt.password": "x"},
        SECRET,
        [[1.5]],
    ),
    (f"read.{STORE}.password", "changeit", READ_STORE, SECRET, [[1.5]]),
    (f"read.{STORE}.alias", "absent", READ_STORE, SECRET, FAILS),
    ("read.security.sign.verifysignature", True, {}, TWO, FAILS),
    ("read.security.sign.truststore.file", "trust.p12", TRUST, trust_failure, "the signer"),
    ("read.security.sign.truststore.password", "wrong", TRUST, trust_failure, "the store"),
    ("read.simple.dateFormat", "de", {}, DATE, DAY),
    ("read.simple.datePattern", "yy.MM.dd", {}, DATE, [[dt.date(2013, 1, 18)]]),
    ("read.simple.dateTimeFormat", "de", {}, TIME, MOMENT),
    ("read.simple.dateTimePattern", "dd.MM.yy, HH:mm", {}, TIME, MOMENT),
    ("read.simple.decimalFormat", "de", {}, NUMBER, [[1000]]),
    ("read.emulateCSV", True, {}, read("shown.xlsx"), [["1.50"]]),
    (
        "write.mimeType",
        "application/vnd.ms-excel",
        {},
        write("shown.xlsx", lambda path: xlrd.open_workbook(path).biff_version, name="out"),
        80,
    ),
    ("write.linkedworkbooks", "[other/Rates.xlsx]:[other/main.xlsx]", {}, LINK, [[8]]),
    (
        "write.ignoreMissingLinkedWorkbooks",
        True,
        {"write.linkedworkbooks": "[other/Rates.xlsx]"},
        LINK,
        [[None]],
    ),
    (
        "write.security.crypt.linkedworkbooks.Rates.xlsx",
        "test",
        {"write.linkedworkbooks": "[locked/Rates.xlsx]"},
        LINK,
        [[7]],
    ),
    (
        "write.comment.author",
        "Ada",
        {},
        write("comment.jsonl", lambda path: sheet(path)["A1"].comment.author, "--out-cells"),
        "Ada",
    ),
    ("write.comment.width", 5, {}, SPAN, (5, 4)),
    ("write.comment.height", 6, {}, SPAN, (2, 6)),
    ("write.header.write", False, {}, write("shown.xlsx", values), [[1.5]]),
    (
        "write.metadata.created",
        "12:00:00 01.01.2016",
        {},
        write("shown.xlsx", lambda path: openpyxl.load_workbook(path).properties.created),
        dt.datetime(2016, 1, 1, 12),
    ),
    (
        "write.template.file",
        "two.xlsx",
        {},
        write(
            "shown.xlsx", lambda path: openpyxl.load_workbook(path).sheetnames, "--out-sheet=One"
        ),
        ["One", "Two"],
    ),
    (
        "write.template.password",
        "test",
        TEMPLATE,
        write("shown.xlsx", lambda path: path.name, "--out-sheet=New"),
        "out.xlsx",
    ),
    ("write.security.crypt.password", "test", {}, OPENS, True),
    (
        "write.security.crypt.encrypt.algorithm",
        "aes128",
        CRYPT,
        write("shown.xlsx", encryption("keyBits")),
        "128",
    ),
    (
        "write.security.crypt.hash.algorithm",
        "sha256",
        CRYPT,
        write("shown.xlsx", encryption("hashAlgorithm")),
        "SHA256",
    ),
    (
        "write.security.crypt.encrypt.mode",
        "standard",
        CRYPT,
        write("shown.xlsx", encryption("keyBits")),
        None,
    ),
    (
        "write.security.crypt.chain.mode",
        "cfb",
        CRYPT,
        write("shown.xlsx", encryption("cipherChaining")),
        "ChainingModeCFB",
    ),
    (f"write.{STORE}.file", "keys.jceks", WRITE_STORE, OPENS, True),
    (f"write.{STORE}.password", "changeit", WRITE_STORE, OPENS, True),
    (f"write.{STORE}.alias", "testalias", WRITE_STORE, OPENS, True),
    ("write.security.sign.keystore.file", "signer.p12", SIGN, SIGNATURE, ["sha256"]),
    ("write.security.sign.keystore.password", "changeit", SIGN, SIGNATURE, ["sha256"]),
    ("write.security.sign.keystore.alias", "absent", SIGN, SIGNATURE, FAILS),
    ("write.security.sign.hash.algorithm", "sha384", SIGN, SIGNATURE, ["sha384"]),
    ("write.simple.dateFormat", "US", {}, FORMATS, ["m/d/yy", "yyyy-mm-dd hh:mm:ss"]),
    (
        "write.simple.datePattern",
        "EEE d.MM.yyyy",
        {},
        FORMATS,
        ["ddd d.mm.yyyy", "yyyy-mm-dd hh:mm:ss"],
    ),
    ("write.simple.dateTimeFormat", "de", {}, FORMATS, ["yyyy-mm-dd", "dd.mm.yy, hh:mm"]),
    (
        "write.simple.dateTimePattern",
        "h:mm:ss.SSS a",
        {},
        FORMATS,
        ["yyyy-mm-dd", "h:mm:ss.000 AM/PM"],
    ),
    (
        "write.simple.spillOverSheet",
        False,
        {},
        write("long.parquet", lambda path: path.name, name="o.xls"),
        FAILS,
    ),
    (COMPRESS, True, {}, NAME, "out.xlsx.gz"),
    (
        f"{COMPRESS}.codec",
        "org.apache.hadoop.io.compress.BZip2Codec",
        {COMPRESS: True},
        write(
            "shown.xlsx",
            lambda path: (
                path.suffix == ".bz2" and values(io.BytesIO(bz2.decompress(path.read_bytes())))
            ),
        ),
        [["n"], [1.5]],
    ),
]

POINTLESS = {
    "io.file.buffer.size": 4096,
    "read.lowFootprint.parser": "SAX",
    "read.lowFootprint.stax.sst.cache": -1,
    "read.lowFootprint.stax.sst.compress": True,
    f"read.{STORE}.type": "JCEKS",
    "read.security.sign.truststore.type": "JKS",
    "write.locale.bcp47": "de",
    "write.lowFootprint": True,
    "write.lowFootprint.cacherows": 1,
    f"write.{STORE}.type": "JCEKS",
    "write.security.sign.keystore.type": "PKCS12",
    "write.security.sign.ignoreLineBreaks": True,
    "write.simple.decimalFormat": "de",
}


@pytest.mark.parametrize(
    ("key", "value", "others", "observe", "seen"), EFFECTS, ids=[each[0] for each in EFFECTS]
)
def test_the_effect_of_a_key(files, tmp_path_factory, key, value, others, observe, seen):
    def look(options):
        return observe(Program("rowferry", files), options, tmp_path_factory.mktemp("out"))

    others = {name: each for name, each in others.items() if name != key}
    assert look(keys(others)) != seen
    assert look(keys({**others, key: value})) == seen
    stem = re.sub(r"(?<=linkedworkbooks\.)\w+\.xlsx", "", key)
    current = stem.lower() + key[len(stem) :]
    if current != key:
        assert look(keys({**others, current: value})) == seen


def test_pointless_keys_change_nothing(rowferry, files, tmp_path):
    rowferry("copy", files / "shown.xlsx", "a.xlsx")
    rowferry("copy", files / "shown.xlsx", "b.xlsx", *keys(POINTLESS))
    assert (tmp_path / "a.xlsx").read_bytes() == (tmp_path / "b.xlsx").read_bytes()


def test_the_manual_has_exactly_these_keys():
    family = r"(metadata|crypt\.linkedworkbooks)\.(?!matchall).*"
    tested = [*POINTLESS, *(each[0] for each in EFFECTS)]
    assert {re.sub(family, r"\1.NAME", key.lower()) for key in tested} == documented_keys()


class TestConfiguration:
    @pytest.mark.parametrize(
        ("key", "suggestion"),
        [
            ("hadoopoffice.read.sheet", "hadoopoffice.read.sheets?"),
            ("hadoopofice.read.sheets", "hadoopoffice.read.sheets?"),
            ("read.header.read", "hadoopoffice.read.header.read?"),
            ("hadoopoffice.write.metdata.title", "hadoopoffice.write.metadata.title?"),
            ("hadoopoffice.write.metadata.titel", '"title"?'),
            ("hadoopoffice.read.header.read", "must be true or false"),
        ],
    )
    def test_a_slip_is_an_error(self, rowferry, files, key, suggestion):
        said = rowferry("head", files / "two.xlsx", "-D", f"{key}=x", status=2).stderr
        assert suggestion in said

    def test_options_outrank_definitions_and_those_files(self, rowferry, files, tmp_path):
        site = {"hadoopoffice.read.sheets": "${which}", "which": "Two", "yarn.other": 1}
        site["hadoopoffice.write.comment.author"] = "for another job"
        source = (files / "two.xlsx", "--conf", write_site(tmp_path / "job.xml", site))
        assert names(rowferry.read(*source)) == ["y"]
        assert names(rowferry.read(*source, *keys({"read.Sheets": "One"}))) == ["x"]
        assert names(rowferry.read(*source, *keys({"read.sheets": "One"}), "--sheet=2")) == ["y"]
        lines = rowferry("cells", *source).text.splitlines()
        assert {json.loads(line)["sheet"] for line in lines} == {"Two"}

    def test_properties(self, rowferry, files, tmp_path):
        (tmp_path / "job").write_bytes(
            b"# comment\\\r\n! another\n  hadoopoffice.read.sheets : T\\\n    w\\u006f\r\n"
            b"hadoopoffice.read.header.column.names.regex=\\\\w\n"
            b"hadoopoffice.read.header.column.names.replace \xe4\\=z"
        )
        table = rowferry.read(files / "two.xlsx", "--conf", "job")
        assert table.to_pydict() == {"ä=z": ["c", "2"]}

    def test_a_workbooks_password_does_not_go_to_a_store(self, rowferry, files):
        password = keys({"write.security.crypt.password": "hush"})
        store = f"es://{LOOPBACK}:{free_ports(1)[0]}/index"
        copy = ("copy", files / "shown.xlsx", store, "--out-user=u", *password)
        said = rowferry(*copy, status=2).stderr
        assert "would take as its own" in said and "hush" not in said

    def test_the_defaults_of_writing(self, rowferry, files, tmp_path):
        rowferry("copy", files / "times.parquet", "out/", *COMPAT, *keys({COMPRESS: True}))
        (part,) = (tmp_path / "out").iterdir()
        assert part.name == "part-000000.xlsx.gz"
        assert rows_of(rowferry.read(part, *COMPAT, env={"LC_ALL": "C"})) == [
            ["1/13/18", "2018-01-13 08:30:00"]
        ]
        rowferry("copy", files / "comment.jsonl", "c.xlsx", "--out-cells", *COMPAT)
        assert sheet(tmp_path / "c.xlsx")["A1"].comment.author == "hadoopoffice"
        assert comment_span(tmp_path / "c.xlsx") == (1, 3)

    def test_only_its_defaults_follow_the_system(self, rowferry, files):
        german = {"env": {"LC_ALL": "de_DE.UTF-8"}}
        assert rows_of(rowferry.read(files / "shown.xlsx", *COMPAT, **german)) == [["n"], ["1,50"]]
        assert rows_of(rowferry.read(files / "shown.xlsx", "--display-text", **german)) == [
            ["1.50"]
        ]
