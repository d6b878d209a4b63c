import json
import re

import pytest

from tests.protection import peers, samples
from tests.protection.samples import ROWS, TABLE, replaced
from tests.support.program import Program

SHEET = "xl/worksheets/sheet1.xml"
SECOND_SHEET = "xl/worksheets/sheet2.xml"
LINKS = "xl/_rels/workbook.xml.rels"
SIGNATURE = "_xmlsignatures/sig1.xml"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


@pytest.fixture(scope="module")
def signed(tmp_path_factory, table_file, signers):
    rowferry = Program("rowferry", folder := tmp_path_factory.mktemp("signed"))
    other = samples.write_table(folder / "other.arrow", TABLE.slice(0, 2))
    options = ["--out-sheet-per-source", "--out-sign-key", signers.folder / "Ada.id"]
    rowferry("copy", table_file, other, "book.xlsx", *options, "--out-sign-hash=sha512")
    return folder / "book.xlsx"


@pytest.fixture
def parts(signed):
    return samples.parts_of(signed)


@pytest.fixture
def refusal(rowferry, parts, tmp_path):
    """Verifies the parts as they are now, and returns what the failure says."""

    def verify():
        samples.save_parts(parts, tmp_path / "book.xlsx")
        done = rowferry("copy", "book.xlsx", "-", "--to=csv", "--verify-signature", status=1)
        assert done.stdout == b""
        return done.stderr

    return verify


@pytest.fixture
def sign_again(parts, signers, tmp_path):
    """Has Ada sign the signature's XML as it is now, with xmlsec's own program."""

    def sign():
        (key_info,) = re.findall(rb"<KeyInfo>.*</KeyInfo>", parts[SIGNATURE])
        (tmp_path / "in.xml").write_bytes(parts[SIGNATURE].replace(key_info, b""))
        options = ["--ignore-manifests", "--lax-key-search", "--privkey-pem"]
        xml = peers.xmlsec(tmp_path, "--sign", *options, signers.folder / "Ada.key", "in.xml")
        parts[SIGNATURE] = replaced(xml.encode(), b"<Object", key_info + b"<Object")

    return sign


def add_link(parts, holder, identifier, kind, target):
    link = f'<Relationship Id="{identifier}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
    parts[holder] = replaced(parts[holder], b"</Relationships>", f"{link}</Relationships>".encode())


def drop_reference(parts, name):
    pattern = rf'<Reference URI="/{name}\?.*?</Reference>'.encode()
    parts[SIGNATURE], count = re.subn(pattern, b"", parts[SIGNATURE], count=1)
    assert count == 1


