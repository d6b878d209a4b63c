import base64
import hashlib
import hmac
import itertools
import json
import ssl
import subprocess
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

from tests.elasticsearch.cluster import Cluster, new_name
from tests.elasticsearch.proxy import Proxy, Reply
from tests.elasticsearch.tables import save, values
from tools.environments import ENVIRONMENT
from tools.servers import elasticsearch
from tools.servers.process import free_ports

SECRET = "s3cr3t/p@ss:é"


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


@pytest.fixture(scope="module")
def one(newest_opensearch):
    return newest_opensearch.create([{"n": 1}])


@pytest.fixture
def gate(newest_opensearch):
    with Proxy(newest_opensearch.port) as running:
        yield running


@pytest.mark.parametrize(
    ("options", "header"),
    [
        (["--user", "u", "--password", SECRET], basic(f"u:{SECRET}")),
        (
            ["-D", "es.net.http.auth.user=u", "-D", f"es.net.http.auth.pass={SECRET}"],
            basic(f"u:{SECRET}"),
        ),
        (["--api-key", "id:key"], "ApiKey aWQ6a2V5"),
        (["--api-key", "aWQ6a2V5"], "ApiKey aWQ6a2V5"),
        (["--token", "abc"], "Bearer abc"),
        (["-D", "opensearch.net.http.header.Authorization=Own x"], "Own x"),
    ],
)
def test_ways_to_log_in(rowferry, gate, one, options, header):
    assert rowferry.read(gate.url(one), *options).num_rows == 1
    assert {request.headers["Authorization"] for request in gate.requests} == {header}


def test_each_end_has_its_own_login(rowferry, newest_opensearch, gate, one):
    with Proxy(newest_opensearch.port) as other:
        source = gate.url(one).replace("//", f"//u:{quote(SECRET, safe='')}@")
        rowferry("copy", source, other.url(new_name()), "--out-token", "abc")
    assert {request.headers["Authorization"] for request in gate.requests} == {basic(f"u:{SECRET}")}
    assert {request.headers["Authorization"] for request in other.requests} == {"Bearer abc"}


def test_no_message_shows_a_secret(rowferry, gate):
    gate.handle = lambda request: Reply(401, str(request.headers).encode())
    here, dead = f"127.0.0.1:{gate.port}", f"127.0.0.1:{free_ports(1)[0]}"
    for arguments in (
        [f"es://u:s3cr3t@{here}/i"],
        [f"es://u:s3cr3t@{dead}/i"],
        [f"es://u:s3cr3t/more@{here}/i"],
        [f"es://{here}/i", "--token", "s3cr3t"],
        [f"es://{here}/i", "--token", "s3cr3t\nX-More: 1"],
        [f"es://{here}/i", "--proxy", f"http://u:s3cr3t@{dead}"],
        [f"es://{here}/i", "-D", "es.batch.size.bytes=s3cr3t"],
        [f"es://{here}/i", "-D", "es.net.ssl.keystore.pass=s3cr3t"],
    ):
        outcome = rowferry("head", *arguments, status=None)
        assert outcome.status in (1, 2)
        assert "s3cr3t" not in outcome.stderr
    assert not any("X-More" in request.headers for request in gate.requests)


def test_a_path_prefix(rowferry, gate, one):
    gate.handle = lambda request: request.forward(path=request.path.removeprefix("/a/b"))
    assert rowferry.read(gate.url(one), "--path-prefix", "a/b/").num_rows == 1
    assert all(request.path.startswith("/a/b/") for request in gate.requests)


def test_an_http_proxy(rowferry, newest_opensearch, gate, one):
    proxy = f"http://u:p@127.0.0.1:{gate.port}"
    everything = {"no_proxy": "", "NO_PROXY": ""}
    assert rowferry.read(newest_opensearch.url(one), "--proxy", proxy, env=everything).num_rows == 1
    assert {request.headers["Proxy-Authorization"] for request in gate.requests} == {basic("u:p")}


def test_a_server_of_another_kind(rowferry, gate):
    gate.handle = lambda _: Reply(200, b"<html>Welcome</html>")
    assert "not that of Elasticsearch" in rowferry("head", gate.url("i"), status=1).stderr


