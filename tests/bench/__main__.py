"""Runs the rows. A whole run rewrites the figures in docs/performance.md, and its chart."""

import argparse
import json
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial

from tests.bench import check, inventory, lifecycle, page, playbooks, processes, targets
from tests.bench.areas import all_rows
from tests.bench.bench import Bench, started
from tests.bench.timing import Figure, Results
from tests.harness import ROOT

# Those of the last whole run, so that a part of it can be run again.
SAMPLES = ROOT / "build/bench.json"

Measure = Callable[[Bench], Iterator[Figure]]

ROWS: dict[str, Measure] = {
    "task": playbooks.local_tasks,
    "large-task": playbooks.large_tasks,
    "ssh": playbooks.remote_tasks,
    "adhoc": playbooks.ad_hoc,
    "command": processes.command,
    "inventory": inventory.inventory,
    "unswitched": playbooks.unswitched_tasks,
    "lifecycle": lifecycle.lifecycle,
    "check": check.check,
    **{name: partial(processes.modules, row) for name, row in all_rows().items()},
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help="make the fewest repetitions, and leave the page alone")
    mode.add_argument("--update", action="store_true", help="replace these rows of the last whole run, on the page too")
    parser.add_argument("--lifecycle", default="", help="a playbook or shell command to time in place of ours")
    parser.add_argument("--python-env", default="", help="NAME=value settings for the Python side of that")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"there is no row {', '.join(sorted(unknown))}: choose from {', '.join(ROWS)}")
    if options.update and (options.lifecycle or not SAMPLES.exists()):
        parser.error("only the rows of an earlier whole run can be updated")
    return options


def load() -> Results:
    stored = json.loads(SAMPLES.read_text())
    return {row: [Figure.from_dict(figure) for figure in figures] for row, figures in stored.items()}


def save(results: Results) -> None:
    SAMPLES.write_text(json.dumps({row: [asdict(figure) for figure in figures] for row, figures in results.items()}))


def measure(rows: dict[str, Measure], quick: bool) -> Iterator[tuple[str, list[Figure]]]:
    """Yields the figures of each row. One that fails is reported, and the others go on."""
    began = time.monotonic()
    with started(quick) as bench:
        for row, run in rows.items():
            figures = []
            try:
                for figure in run(bench):
                    figures.append(figure)
                    print(f"[{time.monotonic() - began:4.0f} s] {row}: {page.line(figure)}", flush=True)
            except Exception:
                print(f"The row {row} failed:\n{traceback.format_exc()}", flush=True)
            else:
                yield row, figures


def main() -> None:
    options = parse_options()
    rows = {name: ROWS[name] for name in options.rows or ROWS}
    if options.lifecycle:
        rows = {"lifecycle": lambda bench: lifecycle.lifecycle(bench, options.lifecycle, options.python_env)}
    publish = options.update or not (options.rows or options.lifecycle or options.quick)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results = load() if options.update else {}
    failed = list(rows)
    for row, figures in measure(rows, options.quick):
        failed.remove(row)
        results[row] = figures
        if publish:
            save(results)

    results = {row: results[row] for row in ROWS if row in results}
    print("", *targets.report(results), sep="\n")
    if publish:
        page.rewrite(results)
    if failed:
        again = f"make bench ROW='{' '.join(failed)}'" + (" UPDATE=1" if publish else "")
        sys.exit(f"Some rows failed, for the reasons above. To run only those again: {again}")


if __name__ == "__main__":
    main()
