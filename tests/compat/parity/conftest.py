"""A second account, for the released modules."""

from contextlib import ExitStack

import pytest

from tests.compat.parity.pair import RELEASED, Account, Pair
from tests.harness.aws import emulator, strict_autoscaling
from tests.harness.proxy import serve


@pytest.fixture(scope="session")
def second_moto(tmp_path_factory):
    assert (RELEASED / "python").exists(), "the released modules are missing: run make venv-full"
    with emulator(tmp_path_factory.mktemp("moto") / "moto.log") as running:
        yield running


@pytest.fixture
def pair(aws, proxy, second_moto, tmp_path, subtests):
    second_moto.reset()
    with serve(second_moto.url) as second_proxy:
        yield Pair(Account(second_moto, second_proxy), Account(aws, proxy), tmp_path, subtests)


@pytest.fixture
def boot():
    """How long an instance of the strict fake takes to boot."""
    return "100ms"


@pytest.fixture
def strict_pair(pair, fakeaws_binary, boot):
    """A pair whose Auto Scaling is our strict fake, for what moto lacks."""
    with ExitStack() as stack:
        for account in (pair.released, pair.ours):
            account.proxy.upstream = stack.enter_context(strict_autoscaling(fakeaws_binary, account.moto, boot))
        yield pair
