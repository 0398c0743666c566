"""Our options against those that the released modules document, and docs/differences.md against the tests.

The tasks that both implementations run are in parity/.
"""

import importlib
import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.compat.parity.compare import differences, listed_ids, objections
from tests.compat.parity.pair import COUNTERPARTS, RELEASED
from tests.harness import BIN
from tests.harness.ansible import with_ansible
from tests.harness.declarations import DECLARED, MODULES

AREAS = sorted(Path(__file__).with_name("parity").glob("test_*.py"))


def unset(*options):
    return [f"{option}.default: * -> null" for option in options]


# How our declarations differ, by module and id. A file in parity/ adds to these under the same two names.
OPTIONS_DIFFER = {
    "ec2_ami_facts": {"empty-query": unset("executable_users", "image_ids", "owners")},
    "ec2_asg": {
        "asg-omitted": unset("default_cooldown", "health_check_period", "health_check_type", "metrics_collection")
        + unset("metrics_list", "notification_types", "suspend_processes", "termination_policies"),
        "asg-purge": unset("tags"),
        "asg-health-types": ["health_check_type.*"],
        # AWS accepts nothing else.
        "early-refusal": ["metrics_granularity.choices: null -> ['1Minute']", "suspend_processes.choices: null -> *"],
    },
    "ec2_asg_instance_refresh": {"refresh-healthy": unset("preferences.min_healthy_percentage")},
    "ec2_instance_facts": {"empty-query": unset("instance_ids")},
    "ec2_launch_template": {
        "template-default": unset("default_version"),
        "template-merge": [*unset("metadata_options.*"), "*.choices: * -> ['', *"],
    },
    "ec2_lc_facts": {"empty-query": unset("name"), "old-options": ["sort_*.type: 'int' -> 'str'"]},
    "ec2_vpc_net_facts": {"empty-query": unset("vpc_ids")},
    "ec2_vpc_subnet_facts": {"empty-query": unset("subnet_ids")},
}

# Declared otherwise to the same effect, as the tasks in parity/ show.
SAME_IN_EFFECT = {
    "debug_botocore_endpoint_logs.default: false -> null",
    "create_instance_profile.default: null -> true",
    "delete_instance_profile.default: null -> false",
    "managed_policies.elements: 'str' -> 'raw'",
}


def facets(option):
    kept = {key: option.get(key) for key in ("type", "elements", "default")}
    return kept | {"required": bool(option.get("required")), "choices": sorted(option.get("choices", [])) or None}


def option_differences(released, ours, notes, prefix=""):
    """Yields what ours lacks or declares otherwise. More options and aliases are no difference."""
    by_name = {alias: option for name, option in ours.items() for alias in (name, *option.get("aliases", []))}
    for name, option in released.items():
        path, mine = prefix + name, by_name.get(name)
        if mine is None:
            yield f"{path}: option -> absent"
            continue
        yield from (f"{path}: alias {a} -> absent" for a in option.get("aliases", []) if by_name.get(a) is not mine)
        yield from differences(facets(option), facets(mine), path)
        if "suboptions" in mine:
            yield from option_differences(option.get("suboptions", {}), mine["suboptions"], notes, f"{path}.")
        else:
            # A free-form dictionary names its keys in its description, or in the notes if it points to them.
            prose = " ".join(notes) if "notes" in mine["description"] else mine["description"]
            keys = set(option.get("suboptions", {})) - set(re.findall(r"\w+", prose))
            yield from (f"{path}.{key}: option -> absent" for key in sorted(keys))


def output(*command, env):
    process = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


@pytest.fixture(scope="module")
def claims():
    """OPTIONS_DIFFER and SAME_IN_EFFECT, with those of every area."""
    differ, same = dict(OPTIONS_DIFFER), set(SAME_IN_EFFECT)
    for path in AREAS:
        area = importlib.import_module(f"tests.compat.parity.{path.stem}")
        differ |= getattr(area, "OPTIONS_DIFFER", {})
        same |= getattr(area, "SAME_IN_EFFECT", set())
    return differ, same


def test_every_documented_option_is_accepted(env, subtests, claims):
    differ, same = claims
    docs = output("ansible-doc", "--json", *COUNTERPARTS.values(), env=with_ansible(env, RELEASED.parent))
    for module, name in COUNTERPARTS.items():
        with subtests.test(module):
            ours = output(BIN / module, "--describe", env=env)
            released = docs[name]["doc"]["options"]
            found = set(option_differences(released, ours["options"], ours.get("notes"))) - same
            assert objections(sorted(found), differ.get(module, {}), {}) == []


def test_every_module_with_a_counterpart_is_compared():
    retired = {"ec2", "ec2_ami_find", "ec2_remote_facts"}  # no collection has them any more
    assert {module for module in MODULES if DECLARED[module].replaces} - set(COUNTERPARTS) == retired
    tasks = "".join(path.read_text() for path in AREAS)
    assert [module for module in COUNTERPARTS if f'"{module}"' not in tasks] == []


def test_every_id_on_the_page_is_unique_and_claimed():
    ids = listed_ids()
    sources = [Path(__file__), *Path(__file__).with_name("parity").glob("*.py")]
    claims = "".join(path.read_text() for path in sources)
    assert ids
    assert [name for name in ids if ids.count(name) > 1 or f'"{name}": ' not in claims] == []


@pytest.mark.parametrize(
    ("found", "expected", "problem"),
    [
        (["result.a: 1 -> 2"], {}, "not listed: result.a: 1 -> 2"),
        ([], {"steps": ["result.a: *"]}, "no longer occurs: steps: result.a: *"),
        (["result.a: 1 -> 2"], {"invented": ["result.a: *"]}, "not on the page: invented"),
    ],
)
def test_the_comparison_objects(found, expected, problem):
    assert objections(found, expected, {}) == [problem]
