"""Stores as keytool and openssl make them."""

import json
import shutil

import pyarrow as pa
import pytest

from tests.protection import peers
from tests.protection.samples import STORE_PASSWORD, TABLE, replaced

PASSWORDS = {"Bericht.xlsx": "first secret", "other.xls": "second!"}


@pytest.fixture(scope="module")
def stores(tmp_path_factory, signers):
    """all.TYPE has the keys of Ada and Eve, and but for JKS the passwords. trust.TYPE has Root."""
    folder = tmp_path_factory.mktemp("stores")

    def keytool(store, *arguments, stdin=""):
        options = ["-keystore", store, "-storetype", store.split(".")[1], "-noprompt"]
        peers.keytool(folder, *arguments, *options, "-storepass", STORE_PASSWORD, stdin=stdin)

    def copy(source, store):
        keytool(store, "-importkeystore", "-srckeystore", source, "-srcstorepass", STORE_PASSWORD)

    shutil.copy(signers.folder / "Ada.p12", folder / "all.pkcs12")
    copy(signers.folder / "Eve.p12", "all.pkcs12")
    copy("all.pkcs12", "all.jks")
    for alias, password in PASSWORDS.items():
        keytool("all.pkcs12", "-importpassword", "-alias", alias, stdin=f"{password}\n")
    copy("all.pkcs12", "all.jceks")
    for store in ("trust.jks", "trust.pkcs12"):
        keytool(store, "-importcert", "-alias", "root", "-file", signers.folder / "Root.pem")
    return folder


def password_store(path, side="", password=STORE_PASSWORD):
    return [f"--{side}password-store={path}", f"--{side}password-store-password={password}"]


def signer_of(rowferry, table_file, *options):
    rowferry("copy", table_file, "signed.xlsx", "--overwrite", *options)
    (signature,) = json.loads(rowferry("inspect", "signed.xlsx", "--json").text)["signatures"]
    assert signature["holds"]
    return signature["signer"]


@pytest.mark.parametrize("kind", ["jceks", "pkcs12"])
class TestPasswords:
    def test_each_file_has_the_entry_of_its_name(self, rowferry, table_file, stores, kind):
        (rowferry.folder / "in").mkdir()
        for name, password in PASSWORDS.items():
            rowferry("copy", table_file, f"in/{name}", "--out-password", password)
        table = rowferry.read("in", *password_store(stores / f"all.{kind}"))
        assert table == pa.concat_tables([TABLE] * 2)

    def test_another_alias(self, rowferry, table_file, stores, kind):
        rowferry("copy", table_file, "a.xls", "--out-password", PASSWORDS["other.xls"])
        store = password_store(stores / f"all.{kind}")
        assert 'add the alias "a.xls"' in rowferry("head", "a.xls", *store, status=1).stderr
        assert rowferry.read("a.xls", *store, "--password-alias=OTHER.xls") == TABLE
        assert rowferry.read("a.xls", *store, "--password", PASSWORDS["other.xls"]) == TABLE

    def test_for_writing(self, rowferry, table_file, stores, kind):
        store = password_store(stores / f"all.{kind}", "out-")
        assert 'alias "a.xlsx"' in rowferry("copy", table_file, "a.xlsx", *store, status=2).stderr
        assert list(rowferry.folder.iterdir()) == []
        rowferry("copy", table_file, "bericht.xlsx", *store)
        assert "no password" in rowferry("head", "bericht.xlsx", status=1).stderr
        assert rowferry.read("bericht.xlsx", "--password", PASSWORDS["Bericht.xlsx"]) == TABLE

    @pytest.mark.parametrize(("password", "cause"), [("x", "is wrong"), ("", "needs a password")])
    def test_the_stores_own_password(self, rowferry, table_file, stores, kind, password, cause):
        store = password_store(stores / f"all.{kind}", "out-", password)
        said = rowferry("copy", table_file, "other.xls", *store, status=1).stderr
        assert f"all.{kind}" in said
        assert cause in said


