"""Runs another program: with no shell, no terminal to prompt on, and no children left behind."""

import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress

from tfrewrite.batch.failure import Failure

_SECONDS_TO_CLEAN_UP = 2


def run_program(
    command: Sequence[str], environment: Mapping[str, str], stdin: bytes = b"", timeout: float | None = None
) -> "subprocess.CompletedProcess[bytes]":
    pipe = subprocess.PIPE
    try:
        # ssh asks for passphrases on /dev/tty, which a new session lacks.
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, start_new_session=True
        )
    except OSError as error:
        raise Failure(f"{command[0]} cannot be run: {error.strerror}") from None
    with process:
        try:
            stdout, stderr = process.communicate(stdin, timeout)
        except BaseException as error:
            _end(process)
            if isinstance(error, subprocess.TimeoutExpired):
                raise Failure(f"{command[0]} timed out after {timeout:g} s (--timeout)") from None
            raise
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """git removes its lock files on SIGTERM."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, number)
            process.wait(_SECONDS_TO_CLEAN_UP)
