"""A job, as the reader of each system gives it."""

import re
from typing import NamedTuple

from tfrewrite.ci.scripts import TOOL

_ABOUT_TERRAFORM = re.compile(rf"{TOOL}|(?<![a-z])(tf|iac|infra(structure)?)(?![a-z])", re.IGNORECASE)
_CHORE = re.compile(
    r"lint|validat|fmt|format|docs|scan|sast|security|tfsec|checkov|codeql|release|badge|label|stale|changelog|readme"
    r"|notif|greet|welcome|assign|triage|title|spell|licen[sc]e|contributor|dependabot|renovate|pre-?commit|auto-?merge",
    re.IGNORECASE,
)
_DEPLOYS = re.compile(r"plan|apply|deploy|destroy", re.IGNORECASE)


class Job(NamedTuple):
    name: str
    """A phrase that names it and its file."""
    start: str
    """The folder that it starts in."""
    text: str = ""
    """Its commands and settings, one on each line."""
    image: str = ""
    """Empty on the runner itself."""
    action: str = ""
    """The GitHub action in whose own container it runs."""
    service: str = ""
    """The service on whose machines it runs."""
    setup: str | None = None
    """What always runs in its container before Terraform does, where that is not the start of `text`."""
    runs_terraform: bool = False
    """It counts as running Terraform, even if `text` has no such command."""
    problem: str = ""
    """Why it cannot be read, as a phrase that follows its name."""

    @classmethod
    def unreadable(cls, name: str, start: str, problem: str) -> "Job":
        return cls(name, start, runs_terraform=True, problem=f"{problem} and may run Terraform")


def may_run_terraform(address: str, inputs: str = "") -> bool:
    """Of a pipeline that lies elsewhere, only its address and what it is given can be seen."""
    file = address.partition("@")[0].rpartition("/")[2]
    if _CHORE.search(file) and not _DEPLOYS.search(file):
        return False
    return bool(re.search(TOOL, address, re.IGNORECASE) or _ABOUT_TERRAFORM.search(f"{file} {inputs}"))
