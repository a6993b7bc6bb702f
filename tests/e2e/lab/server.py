"""A loopback HTTP server around a function from request to response."""

import json
import ssl
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass(frozen=True)
class Request:
    method: str
    target: str
    headers: Message
    body: str


@dataclass(frozen=True)
class Response:
    body: str | dict[str, Any]  # a dict is sent as JSON
    status: HTTPStatus = HTTPStatus.OK
    headers: Mapping[str, str] = field(default_factory=dict)


App = Callable[[Request], Response]


@contextmanager
def serve(app: App, tls: ssl.SSLContext | None = None, port: int = 0) -> Iterator[str]:
    """Serve on this port, by default a free one, and yield the URL."""
    with _Server(app, port) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # providers send bursts of requests, and each needs a token review

    def __init__(self, app: App, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.app = app


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def _answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        response = self.server.app(Request(self.command, self.path, self.headers, body))
        if isinstance(response.body, str):
            content_type, payload = "text/plain", response.body.encode()
        else:
            content_type, payload = "application/json", json.dumps(response.body).encode()
        self.send_response(response.status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(payload), **response.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)

    do_CONNECT = do_DELETE = do_GET = do_POST = do_PUT = _answer

    def log_message(self, format: str, *args: Any) -> None:
        pass