class TestSigning:
    def test_a_signed_workbook_is_an_ordinary_one(self, signed):
        assert samples.rows_of(signed) == ROWS

    def test_it_has_what_office_looks_for(self, parts):
        xml = parts[SIGNATURE].decode()
        for name in ("idPackageObject", "idOfficeObject", "idSignedProperties"):
            assert f'URI="#{name}"' in xml
        for element in ("SignatureInfoV1", "xd:SigningCertificate", "xd:SignaturePolicyImplied"):
            assert f"<{element}" in xml
        assert re.findall(r"Value>[^<]*\s[^<]*</", xml) == []

    def test_inspect_shows_the_signer(self, rowferry, signed, signers):
        (plain,) = json.loads(rowferry("inspect", signed, "--json").text)["signatures"]
        assert re.fullmatch(r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\dZ", plain.pop("time"))
        expected = {"signer": "CN=Ada", "issuer": "CN=Office", "holds": True, "vouched_for": False}
        assert plain == expected
        trusting = rowferry(
            "inspect", signed, "--json", "--trust-store", signers.folder / "Root.pem"
        )
        assert json.loads(trusting.text)["signatures"][0]["vouched_for"]

    def test_without_a_trust_store_nobody_vouches(self, rowferry, signed, signers):
        before = len(signers.requests)
        table, said = rowferry.read_with_messages(signed, "--verify-signature", "--quiet")
        assert table == TABLE
        assert '"CN=Ada" holds, but the signer is not vouched for' in said
        assert len(signers.requests) == before

    def test_a_name_stays_text(self, rowferry, table_file, authorities):
        issuer = 'Müller & <Söhne> "AG"'
        authorities.issue(issuer, None, ["basicConstraints=CA:true"])
        identity = authorities.issue("Bo", issuer, point=None)
        rowferry("copy", table_file, "book.xlsx", "--out-sign-key", identity)
        (found,) = json.loads(rowferry("inspect", "book.xlsx", "--json").text)["signatures"]
        assert (found["issuer"], found["holds"]) == (r"CN=Müller & \<Söhne\> \"AG\"", True)

    @pytest.mark.parametrize("name", ["book.xlsx", "book.xls", "book.csv"])
    def test_an_unsigned_file_fails(self, rowferry, table_file, name):
        rowferry("copy", table_file, name)
        said = rowferry("cells", name, "--verify-signature", status=1).stderr
        assert "is not signed" in said or "has no signature" in said


class TestTampering:
    def test_packing_it_again_is_none(self, rowferry, parts, sign_again, tmp_path):
        sign_again()
        samples.save_parts(dict(reversed(parts.items())), tmp_path / "book.xlsx")
        assert rowferry.read("book.xlsx", "--verify-signature") == TABLE

    @pytest.mark.parametrize(
        "name", [SHEET, SECOND_SHEET, "xl/workbook.xml", "xl/styles.xml", "docProps/app.xml"]
    )
    def test_a_changed_part(self, parts, refusal, name):
        parts[name] += b" "
        assert f'"{name}" was changed after signing' in refusal()

    def test_swapped_sheets(self, parts, refusal):
        parts[SHEET], parts[SECOND_SHEET] = parts[SECOND_SHEET], parts[SHEET]
        assert "was changed after signing" in refusal()

    def test_a_removed_sheet(self, parts, refusal):
        del parts[SECOND_SHEET]
        assert "was removed after signing" in refusal()

    def test_a_sheet_pointed_elsewhere(self, parts, refusal):
        parts[LINKS] = replaced(parts[LINKS], b"sheet1.xml", b"sheet2.xml")
        assert f'"{LINKS}" was changed' in refusal()

    def test_a_second_link_with_the_same_id(self, parts, refusal):
        add_link(parts, LINKS, "rId1", "worksheet", "worksheets/sheet2.xml")
        assert f'"{LINKS}" was changed' in refusal()

    def test_an_added_sheet(self, parts, refusal):
        parts["xl/worksheets/new.xml"] = parts[SHEET]
        add_link(parts, LINKS, "rId99", "worksheet", "worksheets/new.xml")
        assert "does not cover the link" in refusal()

    def test_an_added_workbook(self, parts, refusal):
        parts["xl/new.xml"] = parts["xl/workbook.xml"]
        add_link(parts, "_rels/.rels", "a", "officeDocument", "xl/new.xml")
        assert "does not cover the link" in refusal()

    def test_added_comments(self, parts, refusal):
        holder = "xl/worksheets/_rels/sheet1.xml.rels"
        parts[holder] = b"<Relationships></Relationships>"
        add_link(parts, holder, "rId1", "comments", "../comments1.xml")
        assert "does not cover the link" in refusal()

    def test_a_second_zip_entry_of_the_same_name(self, parts, refusal):
        parts[SHEET.upper()] = parts[SECOND_SHEET]
        assert "was changed after signing" in refusal()

    def test_a_changed_content_type(self, parts, refusal):
        name = "[Content_Types].xml"
        parts[name] = replaced(parts[name], b"spreadsheetml.worksheet", b"spreadsheetml.other")
        assert "type of the part" in refusal()

    def test_a_removed_signature(self, parts, refusal):
        del parts["_xmlsignatures/_rels/origin.sigs.rels"]
        assert "is not signed" in refusal()

    def test_a_changed_manifest(self, parts, refusal):
        drop_reference(parts, SHEET)
        assert "it was changed after signing" in refusal()

    def test_another_certificate(self, parts, refusal, signers):
        eve = "".join((signers.folder / "Eve.pem").read_text().splitlines()[1:-1]).encode()
        parts[SIGNATURE] = re.sub(rb"(?<=<X509Certificate>)[^<]*", eve, parts[SIGNATURE])
        assert "does not match the signer's key" in refusal()

    def test_another_certificate_for_the_same_key(self, parts, refusal, signers, authorities):
        authorities.issue("Boss", key=("-key", signers.folder / "Ada.key"))
        boss = "".join((authorities.folder / "Boss.pem").read_text().splitlines()[1:-1]).encode()
        parts[SIGNATURE] = re.sub(rb"(?<=<X509Certificate>)[^<]*", boss, parts[SIGNATURE])
        assert "not the one that was used for signing" in refusal()

    @pytest.mark.parametrize("forgery_first", [True, False])
    def test_a_manifest_beside_the_signed_one(self, parts, refusal, forgery_first):
        (true,) = re.findall(rb"<Object [^>]*idPackageObject.*?</Object>", parts[SIGNATURE])
        drop_reference(parts, SHEET)
        (forged,) = re.findall(rb"<Object [^>]*idPackageObject.*?</Object>", parts[SIGNATURE])
        both = forged + true if forgery_first else true + forged
        parts[SIGNATURE] = replaced(parts[SIGNATURE], forged, both)
        parts[SHEET] = parts[SECOND_SHEET]
        assert "does not hold" in refusal()

    def test_a_signer_who_left_a_sheet_out(self, parts, refusal, sign_again):
        drop_reference(parts, SECOND_SHEET)
        sign_again()
        assert f'does not cover the part "{SECOND_SHEET}"' in refusal()

    def test_a_part_that_is_found_by_its_usual_name(self, parts, refusal, sign_again):
        drop_reference(parts, "_rels/.rels")
        drop_reference(parts, "xl/workbook.xml")
        parts["_rels/.rels"] = re.sub(rb'<Relationship Id="rId1".*?/>', b"", parts["_rels/.rels"])
        sign_again()
        assert 'does not cover the part "xl/workbook.xml"' in refusal()


class TestNothingOutsideIsFollowed:
    @pytest.fixture
    def address(self, authorities):
        yield f"{authorities.url}/Root.pem".encode()
        assert authorities.requests == []

    def test_from_the_manifest(self, parts, refusal, sign_again, address):
        parts[SIGNATURE] = replaced(parts[SIGNATURE], b"/docProps/app.xml", address)
        sign_again()
        assert "not a part of the workbook" in refusal()

    def test_from_signed_info(self, parts, refusal, address):
        parts[SIGNATURE] = replaced(parts[SIGNATURE], b"#idOfficeObject", address)
        assert "not an element of its own" in refusal()

    def test_from_a_document_type(self, parts, refusal, address):
        declaration = b'<!DOCTYPE Signature SYSTEM "%s"><Signature ' % address
        parts[SIGNATURE] = replaced(parts[SIGNATURE], b"<Signature ", declaration)
        assert "document type declaration" in refusal()

    def test_from_key_info(self, rowferry, parts, address, tmp_path):
        method = b'<KeyInfo><RetrievalMethod URI="%s"/>' % address
        parts[SIGNATURE] = replaced(parts[SIGNATURE], b"<KeyInfo>", method)
        samples.save_parts(parts, tmp_path / "book.xlsx")
        assert rowferry.read("book.xlsx", "--verify-signature") == TABLE
