"""A loopback server that answers with recorded replies, at once or after a delay."""

import asyncio
import re
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from tests.harness.proxy import Reply

# The one part of a request that differs from run to run.
CLIENT_TOKEN = re.compile(rb"ClientToken=[^&]*")
CONTENT_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def on_the_wire(reply: Reply) -> bytes:
    headers = reply.headers | {"Content-Length": str(len(reply.body))}
    lines = [f"HTTP/1.1 {reply.status} Recorded", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    return "\r\n".join(lines).encode() + reply.body


class Tape:
    """The replies that one run got. A request that is repeated gets them in turn, and then the last for good."""

    def __init__(self) -> None:
        self.replies: dict[bytes, list[bytes]] = {}

    def add(self, request: bytes, reply: Reply) -> None:
        self.replies.setdefault(CLIENT_TOKEN.sub(b"", request), []).append(on_the_wire(reply))


class Replay:
    def __init__(self) -> None:
        self.url = ""
        self.play(Tape(), 0)

    def play(self, tape: Tape, delay: float) -> None:
        """Starts a tape from its beginning."""
        self.tape, self.delay = tape, delay
        self.asked: Counter[bytes] = Counter()
        self.unrecorded: list[bytes] = []
        self.busy = 0.0

    def answer(self, request: bytes) -> bytes:
        request = CLIENT_TOKEN.sub(b"", request)
        self.asked[request] += 1
        if replies := self.tape.replies.get(request):
            return replies[min(self.asked[request], len(replies)) - 1]
        self.unrecorded.append(request)
        return on_the_wire(Reply(400, b""))


class Connection(asyncio.Protocol):
    """Just enough HTTP for the two SDKs, since http.server would take a tenth of a binary's whole run."""

    def __init__(self, replay: Replay) -> None:
        self.replay = replay
        self.received = b""

    def connection_made(self, transport: Any) -> None:
        self.transport: asyncio.Transport = transport

    def data_received(self, data: bytes) -> None:
        started = time.thread_time()
        self.received += data
        head, whole, body = self.received.partition(b"\r\n\r\n")
        length = CONTENT_LENGTH.search(head)
        if whole and length and len(body) >= int(length[1]):
            self.received = b""
            reply = self.replay.answer(body)
            if self.replay.delay:
                asyncio.get_running_loop().call_later(self.replay.delay, self.transport.write, memoryview(reply))
            else:
                self.transport.write(memoryview(reply))
        self.replay.busy += time.thread_time() - started


@contextmanager
def replaying() -> Iterator[Replay]:
    replay, loop = Replay(), asyncio.new_event_loop()
    server = loop.run_until_complete(loop.create_server(lambda: Connection(replay), "127.0.0.1", 0))
    replay.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield replay
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        server.close()
        loop.close()
