"""The phrases that several formats share. They are plain text, still to be escaped."""

from tfrewrite.engine.results import ReportedFinding

ASSUMPTIONS = (
    "a current AWS CLI (or authenticator) is on the machine that runs Terraform",
    "KUBE_TOKEN and KUBE_CONFIG_PATH are not set there",
    "the cluster is not being replaced in the same plan",
)

_LEVELS = {"safe": "safe fix", "unsafe": "unsafe fix", "none": "no automatic fix"}


def label(finding: ReportedFinding, state: str | None = None) -> str:
    """Such as `unsafe fix: hosted-runner`. A `state`, such as `fixed`, is shown in place of the level."""
    text = ": ".join(filter(None, [state or _LEVELS[finding.fix], ", ".join(finding.reasons)]))
    return f"warning, {text}" if finding.severity == "warning" and not finding.applied else text


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def place(path: str, line: int | None = None, column: int | None = None) -> str:
    return ":".join(str(part) for part in (path, line, column) if part is not None)
