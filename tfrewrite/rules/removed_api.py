"""An object uses an API that Kubernetes has removed. Where only the name changed, it gets the new one."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import partial

from tfrewrite.kubernetes.manifests.caveats import may_apply
from tfrewrite.kubernetes.manifests.data import UNKNOWN, Unreadable
from tfrewrite.kubernetes.manifests.hcl_reader import HclReader
from tfrewrite.kubernetes.manifests.objects import Manifest, has_in_spec, manifests_in
from tfrewrite.kubernetes.removed_apis import (
    BODY_OF,
    RESOURCE_TYPES,
    Release,
    Removal,
    removal_of,
    removals_from,
    removals_shown,
)
from tfrewrite.lint import (
    Context,
    Explanation,
    Expression,
    Finding,
    Fix,
    Hints,
    Module,
    Reason,
    Risk,
    Rule,
    Section,
    Trigger,
    common_reasons,
)

REPLACES_OBJECT = Reason(
    "replaces-object",
    "unsafe",
    "When apiVersion changes, the provider deletes the object and creates it again.",
    "Check that the object may be replaced, or remove it from the state and import it again after the edit.",
)
CHANGED_SCHEMA = Reason(
    "changed-schema",
    "none",
    "The successor API has another schema or meaning, or there is none.",
    "Rewrite the object by hand.",
)

_TRIGGERS = (
    *(Trigger("resource", name) for name in (*BODY_OF, *RESOURCE_TYPES)),
    Trigger("data", "kubernetes_ingress"),
)
_NO_SUCCESSOR = "Get the same effect another way, and then delete this"


def check(context: Context) -> Iterator[Finding]:
    target, reader = context.kubernetes_version, HclReader()
    by_origin = defaultdict[Hashable, list[Finding | None]](list)
    for block_type, block in _blocks(context.module):
        if block.labels[0] in RESOURCE_TYPES:
            yield from _of_type(block, block_type, target)
        elif body := block.value(BODY_OF[block.labels[0]]):
            for found in manifests_in(body, reader):
                if not isinstance(found, Manifest):
                    yield _of_unreadable(block, *found, target)
                    continue
                origin = found.version.origin
                where = (origin.source.path, origin.node.start) if origin else (block, found.key)
                finding = _of_manifest(block, found, target)
                by_origin[where].append(finding and finding._replace(subject=found.description))
    for findings in by_origin.values():
        yield from _reconcile(findings)


def _blocks(module: Module) -> Iterator[tuple[str, Section]]:
    for block_type, name in _TRIGGERS:
        yield from ((block_type, it) for it in module.blocks(block_type, str(name)) if it.labels[1:])


def _of_type(block: Section, block_type: str, target: Release | None) -> Iterator[Finding]:
    name, row = block.labels[0], RESOURCE_TYPES[block.labels[0]]
    removal = removal_of(row.version, row.kind, target)
    has_block = any(map(partial(has_in_spec, block), row.only_with))
    if removal is None or (row.only_with and not has_block):
        return
    remedy = f"Use {row.successor}" if row.successor else _NO_SUCCESSOR
    if row.successor and block_type == "resource":
        remedy += ", then remove the old address from the state and import the new one: `moved` cannot change a type"
    detail = "; ".join([*removal.changes, *(caveat.value for caveat in removal.caveats if not row.only_with)])
    fix = Fix.by_hand(CHANGED_SCHEMA.at(detail or "it is another resource type"))
    yield Finding(block, block.whole, f"{name} calls a removed API: {_describe_removal(removal)}", f"{remedy}.", fix)


def _of_unreadable(block: Section, key: Hashable, unreadable: Unreadable, target: Release | None) -> Finding:
    shown = removals_shown(unreadable.text, target)
    rest = f", and shows a removed API: {_describe_removal(shown[0])}" if shown else ", so it may use a removed API"
    place, remedy = block.place(BODY_OF[block.labels[0]]), "Check the apiVersion of each object in it."
    fix, subject = (
        Fix.by_hand(common_reasons.UNREADABLE_TEMPLATE.at()),
        ", ".join(f"{it.version} {it.kind}" for it in shown),
    )
    return Finding(block, place, unreadable.why + rest, remedy, fix, (key, None), subject=subject or "unreadable")


def _of_manifest(block: Section, manifest: Manifest, target: Release | None) -> Finding | None:
    version, origin, risks = manifest.version.text, manifest.version.origin, list(manifest.risks)
    place = block.place(BODY_OF[block.labels[0]])
    if origin and any(part.holds(origin) for part in block.parts):
        place = origin
    elif origin and not manifest.version.risk and origin.source not in block.module.sources:
        risks.append(
            common_reasons.SET_ELSEWHERE.at(
                os.path.relpath(origin.source.path, block.module.directory).replace(os.sep, "/")
            )
        )
    if not manifest.kinds and (removals := removals_from(version, target)):
        message = f"the kind of this object is not known, and {_describe_removal(removals[0])}"
        remedy = f"Check that the cluster serves its kind in {version}."
        return Finding(block, place, message, remedy, Fix.by_hand(*risks), manifest.key)
    for kind in manifest.kinds:
        if removal := removal_of(version, kind.removesuffix("List"), target):
            body = UNKNOWN if kind.endswith("List") else manifest.body
            work = [*removal.changes, *(caveat.value for caveat in removal.caveats if may_apply(caveat, body))]
            return Finding(block, place, *_change_of(removal, work, origin, risks), manifest.key)
    return None


def _change_of(removal: Removal, work: list[str], origin: Expression | None, risks: list[Risk]) -> tuple[str, str, Fix]:
    """The message, the remedy and the fix. `work` is what must change besides the version."""
    successor = removal.successor
    if successor is None or work:
        remedy = f"Change apiVersion to {successor}, and the object to suit it" if successor else _NO_SUCCESSOR
        return _describe_removal(removal), f"{remedy}.", Fix.by_hand(*risks, CHANGED_SCHEMA.at("; ".join(work)))
    if risks or origin is None:
        fix = Fix.by_hand(*risks or [common_reasons.UNFOLLOWABLE.at()])
    else:
        fix = Fix.unsafe(origin.replace(successor), REPLACES_OBJECT.at())
    return (
        f"{_describe_removal(removal)}, and changing to it replaces the object",
        f"Change apiVersion to {successor}.",
        fix,
    )


def _reconcile(uses: list[Finding | None]) -> Iterator[Finding]:
    """A version that is written once is changed only if every object that has it needs that very change."""
    agree = len({tuple(use.fix.changes) if use else () for use in uses}) == 1
    reported = set[Hashable]()
    for finding in sorted(filter(None, uses), key=lambda use: bool(use.fix.changes)):
        # The renderings of one template show the same object several times. Up to its `;`, a message names the API.
        if (key := (finding.block, finding.message.partition(";")[0])) in reported:
            continue
        reported.add(key)
        if finding.fix.changes and not agree:
            risk = CHANGED_SCHEMA.at("this apiVersion also serves an object that cannot take the same change")
            finding = finding.with_risks(risk)
        yield finding


def _describe_removal(removal: Removal) -> str:
    successor = f"its successor is {removal.successor}" if removal.successor else "it has no successor"
    major, minor = removal.release
    return f"{removal.version} {removal.kind} was removed in Kubernetes {major}.{minor}; {successor}"


def _shows_in(text: str) -> bool:
    types = re.findall(r'(?:resource|data)\s+"(\w+)"', text)
    return any(name in RESOURCE_TYPES and not RESOURCE_TYPES[name].only_with for name in types) or bool(
        removals_shown(text, None)
    )


_EXAMPLE = """\
resource "kubectl_manifest" "reader" {
  yaml_body = <<-YAML
    apiVersion: rbac.authorization.k8s.io/VERSION
    kind: ClusterRole
    metadata:
      name: ${var.name}
    rules:
      - apiGroups: [""]
        resources: [pods]
        verbs: [get, list]
  YAML
}
"""

RULE = Rule(
    "removed-api",
    "A manifest or resource type uses an API that Kubernetes has removed",
    _TRIGGERS,
    check,
    Explanation(
        symptom="After a cluster upgrade, `API did not recognize GroupVersionKind from manifest`, `isn't valid for "
        "cluster`, `no matches for kind` or `the server could not find the requested resource`.",
        cause="Kubernetes stops serving a beta API some releases after its successor arrives. The objects live on, "
        "but only under the new version. `--kubernetes-version` limits the rule to what that release has removed, "
        "and picks a successor that it serves.",
        before=_EXAMPLE.replace("VERSION", "v1beta1"),
        after=_EXAMPLE.replace("VERSION", "v1"),
        not_safe="Always: the provider deletes the object and creates it again when its apiVersion changes. A changed "
        "schema, a resource type such as kubernetes_ingress, and a manifest in a file of its own need a person.",
        reasons=(
            *(REPLACES_OBJECT, common_reasons.VARIABLE_DEFAULT, common_reasons.SHARED_LOCAL, CHANGED_SCHEMA),
            *(
                common_reasons.UNREADABLE_TEMPLATE,
                common_reasons.UNFOLLOWABLE,
                common_reasons.LIVE_BRANCH,
                common_reasons.SET_ELSEWHERE,
            ),
        ),
        errors=(
            r"API did not recognize GroupVersionKind from manifest",
            r"isn't valid for cluster, check the APIVersion and Kind fields are valid",
            r"no matches for kind",
            r"the server could not find the requested resource",
        ),
        title="Move off removed Kubernetes APIs",
    ),
    hints=Hints(shows_in=_shows_in),
)
