"""Reads the table of known errors from errors/*.toml. Only `explain` and the manual need it."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

KUBERNETES = (
    r"(?i:kube|helm|(?<![a-z])(?:eks|k8s|flux|argocd|kustomiz))|AmazonEKS"
    r'|/api/v1/(?:namespaces|nodes|persistentvolumes)|/apis/|/(?:version|api)(?:"|\?timeout)'
)
"""A word or a URL that shows a message to be about Kubernetes."""

_SHARED_CAUSES = "shared_causes.toml"


@dataclass(frozen=True)
class Cause:
    what: str
    """The manual has only its first sentence."""
    sign: str
    """How to tell it from the error's other causes. `{program}` stands for the one that exec runs."""
    step: str
    rules: tuple[str, ...] = ()
    """All the rules that its cure takes."""
    cloud: str = ""
    """`aws`, `azure` or `google`, if it can happen only there."""
    cue: str = ""
    """A regular expression for the words of a message that point to it."""
    finding: str = ""
    """A regular expression for the `RULE: MESSAGE` of a finding that shows it; by default, any of its first rule."""
    in_files: str = ""
    """A regular expression for the Terraform code that points to it."""


@dataclass(frozen=True)
class KnownError:
    topic: str
    title: str
    example: str
    causes: tuple[Cause, ...]
    """The likeliest first."""
    patterns: tuple[str, ...] = ()
    """Regular expressions. They see one message on one line, and `^` is the place after `Error: `."""
    general_patterns: tuple[str, ...] = ()
    """Phrases that other programs use too. They count only in a message that also matches `about`."""
    about: str = KUBERNETES
    fallback: bool = False
    """It applies only if no other error does. Of several fallbacks, the first in the table applies."""
    any_provider: bool = False
    """It applies also to a message about a block that has nothing to do with Kubernetes."""
    before_commands: str = ""
    """What has to be done by hand before its rules can help."""

    @property
    def rules(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(rule for cause in self.causes for rule in cause.rules))


@cache
def known_errors() -> tuple[KnownError, ...]:
    """In the order of the files' names, and of the entries in each."""
    folder = files(__package__) / "errors"
    tables = {
        file.name: tomllib.loads(file.read_text("utf-8")) for file in folder.iterdir() if file.name.endswith(".toml")
    }
    shared = {name: Cause(**_with_tuples(cause)) for name, cause in tables.pop(_SHARED_CAUSES).items()}
    return tuple(_error(tables[it]["topic"], entry, shared) for it in sorted(tables) for entry in tables[it]["error"])


def _error(topic: str, entry: dict[str, Any], shared: dict[str, Cause]) -> KnownError:
    causes = [shared[it["shared"]] if "shared" in it else Cause(**_with_tuples(it)) for it in entry.pop("cause")]
    return KnownError(topic, causes=tuple(causes), **_with_tuples(entry))


def _with_tuples(table: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}
