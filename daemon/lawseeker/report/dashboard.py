"""The dashboard's web server: on loopback alone, with every page under a secret path, and nothing but GET."""

import secrets
import socket
from collections.abc import Awaitable, Callable

import msgspec
import numpy as np
import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from lawseeker.formula.parser import parse
from lawseeker.report.live import Live, Place
from lawseeker.report.pages import compile_templates, render
from lawseeker_client import Client, LawseekerError
from lawseeker_client.errors import Unreachable

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_NO_TOKEN = "Open the whole address that `lawseeker dashboard` printed. It has a token, which is new at each start."


class Dashboard:
    """Listens at `url` from the moment that it is made. Port 0 is any free one."""

    def __init__(self, client: Client, port: int) -> None:
        token = secrets.token_urlsafe(24)
        self._listener = socket.create_server((_LOOPBACK, port))
        self.url = f"http://{_LOOPBACK}:{self._listener.getsockname()[1]}/{token}/"
        self._config = uvicorn.Config(_application(client, token), log_level="warning", ws="none", lifespan="off")
        self._config.load()
        _warm_up()

    def run(self) -> None:
        """Serves until it is interrupted."""
        uvicorn.Server(self._config).run([self._listener])


def _application(client: Client, token: str) -> Starlette:
    live = Live(client)

    def shell(request: Request) -> Response:
        return HTMLResponse(render("dashboard.html", study=request.query_params.get("study")))

    def view(request: Request) -> Response:
        now = live.view(msgspec.convert(dict(request.query_params), Place, strict=False))
        if now.version == request.headers.get("X-Version"):
            return Response(status_code=204)
        return HTMLResponse(now.draw(), headers={"X-Version": now.version})

    def report(request: Request) -> Response:
        html = live.report(request.query_params.get("study", ""))
        return HTMLResponse(html, headers={"Content-Disposition": "attachment"})

    def explain(request: Request, error: Exception) -> Response:
        is_silent = isinstance(error, Unreachable)
        html = render("problem.html", error=error, is_silent=is_silent, address=client.address)
        return HTMLResponse(html, 503 if is_silent else 400)

    async def guard(request: Request, respond: Callable[[Request], Awaitable[Response]]) -> Response:
        given = request.scope["path"].removeprefix("/").partition("/")[0]
        is_admitted = secrets.compare_digest(given.encode(), token.encode())
        response = await respond(request) if is_admitted else PlainTextResponse(_NO_TOKEN, 403)
        response.headers.update(_HEADERS)
        return response

    files = Mount("/static", StaticFiles(packages=[("lawseeker.report", "static")]))
    return Starlette(
        routes=[Mount(f"/{token}", routes=[Route("/", shell), Route("/view", view), Route("/report", report), files])],
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"]),  # against DNS rebinding
            Middleware(BaseHTTPMiddleware, dispatch=guard),
        ],
        exception_handlers={LawseekerError: explain, msgspec.ValidationError: explain},
    )


def _warm_up() -> None:
    """So that the first page does not wait for templates and kernels."""
    compile_templates()
    formula = parse("c * x", ["x"], free_constants=True)
    formula.evaluate(np.ones((1, 1)))
    formula.gradient(np.ones((1, 1)))
