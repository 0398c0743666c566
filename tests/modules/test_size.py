"""A remote host is sent each binary, and one reflected method would link a whole API client into it."""

from tests.harness import BIN, ROOT


def test_every_binary_is_under_16_mb():
    names = ["ansible-go-aws", *(path.parent.name for path in ROOT.glob("modules/*/module.go"))]
    sizes = {name: (BIN / name).stat().st_size for name in names}
    assert len(sizes) > 1
    assert {name: size for name, size in sizes.items() if size >= 16_000_000} == {}
