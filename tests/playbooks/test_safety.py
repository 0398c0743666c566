"""Ways in which 0.1.0 lost a generation, capacity or a permission, each through Ansible and the real modules."""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.ansible import Ansible
from tests.harness.cluster import Cluster
from tests.harness.world import add_image, add_newer_image


@pytest.fixture
def cluster(ansible, strict, world):
    """Has only the node group web, on the strict fake."""
    cluster = Cluster(ansible, strict, world)
    del cluster.settings["node_groups"]["worker"]
    return cluster


@pytest.fixture
def web(cluster):
    return cluster.settings["node_groups"]["web"]


@pytest.fixture
def target_group(strict, world):
    """The ARN of a target group that a listener forwards to."""
    elbv2 = strict.client("elbv2")
    (group,) = elbv2.create_target_group(Name="web", Protocol="HTTP", Port=80, VpcId=world.vpc_id)["TargetGroups"]
    (balancer,) = elbv2.create_load_balancer(Name="web", Subnets=world.subnet_ids)["LoadBalancers"]
    forward = {"Type": "forward", "TargetGroupArn": group["TargetGroupArn"]}
    elbv2.create_listener(
        LoadBalancerArn=balancer["LoadBalancerArn"], Protocol="HTTP", Port=80, DefaultActions=[forward]
    )
    return group["TargetGroupArn"]


@pytest.fixture
def balanced(target_group):
    """The options of a group that takes its health from the target group."""
    return {"TargetGroupARNs": [target_group], "HealthCheckType": "ELB", "HealthCheckGracePeriod": 300}


@pytest.fixture
def sick(aws):
    """An image whose instances boot, and fail the target group's check."""
    return add_image(aws, "broken-sick", {"role": "none"})


