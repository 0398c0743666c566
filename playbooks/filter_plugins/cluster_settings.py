"""Checks the `cluster` variable and fills in its defaults, so that no task meets a missing or ill-typed setting.

Ansible's own argument validation for roles would do, but Ansible 2.9 lacks it.
"""

from __future__ import annotations

import difflib
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ansible.errors import AnsibleFilterError
from ansible.module_utils.parsing.convert_bool import boolean

# A reader takes a value and the path that names it, and returns the value in its one normal form.
Reader = Callable[[Any, str], Any]
# Each setting's reader and default.
Schema = dict[str, tuple[Reader, Any]]

REQUIRED = object()
MAX_ROLE_NAME = 64


def refuse(where: str, problem: str) -> AnsibleFilterError:
    return AnsibleFilterError(f"{where} {problem}. cluster.example.yml describes every setting.")


def string(value: Any, where: str) -> str:
    # YAML has already turned 1.10 into 1.1, 0123 into 83 and no into False, so str() would hide a misreading.
    if not hasattr(value, "strip"):
        raise refuse(where, f"must be text, but was read as {value!r}: put it in quotes")
    return str(value).strip()


def text(value: Any, where: str) -> str:
    if not (result := string(value, where)):
        raise refuse(where, "is empty")
    return result


def matching(pattern: str, description: str) -> Reader:
    def read(value: Any, where: str) -> str:
        if not re.fullmatch(pattern, result := text(value, where)):
            raise refuse(where, f"must be {description}, not {result!r}")
        return result

    return read


def choice(*choices: str) -> Reader:
    def read(value: Any, where: str) -> str:
        for candidate in choices:
            if candidate.lower() == text(value, where).lower():
                return candidate
        raise refuse(where, f"must be {' or '.join(choices)}, not {value!r}")

    return read


def count(value: Any, where: str) -> int:
    if not re.fullmatch("[0-9]+", str(value).strip()):
        raise refuse(where, f"must be a whole number, 0 or more, not {value!r}")
    return int(str(value))


def flag(value: Any, where: str) -> bool:
    try:
        return bool(boolean(value))
    except TypeError:
        raise refuse(where, f"must be true or false, not {value!r}") from None


def items(value: Any, where: str) -> list[Any]:
    if hasattr(value, "strip"):
        return str(value).split(",")
    if not isinstance(value, Sequence):
        raise refuse(where, f"must be a list, not {value!r}")
    return list(value)


def texts(value: Any, where: str) -> list[str]:
    return [text(item, f"An item of {where}") for item in items(value, where)]


def some_texts(value: Any, where: str) -> list[str]:
    if not (result := texts(value, where)):
        raise refuse(where, "is empty")
    return result


def mapping(value: Any, where: str) -> dict[Any, Any]:
    if not isinstance(value, Mapping):
        raise refuse(where, f"must be a mapping, not {value!r}")
    return {key: value[key] for key in value}


def mappings(value: Any, where: str) -> list[dict[Any, Any]]:
    return [mapping(item, f"An item of {where}") for item in items(value, where)]


def tags(value: Any, where: str) -> dict[str, str]:
    return {text(key, f"A key of {where}"): string(tag, f"{where}.{key}") for key, tag in mapping(value, where).items()}


def group_tags(value: Any, where: str) -> dict[str, str]:
    result = tags(value, where)
    for key in result:
        if key in ("deployment_serial", "propagate_at_launch") or key.startswith(("ansiblego:", "aws:")):
            raise refuse(f"{where}.{key}", "is a reserved tag")
    return result


def policy(value: Any, where: str) -> dict[str, Any]:
    try:
        # An unquoted `Version: 2012-10-17` arrives as a date.
        document = str(value) if hasattr(value, "strip") else json.dumps(value, default=str)
        return mapping(json.loads(document), where)
    except json.JSONDecodeError as error:
        raise refuse(where, f"is not JSON: {error}") from None


def rules(value: Any, where: str) -> list[dict[str, Any]]:
    """Reads the options of other modules, which ec2_cluster has those modules check."""
    # An unquoted start_time arrives as a date.
    result: list[dict[str, Any]] = json.loads(json.dumps(mappings(value, where), default=str))
    for rule in result:
        if rule.get("name") is not None:
            rule["name"] = text(rule["name"], f"A name in {where}")
    return result


