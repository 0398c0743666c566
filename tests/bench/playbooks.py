"""Tasks through Ansible: in a playbook, on the controller or a remote host, and ad hoc."""

import json
import math
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from tests.bench.bench import Bench
from tests.bench.cases import LARGE, SMALL, Case
from tests.bench.conditions import FAR, IN_A_PLAYBOOK, MAIN, NEAR
from tests.bench.recording import Recording, Sleeps, name_of
from tests.bench.replay import Tape
from tests.bench.timing import OURS, PYTHON, SET_FACT, Command, Figure, Sample, Series, alternate
from tests.compat.parity.pair import RELEASED
from tests.harness import BIN
from tests.harness.modules import Result
from tests.harness.sshd import ssh_host

LOCAL = "Each task of a playbook"
REMOTE = "Each task on a remote host"
UNSWITCHED = "Each task, with a standalone binary and no switch"

Task = dict[str, Any]


def watched(
    bench: Bench, argv: list[str], env: dict[str, str], tape: Tape, condition: str, weigh: bool = False
) -> tuple[list[float], list[Result], Sample]:
    """Runs Ansible. Returns the time from the start of each task to that of the next, each result, and the whole."""
    noted = bench.home / "stopwatch.json"
    noted.unlink(missing_ok=True)
    stopwatch = {
        "ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).with_name("callbacks")),
        "ANSIBLE_LOAD_CALLBACK_PLUGINS": "true",
        "BENCH_STOPWATCH": str(noted),
    }
    whole = bench.replayed(Command(argv, env | stopwatch, bench.home / "ansible.out"), tape, condition, weigh)
    run = json.loads(noted.read_text())
    return [end - start for start, end in pairwise(run["moments"])], run["results"], whole


@dataclass
class Playbook:
    """One side's way to run tasks."""

    bench: Bench
    condition: str
    env: dict[str, str]
    play: dict[str, Any] = field(default_factory=lambda: {"hosts": "localhost"})

    def run(self, tasks: list[Task], tape: Tape) -> tuple[list[float], list[Result], Sample]:
        path = self.bench.home / "tasks.yml"
        path.write_text(json.dumps([self.play | {"gather_facts": False, "tasks": tasks}]))
        seconds, results, whole = watched(self.bench, ["ansible-playbook", str(path)], self.env, tape, self.condition)
        assert len(results) == len(tasks), "not every task ran"
        return seconds, results, whole


def playbook_of(bench: Bench, side: str, condition: str) -> Playbook:
    return Playbook(bench, condition, bench.for_ansible(side, bench.aws.environments[condition]))


def task_of(case: Case) -> Task:
    return {name_of(case): case.args}


def per_task(
    title: str, recording: Recording, playbooks: dict[str, Playbook], counts: dict[str, int], our_name: str = ""
) -> Figure:
    """Each side runs its count of the task, after a first one that also pays for what a run does once."""
    case, bench = recording.case, playbooks[OURS].bench
    tasks = {
        PYTHON: task_of(case),
        OURS: {our_name or name_of(case): case.args},
        SET_FACT: {"set_fact": {"cluster": "demo"}},
    }

    def run(side: str, _weigh: bool) -> Sample:
        count = 1 + (math.ceil(counts[side] / 3) if bench.quick else counts[side])
        seconds, results, whole = playbooks[side].run([tasks[side]] * count, recording.tapes.get(side, []) * count)
        if side != SET_FACT:
            recording.verify(side, results[-1])
        return Sample(statistics.mean(seconds[1:]), calls=whole.calls / count)

    series = alternate({side: partial(run, side) for side in playbooks}, bench.repeats(case.rounds))
    return Figure(f"{title}, {case.what}", playbooks[OURS].condition, series)


def local_playbooks(bench: Bench, condition: str) -> dict[str, Playbook]:
    return {side: playbook_of(bench, side, condition) for side in (PYTHON, OURS)}


def local_tasks(bench: Bench) -> Iterator[Figure]:
    recording = bench.record(SMALL)
    floor = {SET_FACT: playbook_of(bench, OURS, NEAR)}
    yield per_task(LOCAL, recording, local_playbooks(bench, NEAR) | floor, {PYTHON: 6, OURS: 100, SET_FACT: 100})
    yield per_task(LOCAL, recording, local_playbooks(bench, FAR), {PYTHON: 5, OURS: 25})


