"""Classic load balancers."""

from typing import Any

from tests.bench.cases import Case, Row, Scenario, life
from tests.bench.conditions import NEAR
from tests.harness.aws import Emulator
from tests.harness.world import World, seed

LISTENER = {"Protocol": "HTTP", "LoadBalancerPort": 80, "InstancePort": 8080}


def add_balancers(aws: Emulator, count: int) -> World:
    world, elb = seed(aws), aws.client("elb")
    for number in range(count):
        elb.create_load_balancer(
            LoadBalancerName=f"lb{number}",
            Listeners=[LISTENER],
            Subnets=world.subnet_ids[:1],
            SecurityGroups=[world.security_group_ids["web"]],
        )
    return world


def tasks(aws: Emulator) -> list[Case]:
    world = add_balancers(aws, 1)
    started = aws.client("ec2").run_instances(
        ImageId=world.image_id, MinCount=1, MaxCount=1, SubnetId=world.subnet_ids[0]
    )
    member = {"instance_id": started["Instances"][0]["InstanceId"], "ec2_elbs": ["lb0"], "state": "present"}
    balancer: dict[str, Any] = {
        "state": "present",
        "subnets": world.subnet_ids[:1],
        "security_group_ids": [world.security_group_ids["web"]],
        "listeners": [{"protocol": "http", "load_balancer_port": 80, "instance_port": 8080}],
    }
    return [
        *life("elb_classic_lb", {"name": "web"}, balancer, {"idle_timeout": 90}),
        Case("elb_instance", "register", member, True),
        Case("elb_instance", "no change", member),
        Case("elb_classic_lb_info", "one by name", {"names": ["lb0"]}, lists=("elbs", 1)),
    ]


def listing(count: int) -> Scenario:
    def scenario(aws: Emulator) -> list[Case]:
        add_balancers(aws, count)
        return [Case("elb_classic_lb_info", f"{count} balancers", {}, lists=("elbs", count), conditions=[NEAR])]

    return scenario


ROWS = {
    "classic": Row(tasks),
    "classic-20": Row(listing(20), large=True),
    "classic-200": Row(listing(200), large=True, tenfold_of="classic-20"),
}
