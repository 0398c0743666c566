"""Size budgets. Reflection on methods, as in text/template, would link every call of every API client."""

import gzip

from tests.harness import BIN, ROOT

MB = 1_000_000
EXECUTABLE = BIN / "ansible-go-aws"


def test_every_standalone_binary_is_under_20_mb():
    names = [path.parent.name for path in ROOT.glob("modules/*/module.go")]
    sizes = {name: (BIN / name).stat().st_size for name in names}
    assert len(sizes) > 1
    assert {name: size for name, size in sizes.items() if size >= 20 * MB} == {}


def test_the_executable_leaves_room_for_the_collection():
    """An installation is at most 30 MB, and the tarball with two platforms 20. tests/compat weighs the packages."""
    executable = EXECUTABLE.read_bytes()
    assert len(executable) <= 28.6 * MB  # the collection is 1.3 MB
    assert len(gzip.compress(executable, compresslevel=6)) <= 9.5 * MB


def test_the_executable_links_no_call_that_it_does_not_make():
    # A stripped executable still names its functions, for stack traces.
    executable = EXECUTABLE.read_bytes()
    linked = {
        name for name in (b"DescribeInstances", b"CreateTransitGateway") if b"ec2.(*Client)." + name in executable
    }
    assert linked == {b"DescribeInstances"}
    assert executable.count(b"text/template.(*Template).Execute") == 0
