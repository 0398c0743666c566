"""The dynamic inventory, beside the aws_ec2 plugin."""

import json
from collections.abc import Iterator
from functools import partial

from tests.bench import cases, scale
from tests.bench.bench import Bench
from tests.bench.conditions import MAIN
from tests.bench.recording import EXECUTABLE
from tests.bench.timing import OURS, PYTHON, Command, Figure, alternate
from tests.harness.aws import REGION

GROUPS = [f"nodes{number}" for number in range(4)]

# Both sides name running instances by their private address, and group them by scaling group.
COMMON = {"filters": {"instance-state-name": "running"}, "hostnames": ["private-ip-address"]}
SOURCES = {
    OURS: COMMON | {"groups": [{"name": name, "scaling_groups": [name]} for name in GROUPS]},
    PYTHON: COMMON
    | {
        "plugin": "amazon.aws.aws_ec2",
        "regions": [REGION],
        "keyed_groups": [{"key": "ec2_tags['aws:autoscaling:groupName']", "separator": ""}],
    },
}


def graph_command(bench: Bench, side: str, env: dict[str, str]) -> Command:
    env = bench.for_ansible(side, env)
    source = bench.home / f"{side}.aws_ec2.yml"
    source.write_text(json.dumps(SOURCES[side]))
    if side == OURS:
        env["ANSIBLEGO_INVENTORY"] = str(source)
        source = bench.home / "ec2_inventory_groups"  # a link, as `make install` leaves it
        source.unlink(missing_ok=True)
        source.symlink_to(EXECUTABLE)
    return Command(["ansible-inventory", "--graph", "-i", source], env, bench.home / f"{side}.out")


def members(graph: Command) -> dict[str, list[str]]:
    text = graph.output.read_text().replace("|", "").replace("--", "").replace(":", "")
    groups = (part.split() for part in text.split("@")[1:])
    return {name: sorted(hosts) for name, *hosts in groups if name in GROUPS}


def inventory_of(bench: Bench, count: int) -> Iterator[Figure]:
    bench.recorder.prepare(cases.instances(count))
    hook = scale.instances(count)
    tapes = {}
    for side in (PYTHON, OURS):
        tapes[side] = bench.recorder.listen(side, hook)
        graph_command(bench, side, bench.recorder.environment(side)).run()
    for condition in MAIN:
        commands = {side: graph_command(bench, side, bench.aws.environments[condition]) for side in tapes}
        timers = {side: partial(bench.replayed, commands[side], tapes[side], condition) for side in tapes}
        series = alternate(timers, bench.repeats(2))
        found = members(commands[OURS])
        assert found == members(commands[PYTHON]), "the inventories differ"
        assert [len(hosts) for hosts in found.values()] == [count // len(GROUPS)] * len(GROUPS)
        yield Figure(f"The inventory, {count:,} hosts", condition, series)


def inventory(bench: Bench) -> Iterator[Figure]:
    yield from inventory_of(bench, 12)
    yield from inventory_of(bench, 2000)
