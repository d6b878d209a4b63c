import json
import re

import pyarrow as pa
import pytest

from tests.protection import samples
from tests.protection.samples import PASSWORD, TABLE, replaced
from tests.support.program import Program


@pytest.fixture(scope="module")
def locked(tmp_path_factory, table_file):
    rowferry = Program("rowferry", tmp_path_factory.mktemp("locked"))
    for name, *options in (["a.xlsx"], ["s.xlsx", "--out-encryption=standard"], ["x.xls"]):
        rowferry("copy", table_file, name, "--out-password", PASSWORD, *options)
    return rowferry.folder


@pytest.fixture
def altered(rowferry, locked, tmp_path):
    """Reads a changed copy of a workbook, and returns what the failure says."""

    def read(name, change):
        (tmp_path / name).write_bytes(change((locked / name).read_bytes()))
        said = rowferry("copy", name, "out.csv", "--password", PASSWORD, status=1).stderr
        assert not (tmp_path / "out.csv").exists()
        return said

    return read


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.mark.parametrize(
    ("name", "scheme"),
    [
        ("a.xlsx", "Agile, AES-256 in CBC, SHA-512"),
        ("s.xlsx", "Standard, AES-256 in ECB, SHA-1"),
        ("x.xls", "RC4 CryptoAPI, 128 bits"),
    ],
)
def test_a_missing_and_a_wrong_password_are_told_apart(rowferry, locked, name, scheme):
    missing = rowferry("cells", locked / name, status=1).stderr
    assert f"encrypted ({scheme}), and no password was given" in missing
    wrong = rowferry("cells", locked / name, "--password", PASSWORD.lower(), status=1).stderr
    assert "the password is wrong" in wrong
    facts = json.loads(rowferry("inspect", locked / name, "--json", "--password", PASSWORD).text)
    assert (facts["encryption"], facts["rows"]) == (scheme, TABLE.num_rows)


