"""ec2_asg and ec2_asg_instance_refresh."""

import pytest

from tests.compat.parity import state
from tests.compat.parity.compare import added
from tests.compat.parity.pair import AWS_ERROR, THEY_FAIL
from tests.harness.aws import ACCOUNT, REGION
from tests.harness.world import seed

NAMED = {"name": "web"}
ABSENT = NAMED | {"state": "absent"}
TOPIC = f"arn:aws:sns:{REGION}:{ACCOUNT}:events"

FORMS = {
    "old-keys": added("load_balancers", "healthcheck_*", "max_instance_lifetime", "tags.*.Key", "tags.*.Value")
    + added("tags.*.PropagateAtLaunch", "tags.*.ResourceId", "tags.*.ResourceType"),
    "new-keys": added("replaced_instances", "detached_instances", "default_instance_warmup", "capacity_rebalance"),
    "asg-result": ["result.mixed_instances_policy: [] -> absent", "result._debug_property_changes: * -> absent"],
}
CAMEL_TEMPLATE = added("launch_template.LaunchTemplateId", "launch_template.LaunchTemplateName", "*.Version")
PROSE = "result.msg: 'Would have *' -> absent"
PREDICTED = {"check-result": [PROSE, *added("*")]}
ALWAYS_CHANGED = {"changed": ["result.changed: true -> false"]}
NEVER_CHANGED = {"changed": ["result.changed: false -> true"]}
OTHER_INSTANCES = ["groups.web.Instances.*", "result.instance*"]


def add_sources(aws):
    """Adds the launch configurations "one" and "two", and the template "one"."""
    world = seed(aws)
    data = {"ImageId": world.image_id, "InstanceType": "t3.small"}
    for name in ("one", "two"):
        aws.client("autoscaling").create_launch_configuration(LaunchConfigurationName=name, **data)
    aws.client("ec2").create_launch_template(LaunchTemplateName="one", LaunchTemplateData=data)
    return world


def start(pair, *watched):
    """Sets the pair to ec2_asg, and returns the arguments of a small group."""
    pair.module, pair.watched, pair.usual = "ec2_asg", (state.groups, *watched), FORMS
    subnets = pair.prepare(add_sources).subnet_ids
    return NAMED | {"launch_config_name": "one", "min_size": 1, "max_size": 4, "vpc_zone_identifier": subnets[:1]}


def test_lifecycle(pair):
    group = start(pair) | {"tags": [{"Role": "web", "serial": 1}, {"silent": True, "propagate_at_launch": False}]}
    pair.run("create, check", group, check=True, changed=True, differs=PREDICTED)
    pair.run("create", group, changed=True, viable_instances=1)
    pair.run("rerun", group, changed=False)
    pair.run("rerun, check", group, check=True, changed=False, differs=PREDICTED | ALWAYS_CHANGED)
    change = group | {
        "launch_config_name": "two",
        "max_size": "5",
        "health_check_period": 60,
        "default_cooldown": 30,
        "termination_policies": ["OldestInstance", "Default"],
        "suspend_processes": ["AZRebalance"],
        "metrics_collection": True,
        "metrics_list": ["GroupMinSize"],
        "tags": [{"Role": "db"}],
        "purge_tags": True,
    }
    pair.run("change, check", change, check=True, changed=True, differs=PREDICTED)
    pair.run("change", change, changed=True)
    pair.run("grow", change | {"desired_capacity": 2}, changed=True, viable_instances=2)
    pair.run("delete", ABSENT, changed=True)
    pair.run("delete again", ABSENT, changed=False)


def test_launch_templates_and_failures(pair):
    group = start(pair)
    pair.run("no sizes", NAMED | {"launch_config_name": "one"}, fails="min_size")
    pair.run("two sources", group | {"launch_template": {"launch_template_name": "one"}}, fails="mutually exclusive")
    pair.run("unknown configuration", group | {"launch_config_name": "none"}, fails="none")
    del group["launch_config_name"]
    group["launch_template"] = {"launch_template_name": "one"}
    pair.run("create", group | {"protected_from_scale_in": True}, changed=True, differs={"old-keys": CAMEL_TEMPLATE})
    pair.run("delete, check", ABSENT, check=True, changed=True, differs={"check-result": [PROSE]})
    pair.run("delete at once", ABSENT | {"wait_for_instances": False}, changed=True)
    mixed = {"instance_types": ["m5.large", "c5.large"], "instances_distribution": {"on_demand_base_capacity": 1}}
    pair.run("mixed instances", group | {"min_size": 0, "mixed_instances_policy": mixed}, changed=True)


