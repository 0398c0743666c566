"""An installation whose modules only report what reached them, and other things that these tests share."""

import hashlib
import io
import json
import os
import shutil
import signal
import subprocess
import tarfile
import time
from contextlib import contextmanager

from tests.harness import BIN, ROOT
from tests.harness.ansible import Ansible, switched
from tests.harness.declarations import DECLARED

COLLECTION = "build/collections/ansible_collections/ansiblego/aws"
BUILT = ROOT / COLLECTION
CATALOG = json.loads((BUILT / "plugins/plugin_utils/catalog.json").read_text())

MODULES = list(DECLARED)
NAMES = {
    prefix + name: module
    for module, declared in DECLARED.items()
    for name in declared.names
    for prefix in ["", "ansiblego.aws.", *(f"{collection}." for collection in declared.replaces)]
}
GROUP_DEFAULTS = {
    "group/aws": {"region": "{{ 'eu-' ~ 'west-1' }}", "dropped": "{{ omit }}"},
    "group/amazon.aws.aws": {"from_amazon": 1},
    "group/community.aws.aws": {"from_community": 1},
}
FROM_GROUPS = {"region": "eu-west-1", "from_amazon": 1, "from_community": 1}

SPY = r"""#!/bin/sh
[ -z "$SPY_STARTS" ] || echo $$ >>"$SPY_STARTS"
received=$(sed 's/"_ansible_/"ansible:/g')
if [ -n "$SPY_PROGRESS" ]; then
    clean_up() { trap "" INT TERM HUP; sleep 1; echo cleaned >"$SPY_PROGRESS"; echo '{"msg": "put back"}'; exit; }
    trap clean_up INT TERM HUP
    echo started >"$SPY_PROGRESS"
    for tick in $(seq 600); do sleep 0.1; done
fi
printf '{"ran": "%s", "module": "%s", "uid": %s, "cwd": "%s", "variable": "%s", "received": %s}\n' \
    "$0" "$2" "$(id -u)" "$PWD" "$SPY_VARIABLE" "$received"
"""


def add_spy(collection, platform, source=SPY):
    directory = collection / "bin" / platform
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "ansible-go-aws").write_text(source)
    (directory / "ansible-go-aws").chmod(0o755)
    build = {
        "version": CATALOG["version"],
        "path": f"bin/{platform}/ansible-go-aws",
        "size": len(source.encode()),
        "sha256": hashlib.sha256(source.encode()).hexdigest(),
    }
    (directory / "build.json").write_text(json.dumps(build))


def spy_installation(parent):
    """Returns the root of a copy of the build with a spy for its modules. Its path has a space and a quote."""
    root = parent / "Jo's tools"
    shutil.copytree(BUILT, root / COLLECTION, symlinks=True, ignore=shutil.ignore_patterns("bin"))
    for platform in os.listdir(BUILT / "bin"):
        add_spy(root / COLLECTION, platform)
    (root / "bin").mkdir()
    shutil.copy(BIN / "ansible-go-aws", root / "bin")
    return root


def switched_to(root, env, cwd):
    return Ansible(switched(env, cwd, root / "bin/ansible-go-aws"), cwd)


def write(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def options(result):
    return {name: value for name, value in result["received"].items() if not name.startswith("ansible:")}


def binary(result):
    return result["module"]


def play(tasks, **keywords):
    return {"hosts": "localhost", "gather_facts": False, "tasks": tasks, **keywords}


def assert_every_name_gets_its_defaults(ansible):
    tasks = [{"name": name, name: {"own": 1}, "module_defaults": {name: {"by_name": name}}} for name in NAMES]
    run = ansible.play(json.dumps([play(tasks, module_defaults=GROUP_DEFAULTS)]))
    for name, module in NAMES.items():
        result = run.result(name)
        from_groups = FROM_GROUPS if DECLARED[module].permissions else {}
        assert (binary(result), result["received"]["ansible:module_name"]) == (module, name)
        assert options(result) == {"own": 1, "by_name": name, **from_groups}, name
    assert "DEPRECATION" not in run.output


def release(ansible):
    version = ansible.command("ansible", "--version").output.split("ansible ", 1)[1].removeprefix("[core ")
    return tuple(int(part) for part in version.split(".")[:2])


def collection_tarball(path, name, version, files):
    """Writes what `ansible-galaxy collection build` would for those files."""

    def entry(file):
        digest = hashlib.sha256(files[file].encode()).hexdigest()
        return {"name": file, "ftype": "file", "chksum_type": "sha256", "chksum_sha256": digest}

    files = dict(files)
    files["FILES.json"] = json.dumps({"files": [entry(file) for file in files], "format": 1})
    namespace, short = name.split(".")
    info = {"namespace": namespace, "name": short, "version": version, "dependencies": {}}
    files["MANIFEST.json"] = json.dumps({"collection_info": info, "file_manifest_file": entry("FILES.json")})
    with tarfile.open(path, "w:gz") as archive:
        for file, text in files.items():
            member = tarfile.TarInfo(file)
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


def wait_for(condition):
    deadline = time.monotonic() + 45
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def says(path, word):
    return path.exists() and path.read_text().strip() == word


def heed_signals():
    """The tests themselves may have been started in the background, or under nohup."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@contextmanager
def running(ansible, plays, *args, wrapper=()):
    """Starts a playbook in a process group of its own, as a shell would. Its output goes to output.txt."""
    (ansible.cwd / "playbook.yml").write_text(json.dumps(plays))
    with (ansible.cwd / "output.txt").open("w") as output:
        process = subprocess.Popen(
            [*wrapper, "ansible-playbook", "playbook.yml", *args],
            env=ansible.env,
            cwd=ansible.cwd,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=heed_signals,
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def press_ctrl_c(process):
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(60) != 0


def files_holding(secret, directory):
    return [path for path in directory.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()]


def command_lines():
    return subprocess.run(["ps", "-A", "-ww", "-o", "args"], capture_output=True, text=True, check=True).stdout
