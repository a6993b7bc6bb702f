"""The identity that creates or looks up a provider's cluster, which need not be the one that signs its token."""

from tfrewrite.aws import reasons
from tfrewrite.aws.cluster_name_arg import data_source_of_host
from tfrewrite.aws.cluster_names import CLUSTER
from tfrewrite.aws.identity import identity_of, identity_of_data_source
from tfrewrite.aws.provider_settings import Identity
from tfrewrite.kubernetes.connections import HOST, Connection
from tfrewrite.terraform.providers import ProviderName, default_provider, passed_by, provider_blocks, provider_of
from tfrewrite.terraform.references import reached_from
from tfrewrite.terraform.source import Source

HIDE_A_ROLE = (reasons.CALLER_IDENTITY, reasons.ROLE_CHAIN, reasons.WEB_IDENTITY)


def identity_of_cluster(connection: Connection, target: Source) -> Identity:
    if data_source := data_source_of_host(connection):
        return identity_of_data_source(data_source, connection.provider.block, target)
    return identity_of(connection.module, _cluster_provider(connection), target)


def lacks_part_of(signer: Identity, cluster: Identity) -> bool:
    """Whether exec-identity would report an exec that signs as `signer`."""
    if signer.role or signer.environment or signer.risks == cluster.risks != []:
        return False
    has_hidden_role = any(risk.reason in HIDE_A_ROLE for risk in cluster.risks)
    return bool(cluster.role or (not signer.profile and (cluster.profile or has_hidden_role)))


def _cluster_provider(connection: Connection) -> ProviderName:
    """The aws configuration that creates the host's cluster, or else the default one."""
    default = default_provider(connection.module, "aws")
    if provider_blocks(connection.module, default.label).keys() == {default}:
        return default
    for reference in reached_from(filter(None, [connection.section.value(HOST)])):
        if reference.address.is_a("resource", CLUSTER) and reference.declaration:
            return provider_of(reference.declaration)
        if reference.address.kind == "module" and reference.declaration:
            return passed_by(reference.declaration, default) or default
    return default
