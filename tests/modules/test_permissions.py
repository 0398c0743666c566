"""Users write IAM policies from each module's list of permissions, so the list must hold every call that it can make.

The linker keeps an SDK operation only if the module's code can reach it, and even a stripped binary names its
functions. So this finds a call on a path that no test takes.
"""

import re

import pytest

from tests.harness import BIN
from tests.harness.declarations import DECLARED, MODULES

# An operation's own method may be inlined. This helper of it is passed as a value, and so never is.
OPERATION = re.compile(rb"aws-sdk-go-v2/service/(\w+)\.\(\*Client\)\.addOperation(\w+)Middlewares")

# The calls by which the SDK gets credentials. They are in every binary, and no part of the caller's policy.
CREDENTIAL_CALLS = {
    "signin:CreateOAuth2Token",
    "sso:GetRoleCredentials",
    "ssooidc:CreateToken",
    "sts:AssumeRole",
    "sts:AssumeRoleWithWebIdentity",
}

# ec2_cluster holds all of iam_policy, and runs it only for roles.
NEVER_CALLED = {
    "ec2_cluster": {
        f"iam:{action}"
        for kind in ("User", "Group")
        for action in (f"List{kind}Policies", f"Get{kind}Policy", f"Put{kind}Policy", f"Delete{kind}Policy")
    }
}


def linked_actions(module):
    """The IAM actions of the operations in a binary. Both versions of load balancing have one prefix."""
    found = OPERATION.findall((BIN / module).read_bytes())
    return {f"{service.decode().removesuffix('v2')}:{operation.decode()}" for service, operation in found}


@pytest.mark.parametrize("module", MODULES)
def test_permissions_hold_every_call(module):
    permissions = set(DECLARED[module].permissions)
    calls = linked_actions(module) - CREDENTIAL_CALLS - NEVER_CALLED.get(module, set())
    assert calls or not permissions, "no operation was found: the SDK may have renamed its functions"
    assert sorted(calls - permissions) == []
