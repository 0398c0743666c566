"""The scale_groups_serial filter. The module of the same name does the work."""

from __future__ import annotations

import json
import subprocess
from collections.abc import Callable, Iterator

from ansible.errors import AnsibleFilterError
from ansible_collections.ansiblego.aws.plugins.plugin_utils import executables, process
from jinja2 import Undefined

DOCUMENTATION = """
name: scale_groups_serial
short_description: The deployment serial for a node group
description:
  - Gives 1 when there are no groups. Otherwise gives the lowest C(deployment_serial) tag, plus one when upgrading.
  - Fails, naming the group, when a tag is missing or is not a number.
author: The ansible-go-aws authors
positional: upgrade
options:
  _input:
    description: The C(results) of M(ansiblego.aws.ec2_asg_facts).
    type: list
    elements: dict
    required: true
  upgrade:
    description: Whether a new generation is wanted.
    type: bool
    default: false
"""

EXAMPLES = """
next_serial: "{{ asgs.results | scale_groups_serial(true) }}"
"""

RETURN = """
_value:
  description: The serial.
  type: int
"""


def scale_groups_serial(groups: object, upgrade: object = False) -> int:
    for value in (groups, upgrade):
        if isinstance(value, Undefined):
            value._fail_with_undefined_error()
    if isinstance(groups, Iterator):  # what selectattr and map give on Ansible 2.9
        groups = list(groups)
    # The module only calculates. In check mode it also takes the groups of a preview, whose ids are placeholders.
    options = {"groups": groups, "upgrade": upgrade, "_ansible_check_mode": True}
    finished = subprocess.run(
        [executables.require(), "--module", "scale_groups_serial", "-"],
        input=process.encode_arguments(options).encode(),
        stdout=subprocess.PIPE,
        check=False,
    )
    result = json.loads(finished.stdout)
    if result.get("failed"):
        raise AnsibleFilterError(f"scale_groups_serial: {result['msg']}")
    return int(result["serial"])


class FilterModule:
    def filters(self) -> dict[str, Callable[..., int]]:
        return {"scale_groups_serial": scale_groups_serial}
