"""Writes down each pause that a released module makes of its own accord, and leaves it out when asked to."""

import os
import sys
import time

_sleep = time.sleep


def _noted(seconds: float) -> None:
    caller = sys._getframe(1).f_code.co_filename
    if "ansible_collections" in caller or "botocore" in caller:
        with open(os.environ["BENCH_SLEEPS"], "a") as log:
            print(seconds, file=log)
        if os.environ.get("BENCH_SKIP_SLEEPS"):
            return
    _sleep(seconds)


if "BENCH_SLEEPS" in os.environ:
    time.sleep = _noted  # type: ignore[assignment]