def test_floating_version(strict_pair):
    group = start(strict_pair) | {"min_size": 0}
    del group["launch_config_name"]
    strict_pair.usual = FORMS | {"old-keys": FORMS["old-keys"] + CAMEL_TEMPLATE}
    template = {"launch_template_name": "one"}
    strict_pair.run("create", group | {"launch_template": template | {"version": "$Latest"}}, changed=True)
    floating = ["groups.web.LaunchTemplate.Version: '1' -> '$Latest'", "result.*.version: '1' -> '$Latest'"]
    strict_pair.run(
        "no version", group | {"launch_template": template}, differs=ALWAYS_CHANGED | {"asg-version": floating}
    )


def test_balancers(pair):
    group = start(pair) | {"min_size": 0}

    def build(aws):
        listener = {"Protocol": "tcp", "LoadBalancerPort": 80, "InstancePort": 80}
        subnets = group["vpc_zone_identifier"]
        aws.client("elb").create_load_balancer(LoadBalancerName="classic", Listeners=[listener], Subnets=subnets)
        vpc = aws.client("ec2").describe_subnets(SubnetIds=subnets)["Subnets"][0]["VpcId"]
        made = [aws.client("elbv2").create_target_group(Name=n, Protocol="HTTP", Port=80, VpcId=vpc) for n in "ab"]
        return [target["TargetGroups"][0]["TargetGroupArn"] for target in made]

    first, second = pair.prepare(build)
    pair.run("create", group | {"load_balancers": ["classic"], "target_group_arns": [first]}, target_group_names=["a"])
    pair.run("omitted", group, changed=False)
    pair.run("swap", group | {"target_group_arns": [second]}, target_group_names=["b"])
    pair.run("detach", group | {"load_balancers": [], "target_group_arns": []}, changed=True)
    pair.run("empty item", group | {"load_balancers": [""]}, fails="")


def test_tags(pair):
    group = start(pair) | {"min_size": 0}
    pair.run("create", group | {"tags": [{"a": "1", "propagate_at_launch": False}]}, changed=True)
    pair.run("add", group | {"tags": [{"b": "2"}]}, changed=True)
    quiet = ["groups.web.Tags.*.PropagateAtLaunch: true -> false", "result.tags.*.propagate_at_launch: true -> false"]
    pair.run("new value", group | {"tags": [{"a": "2"}]}, changed=True, differs={"asg-propagate": quiet})
    text = {"tags": [{"c": "3", "propagate_at_launch": "no"}], "purge_tags": True}
    pair.run("no as text", group | text, changed=True, differs={"asg-propagate": quiet})
    kept = ["groups.web.Tags.c: absent -> *", "result.tags: [] -> *", "result.changed: true -> false"]
    pair.run("purge without tags", group | {"purge_tags": True}, differs={"asg-purge": kept})


def test_omitted_options(strict_pair):
    group = start(strict_pair) | {"min_size": 0}
    settings = {
        "health_check_type": "ELB",
        "health_check_period": 60,
        "default_cooldown": 30,
        "termination_policies": ["OldestInstance"],
        "suspend_processes": ["AZRebalance"],
        "metrics_collection": True,
        "tags": [{"a": "1"}],
    }
    strict_pair.run("create", group | settings, changed=True)
    kept = [
        "groups.web.HealthCheckType: 'EC2' -> 'ELB'",
        "groups.web.HealthCheckGracePeriod: 300 -> 60",
        "groups.web.DefaultCooldown: 300 -> 30",
        "groups.web.TerminationPolicies.0: 'Default' -> 'OldestInstance'",
        "groups.web.SuspendedProcesses: [] -> ['AZRebalance']",
        "groups.web.EnabledMetrics: [] -> *",
        "result.changed: true -> false",
        *(f"result.{key}*" for key in ("health_check_", "default_cooldown", "termination_", "suspended_", "*metrics")),
    ]
    strict_pair.run("omitted", group, changed=False, differs=FORMS | {"asg-omitted": kept})


