"""The file in which the tasks of one run leave things for each other. internal/runstate reads and writes it.

It has no name, so it is gone when the run's last process ends, however that happens. Python closes it in
every program that it starts, unless told otherwise, as process.run does for our modules.
"""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress

_VARIABLE = "ANSIBLEGO_RUN_STATE"


def _create() -> int:
    with suppress(AttributeError, OSError):  # only Linux has files that live in memory
        return os.memfd_create("ansible-go-aws")
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with tempfile.TemporaryFile(dir=in_memory) as file:
        return os.dup(file.fileno())


def _open() -> tuple[tuple[int, ...], dict[str, str]]:
    # The file starts with a mark, by which a module tells it from any other that has the same number.
    mark = os.urandom(16).hex()
    try:
        descriptor = _create()
        os.write(descriptor, mark.encode())
    except OSError:  # each task is then on its own, as a remote one is
        return (), {}
    return (descriptor,), {_VARIABLE: f"{descriptor}:{mark}"}


# What a module must inherit. This import happens before the workers are forked.
DESCRIPTORS, ENVIRONMENT = _open()
