"""Application load balancers, target groups and targets."""

from tests.compat.parity.pair import WE_FAIL
from tests.harness.world import seed

OPTIONS_DIFFER = {
    "elb_application_lb": {
        "alb-omitted": ["scheme.default: * -> null"],
        "early-refusal": ["listeners.*.required: false -> true", "listeners.*.choices: null -> *"],
    },
    "elb_target_group": {
        "alb-omitted": ["deregistration_connection_termination.default: false -> null"],
        "alb-tags": ["purge_tags.default: true -> null"],
    },
}
SAME_IN_EFFECT = {"listeners.DefaultActions.TargetGroupName.type: null -> 'str'", "wait_timeout.default: null -> 600"}


def groups(aws):
    found = aws.client("elbv2").describe_target_groups()["TargetGroups"]
    # moto lists a balancer once for each call that names the group.
    return {
        each["TargetGroupName"]: each | {"LoadBalancerArns": sorted(set(each["LoadBalancerArns"]))} for each in found
    }


def test_a_balancer_and_its_target_group(pair):
    world = pair.prepare(seed)
    web = {"name": "web", "state": "present", "protocol": "http", "port": 80, "vpc_id": world.vpc_id}
    web |= {"target_type": "ip", "health_check_protocol": "http", "health_check_path": "/up", "tags": {"a": "1"}}
    pair.module, pair.watched = "elb_target_group", [groups]
    pair.run("create a group", web, changed=True)

    pair.module = "elb_target"
    pair.run("register", {"target_group_name": "web", "target_id": "10.0.0.9", "state": "present"}, changed=True)

    pair.module = "elb_target_group_info"
    pair.run("list groups", {"names": ["web"], "collect_targets_health": True}, target_groups=1)

    forward = [{"Type": "forward", "TargetGroupName": "web"}]
    rule = {"Priority": 1, "Conditions": [{"Field": "path-pattern", "Values": ["/api/*"]}], "Actions": forward}
    shop = {"name": "shop", "subnets": world.subnet_ids, "security_groups": [world.security_group_ids["web"]]}
    shop |= {"listeners": [{"Protocol": "HTTP", "Port": 80, "DefaultActions": forward, "Rules": [rule]}]}
    pair.module = "elb_application_lb"
    pair.run("create a balancer", shop, changed=True)

    pair.module = "elb_application_lb_info"
    pair.run("list balancers", {"names": ["shop"]}, load_balancers=1)

    pair.module = "elb_application_lb"
    pair.run("another scheme", shop | {"scheme": "internal"}, fails="scheme", differs={"alb-fixed": WE_FAIL})
    pair.run("delete", {"name": "shop", "state": "absent"}, changed=True)
