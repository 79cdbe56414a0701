"""The folder beside a sweep's output that holds its unfinished work, and who may use it."""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import locket

from ...errors import InputError

# A sweep keeps its shards, its plan and, while separate jobs may be queued, its claim.
_OURS = re.compile(
    r"(?P<fingerprint>[0-9a-f]{12})-(?P<part>\d+|plan|claim)(\.h5)?"
    r"|\.\w+\.partial|vehsim-[%Aa\d-]+\.log"
)

File = re.Match[str]


class Folder:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.path = output.resolve().with_name(f"{output.resolve().name}.shards")

    def files(self) -> list[File]:
        """Those that vehsim wrote."""
        names = [path.name for path in self.path.iterdir()] if self.path.is_dir() else []
        return [file for file in map(_OURS.fullmatch, names) if file]

    def remove(self, is_needless: Callable[[File], bool]) -> None:
        for file in filter(is_needless, self.files()):
            (self.path / file[0]).unlink(missing_ok=True)

    def refuse_all_but(self, fingerprint: str) -> None:
        """A plan alone is no obstacle: its sweep ended before it had done anything."""
        others = (file for file in self.files() if file["fingerprint"] not in (None, fingerprint))
        if any(file["part"] != "plan" for file in others):
            raise InputError(
                f"{self.path} holds a sweep of another config, input file or version, begun or "
                "queued. Finish it (`vehsim merge` says how), choose another output, or discard "
                "it: --force."
            )

    def keep_only(self, fingerprint: str, force: bool) -> None:
        if not force:
            self.refuse_all_but(fingerprint)
        self.remove(lambda file: file["fingerprint"] not in (None, fingerprint))

    @contextmanager
    def locked(self, patience: float = 0) -> Iterator[None]:
        """Make the folder, and keep other commands out. The lock ends with its process."""
        self.path.mkdir(exist_ok=True)
        lock = self.path / "lock"
        with ExitStack() as held:
            try:
                # Some network disks have no locks. There, shards and claims alone keep others out.
                with suppress(OSError):
                    held.enter_context(locket.lock_file(lock, timeout=patience))
            except locket.LockError:
                raise InputError(
                    f"another sweep is writing {self.output} now. Wait for it, or choose another "
                    "output."
                ) from None
            try:
                yield
            finally:
                # Windows removes no file that is open.
                held.close()
                with suppress(OSError):
                    if not self.files():
                        lock.unlink(missing_ok=True)
                        self.path.rmdir()
