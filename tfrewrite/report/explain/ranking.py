"""Puts an error's causes in order, by what the message and the user's files show."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tfrewrite.engine.results import ReportedFinding
from tfrewrite.report.explain.known_errors import Cause, KnownError

_CLOUDS = {
    "aws": r"(?<![a-z])eks(?![a-z])|executable aws|aws-auth|arn:aws",
    "azure": r"azmk8s\.io|kubelogin|azurerm_kubernetes_cluster|(?<![a-z])aks(?![a-z])",
    "google": r"(?<![a-z])gke(?![a-z])|gcloud|google_container_cluster|gserviceaccount\.com",
    "other": r"ondigitalocean\.com|digitalocean_kubernetes|linodelke|linode_lke|oci_containerengine"
    r"|executable (?:oci|doctl|scw)\b|:6443\b",
}
"""Words that show whose cluster it is."""
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(?:#|//).*")


class Files(NamedTuple):
    """What lies under the paths that the user gave."""

    paths: Sequence[str]
    findings: Sequence[ReportedFinding]
    texts: dict[str, str]


class RankedCause(NamedTuple):
    cause: Cause
    is_in_message: bool
    place: str
    """Where the files show it."""
    is_absent: bool
    """Its rule was run, and does not find it."""


def ranked_causes(error: KnownError, message: str, files: Files | None) -> list[RankedCause]:
    """Those of another cloud are left out. Where nothing tells two apart, the table's order stands."""
    clouds = _clouds_in(message) or _clouds_in("\n".join(files.texts.values()) if files else "")
    causes = [it for it in error.causes if not (clouds and it.cloud) or it.cloud in clouds] or error.causes
    ranked = []
    for cause in causes:
        place = _place_of(cause, files) if files else ""
        is_in_message = bool(cause.cue and re.search(cause.cue, message, re.MULTILINE))
        ranked.append(RankedCause(cause, is_in_message, place, bool(files and cause.rules and not place)))
    return sorted(ranked, key=lambda it: (not it.is_in_message, not it.place, it.is_absent))


def _clouds_in(text: str) -> set[str]:
    return {cloud for cloud, words in _CLOUDS.items() if re.search(words, text)}


def _place_of(cause: Cause, files: Files) -> str:
    if cause.rules:
        pattern = cause.finding or f"{cause.rules[0]}: "
        if found := [it for it in files.findings if re.match(pattern, f"{it.rule}: {it.message}")]:
            others = f" (and {len(found) - 1} more)" if found[1:] else ""
            return f"{found[0].path}:{found[0].line}: {found[0].message}{others}"
    for path, text in files.texts.items() if cause.in_files else ():
        if match := re.search(cause.in_files, code := _COMMENT_LINE.sub("", text)):
            line = code.count("\n", 0, match.start()) + 1
            return f"{path}:{line}"
    return ""
