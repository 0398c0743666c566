"""Classic balancers through real Ansible: tasks in the style of 2018, and a rolling deployment."""

import json


def test_an_old_playbook_and_a_rolling_deployment(ansible, aws, world):
    started = aws.client("ec2").run_instances(
        ImageId=world.image_id, MinCount=2, MaxCount=2, SubnetId=world.subnet_ids[0]
    )
    ids = [instance["InstanceId"] for instance in started["Instances"]]
    to_api = {"instance_protocol": "ssl", "instance_port": "443"}
    balancer = {
        "name": "api",
        "state": "present",
        "scheme": "internal",
        "subnets": world.subnet_ids,
        "security_group_names": ["web"],
        "cross_az_load_balancing": "False",
        "idle_timeout": "400",
        "health_check": {"ping_protocol": "tcp", "ping_port": "443", "response_timeout": 5, "interval": 30}
        | {"unhealthy_threshold": 2, "healthy_threshold": 2},
        "listeners": [
            to_api | {"protocol": "tcp", "load_balancer_port": 80, "proxy_protocol": True},
            to_api | {"protocol": "ssl", "load_balancer_port": "443", "ssl_certificate_id": ""},
        ],
        "tags": {"kubernetes.io/cluster/demo": "true"},
        "wait": True,
    }
    prepare = [
        {"name": "create", "ec2_elb_lb": balancer},
        {"name": "again", "amazon.aws.elb_classic_lb": balancer},
        {"ec2_elb": {"ec2_elbs": "api", "instance_id": "{{ item }}", "state": "present", "wait": False}, "loop": ids},
        {"add_host": {"name": "{{ item }}", "groups": "web"}, "loop": ids},
    ]
    here = {"delegate_to": "localhost"}
    host = {"instance_id": "{{ inventory_hostname }}"}
    deploy = [
        here | {"ec2_elb": host | {"state": "absent"}},
        here | {"ec2_elb_facts": {"names": "api"}, "register": "found"},
        {"assert": {"that": "found.elbs[0].instances == groups.web | difference([inventory_hostname])"}},
        here | {"community.aws.elb_instance": host | {"state": "present", "ec2_elbs": "{{ ec2_elbs }}"}},
    ]
    finish = [
        {"name": "list", "amazon.aws.elb_classic_lb_info": {}},
        {"name": "delete", "elb_classic_lb": {"name": "api", "state": "absent", "wait": True}},
    ]
    plays = [
        {"hosts": "localhost", "tasks": prepare},
        {"hosts": "web", "serial": 1, "tasks": deploy},
        {"hosts": "localhost", "tasks": finish},
    ]
    run = ansible.play(json.dumps([play | {"gather_facts": False} for play in plays]))
    assert run.result("create")["ansible_facts"]["ec2_elb"] == "info"
    assert not run.result("again")["changed"]
    assert "ec2_elb" not in run.result("again").get("ansible_facts", {})
    assert sorted(run.result("list")["elbs"][0]["instances_inservice"]) == sorted(ids)
    assert run.result("delete")["elb"]["status"] == "deleted"
