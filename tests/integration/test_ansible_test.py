"""Runs ansible-test in a copy of the built collection: each module's integration target, and the sanity tests."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from tests.harness import ROOT
from tests.harness.ansible import Ansible, with_ansible

COLLECTION = "ansible_collections/ansiblego/aws"
MODULES = sorted(path.parent.name for path in ROOT.glob("modules/*/module.go"))
# Those that download nothing, less action-plugin-docs, which does not know that a module's aliases are redirects.
SANITY = [
    "compile",
    "empty-init",
    "ignores",
    "line-endings",
    "no-assert",
    "no-get-exception",
    "no-illegal-filenames",
    "no-smart-quotes",
    "replace-urlopen",
    "shebang",
    "symlinks",
    "use-argspec-type-path",
    "use-compat-six",
]


@pytest.fixture
def boot_time():
    """Keeps a refresh in progress until its target cancels it."""
    return "1h"


@pytest.fixture
def ansible_test(env, tmp_path):
    """Ansible in the collection's directory. It is not switched over, so a target finds only the collection."""
    collection = shutil.copytree(ROOT / "build/collections" / COLLECTION, tmp_path / COLLECTION, symlinks=True)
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


def test_sanity(ansible_test):
    # The sanity tests take every file in plugins/modules for Python source.
    for module in MODULES:
        (ansible_test.cwd / "plugins/modules" / module).unlink()
    shutil.rmtree(ansible_test.cwd / "bin")
    version = ansible_test.command("python", "-c", "import sysconfig; print(sysconfig.get_python_version())").output

    run = ansible_test.command("ansible-test", "sanity", "--python", version.strip(), *(f"--test={t}" for t in SANITY))

    assert run.output.count("Running sanity test") == len(SANITY)
