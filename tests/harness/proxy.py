"""A loopback proxy that records AWS calls and lets a test answer, spoil or drop any of them."""

import http.client
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

REQUEST_ID = "00000000-0000-4000-8000-00000000cafe"


@dataclass
class Reply:
    status: int
    body: bytes
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": "text/xml"})
    cut_after: int | None = None
    """Send only this many bytes of the body, though the headers promise all."""


class Drop(Exception):
    """Raised by a hook to reset the connection with no reply."""


@dataclass
class Call:
    """One request in AWS's query protocol, which EC2, Auto Scaling, IAM, STS and the balancers all use."""

    upstream: str
    path: str
    headers: dict[str, str]
    body: bytes

    @property
    def params(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))

    @property
    def action(self) -> str:
        return self.params.get("Action", "")

    @property
    def service(self) -> str:
        """The service that the request was signed for, such as "autoscaling"."""
        scope = self.headers.get("Authorization", "").partition("/aws4_request")[0]
        return scope.rpartition("/")[2]

    @property
    def writes(self) -> bool:
        return not self.action.startswith(("Describe", "Get", "List"))

    def forward(self) -> Reply:
        """Makes the call upstream. A hook that forwards and then raises Drop loses the reply to a write."""
        with closing(http.client.HTTPConnection(urlsplit(self.upstream).netloc, timeout=120)) as connection:
            connection.request("POST", self.path, self.body, self.headers)
            reply = connection.getresponse()
            kept = {k: v for k, v in reply.getheaders() if k.lower().startswith(("content-type", "x-amz"))}
            return Reply(reply.status, reply.read(), kept)

    def error(self, code: str, message: str, status: int = 400) -> Reply:
        """Returns an error in the form that this call's service uses."""
        error = f"<Error><Code>{escape(code)}</Code><Message>{escape(message)}</Message></Error>"
        if self.service == "ec2":
            body = f"<Response><Errors>{error}</Errors><RequestID>{REQUEST_ID}</RequestID></Response>"
        else:
            body = f"<ErrorResponse>{error}<RequestId>{REQUEST_ID}</RequestId></ErrorResponse>"
        return Reply(status, body.encode(), {"Content-Type": "text/xml", "X-Amzn-Requestid": REQUEST_ID})


Hook = Callable[[Call], Reply | None]


def refuse_launch_configurations(call: Call) -> Reply | None:
    """A hook that makes the account one that was opened after October 2024."""
    if call.action != "CreateLaunchConfiguration":
        return None
    return call.error(
        "UnsupportedOperation",
        "The Launch Configuration creation operation is not available in your account. "
        "Use launch templates to create configuration templates for your Auto Scaling groups.",
    )


class Proxy(ThreadingHTTPServer):
    """Set `hook` to a function that returns a Reply, raises Drop, or returns None to let the call through."""

    request_queue_size = 128

    def __init__(self, upstream: str) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.upstream = upstream
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.hook: Hook = lambda call: None
        self.calls: list[Call] = []

    @property
    def actions(self) -> list[str]:
        return [call.action for call in self.calls]

    @property
    def writes(self) -> list[str]:
        return [call.action for call in self.calls if call.writes]


class Handler(BaseHTTPRequestHandler):
    server: Proxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A module hangs up on calls whose answers it no longer needs.
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = Call(self.server.upstream, self.path, dict(self.headers), body)
        self.server.calls.append(call)
        try:
            reply = self.server.hook(call) or call.forward()
        except Drop:
            # Closing with no time to linger sends a reset.
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.connection.close()
            self.close_connection = True
            return
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": str(len(reply.body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body[: reply.cut_after])
        if reply.cut_after is not None:
            self.close_connection = True

    def log_message(self, format: str, *args: object) -> None:
        """Stays quiet: `calls` is the log."""


@contextmanager
def serve(upstream: str) -> Iterator[Proxy]:
    with Proxy(upstream) as proxy:
        threading.Thread(target=proxy.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