class TestDamage:
    @pytest.mark.parametrize("at", [512, 530, 20_000])
    def test_agile_notices_any_changed_bit(self, altered, at):
        assert "fails its integrity check" in altered("a.xlsx", lambda old: flipped(old, at))

    def test_the_check_also_covers_what_is_not_read(self, rowferry, locked, tmp_path):
        (tmp_path / "a.xlsx").write_bytes(flipped((locked / "a.xlsx").read_bytes(), 30_000))
        done = rowferry("head", "a.xlsx", "-n1", "--password", PASSWORD, status=1)
        assert (done.stdout, "damaged" in done.stderr) == (b"", True)

    def test_the_check_cannot_be_removed(self, altered):
        said = altered("a.xlsx", lambda old: replaced(old, b"<dataIntegrity", b"<dataXntegrity"))
        assert "damaged" in said

    def test_standard_relies_on_the_zip(self, altered):
        assert "damaged" in altered("s.xlsx", lambda old: flipped(old, 20_000))

    @pytest.mark.parametrize("name", ["a.xlsx", "s.xlsx", "x.xls"])
    def test_a_file_cut_short(self, altered, name):
        assert "damaged" in altered(name, lambda old: old[: len(old) // 2])

    def test_an_absurd_iteration_count(self, altered):
        def change(old):
            return replaced(
                old, b'spinCount="100000" saltSize="16"', b'spinCount="4000000000"'.ljust(32)
            )

        assert "4,000,000,000 iterations" in altered("a.xlsx", change)

    def test_an_unknown_algorithm_is_named(self, altered):
        said = altered("a.xlsx", lambda old: replaced(old, b'"SHA512"', b'"GOST94"'))
        assert 'the hash "GOST94", which rowferry cannot decrypt' in said


class TestPasswords:
    @pytest.mark.parametrize("name", ["book.xlsx", "book.xls"])
    def test_excels_default_is_tried(self, rowferry, table_file, name):
        rowferry("copy", table_file, name, "--out-password", "VelvetSweatshop")
        assert rowferry.read(name) == TABLE
        assert rowferry.read(name, "--password", "for another file") == TABLE

    def test_from_a_file_or_the_environment(self, rowferry, locked, tmp_path):
        (tmp_path / "secret").write_bytes(f"{PASSWORD}\r\n".encode())
        assert rowferry.read(locked / "a.xlsx", "--password-file=secret") == TABLE
        assert rowferry.read(locked / "x.xls", "--password-env=P", env={"P": PASSWORD}) == TABLE

    def test_from_a_pipe(self, rowferry, locked):
        content = (locked / "a.xlsx").read_bytes()
        assert rowferry.read("-", "--password", PASSWORD, stdin=content) == TABLE

    def test_one_for_each_file_of_a_folder(self, rowferry, table_file, tmp_path):
        (tmp_path / "in").mkdir()
        for name, password in (("a=1.xlsx", "x=y"), ("b.xls", "two"), ("c.xlsx", "three")):
            rowferry("copy", table_file, f"in/{name}", "--out-password", password)
        rowferry("copy", table_file, "in/d.xlsx")
        listed = ["--workbook-password=a=1.xlsx=x=y", "--workbook-password=in/b.xls=two"]
        assert rowferry.read("in", *listed, "--password=three") == pa.concat_tables([TABLE] * 4)
        assert 'names "c.xlsx"' in rowferry("head", "in", *listed, status=1).stderr

    def test_a_stray_space_is_pointed_out(self, rowferry, locked):
        said = rowferry("head", locked / "x.xls", "--password", f"{PASSWORD} ", status=1).stderr
        assert "white space" in said

    def test_an_entry_without_a_name_is_not_shown(self, rowferry, locked):
        said = rowferry("head", locked / "x.xls", "--workbook-password", PASSWORD, status=2).stderr
        assert "FILE=SECRET" in said
        assert PASSWORD not in said


class TestWriting:
    @pytest.mark.parametrize(
        ("arguments", "cause"),
        [
            ("o.xlsx --out-password=", "password is empty"),
            (f"o.xlsx --out-password={'x' * 256}", "255 characters"),
            ("o.xlsx --out-cipher=aes128", "--out-cipher needs --out-password"),
            ("o.xlsx --out-password-alias=a", "needs --out-password-store"),
            ("o.xlsx --out-password=p --out-password-store=s", "exclude each other"),
            ("o.xlsx --out-password=p --out-cipher=rc4", '"rc4"'),
            ("o.xlsx --out-password=p --out-hash=whirlpool", '"whirlpool"'),
            ("o.xlsx --out-password=p --out-encryption=binaryRC4", '"binaryRC4"'),
            ("o.xlsx --out-password=p --out-chaining=ecb", "ecb does not go with agile"),
            ("o.xlsx --out-password=p --out-cipher=rc2 --out-chaining=cfb", "rc2 does not go"),
            ("o.xlsx --out-password=p --out-encryption=standard --out-cipher=des3", "des3 does"),
            ("o.xlsx --out-password=p --out-encryption=standard --out-hash=sha256", "sha256 does"),
            ("o.xlsx --out-password=p --out-encryption=standard --out-chaining=cbc", "cbc does"),
            ("o.xls --out-password=p --out-cipher=aes256", "--out-cipher has no meaning"),
            ("o.xls --out-sign-key=k", "--out-sign-key has no meaning"),
            ("o.csv --out-password=p", "--out-password has no meaning"),
            ("folder/ --to=xlsx --out-password=", "password is empty"),
        ],
    )
    def test_a_bad_setting_leaves_no_file(self, rowferry, table_file, tmp_path, arguments, cause):
        assert cause in rowferry("copy", table_file, *arguments.split(), status=2).stderr
        assert list(tmp_path.iterdir()) == []

    @pytest.mark.parametrize(
        ("arguments", "weak"),
        [
            ("o.xlsx", None),
            ("o.xlsx --out-cipher=aes128 --out-hash=sha256 --out-chaining=cfb", None),
            ("o.xlsx --out-cipher=des3", "3DES is weak"),
            ("o.xlsx --out-hash=sha1", "SHA-1 is weak"),
            ("o.xlsx --out-encryption=standard", "standard encryption is weak"),
            ("o.xls", "RC4, which is weak"),
            ("o.xls --out-property=title=T", "properties of an xls file are not encrypted"),
        ],
    )
    def test_weak_choices_get_a_warning(self, rowferry, table_file, arguments, weak):
        said = rowferry(
            "copy", table_file, *arguments.split(), "--out-password=p", "--quiet"
        ).stderr
        assert weak in said if weak else said == ""

    def test_each_file_of_a_folder_has_its_own_salts(self, rowferry, table_file, tmp_path):
        options = ["--to=xlsx", "--max-rows-per-file=500", "--out-password", PASSWORD]
        rowferry("copy", table_file, "out/", *options)
        content = b"".join(file.read_bytes() for file in (tmp_path / "out").glob("*.xlsx"))
        assert len(set(re.findall(rb'saltValue="[^"]*"', content))) == 6
        assert rowferry.read("out", "--password", PASSWORD) == TABLE

    @pytest.mark.parametrize("name", ["tiny.xlsx", "tiny.xls"])
    def test_a_workbook_among_the_short_streams(self, rowferry, tmp_path, name):
        tiny = TABLE.slice(0, 1)
        rowferry("copy", samples.write_table(tmp_path / "t.arrow", tiny), name, "--out-password=p")
        assert rowferry.read(name, "--password=p") == tiny


def test_a_password_from_notepad_or_for_another_spelling_of_the_path(
    rowferry, table_file, tmp_path
):
    rowferry("copy", table_file, "a.xlsx", "--out-password=a=b")
    (tmp_path / "secret").write_text("a=b\r\n", encoding="utf-8-sig")
    assert rowferry.read("a.xlsx", "--password-file=secret") == TABLE
    assert rowferry.read("a.xlsx", f"--workbook-password={tmp_path}/a.xlsx=a=b") == TABLE
