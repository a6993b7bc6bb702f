"""The providers that take Kubernetes credentials, as a table. Versions are given as constraints."""

from typing import NamedTuple

ALL = (">= 0",)


class ProviderKind(NamedTuple):
    source: str
    section: str | None = None
    """The nested block or object that holds the credentials; None for the provider's own body."""
    no_exec: tuple[str, ...] = ()
    """Releases that lack exec, or whose exec cannot work."""
    refuses_v1alpha1: tuple[str, ...] = ()
    refuses_v1: tuple[str, ...] = ()
    loads_kubeconfig: tuple[str, ...] = ()
    """Releases that read ~/.kube/config unless `load_config_file = false`."""
    loads_kubeconfig_with_exec: tuple[str, ...] = ()
    refuses_load_config_file: tuple[str, ...] = ()
    eager_since: str | None = None
    """The first release that refuses to start while its host is unknown, unless a kubeconfig gives it one."""
    lazy_since: str = ""
    """The first release in which `lazy_load` turns that off."""
    object_syntax: str | None = None
    """The releases that take `section` as an object, where earlier ones take a block."""
    removed_names: tuple[tuple[str, str], ...] = ()
    """Arguments, resources and data sources, each with the only releases that have it."""
    exec_is_typed_object: bool = False
    """`exec = { }` even in a block, and every field must be given."""
    ignored_with: str | None = None
    """An argument that, when true, makes the provider ignore `section`."""

    @property
    def name(self) -> str:
        return self.source.partition("/")[2]


KINDS = (
    ProviderKind(
        "hashicorp/kubernetes",
        no_exec=("< 1.7",),
        refuses_v1alpha1=("> 2.16.1",),
        refuses_v1=("< 2.8",),
        loads_kubeconfig=("< 2",),
        loads_kubeconfig_with_exec=("< 2",),
        refuses_load_config_file=(">= 2",),
    ),
    ProviderKind(
        "hashicorp/helm",
        section="kubernetes",
        no_exec=("< 1", "2.4.0"),
        refuses_v1alpha1=("> 2.5.1",),
        refuses_v1=("< 2.4.1",),
        loads_kubeconfig=(">= 0.9, < 2",),
        loads_kubeconfig_with_exec=(">= 0.9, < 2",),
        refuses_load_config_file=(">= 2",),
        object_syntax=">= 3.0.0-0",
        removed_names=(("helm_repository", ">= 0.9, < 2"), ("install_tiller", "< 1"), ("tiller_image", "< 1")),
    ),
    ProviderKind(
        "gavinbunney/kubectl",
        no_exec=("< 1.1", "~> 1.15.0"),
        refuses_v1alpha1=(">= 1.17",),
        refuses_v1=("< 1.17",),
        loads_kubeconfig=ALL,
        loads_kubeconfig_with_exec=("< 1.13.2",),
    ),
    ProviderKind(
        "alekc/kubectl",
        no_exec=("2.0.0",),
        refuses_v1alpha1=ALL,
        loads_kubeconfig=ALL,
        eager_since="2.3",
        lazy_since="2.4",
    ),
    ProviderKind("fluxcd/flux", section="kubernetes", no_exec=("< 1",), refuses_v1alpha1=ALL),
    ProviderKind("argoproj-labs/argocd", section="kubernetes", no_exec=("< 2.1",), ignored_with="core"),
    ProviderKind("oboukili/argocd", section="kubernetes", no_exec=("< 2.1",), ignored_with="core"),
    ProviderKind("hashicorp/kubernetes-alpha", refuses_v1=ALL, exec_is_typed_object=True),
)

BY_SOURCE = {kind.source: kind for kind in KINDS}
BY_NAME = {kind.name: kind for kind in reversed(KINDS)}
"""What a label means when the module names no source."""
