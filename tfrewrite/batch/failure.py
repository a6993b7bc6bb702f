"""What goes wrong with one repository, in words that hold no credentials."""

import re

_USER_INFO = re.compile(r"(?<=://)(?!git@)[^\s/]\S*@|[^\s:@/]+:(?!//)[^\s@]+@")
_QUERY = re.compile(r"(://[^\s?]*)\?[^\s'\"]*")


class Failure(Exception):
    """Ends the work on one repository, and becomes its error."""


def redact(text: str) -> str:
    """Hide the user, the password and the query of anything that looks like a URL."""
    return _QUERY.sub(r"\1", _USER_INFO.sub("***@", text))
