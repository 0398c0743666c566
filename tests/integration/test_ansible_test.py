"""Runs ansible-test in a copy of the built collection: each module's integration target, and the sanity tests."""

import dataclasses
import json
import shutil
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from tests.harness import ROOT
from tests.harness.ansible import Ansible, with_ansible
from tests.harness.aws import environment, strict_autoscaling
from tests.harness.declarations import MODULES
from tests.harness.proxy import serve
from tests.harness.world import add_servers, seed
from tests.integration.generated import case_block, read_cases

COLLECTION = "ansible_collections/ansiblego/aws"
TARGETS = Path(__file__).with_name("targets")
HAND_WRITTEN = [module for module in MODULES if (TARGETS / module).exists()]
GENERATED = [module for module in MODULES if module not in HAND_WRITTEN]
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


@pytest.mark.parametrize("module", HAND_WRITTEN)
def test_hand_written(module, ansible_test, env, world, request):
    if module == "ec2_asg_instance_refresh":
        request.getfixturevalue("strict")  # moto has no instance refresh
    integration = ansible_test.cwd / "tests/integration"
    shutil.copytree(TARGETS / module, integration / "targets" / module)
    # ansible-test empties the environment, so each target sets this one on its tasks.
    settings = dataclasses.asdict(world) | {"aws_environment": env}
    (integration / "integration_config.yml").write_text(json.dumps(settings))

    run = ansible_test.command("ansible-test", "integration", module)

    assert f"TASK [{module} : assert]" in run.output


def prepare(aws):
    """Empties the account and fills it as cases expect. Returns the ids, which are the same each time."""
    aws.reset()
    aws.seed_ids(0)
    world = seed(aws)
    return dataclasses.asdict(world) | {"instance_ids": add_servers(aws, world)}


def preparing_once(aws):
    """Returns a proxy's hook that prepares the account before the first call."""
    lock, prepared = threading.Lock(), threading.Event()

    def hook(call):
        with lock:
            if not prepared.is_set():
                prepare(aws)
                prepared.set()

    return hook


@pytest.mark.parametrize("module", GENERATED)
def test_generated(module, ansible_test, aws, tmp_path, request):
    integration = ansible_test.cwd / "tests/integration"
    target = integration / "targets" / module
    (target / "tasks").mkdir(parents=True)
    (target / "aliases").write_text("context/controller\ngather_facts/no\n")
    (integration / "integration_config.yml").write_text(json.dumps(prepare(aws)))
    with ExitStack() as stack:
        # Each case has an endpoint of its own, whose first call tells us to prepare the account afresh.
        blocks = []
        for case in read_cases(module):
            proxy = stack.enter_context(serve(aws.url))
            if blocks:
                proxy.hook = preparing_once(aws)
            if case.get("needs_fake"):
                fake = strict_autoscaling(request.getfixturevalue("fakeaws_binary"), aws, "0s", every_fake=True)
                proxy.upstream = stack.enter_context(fake)
            blocks.append(case_block(module, case, environment(proxy.url, tmp_path / "home")))
        (target / "tasks/main.yml").write_text(yaml.safe_dump(blocks, sort_keys=False))

        run = ansible_test.command("ansible-test", "integration", module)

    assert run.output.count(f"TASK [{module} : assert]") == len(blocks)


def test_sanity(ansible_test):
    shutil.rmtree(ansible_test.cwd / "bin")
    version = ansible_test.command("python", "-c", "import sysconfig; print(sysconfig.get_python_version())").output

    run = ansible_test.command("ansible-test", "sanity", "--python", version.strip(), *(f"--test={t}" for t in SANITY))

    assert run.output.count("Running sanity test") == len(SANITY)
