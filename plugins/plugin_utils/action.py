"""The action plugin behind every module: it gets the task's options to the binary and nothing more.

It changes what ActionBase._execute_module delivers, and leaves become, async and the handling of
results to that method, which differs between Ansible releases.
"""

from __future__ import annotations

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

from ansible import constants
from ansible.errors import AnsibleError
from ansible.executor import module_common
from ansible.plugins.action import ActionBase

from . import catalog, early_start, executables, inventory, process, progress, stopping
from .defaults import missed_group_defaults
from .launcher import NEEDS, SHEBANG, Launcher

if TYPE_CHECKING:  # Ansible 2.9 is often on a Python too old to evaluate this
    Values = dict[str, Any]


class _Interrupted(BaseException):
    """Breaks out of a connection's wait. Connections catch, and may retry after, an ordinary exception."""


def _interrupt() -> None:
    raise _Interrupted


def _see_through(stop: Callable[[], Values], signals: list[int]) -> None:
    """Run the script that stops a module, and run it again if a further signal has killed it.

    If the host cannot be reached, the module's own script notices that Ansible has gone.
    """
    while True:
        signals_before = len(signals)
        with suppress(Exception, _Interrupted):
            if not stop().get("failed"):
                return
        if len(signals) == signals_before:
            return


def _for_async_wrapper(environment: dict[str, str]) -> dict[str, str]:
    """Return the one variable that Ansible's own async modules need, which says where jobs are kept."""
    return {name: value for name, value in environment.items() if name == "ANSIBLE_ASYNC_DIR"}


@contextmanager
def _one_fork_at_a_time(host: object) -> Iterator[None]:
    """Many forks may delegate to one host, and each would send it the executable."""
    name = hashlib.sha256(str(host).encode()).hexdigest()
    with open(os.path.join(constants.DEFAULT_LOCAL_TMP, f"sending-{name}"), "w", encoding="utf-8") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        yield


