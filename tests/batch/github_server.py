"""A GitHub Enterprise Server on loopback: the REST replies that GitHub documents, and real git over HTTPS."""

import json
import re
import ssl
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

TOKEN = "dummy-token-0123456789"
PASSWORD = "dummy/pass@word"

SECONDARY_LIMIT = {
    "message": "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
}
PRIMARY_LIMIT = {"message": "API rate limit exceeded for user ID 1."}


def invalid(**error):
    return {"message": "Validation Failed", "errors": [{"resource": "PullRequest", "code": "custom", **error}]}


def make_certificate(folder):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=loopback"
    files = ["-keyout", folder / "key.pem", "-out", folder / "certificate.pem"]
    subprocess.run(
        [*command.split(), "-addext", "subjectAltName=IP:127.0.0.1", *files], check=True, capture_output=True
    )
    return folder / "certificate.pem", folder / "key.pem"


class GitHubServer(ThreadingHTTPServer):
    def __init__(self, world, certificate, key):
        super().__init__(("127.0.0.1", 0), _Handler)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate, key)
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.world, self.host = world, f"127.0.0.1:{self.server_port}"
        self.remotes, self.pulls, self.requests = {}, [], []
        self.interruptions = {"GET": [], "POST": []}
        """Replies, as (status, body, headers), that come before the true ones."""
        self.moved, self.archived = {}, set()
        self.git_needs_login = self.loses_next_reply = False
        self.has_drafts = True
        self.environment = {
            "GH_HOST": self.host,
            "GH_ENTERPRISE_TOKEN": TOKEN,
            "SSL_CERT_FILE": str(certificate),
            "GIT_SSL_CAINFO": str(certificate),
        }
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def add(self, name="acme/infra", **keywords):
        remote = self.remotes[name] = self.world.remote(name, **keywords)
        remote.url = f"https://{self.host}/{name}.git"
        return remote

    def close_pull(self, number=1, merged=False):
        self.pulls[number - 1].update(state="closed", merged_at="2024-01-01T00:00:00Z" if merged else None)

    def answer(self, method, path, query, body):
        match = re.fullmatch(r"/api/v3/(?:repos|repositories)/([^/]+/[^/]+)(/pulls)?", path)
        name = match and match[1]
        if name in self.moved:
            location = f"https://{self.host}/api/v3/repositories/{self.moved[name]}{match[2] or ''}"
            return 301 if method == "GET" else 307, {"message": "Moved Permanently"}, {"Location": location}
        if name not in self.remotes:
            return 404, {"message": "Not Found"}
        if not match[2]:
            return 200, {"full_name": name, "default_branch": "main", "archived": name in self.archived}
        pulls = [pull for pull in reversed(self.pulls) if pull["repository"] == name]
        if method == "POST":
            return self._create(name, pulls, json.loads(body))
        [state], [head] = query.get("state", ["open"]), query.get("head", [None])
        return 200, [
            pull for pull in pulls if state in ("all", pull["state"]) and head in (None, pull["head"]["label"])
        ]

    def _create(self, name, pulls, asked):
        branches, label = self.remotes[name].branches(), f"{name.partition('/')[0]}:{asked['head']}"
        for field in ("head", "base"):
            if asked[field] not in branches:
                return 422, invalid(field=field, code="invalid")
        if len(asked["body"]) > 65536:
            return 422, invalid(field="body", message="body is too long (maximum is 65536 characters)")
        if asked["draft"] and not self.has_drafts:
            return 422, {"message": "Draft pull requests are not supported in this repository."}
        if any(pull["state"] == "open" and pull["head"]["label"] == label for pull in pulls):
            return 422, invalid(message=f"A pull request already exists for {label}.")
        number = len(self.pulls) + 1
        head = {"label": label, "ref": asked["head"], "sha": branches[asked["head"]]}
        pull = {**asked, "repository": name, "number": number, "state": "open", "merged_at": None, "head": head}
        self.pulls.append(
            pull | {"base": {"ref": asked["base"]}, "html_url": f"https://{self.host}/{name}/pull/{number}"}
        )
        is_lost, self.loses_next_reply = self.loses_next_reply, False
        return (502, {"message": "Server Error"}) if is_lost else (201, self.pulls[-1])


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))) or self._chunks()
        if not url.path.startswith("/api/"):
            return self._serve_git(url, body)
        server.requests.append(f"{self.command} {url.path}")
        if self.headers.get("Authorization") not in (f"token {TOKEN}", f"Bearer {TOKEN}"):
            return self._send_json(401, {"message": "Bad credentials"})
        if waiting := server.interruptions[self.command]:
            return self._send_json(*waiting.pop(0))
        return self._send_json(*server.answer(self.command, url.path, parse_qs(url.query), body))

    do_POST = do_GET

    def _chunks(self):
        body = b""
        while self.headers.get("Transfer-Encoding") == "chunked" and (size := int(self.rfile.readline(), 16)):
            body += self.rfile.read(size + 2)[:-2]
        return body

    def _serve_git(self, url, body):
        logins = [f"Basic {b64encode(login.encode()).decode()}" for login in (f"robin:{PASSWORD}", f"{TOKEN}:")]
        if self.server.git_needs_login and self.headers.get("Authorization") not in logins:
            return self._send(401, b"Invalid username or token.\n", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        world = self.server.world
        variables = {
            "GIT_PROJECT_ROOT": str(world.root / "remotes"),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "robin",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        backend = subprocess.run(
            ["git", "http-backend"], input=body, env=world.environment | variables, capture_output=True
        )
        head, _, content = backend.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self._send(int(headers.pop("Status", "200")[:3]), content, headers)

    def _send_json(self, status, body, headers=()):
        usual = {"Content-Type": "application/json; charset=utf-8", "X-RateLimit-Remaining": "4999"}
        self._send(status, json.dumps(body).encode(), usual | dict(headers))

    def _send(self, status, content, headers):
        self.send_response_only(status)
        for name, value in {"Date": self.date_time_string(), "Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
