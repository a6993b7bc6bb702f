"""Says what went wrong in a user's code, without quoting a value."""

import os
import re
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from tfrewrite import version
from tfrewrite.hcl.errors import EditError, HclSyntaxError
from tfrewrite.terraform.files import InputError

_PACKAGE = os.path.dirname(version.__file__) + os.sep
_LIBRARY = os.path.dirname(os.__file__)
_WRONG_CALL = re.compile(r"[\w.<>]+\(\) (?:missing \d|takes |got (?:an unexpected keyword|multiple values))")


class RuleError(Exception):
    """A fault of a user's rule. Its message is shown, and so holds no value from a file."""


@contextmanager
def running_users_code() -> Iterator[None]:
    """Turns what it raises into a RuleError. What it prints goes to stderr, as stdout may hold a patch or JSON."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (InputError, RuleError):
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        # Our handler of SIGTERM raises this too.
        if isinstance(error, SystemExit) and frames[-1].filename.startswith(_PACKAGE):
            raise
        if os.environ.get("TFREWRITE_DEBUG"):
            traceback.print_exception(error)
        raise RuleError(_describe(error, frames)) from error


def _describe(error: BaseException, frames: traceback.StackSummary) -> str:
    places = [(it.filename, it.lineno) for it in frames if _is_users(it.filename)]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    where = f" at {os.path.basename(places[-1][0])}:{places[-1][1]}" if places else ""
    if isinstance(error, HclSyntaxError):
        return f"it wrote code that is not one HCL expression{where}"
    if message := _message_without_values(error):
        return f"{type(error).__name__}{where}: {message}"
    return f"{type(error).__name__}{where} (its message may hold a secret; TFREWRITE_DEBUG=1 shows it)"


def _is_users(path: str) -> bool:
    is_pythons = path.startswith("<") or (path.startswith(_LIBRARY) and "-packages" not in path)
    return not is_pythons and not path.startswith(_PACKAGE)


def _message_without_values(error: BaseException) -> str:
    """Only our own messages, and those that Python makes from the names in the code."""
    if isinstance(error, SyntaxError) and error.filename:
        return error.msg
    if isinstance(error, EditError) or (isinstance(error, AttributeError | NameError | ImportError) and error.name):
        return str(error)
    return str(error) if isinstance(error, TypeError) and _WRONG_CALL.match(str(error)) else ""
