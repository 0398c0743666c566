"""Makes a large fleet out of one recorded instance or group, which moto would take many minutes to hold."""

import re
from collections.abc import Callable
from xml.etree import ElementTree

from tests.harness.proxy import Call, Hook, Reply

RESOURCE_ID = re.compile(r">(i|r|vol|eni|eni-attach)-[0-9a-f]+<")
ADDRESS = re.compile(r"\b(\d+)([.-])\d+\2\d+\2\d+\b")

# What the recorded group is called, and the value of its tag `cluster`.
GROUP, CLUSTER = "GROUPNAME", "CLUSTERNAME"


def split(reply: Reply, listing: str) -> tuple[str, str, str]:
    """Returns the text up to a list, its only item, and the text after it."""
    text = reply.body.decode()
    start, end = text.index(f"<{listing}>"), text.rindex(f"</{listing}>")
    item = text[start + len(listing) + 2 : end]
    ElementTree.fromstring(item)  # fails unless it is exactly one
    return text[:start], item, text[end + len(listing) + 3 :]


def copy(item: str, number: int, groups: int) -> str:
    """Gives a copy ids and addresses of its own, and a place in one of the groups, of which a cluster has two."""
    ids: dict[str, int] = {}
    item = RESOURCE_ID.sub(lambda found: f">{found[1]}-{number:015x}{ids.setdefault(found[0], len(ids)):02x}<", item)
    item = ADDRESS.sub(lambda found: found[2].join([found[1], "1", str(number >> 8), str(number & 255)]), item)
    return item.replace(GROUP, f"nodes{number % groups}").replace(CLUSTER, f"cluster{number % groups // 2}")


def paged(listing: str, token: str, items: Callable[[Call, str], list[str]], size: Callable[[Call], int]) -> Hook:
    def answer(call: Call) -> Reply:
        action, version = call.action, call.params["Version"]
        recorded = Call(call.upstream, call.path, call.headers.copy(), f"Action={action}&Version={version}".encode())
        recorded.headers["Content-Length"] = str(len(recorded.body))
        before, item, after = split(recorded.forward(), listing)
        found, start = items(call, item), int(call.params.get("NextToken", 0))
        end = start + size(call)
        more = f"<{token}>{end}</{token}>" if end < len(found) else ""
        return Reply(200, f"{before}<{listing}>{''.join(found[start:end])}</{listing}>{more}{after}".encode())

    return answer


def instances(count: int) -> Hook:
    """Lists that many instances, in four groups. As at AWS, all come at once unless the call sets a page size."""
    fleet: list[str] = []

    def items(_: Call, item: str) -> list[str]:
        fleet.extend(copy(item, number, 4) for number in range(len(fleet), count))
        return fleet

    answer = paged("reservationSet", "nextToken", items, lambda call: int(call.params.get("MaxResults", count)))
    return lambda call: answer(call) if call.action == "DescribeInstances" else None


def groups(count: int) -> Hook:
    """Lists that many groups, 50 to a page unless the call says otherwise, and filters them by one tag's value."""

    def items(call: Call, item: str) -> list[str]:
        value = call.params.get("Filters.member.1.Values.member.1")
        copies = (copy(item, number, count) for number in range(count))
        return [group for group in copies if value is None or f"<Value>{value}</Value>" in group]

    def answer(call: Call) -> Reply | None:
        if call.action == "DescribeAutoScalingGroups":
            return listing(call)
        call.body = re.sub(rb"AutoScalingGroupName=\w+", f"AutoScalingGroupName={GROUP}".encode(), call.body)
        call.headers["Content-Length"] = str(len(call.body))
        return None

    listing = paged("AutoScalingGroups", "NextToken", items, lambda call: int(call.params.get("MaxRecords", 50)))
    return answer
