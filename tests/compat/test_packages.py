"""Every kind of installation works outside the checkout, with no Go."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from tests.ansible.support import play, release, switched_to, write
from tests.compat.packages import INSTALL, built, install, native_platform, shell
from tests.harness import ROOT
from tests.harness.ansible import Ansible, with_ansible
from tests.harness.cluster import Cluster

COLLECTION = "collections/ansible_collections/ansiblego/aws"
MB = 1_000_000
TASKS = [
    {"amazon.aws.autoscaling_group_info": {}},
    {"debug": {"msg": "{{ [] | scale_groups_serial }}"}},
]


@pytest.fixture(scope="module")
def packages():
    with built() as top:
        yield top


@pytest.fixture
def prefix(packages):
    """A place to install in, with a space in its name."""
    parent = packages / "installed"
    parent.mkdir()
    parent.chmod(0o755)
    yield parent / "my prefix"
    shell('chmod -R u+w "$1" && rm -rf "$1"', parent)


@pytest.fixture
def without_go(env):
    directories = [entry for entry in env["PATH"].split(os.pathsep) if not shutil.which("go", path=entry)]
    return with_ansible(env | {"PATH": os.pathsep.join(directories)})


def assert_tasks_run(ansible):
    run = ansible.tasks(TASKS)
    assert (run.tasks[0].result["results"], str(run.tasks[1].result["msg"])) == ([], "1")


def files_under(*directories):
    paths = [path for directory in directories for path in directory.rglob("*")]
    return [path for path in paths if path.is_file() and not path.is_symlink()]


def digests(directory):
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in directory.iterdir()}


def test_packages_are_reproducible_and_listed(packages):
    script = """
        umask 077
        git clone -q "file://$PWD/source" clone
        make -C clone dist PLATFORMS="$1" DIST="$PWD/dist-again"
    """
    shell(script, native_platform(), cwd=packages)
    actual = digests(packages / "dist")
    assert actual == digests(packages / "dist-again")

    del actual["SHA256SUMS"]
    listing = (packages / "dist/SHA256SUMS").read_text()
    assert {name: digest for digest, name in map(str.split, listing.splitlines())} == actual
    assert sorted(Path(name).suffix for name in actual) == [".gz", ".gz", ".whl"]


def test_the_tarball_of_two_platforms_fits_galaxy(packages):
    """This one holds one platform. The other Linux is no larger than amd64, and would take minutes to compile."""
    (tarball,) = packages.glob("dist/ansiblego-aws-*.tar.gz")
    assert 2 * tarball.stat().st_size <= 20 * MB


@pytest.mark.parametrize("kind", INSTALL)
def test_an_installation_needs_only_env(kind, packages, prefix, without_go, tmp_path):
    command = install(packages, kind, prefix)
    ansible = switched_to(prefix, without_go, tmp_path)
    assert "names run the Go binaries" in ansible.command(command, "status").output
    assert_tasks_run(ansible)

    root = Path(ansible.env["PYTHONPATH"]).parent
    assert prefix in [root, *root.parents] or (kind, root) == ("go install", tmp_path / "home/.ansible/ansible-go-aws")
    files = {command.resolve(), *files_under(root)}
    assert sum(path.stat().st_size for path in files) <= 30 * MB
    assert b"/ld-linux" not in command.read_bytes()[:4096], "the executable is not static"
    if kind != "go install":
        assert command.read_bytes() == next(packages.glob("source/build/platforms/*/*")).read_bytes()

    inventory = (root if kind == "go install" else prefix) / "bin/ec2_inventory_groups"
    write(tmp_path, {"fleet.yml": "instances: [{instance_id: i-1, private_ip_address: 127.0.0.2}]"})
    (tmp_path / "aws").symlink_to(inventory)
    listed = ansible.command("ansible-inventory", "--list", "-i", "aws", env={"ANSIBLEGO_INVENTORY": "fleet.yml"})
    assert '"instance_id": "i-1"' in listed.output
    assert "so the run stops" in ansible.tasks(TASKS, "-i", inventory, fails=True).output


def test_the_playbooks_run_from_a_wheel(packages, prefix, without_go, aws, world, tmp_path):
    install(packages, "pip in a venv", prefix)
    ansible = switched_to(prefix, without_go, tmp_path)
    cluster = Cluster(ansible, aws, world)
    ansible.playbook("ansiblego.aws.provision", variables={"cluster": cluster.settings})
    assert cluster.sizes == {"demo.web.1": 2, "demo.worker.1": 3}


def test_an_archives_bin_is_a_library_of_modules(packages, prefix, without_go, tmp_path):
    install(packages, "archive", prefix)
    ansible = Ansible(without_go | {"ANSIBLE_LIBRARY": str(prefix / "bin")}, tmp_path)
    assert ansible.adhoc("iam_role_facts").tasks[0].result["iam_roles"] == []


def test_files_from_another_build_stop_the_run_until_env_writes_them_anew(packages, prefix, without_go, tmp_path):
    command = install(packages, "go install", prefix)
    ansible = switched_to(prefix, without_go, tmp_path)
    with command.open("ab") as executable:
        executable.write(b"another build")
    for run in (ansible.tasks(TASKS, fails=True), ansible.adhoc("ping", fails=True)):
        assert run.tasks == []
        assert "from another build" in run.output
    assert "from another build" in ansible.command(command, "status", fails=True).output

    ansible.command(command, "env")
    assert_tasks_run(ansible)


@pytest.mark.parametrize("kind", ["make install", "pip in a venv"])
def test_a_read_only_installation_serves_another_user(kind, packages, prefix, without_go, tmp_path):
    command = install(packages, kind, prefix)
    shell('chmod -R a-w "$1"', prefix)
    assert str(prefix) in shell('sudo -u nobody "$1" env', command, cwd="/")
    assert shell('sudo -u nobody find "$1" ! -type l ! -readable', prefix, cwd="/") == ""

    remote_tmp = prefix.parent / "tmp"
    remote_tmp.mkdir()
    remote_tmp.chmod(0o1777)
    ansible = switched_to(prefix, without_go | {"ANSIBLE_REMOTE_TMP": str(remote_tmp)}, tmp_path)
    task = {"scale_groups_serial": {"groups": []}, "become": True, "become_user": "nobody"}
    assert ansible.tasks([task], env={"ANSIBLE_PIPELINING": "true"}).tasks[0].result["serial"] == 1
    assert files_under(remote_tmp) == [], "the other user was given a copy"


def test_an_upgrade_from_separate_binaries_keeps_ansible_cfg_working(packages, prefix, without_go, tmp_path):
    """The files and the settings are laid out as 0.1.0 had them."""
    root = prefix / "lib/ansible-go-aws"
    old_binary = root / COLLECTION / "bin" / native_platform() / "ec2_asg_facts"
    old_link = root / COLLECTION / "plugins/modules/ec2_asg_facts"
    write(root, {"bin/ansible-go-aws": "old", old_binary: "old"})
    old_link.parent.mkdir(parents=True)
    old_link.symlink_to(old_binary)
    switch = root / COLLECTION / "plugins/switch"
    lines = f"become_plugins = {switch}\nvars_plugins = {switch}\ncollections_path = {root / 'collections'}\n"
    write(tmp_path, {"ansible.cfg": f"[defaults]\n{lines}"})

    install(packages, "make install", prefix)
    assert not old_binary.exists()
    assert not old_link.is_symlink()
    assert_tasks_run(Ansible(without_go, tmp_path))


def test_a_wheel_installed_again_keeps_ansible_cfg_working(packages, prefix, without_go, tmp_path):
    ansible = Ansible(without_go, tmp_path)
    command = install(packages, "pip in a venv", prefix)
    write(tmp_path, {"ansible.cfg": ansible.command(command, "env", "--cfg").output})
    assert_tasks_run(ansible)

    shell('"$PYTHON" -m pip --python "$1/bin/python" uninstall --yes ansible-go-aws', prefix)
    assert ansible.tasks(TASKS, fails=True).tasks == []
    install(packages, "pip in a venv", prefix)
    assert_tasks_run(ansible)


@pytest.mark.parametrize("venv", [".venv-2.9", ".venv-newest"])
def test_installed_by_ansible_galaxy_alone(packages, env, proxy, tmp_path, venv):
    ansible = Ansible(with_ansible(env, ROOT / venv), tmp_path)
    ansible.command("ansible-galaxy", "collection", "install", *packages.glob("dist/ansiblego-aws-*.tar.gz"))
    if release(ansible) > (2, 9):
        ansible.command("ansible-galaxy", "collection", "verify", "--offline", "ansiblego.aws")

    tasks = [{"ansiblego.aws.ec2_asg_info": {}}, {"debug": {"msg": "{{ [] | ansiblego.aws.scale_groups_serial }}"}}]
    run = ansible.play(json.dumps([play(tasks, module_defaults={"group/aws": {"region": "eu-west-1"}})]))
    assert (run.tasks[0].result["results"], str(run.tasks[1].result["msg"])) == ([], "1")
    assert "/eu-west-1/autoscaling/" in proxy.calls[0].headers["Authorization"]
    shutil.rmtree(tmp_path / "home")
