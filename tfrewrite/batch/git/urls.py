"""git URLs, taken apart so that their credentials go no further than git's own request for them."""

import os
import re
from typing import NamedTuple
from urllib.parse import unquote

from tfrewrite.batch.failure import Failure

_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*)://(?:(?P<user>[^/]*)@)?(?P<host>[^/]*)(?P<path>.*)", re.DOTALL)
_SCP = re.compile(r"(?:(?P<user>[^/:\s]+)@)?(?P<host>[^/:\s]{2,}):(?P<path>.+)", re.DOTALL)
_HOST = re.compile(r"(\w[\w.-]*|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
_NOT_A_URL = "expected a path, or an https, http, ssh, git or file:/// URL"
_PORTS = {"http": "80", "https": "443", "ssh": "22", "git": "9418"}


class GitUrl(NamedTuple):
    url: str
    """What git is given. It has no credentials."""
    name: str
    """The same for a repository's ssh and https URLs."""
    scheme: str
    host: str = ""
    """With its port, unless that is the usual one."""
    path: str = ""
    username: str = ""
    password: str = ""

    @property
    def identity(self) -> str:
        if self.scheme == "file":
            return f"file://{os.path.realpath(self.path)}"
        return self.name.lower() if self.host == "github.com" else self.name


def is_url(text: str) -> bool:
    return bool(_URL.fullmatch(text) or (_SCP.fullmatch(text) and not os.path.lexists(text)))


def parse_url(text: str) -> GitUrl:
    """Raises Failure, with a message that does not quote the text."""
    if _CONTROL.search(unquote(text)):
        raise Failure("the URL has a control character")
    if match := _URL.fullmatch(text):
        scheme = match["scheme"].lower().removeprefix("git+")
        if scheme == "file" and match["host"] in ("", "localhost") and match["path"]:
            url = f"file://{match['path'].rstrip('/')}"
            return GitUrl(url, url, scheme, path=unquote(match["path"]))
        if scheme not in _PORTS:
            raise Failure(_NOT_A_URL)
        return _network_address(scheme, match, "{scheme}://{user}{host}{path}")
    if (match := _SCP.fullmatch(text)) and not match["path"].startswith(":"):
        return _network_address("ssh", match, "{user}{host}:{path}")
    raise Failure(_NOT_A_URL)


def _network_address(scheme: str, match: re.Match[str], layout: str) -> GitUrl:
    username, _, password = (match["user"] or "").partition(":")
    host, path = _HOST.fullmatch(match["host"].lower()), match["path"].rstrip("/")
    if "@" in path:
        raise Failure("the URL has an @ after its host; in a password, write / as %2F and @ as %40")
    if "?" in path or "#" in path:
        raise Failure("a git URL has no ? or # part")
    if host is None or not path or path.startswith("-") or (scheme == "ssh" and unquote(username).startswith("-")):
        raise Failure("the URL has no valid host and path; expected one like https://HOST/OWNER/NAME")
    login = f"{username}@" if username and scheme == "ssh" else ""
    url = layout.format(scheme=scheme, user=login, host=match["host"], path=path)
    server = host[1] if host[2] in (None, _PORTS[scheme]) else host[0]
    path = path.strip("/").removesuffix(".git")
    # On a plain ssh server, a path is relative to its user's home.
    name = f"{'' if login == 'git@' else login}{server}/{path}"
    secrets = (unquote(username), unquote(password)) if scheme in ("http", "https") else ("", "")
    return GitUrl(url, name, scheme, server, path, *secrets)
