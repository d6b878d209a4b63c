"""Each direction against POI and msoffcrypto-tool, with one run of each program for all cases."""

import itertools
import json
import zipfile
from types import SimpleNamespace

import pytest

from tests.protection import peers, samples
from tests.protection.samples import PASSWORD, ROWS, STORE_PASSWORD, TABLE
from tests.support.program import Program

USUAL = [
    "agile-aes256-sha512-cbc",
    "agile-aes128-sha1-cbc",
    "agile-aes192-sha256-cfb",
    "standard-aes128-sha1-ecb",
]
CIPHERS = ("aes128", "aes192", "aes256", "des3", "des3_112", "des", "rc2")
HASHES = ("sha512", "sha384", "sha256", "sha1", "md5")
OTHERS = [
    "standard-aes192-sha1-ecb",
    "standard-aes256-sha1-ecb",
    *(
        suite
        for cipher, digest, chaining in itertools.product(CIPHERS, HASHES, ("cbc", "cfb"))
        if (suite := f"agile-{cipher}-{digest}-{chaining}") not in USUAL
        and (cipher, chaining) != ("rc2", "cfb")
    ),
]
ONLY_READ = [f"agile-aes128-{name}-cbc" for name in ("md4", "ripemd160", "whirlpool", "sha224")]
# POI cannot read its own XOR files. The conformance corpus has Excel's.
XLS_MODES = {"cryptoAPI": "RC4 CryptoAPI", "binaryRC4": "RC4, 40 bits"}
XLS_PASSWORD = "Gehe1m"
SIGNINGS = [("Ada", "sha256"), ("Ada", "sha384"), ("Ada", "sha512"), ("Eve", "sha256")]


def encrypt(rowferry, source, suite):
    names = ("encryption", "cipher", "hash", "chaining")
    options = [f"--out-{name}={part}" for name, part in zip(names, suite.split("-"), strict=True)]
    rowferry("copy", source, f"{suite}.xlsx", "--out-password", PASSWORD, *options)
    return rowferry.folder / f"{suite}.xlsx"


def decrypting(path, verb="decrypt"):
    return (verb, path, path.with_stem(f"{path.stem}-plain"), PASSWORD)


def encrypting(plain, suite):
    return ("encrypt", plain, plain.with_stem(suite), PASSWORD, suite)


@pytest.fixture(scope="module")
def ours(tmp_path_factory, table_file, signers):
    """What POI makes of our files."""
    rowferry = Program("rowferry", folder := tmp_path_factory.mktemp("ours"))
    jobs = {suite: decrypting(encrypt(rowferry, table_file, suite)) for suite in USUAL}
    rowferry("copy", table_file, "old.xls", "--out-password", PASSWORD)
    jobs["xls"] = decrypting(folder / "old.xls", "decrypt-xls")
    for name, digest in SIGNINGS:
        options = ["--out-sign-key", signers.folder / f"{name}.id", "--out-sign-hash", digest]
        options += ["--out-table=T", "--out-property=custom.a=b"]
        rowferry("copy", table_file, f"{name}-{digest}.xlsx", *options)
        jobs[name, digest] = ("verify", folder / f"{name}-{digest}.xlsx")
    rowferry("copy", table_file, "both.xlsx", *options, "--out-password", PASSWORD)
    jobs["both"] = decrypting(folder / "both.xlsx")
    jobs["inside"] = ("verify", jobs["both"][2])
    parts = samples.parts_of(folder / "Ada-sha256.xlsx")
    parts["xl/worksheets/sheet1.xml"] += b" "
    jobs["changed"] = ("verify", samples.save_parts(parts, folder / "changed.xlsx"))
    answers = peers.poi(list(jobs.values()))
    return {key: SimpleNamespace(answer=answers[job], file=job[-2]) for key, job in jobs.items()}


@pytest.fixture(scope="module")
def theirs(tmp_path_factory, table_file, signers):
    """A folder of POI's files."""
    folder = tmp_path_factory.mktemp("theirs")
    plain = samples.write_plain_workbook(folder / "plain.xlsx")
    Program("rowferry", folder)("copy", table_file, "plain.xls")
    jobs = [encrypting(plain, suite) for suite in USUAL]
    for mode in XLS_MODES:
        jobs += [("encrypt-xls", folder / "plain.xls", folder / f"{mode}.xls", XLS_PASSWORD, mode)]
    ada = (signers.folder / "Ada.p12", STORE_PASSWORD)
    for digest in ("sha1", "sha256", "sha512"):
        jobs += [("sign", plain, folder / f"{digest}.xlsx", *ada, digest)]
    jobs += [("sign", folder / "sha256.xlsx", folder / "twice.xlsx", *ada, "sha384")]
    jobs += [("encrypt", folder / "sha256.xlsx", folder / "both.xlsx", PASSWORD, USUAL[0])]
    assert set(peers.poi(jobs).values()) == {"done"}
    return folder


class TestPoiReadsOurs:
    @pytest.mark.parametrize("suite", USUAL)
    def test_encrypted_xlsx(self, ours, suite):
        assert ours[suite].answer == suite
        assert samples.rows_of(ours[suite].file) == ROWS

    def test_encrypted_xls(self, ours):
        assert ours["xls"].answer == "cryptoAPI"
        assert samples.rows_of(ours["xls"].file) == ROWS

    @pytest.mark.parametrize("signing", SIGNINGS)
    def test_signature(self, ours, signing):
        assert ours[signing].answer == f"CN={signing[0]}"

    def test_signature_inside_encryption(self, ours):
        assert ours["inside"].answer == "CN=Eve"

    def test_poi_does_notice_a_change(self, ours):
        assert ours["changed"].answer == "bad"