def signature_v4(request, secret, scope):
    """As AWS's "Create a signed AWS API request" defines it."""
    names = request.headers["Authorization"].split("SignedHeaders=")[1].split(",")[0]
    url = urlsplit(request.path)
    query = sorted((quote(k, safe=""), quote(v, safe="")) for k, v in parse_qsl(url.query))
    canonical = [
        request.method,
        quote(url.path),
        "&".join(f"{key}={value}" for key, value in query),
        "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";")),
        names,
        hashlib.sha256(request.body).hexdigest(),
    ]
    time = request.headers["X-Amz-Date"]
    scope = f"{time[:8]}/{scope}/aws4_request"
    key = f"AWS4{secret}".encode()
    for part in scope.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    digest = hashlib.sha256("\n".join(canonical).encode()).hexdigest()
    return hmac.digest(key, f"AWS4-HMAC-SHA256\n{time}\n{scope}\n{digest}".encode(), "sha256").hex()


def test_sigv4_signs_every_request_and_retry(rowferry, gate, tmp_path):
    env = {
        "AWS_ACCESS_KEY_ID": "MADEUP",
        "AWS_SECRET_ACCESS_KEY": "made/up",
        "AWS_SESSION_TOKEN": "t",
    }
    index = new_name()
    gate.spoil(lambda request: request.is_bulk, lambda request: request.forward_except({0}))
    rowferry(
        "copy", save(tmp_path, {"n": [1, 2]}), gate.url(index), "--out-sigv4", "eu-west-1", env=env
    )
    assert rowferry.read(gate.url(f"{index}*"), "--sigv4", "eu-west-1:es", env=env).num_rows == 2
    for request in gate.requests:
        assert request.headers["Authorization"].endswith(
            signature_v4(request, "made/up", "eu-west-1/es")
        ), request
        assert request.headers["x-amz-content-sha256"] == hashlib.sha256(request.body).hexdigest()
        assert "x-amz-security-token" in request.headers["Authorization"]


@pytest.fixture
def no_aws_login(tmp_path):
    """An environment in which no link of AWS's chain has credentials."""
    names = ("ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN", "WEB_IDENTITY_TOKEN_FILE")
    return {
        **{f"AWS_{name}": "" for name in names},
        "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI": "",
        "AWS_CONTAINER_CREDENTIALS_FULL_URI": "",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_PROFILE": "loader",
        "AWS_CONFIG_FILE": str(tmp_path / "config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "credentials"),
    }


@pytest.mark.parametrize("link", ["options", "profile", "process"])
def test_sigv4_takes_keys_from_elsewhere(rowferry, gate, one, tmp_path, no_aws_login, link):
    command = ["head", gate.url(one), "--sigv4", "eu-west-1"]
    assert "no AWS credentials" in rowferry(*command, env=no_aws_login, status=2).stderr
    if link == "options":
        command += ["--user", "MADEUP", "--password", "made/up"]
    elif link == "profile":
        keys = "aws_access_key_id = MADEUP\naws_secret_access_key = made/up"
        (tmp_path / "credentials").write_text(f"[loader]\n{keys}\n")
    else:
        keys = {"Version": 1, "AccessKeyId": "MADEUP", "SecretAccessKey": "made/up"}
        (tmp_path / "keys.json").write_text(json.dumps(keys))
        (tmp_path / "config").write_text("[profile loader]\ncredential_process = cat keys.json\n")
    rowferry(*command, env=no_aws_login)
    assert gate.requests
    for request in gate.requests:
        signature = signature_v4(request, "made/up", "eu-west-1/es")
        assert request.headers["Authorization"].endswith(signature)


def test_sigv4_renews_the_credentials_of_a_container(rowferry, gate, one, no_aws_login):
    numbers = itertools.count()

    def issue(_):
        number = next(numbers)
        expiry = datetime.now(UTC) + timedelta(seconds=1)
        keys = {"AccessKeyId": f"KEY{number}", "SecretAccessKey": f"secret{number}"}
        return Reply(200, {**keys, "Token": str(number), "Expiration": f"{expiry:%FT%TZ}"})

    with Proxy(gate.port) as agent:
        agent.handle = issue
        address = {"AWS_CONTAINER_CREDENTIALS_FULL_URI": f"http://127.0.0.1:{agent.port}/keys"}
        rowferry("head", gate.url(one), "--sigv4", "eu-west-1", env={**no_aws_login, **address})
    tokens = [request.headers["x-amz-security-token"] for request in gate.requests]
    assert len(set(tokens)) > 1
    for request, token in zip(gate.requests, tokens, strict=True):
        signature = signature_v4(request, f"secret{token}", "eu-west-1/es")
        assert request.headers["Authorization"].endswith(signature)


def make_certificates(folder):
    def issue(name, *more):
        request = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}", *more]
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        subprocess.run(
            [ENVIRONMENT / "bin/openssl", *request, *files],
            cwd=folder,
            check=True,
            capture_output=True,
        )

    issue("ca")
    for name in ("node", "client"):
        issue(name, "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1")


