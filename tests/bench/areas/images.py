"""Machine images and zones."""

from tests.bench.cases import Case, Row, Scenario
from tests.harness.aws import REGION, Emulator
from tests.harness.world import add_image, add_servers, seed


def images(aws: Emulator) -> list[Case]:
    world = seed(aws)
    bake = {"name": "web-1", "instance_id": add_servers(aws, world)[0], "tags": {"role": "web"}}
    copy = {"source_region": REGION, "source_image_id": world.image_id, "tags": {"copy": "1"}, "tag_equality": True}
    return [
        Case("ec2_ami", "create", bake, changes=True),
        Case("ec2_ami", "no change", {"image_id": world.image_id, "tags": {"role": "node"}}),
        Case("ec2_ami_copy", "copy", copy, changes=True),
        Case("ec2_ami_copy", "no change", copy),
        Case("ec2_ami_find", "one image", {"owner": "self", "name": "node-*"}, lists=("results", 1)),
        Case("aws_az_info", "six zones", {}, lists=("availability_zones", 6)),
    ]


def search(count: int) -> Scenario:
    def scenario(aws: Emulator) -> list[Case]:
        for number in range(count):
            add_image(aws, f"web-{number}")
        query = {"owner": "self", "name": "web-*", "sort": "name"}
        return [Case("ec2_ami_find", f"{count} images", query, lists=("results", count))]

    return scenario


ROWS = {
    "baking": Row(images),
    "image-search": Row(search(100), large=True),
    "wide-image-search": Row(search(1000), large=True, tenfold_of="image-search"),
}
