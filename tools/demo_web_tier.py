"""The second part of `make demo`: a web tier behind an application balancer, in plain tasks."""

import subprocess

from tests.harness import ROOT
from tests.harness.aws import Emulator
from tests.harness.world import World, add_image


def web_tier_variables(world: World, image: str) -> dict[str, str]:
    return {
        "image": image,
        "vpc": world.vpc_id,
        "subnets": ",".join(world.subnet_ids),
        "balancer_security_group": world.security_group_ids["web"],
        "server_security_group": world.security_group_ids["nodes"],
    }


def show_tier(aws: Emulator) -> None:
    """Prints the tier, as read without our modules."""
    autoscaling = aws.client("autoscaling")
    elbv2 = aws.client("elbv2")
    (group,) = autoscaling.describe_auto_scaling_groups()["AutoScalingGroups"]
    (policy,) = autoscaling.describe_policies(AutoScalingGroupName="web")["ScalingPolicies"]
    (balancer,) = elbv2.describe_load_balancers()["LoadBalancers"]
    targets = elbv2.describe_target_health(TargetGroupArn=group["TargetGroupARNs"][0])["TargetHealthDescriptions"]
    healthy = sum(target["TargetHealth"]["State"] == "healthy" for target in targets)
    versions = ", ".join(sorted({instance["LaunchTemplate"]["Version"] for instance in group["Instances"]}))
    load = policy["TargetTrackingConfiguration"]["TargetValue"]
    print(
        f"{balancer['DNSName']} has {healthy} healthy servers of template version {versions}, aiming at {load:g}% CPU."
    )


def play_through(aws: Emulator, world: World, env: dict[str, str]) -> None:
    def step(story: str, image: str) -> None:
        variables = " ".join(f"{name}={value}" for name, value in web_tier_variables(world, image).items())
        command = ["ansible-playbook", "playbooks/examples/web_tier.yml", "-e", variables]
        print(f"\n==> {story}\n$ {' '.join(command[:-1])} '{variables}'", flush=True)
        subprocess.run(command, env=env, cwd=ROOT, stdin=subprocess.DEVNULL, check=True)
        show_tier(aws)

    step("Build a web tier: a balancer, a group and a scaling policy.", add_image(aws, "site-1"))
    step("Run it with a new image, which replaces the servers one at a time.", add_image(aws, "site-2"))
