"""A task that changes nothing makes no more API calls than the Python module does."""

from collections import Counter

import pytest

from tests.bench import cases
from tests.bench.areas import all_rows
from tests.bench.recording import Recorder
from tests.bench.timing import OURS, PYTHON
from tests.compat.parity.pair import COUNTERPARTS
from tests.harness.aws import Emulator, strict_autoscaling
from tests.harness.declarations import MODULES

SMALL = {name: row for name, row in all_rows().items() if not row.large}
ROWS = {name: row for name, row in SMALL.items() if not row.needs_fake}
# Python asks for all instances in one reply, which AWS advises against. We ask for the largest page, of 1,000.
ROWS["pages"] = cases.Row(
    cases.instances(1001, 0), extra_calls={"`ec2_instance_facts`, 1,001 instances": {"DescribeInstances": 1}}
)


@pytest.mark.parametrize("row", ROWS.values(), ids=ROWS)
def test_no_more_calls_than_python(pair, row, tmp_path, subtests):
    recorder = Recorder({PYTHON: pair.released, OURS: pair.ours}, tmp_path)
    for case in recorder.prepare(row.scenario):
        recorder.record(case)
        if case.changes or case.module not in COUNTERPARTS:
            continue
        theirs, ours = Counter(pair.released.proxy.actions), Counter(pair.ours.proxy.actions)
        with subtests.test(case.title):
            assert pair.ours.proxy.writes == []
            assert (ours - theirs if ours.total() > theirs.total() else {}) == row.extra_calls.get(case.title, {})


def test_the_benchmark_covers_every_module(aws, fakeaws_binary):
    covered = set()
    for row in SMALL.values():
        aws.reset()
        with strict_autoscaling(fakeaws_binary, aws, every_fake=True) as url:
            covered |= {case.module for case in row.scenario(Emulator(url) if row.needs_fake else aws)}
    assert covered == set(MODULES)