def test_notifications(strict_pair):
    pair = strict_pair
    group = start(pair, state.notifications) | {"min_size": 0, "notification_topic": TOPIC}
    pair.run("create", group | {"max_instance_lifetime": 86400}, changed=True)
    pair.run("rerun", group, changed=False)
    pair.run(
        "change",
        group | {"notification_types": ["autoscaling:EC2_INSTANCE_LAUNCH"]},
        changed=True,
        differs=NEVER_CHANGED,
    )
    wrote = {"check-result": [PROSE], "check-writes": ["notifications.web *: absent -> *"]}
    pair.run("delete, check", group | ABSENT, check=True, changed=True, differs=wrote)


@pytest.fixture
def fleet(strict_pair):
    """Two instances of the launch configuration "one", on the strict fake."""
    group = start(strict_pair, state.fleets) | {"min_size": 2}
    return group, strict_pair.run("create", group, viable_instances=2)["instances"]


def test_replace_all(strict_pair, fleet):
    replace = fleet[0] | {"launch_config_name": "two", "replace_all_instances": True}
    # Which ids remain depends on how many spare instances the released module launches. `fleets` must agree.
    strict_pair.usual = FORMS | {"rollout": OTHER_INSTANCES}
    strict_pair.run("replace", replace, changed=True, viable_instances=2)
    tagged = ["CreateOrUpdateTags" in account.proxy.actions for account in (strict_pair.released, strict_pair.ours)]
    assert tagged == [False, True]
    strict_pair.run("rerun", replace, changed=False)


def test_replace_named(strict_pair, fleet):
    group, instances = fleet
    replace = group | {"launch_config_name": "two", "replace_instances": instances[:1]}
    spared = {"rollout-named": ["fleets.web.0: 'two InService' -> 'one InService'", *OTHER_INSTANCES]}
    strict_pair.run("replace", replace, replaced_instances=instances[:1], differs=spared)


def test_replace_without_a_source(strict_pair, fleet):
    replace = NAMED | {"replace_all_instances": True, "lc_check": False}
    replaced = {"rollout-source": ["result.changed: false -> true", *OTHER_INSTANCES]}
    assert set(strict_pair.run("replace", replace, differs=replaced)["replaced_instances"]) == set(fleet[1])


def test_detach(strict_pair, fleet):
    group, instances = fleet
    detach = group | {"min_size": 1, "detach_instances": instances[:1], "decrement_desired_capacity": True}
    stale = {"asg-result": ["result.desired_capacity: 2 -> 1", "result.*_instances: 2 -> 1", "result.instance*"]}
    strict_pair.run("detach", detach, instances=instances[1:], differs=stale)
    strict_pair.run("rerun", detach, changed=False, differs=ALWAYS_CHANGED)


@pytest.mark.parametrize("boot", ["100h"])
def test_refresh(strict_pair):
    pair = strict_pair
    pair.run("create", start(pair) | {"min_size": 0}, changed=True)
    pair.module, pair.watched = "ec2_asg_instance_refresh", (state.refreshes,)
    started = NAMED | {"state": "started", "preferences": {"instance_warmup": 600, "skip_matching": False}}
    cancelled = NAMED | {"state": "cancelled"}
    pair.run("cancel nothing", cancelled, changed=False, differs={"refresh-rerun": THEY_FAIL})
    pair.run("start, check", started, check=True, changed=True, differs=PREDICTED)
    pair.run("start", started, changed=True, differs=NEVER_CHANGED)
    pair.run("rerun", started, changed=False, differs={"refresh-rerun": THEY_FAIL})
    pair.run("cancel, check", cancelled, check=True, changed=True, differs=PREDICTED)
    pair.run("cancel", cancelled, changed=True, differs=NEVER_CHANGED)
    pair.run("no such group", started | {"name": "none"}, fails="not found", differs=AWS_ERROR)
    pair.run("preferences to cancel", started | cancelled, fails="preferences")
