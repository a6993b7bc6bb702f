"""Prepares paths and errors for a report: paths are relative, and secrets are masked."""

import os
import re

from tfrewrite.engine.masking.patterns import mask_prose
from tfrewrite.engine.masking.plain_text import mask_invalid_line
from tfrewrite.engine.results import Error
from tfrewrite.hcl.errors import BOM
from tfrewrite.terraform.files import InputError, prefix_of

_FOUND = re.compile(r"found '\w.*")


def relative(path: str, base: str) -> str:
    prefix = prefix_of(base)
    return (path.removeprefix(prefix) if path.startswith(prefix) else os.path.relpath(path, base)).replace(os.sep, "/")


def describe_error(error: InputError, base: str) -> Error:
    original, line = _quoted_line(error)
    column = error.column if line else None
    message = mask_prose(error.message)
    if not column or line[column - 1 : column] != original[column - 1 : column]:
        # The parser quotes what it found, which here may be a piece of a secret.
        message = _FOUND.sub("found '***'", message)
    return Error(relative(error.path, base), message, error.line, column, line)


def _quoted_line(error: InputError) -> tuple[str, str]:
    """The error's line as it is written, and as it may be shown."""
    if not error.text or not error.line:
        return "", ""
    lines = [line.removesuffix("\r") for line in error.text.removeprefix(BOM).split("\n")]
    index = error.line - 1
    # UTF-16 has a NUL between letters, which would hide a secret's name from the masking.
    return lines[index], "" if "\0" in lines[index] else mask_invalid_line(lines, index)