def path(value: Any, where: str) -> str:
    """An empty one stays empty."""
    result = string(value, where)
    return result and os.path.abspath(os.path.expanduser(result))


def given(value: Any, where: str, schema: Schema) -> dict[str, Any]:
    """Reads the settings that are there. A key with nothing after it counts as left out."""
    result = {}
    for key, setting in mapping(value, where).items():
        if key not in schema:
            nearest = difflib.get_close_matches(str(key).lower(), schema, n=1)
            raise refuse(f"{where}.{key}", "is not a setting" + "".join(f" (is it {name}?)" for name in nearest))
        if setting is not None:
            result[str(key)] = schema[key][0](setting, f"{where}.{key}")
    return result


def completed(settings: dict[str, Any], where: str, schema: Schema) -> dict[str, Any]:
    result = {key: default for key, (_, default) in schema.items()} | settings
    if missing := [key for key, value in result.items() if value is REQUIRED]:
        raise refuse(where, f"needs {', '.join(missing)}")
    return result


def section(schema: Schema) -> Reader:
    return lambda value, where: completed(given(value, where, schema), where, schema)


# No dot, which separates the parts of a resource's name, and no capital, which IAM does not tell apart.
name = matching("[a-z0-9][a-z0-9_-]*", "lower-case letters, digits, - and _")

instance_type = matching(r"[a-z0-9-]+\.[a-z0-9-]+", "an instance type such as m5.large")
image_id = matching("ami-[0-9a-f]{8,}", "an image id such as ami-0123456789abcdef0")


def instance_types(value: Any, where: str) -> list[str]:
    return [instance_type(item, f"An item of {where}") for item in some_texts(value, where)]


def image(value: Any, where: str) -> dict[str, Any]:
    """Reads an id, alone or as `id`, or what to pick the newest image by."""
    if hasattr(value, "strip"):
        return {"id": image_id(value, where)}
    settings = given(value, where, IMAGE)
    if "id" not in settings:
        return completed(settings, where, IMAGE)
    # The other keys may stay in the file, for when the pin is taken out again.
    return {"id": settings["id"]}


def price(value: Any, where: str) -> str:
    return matching(r"[0-9]*\.?[0-9]+", "an hourly price such as 0.05")(str(value), where)


def percentage(value: Any, where: str) -> int:
    if (result := count(value, where)) > 100:
        raise refuse(where, f"must be from 0 to 100, not {result}")
    return result


def spot(value: Any, where: str) -> dict[str, Any]:
    """Reads true, false, or the settings. The result is empty for On-Demand nodes only."""
    if not isinstance(value, Mapping):
        if not flag(value, where):
            return {}
        value = {}
    return {key: setting for key, setting in section(SPOT)(value, where).items() if setting is not None}


