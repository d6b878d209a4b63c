"""Chains, dates and revocation, with authorities of the test's own."""

import socket

import pytest

from tests.protection.authority import AUTHORITY, SIGNER, ListServer

PAST = ("20200101000000Z", "20200201000000Z")


@pytest.fixture
def verify(rowferry, table_file):
    """Signs with an identity, verifies with a trust store, and returns what was said."""

    def run(identity, status, store="Root.pem", **keywords):
        rowferry("copy", table_file, "book.xlsx", "--overwrite", "--out-sign-key", identity)
        return rowferry(
            "head", "book.xlsx", "--trust-store", store, status=status, **keywords
        ).stderr

    return run


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.mark.parametrize("form", ["DER", "PEM"])
def test_a_good_chain_has_each_list_fetched(verify, authorities, form):
    authorities.issue("Other")
    authorities.publish_list("Office", revoked=["Other"], form=form)
    assert "the trust store vouches for the signer" in verify(authorities.issue("Bo"), 0)
    assert sorted(authorities.requests) == ["/Office.crl", "/Root.crl"]


@pytest.mark.parametrize(("issuer", "revoked"), [("Office", "Bo"), ("Root", "Office")])
def test_revocation(verify, authorities, issuer, revoked):
    identity = authorities.issue("Bo")
    authorities.publish_list(issuer, revoked=[revoked])
    assert "certificate revoked" in verify(identity, 1)


def test_an_authority_in_the_store_can_still_be_revoked(verify, authorities, tmp_path):
    authorities.publish_list("Root", revoked=["Office"])
    both = (tmp_path / "Office.pem").read_text() + (tmp_path / "Root.pem").read_text()
    (tmp_path / "both.pem").write_text(both)
    assert 'revoked, at "CN=Office"' in verify(authorities.issue("Bo"), 1, "both.pem")


def test_any_certificate_can_be_the_anchor(verify, authorities):
    verify(authorities.issue("Bo"), 0, "Office.pem")
    assert authorities.requests == ["/Office.crl"]
    verify(authorities.issue("Self", None), 0, "Self.pem")


class TestAListThatCannotBeUsedFails:
    def test_no_server(self, verify, authorities, closed_port):
        identity = authorities.issue("Bo", point=f"http://127.0.0.1:{closed_port}/Office.crl")
        assert 'list for "CN=Bo" cannot be fetched' in verify(identity, 1)

    @pytest.mark.parametrize(
        ("file", "cause"),
        [
            ("none.crl", "status 404"),
            ("Root.pem", "not a revocation list"),
            ("Root.crl", "unable to get certificate CRL"),
        ],
    )
    def test_another_answer(self, verify, authorities, file, cause):
        assert cause in verify(authorities.issue("Bo", point=f"{authorities.url}/{file}"), 1)

    def test_not_http(self, verify, authorities, tmp_path):
        identity = authorities.issue("Bo", point=f"file://{tmp_path}/Office.crl")
        assert "no HTTP address" in verify(identity, 1)

    def test_out_of_date(self, verify, authorities):
        dates = ("-crl_lastupdate", PAST[0], "-crl_nextupdate", PAST[1])
        authorities.publish_list("Office", more=dates)
        assert "CRL has expired" in verify(authorities.issue("Bo"), 1)

    def test_forged(self, verify, authorities):
        identity = authorities.issue("Bo")
        authorities.issue("Office", "Root", AUTHORITY)
        authorities.publish_list("Office")
        assert "CRL signature failure" in verify(identity, 1)


def test_a_certificate_without_a_list_passes_with_a_note(verify, authorities):
    assert "names no revocation list" in verify(authorities.issue("Bo", point=None), 0)


def test_lists_come_through_the_proxy(verify, authorities, closed_port, tmp_path):
    unreachable = f"http://127.0.0.1:{closed_port}/Office.crl"
    with ListServer(tmp_path) as proxy:
        env = {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}
        verify(authorities.issue("Bo", point=unreachable), 0, env=env)
        proxy.shutdown()
    assert proxy.requests == [unreachable, f"{authorities.url}/Root.crl"]
    assert authorities.requests == []


class TestAnUntrustedSignerCausesNoRequest:
    @pytest.fixture(autouse=True)
    def no_request(self, authorities):
        yield
        assert authorities.requests == []

    def test_of_another_root(self, verify, authorities):
        authorities.issue("Elsewhere", None, AUTHORITY)
        said = verify(authorities.issue("Bo"), 1, "Elsewhere.pem")
        assert 'the trust store does not hold "CN=Root"' in said

    def test_of_a_root_of_the_same_name(self, verify, authorities, tmp_path):
        (tmp_path / "true.pem").write_text((tmp_path / "Root.pem").read_text())
        authorities.issue("Root", None, AUTHORITY)
        assert "is not trusted" in verify(authorities.issue("Bo", "Root"), 1, "true.pem")

    def test_signed_by_itself(self, verify, authorities):
        assert "is not trusted" in verify(authorities.issue("Self", None), 1)

    def test_issued_by_a_mere_signer(self, verify, authorities):
        authorities.issue("Clerk", "Root", SIGNER[:1])
        assert "invalid CA certificate" in verify(authorities.issue("Bo", "Clerk"), 1)

    def test_expired(self, verify, authorities):
        identity = authorities.issue("Bo", more=("-not_before", PAST[0], "-not_after", PAST[1]))
        assert "certificate has expired" in verify(identity, 1)

    def test_not_for_signing(self, verify, authorities):
        identity = authorities.issue("Bo", extensions=["keyUsage=keyAgreement"])
        assert "is not for signing" in verify(identity, 1)
