"""What `make dist` and `make install` give works outside the checkout, with the source gone."""

import hashlib
import json
import os
import shutil
import subprocess
import tarfile

import pytest

from tests.ansible.support import COLLECTION, MODULES, play, release, switched_to
from tests.harness import ROOT
from tests.harness.ansible import Ansible, with_ansible
from tests.harness.cluster import Cluster
from tests.harness.world import add_newer_image


def shell(script, *args, cwd=ROOT):
    """Runs in the caller's own environment, where Go finds its caches, but not as part of the caller's make."""
    env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MAKELEVEL", "DESTDIR")}
    done = subprocess.run(["sh", "-ec", script, "sh", *args], cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def platform():
    return shell('echo "$(go env GOHOSTOS)_$(go env GOHOSTARCH)"')


@pytest.fixture(scope="module")
def made(tmp_path_factory, platform):
    """Holds dist/ from a repository of the working files, and dist-again/ and an installation from its clone."""
    top = tmp_path_factory.mktemp("packages")
    for name in shell("git ls-files -z --cached --others --exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (top / "origin" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, top / "origin" / name)
    shell(
        """
        git -C origin init -q
        git -C origin add .
        git -C origin -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm source
        make -C origin dist PLATFORMS="$1" DIST="$PWD/dist"
        umask 077
        git clone -q "file://$PWD/origin" clone
        make -C clone dist PLATFORMS="$1" DIST="$PWD/dist-again"
        make -C clone install PREFIX="$PWD/my prefix"
        rm -rf origin clone
        """,
        platform,
        cwd=top,
    )
    yield top
    shutil.rmtree(top)


@pytest.fixture
def without_go(env):
    directories = [entry for entry in env["PATH"].split(os.pathsep) if not shutil.which("go", path=entry)]
    return with_ansible(env | {"PATH": os.pathsep.join(directories)})


def live_a_life(ansible, aws, world, playbook):
    cluster = Cluster(ansible, aws, world)
    variables = {"cluster": cluster.settings, "destroy": "demo"}
    ansible.playbook(playbook("provision"), variables=variables)
    assert cluster.sizes == {"demo.web.1": 2, "demo.worker.1": 3}
    add_newer_image(aws, "node-1.1")
    ansible.playbook(playbook("upgrade"), variables=variables)
    ansible.playbook(playbook("retire"), variables=variables)
    assert cluster.sizes == {"demo.web.2": 2, "demo.worker.2": 3}
    ansible.playbook(playbook("destroy"), variables=variables)
    assert (cluster.groups, cluster.configs) == ({}, {})


def test_packages_are_reproducible_and_listed(made):
    listing = (made / "dist/SHA256SUMS").read_text()
    assert listing == (made / "dist-again/SHA256SUMS").read_text()
    actual = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in made.glob("dist/*.tar.gz")}
    assert {name: digest for digest, name in map(str.split, listing.splitlines())} == actual
    assert len(actual) == 2


def test_from_the_archive_with_no_go(made, platform, without_go, aws, world, tmp_path):
    (archive,) = made.glob(f"dist/ansible-go-aws_*_{platform}.tar.gz")
    with tarfile.open(archive) as opened:
        opened.extractall(tmp_path / "unpacked", filter="data")
    (root,) = (tmp_path / "unpacked").iterdir()
    for name in [*MODULES, "ansible-go-aws"]:
        assert b"/ld-linux" not in (root / "bin" / name).read_bytes()[:4096], f"{name} is not static"

    ansible = switched_to(root, without_go, tmp_path)
    ansible.command(root / "bin/ansible-go-aws", "status")
    live_a_life(ansible, aws, world, lambda name: root / f"playbooks/{name}.yml")
    shutil.rmtree(root)


def test_installed_from_a_git_url(made, without_go, aws, world, tmp_path):
    prefix = made / "my prefix"
    ansible = switched_to(prefix, without_go, tmp_path)
    assert (
        str(prefix / "lib/ansible-go-aws" / COLLECTION)
        in ansible.command(prefix / "bin/ansible-go-aws", "status").output
    )
    live_a_life(ansible, aws, world, lambda name: f"ansiblego.aws.{name}")

    ec2 = aws.client("ec2")
    (instance,) = ec2.run_instances(ImageId=world.image_id, MinCount=1, MaxCount=1)["Instances"]
    (tmp_path / "nodes.yml").write_text("filters: {instance-state-name: running}")
    inventory = ansible.command(
        *("ansible-inventory", "--list", "-i", prefix / "bin/ec2_inventory_groups"),
        env={"ANSIBLEGO_INVENTORY": "nodes.yml"},
    )
    assert instance["InstanceId"] in inventory.output


@pytest.mark.parametrize("venv", [".venv-2.9", ".venv-newest"])
def test_installed_by_ansible_galaxy_alone(made, env, proxy, tmp_path, venv):
    ansible = Ansible(with_ansible(env, ROOT / venv), tmp_path)
    ansible.command("ansible-galaxy", "collection", "install", *made.glob("dist/ansiblego-aws-*.tar.gz"))
    if release(ansible) > (2, 9):
        ansible.command("ansible-galaxy", "collection", "verify", "--offline", "ansiblego.aws")

    tasks = [{"ansiblego.aws.ec2_asg_info": {}}, {"debug": {"msg": "{{ [] | ansiblego.aws.scale_groups_serial }}"}}]
    run = ansible.play(json.dumps([play(tasks, module_defaults={"group/aws": {"region": "eu-west-1"}})]))
    assert (run.tasks[0].result["results"], str(run.tasks[1].result["msg"])) == ([], "1")
    assert "/eu-west-1/autoscaling/" in proxy.calls[0].headers["Authorization"]
    shutil.rmtree(tmp_path / "home")
