"""What makes a provider need its cluster while Terraform plans."""

from tfrewrite.kubernetes.connections import Connection, Provider
from tfrewrite.kubernetes.kubeconfig import LAZY
from tfrewrite.terraform.provider_users import ProviderUser, users_of


def manifests_of(provider: Provider) -> list[ProviderUser]:
    if not provider.kind.name.startswith("kubernetes"):
        return []
    return [user for user in users_of(provider.module, "kubernetes_manifest") if user.provider == provider.name]


def configures_eagerly(connection: Connection) -> bool:
    provider = connection.provider
    if provider.kind.eager_since is None or connection.has(LAZY):
        return False
    return not provider.is_one_of((f"< {provider.kind.eager_since}",))
