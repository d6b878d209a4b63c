"""A plain client, to set up indices and to judge them without rowferry."""

import http.client
import json
import uuid


class Cluster:
    def __init__(self, port, context=None, headers=None):
        self.port = port
        self.context = context
        self.headers = {"Content-Type": "application/json", **(headers or {})}

    def __call__(self, method, path, body=None, ok=True):
        if self.context:
            connection = http.client.HTTPSConnection("127.0.0.1", self.port, context=self.context)
        else:
            connection = http.client.HTTPConnection("127.0.0.1", self.port)
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        connection.request(method, path, text and text.encode(), self.headers)
        reply = connection.getresponse()
        content = reply.read()
        connection.close()
        assert reply.status < 300 or not ok, content
        return json.loads(content)

    def url(self, index):
        return f"{'es+https' if self.context else 'es'}://127.0.0.1:{self.port}/{index}"

    def create(self, documents=(), properties=None, name=None, shards=1, **mappings):
        """A document is a dict or JSON text. Its id is its position."""
        name = name or new_name()
        if properties:
            mappings["properties"] = {
                field: {"type": kind} if isinstance(kind, str) else kind
                for field, kind in properties.items()
            }
        settings = {"number_of_shards": shards, "number_of_replicas": 0}
        self("PUT", f"/{name}", {"mappings": mappings, "settings": settings})
        self.add(name, documents)
        return name

    def add(self, index, documents, first_id=0):
        texts = (each if isinstance(each, str) else json.dumps(each) for each in documents)
        lines = "".join(
            f'{{"index":{{"_id":"{number}"}}}}\n{text}\n'
            for number, text in enumerate(texts, first_id)
        )
        if lines:
            reply = self("POST", f"/{index}/_bulk?refresh=true", lines)
            assert not reply["errors"], reply

    def hits(self, index):
        found = self("GET", f"/{index}/_search?size=10000")["hits"]["hits"]
        return {hit["_id"]: hit for hit in found}

    def documents(self, index):
        return {key: hit["_source"] for key, hit in self.hits(index).items()}

    def count(self, index):
        self("POST", f"/{index}/_refresh")
        return self("GET", f"/{index}/_count")["count"]

    def mappings(self, index):
        return self("GET", f"/{index}/_mapping")[index]["mappings"]

    def open_searches(self):
        (node,) = self("GET", "/_nodes/stats/indices/search")["nodes"].values()
        return node["indices"]["search"]["open_contexts"]


def new_name():
    return f"t{uuid.uuid4().hex[:10]}"
