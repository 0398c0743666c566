"""Loopback ports, and a relay that makes one seem far away."""

import queue
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


def in_background(work: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread


@contextmanager
def listening(serve: Callable[[socket.socket], None]) -> Iterator[int]:
    """Yields a free port, and serves each connection to it in a thread of its own."""

    def serve_and_close(connection: socket.socket) -> None:
        # A module hangs up on calls whose answers it no longer needs.
        with connection, suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            serve(connection)

    def accept(listener: socket.socket) -> None:
        with suppress(OSError):
            while True:
                in_background(serve_and_close, listener.accept()[0])

    with socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        in_background(accept, listener)
        try:
            yield listener.getsockname()[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)


def carry(source: socket.socket, target: socket.socket, delay: float, first_delay: float) -> None:
    """Passes on each packet that long after it came. Packets travel together, so their delays do not add up."""
    under_way: queue.SimpleQueue[tuple[float, bytes] | None] = queue.SimpleQueue()

    def deliver() -> None:
        with suppress(OSError):
            for due, packet in iter(under_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                target.sendall(packet)
            target.shutdown(socket.SHUT_WR)

    delivery = in_background(deliver)
    wait = first_delay
    with suppress(OSError):
        while packet := source.recv(1 << 18):
            under_way.put((time.monotonic() + wait, packet))
            wait = delay
    under_way.put(None)
    delivery.join()


def relay(port: int, round_trip: float, client: socket.socket) -> None:
    """Connects the client to the port. Loopback made TCP's handshake at once, so its first packet pays for that."""
    one_way = round_trip / 2
    with socket.create_connection(("127.0.0.1", port)) as server:
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        replies = in_background(carry, server, client, one_way, one_way)
        carry(client, server, one_way, round_trip + one_way)
        replies.join()