def policy(action):
    return {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": action, "Resource": "*"}]}


def test_new_generation_scaled_to_zero_while_retire_waits(cluster, sick, proxy, balanced):
    cluster.add_group("demo.web.1", **balanced)
    cluster.add_group("demo.web.2", image=sick, **balanced)

    def scale_in(call):
        if call.action == "DescribeTargetHealth":
            cluster.autoscaling.set_desired_capacity(AutoScalingGroupName="demo.web.2", DesiredCapacity=0)

    proxy.hook = scale_in
    assert "has a desired capacity of 0, and needs 2" in cluster.run("retire", fails=True).failure
    assert cluster.sizes["demo.web.1"] == 2


def test_rollback_while_retire_waits(cluster, sick, proxy, strict, world, tmp_path, balanced):
    cluster.add_group("demo.web.1", **balanced)
    cluster.add_group("demo.web.2", image=sick, **balanced)
    (tmp_path / "other").mkdir()
    other_terminal = Cluster(Ansible(cluster.ansible.env, tmp_path / "other"), strict, world)
    other_terminal.settings = cluster.settings
    waiting, retire_ended = threading.Event(), threading.Event()

    def interleave(call):
        if call.action == "DescribeTargetHealth":
            waiting.set()
        if call.action == "DeleteAutoScalingGroup" and call.params["AutoScalingGroupName"] == "demo.web.2":
            retire_ended.wait(30)

    proxy.hook = interleave
    with ThreadPoolExecutor() as pool:
        retire = pool.submit(cluster.run, "retire", fails=True)
        retire.add_done_callback(lambda _: retire_ended.set())
        assert waiting.wait(60)
        other_terminal.run("rollback")
    assert cluster.sizes == {"demo.web.1": 2}
    assert "nothing was deleted" in retire.result().failure


def test_new_generation_is_not_in_a_target_group_that_the_file_lists(cluster, web, balanced, target_group):
    web["target_group_arns"] = [target_group]
    cluster.add_group("demo.web.1", **balanced)
    cluster.add_group("demo.web.2")
    assert f"demo.web.2 is not attached to {target_group}" in cluster.run("retire", fails=True).failure


def test_balancers_are_asked_despite_the_ec2_check_and_check_mode_says_so(cluster, sick, target_group):
    cluster.add_group("demo.web.1", image=sick, TargetGroupARNs=[target_group])
    cluster.add_group("demo.web.2", TargetGroupARNs=[target_group])
    assert "demo.web.1 has 0 of 2 nodes serving" in cluster.run("rollback", "--check", fails=True).failure


def test_group_that_has_outgrown_the_file_is_not_cut(cluster, proxy):
    cluster.add_group("demo.web.1", size=18, MaxSize=20)
    failure = cluster.run("provision", fails=True).failure
    assert "desired capacity of 18, and the cluster file says max_size: 6" in failure
    assert proxy.writes == []

    cluster.run("provision", "-e", "allow_shrink=true")
    assert cluster.groups["demo.web.1"]["DesiredCapacity"] == 6


def test_old_nodes_are_not_drained_until_all_their_successors_serve(cluster, sick, balanced):
    """Two new nodes serve. The old group has grown to six, and whatever the new one launches now is sick."""
    cluster.add_group("demo.web.1", size=6, **balanced)
    cluster.add_group("demo.web.2", **balanced)
    swap_image(cluster, "demo.web.2", sick)
    cluster.settings["wait_timeout"] = 1

    failure = cluster.run("upgrade", fails=True).failure

    assert "demo.web.2 has 2 of 6 nodes serving" in failure


def swap_image(cluster, name, image):
    """Gives a group's launch configuration another image, by way of a spare one."""
    api = cluster.autoscaling
    while any(instance["LifecycleState"] != "InService" for instance in cluster.groups[name]["Instances"]):
        time.sleep(0.05)
    api.create_launch_configuration(LaunchConfigurationName="spare", ImageId=image, InstanceType="t3.small")
    api.update_auto_scaling_group(AutoScalingGroupName=name, LaunchConfigurationName="spare")
    api.delete_launch_configuration(LaunchConfigurationName=name)
    api.create_launch_configuration(LaunchConfigurationName=name, ImageId=image, InstanceType="t3.small")
    api.update_auto_scaling_group(AutoScalingGroupName=name, LaunchConfigurationName=name)


def test_two_clusters_do_not_share_current_nodes(cluster, proxy):
    cluster.add_group("demo.web.1")
    both = cluster.importing("inventory", cluster.settings)
    both += cluster.importing("provision", cluster.settings | {"name": "other"})
    assert (
        "current_nodes already holds the nodes of us-east-1/demo.web.1"
        in cluster.ansible.play(both, fails=True).failure
    )
    assert proxy.writes == []


def test_recipe_in_one_run_and_no_play_after_it_reaches_a_deleted_node(ansible, aws, world):
    cluster = Cluster(ansible, aws, world)
    cluster.add_generations(1)
    old = cluster.instance_ids("demo.web.1", "demo.worker.1")
    cluster.settings["hostnames"] = ["instance_id"]

    run = cluster.run_site(
        """
- import_playbook: PLAYBOOKS/upgrade.yml
- {hosts: current_nodes, gather_facts: false, tasks: [{name: drain, debug: {var: ansible_host}}]}
- import_playbook: PLAYBOOKS/retire.yml
- {hosts: current_nodes, gather_facts: false, tasks: [{name: late, debug: {var: ansible_host}}]}
- import_playbook: PLAYBOOKS/inventory.yml
""",
        fails=True,
    )

    assert sorted(task.host for task in run.tasks if task.name == "drain") == old
    assert {task.result["ansible_host"] for task in run.tasks if task.name == "late"} == {"deleted-node.invalid"}
    assert "no longer belong there" in run.failure
    assert set(cluster.groups) == {"demo.web.2", "demo.worker.2"}


@pytest.mark.parametrize("arguments", [["provision"], ["destroy", "-edestroy=demo"]], ids=["provision", "destroy"])
def test_file_for_another_vpc_leaves_its_namesake_alone(cluster, proxy, arguments):
    cluster.add_group("demo.web.1")
    cluster.settings["vpc"] = "other"
    assert "belongs to another cluster" in cluster.run(*arguments, fails=True).failure
    assert proxy.writes == []


def test_role_stays_while_another_node_group_uses_it(ansible, aws, world):
    cluster = Cluster(ansible, aws, world)
    cluster.settings["node_groups"]["worker"]["instance_profile"] = "demo.web.us-east-1"
    cluster.run("provision")
    del cluster.settings["node_groups"]["worker"]

    run = cluster.run("destroy", "-edestroy=demo.web")

    assert (set(cluster.groups), cluster.roles) == ({"demo.worker.1"}, {"demo.web.us-east-1"})
    assert "stays, because it is used by demo.worker.1" in " ".join(run.output.split())


def test_policies_that_are_omitted_stay_and_a_rollback_restores_the_others(cluster, aws, web):
    iam, role = cluster.iam, "demo.web.us-east-1"
    by_hand, newer = (
        iam.create_policy(PolicyName=name, PolicyDocument=json.dumps(policy("s3:*")))["Policy"]["Arn"]
        for name in ("by-hand", "newer")
    )

    def policies():
        attached = [p["PolicyArn"] for p in iam.list_attached_role_policies(RoleName=role)["AttachedPolicies"]]
        return attached, iam.get_role_policy(RoleName=role, PolicyName="node")["PolicyDocument"]

    web["policy"] = policy("ec2:DescribeTags")
    cluster.run("provision")
    iam.attach_role_policy(RoleName=role, PolicyArn=by_hand)
    cluster.run("provision")
    assert policies() == ([by_hand], policy("ec2:DescribeTags"))

    add_newer_image(aws, "node-1.1")
    web |= {"policy": policy("sqs:*"), "managed_policies": [newer]}
    cluster.run("upgrade")
    assert policies() == ([newer], policy("sqs:*"))

    cluster.run("rollback")
    assert policies() == ([by_hand], policy("ec2:DescribeTags"))
    assert (set(cluster.groups), iam.list_role_tags(RoleName=role)["Tags"]) == ({"demo.web.1"}, [])


def test_failed_upgrade_prints_the_summary_and_nothing_is_drained(cluster, sick, web, balanced):
    cluster.add_group("demo.web.1", **balanced)
    cluster.settings["wait_timeout"] = 1
    web["image"] = sick

    run = cluster.run_site(
        """
- import_playbook: PLAYBOOKS/upgrade.yml
- {hosts: localhost, gather_facts: false, tasks: [{name: drain, debug: {msg: drained}}]}
""",
        fails=True,
    )

    assert "go back with rollback.yml" in run.result("Summary")["msg"][-1]
    assert run.tasks[-1].name == "Summary"