class TestSigningKeys:
    @pytest.mark.parametrize("kind", ["jks", "jceks", "pkcs12"])
    def test_by_alias(self, rowferry, table_file, stores, signers, kind):
        store = ["--out-sign-key", stores / f"all.{kind}", "--out-sign-password", STORE_PASSWORD]
        for name in ("Ada", "Eve"):
            assert signer_of(rowferry, table_file, *store, "--out-sign-alias", name) == f"CN={name}"
        # The issuer has come along.
        rowferry("head", "signed.xlsx", "--trust-store", signers.folder / "Root.pem")
        for alias in ([], ["--out-sign-alias=Bo"]):
            said = rowferry("copy", table_file, "o.xlsx", *store, *alias, status=2).stderr
            assert '"ada"' in said.lower()

    @pytest.mark.parametrize(
        "options", [["-legacy"], ["-pbmac1_pbkdf2"], ["-keypbe", "NONE", "-certpbe", "NONE"]]
    )
    def test_other_kinds_of_pkcs12(self, rowferry, table_file, authorities, options):
        authorities.issue("Bo")
        store = authorities.export("Bo", "pä€", *options)
        options = ["--out-sign-key", store, "--out-sign-password=pä€"]
        assert signer_of(rowferry, table_file, *options) == "CN=Bo"

    @pytest.mark.parametrize("form", [[], ["-traditional"]])
    def test_an_encrypted_pem_key(self, rowferry, table_file, signers, tmp_path, form):
        command = ["pkey", "-in", signers.folder / "Ada.key", "-aes256", "-passout=pass:pempass"]
        peers.openssl(tmp_path, *command, *form, "-out", "key")
        options = ["--out-sign-key=key", "--out-sign-cert", signers.folder / "Ada.pem"]
        assert signer_of(rowferry, table_file, *options, "--out-sign-password=pempass") == "CN=Ada"
        said = rowferry("copy", table_file, "o.xlsx", *options, status=1).stderr
        assert "needs a password" in said

    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ("--out-sign-key=Office.key", "pass --out-sign-cert"),
            ("--out-sign-key=Office.key --out-sign-cert=Root.pem", "no certificate belongs"),
            ("--out-sign-key=Office.pem", "no private key"),
            ("--out-sign-key=Root.crl", "not a PEM, PKCS#12, JKS or JCEKS file"),
            ("--out-sign-key=nothing", "no such file"),
            ("--out-sign-key=Edwards.id", "not with ED25519"),
            ("--out-sign-key=Office.id --out-sign-hash=sha1", '"sha1"'),
            ("--out-sign-alias=a", "needs --out-sign-key"),
        ],
    )
    def test_a_bad_setting_leaves_no_file(
        self, rowferry, table_file, authorities, arguments, cause
    ):
        authorities.issue("Edwards", key=("-newkey", "ed25519"))
        done = rowferry("copy", table_file, "o.xlsx", *arguments.split(), status=None)
        assert done.status in (1, 2)
        assert cause in done.stderr
        assert not (rowferry.folder / "o.xlsx").exists()


class TestTrustStores:
    @pytest.fixture
    def book(self, rowferry, table_file, signers):
        rowferry("copy", table_file, "book.xlsx", "--out-sign-key", signers.folder / "Eve.id")
        return "book.xlsx"

    @pytest.mark.parametrize(
        ("kind", "password"), [("jks", STORE_PASSWORD), ("jks", ""), ("pkcs12", STORE_PASSWORD)]
    )
    def test_of_keytool(self, rowferry, book, stores, kind, password):
        options = ["--trust-store", stores / f"trust.{kind}", "--trust-store-password", password]
        assert rowferry.read(book, *options) == TABLE

    def test_as_windows_saves_them(self, rowferry, book, signers, tmp_path):
        root = signers.folder / "Root.pem"
        peers.openssl(tmp_path, "x509", "-in", root, "-outform", "DER", "-out", "root.cer")
        (tmp_path / "root.crt").write_text(root.read_text(), encoding="utf-8-sig", newline="\r\n")
        for name in ("root.cer", "root.crt"):
            assert rowferry.read(book, "--trust-store", name) == TABLE


class TestDamage:
    @pytest.fixture
    def refusal(self, rowferry, table_file, tmp_path):
        def use(content, password=STORE_PASSWORD):
            (tmp_path / "store").write_bytes(content)
            store = password_store("store", "out-", password)
            return rowferry("copy", table_file, "other.xls", *store, status=1).stderr

        return use

    @pytest.mark.parametrize("kind", ["jks", "jceks", "pkcs12"])
    def test_cut_short(self, refusal, stores, kind):
        content = (stores / f"all.{kind}").read_bytes()
        for size in (6, len(content) // 3, len(content) - 1):
            assert "damaged" in refusal(content[:size])

    def test_absurd_iterations_in_jceks(self, refusal, stores):
        # The DER of 200,000, which keytool uses, and of the most that fits in its place.
        content = (
            (stores / "all.jceks").read_bytes().replace(b"\2\3\3\x0d\x40", b"\2\3\x7f\xff\xff")
        )
        assert "iterations outside 1 to 5,000,000" in refusal(content, password="")

    @pytest.mark.parametrize("options", [[], ["-nomac", "-certpbe", "AES-256-CBC"]])
    def test_absurd_iterations_in_pkcs12(self, refusal, authorities, options):
        authorities.issue("Bo")
        content = authorities.export("Bo", STORE_PASSWORD, "-iter", "32768", *options).read_bytes()
        usual, absurd = b"\2\3\0\x80\0", b"\2\3\x7f\xff\xff"
        content = replaced(content, usual, absurd).replace(usual, absurd)
        assert "iterations outside 1 to 5,000,000" in refusal(content)
