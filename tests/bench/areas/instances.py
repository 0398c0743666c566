"""Single instances, and their tags."""

from tests.bench import scale
from tests.bench.cases import Case, Row, Scenario, add_group
from tests.bench.conditions import NEAR
from tests.harness.aws import Emulator
from tests.harness.world import seed


def machines(aws: Emulator) -> list[Case]:
    world = seed(aws)
    web = {"name": "web", "image_id": world.image_id, "instance_type": "t3.small", "vpc_subnet_id": world.subnet_ids[0]}
    names = [{"ResourceType": "instance", "Tags": [{"Key": "Name", "Value": "web"}]}]
    aws.client("ec2").run_instances(
        ImageId=world.image_id,
        InstanceType="t3.small",
        SubnetId=world.subnet_ids[0],
        ClientToken="web",
        MinCount=1,
        MaxCount=1,
        TagSpecifications=names,
    )
    tag = {"resource": world.subnet_ids[0], "tags": {"cluster": "demo"}}
    counted = {"image": world.image_id, "count_tag": {"Name": "web"}, "exact_count": 1}
    return [
        Case("ec2", "count is met", counted, lists=("tagged_instances", 1)),
        Case("ec2_instance", "no change", web, lists=("instances", 1)),
        Case("ec2_tag", "add a tag", tag, True),
        Case("ec2_tag", "no change", tag),
    ]


def fleet(count: int) -> Scenario:
    def scenario(aws: Emulator) -> list[Case]:
        add_group(aws, 1)
        task = {"filters": {"tag:host-type": "node"}, "exact_count": count, "wait": False}
        lists, hook = ("instances", count), scale.instances(count)
        return [
            Case(
                "ec2_instance",
                f"count {count:,} instances",
                task,
                False,
                lists,
                ["msg: *"],
                hook,
                conditions=[NEAR],
            )
        ]

    return scenario


ROWS = {
    "machines": Row(machines),
    "counted": Row(fleet(200), large=True),
    "many-counted": Row(fleet(2000), large=True, tenfold_of="counted"),
}
