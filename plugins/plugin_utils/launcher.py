"""Writes the shell scripts that stand in for a module wherever the binary cannot simply be started.

Ansible delivers a script as it would a Python module, so pipelining, become and async all apply. The
task's options and environment travel inside it, and so stay out of every command line and log.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from shlex import quote

from ansible.errors import AnsibleError

from . import catalog, executables

SHEBANG = "#!/bin/sh"
NEEDS = "ansible_go_aws_needs"
_LIBRARY = catalog.read_resource("launch.sh")
_SUCCEED = "echo '{}'"


class Launcher:
    def __init__(self, module: str, remote_tmp: str, in_place: str) -> None:
        """in_place is the executable's path when the target is the controller, and otherwise empty."""
        cases = "".join(
            f"{quote(platform)}) checksum={build.sha256} size={build.size} ;; "
            for platform, build in executables.BUILDS.items()
        )
        self._head = [
            SHEBANG,
            _LIBRARY,
            f"module={module}",
            f"task_id={os.urandom(8).hex()}",
            f"remote_tmp={_expandable(remote_tmp)}",
            f"in_place={quote(in_place)}",
            f"build_for() {{ case $1 in {cases}*) checksum=none size=0 ;; esac; }}",
        ]

    def locate(self) -> bytes:
        return self._script(f"locate; {_SUCCEED}")

    def install(self, staged: str) -> bytes:
        return self._script(f"install_from {quote(staged)}; {_SUCCEED}")

    def run(self, arguments: str, environment: Mapping[str, str], detached: bool) -> bytes:
        for name in environment:
            if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
                raise AnsibleError(f"environment: {name!r} is not a name that a shell can export")
        exports = "".join(f"export {name}={quote(value)}; " for name, value in environment.items())
        return self._script(
            f"arguments() {{ printf %s {quote(arguments)}; }}",
            f"environment() {{ {exports}:; }}",
            "locate; run" if detached else "locate; run_while_wanted",
        )

    def stop(self) -> bytes:
        """Cancel the module that `run` started, and wait for its clean-up."""
        return self._script(f"stop; {_SUCCEED}")

    def _script(self, *lines: str) -> bytes:
        return "\n".join([*self._head, *lines, ""]).encode(errors="surrogateescape")


def _expandable(path: str) -> str:
    """Quote a path but for a leading ~ and variables, which Ansible also expands in remote_tmp."""
    home, slash, rest = path.partition("/") if path.startswith("~") else ("", "", path)
    escaped = re.sub(r'(["`\\])', r"\\\1", rest)
    return f'{home}{slash}"{escaped}"' if rest else home
