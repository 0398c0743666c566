"""Shows a module's progress and trace lines while it runs on the controller.

The module decides what to say and when: it masks secrets, escapes control characters, and says nothing
under no_log. It sends each line, after a mark, to the place that VARIABLE names.
"""

from __future__ import annotations

import os
import selectors
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from ansible import constants
from ansible.utils.display import Display

from . import stopping

VARIABLE = "ANSIBLEGO_PROGRESS"
TO_STDERR = {VARIABLE: "-"}
_MARK = b"\x1eprogress "


def host_label(task_vars: Mapping[str, Any]) -> str:
    """Return what starts each line: the host's name, if other hosts may run the task at the same time."""
    if len(task_vars.get("ansible_play_batch", ())) < 2:
        return ""
    name = str(task_vars.get("inventory_hostname"))  # it may come from an instance's tag
    return f"[{name if name.isprintable() else ascii(name)}] "


class Relay:
    """Shows the marked lines of one module's stream as they arrive, and keeps the rest."""

    def __init__(self, label: str, signals: list[int]) -> None:
        """signals are the stop signals that the worker has received so far."""
        self._label = label
        self._signals = signals
        self._unfinished_line = b""
        self._stdout = bytearray()
        self._stderr = bytearray()

    def communicate(self, child: Any) -> tuple[bytes, bytes]:
        """Return all of stdout and stderr, without the lines shown. It can be called again after an exception."""
        with selectors.DefaultSelector() as selector:
            selector.register(child.stdout, selectors.EVENT_READ, self._stdout.extend)
            selector.register(child.stderr, selectors.EVENT_READ, self.feed)
            # Standard output ends with the module. A credential helper that outlives it keeps stderr open.
            while ready := selector.select(None if child.stdout in selector.get_map() else 0):
                for stream, _ in ready:
                    data = os.read(stream.fd, 65536)
                    if data:
                        stream.data(data)
                    else:
                        selector.unregister(stream.fileobj)
        child.stdout.close()
        child.stderr.close()
        return bytes(self._stdout), bytes(self._stderr) + self._unfinished_line.partition(_MARK)[0]

    def feed(self, data: bytes) -> None:
        *lines, self._unfinished_line = (self._unfinished_line + data).split(b"\n")
        for line in lines:
            # A credential helper shares stderr, and may have left a prompt before the mark.
            other, marked, text = line.partition(_MARK)
            self._stderr += other
            if marked:
                self._show(self._label + text.decode(errors="replace"))
            else:
                self._stderr += b"\n"

    def _show(self, line: str) -> None:
        if self._signals:  # Ansible no longer relays what a worker displays
            stopping.tell(line)
            return
        # Standard output belongs to the callback, which may be writing JSON. The module outlives a closed terminal.
        with suppress(OSError, ValueError):
            Display().display(line, stderr=True)


@contextmanager
def through_file(relay: Relay) -> Iterator[dict[str, str]]:
    """Follow a module that `become` starts, whose output Ansible holds back. Yields its environment.

    The file is private, so only root and Ansible's own user can write to it. For any other there are no lines.
    """
    reading = threading.RLock()
    with tempfile.NamedTemporaryFile(dir=constants.DEFAULT_LOCAL_TMP, prefix="progress-", buffering=0) as file:

        def show_new_lines() -> None:
            with reading:
                if not file.closed:
                    relay.feed(file.read())

        stopping.WHILE_WATCHING.append(show_new_lines)
        try:
            yield {VARIABLE: file.name}
        finally:
            stopping.WHILE_WATCHING.remove(show_new_lines)
            with reading:
                show_new_lines()
                file.close()


def _outlive_the_reader(stream: Any) -> None:
    """Once a write to the stream fails, as after `2>&1 | head`, send that text and all later ones nowhere.

    Ansible's main process prints a worker's lines in the thread that also receives the tasks' results.
    An error there ends the thread, and the play would then wait for ever.
    """
    write = stream.write

    def write_or_discard(text: str) -> int:
        try:
            write(text)
        except OSError:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), stream.fileno())
        return len(text)

    stream.write = write_or_discard


# This import happens in the main process.
_outlive_the_reader(sys.stderr)
