"""Classic load balancers and their instances."""

from tests.compat.parity.compare import added
from tests.compat.parity.pair import WE_FAIL
from tests.harness.world import seed

HTTP = {"protocol": "http", "load_balancer_port": 80, "instance_port": 8080}
CHECK = {"ping_protocol": "http", "ping_port": 8080, "ping_path": "/up", "interval": 10, "timeout": 5}
CHECK |= {"healthy_threshold": 2, "unhealthy_threshold": 3}

OPTIONS_DIFFER = {
    "elb_classic_lb": {"classic-omitted": ["access_logs.*.default: * -> null"]},
    "elb_classic_lb_info": {"empty-query": ["names.default: * -> null"]},
}


def balancers(aws):
    elb = aws.client("elb")
    found = {each["LoadBalancerName"]: each for each in elb.describe_load_balancers()["LoadBalancerDescriptions"]}
    for name, balancer in found.items():
        balancer["Tags"] = elb.describe_tags(LoadBalancerNames=[name])["TagDescriptions"][0]["Tags"]
    return found


def network(aws):
    world = seed(aws)
    started = aws.client("ec2").run_instances(
        ImageId=world.image_id, MinCount=1, MaxCount=1, SubnetId=world.subnet_ids[0]
    )
    return world, started["Instances"][0]["InstanceId"]


def test_a_balancer_and_its_instance(pair):
    world, instance = pair.prepare(network)
    web = {"name": "web", "state": "present"}
    whole = web | {"listeners": [HTTP], "subnets": world.subnet_ids[:1], "health_check": CHECK, "tags": {"a": "1"}}
    whole |= {"security_group_ids": [world.security_group_ids["web"]], "connection_draining_timeout": 30}
    pair.module, pair.watched = "elb_classic_lb", [balancers]
    pair.run("create", whole, changed=True)
    edit = web | {"idle_timeout": 90, "tags": {"b": "2"}, "stickiness": {"type": "loadbalancer", "expiration": 60}}
    edit |= {"connection_draining_timeout": 0}
    pair.run("edit", edit, changed=True)

    pair.module = "elb_instance"
    member = {"instance_id": instance, "ec2_elbs": ["web"], "state": "present"}
    pair.run("register", member, changed=True, updated_elbs=["web"])

    pair.module = "elb_classic_lb_info"
    pair.run("list", {"names": ["web", "unknown"]}, elbs=1, differs={"classic-keys": added("elbs.0.*")})

    pair.module = "elb_classic_lb"
    emptied = ["result.changed: true -> false", "*nstance*: [] -> *", "result.elb.in_service_count: 0 -> 1"]
    pair.run("purge without a list", web | {"purge_instance_ids": True}, differs={"classic-purge": emptied})
    recreated = {"classic-scheme": [*WE_FAIL, "result.changed: true -> false", "balancers.web.*"]}
    pair.run("another scheme", whole | {"scheme": "internal"}, fails="scheme", differs=recreated)
    pair.prepare(lambda aws: aws.client("elb").delete_load_balancer(LoadBalancerName="web"))
    pair.run("already deleted", web | {"state": "absent"}, changed=False)