def large_tasks(bench: Bench) -> Iterator[Figure]:
    recording = bench.record(LARGE)
    for condition in MAIN:
        yield per_task(LOCAL, recording, local_playbooks(bench, condition), {PYTHON: 1, OURS: 2})


def unswitched_tasks(bench: Bench) -> Iterator[Figure]:
    recording = bench.record(SMALL)
    theirs = playbook_of(bench, PYTHON, NEAR)
    ours = Playbook(bench, NEAR, theirs.env | {"ANSIBLE_LIBRARY": str(BIN)})
    yield per_task(UNSWITCHED, recording, {PYTHON: theirs, OURS: ours}, {PYTHON: 3, OURS: 20}, recording.case.module)


@contextmanager
def remote_playbooks(bench: Bench, condition: str) -> Iterator[dict[str, Playbook]]:
    env = bench.aws.environments[condition]
    settings = {name: value for name, value in env.items() if name not in ("PATH", "HOME")}
    with ssh_host(env) as host:
        variables = host.variables | {"ansible_python_interpreter": str(RELEASED / "python")}
        (bench.home / "hosts.json").write_text(json.dumps({"all": {"hosts": {"bastion": variables}}}))
        playbooks = local_playbooks(bench, condition)
        for playbook in playbooks.values():
            playbook.play = {"hosts": "bastion", "environment": settings}
            playbook.env |= {
                "ANSIBLE_INVENTORY": str(bench.home / "hosts.json"),
                "ANSIBLE_REMOTE_TMP": str(host.tmp),
                "ANSIBLE_SSH_CONTROL_PATH_DIR": str(host.directory / "control"),
            }
        yield playbooks


def remote_tasks(bench: Bench) -> Iterator[Figure]:
    small, large = bench.record(SMALL), bench.record(LARGE)
    with remote_playbooks(bench, NEAR) as playbooks:
        yield per_task(REMOTE, small, playbooks, {PYTHON: 3, OURS: 20})
        yield per_task(REMOTE, large, playbooks, {PYTHON: 1, OURS: 2})
    with remote_playbooks(bench, FAR) as playbooks:
        yield per_task(REMOTE, small, playbooks, {PYTHON: 3, OURS: 8})


def every_task(bench: Bench, recordings: list[Recording]) -> Iterator[Figure]:
    """Times the cases of a row as the tasks of one playbook, which goes through them several times."""
    figures = {each.case.title: Figure(each.case.title, IN_A_PLAYBOOK, {}, each.case.changes) for each in recordings}
    for side, usual in ((PYTHON, 3), (OURS, 7)):
        played = [recording for recording in recordings if side in recording.tapes] * bench.repeats(usual)
        tape = [exchange for recording in played for exchange in recording.tapes[side]]
        playbook = playbook_of(bench, side, NEAR)
        if side == PYTHON:
            playbook.env |= Sleeps(bench.home).skipped
        times, results, _ = playbook.run([task_of(recording.case) for recording in played], tape)
        for recording, seconds, result in zip(played, times, results, strict=True):
            recording.verify(side, result)
            figures[recording.case.title].sides.setdefault(side, Series()).samples.append(Sample(seconds))
    yield from figures.values()


def ad_hoc_command(bench: Bench, recording: Recording, condition: str, side: str, weigh: bool) -> Sample:
    case = recording.case
    argv = ["ansible", "localhost", "-m", name_of(case), "-a", json.dumps(case.args) if case.args else ""]
    env = bench.for_ansible(side, bench.aws.environments[condition])
    _, (result,), whole = watched(bench, argv, env, recording.tapes[side], condition, weigh)
    recording.verify(side, result)
    return whole


def ad_hoc(bench: Bench) -> Iterator[Figure]:
    for scenario in (SMALL, LARGE):
        recording = bench.record(scenario)
        for condition in MAIN:
            timers = {side: partial(ad_hoc_command, bench, recording, condition, side) for side in (PYTHON, OURS)}
            series = alternate(timers, bench.repeats(recording.case.rounds))
            yield Figure(f"A whole ad hoc command, {recording.case.what}", condition, series)
