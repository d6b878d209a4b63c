import random

import pyarrow as pa
import pytest

from tests.proof.places import orders
from tests.storage.places import BUCKET
from tools.servers import s3
from tools.servers.process import LOOPBACK, free_ports


def test_files_and_folders_go_both_ways(rowferry, bucket):
    bucket.put_table("in/a.parquet", orders(5))
    bucket.put_table("in/b.parquet", orders(5, 5))
    rowferry("copy", f"{bucket.url}/in/*.parquet", f"{bucket.url}/all.parquet", "--verify")
    assert bucket.table("all.parquet") == orders(10)
    rowferry("copy", f"{bucket.url}/in", f"{bucket.url}/out/", "--to", "parquet")
    assert bucket.ids("out/") == list(range(10))
    assert [name for name in bucket.names() if "part-" not in name and name[:3] != "in/"] == [
        "all.parquet",
        "out/_SUCCESS",
    ]


def test_a_folder_with_a_part_that_was_uploaded_in_pieces(rowferry, bucket):
    table = pa.table({"raw": [random.Random(n).randbytes(1 << 20) for n in range(24)]})
    bucket.put_table("in.parquet", table)
    for more in ([], ["--overwrite"]):
        rowferry("copy", f"{bucket.url}/in.parquet", f"{bucket.url}/out/", "--to=parquet", *more)
        parts = [name for name in bucket.names() if "part-" in name]
        assert pa.concat_tables(map(bucket.table, sorted(parts))) == table


@pytest.mark.slow
class TestAccess:
    def test_the_option_and_hadoops_keys_outrank_the_environment(self, rowferry, bucket, s3_server):
        bucket.put("a.csv", b"n\n1\n")
        wrong = {
            "AWS_ENDPOINT_URL_S3": f"http://{LOOPBACK}:{free_ports(1)[0]}",
            "AWS_SECRET_ACCESS_KEY": "wrong",
        }
        keys = ["-D", f"fs.s3a.access.key={s3.ACCESS_KEY}"]
        keys += ["-D", f"fs.s3a.bucket.{BUCKET}.secret.key={s3_server.secret_key}"]
        for endpoint in ("--s3-endpoint=", "-Dfs.s3a.endpoint="):
            location = f"s3a://{bucket.root}/a.csv"
            assert len(rowferry.read(location, endpoint + s3_server.url, *keys, env=wrong)) == 1

    def test_credentials_come_from_a_profile(self, rowferry, bucket, s3_server, tmp_path):
        bucket.put("a.csv", b"n\n1\n")
        (tmp_path / "keys").write_text(
            f"[work]\naws_access_key_id={s3.ACCESS_KEY}\n"
            f"aws_secret_access_key={s3_server.secret_key}\n"
        )
        env = {"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": "", "AWS_PROFILE": "work"}
        env["AWS_SHARED_CREDENTIALS_FILE"] = str(tmp_path / "keys")
        assert len(rowferry.read(f"{bucket.url}/a.csv", env=env)) == 1

    def test_failures_name_their_cause(self, rowferry, bucket):
        location = f"{bucket.url}/a.csv"
        said = rowferry("head", location, env={"AWS_SECRET_ACCESS_KEY": "wrong"}, status=1).stderr
        assert "check the credentials" in said
        dead = ("--s3-endpoint", f"http://{LOOPBACK}:{free_ports(1)[0]}")
        said = rowferry("head", location, *dead, "-Dfs.s3a.attempts.maximum=1", status=1).stderr
        assert "check --s3-endpoint" in said
        said = rowferry("copy", "-", "s3://absent/a.csv", stdin=b"n\n1\n", status=1).stderr
        assert 'no bucket "absent"' in said

    @pytest.mark.usefixtures("bucket")
    def test_keys_in_the_location_are_refused_unseen(self, rowferry):
        for location in ("s3://id:hush@tables/a.csv", "s3://id:hush/hush@tables/a.csv"):
            for command in (("head", location), ("copy", "-", location)):
                said = rowferry(*command, stdin=b"n\n1\n", status=2).stderr
                assert "AWS_ACCESS_KEY_ID" in said and "hush" not in said
