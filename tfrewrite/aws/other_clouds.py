"""Direct references for a lookup of an AKS or a GKE cluster."""

from tfrewrite.aws.reasons import DEPENDENCY_CYCLE
from tfrewrite.aws.waits import lost_waits, would_close_a_cycle
from tfrewrite.clouds.owners import awaited_cluster, direct_code, is_lookup
from tfrewrite.kubernetes.connections import Connection
from tfrewrite.kubernetes.reasons import (
    LOST_WAIT,
)
from tfrewrite.lint import (
    Fix,
    Reason,
    Reference,
    Risk,
)
from tfrewrite.lint.mocks import mocked_in_tests, overridden_in_tests
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.plan_time import deferred_read
from tfrewrite.terraform.providers import default_provider
from tfrewrite.terraform.references import addresses_in, expression, reached_from

TOKEN_STAYS = Reason(
    "token-stays",
    "unsafe",
    "The token stays and is deferred too, so direct references alone would connect as anonymous.",
    "Fix static-token as well, or remove the dependencies of the token's data source.",
)


def other_cloud_fix(connection: Connection) -> tuple[Address, Fix] | None:
    """With the lookup that is read."""
    section, module = connection.section, connection.module
    reads = [it for it in reached_from(section.expressions()) if is_lookup(it.address) and it.path != ("name",)]
    owners = {read: owner for read in reads if read.declaration and (owner := awaited_cluster(read.declaration))}
    if not owners:
        return None
    codes = {it: owner if isinstance(owner, Risk) else direct_code(it, owner) for it, owner in owners.items()}
    if risks := [code for code in codes.values() if isinstance(code, Risk)]:
        fix = Fix.by_hand(*dict.fromkeys(risks))
    else:
        fix = _replace_reads(connection, {read: str(code) for read, code in codes.items()})
    lookup = next(iter(owners)).address
    mocked = mocked_in_tests(module, default_provider(module, lookup.type.partition("_")[0]).label)
    return lookup, fix.with_risks(*mocked)


def _replace_reads(connection: Connection, codes: dict[Reference, str]) -> Fix:
    """These providers have no argument that could carry a wait, as `--cluster-name` does."""
    block, module, risks = connection.provider.block, connection.module, list[Risk]()
    lookups = list(filter(None, dict.fromkeys(read.declaration for read in codes)))
    arguments = [value for lookup in lookups for value in lookup.expressions()]
    waits = lost_waits(block, [*arguments, *(read.value for read in codes)], codes.values())
    if lost := [wait for wait in waits if wait not in (lookup.address for lookup in lookups)]:
        risks.append(LOST_WAIT.at(f"it would no longer wait for {', '.join(lost)}"))
    if cycle := next((code for code in codes.values() if would_close_a_cycle(block, code, block.whole.source)), None):
        risks.append(DEPENDENCY_CYCLE.at(cycle))
    token = connection.section.value("token")
    if token and (late := deferred_read(token)) and not is_lookup(late.address):
        risks.append(TOKEN_STAYS.at(str(late.address)))
    direct = filter(None, (expression(module, code, block.whole.source) for code in codes.values()))
    owners = [address for value in direct for address in addresses_in(value)]
    risks += overridden_in_tests(module, [*owners, *(read.address for read in codes)])
    return Fix([change for read, code in codes.items() for change in read.value.replace(code)], risks)
