"""`make demo`: a cluster's whole life, a web tier and two rollouts, with the real playbooks and binaries, on loopback.

The one argument is the path of tests/fakeaws's binary.
"""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.harness import ROOT
from tests.harness.ansible import switched, with_ansible
from tests.harness.aws import Emulator, emulator, environment, forget_caller_settings, strict_autoscaling
from tests.harness.world import add_newer_image, seed
from tools import demo_rollout, demo_web_tier

# Show only the tasks that change something.
QUIET = {
    "ANSIBLE_DISPLAY_OK_HOSTS": "false",
    "ANSIBLE_DISPLAY_SKIPPED_HOSTS": "false",
    "ANSIBLE_LOCALHOST_WARNING": "false",
    "ANSIBLE_INVENTORY_UNPARSED_WARNING": "false",
    "PYTHONWARNINGS": "ignore",
}


def show_account(aws: Emulator) -> None:
    """Prints what the account holds, as read without our modules."""
    autoscaling = aws.client("autoscaling")
    images = {image["ImageId"]: image["Name"] for image in aws.client("ec2").describe_images()["Images"]}
    configs = autoscaling.describe_launch_configurations()["LaunchConfigurations"]
    image_of = {config["LaunchConfigurationName"]: images[config["ImageId"]] for config in configs}
    groups = autoscaling.describe_auto_scaling_groups()["AutoScalingGroups"]
    roles = aws.client("iam").list_roles()["Roles"]
    print(f"The account now has {len(groups)} groups, {len(configs)} launch configurations and {len(roles)} roles.")
    for group in sorted(groups, key=lambda group: group["AutoScalingGroupName"]):
        image = image_of[group["LaunchConfigurationName"]]
        print(f"    {group['AutoScalingGroupName']:<15} {len(group['Instances'])} instances of {image}")


def play_through(aws: Emulator, env: dict[str, str]) -> None:
    def step(story: str, playbook: str, *arguments: str) -> None:
        command = ["ansible-playbook", f"playbooks/{playbook}", "-e", "@playbooks/cluster.example.yml", *arguments]
        print(f"\n==> {story}\n$ {' '.join(command)}", flush=True)
        started = time.monotonic()
        subprocess.run(command, env=env, cwd=ROOT, stdin=subprocess.DEVNULL, check=True)
        print(f"That took {time.monotonic() - started:.1f} s.", end=" ")
        show_account(aws)

    step("Provision two node groups from the newest image.", "provision.yml")
    step("Provision again. Nothing changes.", "provision.yml")
    aws.client("autoscaling").set_desired_capacity(AutoScalingGroupName="demo.web.1", DesiredCapacity=4)
    add_newer_image(aws, "node-1.1")
    step("Load has scaled web up to 4, and a new image is out. Build a generation beside the first.", "upgrade.yml")
    step("The new generation is at capacity. Retire the old one.", "retire.yml")
    step("Destroy the cluster.", "destroy.yml", "-e", "destroy=demo")


def demo_environment(endpoint: str, home: Path) -> dict[str, str]:
    return switched(with_ansible(environment(endpoint, home)), ROOT) | QUIET


def main() -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    forget_caller_settings()
    try:
        with tempfile.TemporaryDirectory() as directory, emulator(Path(directory, "moto.log")) as aws:
            print(f"moto, an AWS emulator, is at {aws.url}. It has a network and the image node-1.0.")
            world = seed(aws)
            home = Path(directory)
            play_through(aws, demo_environment(aws.url, home))
            fake = Path(sys.argv[1])
            with strict_autoscaling(fake, aws, boot="500ms", every_fake=True) as url:
                print(f"\nOur own fake, at {url}, now answers for Auto Scaling and the load balancers.")
                demo_web_tier.play_through(Emulator(url), world, demo_environment(url, home))
            with strict_autoscaling(fake, aws, boot="4s") as url:  # long enough for progress lines
                print(f"\nThe fake starts again, at {url}, with no group.")
                demo_rollout.play_through(Emulator(url), world, demo_environment(url, home))
    except subprocess.CalledProcessError as error:
        print(f"\nThe demo failed: ansible-playbook exited with status {error.returncode}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("\nInterrupted; moto has stopped.", file=sys.stderr)
        return 130
    print("\nDone; moto has stopped. docs/playbooks.md shows how to do this in your own account.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
