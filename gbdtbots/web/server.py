"""The application: its page, its routes, and what it refuses."""

import ipaddress
import socket
from pathlib import Path
from typing import Any

import psutil
import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from gbdtbots.errors import GbdtbotsError, UsageError
from gbdtbots.web.catalog import Catalog
from gbdtbots.web.routes import MAX_BODY_BYTES, internal_routes

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",  # or an upgrade would meet the old page
}
MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml",
}
"""Python would ask Windows's registry, which may call a script plain text, and browsers then refuse it."""


class Page(StaticFiles):
    def file_response(self, full_path: Any, *arguments: Any, **keywords: Any) -> Response:
        response = super().file_response(full_path, *arguments, **keywords)
        response.headers.update(PAGE_HEADERS)
        if media_type := MEDIA_TYPES.get(Path(full_path).suffix):
            response.headers["Content-Type"] = media_type
        return response


def create_app(catalog: Catalog, host: str = "127.0.0.1", threads: int = 1) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=MAX_BODY_BYTES)
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=own_names(host), www_redirect=False)

    @app.exception_handler(GbdtbotsError)
    def refuse(request: Request, error: GbdtbotsError) -> Response:
        return JSONResponse({"detail": str(error)}, 400 if isinstance(error, UsageError) else 500)

    @app.exception_handler(RequestValidationError)
    def refuse_malformed(request: Request, error: RequestValidationError) -> Response:
        faults = (f"{str(fault['loc'][-1])[:40]}: {fault['msg']}." for fault in error.errors()[:3])
        return JSONResponse({"detail": " ".join(faults)}, 422)

    app.include_router(internal_routes(catalog, threads))
    app.mount("/", Page(directory=Path(__file__).with_name("static"), html=True))
    return app


def url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def is_wildcard(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_unspecified
    except ValueError:
        return False


def own_names(host: str) -> list[str]:
    """What a Host header may say. Any other name is another site's, pointed at this machine."""
    if not is_wildcard(host):
        return [*LOOPBACK, url_host(host)]
    addresses = [
        url_host(entry.address.partition("%")[0])
        for entries in psutil.net_if_addrs().values()
        for entry in entries
        if entry.family in (socket.AF_INET, socket.AF_INET6)
    ]
    return [*LOOPBACK, *addresses, socket.gethostname(), f"{socket.gethostname()}.local"]


def listen(host: str, port: int) -> socket.socket:
    if not host:
        raise UsageError("--host is empty. Give an address, such as 127.0.0.1.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise GbdtbotsError(
            f"Cannot listen on {url_host(host)}:{port}: {cause}. Choose another --port or --host."
        ) from None


def http_server(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off", ws="none"))
