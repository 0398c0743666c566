import pytest

from tests.harness.cluster import PLAYBOOKS


class Bakery:
    """Runs the example. It stands in for the build script, which moto does not run, by stopping each new instance."""

    def __init__(self, ansible, aws, strict, world, proxy):
        self.ansible, self.world = ansible, world
        self.ec2, self.autoscaling = aws.client("ec2"), strict.client("autoscaling")
        self.script_succeeds = True
        self.stop_reason = b"Client.InstanceInitiatedShutdown"
        self.pending_reads = 0
        self.denied = None
        proxy.hook = self.answer

    def answer(self, call):
        if call.action == self.denied:
            return call.error("UnauthorizedOperation", "not authorized", 403)
        reply = call.forward()
        if call.action == "RunInstances" and self.script_succeeds:
            running = [i["InstanceId"] for i in self.builders() if i["State"]["Name"] == "running"]
            self.ec2.stop_instances(InstanceIds=running)
        if call.action == "DescribeInstances":
            reply.body = reply.body.replace(b"Client.UserInitiatedShutdown", self.stop_reason)
        if call.action == "DescribeImages" and self.pending_reads > 0:
            self.pending_reads -= 1
            reply.body = reply.body.replace(b">available<", b">pending<")
        return reply

    def run(self, release, *args, **options):
        variables = {
            "release": release,
            "base_image": self.world.image_id,
            "subnets": ",".join(self.world.subnet_ids),
            "security_group": self.world.security_group_ids["web"],
            "build_seconds": 5,
        }
        return self.ansible.playbook(PLAYBOOKS / "examples/bake_image.yml", *args, variables=variables, **options)

    def builders(self):
        found = self.ec2.describe_instances(Filters=[{"Name": "tag:Name", "Values": ["*-builder"]}])
        return [instance for reservation in found["Reservations"] for instance in reservation["Instances"]]

    def builder_states(self):
        return [instance["State"]["Name"] for instance in self.builders()]

    def images(self):
        found = self.ec2.describe_images(Filters=[{"Name": "name", "Values": ["web-*"]}])["Images"]
        return {image["ImageId"]: image["Name"] for image in found}

    def groups(self):
        return self.autoscaling.describe_auto_scaling_groups()["AutoScalingGroups"]

    def serving(self):
        """The name of the image of each instance in service."""
        versions = self.ec2.describe_launch_template_versions(LaunchTemplateName="web")["LaunchTemplateVersions"]
        names = {str(v["VersionNumber"]): self.images()[v["LaunchTemplateData"]["ImageId"]] for v in versions}
        (group,) = self.groups()
        return [names[i["LaunchTemplate"]["Version"]] for i in group["Instances"] if i["LifecycleState"] == "InService"]


@pytest.fixture
def bakery(ansible, aws, strict, world, proxy):
    return Bakery(ansible, aws, strict, world, proxy)


def test_each_release_is_baked_once_and_rolled_out(bakery):
    assert len(bakery.run("1.4", "--check").changed) == 4
    assert (bakery.builders(), bakery.images(), bakery.groups()) == ([], {}, [])

    bakery.run("1.4")
    assert bakery.serving() == ["web-1.4"] * 2
    assert bakery.run("1.4").changed == []
    assert "Describe a server" in bakery.run("1.5", "--check").changed
    bakery.run("1.5")
    assert bakery.serving() == ["web-1.5"] * 2
    bakery.run("1.4")
    assert bakery.serving() == ["web-1.4"] * 2
    assert bakery.builder_states() == ["terminated"] * 2


@pytest.mark.parametrize("fault", ["script", "CreateImage"])
def test_a_failed_build_leaves_no_instance_and_rolls_nothing_out(bakery, fault):
    bakery.script_succeeds = fault != "script"
    bakery.denied = fault
    run = bakery.run("1.4", fails=True)
    (failed,) = {task.name for task in run.tasks if task.status == "failed"}
    if fault == "script":
        assert (failed, run.result(failed)["instances"]) == ("Wait for its script to power it off", [])
    else:
        assert "ec2:CreateImage" in run.failure
    assert (bakery.builder_states(), bakery.images(), bakery.groups()) == (["terminated"], {}, [])


def test_a_builder_that_someone_else_stopped_is_not_baked(bakery):
    bakery.stop_reason = b"Client.UserInitiatedShutdown"
    assert "before its script had finished" in bakery.run("1.4", fails=True).failure
    assert (bakery.builder_states(), bakery.images(), bakery.groups()) == (["terminated"], {}, [])


def test_a_rerun_waits_for_the_image_and_terminates_its_builder(bakery):
    bakery.denied = "TerminateInstances"
    bakery.run("1.4", fails=True)
    bakery.denied = None
    bakery.pending_reads = 2
    bakery.run("1.4")
    assert bakery.pending_reads == 0
    assert (bakery.builder_states(), bakery.serving()) == (["terminated"], ["web-1.4"] * 2)
