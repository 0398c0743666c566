"""`make sandbox`: a shell in the emulated account that the guides use. Given a guide, it runs that guide instead."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.harness import ROOT
from tests.harness.aws import emulator, forget_caller_settings
from tests.harness.manual import File, Shell, example_account, fault, read_steps

WELCOME = """\
This shell's AWS is an emulator on loopback, and its Ansible runs the Go modules.
To follow a guide, save each example that starts with a file name, such as `# site.yml`, and run the commands in order.
Each guide needs a new sandbox. `exit` deletes the account and this directory."""


def follow(page: Path, shell: Shell, paste: bool) -> int:
    """Prints each command's real output, and returns how many differ from the page."""
    lines = page.read_text().splitlines()
    added = 0
    faults = 0
    for step in read_steps(page.read_text()):
        if isinstance(step, File):
            shell.write(step)
            continue
        status, output = shell.run(step)
        print(f"$ {step.text}\n{output}", flush=True)
        if paste and step.shown == ["PASTE"]:
            step.shown = [line.rstrip() for line in output.strip("\n").splitlines()]
            place = step.end + added
            lines[place : place + 1] = step.shown
            added += len(step.shown) - 1
        if problem := fault(step, status, output):
            print(f"DIFFERS: {page}:{step.end}: {problem}\n", flush=True)
            faults += 1
    if paste:
        page.write_text("\n".join(lines) + "\n")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, help="a guide, such as docs/groups.md")
    parser.add_argument("--paste", action="store_true", help="put the real output in place of each line PASTE")
    parser.add_argument("--boot", default="100ms", help="the time that an instance takes to boot")
    args = parser.parse_args()
    forget_caller_settings()
    with (
        tempfile.TemporaryDirectory() as scratch,
        emulator(Path(scratch, "moto.log")) as moto,
        example_account(moto, ROOT / "build/fakeaws", Path(scratch), args.boot) as shell,
    ):
        if args.page:
            return 1 if follow(args.page, shell, args.paste) else 0
        print(WELCOME, flush=True)
        subprocess.run(["bash", "--norc"], env=shell.env | {"PS1": "sandbox$ "}, cwd=shell.directory)
    return 0


if __name__ == "__main__":
    sys.exit(main())
