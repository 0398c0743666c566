"""Brings moto 5.1's images closer to AWS. Each patch names its source in AWS's API reference."""

from typing import Any

from moto.core.responses import ActionResult
from moto.ec2.responses.amis import AmisResponse

moto_copy = AmisResponse.copy_image
moto_register = AmisResponse.register_image
moto_modify = AmisResponse.modify_image_attribute


def add_specified_tags(response: Any, image_id: str) -> None:
    """moto crashes on TagSpecification for snapshots in CreateImage, and ignores it in CopyImage and RegisterImage."""
    image = response.ec2_backend.amis[image_id]
    tags = response._parse_tag_specification()
    image.add_tags(tags.get("image", {}))
    image.ebs_snapshot.add_tags(tags.get("snapshot", {}))


def create_image(self: Any) -> ActionResult:
    instance, name = self._get_param("InstanceId"), self._get_param("Name")
    image = self.ec2_backend.create_image(instance, name, self._get_param("Description", ""), tag_specifications=[])
    add_specified_tags(self, image.id)
    return ActionResult({"ImageId": image.id})


def copy_image(self: Any) -> ActionResult:
    answer: Any = moto_copy(self)
    add_specified_tags(self, answer.result["ImageId"])
    return ActionResult(answer.result)


def register_image(self: Any) -> ActionResult:
    answer: Any = moto_register(self)
    add_specified_tags(self, answer.result["ImageId"])
    return ActionResult(answer.result)


def modify_image_attribute(self: Any) -> ActionResult:
    """moto ignores Description (ModifyImageAttribute)."""
    answer = moto_modify(self)
    description = self._get_param("Description.Value")
    if description is not None:
        self.ec2_backend.amis[self._get_param("ImageId")].description = description
    return answer


def fill() -> None:
    for patch in (create_image, copy_image, register_image, modify_image_attribute):
        setattr(AmisResponse, patch.__name__, patch)
