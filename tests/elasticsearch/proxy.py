"""A proxy on the loopback interface that records requests and can spoil them."""

import http.client
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

HANG_UP = object()  # In place of a reply.


@dataclass
class Reply:
    status: int
    body: bytes | dict = b""
    product: str | None = None
    cut: bool = False  # The connection ends in mid-body.

    def json(self):
        return json.loads(self.body)


@dataclass
class Request:
    method: str
    path: str
    headers: object
    body: bytes
    port: int
    connection: int

    @property
    def is_bulk(self):
        return "/_bulk" in self.path

    @property
    def is_later_page(self):
        return b"search_after" in self.body or (self.method, self.path) == (
            "POST",
            "/_search/scroll",
        )

    def actions(self):
        lines = self.body.splitlines(keepends=True)
        return [header + body for header, body in zip(lines[::2], lines[1::2], strict=True)]

    def forward(self, body=None, path=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        target = urlsplit(path or self.path)._replace(scheme="", netloc="").geturl()
        connection.request(
            self.method, target, body or self.body, {"Content-Type": "application/json"}
        )
        reply = connection.getresponse()
        answer = Reply(reply.status, reply.read(), reply.getheader("X-Elastic-Product"))
        connection.close()
        return answer

    def forward_except(self, refused, status=429):
        """Turns away the items of a bulk whose positions are `refused`, as a busy node does."""
        actions = self.actions()
        kept = b"".join(each for i, each in enumerate(actions) if i not in refused)
        answers = iter(self.forward(kept).json()["items"] if kept else [])
        error = {"type": "rejected_execution_exception", "reason": "the queue is full"}
        refusal = {"index": {"status": status, "error": error}}
        items = [refusal if i in refused else next(answers) for i in range(len(actions))]
        return Reply(200, {"errors": True, "items": items})


class Proxy:
    def __init__(self, port, tls=None):
        self.requests = []
        self.handle = Request.forward  # From a Request to a Reply or HANG_UP.
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self, port))
        self._server.handle_error = lambda *_: None  # A client that has failed hangs up.
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, index):
        return f"es://127.0.0.1:{self.port}/{index}"

    def bulks(self):
        return [request for request in self.requests if request.is_bulk]

    def spoil(self, chosen, fault, times=1):
        """Passes the first requests for which `chosen` is true to `fault`."""
        left = iter(range(times))

        def handle(request):
            spoiled = chosen(request) and next(left, None) is not None
            return fault(request) if spoiled else request.forward()

        self.handle = handle


def _handler(proxy, port):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(
                self.command, self.path, self.headers, body, port, self.client_address[1]
            )
            proxy.requests.append(request)
            reply = proxy.handle(request)
            self.close_connection = reply is HANG_UP or reply.cut
            if reply is HANG_UP:
                return
            content = (
                reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
            )
            self.send_response(reply.status)
            self.send_header("Content-Length", str(len(content)))
            if reply.product:
                self.send_header("X-Elastic-Product", reply.product)
            self.end_headers()
            self.wfile.write(content[: len(content) // 2] if reply.cut else content)

        do_GET = do_POST = do_PUT = do_DELETE = do_CONNECT = relay  # noqa: N815

        def log_message(self, *_):
            pass

    return Handler
