import os

import pytest

from tests.protection.conftest import signers  # noqa: F401
from tests.storage.places import Bucket, HdfsFolder
from tools.servers import hdfs, s3

# Before any client starts, since AWS's library reads it once.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(autouse=True)
def no_settings_of_the_machine(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.setenv("HADOOP_CONF_DIR", str(tmp_path_factory.mktemp("no_sites")))


@pytest.fixture(scope="session")
def s3_server():
    with s3.start("a secret/key") as store:
        yield store


@pytest.fixture
def bucket(s3_server, monkeypatch):
    for name, value in s3_server.env.items():
        monkeypatch.setenv(name, value)
    return Bucket(s3_server)


@pytest.fixture(scope="session")
def hdfs_server():
    with hdfs.start(pair=True) as server:
        yield server


@pytest.fixture
def hdfs_folder(hdfs_server, monkeypatch):
    monkeypatch.setenv("HADOOP_CONF_DIR", str(hdfs_server.folder))
    return HdfsFolder(hdfs_server)


@pytest.fixture(params=["bucket", "hdfs_folder"])
def remote(request):
    return request.getfixturevalue(request.param)