def test_a_client_certificate(rowferry, newest_opensearch, one, tmp_path):
    make_certificates(tmp_path)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=tmp_path / "ca.pem")
    tls.load_cert_chain(tmp_path / "node.pem", tmp_path / "node.key")
    tls.verify_mode = ssl.CERT_REQUIRED
    with Proxy(newest_opensearch.port, tls) as gate:
        source = (gate.url(one).replace("es:", "es+https:"), "--ca-file=ca.pem")
        identity = ("--client-cert=client.pem", "--client-key=client.key")
        assert rowferry.read(*source, *identity)["n"].to_pylist() == [1]


@pytest.mark.slow
@pytest.mark.parametrize("version", [elasticsearch.VERSIONS[0], elasticsearch.VERSIONS[-1]])
def test_real_security(rowferry, tmp_path, version):
    make_certificates(tmp_path)
    tls = {
        "enabled": True,
        "key": "node.key",
        "certificate": "node.pem",
        "certificate_authorities": ["ca.pem"],
        "client_authentication": "required",
    }
    # The least that a copy needs: no privilege on the cluster, and none to refresh.
    (tmp_path / "roles.yml").write_text(
        "loader: {indices: [{names: ['own*'], "
        "privileges: [create_index, write, read, view_index_metadata]}]}"
    )
    with elasticsearch.start(
        version,
        settings={f"xpack.security.http.ssl.{key}": value for key, value in tls.items()},
        users=[("admin", "password", "superuser"), ("loader", "p@ss:word", "loader")],
        files=[tmp_path / name for name in ("node.key", "node.pem", "ca.pem", "roles.yml")],
    ) as node:
        context = ssl.create_default_context(cafile=tmp_path / "ca.pem")
        context.load_cert_chain(tmp_path / "client.pem", tmp_path / "client.key")
        admin = Cluster(node.port, context, {"Authorization": basic("admin:password")})
        url = admin.url("own")
        login = ["--user", "loader", "--password", "p@ss:word"]
        trust = ["--ca-file", "ca.pem"]
        identity = ["--client-cert", "client.pem", "--client-key", "client.key"]
        as_destination = [each.replace("--", "--out-") for each in login + trust + identity]

        said = rowferry("copy", save(tmp_path, {"n": [1, 2]}), url, *as_destination).stderr
        assert "may not be searchable yet" in said
        assert admin.count("own") == 2
        assert values(rowferry.read(url, *login, *trust, *identity), "n") == [1, 2]
        assert rowferry.read(url, *login, *identity, "--insecure").num_rows == 2
        # The name and the domain of this cloud id join to the loopback address.
        cloud_id = "test:" + base64.b64encode(f"0.0.1:{node.port}$127$kb".encode()).decode()
        in_cloud = rowferry.read("es:///own", "--cloud-id", cloud_id, *login, *trust, *identity)
        assert in_cloud.num_rows == 2
        for arguments, says in (
            ([url, *login, *identity], "--ca-file"),
            (
                [url.replace("127.0.0.1", "localhost"), *login, *trust, *identity],
                "certificate names",
            ),
            ([url, *login, *trust], "--client-cert"),
            ([url, *trust, *identity], "--password"),
            ([admin.url("other"), *login, *trust, *identity], "unauthorized"),
            ([url.replace("es+https", "es"), *login], "es+https://"),
        ):
            assert says in rowferry("head", *arguments, status=1).stderr