class BinaryAction(ActionBase):
    """A subclass in plugins/action says what module it runs."""

    _module: catalog.Module

    # What _execute_module is delivering: the binary to start here, or else a script made from the options.
    _in_place = ""
    _arguments = ""
    _host_label = ""
    _make_script: Callable[[str], bytes]

    def run(self, tmp: None = None, task_vars: Values | None = None) -> Values:
        self._supports_async = True
        super().run(tmp, task_vars)
        task_vars = task_vars or {}
        self._host_label = progress.host_label(task_vars)
        options = dict(self._task.args)
        if not self._module.offline:
            options.update(missed_group_defaults(self._module, self._task, self._templar, task_vars))
        if self._module.name == inventory.PROGRAM:
            inventory.reserve_group_names(options, task_vars.get("groups", ()))
        if self._task.check_mode:
            if hasattr(self._task, "has_run"):  # `until` runs the same task again
                options["_ansible_retried"] = True
            self._task.has_run = True

        local_binary = ""
        if self._connection.transport == "local":
            local_binary = executables.require()
            if not self._connection.become and not self._task.async_val:
                self._in_place = local_binary
                return dict(self._execute_module(module_args=options, task_vars=task_vars))
        result = self._run_on_target(options, task_vars, local_binary)
        if self._task.check_mode and result.get("changed"):
            self._display.warning(
                "Check mode does not carry changes between tasks that use become or run on another host, so this "
                "preview can miss changes. Give AWS tasks `become: false` and `delegate_to: localhost`."
            )
        return result

    def _run_on_target(self, options: Values, task_vars: Values, local_binary: str) -> Values:
        if getattr(self._connection._shell, "_IS_WINDOWS", False):
            raise AnsibleError(f"{self._task.action} has no Windows binary. Give the task `delegate_to: localhost`.")
        launcher = Launcher(self._module.name, self.get_shell_option("remote_tmp", "~/.ansible/tmp"), local_binary)
        detached = bool(self._task.async_val)
        environment = self._withdraw_environment() if detached else self._task_environment()

        def deliver(make_script: Callable[[str], bytes], sent: Values, wrap_async: bool = False) -> Values:
            self._make_script = make_script
            result = self._execute_module(module_args=dict(sent), task_vars=task_vars, wrap_async=wrap_async)
            if not wrap_async:
                self._remove_tmp_path(self._connection._shell.tmpdir)
            return dict(result)

        def run_module() -> Values:
            if detached:
                return deliver(lambda arguments: launcher.run(arguments, environment, detached), options, True)
            with stopping.deferred(self._module.name, _interrupt) as signals, ExitStack() as stack:
                if local_binary:
                    relay = progress.Relay(self._host_label, signals)
                    environment.update(stack.enter_context(progress.through_file(relay)))
                try:
                    stopping.watch_main_process()
                    return deliver(lambda arguments: launcher.run(arguments, environment, detached), options)
                except Exception:
                    raise
                except BaseException:  # a signal, or the task's `timeout` keyword
                    _see_through(lambda: deliver(lambda _: launcher.stop(), {}), signals)
                    raise

        # Once the host has the binary one script does it all. An async job cannot ask for it, so look first.
        result = deliver(lambda _: launcher.locate(), {}) if detached else run_module()
        if NEEDS in result:
            with _one_fork_at_a_time(self._task.delegate_to or task_vars.get("inventory_hostname")):
                result = deliver(lambda _: launcher.locate(), {})  # another fork may have sent it meanwhile
                if NEEDS in result:
                    staged = self._stage(executables.require(result[NEEDS]))
                    result = deliver(lambda _: launcher.install(staged), {})
        elif not detached:
            return result
        return result if result.get("failed") else run_module()

    def _stage(self, binary: str) -> str:
        directory = self._make_tmp_path()
        staged = self._connection._shell.join_path(directory, executables.COMMAND)
        self._transfer_file(binary, staged)
        self._fixup_perms2([directory, staged], self._get_remote_user())
        return str(staged)

    def _task_environment(self) -> dict[str, str]:
        environment: Values = {}
        super()._compute_environment_string(environment)
        return {str(name): str(value) for name, value in environment.items()}

    def _withdraw_environment(self) -> dict[str, str]:
        """Return the task's environment, and take it out of the task.

        Ansible polls an async job with a command line that spells out the task's environment.
        """
        if not hasattr(self._task, "whole_environment"):  # `until` runs the same task again
            self._task.whole_environment = self._task_environment()
            self._task.environment = [_for_async_wrapper(self._task.whole_environment)]
        return dict(self._task.whole_environment)

    def _compute_environment_string(self, raw_environment_out: Values | None = None) -> str:
        """Keep `environment:`, which often holds credentials, off the command line."""
        if not self._task.async_val:
            return ""
        return str(self._connection._shell.env_prefix(**_for_async_wrapper(self._task_environment())))

    def _is_pipelining_enabled(self, module_style: str, wrap_async: bool = False) -> bool:
        return bool(self._in_place or super()._is_pipelining_enabled(module_style, wrap_async))

    def _configure_module(self, module_name: str, module_args: Values, task_vars: Values | None = None) -> Any:
        if module_name != self._task.action:  # Ansible's async wrapper
            return super()._configure_module(module_name=module_name, module_args=module_args, task_vars=task_vars)
        self._arguments = process.encode_arguments(module_args)
        script = b"" if self._in_place else self._make_script(self._arguments)
        path = self._in_place or f"{catalog.ROOT}/plugins/modules/{self._module.name}.py"
        if not hasattr(module_common, "_BuiltModule"):  # before ansible-core 2.19
            return "new", SHEBANG, script, path
        built = module_common._BuiltModule(
            b_module_data=script, module_style="new", shebang=SHEBANG, serialization_profile="legacy"
        )
        return built, path

    def _low_level_execute_command(self, cmd: str, *args: Any, **kwargs: Any) -> Any:
        if self._in_place:
            environment, cwd = self._task_environment(), self._loader.get_basedir()
            label, overlap = self._host_label, early_start.overlap
            return process.run(self._in_place, self._module.name, self._arguments, environment, cwd, label, overlap)
        return super()._low_level_execute_command(cmd, *args, **kwargs)
