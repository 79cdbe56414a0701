"""A sweep as a Slurm job array, with its merge chained after it."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from ...errors import InputError
from . import sbatch
from .shards import Shards


class Jobs:
    """Both start in the present folder, so a relative path in an option means what it does here."""

    def __init__(self, shards: Shards, tasks: int, options: Sequence[str], force: bool) -> None:
        self._shards, self._output = shards, shards.output.resolve()
        self._tasks, self._force = min(tasks, shards.count), force
        self._options = [sbatch.users_option(option) for option in options]

    def _vehsim(self, *arguments: object) -> str:
        words = [sys.executable, "-m", "vehsim", *map(str, arguments), *["--force"] * self._force]
        return f"exec {shlex.join(words)}"

    def _script(self, own: list[str], command: str) -> str:
        return sbatch.script([*([option] for option in own), *self._options], command)

    def _array_script(self, logs: Path, source: Sequence[object], first: str = "") -> str:
        own = [
            "--job-name=vehsim",
            f"--array=0-{self._tasks - 1}",
            f"--output={sbatch.log_path(logs, 'vehsim-%A-%a.log')}",
        ]
        sweep = self._vehsim("sweep", *source, "-o", self._output)
        share = f'--shard "$SLURM_ARRAY_TASK_ID/{self._tasks}"'
        return self._script(own, f'{first}{sweep} {share} --workers "${{SLURM_CPUS_ON_NODE:-1}}"')

    def _merge_script(self) -> str:
        log = sbatch.log_path(self._output.parent, "vehsim-merge-%j.log")
        own = ["--job-name=vehsim-merge", f"--output={log}"]
        return self._script(own, self._vehsim("merge", self._output))

    def script_for(self, config: Path, overrides: Sequence[str]) -> str:
        """An array that reads the user's own config, and so needs nothing to be written first."""
        here = f"cd {shlex.quote(str(Path.cwd()))} || exit\n"
        return self._array_script(self._output.parent, [config.absolute(), *overrides], here)

    def _submit_array(self) -> str | None:
        shards = self._shards
        script = self._array_script(shards.folder.path, [shards.plan_file])
        shards.plan.warm()
        was_claimed = shards.claim_file.exists()
        shards.claim(self._force)
        try:
            return sbatch.submit(script)
        except InputError:
            if not was_claimed:
                shards.claim_file.unlink()
            raise

    def submit(self) -> tuple[str, str]:
        """The job numbers of the array and of its merge."""
        merge = ["vehsim", "merge", str(self._shards.output), *["--force"] * self._force]
        remedy = f"When it has ended, run:\n  {shlex.join(merge)}"
        if not (array := self._submit_array()):
            raise InputError(
                "sbatch gave no number for the job array, so no merge is chained to it. "
                f"`squeue --name vehsim` shows whether it is queued. {remedy}"
            )
        try:
            # With afterok, one failed task would leave the merge waiting for ever.
            joining = sbatch.submit(self._merge_script(), f"--dependency=afterany:{array}")
        except InputError as error:
            raise InputError(
                f"job array {array} is queued, but its merge is not: {error}\n"
                f"`scancel {array}` withdraws the array. {remedy}"
            ) from None
        return array, joining or "(number not given)"
