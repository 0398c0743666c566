"""Follows docs/adding-a-module.md in a copy of the source."""

import os
import re
import shutil
import subprocess

from tests.harness import ROOT

GUIDE = (ROOT / "docs/adding-a-module.md").read_text()
# A fenced block, or the path in backquotes that says where the next one goes.
PARTS = re.compile(r"```(?P<kind>\w+)\n(?P<text>.*?)```|`(?P<path>[\w/]+\.(?:go|yml))`", re.DOTALL)


def apply(diff, source):
    lines = diff.splitlines(keepends=True)
    before = "".join(line[1:] for line in lines if not line.startswith("+"))
    assert source.count(before) == 1, before
    return source.replace(before, "".join(line[1:] for line in lines))


def test_the_guide_ends_in_a_passing_test(tmp_path):
    copy = shutil.copytree(ROOT, tmp_path / "copy", ignore=shutil.ignore_patterns(".*", "bin", "build", "dist"))
    commands = []
    for part in PARTS.finditer(GUIDE):
        if part["path"]:
            file = copy / part["path"]
        elif part["kind"] in ("go", "yaml"):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(part["text"])
        elif part["kind"] == "diff":
            file.write_text(apply(part["text"], file.read_text()))
        elif part["kind"] == "sh":
            commands.append(part["text"].strip())

    (command,) = commands
    env = os.environ | {"CGO_ENABLED": "0", "GOFLAGS": "-trimpath"}
    run = subprocess.run(
        f"{command} -v && go test ./modules", shell=True, cwd=copy, env=env, capture_output=True, text=True
    )

    assert run.returncode == 0, run.stdout + run.stderr
    assert "--- PASS: TestFaults/iam_account_alias/remove" in run.stdout
