"""ec2_ami, ec2_ami_copy and aws_az_info. No collection has ec2_ami_find any more."""

from tests.compat.parity import state
from tests.compat.parity.pair import THEY_FAIL
from tests.harness.world import add_servers, seed

OPTIONS_DIFFER = {
    "ec2_ami": {
        "ami-tags": ["purge_tags.default: true -> false"],
        "old-options": ["device_mapping.no_device.type: 'bool' -> 'raw'"],
    }
}


def images(aws):
    found = aws.client("ec2").describe_images(Owners=["self"])["Images"]
    return {image["ImageId"]: (image["Name"], image.get("Description"), state.tags(image)) for image in found}


def snapshots(aws):
    return {each["SnapshotId"]: state.tags(each) for each in aws.client("ec2").describe_snapshots()["Snapshots"]}


def test_image(pair):
    (server, _) = pair.prepare(lambda aws: add_servers(aws, seed(aws)))
    pair.module, pair.watched = "ec2_ami", (images, snapshots)
    bake = {"name": "web-1", "instance_id": server, "description": "first", "tags": {"role": "web"}, "wait": True}
    image = {"image_id": pair.run("create", bake, changed=True, state="available")["image_id"]}
    taken = {"ami-name": ["result.failed: false -> true", "result.msg: *"]}
    pair.run("check a taken name", bake, check=True, fails="", differs=taken)
    share = image | {"launch_permissions": {"user_ids": [111122223333]}, "description": "second"}
    pair.run("share and describe", share, launch_permissions=1, description="second")
    pair.run("again", share, changed=False)
    pair.run("purge tags", image | {"tags": {"build": 7}, "purge_tags": True}, tags={"build": "7"})
    kept = {"ami-tags": ["*.build: absent -> '7'"]}
    pair.run("add a tag", image | {"tags": {"role": "web"}}, differs=kept)
    pair.run("deregister", image | {"state": "absent", "delete_snapshot": True}, snapshots_deleted=1)
    pair.run("forgotten", {"image_id": "ami-00000000", "state": "absent"}, differs={"ami-gone": THEY_FAIL})


def test_copy(pair):
    source = pair.prepare(seed).image_id
    pair.module, pair.watched = "ec2_ami_copy", (images, snapshots)
    copy = {"source_region": "us-east-1", "source_image_id": source, "name": "copy", "tag_equality": True}
    made = pair.run("copy", copy | {"tags": {"source": source}, "wait": True}, changed=True)
    pair.run("found", copy | {"tags": {"source": source}}, changed=False, image_id=made["image_id"])
    differs = {"copy-equality": ["result.*", "images.*: absent -> *", "snapshots.*: absent -> *"]}
    pair.run("the source has the tags", copy | {"tags": {"role": "node"}}, changed=True, differs=differs)


def test_zones(pair):
    pair.module = "aws_az_info"
    pair.run("all", {}, availability_zones=6)
    pair.run("one", {"filters": {"zone_name": "us-east-1b"}}, check=True, availability_zones=1)
