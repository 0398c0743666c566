"""retire.yml, rollback.yml and destroy.yml: above all, what they must not delete."""

import pytest

from tests.harness.cluster import PLAYBOOKS


def amend_listing(proxy, old, new, action="DescribeAutoScalingGroups"):
    """Makes the last thing that is listed look as moto cannot: the last `old` in the reply becomes `new`."""

    def hook(call):
        reply = call.forward()
        if call.action == action:
            reply.body = new.join(reply.body.rsplit(old, 1))
        return reply

    proxy.hook = hook


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b">InService<", b">Pending<", "demo.worker.2 has 1 healthy instances in service and needs 2"),
        (b">Healthy<", b">Unhealthy<", "demo.worker.2 has 1 healthy instances in service and needs 2"),
        (b"<MinSize>", b"<Status>Delete in progress</Status><MinSize>", "demo.worker.2 is missing or being deleted"),
    ],
    ids=["pending", "unhealthy", "deleting"],
)
def test_one_weak_group_keeps_the_whole_old_generation(cluster, proxy, old, new, message):
    cluster.add_generations(1, 2)
    amend_listing(proxy, old, new)
    assert message in cluster.run("retire", fails=True).failure
    assert proxy.writes == []


@pytest.mark.parametrize(("playbook", "emptied"), [("retire", "demo.web.2"), ("rollback", "demo.web.1")])
def test_group_scaled_to_zero_is_not_at_capacity(cluster, proxy, playbook, emptied):
    cluster.add_generations(1, 2)
    cluster.autoscaling.update_auto_scaling_group(AutoScalingGroupName=emptied, MaxSize=0, DesiredCapacity=0)
    assert f"{emptied} has 0 healthy instances in service and needs 2" in cluster.run(playbook, fails=True).failure
    assert proxy.writes == []


def test_target_group_is_not_left_without_nodes(cluster, target_group, proxy):
    cluster.add_generations(1, 2)
    cluster.autoscaling.attach_load_balancer_target_groups(
        AutoScalingGroupName="demo.web.1", TargetGroupARNs=[target_group]
    )
    assert f"demo.web.2 is not attached to {target_group}" in cluster.run("retire", fails=True).failure
    assert proxy.writes == []


def test_every_new_instance_must_be_healthy_in_its_target_group(cluster, target_group, proxy):
    cluster.add_generations(1)
    cluster.add_group("demo.web.2", size=3, MinSize=1, TargetGroupARNs=[target_group], HealthCheckType="ELB")
    cluster.add_group("demo.worker.2")
    cluster.settings["wait_timeout"] = 1
    amend_listing(proxy, b">healthy<", b">unhealthy<", action="DescribeTargetHealth")

    assert "2 of 3 healthy" in cluster.run("retire", fails=True).failure
    assert (len(cluster.groups), cluster.groups["demo.web.2"]["MinSize"]) == (4, 1)

    proxy.hook = lambda call: None
    cluster.run("retire")
    assert cluster.sizes == {"demo.web.2": 3, "demo.worker.2": 2}
    assert cluster.groups["demo.web.2"]["MinSize"] == 1


def test_rollback_deletes_the_new_generation(cluster):
    cluster.add_generations(9)
    cluster.add_group("demo.web.10")
    cluster.run("rollback")
    assert set(cluster.groups) == set(cluster.configs) == {"demo.web.9", "demo.worker.9"}


def test_only_generation_is_never_retired_but_leftovers_are(cluster):
    cluster.add_generations(1, 2)
    cluster.add_group("demo.undeclared.1")
    for name in ("demo.web.1", "demo.worker.1"):
        cluster.autoscaling.delete_auto_scaling_group(AutoScalingGroupName=name, ForceDelete=True)

    assert cluster.run("retire").changed == ["Delete the launch configurations"]
    assert cluster.run("rollback").changed == []
    assert set(cluster.groups) == set(cluster.configs) == {"demo.web.2", "demo.worker.2", "demo.undeclared.1"}


@pytest.mark.parametrize(
    "arguments", [[], ["-edestroy="], ["-edestroy=dem"], ["-edestroy=demo."], ["-edestroy=demo.*"]]
)
def test_destroy_needs_an_exact_name(cluster, proxy, arguments):
    cluster.add_generations(1)
    assert "Say what to destroy" in cluster.run("destroy", *arguments, fails=True).failure
    assert proxy.writes == []


def test_destroy_takes_what_is_named_and_no_look_alike(cluster):
    others = {"demo-2.web.1", "demo2.web.1", "my-demo.web.1", "demo.web.backup"}
    for name in [*others, "demo.web.1", "demo.web.10", "demo.web-2.1"]:
        cluster.add_group(name, size=1)
    roles = {
        "demo.web.us-east-1": "/ansiblego/us-east-1/demo/",
        "demo.web-2.us-east-1": "/ansiblego/us-east-1/demo/",
        "demo.web.eu-west-1": "/ansiblego/eu-west-1/demo/",
        "demo2.web.us-east-1": "/ansiblego/us-east-1/demo2/",
        "demo.admin": "/",
    }
    for role, path in roles.items():
        cluster.iam.create_role(RoleName=role, Path=path, AssumeRolePolicyDocument="{}")

    cluster.run("destroy", "-edestroy=demo.web.1")
    assert set(cluster.groups) == set(cluster.configs) == others | {"demo.web.10", "demo.web-2.1"}
    assert cluster.roles == set(roles)

    cluster.run("destroy", "-edestroy=demo.web")
    assert set(cluster.groups) == set(cluster.configs) == others | {"demo.web-2.1"}
    assert cluster.roles == set(roles) - {"demo.web.us-east-1"}

    cluster.run("destroy", "-edestroy=demo")
    assert set(cluster.groups) == set(cluster.configs) == others
    assert cluster.roles == {"demo.web.eu-west-1", "demo2.web.us-east-1", "demo.admin"}


def test_group_without_our_tags_is_not_ours_to_destroy(cluster, proxy):
    cluster.add_group("demo.web.1", tagged=False)
    assert "may be someone else's" in cluster.run("destroy", "-edestroy=demo", fails=True).failure
    assert proxy.writes == []


def test_denied_listing_is_not_taken_for_an_empty_one(cluster, proxy):
    proxy.hook = lambda call: (
        call.error("AccessDenied", "No.", 403) if call.action == "DescribeLaunchConfigurations" else None
    )
    assert "AccessDenied" in cluster.run("destroy", "-edestroy=demo", fails=True).failure


def test_missing_or_empty_cluster_name_never_reaches_aws(cluster, ansible, proxy):
    assert "`cluster` is not set" in ansible.playbook(PLAYBOOKS / "destroy.yml", "-edestroy=", fails=True).failure
    cluster.settings["name"] = ""
    assert "cluster.name is empty" in cluster.run("destroy", "-edestroy=", fails=True).failure
    cluster.settings["name"] = "{{ never_defined }}"
    assert "never_defined" in cluster.run("destroy", "-edestroy=", fails=True).failure
    assert proxy.calls == []
