"""Answers calls with recorded replies."""

import re
import socket
import ssl
import threading
import time
from collections import Counter, deque
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import BinaryIO

from tests.harness.proxy import Reply

ROLE = "arn:aws:iam::123456789012:role/deploy"

CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)
SIGNED_FOR = re.compile(rb"/(\w+)/aws4_request")


def key_of(body: bytes) -> bytes:
    """Returns the request without what differs from run to run: its token, and the order of its parameters."""
    return b"&".join(sorted(part for part in body.split(b"&") if not part.startswith(b"ClientToken=")))


def is_write(request: bytes) -> bool:
    return not re.search(rb"(^|&)Action=(Describe|Get|List)", request)


def on_the_wire(reply: Reply) -> bytes:
    headers = reply.headers | {"Content-Length": str(len(reply.body))}
    lines = [f"HTTP/1.1 {reply.status} Recorded", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode() + reply.body


def assumed_role() -> Reply:
    expiry = datetime.now(timezone.utc) + timedelta(hours=1)
    body = (
        '<AssumeRoleResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><AssumeRoleResult><Credentials>'
        "<AccessKeyId>assumed-key-id</AccessKeyId><SecretAccessKey>assumed-secret-key</SecretAccessKey>"
        f"<SessionToken>assumed-session-token</SessionToken><Expiration>{expiry:%Y-%m-%dT%H:%M:%SZ}</Expiration>"
        "</Credentials><AssumedRoleUser><Arn>arn:aws:sts::123456789012:assumed-role/deploy/bench</Arn>"
        "<AssumedRoleId>AROAEXAMPLE:bench</AssumedRoleId></AssumedRoleUser></AssumeRoleResult></AssumeRoleResponse>"
    )
    return Reply(200, body.encode())


@dataclass(frozen=True)
class Exchange:
    request: bytes
    reply: bytes


Tape = list[Exchange]
"""The calls of one run, in order. Tapes can be joined and repeated, for a playbook of several tasks."""


class Playback:
    """One playing of a tape. Calls may come in any order, or together."""

    def __init__(self, tape: Tape, delay: float = 0, key_id: str = "") -> None:
        """Each reply waits for the delay. Each call must be signed with the key, or else be the one to get it."""
        self.delay = delay
        self.key_id = key_id.encode()
        self.lock = threading.Lock()
        self.calls = 0
        self.busy = 0.0
        self.faults: list[str] = []
        self.unrecorded: list[bytes] = []
        self.writes: Counter[bytes] = Counter()
        self.recorded_writes: Counter[bytes] = Counter()
        # By request, its replies, each with the number of writes that came before it.
        self.replies: dict[bytes, deque[tuple[int, bytes]]] = {}
        for exchange in tape:
            self.replies.setdefault(exchange.request, deque()).append((self.recorded_writes.total(), exchange.reply))
            if is_write(exchange.request):
                self.recorded_writes[exchange.request] += 1

    def answer(self, host: str, head: bytes, body: bytes) -> bytes:
        request = key_of(body)
        signed_for = SIGNED_FOR.search(head)
        with self.lock:
            self.calls += 1
            if not signed_for or signed_for[1].decode() != host:
                self.faults.append(f"{request!r} was sent to {host}")
            if request.startswith(b"Action=AssumeRole&"):
                return on_the_wire(assumed_role())
            if self.key_id not in head:
                self.faults.append(f"{request!r} was not signed with {self.key_id!r}")
            reply = self.next_reply(request)
            if is_write(request):
                self.writes[request] += 1
            return reply

    def next_reply(self, request: bytes) -> bytes:
        """A repeated request gets its replies in turn, and then the last for good."""
        replies = self.replies.get(request)
        if not replies:
            # A read made on the chance that it is needed may not have got out while recording. If the module
            # does need it, it fails.
            self.unrecorded.append(request)
            return on_the_wire(Reply(400, b""))
        # Nor may such a read have got out this time. Its reply must not answer a later one, after a write.
        while not is_write(request) and self.is_outdated(replies):
            replies.popleft()
        _, reply = replies.popleft() if len(replies) > 1 else replies[0]
        return reply

    def is_outdated(self, replies: deque[tuple[int, bytes]]) -> bool:
        first_writes = replies[0][0]
        return any(first_writes < writes <= self.writes.total() for writes, _ in replies)

    def verify(self) -> None:
        """Fails unless the run made the very writes that were recorded."""
        assert not self.faults, self.faults[:3]
        extra, missing = self.writes - self.recorded_writes, self.recorded_writes - self.writes
        assert not extra and not missing, f"writes not recorded: {list(extra)[:3]}; not made: {list(missing)[:3]}"


def read_head(stream: BinaryIO) -> bytes:
    """Returns a request's lines up to the empty one, or nothing if the client hangs up first."""
    head = b""
    while line := stream.readline():
        if line == b"\r\n":
            return head
        head += line
    return b""


class Replay:
    """Just enough HTTP for the two SDKs, since http.server would take a tenth of a module's whole run."""

    def __init__(self, tls: ssl.SSLContext) -> None:
        self.tls = tls
        self.playback = Playback([])

    def serve(self, host: str, connection: socket.socket) -> None:
        playback = self.playback
        with self.tls.wrap_socket(connection, server_side=True) as secure, secure.makefile("rb") as requests:
            counted = 0.0
            while head := read_head(requests):
                length = CONTENT_LENGTH.search(head)
                size = int(length[1]) if length else 0
                body = requests.read(size)
                if len(body) < size:
                    return
                reply = playback.answer(host, head, body)
                if playback.delay:
                    time.sleep(playback.delay)
                # Before the reply, since the run may end on it.
                spent = time.thread_time()
                playback.busy += spent - counted
                counted = spent
                secure.sendall(reply)
