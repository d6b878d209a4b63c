"""Folders on S3 and HDFS, as independent clients see them."""

import http.client
import json
import uuid
from urllib.parse import quote, urlsplit

import pyarrow as pa
import pyarrow.fs
import pyarrow.parquet as pq

from tools.servers import s3

BUCKET = "tables"


class Folder:
    def table(self, name):
        return pq.read_table(pa.BufferReader(self.get(name)))

    def put_table(self, name, table):
        sink = pa.BufferOutputStream()
        pq.write_table(table, sink)
        self.put(name, sink.getvalue().to_pybytes())

    def ids(self, below):
        names = [name for name in self.names() if name.startswith(below) and "part-" in name]
        return sorted(value for name in names for value in self.table(name)["id"].to_pylist())


class Bucket(Folder):
    def __init__(self, store):
        self.files = pyarrow.fs.S3FileSystem(
            access_key=s3.ACCESS_KEY,
            secret_key=store.secret_key,
            region=s3.REGION,
            endpoint_override=store.url,
            allow_bucket_creation=True,
        )
        self.files.create_dir(BUCKET)
        self.root = f"{BUCKET}/{uuid.uuid4().hex[:8]}"
        self.url = f"s3://{self.root}"

    def put(self, name, content):
        with self.files.open_output_stream(f"{self.root}/{name}", compression=None) as out:
            out.write(content)

    def get(self, name):
        with self.files.open_input_stream(f"{self.root}/{name}", compression=None) as file:
            return file.read()

    def names(self):
        """Of all files, hidden ones too."""
        every = pyarrow.fs.FileSelector(self.root, recursive=True, allow_not_found=True)
        found = (each.path for each in self.files.get_file_info(every) if each.is_file)
        return sorted(path.removeprefix(f"{self.root}/") for path in found)


class HdfsFolder(Folder):
    def __init__(self, server):
        self.server = server
        self.root = f"/{uuid.uuid4().hex[:8]}"
        self.url = server.url + self.root
        self._call("PUT", "", "MKDIRS")

    def _call(self, method, name, operation, content=None):
        for node in self.server.web_urls:
            url = f"{node}/webhdfs/v1{quote(f'{self.root}/{name}')}?user.name=root&op={operation}"
            try:
                reply, body = _request(method, url)
            except ConnectionRefusedError:
                continue
            if reply.status == 307:
                reply, body = _request(method, reply.headers["Location"], content)
            if b"StandbyException" not in body:
                break
        assert reply.status < 300, body
        return body

    def put(self, name, content):
        self._call("PUT", name, "CREATE&overwrite=true", content)

    def get(self, name):
        return self._call("GET", name, "OPEN")

    def names(self, below=""):
        listed = json.loads(self._call("GET", below, "LISTSTATUS"))["FileStatuses"]["FileStatus"]
        names = []
        for each in listed:
            name = below + each["pathSuffix"]
            names += self.names(f"{name}/") if each["type"] == "DIRECTORY" else [name]
        return sorted(names)


def _request(method, url, content=None):
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc)
    connection.request(method, f"{parts.path}?{parts.query}", content)
    reply = connection.getresponse()
    body = reply.read()
    connection.close()
    return reply, body
