"""Breaks the rollout on purpose, to show that its property tests notice."""

import json
import os
import subprocess

import pytest

from tests.harness import ROOT

# What is broken: the file, its text, the replacement, and the complaint that must follow.
MUTANTS = {
    "believes Auto Scaling under the EC2 check": (
        "internal/rollout/balancers.go",
        "staying.Among(s.decidingIDs(snap))",
        "staying.Among(nil)",
        "serving capacity is",
    ),
    "asks only one balancer": (
        "internal/serving/serving.go",
        "if !b.Idle && !b.Routes(i) {",
        "if n == len(all)-1 && !b.Idle && !b.Routes(i) {",
        "serving capacity is",
    ),
    "skips the pause": ("internal/rollout/state.go", "pause: task.Pause", "pause: 0", "serving capacity is"),
    "cleans up by lowering the capacity": (
        "internal/rollout/cleanup.go",
        "toTerminate := s.surplus(f)",
        "toTerminate := s.surplus(fleet{})",
        "serving capacity is|AWS scaled in|instances are left",
    ),
    "takes instances that nobody named": (
        "modules/ec2_asg/internal/steps/candidates.go",
        "case !p.options.ReplaceAll && !named:",
        "case false:",
        "was no candidate",
    ),
    "launches a whole last batch": (
        "internal/rollout/replace.go",
        "asgx.Capacity(batch)",
        "int32(min(len(batch), 1)*s.Task.BatchSize)",
        "launches: got",
    ),
    "keeps the bad source": (
        "internal/rollout/restore.go",
        "range s.goodSources(snap)",
        "range s.goodSources(snap)[:0]",
        "after a failure",
    ),
    "does not wait for draining": (
        "internal/rollout/replace.go",
        "return asgx.Draining(i) &&",
        "return false &&",
        "drain at once",
    ),
    "leaves the zones uneven": (
        "internal/rollout/zones.go",
        "case len(misplaced) == 0:",
        "case true:",
        "AZRebalance took",
    ),
    "ignores the sizes that others set": (
        "internal/rollout/sizes.go",
        "if r.explains(live) {",
        "if true {",
        "sizes: got",
    ),
    "forgets the sizes when killed": (
        "internal/rollout/owner.go",
        "s.Record != s.writes.saved ||",
        "",
        "sizes: got",
    ),
    "stops cleaning up at a signal": (
        "internal/rollout/run.go",
        "for state.Phase != Done {",
        "for state.Phase != Done && ctx.Err() == nil {",
        "tags left",
    ),
}


@pytest.mark.parametrize("fault", MUTANTS)
def test_property_tests_catch(fault, tmp_path):
    name, right, wrong, complaints = MUTANTS[fault]
    source = ROOT / name
    assert source.read_text().count(right) == 1
    (tmp_path / source.name).write_text(source.read_text().replace(right, wrong))
    overlay = tmp_path / "overlay.json"
    overlay.write_text(json.dumps({"Replace": {str(source): str(tmp_path / source.name)}}))
    tests = "TestRolloutKeepsItsPromises|TestRolloutSurvivesAFaultAtEveryCall"
    command = [
        "go",
        "test",
        "-trimpath",
        "-vet=off",
        "-failfast",
        "-overlay",
        overlay,
        "-run",
        tests,
        "./modules/ec2_asg",
    ]
    run = subprocess.run(command, cwd=ROOT, env=os.environ | {"CGO_ENABLED": "0"}, capture_output=True, text=True)
    assert any(complaint in run.stdout for complaint in complaints.split("|")), run.stdout[-3000:] + run.stderr
