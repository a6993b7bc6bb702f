"""Paths and source lines as results give them: relative, and with no secrets."""

import os
import re

from tfrewrite.engine.results import Error
from tfrewrite.terraform.files import InputError

_SETS_A_SECRET = re.compile(r"""(?i)(?:token|passw(?:or)?d|secret|(?:access|client|private|api)_?key)\w*+"?\s*+[=:]""")
_STRING = re.compile(r"""(["'])((?:(?!\1)[^\\]|\\.)*+)(\1?)""")
_ONLY_A_REFERENCE = re.compile(r"\$\{[\w.\[\]-]+\}")


def relative(path: str, base: str) -> str:
    prefix = base.rstrip(os.sep) + os.sep
    return (path.removeprefix(prefix) if path.startswith(prefix) else os.path.relpath(path, base)).replace(os.sep, "/")


def describe_error(error: InputError, base: str) -> Error:
    column = error.column if error.source_line else None
    return Error(relative(error.path, base), error.message, error.line, column, mask_secrets(error.source_line))


def mask_secrets(line: str) -> str:
    """Star out the strings that follow a name such as `token` or `secret_key`. Columns stay where they are."""
    setting = _SETS_A_SECRET.search(line)
    return line[: setting.end()] + _STRING.sub(_mask, line[setting.end() :]) if setting else line


def _mask(string: re.Match[str]) -> str:
    return string[0] if _ONLY_A_REFERENCE.fullmatch(string[2]) else string[1] + "*" * len(string[2]) + string[3]