class TestWeReadPois:
    @pytest.mark.parametrize("suite", USUAL)
    def test_encrypted_xlsx(self, rowferry, theirs, suite):
        assert rowferry.read(theirs / f"{suite}.xlsx", "--password", PASSWORD) == TABLE

    @pytest.mark.parametrize(("mode", "scheme"), XLS_MODES.items())
    def test_encrypted_xls(self, rowferry, theirs, mode, scheme):
        book = theirs / f"{mode}.xls"
        assert rowferry.read(book, "--password", XLS_PASSWORD) == TABLE
        assert "password is wrong" in rowferry("head", book, "--password=x", status=1).stderr
        assert f"is encrypted ({scheme}" in rowferry("head", book, status=1).stderr

    @pytest.mark.parametrize("name", ["sha1", "sha256", "sha512", "twice", "both"])
    def test_signature(self, rowferry, theirs, signers, name):
        trust = ["--trust-store", signers.folder / "Root.pem", "--password", PASSWORD]
        table, said = rowferry.read_with_messages(theirs / f"{name}.xlsx", *trust)
        assert table == TABLE
        assert '"CN=Ada" holds, and the trust store vouches' in said
        assert ("SHA-1, which is weak" in said) == (name == "sha1")

    def test_every_signature_must_hold(self, rowferry, theirs, tmp_path):
        parts = samples.parts_of(theirs / "twice.xlsx")
        name = "_xmlsignatures/sig2.xml"
        parts[name] = samples.replaced(parts[name], b"SigningTime>2", b"SigningTime>1")
        book = samples.save_parts(parts, tmp_path / "book.xlsx")
        assert "does not hold" in rowferry("head", book, "--verify-signature", status=1).stderr
        facts = json.loads(rowferry("inspect", book, "--json").text)
        assert [signature["holds"] for signature in facts["signatures"]] == [True, False]

    def test_properties_that_are_not_signed_are_not_read(self, rowferry, theirs):
        command = ["inspect", theirs / "sha256.xlsx", "--json"]
        assert "properties" in json.loads(rowferry(*command).text)
        verified = rowferry(*command, "--verify-signature")
        assert "properties" not in json.loads(verified.text)
        assert "properties are not signed" in verified.stderr

    def test_shared_strings_are_covered(self, rowferry, theirs, tmp_path):
        parts = samples.parts_of(theirs / "sha256.xlsx")
        name = "xl/sharedStrings.xml"
        parts[name] = samples.replaced(parts[name], b"amount", b"refund")
        book = samples.save_parts(parts, tmp_path / "book.xlsx")
        assert name in rowferry("head", book, "--verify-signature", status=1).stderr


@pytest.mark.slow
def test_all_other_suites_with_poi(rowferry, table_file, tmp_path):
    (tmp_path / "theirs").mkdir()
    plain = samples.write_plain_workbook(tmp_path / "theirs/plain.xlsx")
    decryptions = {suite: decrypting(encrypt(rowferry, table_file, suite)) for suite in OTHERS}
    # CFB stores a package of this size without filling its last block.
    with zipfile.ZipFile(plain, "a") as archive:
        archive.comment = b"x" * ((3 - plain.stat().st_size) % 16)
    encryptions = [encrypting(plain, suite) for suite in OTHERS + ONLY_READ]
    answers = peers.poi([*decryptions.values(), *encryptions])
    assert {
        suite: answers[job] for suite, job in decryptions.items() if answers[job] != suite
    } == {}
    assert {job[-1]: answers[job] for job in encryptions if answers[job] != "done"} == {}
    for job in decryptions.values():
        assert samples.rows_of(job[2]) == ROWS, job
    for job in encryptions:
        assert rowferry.read(job[2], "--password", PASSWORD) == TABLE, job


# It knows AES in CBC, does not pad a hash that is shorter than the key or ends inside a block, and
# takes the padding of an Agile AES-192 key for part of it. POI covers those.
MSOFFCRYPTO_SUITES = [
    *(f"agile-aes{bits}-sha{size}-cbc" for bits in (128, 256) for size in (256, 384, 512)),
    *(f"standard-aes{bits}-sha1-ecb" for bits in (128, 192, 256)),
]


@pytest.mark.parametrize(
    "suites",
    [[USUAL[0], USUAL[-1]], pytest.param(MSOFFCRYPTO_SUITES, marks=pytest.mark.slow)],
    ids=["usual", "all"],
)
def test_both_directions_with_msoffcrypto(rowferry, table_file, tmp_path, suites):
    jobs = [decrypting(encrypt(rowferry, table_file, suite)) for suite in suites]
    rowferry("copy", table_file, "old.xls", "--out-password", PASSWORD)
    jobs.append(decrypting(tmp_path / "old.xls"))
    plain = samples.write_plain_workbook(tmp_path / "plain.xlsx")
    peers.msoffcrypto([*jobs, ("encrypt", plain, tmp_path / "theirs.xlsx", PASSWORD)])
    for job in jobs:
        assert samples.rows_of(job[2]) == ROWS, job
    assert rowferry.read("theirs.xlsx", "--password", PASSWORD) == TABLE
