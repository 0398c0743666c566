"""Application load balancers, target groups and targets."""

from typing import Any

from tests.bench.cases import Case, Row, Scenario, life
from tests.bench.conditions import NEAR
from tests.harness.aws import Emulator
from tests.harness.world import World, seed

FORWARD = [{"Type": "forward", "TargetGroupName": "base"}]


def prepare(aws: Emulator, balancers: int) -> World:
    world, elb = seed(aws), aws.client("elbv2")
    elb.create_target_group(Name="base", Protocol="HTTP", Port=80, VpcId=world.vpc_id, TargetType="ip")
    for number in range(balancers):
        groups = [world.security_group_ids["web"]]
        elb.create_load_balancer(Name=f"lb{number}", Subnets=world.subnet_ids, SecurityGroups=groups)
    return world


def group(world: World, targets: int) -> dict[str, Any]:
    addresses = [{"Id": f"10.0.{n // 250}.{n % 250 + 4}", "Port": 80} for n in range(targets)]
    settings = {"protocol": "http", "port": 80, "vpc_id": world.vpc_id, "target_type": "ip"}
    return settings | {"state": "present", "targets": addresses}


def balancer(world: World, rules: int) -> dict[str, Any]:
    listed = [
        {"Priority": n + 1, "Conditions": [{"Field": "path-pattern", "Values": [f"/{n}/*"]}], "Actions": FORWARD}
        for n in range(rules)
    ]
    return {
        "subnets": world.subnet_ids,
        "security_groups": [world.security_group_ids["web"]],
        "listeners": [{"Protocol": "HTTP", "Port": 80, "DefaultActions": FORWARD, "Rules": listed}],
    }


def tasks(aws: Emulator) -> list[Case]:
    world = prepare(aws, 1)
    target = {"target_group_name": "base", "target_id": "10.0.0.9", "state": "present"}
    return [
        Case("elb_target", "register", target, True),
        Case("elb_target", "no change", target),
        Case("elb_target_group_info", "one by name", {"names": ["base"]}, lists=("target_groups", 1)),
        Case("elb_application_lb_info", "one by name", {"names": ["lb0"]}, lists=("load_balancers", 1)),
        *life("elb_target_group", {"name": "web"}, group(world, 2), {"deregistration_delay_timeout": 30}),
        *life("elb_application_lb", {"name": "shop"}, balancer(world, 2), {"tags": {"team": "shop"}}),
    ]


def many(size: int) -> Scenario:
    def scenario(aws: Emulator) -> list[Case]:
        world = prepare(aws, 2 * size)
        web, shop = group(world, 10 * size) | {"name": "web"}, balancer(world, size) | {"name": "shop"}
        listed = ("load_balancers", 2 * size)
        first_page = ["listeners.0.rules: *"] if size > 50 else []  # Python returns only 50 rules
        return [
            Case("elb_application_lb_info", f"{2 * size} balancers", {}, lists=listed, rounds=2, conditions=[NEAR]),
            Case("elb_target_group", f"create with {10 * size} targets", web, True, rounds=2, conditions=[NEAR]),
            Case(
                "elb_application_lb",
                f"create with {size} rules",
                shop,
                True,
                differs=first_page,
                rounds=2,
                conditions=[NEAR],
            ),
        ]

    return scenario


ROWS = {
    "balancers": Row(tasks),
    "balancers-10": Row(many(10), large=True),
    "balancers-100": Row(many(100), large=True, tenfold_of="balancers-10"),
}
