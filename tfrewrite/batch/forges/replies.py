"""What `gh api --include` and `glab api --include` print, and how long a reply asks us to wait.

GitHub ("Rate limits for the REST API") and GitLab ("User and IP rate limits") differ only in the names of the headers.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

_FIRST_WAIT_SECONDS = 60
_SECONDARY_LIMIT = re.compile(r"rate limit|abuse detection|submitted too quickly", re.IGNORECASE)


class Reply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    """By lower-case name, less a leading `x-`."""
    body: Any

    @classmethod
    def parse(cls, output: str) -> "Reply | None":
        head, _, content = output.replace("\r\n", "\n").partition("\n\n")
        if not (status := re.match(r"HTTP/\S+ ([0-9]{3})", head)):
            return None
        fields = re.findall(r"(?m)^([\w-]+):(.*)$", head)
        headers = {name.lower().removeprefix("x-"): value.strip() for name, value in fields}
        with suppress(ValueError):
            return cls(int(status[1]), headers, json.loads(content))
        return cls(int(status[1]), headers, None)

    @property
    def message(self) -> str:
        body = self.body if isinstance(self.body, dict) else {}
        parts = (body.get(key) for key in ("message", "errors", "error", "error_description"))
        return ": ".join(map(_as_text, filter(None, parts)))

    @property
    def is_limited(self) -> bool:
        is_in_headers = "retry-after" in self.headers or self.headers.get("ratelimit-remaining") == "0"
        is_in_message = bool(_SECONDARY_LIMIT.search(self.message))
        return (
            self.status == 429
            or (self.status == 403 and is_in_headers)
            or (self.status in (403, 422) and is_in_message)
        )

    def seconds_to_wait(self, earlier_refusals: int, now: float) -> float:
        """Before the next request. A reply that succeeds can use up the allowance too."""
        headers, waits = self.headers, list[float]()
        if headers.get("retry-after", "").isdecimal():
            waits.append(int(headers["retry-after"]))
        if headers.get("ratelimit-remaining") == "0" and headers.get("ratelimit-reset", "").isdecimal():
            # The reset is by the server's clock, in whole seconds.
            with suppress(KeyError, ValueError):
                now = parsedate_to_datetime(headers["date"]).timestamp()
            waits.append(max(int(headers["ratelimit-reset"]) - now, 0) + 1)
        return max(waits, default=_FIRST_WAIT_SECONDS * 2**earlier_refusals if self.is_limited else 0)


def _as_text(error: object) -> str:
    """GitHub lists objects with a message, or a field and a code. GitLab lists strings, or maps fields to them."""
    match error:
        case list():
            return ": ".join(map(_as_text, error))
        case {"message": message} if message:
            return str(message)
        case {"field": field, "code": code}:
            return f"{field} is {code}"
        case dict():
            return ": ".join(f"{field} {_as_text(problems)}" for field, problems in error.items())
    return str(error)
