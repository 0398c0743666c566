"""ec2_instance and ec2_tag. No collection has the module ec2 any more."""

from tests.compat.parity import state
from tests.compat.parity.compare import added
from tests.harness.world import seed

OPTIONS_DIFFER = {
    "ec2_instance": {
        "machine-purge": ["purge_tags.default: true -> false"],
        "machine-metadata": ["metadata_options.*.default: * -> null"],
        "machine-selection": ["instance_ids.default: [] -> null"],
    },
    "ec2_tag": {"old-options": ["state.choices: * -> ['absent', 'list', 'present']", "tags.required: true -> false"]},
}
SAME_IN_EFFECT = {
    "security_groups.default: [] -> null",
    "launch_template.version.type: null -> 'str'",
    "network.delete_on_termination.default: null -> true",
    "network.device_index.default: null -> 0",
    "network.interfaces.elements: 'str' -> 'raw'",
    "network.private_ip_addresses.elements: 'str' -> 'dict'",
}

LISTS = added("changed_ids", "terminated_ids", "instance_ids", "changes", "*_success", "*_failed")
USUAL = {
    "machine-keys": [*LISTS, *added("msg", "changes.*.InstanceId"), "result.spec.TagSpecifications.*"],
    # moto does not know that an interface which EC2 makes by itself goes with its instance.
    "machine-interface": ["result.spec.NetworkInterfaces: * -> absent", *added("spec.S*"), "*.attachment.delete_on_*"],
    "machine-once": ["result.instances.*.client_token: *", "result.spec.ClientToken: * -> absent"],
}


def instances(aws):
    """What each instance is, whatever its id and addresses."""
    reservations = aws.client("ec2").describe_instances()["Reservations"]
    found = [
        {key: instance[key] for key in ("ImageId", "InstanceType", "SubnetId", "SourceDestCheck")}
        | {"State": instance["State"]["Name"], "Tags": state.tags(instance)}
        | {"Groups": state.values("GroupId", instance["SecurityGroups"])}
        for reservation in reservations
        for instance in reservation["Instances"]
    ]
    return {"all": found}


def subnet_tags(aws):
    return {subnet["SubnetId"]: state.tags(subnet) for subnet in aws.client("ec2").describe_subnets()["Subnets"]}


def test_instance(pair):
    world = pair.prepare(seed)
    pair.module, pair.watched, pair.usual = "ec2_instance", (instances,), USUAL
    place = {"vpc_subnet_id": world.subnet_ids[0]}
    web = place | {"name": "web", "image_id": world.image_id, "instance_type": "t3.small", "security_group": "nodes"}
    pair.run("launch", web | {"tags": {"a": 1}, "state": "running"}, changed=True, instances=1)
    pair.run("again", web, changed=False, instances=1)
    pair.run("retag and resize", web | {"tags": {"b": 2}, "purge_tags": True, "instance_type": "t3.large"}, changes=1)
    fresh = {"machine-keys": ["result.instances.0.state*"]}
    pair.run("stop", place | {"name": "web", "state": "stopped"}, stop_success=1, differs=fresh)
    exact = {"machine-selection": ["instances.all.0.State: 'terminated' -> 'stopped'", "result.*"]}
    pair.run("a name with a star", place | {"name": "w*", "state": "absent"}, changed=False, differs=exact)


def test_tag(pair):
    subnet = {"resource": pair.prepare(seed).subnet_ids[0]}
    pair.module, pair.watched = "ec2_tag", (subnet_tags,)
    pair.usual = {"tag-keys": added("msg", "added_tags", "removed_tags")}
    pair.run("check", subnet | {"tags": {"a": 1}}, check=True, changed=True)
    pair.run("purge", subnet | {"tags": {"a": 1, "b": True}, "purge_tags": True}, tags={"a": "1", "b": "True"})
    pair.run("remove", subnet | {"tags": {"a": None, "b": "other"}, "state": "absent"}, removed_tags={"a": "1"})
