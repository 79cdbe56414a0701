"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

SECONDS_BETWEEN_LINES = 10


@contextmanager
def progress_bar(total: int, unit: str, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with each amount of work finished."""
    console, started, earlier = Console(stderr=True), time.monotonic(), done
    live, last_line = console.is_terminal or console.is_jupyter, started
    columns = BarColumn(), TextColumn("{task.description}")
    bar = Progress(
        *columns, console=console, transient=True, disable=not live, redirect_stdout=False
    )
    task = bar.add_task(f"{done:,} of {total:,} {unit}", total=total, completed=done)

    def advance(amount: int) -> None:
        nonlocal done, last_line
        done, now = done + amount, time.monotonic()
        rate = (done - earlier) / max(now - started, 1e-9)
        left = timedelta(seconds=round(max(total - done, 0) / max(rate, 1e-3)))
        pace = f"{rate:,.0f}" if rate >= 10 else f"{rate:.2g}"
        text = f"{done:,} of {total:,} {unit}, {pace} a second, {left} left"
        bar.update(task, completed=done, description=text)
        if not live and now - last_line > SECONDS_BETWEEN_LINES:
            last_line = now
            print(text, file=sys.stderr, flush=True)

    if live:
        bar.start()
    try:
        yield advance
    finally:
        if live:
            bar.stop()
