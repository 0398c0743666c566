"""Breaks the rollout on purpose, to show that its property tests notice."""

import json
import os
import subprocess

import pytest

from tests.harness import ROOT

# What is broken: the file, its text, the replacement, and the complaint that must follow.
MUTANTS = {
    "asks only the first balancer": (
        "health.go",
        "return append(classic, targets...), err",
        "return append(classic, targets...)[:1], err",
        "healthy capacity is",
    ),
    "skips the pause": ("rollout.go", "pause == 0 ||", "true ||", "healthy capacity is"),
    "cleans up by lowering the capacity": (
        "settle.go",
        "victims == nil && f.live.desired <= f.desired",
        "true",
        "healthy capacity is|AWS scaled in",
    ),
    "takes instances that nobody named": ("candidates.go", "!r.ReplaceAll && !named,", "false,", "was no candidate"),
    "launches a whole last batch": (
        "fleet.go",
        "capacity(batch, counts)",
        "int32(min(len(batch), 1)*batchSize)",
        "launches: got",
    ),
    "forgets the sizes when killed": ("rollout.go", "r.marker == r.saved", "true", "sizes: got"),
    "stops cleaning up at a signal": ("rollout.go", "context.WithoutCancel(ctx)", "ctx", "marker is still there"),
}


@pytest.mark.parametrize("fault", MUTANTS)
def test_property_tests_catch(fault, tmp_path):
    name, right, wrong, complaints = MUTANTS[fault]
    source = ROOT / "modules/ec2_asg" / name
    assert source.read_text().count(right) == 1
    (tmp_path / name).write_text(source.read_text().replace(right, wrong))
    overlay = tmp_path / "overlay.json"
    overlay.write_text(json.dumps({"Replace": {str(source): str(tmp_path / name)}}))
    tests = "TestRolloutKeepsItsPromises|TestRolloutSurvivesAFaultAtEveryCall"
    command = ["go", "test", "-trimpath", "-vet=off", "-failfast", "-overlay", overlay, "-run", tests, source.parent]
    run = subprocess.run(command, cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"}, capture_output=True, text=True)
    assert any(complaint in run.stdout for complaint in complaints.split("|")), run.stdout[-3000:] + run.stderr
