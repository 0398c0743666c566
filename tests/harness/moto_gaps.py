"""Brings moto 5.1 closer to AWS where a module would otherwise be right and still fail its test."""

from typing import Any

from moto.autoscaling.models import FakeAutoScalingGroup
from moto.autoscaling.responses import AutoScalingResponse
from moto.core.responses import ActionResult, EmptyResult
from moto.ec2.models.instances import InstanceBackend
from moto.ec2.models.launch_templates import LaunchTemplate
from moto.ec2.responses.launch_templates import LaunchTemplates
from moto.ec2.utils import parse_user_data
from moto.iam.responses import IamResponse

moto_create_version = LaunchTemplate.create_version
moto_request_version = LaunchTemplates.create_launch_template_version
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


def requested_template(request: Any) -> Any:
    if name := request._get_param("LaunchTemplateName"):
        return request.ec2_backend.get_launch_template_by_name(name)
    return request.ec2_backend.get_launch_template(request._get_param("LaunchTemplateId"))


def create_launch_template_version(self: Any) -> ActionResult:
    """moto ignores SourceVersion. Here the new version inherits each top-level setting that the request lacks."""
    result = moto_request_version(self)
    if source := self._get_param("SourceVersion"):
        *older, new = requested_template(self).versions
        inherited = older[-1] if source == "$Latest" else new.template.get_version(source)
        new.data.update(inherited.data | new.data)
    return result


def delete_launch_template_versions(self: Any) -> ActionResult:
    """moto lacks this call. It finds versions by their position, so only the newest can go."""
    template = requested_template(self)
    deleted: list[dict[str, Any]] = []
    for number in sorted(map(int, self._get_param("Versions")), reverse=True):
        assert number == template.latest_version_number != template.default_version_number
        template.versions.pop()
        deleted.insert(
            0, {"LaunchTemplateId": template.id, "LaunchTemplateName": template.name, "VersionNumber": number}
        )
    return ActionResult(
        {"SuccessfullyDeletedLaunchTemplateVersions": deleted, "UnsuccessfullyDeletedLaunchTemplateVersions": []}
    )


def update_role(self: Any) -> EmptyResult:
    """moto resets the setting that the request leaves out."""
    role = self.backend.get_role(self._get_param("RoleName"))
    role.description = self._get_param("Description", role.description)
    role.max_session_duration = self._get_param("MaxSessionDuration", role.max_session_duration)
    return EmptyResult()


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
        # moto goes on showing the tags that a template was created with.
        (LaunchTemplate, "tags", property(LaunchTemplate.get_tags, lambda self, tags: None)),
        (LaunchTemplates, "create_launch_template_version", create_launch_template_version),
        (LaunchTemplates, "delete_launch_template_versions", delete_launch_template_versions),
        (IamResponse, "update_role", update_role),
        (FakeAutoScalingGroup, "_set_launch_configuration", set_launch_source),
    ):
        setattr(owner, name, replacement)
