"""The server: on loopback alone, for requests that name this machine, with no log of what is asked."""

import logging
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Route

from gnnrr.readers.errors import UserError
from gnnrr.store.database import open_to_read
from gnnrr.web import views

logger = logging.getLogger(__name__)

_HOST = "127.0.0.1"
_PORTS = range(7870, 7900)


def make_app(store: Path) -> Starlette:
    """A page on another site can make its own name lead here, so any other `Host` is refused."""
    routes = [
        Route("/", views.search),
        Route("/judgment/{key:int}", views.judgment),
        Route("/case", views.case),
        Route("/note.docx", views.note),
        Route("/history.docx", views.history),
    ]
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[_HOST, "localhost"], www_redirect=False)
    app = Starlette(
        routes=routes, middleware=[hosts], exception_handlers={UserError: views.problem, 404: views.problem}
    )
    app.state.store = store
    return app


def _listening(port: int | None) -> socket.socket:
    for each in [port] if port else _PORTS:
        with suppress(OSError):
            return socket.create_server((_HOST, each))
    raise UserError(f"port {port or _PORTS[0]} is in use, or not allowed; give another with --port")


def serve(store: Path, port: int | None) -> None:
    """Answer until Ctrl-C."""
    open_to_read(store, read_only=True).close()
    with _listening(port) as listening:
        logger.info("open http://%s:%d/ in a browser; Ctrl-C stops it", *listening.getsockname())
        config = uvicorn.Config(make_app(store), log_level="warning", access_log=False, timeout_graceful_shutdown=2)
        uvicorn.Server(config).run([listening])
