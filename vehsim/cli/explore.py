"""explore."""

import signal
from contextlib import suppress
from typing import Annotated

from typer import Option

from .arguments import ConfigFile, Overrides, config_from, ranges_from


def explore(
    config: ConfigFile,
    overrides: Overrides = None,
    vary: Annotated[
        list[str] | None,
        Option(metavar="KEY=LOW:HIGH", help="A slider; by default, the keys that matter here."),
    ] = None,
    port: Annotated[int, Option(min=0, max=65535, help="By default any that is free.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in a browser.")] = True,
) -> None:
    """Drag sliders on a local web page, and watch the curves follow."""
    from ..results.frames import optional

    optional("bokeh", "explore")
    import asyncio
    import webbrowser
    from threading import Thread

    from ..explorer.car import Car
    from ..explorer.server import serve
    from ..studies.ranges import read_ranges

    ranges = read_ranges(ranges_from(vary)) if vary else {}
    car = Car(config, config_from(config, overrides), ranges)

    def announce(address: str) -> None:
        print(f"Exploring at {address} until Ctrl-C.", flush=True)
        if browser:
            # Some browsers return only once they are closed.
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    # Here Ctrl-C is the way to finish, and interrupts nothing.
    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        asyncio.run(serve(car, port, announce))
