"""The things that an account holds before any module runs."""

import time
from dataclasses import dataclass
from typing import Any

from tests.harness.aws import REGION, Emulator


@dataclass(frozen=True)
class World:
    """The VPC named "demo" and what it holds. The VPC "other" has subnets and security groups of the same names."""

    vpc_id: str
    subnet_ids: list[str]
    """Named "nodes-a" and "nodes-b", in those zones."""
    security_group_ids: dict[str, str]
    """By name: "nodes" and "web"."""
    image_id: str
    """Named "node-1.0" and tagged role=node."""
    key_name: str


def tag(ec2: Any, resource: str, tags: dict[str, str]) -> None:
    ec2.create_tags(Resources=[resource], Tags=[{"Key": key, "Value": value} for key, value in tags.items()])


def add_image(aws: Emulator, name: str, tags: dict[str, str] | None = None) -> str:
    """Registers an image, tagged role=node unless tags are given."""
    ec2 = aws.client("ec2")
    image: str = ec2.register_image(Name=name)["ImageId"]
    tag(ec2, image, tags or {"role": "node"})
    return image


def add_newer_image(aws: Emulator, name: str, tags: dict[str, str] | None = None) -> str:
    """Registers an image in a later second than all before it: creation dates have no finer grain."""
    time.sleep(1.01 - time.time() % 1)
    return add_image(aws, name, tags)


def add_network(ec2: Any, name: str, prefix: str) -> tuple[str, list[str], dict[str, str]]:
    vpc = ec2.create_vpc(CidrBlock=f"{prefix}.0.0/16")["Vpc"]["VpcId"]
    tag(ec2, vpc, {"Name": name})
    subnets = []
    for number, zone in enumerate("ab"):
        made = ec2.create_subnet(VpcId=vpc, CidrBlock=f"{prefix}.{number}.0/24", AvailabilityZone=REGION + zone)
        subnets.append(made["Subnet"]["SubnetId"])
        tag(ec2, subnets[-1], {"Name": f"nodes-{zone}"})
    groups = {
        group: ec2.create_security_group(VpcId=vpc, GroupName=group, Description=group)["GroupId"]
        for group in ("nodes", "web")
    }
    return vpc, subnets, groups


def seed(aws: Emulator) -> World:
    ec2 = aws.client("ec2")
    # The look-alike comes first, so that a look-up which drops a filter picks the wrong one.
    add_network(ec2, "other", "10.9")
    vpc, subnets, groups = add_network(ec2, "demo", "10.0")
    ec2.create_key_pair(KeyName="operator", KeyType="ed25519")
    return World(vpc, subnets, groups, add_image(aws, "node-1.0"), "operator")


def add_servers(aws: Emulator, world: World) -> list[str]:
    """Runs the instances server-a and server-b, one in each subnet, and returns their ids."""
    ec2, ids = aws.client("ec2"), []
    for zone, subnet in zip("ab", world.subnet_ids, strict=True):
        made = ec2.run_instances(
            ImageId=world.image_id, InstanceType="t3.small", SubnetId=subnet, MinCount=1, MaxCount=1
        )
        ids.append(made["Instances"][0]["InstanceId"])
        tag(ec2, ids[-1], {"Name": f"server-{zone}"})
    return ids
