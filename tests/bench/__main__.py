"""Runs the rows. A whole run rewrites the figures in docs/performance.md, and its chart."""

import argparse
import json
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict

from tests.bench import cases, page, playbooks
from tests.bench.bench import Bench, started
from tests.bench.timing import Figure
from tests.harness import ROOT

SAMPLES = ROOT / "build/bench.json"


def writes(bench: Bench) -> Iterator[Figure]:
    yield from bench.processes("writes", cases.writes)
    with bench.recorder.on_the_fake(ROOT / "build/fakeaws"):
        yield from bench.processes("writes", cases.refreshes)


ROWS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "task": playbooks.local_tasks,
    "ssh": playbooks.remote_tasks,
    "inventory": playbooks.inventory,
    "lifecycle": playbooks.lifecycle,
    "reads": lambda bench: bench.processes("reads", cases.reads),
    "writes": writes,
    "instances": lambda bench: bench.processes("instances", cases.instances(2000, 5)),
    "fleet": lambda bench: bench.processes("fleet", cases.instances(20000, 2, [0])),
    "groups": lambda bench: bench.processes("groups", cases.many_groups),
    "roles": lambda bench: bench.processes("roles", cases.many_roles),
    "vpcs": lambda bench: bench.processes("vpcs", cases.many_vpcs),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--lifecycle", default="", help="a playbook or shell command to time in place of ours")
    parser.add_argument("--python-env", default="", help="NAME=value settings for the Python side of that")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(sorted(unknown))}: choose from {', '.join(ROWS)}")
    rows = ROWS | {"lifecycle": lambda bench: playbooks.lifecycle(bench, options.lifecycle, options.python_env)}
    chosen = options.rows or (["lifecycle"] if options.lifecycle else [])

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    figures, began = [], time.monotonic()
    with started() as bench:
        for row in chosen or rows:
            for figure in rows[row](bench):
                figures.append(figure)
                print(f"[{time.monotonic() - began:3.0f} s] {page.line(figure)}", flush=True)
    SAMPLES.write_text(json.dumps([asdict(figure) for figure in figures]))
    if not chosen:
        print(page.rewrite(figures))


if __name__ == "__main__":
    main()
