"""A task that changes nothing makes no more API calls than the Python module does."""

from collections import Counter

import pytest

from tests.bench import cases
from tests.bench.recording import Recorder
from tests.bench.timing import OURS, PYTHON
from tests.compat.parity.pair import COUNTERPARTS
from tests.harness import ROOT

# A launch template that stands in for a launch configuration wins over a real one of the same name. So the template
# has to be looked for every time, which is done alongside the other call.
STAND_IN = {"DescribeLaunchTemplates": 1}

# The calls by which each exception exceeds Python's.
EXCEPTIONS = {
    "`ec2_lc_facts`, one by name": STAND_IN,
    "`ec2_lc`, already absent": STAND_IN,
    # Python asks for all instances in one reply, which AWS advises against. We ask for the largest page, of 1,000.
    "`ec2_instance_facts`, 1,001 instances": {"DescribeInstances": 1},
}


@pytest.mark.parametrize(
    "scenario", [cases.reads, cases.writes, cases.instances(1001, 0)], ids=["reads", "writes", "pages"]
)
def test_no_more_calls_than_python(pair, scenario, tmp_path, subtests):
    recorder = Recorder({PYTHON: pair.released, OURS: pair.ours}, tmp_path)
    for case in recorder.prepare(scenario):
        recorder.record(case)
        if case.changes or case.module not in COUNTERPARTS:
            continue
        theirs, ours = Counter(pair.released.proxy.actions), Counter(pair.ours.proxy.actions)
        with subtests.test(case.title):
            assert pair.ours.proxy.writes == []
            assert (ours - theirs if ours.total() > theirs.total() else {}) == EXCEPTIONS.get(case.title, {})


def test_the_benchmark_covers_every_module(aws):
    covered = set()
    for scenario in (cases.reads, cases.writes, cases.refreshes):
        aws.reset()
        covered |= {case.module for case in scenario(aws)}
    assert covered == {path.name for path in (ROOT / "modules").iterdir()}
