"""The rows that go through Ansible. Both sides use the one installation, with pipelining on."""

import json
import os
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from tests.bench import cases, scale
from tests.bench.bench import Bench
from tests.bench.recording import Sleeps, assert_same_answer
from tests.bench.replay import Tape
from tests.bench.timing import GNU_TIME, OURS, PYTHON, Command, Figure, Sample, alternate
from tests.compat.parity.pair import COUNTERPARTS, RELEASED
from tests.harness import BIN, ROOT
from tests.harness.ansible import Ansible, switched, with_ansible
from tests.harness.aws import REGION, environment
from tests.harness.sshd import aws_settings, ssh_host
from tests.harness.world import seed

ROUNDS = 3
LIFECYCLE = Path(__file__).with_name("lifecycle.yml")
SET_FACT = "set_fact"

SETTINGS = {
    "ANSIBLE_PIPELINING": "true",
    "ANSIBLE_PYTHON_INTERPRETER": str(RELEASED / "python"),
    "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "true",
}


def environments(bench: Bench, endpoint: str) -> dict[str, dict[str, str]]:
    plain = with_ansible(environment(endpoint, bench.home), RELEASED.parent) | SETTINGS
    return {PYTHON: plain, OURS: switched(plain, bench.home)}


def one_more_task(
    bench: Bench, env: dict[str, str], play: dict[str, Any], module: str, tape: Tape, more: int
) -> tuple[Callable[[float, bool], Sample], dict[str, Any]]:
    """Returns what times one more such task, as a longer playbook less a shorter one, and the task's result."""

    def playbook(count: int) -> list[dict[str, Any]]:
        tasks = [{module: cases.ASG_FACTS.args if module != SET_FACT else {"cluster": "demo"}}] * count
        return [play | {"gather_facts": False, "tasks": tasks}]

    def run(count: int, delay: float) -> Sample:
        path = bench.home / "tasks.yml"
        path.write_text(json.dumps(playbook(count)))
        return bench.replayed(Command(["ansible-playbook", path], env, path.with_suffix(".out")), tape, delay)

    def sample(delay: float, _weigh: bool) -> Sample:
        count = min(more, 10) if delay else more
        short, long = run(1, delay), run(1 + count, delay)
        return Sample((long.seconds - short.seconds) / count, calls=((long.calls or 0) - (short.calls or 0)) / count)

    bench.replay.play(tape, 0)
    return sample, Ansible(env, bench.home).play(json.dumps(playbook(1))).tasks[0].result


def task_contest(
    bench: Bench, play: dict[str, Any], sides: dict[str, tuple[dict[str, str], str, int]]
) -> Iterator[Figure]:
    """Each side has its environment, the name that it calls, and how many more tasks make a time worth reading."""
    bench.recorder.prepare(cases.reads)
    tapes, timers, results = bench.recorder.record(cases.ASG_FACTS), {}, {}
    for side, (env, module, more) in sides.items():
        timers[side], results[side] = one_more_task(bench, env, play, module, tapes.get(side, tapes[OURS]), more)
    for side in sides.keys() - {PYTHON, SET_FACT}:
        pair = {PYTHON: results[PYTHON], OURS: results[side]}
        seen = {name: {key: result[key] for key in ("changed", "results")} for name, result in pair.items()}
        assert_same_answer(cases.ASG_FACTS, seen)
    for delay in cases.DELAYS:
        runs = {side: partial(timer, delay) for side, timer in timers.items() if not (delay and side == SET_FACT)}
        yield Figure("", "", delay, alternate(dict(runs), ROUNDS))


def local_tasks(bench: Bench) -> Iterator[Figure]:
    envs, name = environments(bench, bench.replay.url), COUNTERPARTS["ec2_asg_facts"]
    sides = {
        PYTHON: (envs[PYTHON], name, 6),
        OURS: (envs[OURS], name, 100),
        SET_FACT: (envs[OURS], SET_FACT, 100),
        "bare": (envs[PYTHON] | {"ANSIBLE_LIBRARY": str(BIN)}, "ec2_asg_facts", 30),
    }
    for figure in task_contest(bench, {"hosts": "localhost"}, sides):
        bare = {PYTHON: figure.sides[PYTHON], OURS: figure.sides.pop("bare")}
        yield Figure("task", "One more task, local", figure.delay, figure.sides)
        yield Figure("task", "One more task, with no action plugin", figure.delay, bare)


