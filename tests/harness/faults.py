"""What real AWS does now and then, as a hook for the proxy."""

import random
from collections import Counter

from tests.harness.proxy import Call, Drop, Reply

KINDS = ("throttled", "server error", "server error after the work", "reset", "lost reply", "cut off", "ended early")


class Faults:
    """Spoils a share of all calls, in the same way for the same seed and calls, however they interleave."""

    def __init__(self, seed: int, share: float = 0.3) -> None:
        self.seed = seed
        self.share = share
        self.seen: Counter[str] = Counter()
        self.dealt: Counter[str] = Counter()

    def __call__(self, call: Call) -> Reply | None:
        self.seen[call.action] += 1
        dice = random.Random(f"{self.seed} {call.action} {self.seen[call.action]}")
        if dice.random() >= self.share:
            return None
        kind = dice.choice(KINDS)
        self.dealt[kind] += 1
        if kind == "throttled":
            return throttle(call)
        if kind == "server error":
            return call.error("ServiceUnavailable", "Please try again", 503)
        if kind == "reset":
            raise Drop
        reply = call.forward()
        if kind == "lost reply":
            raise Drop
        if kind == "server error after the work":
            return Reply(502, b"<html>Bad Gateway</html>")
        cut = dice.randrange(len(reply.body))
        if kind == "cut off":
            return Reply(reply.status, reply.body, reply.headers, cut_after=cut)
        return Reply(reply.status, reply.body[:cut], reply.headers)


def throttle(call: Call) -> Reply:
    if call.service == "ec2":
        return call.error("RequestLimitExceeded", "Request limit exceeded.", 503)
    return call.error("Throttling", "Rate exceeded")
