"""Brings moto 5.1 closer to AWS where a module would otherwise be right and still fail its test."""

from typing import Any

from moto.autoscaling.models import FakeAutoScalingGroup
from moto.autoscaling.responses import AutoScalingResponse
from moto.core.responses import EmptyResult
from moto.ec2.models.instances import InstanceBackend
from moto.ec2.models.launch_templates import LaunchTemplate
from moto.ec2.utils import parse_user_data

moto_create_version = LaunchTemplate.create_version
moto_run_instances = InstanceBackend.run_instances
moto_set_launch_source = FakeAutoScalingGroup._set_launch_configuration


def disable_metrics_collection(self: Any) -> EmptyResult:
    """moto lacks this call. Naming no metric means all of them."""
    group = self.autoscaling_backend.autoscaling_groups[self._get_param("AutoScalingGroupName")]
    group.metrics = sorted(set(group.metrics) - set(self._get_param("Metrics") or group.metrics))
    return EmptyResult()


def create_version(self: Any, data: dict[str, Any], description: str) -> Any:
    """moto cannot launch from a later version with user data, and copies a template's own tags into its first."""
    if isinstance(data.get("UserData"), str):
        data["UserData"] = parse_user_data(data["UserData"])
    tags = [spec for spec in data.pop("TagSpecifications", []) if spec["ResourceType"] != "launch-template"]
    if tags:
        data["TagSpecifications"] = tags
    return moto_create_version(self, data, description)


def set_launch_source(self: Any, launch_config_name: str, launch_template: Any, mixed_instances_policy: Any) -> None:
    """A group has a launch configuration or a template; moto keeps both."""
    moto_set_launch_source(self, launch_config_name, launch_template, mixed_instances_policy)
    if launch_template or mixed_instances_policy:
        self.launch_config = self.launch_configuration_name = None
    elif launch_config_name:
        self.ec2_launch_template = None


def run_instances(self: Any, *args: Any, **options: Any) -> Any:
    """moto gives a group's instances the public address that a launch configuration asks for, but not a template."""
    if options.get("launch_template") and options.get("associate_public_ip") is None:
        for interface in self._get_template_from_args(options["launch_template"]).data.get("NetworkInterfaces", [])[:1]:
            options["associate_public_ip"] = interface.get("AssociatePublicIpAddress")
    return moto_run_instances(self, *args, **options)


def fill() -> None:
    for owner, name, replacement in (
        (AutoScalingResponse, "disable_metrics_collection", disable_metrics_collection),
        (InstanceBackend, "run_instances", run_instances),
        (LaunchTemplate, "create_version", create_version),
        (FakeAutoScalingGroup, "_set_launch_configuration", set_launch_source),
    ):
        setattr(owner, name, replacement)
