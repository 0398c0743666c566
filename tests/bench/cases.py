"""The tasks that both sides run, and the accounts that they find."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tests.bench import scale
from tests.bench.conditions import NEAR, SLOW
from tests.compat.parity.documents import READ, TRUST
from tests.harness.aws import Emulator
from tests.harness.proxy import Hook
from tests.harness.world import World, seed

CONDITIONS = (NEAR, SLOW)


@dataclass(frozen=True)
class Case:
    module: str
    what: str
    args: dict[str, Any]
    changes: bool = False
    lists: tuple[str, int] | None = None
    """A key of the result and its length, so that two empty answers do not pass for the same one."""
    differs: Sequence[str] = ()
    """Patterns for what docs/differences.md lists. Keys that only we return need none."""
    hook: Hook = lambda call: None
    rounds: int = 3
    """With 0, the case is not timed, and only its calls are counted."""
    conditions: Sequence[str] = CONDITIONS

    @property
    def title(self) -> str:
        return f"`{self.module}`, {self.what}"


Scenario = Callable[[Emulator], list[Case]]
"""Fills an empty account, and returns the cases to run on it in turn."""


@dataclass(frozen=True)
class Row:
    """What `make bench ROW=name` runs. The files in areas/ name the rows."""

    scenario: Scenario
    large: bool = False
    """Its account is large. The other rows count towards the targets for every module."""
    tenfold_of: str = ""
    """The row with the same cases at a tenth of the size. Time and memory may grow at most tenfold from it."""
    needs_fake: bool = False
    """Our fake answers the Auto Scaling and load balancer calls, since moto lacks one of them."""
    extra_calls: dict[str, dict[str, int]] = field(default_factory=dict)
    """By a case's title, the calls that we make beyond Python's in a task that changes nothing."""


# The same instances are still compared, in instance_details.
GROUP_FORMS = ["results.*.instances.*", "results.*.mixed_instances_policy: [] -> absent"]
ASG_RESULT = ["mixed_instances_policy: [] -> absent", "_debug_property_changes: * -> absent"]
ASG_FACTS = Case("ec2_asg_facts", "one group", {"tags": {"cluster": scale.CLUSTER}}, False, ("results", 1), GROUP_FORMS)


def add_group(aws: Emulator, size: int) -> World:
    world, scaling = seed(aws), aws.client("autoscaling")
    scaling.create_launch_configuration(
        LaunchConfigurationName="nodes",
        ImageId=world.image_id,
        InstanceType="m5.large",
        SecurityGroups=[world.security_group_ids["nodes"]],
    )
    tags = {"Name": "node", "cluster": scale.CLUSTER, "host-type": "node", "deployment_serial": "1"}
    scaling.create_auto_scaling_group(
        AutoScalingGroupName=scale.GROUP,
        LaunchConfigurationName="nodes",
        MinSize=size,
        MaxSize=10,
        VPCZoneIdentifier=world.subnet_ids[0],
        Tags=[{"Key": key, "Value": value, "PropagateAtLaunch": True} for key, value in tags.items()],
    )
    return world


def add_role(aws: Emulator, name: str) -> None:
    iam = aws.client("iam")
    iam.create_role(RoleName=name, AssumeRolePolicyDocument=json.dumps(TRUST))
    iam.put_role_policy(RoleName=name, PolicyName="inline", PolicyDocument=json.dumps(READ))
    iam.create_instance_profile(InstanceProfileName=name)
    iam.add_role_to_instance_profile(InstanceProfileName=name, RoleName=name)


def add_cluster(aws: Emulator, world: World) -> dict[str, Any]:
    """Adds a cluster with one empty group, as the playbooks would name and tag it, and returns its description."""
    tags = {
        "ansiblego:cluster": "demo",
        "ansiblego:node-group": "web",
        "ansiblego:image": world.image_id,
        "deployment_serial": "1",
    }
    aws.client("autoscaling").create_auto_scaling_group(
        AutoScalingGroupName="demo.web.1",
        LaunchConfigurationName="nodes",
        MinSize=0,
        MaxSize=4,
        VPCZoneIdentifier=world.subnet_ids[0],
        Tags=[{"Key": key, "Value": value, "PropagateAtLaunch": True} for key, value in tags.items()],
    )
    web = {
        "name": "web",
        "image": {"id": world.image_id},
        "instance_types": ["m5.large"],
        "subnets": world.subnet_ids[:1],
        "security_groups": ["nodes"],
        "min_size": 0,
        "max_size": 4,
    }
    return {"name": "demo", "vpc": world.vpc_id, "node_groups": [web]}


def one_group(aws: Emulator) -> list[Case]:
    add_group(aws, 3)
    return [ASG_FACTS]


def reads(aws: Emulator) -> list[Case]:
    world = add_group(aws, 3)
    vpc = {"vpc-id": world.vpc_id}
    status = {"action": "status", "cluster": add_cluster(aws, world)}
    add_role(aws, "nodes")
    running = {"filters": {"instance-state-name": "running"}}
    serial = {"auto_scaling_group_name": "nodes 1", "tags": [{"key": "deployment_serial", "value": "1"}]}
    return [
        Case("ec2_ami_facts", "one image", {"owners": "self", "filters": {"tag:role": "node"}}, lists=("images", 1)),
        ASG_FACTS,
        replace(ASG_FACTS, what="one group by name", args={"name": scale.GROUP}),
        Case("ec2_group_facts", "three groups", {"filters": vpc}, lists=("security_groups", 3)),
        Case("ec2_instance_facts", "three instances", running, lists=("instances", 3)),
        Case("ec2_lc_facts", "one by name", {"name": ["nodes"]}, lists=("launch_configurations", 1)),
        Case("ec2_vpc_net_facts", "one VPC", {"filters": {"tag:Name": "demo"}}, lists=("vpcs", 1)),
        Case("ec2_vpc_subnet_facts", "two subnets", {"filters": vpc}, lists=("subnets", 2)),
        Case("iam_role_facts", "one role", {"name": "nodes"}, lists=("iam_roles", 1)),
        Case("ec2_cluster", "the status of one group", status, lists=("scaling_groups", 1)),
        Case("ec2_inventory_groups", "three instances", running, lists=("hosts", 3)),
        Case("ec2_remote_facts", "three instances", running, lists=("instances", 3)),
        Case("scale_groups_serial", "one group", {"groups": [serial], "upgrade": True}),
    ]


def life(
    module: str, named: dict[str, Any], rest: dict[str, Any], change: dict[str, Any], differs: Sequence[str] = ()
) -> list[Case]:
    present, absent = named | rest, named | {"state": "absent"}
    return [
        Case(module, "create", present, True, differs=differs),
        Case(module, "no change", present, differs=differs),
        *([Case(module, "update", present | change, True, differs=differs)] if change else []),
        Case(module, "delete", absent, True),
        Case(module, "already absent", absent, rounds=0),
    ]


def writes(aws: Emulator) -> list[Case]:
    world = add_group(aws, 0)
    add_role(aws, "nodes")
    managed = aws.client("iam").create_policy(PolicyName="read", PolicyDocument=json.dumps(READ))["Policy"]["Arn"]
    web = {"name": "web"}
    group = {"launch_config_name": "nodes", "min_size": 2, "max_size": 4, "vpc_zone_identifier": world.subnet_ids[:1]}
    machine = {"image_id": world.image_id, "instance_type": "m5.large", "key_name": world.key_name}
    # Python deletes the versions that are not the default, and moto can delete only the newest.
    new_version = {"instance_type": "c5.large", "default_version": 1}
    role = {"assume_role_policy_document": TRUST, "managed_policies": [managed]}
    policy = {"iam_type": "role", "iam_name": "nodes", "policy_name": "read"}
    return [
        *life("ec2_asg", web, group | {"tags": [{"role": "web"}]}, {"max_size": 6}, ASG_RESULT),
        *life("ec2_launch_template", web, machine, new_version),
        *life("ec2_lc", web, machine, {}, ["arn: null -> *", "*created_time: 'None' -> *"]),
        *life("iam_policy", policy, {"policy_json": READ}, {}),
        *life("iam_role", web, role, {"description": "Web servers"}),
    ]


def refreshes(aws: Emulator) -> list[Case]:
    """Needs our Auto Scaling fake, since moto has no instance refresh."""
    add_group(aws, 0)
    named, unreported = {"name": scale.GROUP}, ["changed: false -> true"]
    start = named | {"state": "started", "preferences": {"instance_warmup": 600, "skip_matching": False}}
    return [
        Case("ec2_asg_instance_refresh", "start", start, True, differs=unreported),
        Case("ec2_asg_instance_refresh", "cancel", named | {"state": "cancelled"}, True, differs=unreported),
    ]


def instances(count: int, rounds: int = 3, conditions: Sequence[str] = CONDITIONS) -> Scenario:
    def scenario(aws: Emulator) -> list[Case]:
        add_group(aws, 1)
        what, lists, hook = f"{count:,} instances", ("instances", count), scale.instances(count)
        return [Case("ec2_instance_facts", what, {}, lists=lists, hook=hook, rounds=rounds, conditions=conditions)]

    return scenario


def many_groups(aws: Emulator) -> list[Case]:
    add_group(aws, 3)
    args, hook = {"tags": {"cluster": "cluster7"}}, scale.groups(500)
    return [Case("ec2_asg_facts", "2 of 500 groups by tag", args, False, ("results", 2), GROUP_FORMS, hook)]


def many_roles(aws: Emulator) -> list[Case]:
    for number in range(100):
        add_role(aws, f"role{number:03}")
    return [Case("iam_role_facts", "100 roles", {}, lists=("iam_roles", 100))]


def many_vpcs(aws: Emulator) -> list[Case]:
    for number in range(49):  # beside the default one
        aws.client("ec2").create_vpc(CidrBlock=f"10.{number}.0.0/16")
    return [Case("ec2_vpc_net_facts", "50 VPCs", {}, lists=("vpcs", 50))]


# What each way of calling a module is timed with.
SMALL: Scenario = one_group
LARGE: Scenario = instances(750, rounds=2)
