"""A whole playbook, on moto itself."""

import os
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tests.bench.bench import Bench
from tests.bench.conditions import ON_MOTO
from tests.bench.recording import Sleeps
from tests.bench.timing import GNU_TIME, OURS, PYTHON, Command, Figure, Sample, alternate
from tests.compat.parity.pair import RELEASED
from tests.harness import ROOT
from tests.harness.world import seed

LIFECYCLE = Path(__file__).with_name("lifecycle.yml")


def lifecycle(bench: Bench, outside: str = "", python_env: str = "") -> Iterator[Figure]:
    """Times `ansible-playbook` alone, on moto itself, in a playbook or wherever a shell command starts it."""
    command = outside or str(LIFECYCLE)
    if command.endswith((".yml", ".yaml")) and (ROOT / command).is_file():
        command = shlex.join(["ansible-playbook", str(ROOT / command)])
    stopwatch, times = bench.home / "stopwatch/ansible-playbook", bench.home / "times"
    timed = shlex.join([GNU_TIME, "-q", "-a", "-o", str(times), "-f", "%e %M", str(RELEASED / "ansible-playbook")])
    stopwatch.parent.mkdir(exist_ok=True)
    stopwatch.write_text(f'#!/bin/sh\nexec {timed} "$@"\n')
    stopwatch.chmod(0o755)
    sleeps = Sleeps(bench.home)
    for_python = sleeps.noted | dict(setting.split("=", 1) for setting in shlex.split(python_env))

    def run(side: str, _weigh: bool) -> Sample:
        account = bench.recorder.accounts[side]
        account.moto.reset()
        account.moto.seed_ids(0)
        seed(account.moto)
        account.proxy.hook = lambda call: None
        account.proxy.calls.clear()
        env = bench.for_ansible(side, bench.recorder.environment(side)) | (for_python if side == PYTHON else {})
        env["PATH"] = os.pathsep.join([str(stopwatch.parent), env["PATH"], str(ROOT / ".venv/bin")])
        times.write_text("")
        sleeps.take()
        script = f"cd {shlex.quote(str(ROOT))} && {command}"
        Command(["sh", "-c", script], env, bench.home / "lifecycle.out").run()
        runs = [[float(word) for word in line.split()] for line in times.read_text().splitlines()]
        assert runs, f"{command} did not start ansible-playbook"
        seconds, kib = sum(run[0] for run in runs), max(run[1] for run in runs)
        return Sample(seconds, calls=len(account.proxy.calls), mib=kib / 1024, slept=sleeps.take())

    series = alternate({side: partial(run, side) for side in (PYTHON, OURS)}, bench.repeats(2))
    yield Figure(outside or "A playbook for a cluster's lifecycle", ON_MOTO, series)
