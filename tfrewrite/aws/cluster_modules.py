"""Public modules that create an EKS cluster, and what their outputs hold at each version."""

import re
from functools import lru_cache
from typing import NamedTuple

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import literal_source
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.values.following import text_of
from tfrewrite.terraform.versions import Versions


class Generation(NamedTuple):
    versions: str
    name_outputs: tuple[str, ...]
    waiting_outputs: tuple[str, ...] = ()
    """Outputs with a `depends_on`: for the API server up to 17, for the access entries from 20.8.5."""
    name_input: str | None = "cluster_name"
    has_connection: bool = True
    """It outputs both the endpoint and the CA."""


class KubernetesResources(NamedTuple):
    """Resources of the module's own that use its caller's kubernetes provider."""

    versions: str
    switches: tuple[str, ...] = ()
    """Inputs of which one must be true."""
    on_by_default: bool = True


class KubeconfigFile(NamedTuple):
    versions: str
    output: str
    switch: str


class ClusterModule(NamedTuple):
    registry: str
    repository: str
    endpoint: str
    ca: str
    switches: tuple[str, ...]
    """Inputs that can turn the cluster off."""
    generations: tuple[Generation, ...]
    region_input: str | None = None
    """An input that overrides the aws provider's region."""
    kubernetes_resources: tuple[KubernetesResources, ...] = ()
    kubeconfig: KubeconfigFile | None = None
    """A file that it writes."""
    allowed: Versions = Versions()
    """What the call's `version` allows."""
    is_at_a_revision: bool = False
    """Its git URL names a commit or a branch, so its version is not known."""

    def installs(self, versions: str) -> bool:
        """A module has no lock file, so `init` takes the newest release that is allowed."""
        wanted = Versions.parse(versions)
        return wanted.low < self.allowed.high <= wanted.high


_WAITING = ("cluster_name", "cluster_endpoint", "cluster_certificate_authority_data")

MODULES = (
    ClusterModule(
        "terraform-aws-modules/eks/aws",
        "terraform-aws-modules/terraform-aws-eks",
        "cluster_endpoint",
        "cluster_certificate_authority_data",
        ("create", "create_eks"),
        (
            Generation("< 12.1", ("cluster_id",)),
            Generation(">= 12.1, < 18", ("cluster_id",), ("cluster_id",)),
            Generation(">= 18, < 18.31", ("cluster_id",)),
            Generation(">= 18.31, < 19", ("cluster_name", "cluster_id")),
            Generation(">= 19, < 20.8.5", ("cluster_name",)),
            Generation(">= 20.8.5, < 21", ("cluster_name",), _WAITING),
            Generation(">= 21", ("cluster_name",), _WAITING, "name"),
        ),
        "region",
        (
            KubernetesResources(">= 8, < 18", ("manage_aws_auth",)),
            KubernetesResources(">= 18.20, < 20", ("manage_aws_auth_configmap", "create_aws_auth_configmap"), False),
        ),
        KubeconfigFile("< 18", "kubeconfig_filename", "write_kubeconfig"),
    ),
    ClusterModule(
        "cloudposse/eks-cluster/aws",
        "cloudposse/terraform-aws-eks-cluster",
        "eks_cluster_endpoint",
        "eks_cluster_certificate_authority_data",
        ("enabled",),
        (Generation(">= 0", ("eks_cluster_id",), name_input=None),),
    ),
    ClusterModule(
        "aws-ia/eks-blueprints/aws",
        "aws-ia/terraform-aws-eks-blueprints",
        "eks_cluster_endpoint",
        "eks_cluster_certificate_authority_data",
        ("create_eks",),
        (
            Generation("< 4.0.4", ("eks_cluster_id",), has_connection=False),
            Generation(">= 4.0.4, < 5", ("eks_cluster_id",)),
        ),
        kubernetes_resources=(KubernetesResources(">= 4, < 5"),),
    ),
)

_REGISTRY = re.compile(r"(?:registry\.(?:terraform\.io|opentofu\.org)/)?(.*)")
_GIT = re.compile(r"(?:git::)?(?:\w+://)?(?:git@)?github\.com[:/]([^/]+/[^/?]+?)(?:\.git)?(?:/|//|//\.)?(?:\?(.*))?")
_REF = re.compile(r"(?:^|&)ref=(?:tags/)?([^&]*)")


def known_module(call: Section | None) -> ClusterModule | None:
    """The table's row for a `module` block, with only the generations that its version allows."""
    return _find(call.module.workspace.source_of(call) or "", text_of(call.value("version")) or "") if call else None


def cluster_modules_in(module: Module) -> list[tuple[Section, ClusterModule]]:
    """Calls are long, so those whose source plainly names another module are not parsed."""
    found = []
    for source, header in module.headers("module"):
        address = literal_source(source, header)
        call = module.declaration(Address.of(*header.words)) if address is None or _find(address, "") else None
        if call and (known := known_module(call)) and (call, known) not in found:
            found.append((call, known))
    return found


@lru_cache(maxsize=256)
def _find(source: str, version: str) -> ClusterModule | None:
    git, registry = _GIT.fullmatch(source), _REGISTRY.fullmatch(source)
    ref = _REF.search(git[2] or "") if git else None
    for module in MODULES:
        if git and git[1].lower() == module.repository:
            allowed = Versions.parse(ref[1] if ref and "." in ref[1] else "")
        elif registry and registry[1].lower() == module.registry:
            allowed = Versions.of_module(version)
        else:
            continue
        generations = tuple(each for each in module.generations if Versions.parse(each.versions) & allowed)
        module = module._replace(is_at_a_revision=ref is not None and "." not in ref[1])
        return module._replace(generations=generations, allowed=allowed) if generations else None
    return None


def name_outputs(module: ClusterModule) -> set[str]:
    """The outputs that hold the name at some allowed version: a working configuration has such a version."""
    return {output for generation in module.generations for output in generation.name_outputs}
