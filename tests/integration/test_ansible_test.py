"""Runs ansible-test in a copy of the built collection: each module's integration target, and the sanity tests."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from tests.harness import ROOT
from tests.harness.ansible import Ansible, with_ansible

COLLECTION = "ansible_collections/ansiblego/aws"
MODULES = sorted(path.parent.name for path in ROOT.glob("modules/*/main.go"))


@pytest.fixture
def ansible_test(env, tmp_path):
    """Ansible in the collection's directory. It is not switched over, so a target finds only the collection."""
    collection = shutil.copytree(ROOT / "build/collections" / COLLECTION, tmp_path / COLLECTION)
    return Ansible(with_ansible(env), collection)


@pytest.mark.parametrize("module", MODULES)
def test_integration(module, ansible_test, env, world, request):
    if module == "ec2_asg_instance_refresh":
        request.getfixturevalue("strict")  # moto has no instance refresh
    integration = ansible_test.cwd / "tests/integration"
    shutil.copytree(Path(__file__).with_name("targets") / module, integration / "targets" / module)
    # ansible-test empties the environment, so each target sets this one on its tasks.
    settings = dataclasses.asdict(world) | {"aws_environment": env}
    (integration / "integration_config.yml").write_text(json.dumps(settings))

    run = ansible_test.command("ansible-test", "integration", module)

    assert f"TASK [{module} : assert]" in run.output
