"""The explorer's server. It answers its own page, at a secret address on this machine."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Any

from bokeh.resources import Resources
from bokeh.server.server import BaseServer
from bokeh.server.tornado import BokehTornado
from tornado.httpserver import HTTPServer
from tornado.httputil import HTTPServerRequest
from tornado.ioloop import IOLoop
from tornado.netutil import bind_sockets
from tornado.web import ErrorHandler, HTTPError, RequestHandler

from ..errors import InputError
from .car import Car
from .page import DOWNLOAD, Page

LOOPBACK = "127.0.0.1"
# bokeh's other paths serve files, or put the page into other sites.
_PATHS = ("", "ws", DOWNLOAD)


class _Download(RequestHandler):
    def initialize(self, car: Car) -> None:
        self.car = car

    def get(self) -> None:
        keys = self.request.query_arguments.keys()
        if not keys <= {slider.key for slider in self.car.sliders}:
            raise HTTPError(400, reason="Only keys with a slider can change")
        try:
            text = self.car.yaml({key: float(self.get_query_argument(key)) for key in keys})
        except ValueError:
            raise HTTPError(400, reason="These values are refused") from None
        self.set_header("Content-Type", "application/yaml; charset=utf-8")
        self.set_header("Content-Disposition", 'attachment; filename="explored.yaml"')
        self.write(text)


class _Application(BokehTornado):
    def __init__(self, car: Car, port: int) -> None:
        # A browser leaves the default port out.
        self._hosts = [f"{name}:{port}".removesuffix(":80") for name in (LOOPBACK, "localhost")]

        def open_page(document: Any) -> None:
            Page(car, document)

        super().__init__(
            open_page,
            extra_websocket_origins=[f"{name}:{port}" for name in (LOOPBACK, "localhost")],
            # Other users of the machine can reach loopback too.
            prefix=secrets.token_hex(16),
            extra_patterns=[(f"/{DOWNLOAD}", _Download, {"car": car})],
            include_headers=[],
            include_cookies=[],
        )

    def resources(self, absolute_url: Any = None) -> Resources:
        return Resources(mode="inline", components=["bokeh", "bokeh-widgets"], log_level="warn")

    def _is_own(self, request: HTTPServerRequest) -> bool:
        """Another site can point its name at loopback, or have a browser send it requests."""
        host, headers = request.headers.get("Host", "").lower(), request.headers
        return (
            host in self._hosts
            and headers.get("Origin", f"http://{host}") == f"http://{host}"
            and headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        )

    def find_handler(self, request: HTTPServerRequest, **options: Any) -> Any:
        folder, _, name = request.path.rpartition("/")
        is_known = secrets.compare_digest(folder.encode(), self.prefix.encode()) and name in _PATHS
        if self._is_own(request) and is_known:
            return super().find_handler(request, **options)
        status = 404 if self._is_own(request) else 403
        return self.get_handler_delegate(request, ErrorHandler, {"status_code": status})


def start(car: Car, port: int) -> BaseServer:
    """Listen, within a running event loop. Port 0 is any free one."""
    try:
        sockets = bind_sockets(port, LOOPBACK)
    except OSError as error:
        raise InputError(f"cannot use port {port}: {error.strerror}. Choose another.") from None
    application = _Application(car, sockets[0].getsockname()[1])
    http = HTTPServer(application)
    http.add_sockets(sockets)
    server = BaseServer(IOLoop.current(), application, http)
    server.start()
    return server


async def serve(car: Car, port: int, on_ready: Callable[[str], None]) -> None:
    """Runs until it is cancelled."""
    server = start(car, port)
    on_ready(f"http://{server.address}:{server.port}{server.prefix}/")
    await asyncio.Event().wait()
