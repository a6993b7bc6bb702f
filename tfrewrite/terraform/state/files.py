"""Reads and writes the JSON of states and plans, and says what a file is when it is the wrong one."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

T = TypeVar("T")
Json = Any
Kind = Literal["state", "plan"]

MAX_BYTES = 1_000_000_000

WRONG_SHAPE = (LookupError, TypeError, AttributeError, RecursionError)
"""What reading JSON raises where a field is missing, has the wrong type or is nested too deeply."""

_COMMANDS = {
    "state": "Save the state with `terraform state pull > FILE`.",
    "plan": "Save the plan with `terraform plan -out=tfplan` and then `terraform show -json tfplan > FILE`.",
}
_KINDS_BY_KEY = {
    "encrypted_data": "encrypted",
    "remote_plan_format": "a reference to a plan in HCP Terraform",
    "@level": "the log of `terraform plan -json`",
    "planned_values": "a plan",
    "errored": "a plan",
    "format_version": "the output of `terraform show -json` for a state",
    "backend": "a backend's settings",
    "lineage": "a state",
}


class StateError(ValueError):
    """A state or a plan cannot be used. The message holds no value from it."""


@dataclass(frozen=True, repr=False)
class Fraction:
    """A number as it was written, since it may have more digits than a float holds."""

    text: str


def read_document(path: str, kind: Kind, build: Callable[[Json], T]) -> T:
    """Raises StateError, also if `build` finds a field missing or of the wrong type."""

    def error(problem: str) -> StateError:
        return StateError(f"{path} {problem}. {_COMMANDS[kind]}")

    data = _read_bytes(path)
    try:
        document = json.loads(data, parse_float=Fraction)
    except (ValueError, RecursionError):
        raise error(_why_not_json(data)) from None
    del data
    keys = document if isinstance(document, dict) else ()
    found = next((name for key, name in _KINDS_BY_KEY.items() if key in keys), f"not a {kind}")
    if found != f"a {kind}":
        raise error(f"is {found}")
    try:
        return build(document)
    except StateError as problem:
        raise error(str(problem)) from None
    except (*WRONG_SHAPE, ValueError):
        raise error(f"is not a valid {kind}: a field is missing or has the wrong type") from None


@contextmanager
def reading_attributes(*paths: str) -> Iterator[None]:
    """Only the code for a provider knows the shape of its attributes, so a wrong one shows late. Raises StateError."""
    try:
        yield
    except WRONG_SHAPE as error:
        raise StateError(
            f"{' or '.join(paths)} has an attribute that is missing or of the wrong type. Save it again, and do not "
            f"edit it. If that does not help, this is a bug in tfrewrite ({type(error).__name__}); please report it."
        ) from None


def _read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            # A pipe has no size.
            if os.fstat(file.fileno()).st_size <= MAX_BYTES and len(data := file.read(MAX_BYTES + 1)) <= MAX_BYTES:
                return data
    except OSError as error:
        raise StateError(f"{path} cannot be read: {error.strerror}") from None
    raise StateError(f"{path} is larger than the limit of {MAX_BYTES // 1_000_000:,} MB")


def _why_not_json(data: bytes) -> str:
    start = data[:400].decode(json.detect_encoding(data), "replace").strip()
    if not start:
        return "is empty, as it is after a command that failed or in a workspace with no state"
    if start.startswith("PK"):
        return "is a binary plan file"
    if '"@level"' in start:
        return f"is {_KINDS_BY_KEY['@level']}"
    return "is cut short, or has other output mixed into its JSON" if start.startswith("{") else "is not JSON"


def write_document(path: str, document: Json) -> None:
    """Writes a new file that only its owner can read. Raises StateError, and then leaves no file."""
    # The encoder cannot write a number from its text, so each goes in as a marked string.
    mark = os.urandom(16).hex()
    text = json.dumps(document, indent=2, default=lambda number: f"{mark}{number.text}{mark}")
    data = text.replace(f'"{mark}', "").replace(f'{mark}"', "").encode()
    is_created = False
    try:
        with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            is_created = True
            file.writelines([data, b"\n"])
    except BaseException as error:
        if is_created:
            os.unlink(path)
        if isinstance(error, OSError):
            raise StateError(f"{path} cannot be written: {error.strerror}") from None
        raise
