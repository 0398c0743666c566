"""Runs the rows. A whole run rewrites the figures in docs/performance.md, and its chart."""

import argparse
import json
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial

from tests.bench import page, playbooks
from tests.bench.areas import all_rows
from tests.bench.bench import Bench, started
from tests.bench.cases import Row
from tests.bench.timing import Figure
from tests.harness import ROOT

SAMPLES = ROOT / "build/bench.json"


def processes(name: str, row: Row, bench: Bench) -> Iterator[Figure]:
    with bench.recorder.on_the_fake(ROOT / "build/fakeaws") if row.needs_fake else nullcontext():
        yield from bench.processes(name, row.scenario)


ROWS: dict[str, Callable[[Bench], Iterator[Figure]]] = {
    "task": playbooks.local_tasks,
    "ssh": playbooks.remote_tasks,
    "inventory": playbooks.inventory,
    "lifecycle": playbooks.lifecycle,
    **{name: partial(processes, name, row) for name, row in all_rows().items()},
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