SPOT: Schema = {
    "on_demand_base_capacity": (count, 0),
    "on_demand_percentage_above_base_capacity": (percentage, 0),
    "spot_allocation_strategy": (
        choice("price-capacity-optimized", "capacity-optimized", "capacity-optimized-prioritized", "lowest-price"),
        "price-capacity-optimized",
    ),
    "spot_max_price": (price, None),
}
IMAGE: Schema = {
    "id": (image_id, None),
    "name": (text, REQUIRED),
    "tags": (tags, {}),
    "owner": (matching("self|amazon|aws-marketplace|[0-9]{12}", "self, amazon or an account id"), "self"),
}
METADATA: Schema = {
    "http_tokens": (choice("required", "optional"), "required"),
    "http_put_response_hop_limit": (count, 1),
    "http_endpoint": (choice("enabled", "disabled"), "enabled"),
}
# A default of None leaves the live setting alone, and a new generation inherits it.
NODE_GROUP: Schema = {
    "instance_type": (instance_type, None),
    "instance_types": (instance_types, None),
    "spot": (spot, None),
    "canary": (flag, False),
    "min_size": (count, REQUIRED),
    "max_size": (count, REQUIRED),
    "initial_size": (count, None),
    "subnets": (some_texts, REQUIRED),
    "security_groups": (some_texts, REQUIRED),
    "image": (image, REQUIRED),
    "key_name": (string, None),
    "public_ip": (flag, None),
    "metadata_options": (section(METADATA), None),
    "volumes": (mappings, None),
    "user_data_template": (path, None),
    "tags": (group_tags, {}),
    "managed_policies": (texts, None),
    "policy": (policy, None),
    "instance_profile": (text, None),
    "target_group_arns": (texts, None),
    "load_balancers": (texts, None),
    "health_check_type": (choice("EC2", "ELB"), None),
    "health_check_period": (count, None),
    "termination_policies": (some_texts, None),
    # For these, None is the same as an empty list.
    "scaling_policies": (rules, None),
    "scheduled_actions": (rules, None),
    "lifecycle_hooks": (rules, None),
}
BOOTSTRAP: Schema = {"host": (text, REQUIRED), "path": (text, REQUIRED), "become": (flag, False)}
CLUSTER: Schema = {
    "name": (name, REQUIRED),
    "region": (matching("[a-z]+(-[a-z]+)+-[0-9]+", "a region such as us-east-1"), REQUIRED),
    "vpc": (text, REQUIRED),
    "wait_timeout": (count, 900),
    "hostnames": (some_texts, ["private_ip_address"]),
    "inventory_prefix": (name, None),
    "wait_for_ssh": (flag, False),
    "ssh_port": (count, 22),
    "ssh_from": (text, "localhost"),
    "bootstrap": (section(BOOTSTRAP), None),
    "defaults": (lambda value, where: given(value, where, NODE_GROUP), {}),
    "node_groups": (mapping, REQUIRED),
}


def types_of(settings: dict[str, Any], where: str) -> list[str] | None:
    if "instance_type" not in settings:
        return settings.get("instance_types")
    if "instance_types" in settings:
        raise refuse(where, "has both instance_type and instance_types")
    return [settings["instance_type"]]


def node_group(cluster: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    where = f"cluster.node_groups.{key}"
    own, defaults = given({} if value is None else value, where, NODE_GROUP), cluster["defaults"]
    group = completed(defaults | own, where, NODE_GROUP)
    group["tags"] = defaults.get("tags", {}) | own.get("tags", {})
    del group["instance_type"]
    group["instance_types"] = types_of(own, where) or types_of(defaults, "cluster.defaults")
    if not group["instance_types"]:
        raise refuse(where, "needs instance_type or instance_types")
    if group["initial_size"] is None:
        group["initial_size"] = group["min_size"]
    if not group["min_size"] <= group["initial_size"] <= group["max_size"]:
        sizes = ", ".join(f"{size} {group[size]}" for size in ("min_size", "initial_size", "max_size"))
        raise refuse(where, f"needs min_size <= initial_size <= max_size, but has {sizes}")
    if group["instance_profile"] and (group["managed_policies"] or group["policy"]):
        raise refuse(where, "names an existing instance_profile, so its policies would have no effect")

    role = f"{cluster['name']}.{key}.{cluster['region']}"
    if len(role) > MAX_ROLE_NAME:
        raise refuse(where, f"would have the IAM role {role}, which is over {MAX_ROLE_NAME} characters")
    return group


def cluster_settings(value: Any) -> dict[str, Any]:
    cluster: dict[str, Any] = section(CLUSTER)(value, "cluster")
    groups = {name(key, "A node group's name"): group for key, group in cluster["node_groups"].items()}
    if not groups:
        raise refuse("cluster.node_groups", "is empty")
    cluster["node_groups"] = {key: node_group(cluster, key, group) for key, group in groups.items()}
    if cluster["bootstrap"] and not any(group["user_data_template"] for group in cluster["node_groups"].values()):
        raise refuse("cluster.bootstrap", "reaches nodes through a user_data_template, and no node group has one")
    return cluster


def cluster_option(settings: dict[str, Any]) -> dict[str, Any]:
    """Turns checked settings into the `cluster` option of ec2_cluster."""
    option = {key: settings[key] for key in ("name", "vpc", "wait_timeout", "inventory_prefix")}
    option["node_groups"] = [
        {"name": name} | {key: value for key, value in group.items() if value is not None}
        for name, group in settings["node_groups"].items()
    ]
    return option


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"cluster_settings": cluster_settings, "cluster_option": cluster_option}
