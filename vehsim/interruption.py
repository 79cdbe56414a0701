"""Ctrl-C ends a command at once, and leaves no partial file.

KeyboardInterrupt cannot do that. Raised in a finaliser or in a callback of the compiler, it is
printed and dropped, and the command runs on.
"""

import os
import shutil
import signal
from contextlib import suppress
from pathlib import Path

INTERRUPTED = 130
_ERASE_PROGRESS_BAR_AND_SHOW_CURSOR = b"\r\x1b[2K\x1b[?25h"

partial_files: set[Path] = set()


def _leave(*_: object) -> None:
    """It takes no lock, since the code that it interrupts may hold any."""
    try:
        for path in list(partial_files):
            # Windows removes no file that is open.
            with suppress(OSError):
                (shutil.rmtree if path.is_dir() else os.unlink)(path)
        if os.isatty(2):
            os.write(2, _ERASE_PROGRESS_BAR_AND_SHOW_CURSOR)
        os.write(2, b"Interrupted. A sweep resumes from its finished shards.\n")
    finally:
        os._exit(INTERRUPTED)


def leave_on_ctrl_c() -> None:
    # A shell's background jobs are meant to ignore it.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, _leave)
    # joblib's helper then frees what the workers shared, and need not say so.
    os.environ["PYTHONWARNINGS"] = os.getenv("PYTHONWARNINGS", "") + ",ignore:resource_tracker"
