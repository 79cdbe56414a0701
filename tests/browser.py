"""The explorer as a user meets it: the command in one process, and Chromium in another."""

import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
# Every view has been drawn.
DRAWN = "window.Bokeh?.documents[0]?.is_idle"


@contextmanager
def exploring(*arguments):
    """The address of a running `vehsim explore`."""
    with subprocess.Popen(
        [sys.executable, "-m", "vehsim", "explore", *map(str, arguments), "--no-browser"],
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            yield server.stdout.readline().split()[2]
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


def visit(page, address):
    page.set_viewport_size({"width": 1360, "height": 920})
    page.goto(address)
    page.wait_for_function(DRAWN, timeout=60_000)
    return page


def handle_of(page, key):
    return page.locator(f'[data-slider="{key}"] .noUi-handle')


def type_value(page, key, value):
    box = page.locator(f'[data-box="{key}"] input')
    box.fill(str(value))
    box.press("Enter")
