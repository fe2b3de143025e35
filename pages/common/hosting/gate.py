"""The checks that every request passes before Streamlit sees it."""

import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import get_option
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from pages.common.hosting import mode, private_files, sign_in

_NOT_FOUND = 404, "Not found."
# Streamlit's other routes, such as its metrics and its agent API, reach into sessions with no
# sign-in. Naming the open ones keeps any that a later release adds closed.
_OPEN_ROUTES = ("health", "host-config", "stream", "bidi-components", "upload_file")


@dataclass(frozen=True)
class Gate:
    """ASGI middleware that refuses what this server's mode rules out, and forbids caching."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _add_headers(request, MutableHeaders(scope=message))
            await send(message)

        private_files.connected_browser.set(request.cookies.get(private_files.COOKIE, ""))
        answer = self.app
        if refusal := _stranger(request) or _closed_route(request):
            status, reason = refusal
            is_page = scope["type"] == "http"
            answer = PlainTextResponse(reason, status) if is_page else WebSocketClose(1008)
        return await answer(scope, receive, send_with_headers)


def _route(request: HTTPConnection) -> list[str]:
    """The parts of the path, after any prefix that the dashboard is served under."""
    path = request.scope["path"].removeprefix(request.scope.get("root_path", ""))
    parts = [part for part in path.split("/") if part]
    prefix = [part for part in get_option("server.baseUrlPath").split("/") if part]
    return parts[len(prefix) :] if parts[: len(prefix)] == prefix else parts


def _stranger(request: HTTPConnection) -> tuple[int, str] | None:
    """Why the request comes from somewhere that it should not."""
    host, origin = request.headers.get("host"), request.headers.get("origin")
    # A proxy, or another ASGI server, can expose a dashboard whose settings say loopback. Not
    # every proxy says whom it speaks for, so the name that the browser used counts too.
    ends = request.client and request.client.host, mode.host_name(host or "")
    if not (mode.current().shared or all(map(mode.is_loopback, ends))):
        return 403, "This dashboard is for its own computer. Sharing it needs --demo or sign-in."
    # Load balancers ask for the health of a bare address.
    if not is_host_allowed(host) and _route(request) != ["_stcore", "health"]:
        return 403, "The dashboard is not served under this name. Start it with --name NAME."
    # Given another origin, Streamlit would ask an outside host for this one's public address.
    if request.scope["type"] == "websocket" and origin and urlsplit(origin).netloc != host:
        return 403, "Another site cannot use this dashboard."
    return None


def _closed_route(request: HTTPConnection) -> tuple[int, str] | None:
    """Why this browser may not have what it asks for."""
    serving = mode.current()
    match _route(request):
        case ["media", *name]:
            browser = private_files.connected_browser.get()
            return None if private_files.belongs_to(browser, "/".join(name)) else _NOT_FOUND
        case ["_stcore", "upload_file", *_] if serving.demo:
            return 403, "The demo takes no files."
        case ["_stcore", "upload_file", session, *_] if serving.allowed:
            return None if sign_in.is_admitted(session) else (403, "Sign in first.")
        case ["_stcore", route, *_] if route not in _OPEN_ROUTES:
            return _NOT_FOUND
    return None


def _add_headers(request: HTTPConnection, headers: MutableHeaders) -> None:
    if _route(request)[:1] == ["static"]:  # Streamlit's own scripts and fonts
        return
    headers["Cache-Control"] = "no-store"
    headers["Referrer-Policy"] = "same-origin"
    headers["X-Content-Type-Options"] = "nosniff"
    headers["X-Frame-Options"] = "SAMEORIGIN"
    is_page = headers.get("content-type", "").startswith("text/html")
    if is_page and private_files.COOKIE not in request.cookies:
        cookie = f"{private_files.COOKIE}={secrets.token_hex(16)}; Path=/; HttpOnly; SameSite=Lax"
        headers.append("Set-Cookie", cookie)
    # Behind a proxy that ends TLS, Streamlit does not know to keep its cookies off plain HTTP.
    if mode.current().redirect_uri.startswith("https:"):
        cookies = headers.getlist("set-cookie")
        del headers["set-cookie"]
        for cookie in cookies:
            headers.append("Set-Cookie", f"{cookie}; Secure")
