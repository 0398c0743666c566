"""Each module as a process of its own, as a task starts it and as the command."""

import json
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

from tests.bench.bench import Bench
from tests.bench.cases import LARGE, SMALL, Row
from tests.bench.conditions import MAIN, NEAR
from tests.bench.playbooks import every_task
from tests.bench.recording import EXECUTABLE, Recording, name_of
from tests.bench.timing import OURS, Command, Figure, Sample, Series, alternate
from tests.harness import ROOT

COMMAND = "The command"


def module_commands(bench: Bench, recording: Recording, condition: str) -> dict[str, Command]:
    env = bench.aws.environments[condition]
    return {side: bench.recorder.command(side, recording.case, env) for side in recording.tapes}


def race(bench: Bench, recording: Recording, condition: str, commands: dict[str, Command]) -> dict[str, Series]:
    def run(side: str, weigh: bool) -> Sample:
        sample = bench.replayed(commands[side], recording.tapes[side], condition, weigh)
        if weigh:  # once for each side, since large answers take long to compare
            recording.verify(side, json.loads(commands[side].output.read_bytes()))
        return sample

    timers = {side: partial(run, side) for side in commands}
    if condition == NEAR:
        # Our runs are short, so more of them cost little and steady the figure.
        return alternate(timers, bench.repeats(recording.case.rounds), our_turns=3)
    # The delay is most of the time, and does not vary.
    return alternate(timers, bench.repeats(2))


def command(bench: Bench) -> Iterator[Figure]:
    """Python has no such command, so its side is the module alone, without Ansible."""
    for scenario in (SMALL, LARGE):
        recording = bench.record(scenario)
        case = recording.case
        for condition in MAIN:
            commands = module_commands(bench, recording, condition)
            commands[OURS] = replace(commands[OURS], argv=[EXECUTABLE, name_of(case), json.dumps(case.args)])
            yield Figure(f"{COMMAND}, {case.what}", condition, race(bench, recording, condition, commands))


def modules(row: Row, bench: Bench) -> Iterator[Figure]:
    with bench.recorder.on_the_fake(ROOT / "build/fakeaws") if row.needs_fake else nullcontext():
        recordings = [bench.recorder.record(case) for case in bench.recorder.prepare(row.scenario)]
    timed = [recording for recording in recordings if recording.case.rounds]
    for recording in timed:
        case = recording.case
        for condition in case.conditions:
            series = race(bench, recording, condition, module_commands(bench, recording, condition))
            yield Figure(case.title, condition, series, case.changes)
    if not row.large:
        yield from every_task(bench, timed)
