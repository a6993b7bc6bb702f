"""The `tfrewrite` program. Commands import what they need when they run, so that it starts quickly."""

import gc
import io
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

import click

from tfrewrite.cli import batch, explain, rewrite, state
from tfrewrite.engine.options import UsageError
from tfrewrite.version import __version__

_BROKEN_PIPE = 141
"""As a shell reports SIGPIPE, which Windows has no number for."""


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, "--version", "-V", message="tfrewrite %(version)s")
def cli() -> None:
    """Fix and upgrade Terraform code for EKS. Start with a dry run:

    \b
      tfrewrite diff                              expiring tokens, and other provider faults
      tfrewrite diff --select helm-upgrade        helm provider 2 to 3
      tfrewrite diff --select kubernetes-upgrade  kubernetes provider 2 to 3, with the _v1 types
      tfrewrite diff --select eks-upgrade         EKS module 20 to 21, with aws provider 6

    Exit status: 0 nothing is left to do; 1 findings remain; 2 a usage error, or something could not
    be read or written.
    """


for command in (
    rewrite.diff,
    rewrite.fix,
    rewrite.check,
    batch.batch,
    explain.explain,
    state.verify,
    state.migrate_state,
):
    cli.add_command(command)


def main() -> NoReturn:
    # Syntax trees are many small objects with few cycles, so frequent collections only cost time.
    gc.set_threshold(400_000, 10)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    _fill_closed_descriptors()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Under PYTHONUNBUFFERED, as in many containers, each module would cost a system call.
            is_unbuffered = stream is sys.stderr or stream.isatty()
            stream.reconfigure(errors="backslashreplace", write_through=None if is_unbuffered else False)
    status = _run()
    with suppress(OSError):
        sys.stderr.flush()
    # Python's own exit would free every cached tree, and try again to flush a stream that has failed.
    os._exit(status)


def _fill_closed_descriptors() -> None:
    """A file that we open must not get the number of a closed stream, or output would be written into it."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115 - it stays open until the program ends


def _run() -> int:
    if sys.stdout is None:
        return _fail("standard output is closed, so nothing was done")
    try:
        try:
            _dispatch()
        finally:
            sys.stdout.flush()
    except SystemExit as end:
        return int(end.code or 0)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return _BROKEN_PIPE
    except (OSError, UsageError) as error:
        return _fail(str(error))
    except Exception as error:
        # Python would exit with 1, which means findings. Only the type is shown: a message could quote a secret.
        if os.environ.get("TFREWRITE_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        return _fail(f"{type(error).__name__}; this is a bug in tfrewrite (TFREWRITE_DEBUG=1 shows the traceback)")
    return 0


def _fail(message: str) -> int:
    from tfrewrite.report.terminal import printable

    with suppress(OSError):
        sys.stderr.write(f"error: {printable(message)}\n")
    return 2


def _dispatch() -> None:
    """Runs the command. Unlike `cli.main`, it lets a closed pipe and Ctrl-C raise, for `_run` to handle."""
    if "_TFREWRITE_COMPLETE" in os.environ:
        cli.main(prog_name="tfrewrite")
    try:
        with cli.make_context("tfrewrite", sys.argv[1:]) as context:
            cli.invoke(context)
    except click.exceptions.Exit as end:
        sys.exit(end.exit_code)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