def remote_tasks(bench: Bench) -> Iterator[Figure]:
    envs, name = environments(bench, bench.replay.url), COUNTERPARTS["ec2_asg_facts"]
    with ssh_host(envs[PYTHON]) as host:
        variables = host.variables | {"ansible_python_interpreter": str(RELEASED / "python")}
        (bench.home / "hosts.json").write_text(json.dumps({"all": {"hosts": {"bastion": variables}}}))
        remote = {
            "ANSIBLE_INVENTORY": str(bench.home / "hosts.json"),
            "ANSIBLE_REMOTE_TMP": str(host.tmp),
            "ANSIBLE_SSH_CONTROL_PATH_DIR": str(host.directory / "control"),
        }
        sides = {PYTHON: (envs[PYTHON] | remote, name, 5), OURS: (envs[OURS] | remote, name, 20)}
        for figure in task_contest(bench, {"hosts": "bastion", "environment": aws_settings(envs[PYTHON])}, sides):
            yield Figure("ssh", "One more task over SSH", figure.delay, figure.sides)


def inventory(bench: Bench) -> Iterator[Figure]:
    """Both sides name 2,000 running instances by their private address, and group them by scaling group."""
    common = {"filters": {"instance-state-name": "running"}, "hostnames": ["private-ip-address"]}
    ours, theirs = bench.home / "fleet.yml", bench.home / "fleet.aws_ec2.yml"
    rules = [{"name": f"nodes{number}", "scaling_groups": [f"nodes{number}"]} for number in range(4)]
    ours.write_text(json.dumps(common | {"groups": rules}))
    keyed = [{"key": "ec2_tags['aws:autoscaling:groupName']", "separator": ""}]
    theirs.write_text(json.dumps(common | {"plugin": "amazon.aws.aws_ec2", "regions": [REGION], "keyed_groups": keyed}))

    def command(side: str, endpoint: str) -> Command:
        env = environments(bench, endpoint)[PYTHON] | {"ANSIBLEGO_INVENTORY": str(ours)}
        source = theirs if side == PYTHON else BIN / "ec2_inventory_groups"
        return Command(["ansible-inventory", "--graph", "-i", source], env, bench.home / f"{side}.out")

    def members(graph: Path) -> dict[str, list[str]]:
        groups = (part.split() for part in graph.read_text().replace("|", "").replace("--", "").split("@")[1:])
        return {name: sorted(hosts) for name, *hosts in groups if name.startswith("nodes")}

    bench.recorder.prepare(cases.instances(2000, ROUNDS))
    tapes, hook = {}, scale.instances(2000)
    for side in (PYTHON, OURS):
        tapes[side] = bench.recorder.listen(side, hook)
        command(side, bench.recorder.accounts[side].proxy.url).run()
    commands = {side: command(side, bench.replay.url) for side in tapes}
    for delay in cases.DELAYS:
        series = alternate(
            {side: partial(bench.replayed, commands[side], tapes[side], delay) for side in tapes}, ROUNDS
        )
        found = members(commands[OURS].output)
        assert found == members(commands[PYTHON].output), "the inventories differ"
        assert [len(hosts) for hosts in found.values()] == [500] * 4
        yield Figure("inventory", "Inventory of 2,000 hosts", delay, series)


def lifecycle(bench: Bench, outside: str = "", python_env: str = "") -> Iterator[Figure]:
    """Times `ansible-playbook` alone, on moto itself, in a playbook or wherever a shell command starts it."""
    command = outside or str(LIFECYCLE)
    if command.endswith((".yml", ".yaml")) and (ROOT / command).is_file():
        command = shlex.join(["ansible-playbook", str(ROOT / command)])
    stopwatch, times = bench.home / "stopwatch/ansible-playbook", bench.home / "times"
    timed = shlex.join([GNU_TIME, "-q", "-a", "-o", str(times), "-f", "%e %M", str(RELEASED / "ansible-playbook")])
    stopwatch.parent.mkdir()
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
        env = environments(bench, account.proxy.url)[side] | (for_python if side == PYTHON else {})
        env["PATH"] = os.pathsep.join([str(stopwatch.parent), env["PATH"], str(ROOT / ".venv/bin")])
        times.write_text("")
        sleeps.take()
        script = f"cd {shlex.quote(str(ROOT))} && {command}"
        Command(["sh", "-c", script], env, bench.home / "lifecycle.out").run()
        runs = [[float(word) for word in line.split()] for line in times.read_text().splitlines()]
        assert runs, f"{command} did not start ansible-playbook"
        seconds, kib = sum(run[0] for run in runs), max(run[1] for run in runs)
        return Sample(seconds, kib / 1024, len(account.proxy.calls) or None, sleeps.take())

    series = alternate({side: partial(run, side) for side in (PYTHON, OURS)}, ROUNDS)
    yield Figure("lifecycle", outside or "A cluster's lifecycle on moto", 0, series)
