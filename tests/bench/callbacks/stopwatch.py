"""Notes when each task of a playbook starts, and its result. It writes them at the end, so as to slow no task."""

import json
import os
import time
from pathlib import Path
from typing import Any

from ansible.plugins.callback import CallbackBase


class CallbackModule(CallbackBase):
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "stopwatch"

    def __init__(self) -> None:
        super().__init__()
        self.moments: list[float] = []
        self.results: list[Any] = []

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        self.moments.append(time.perf_counter())

    def v2_runner_on_ok(self, result: Any) -> None:
        self.results.append(result.result)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        self.moments.append(time.perf_counter())
        noted = {"moments": self.moments, "results": self.results}
        Path(os.environ["BENCH_STOPWATCH"]).write_text(json.dumps(noted, default=str))
