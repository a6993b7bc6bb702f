"""The Kubernetes objects that a kubernetes_manifest or a kubectl_manifest applies."""

from collections.abc import Iterator
from typing import NamedTuple

from tfrewrite.kubernetes.manifests.data import (
    INPUT,
    NULL,
    Computed,
    KnownString,
    ManifestValue,
    UnknownValue,
    Unreadable,
    strings,
)
from tfrewrite.kubernetes.manifests.hcl_reader import HclReader
from tfrewrite.kubernetes.manifests.search import is_bare_version, search
from tfrewrite.kubernetes.manifests.text import ManifestText
from tfrewrite.kubernetes.removed_apis import VERSIONS, has_only_current_versions
from tfrewrite.lint.reasons import LIVE_BRANCH, UNFOLLOWABLE, Risk
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.sections import Expression, Section

ObjectKey = tuple[int, ...]
"""Tells an object from the others in its resource. No fix changes it."""


class Manifest(NamedTuple):
    key: ObjectKey
    body: ManifestValue
    version: KnownString
    kinds: list[str]
    """Each kind that it may have; empty if the files do not show any."""
    risks: tuple[Risk, ...]
    """Why the version cannot just be replaced."""

    @property
    def description(self) -> str:
        """Its API version and kind, and its namespace and name as far as they are known."""
        values = [it for key in ("namespace", "name") for data in self.body.get("metadata") for it in data.get(key)]
        name = "/".join(it.text for it in strings(values) if isinstance(it, KnownString))
        return " ".join(filter(None, [self.version.text, *self.kinds, name]))


def manifests_in(value: Expression, reader: HclReader) -> Iterator[Manifest | tuple[ObjectKey, Unreadable]]:
    """Each object whose API version is in the table, whatever its kind, and each unreadable text that may hold one."""
    data = reader.read(value)
    risks = _branch_risks(data)
    pending: list[tuple[ObjectKey, ManifestValue, tuple[Risk, ...]]] = [
        ((at,), it, risks) for at, it in enumerate(data)
    ]
    pending.reverse()
    seen = set[ManifestValue]()
    while pending:
        key, member, risks = pending.pop()
        if member in seen:
            continue
        seen.add(member)
        inner = list[ManifestValue]()
        if isinstance(member, Unreadable):
            if not has_only_current_versions(member.text):
                yield key, member
        elif isinstance(member, Computed):
            inner = (
                [it for it in search(member.expression, reader) if not is_bare_version(it)] if member.expression else []
            )
            risks = (*risks, UNFOLLOWABLE.at())
        elif isinstance(member, ManifestText):
            inner = member.manifests()
        else:
            versions, kinds = strings(member.get("apiVersion")), strings(member.get("kind"))
            names = [kind.text for kind in kinds if isinstance(kind, KnownString)]
            all_risks = (*risks, *_branch_risks(versions), *_kind_risks(kinds))
            for at, version in enumerate([*versions, *_versions_in_inputs(versions, reader)]):
                if isinstance(version, KnownString) and version.text in VERSIONS:
                    yield Manifest((*key, at), member, version, names, (version.risk,) if version.risk else all_risks)
            inner = [*member.elements(), *(version for version in versions if isinstance(version, UnknownValue))]
            if any(name.endswith("List") for name in names):
                inner += [item for items in member.get("items") for item in items.elements()]
                risks = (*risks, *_branch_risks(member.get("items")))
        pending += [((*key, at), each, risks) for at, each in enumerate(inner)][::-1]


def _versions_in_inputs(versions: list[ManifestValue], reader: HclReader) -> list[ManifestValue]:
    """The removed versions that a computed one is made from."""
    sources = [version.expression for version in versions if isinstance(version, Computed) and version.expression]
    return strings([found for source in sources for found in search(source, reader) if is_bare_version(found)])


def _branch_risks(data: list[ManifestValue]) -> tuple[Risk, ...]:
    non_null = [member for member in data if member not in (NULL, INPUT)]
    if len(non_null) == 1 and not isinstance(non_null[0], UnknownValue):
        return ()
    is_computed = any(isinstance(member, UnknownValue) for member in non_null)
    return (UNFOLLOWABLE.at() if is_computed else LIVE_BRANCH.at(),)


def _kind_risks(kinds: list[ManifestValue]) -> tuple[Risk, ...]:
    if not all(isinstance(kind, KnownString) for kind in kinds):
        return (UNFOLLOWABLE.at("the kind is not fixed"),)
    return _branch_risks(kinds)


def has_in_spec(resource: Section, name: str) -> bool:
    """For a resource type that has the object's fields as nested blocks."""
    return any(nested(spec, name) for spec in nested(resource, "spec").sections)
