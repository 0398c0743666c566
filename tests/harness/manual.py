"""Reads the files and commands of a guide in docs/, runs them, and compares what they print with what the guide shows.

docs/testing.md describes the conventions.
"""

import os
import pty
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from tests.harness import BIN, ROOT
from tests.harness.ansible import switched, with_ansible
from tests.harness.aws import Emulator, environment, strict_autoscaling
from tests.harness.world import add_image, seed

MARKER = "<!-- tests/compat/test_manual.py runs this page. -->"
FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)")
# A progress line ends with the time since its task began.
PROGRESS = re.compile(r"\S.*: .* \((\d+ (min|s) ?)+\)")
# jq 1.6 ignores NO_COLOR.
COLOUR = re.compile(r"\x1b\[[\d;]*m")
VARYING = re.compile(
    r"""
      \b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b    # a UUID
    | \b[0-9a-f]{8,}\b | \bA[A-Z]{2}A[A-Z0-9]{16,}\b   # most ids, and IAM's
    | \b\d{4}-\d\d-\d\d([T\ ][\d:.]+(Z|\+00:00)?)?     # a time
    | \b\d+(\.\d+)?\ ?(ms|s)\b                         # a duration
    | \b\d{1,3}([.-]\d{1,3}){3}\b(:\d+)?               # an address
    """,
    re.VERBOSE,
)


@dataclass
class File:
    name: str
    text: str


@dataclass
class Command:
    text: str
    end: int
    """The number of the command's last line in the page."""
    shown: list[str] = field(default_factory=list)


def guides() -> list[Path]:
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    return [page for page in pages if MARKER in page.read_text().splitlines()]


def read_steps(page: str) -> list[File | Command]:
    steps: list[File | Command] = []
    lines = page.splitlines()
    opening = None
    for index, line in enumerate(lines):
        if opening is None:
            if line.startswith("```"):
                opening = index
        elif line == "```":
            body = lines[opening + 1 : index]
            if lines[opening] == "```console":
                steps += read_commands(body, first_number=opening + 2)
            elif name := FILE_NAME.fullmatch(body[0]):
                steps.append(File(name[1], "\n".join(body) + "\n"))
            opening = None
    return steps


def read_commands(lines: list[str], first_number: int) -> list[Command]:
    commands: list[Command] = []
    for number, line in enumerate(lines, first_number):
        if line.startswith("$ "):
            commands.append(Command(line.removeprefix("$ "), number))
        elif commands[-1].text.endswith("\\"):
            commands[-1].text += "\n" + line
            commands[-1].end = number
        else:
            commands[-1].shown.append(line)
    return commands


def first_missing(shown: list[str], output: str) -> str | None:
    """Returns the first shown line that the output does not have after the lines before it."""
    unread = (VARYING.sub("*", line.rstrip()) for line in output.splitlines())
    for line in shown:
        if line.strip() in ("", "...") or PROGRESS.fullmatch(line):
            continue
        parts = VARYING.sub("*", line.rstrip()).split("...")
        pattern = re.compile(".*".join(map(re.escape, parts)))
        if not any(pattern.fullmatch(real) for real in unread):
            return line
    return None


def fault(command: Command, status: int, output: str) -> str | None:
    """Says how a run differs from the page, if it does."""
    should_fail = command.text.endswith("# fails")
    if (status != 0) != should_fail:
        return f"the exit status is {status}"
    missing = first_missing(command.shown, output)
    if missing is not None:
        return f"the output lacks this line: {missing}"
    return None


@dataclass
class Shell:
    """Runs commands on a terminal. An exported variable and the working directory last from one to the next."""

    env: dict[str, str]
    directory: Path

    def write(self, file: File) -> None:
        path = self.directory / file.name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(file.text)

    def run(self, command: Command) -> tuple[int, str]:
        saved = Path(self.env["HOME"], ".environment")
        script = f"trap 'env -0 >\"{saved}\"' EXIT\n{command.text}"
        reader, terminal = pty.openpty()
        output = b""
        with subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", script],
            env=self.env | {"NO_COLOR": "1", "ANSIBLE_NOCOLOR": "1", "PAGER": "cat"},
            cwd=self.directory,
            stdin=subprocess.DEVNULL,
            stdout=terminal,
            stderr=terminal,
        ) as process:
            os.close(terminal)
            # Linux reports the end of a terminal's output as an error.
            with suppress(OSError):
                while chunk := os.read(reader, 65536):
                    output += chunk
            os.close(reader)
        self.env = dict(entry.split("=", 1) for entry in saved.read_text().split("\0") if entry)
        self.directory = Path(self.env["PWD"])
        return process.returncode, COLOUR.sub("", output.decode()).replace("\r\n", "\n")


@contextmanager
def example_account(moto: Emulator, fakeaws: Path, scratch: Path, boot: str = "100ms") -> Iterator[Shell]:
    """Yields a switched shell in scratch, aimed at the account that every guide starts with. Its ids never change."""
    moto.reset()
    moto.seed_ids("manual")
    seed(moto)
    for name in ("web-1", "web-2", "web-3-sick"):
        add_image(moto, name, {"role": "web"})
    home = scratch / "home"
    home.mkdir()
    work = scratch / "work"
    shutil.copytree(ROOT / "playbooks", work / "playbooks")
    with strict_autoscaling(fakeaws, moto, boot, every_fake=True) as url:
        env = with_ansible(environment(url, home))
        env["PATH"] = f"{BIN}{os.pathsep}{env['PATH']}"
        # The guides have no inventory, and need none.
        env["ANSIBLE_LOCALHOST_WARNING"] = "false"
        env["ANSIBLE_INVENTORY_UNPARSED_WARNING"] = "false"
        env["PYTHONWARNINGS"] = "ignore"  # about the libraries that Ansible imports
        yield Shell(switched(env, work), work)
