"""The names under which secrets are kept, and the forms by which some are known under any name."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

Span = tuple[int, int]

SECRET_WORDS = (
    r"token|passw(?:or)?d|passphrase|secret(?!smanager:)|(?<![a-z])sensitive|authorization|external_id|webhook_url|connection_?string"
    r"|(?:access|account|api|app|auth|client|encryption|license|master|private|signing|ssh)[_-]?key"
    r'|(?<![a-z])(?:pass|pwd|credentials?)(?=["\'=:]|\s+[=:]|$)'
)
_SECRET_WORD = re.compile(SECRET_WORDS, re.IGNORECASE)
_NOT_A_LINE_BREAK = re.compile(r"[^\r\n]")

_URL = re.compile(r'://((?:\$\{[^{}]*\}|\\.|[^\s"])+)')
_QUERY_VALUE = re.compile(r"[?&](?!(?:ref|depth|archive|version|checksum|region)=)[\w.-]+=([^&]+)")
# Proxy settings and scp-style git addresses have no scheme.
_USER_AND_PASSWORD = re.compile(r"""(?<![^\s"'=])[\w.%+\\-]+:(?!//)((?:(?!://)[^\s"]){1,200})@(?!sha\d+:)[\w\[$]""")
_ISSUED_TOKEN = re.compile(
    r"(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|k8s-aws-v1\.|A[KS]IA|eyJ|Bearer )([\w.+/=-]{16,})"
)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{32,}={0,2}")


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_WORD.search(name))


@lru_cache(maxsize=64)
def mask_prose(text: str) -> str:
    """For a message, which may name a token without holding one. Only URLs and known kinds of token are masked."""
    return masked(text, by_form(text))


def by_form(text: str) -> Iterator[Span]:
    """The secrets that their form alone shows: credentials in a URL, and tokens with a known prefix."""
    for url in _URL.finditer(text):
        yield url.start(1), url.start(1) + _credentials_length(url[1])
        yield from (value.span(1) for value in _QUERY_VALUE.finditer(text, *url.span(1)))
    if "@" in text:
        yield from (match.span(1) for match in _USER_AND_PASSWORD.finditer(text))
    yield from (match.span(1) for match in _ISSUED_TOKEN.finditer(text))


def _credentials_length(after_scheme: str) -> int:
    """The user name counts too, since a token may stand in its place. A password may hold `@` and `/`."""
    if after_scheme.startswith("git@"):
        return 0
    credentials = after_scheme.rpartition("@")[0]
    return len(credentials if ":" in credentials else after_scheme.partition("/")[0].rpartition("@")[0])


def random_text(line: str) -> Iterator[Span]:
    """Keys have about as many capitals as small letters. Names and paths do not."""
    for match in _BASE64.finditer(line):
        upper, lower = sum(map(str.isupper, match[0])), sum(map(str.islower, match[0]))
        if 3 * min(upper, lower) >= max(upper, lower) > 0:
            yield match.span()


def masked(text: str, spans: Iterable[Span]) -> str:
    pieces, done = list[str](), 0
    for start, end in sorted(spans):
        if end > (start := max(start, done)):
            pieces += text[done:start], _NOT_A_LINE_BREAK.sub("*", text[start:end])
            done = end
    return "".join([*pieces, text[done:]])
