"""Reads with boto3 all that a module could have changed, keyed by name and with sets in order."""

from typing import Any

from tests.harness.aws import Emulator

State = dict[str, Any]


def by(key: str, items: list[State]) -> State:
    return {item[key]: item for item in items}


def values(key: str, items: list[State]) -> list[str]:
    return sorted(item[key] for item in items)


def tags(resource: State) -> dict[str, str]:
    return {tag["Key"]: tag["Value"] for tag in resource.get("Tags", [])}


def configurations(aws: Emulator) -> State:
    found = aws.client("autoscaling").describe_launch_configurations()["LaunchConfigurations"]
    return by("LaunchConfigurationName", found)


def templates(aws: Emulator) -> State:
    ec2 = aws.client("ec2")
    found = by("LaunchTemplateName", ec2.describe_launch_templates()["LaunchTemplates"])
    for name, template in found.items():
        versions = ec2.describe_launch_template_versions(LaunchTemplateName=name)["LaunchTemplateVersions"]
        template.update(Tags=tags(template), Versions={str(version["VersionNumber"]): version for version in versions})
    return found


def groups(aws: Emulator) -> State:
    listed = aws.client("autoscaling").describe_auto_scaling_groups()
    found = by("AutoScalingGroupName", listed.get("AutoScalingGroups", []))
    for group in found.values():
        group.update(
            AvailabilityZones=sorted(group["AvailabilityZones"]),
            EnabledMetrics=values("Metric", group.get("EnabledMetrics", [])),
            Instances=by("InstanceId", group.get("Instances", [])),
            SuspendedProcesses=values("ProcessName", group.get("SuspendedProcesses", [])),
            Tags=by("Key", group.get("Tags", [])),
        )
    return found


def fleets(aws: Emulator) -> State:
    """What each group runs, whatever the instances' ids."""
    return {
        name: sorted(f"{i['LaunchConfigurationName']} {i['LifecycleState']}" for i in group["Instances"].values())
        for name, group in groups(aws).items()
    }


def notifications(aws: Emulator) -> State:
    found: State = {}
    for name in groups(aws):
        listed = aws.client("autoscaling").describe_notification_configurations(AutoScalingGroupNames=[name])
        for item in listed.get("NotificationConfigurations", []):
            found.setdefault(f"{name} {item['TopicARN']}", []).append(item["NotificationType"])
    return {topic: sorted(events) for topic, events in found.items()}


def refreshes(aws: Emulator) -> State:
    describe = aws.client("autoscaling").describe_instance_refreshes
    return {name: describe(AutoScalingGroupName=name).get("InstanceRefreshes", []) for name in groups(aws)}


def roles(aws: Emulator) -> State:
    iam = aws.client("iam")
    found = {name: iam.get_role(RoleName=name)["Role"] for name in values("RoleName", iam.list_roles()["Roles"])}
    for name, role in found.items():
        attached = iam.list_attached_role_policies(RoleName=name)["AttachedPolicies"]
        role.update(Tags=tags(role), Attached=values("PolicyArn", attached))
    return found


def profiles(aws: Emulator) -> State:
    found = by("InstanceProfileName", aws.client("iam").list_instance_profiles()["InstanceProfiles"])
    return {name: profile | {"Roles": values("RoleName", profile["Roles"])} for name, profile in found.items()}


def policies(aws: Emulator) -> State:
    iam = aws.client("iam")
    found = {}
    for kind in ("user", "group", "role"):
        key = f"{kind.title()}Name"
        for owner in values(key, getattr(iam, f"list_{kind}s")()[f"{kind.title()}s"]):
            for name in getattr(iam, f"list_{kind}_policies")(**{key: owner})["PolicyNames"]:
                policy = getattr(iam, f"get_{kind}_policy")(**{key: owner}, PolicyName=name)
                found[f"{kind}/{owner}/{name}"] = policy["PolicyDocument"]
    return found
