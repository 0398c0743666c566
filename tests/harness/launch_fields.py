"""AWS lists a launch configuration's unset fields as empty elements. moto leaves them out."""

import re

from tests.harness.proxy import Call, Reply

# As in the sample reply of DescribeLaunchConfigurations in the API reference.
ALWAYS_SENT = ("UserData", "KeyName", "KernelId", "RamdiskId", "ClassicLinkVPCSecurityGroups", "BlockDeviceMappings")


def send_empty_fields(call: Call) -> Reply | None:
    """A hook for accounts whose launch configurations all have the same fields."""
    if call.action != "DescribeLaunchConfigurations":
        return None
    reply = call.forward()
    missing = "".join(f"<{field}/>" for field in ALWAYS_SENT if f"<{field}".encode() not in reply.body)
    reply.body = re.sub(b"(?=<LaunchConfigurationName>)", missing.encode(), reply.body)
    return reply
