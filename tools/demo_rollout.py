"""The last part of `make demo`: a good rollout and a bad one, on our fake, where instances can be sick."""

import subprocess
from collections import Counter

from tests.harness import ROOT
from tests.harness.aws import ACCOUNT, REGION, Emulator
from tests.harness.world import World, add_image

TARGET_GROUP = f"arn:aws:elasticloadbalancing:{REGION}:{ACCOUNT}:targetgroup/web/0123456789abcdef"


def show_group(aws: Emulator, image_names: dict[str, str]) -> None:
    """Prints the group, as read without our modules."""
    (group,) = aws.client("autoscaling").describe_auto_scaling_groups()["AutoScalingGroups"]
    targets = aws.client("elbv2").describe_target_health(TargetGroupArn=TARGET_GROUP)["TargetHealthDescriptions"]
    healthy = sum(target["TargetHealth"]["State"] == "healthy" for target in targets)

    def image_of(item: dict[str, str]) -> str:
        return image_names[item["LaunchConfigurationName"].removeprefix("web-")]

    running = ", ".join(f"{count} of {name}" for name, count in Counter(map(image_of, group["Instances"])).items())
    print(f"The group runs {running}, has {healthy} healthy targets, and launches {image_of(group)}.")


def play_through(aws: Emulator, world: World, env: dict[str, str]) -> None:
    image_names: dict[str, str] = {}
    # If either is false, Ansible prints a task's heading only after its progress lines.
    env = env | {"ANSIBLE_DISPLAY_OK_HOSTS": "true", "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "true"}

    def step(story: str, image_name: str, works: bool) -> None:
        image = add_image(aws, image_name)
        image_names[image] = image_name
        variables = f"image={image} subnets={','.join(world.subnet_ids)} target_group={TARGET_GROUP}"
        if not works:
            variables += " patience=10"
        command = ["ansible-playbook", "playbooks/examples/rollout.yml", "-e", variables]
        print(f"\n==> {story}\n$ {' '.join(command[:-1])} '{variables}'", flush=True)
        run = subprocess.run(command, env=env, cwd=ROOT, stdin=subprocess.DEVNULL)
        if (run.returncode == 0) != works:
            raise subprocess.CalledProcessError(run.returncode, command)
        show_group(aws, image_names)

    step("Create a group behind a target group.", "web-1", works=True)
    step("Roll a good image out.", "web-2", works=True)
    step("Roll out an image that boots but fails the health check. This run should fail.", "web-3-sick", works=False)
