"""What worked on helm 2, and makes a plan on helm 3 fail, lose a release or print a secret."""

from collections.abc import Iterator

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.chart_version import names_one_chart
from tfrewrite.kubernetes.helm.local_charts import files_at
from tfrewrite.kubernetes.helm.release_settings import ignores, may_be_absent, may_be_on
from tfrewrite.kubernetes.helm.schema import RELEASE, block_type, helm_blocks
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.nesting import nested
from tfrewrite.terraform.plan_time import is_read_late
from tfrewrite.terraform.references import Reference, addresses_in
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.values.dependencies import references_leading_to
from tfrewrite.terraform.values.every_use import possible_texts

_MAY_WRITE_FILES = ("null_resource", "terraform_data", "local_file", "local_sensitive_file")


def risks_of_planning(release: Section) -> Iterator[Risk]:
    if may_be_on(release, "verify") and may_be_absent(release, "keyring"):
        yield reasons.KEYRING.at("`verify` may be true with no `keyring`")
    password = release.value("repository_password")
    if password and ignores(release, "repository_password") and UNKNOWN in possible_texts(password):
        yield reasons.IGNORED_PASSWORD.at()
    if release.blocks("set_sensitive") and _plans_manifests(release.module):
        yield reasons.MANIFEST_SECRET.at()
    for name in ("repository", "chart"):
        value = release.value(name)
        if value and (source := next(filter(_is_known_late, references_leading_to(value)), None)):
            yield reasons.UNKNOWN_AT_PLAN.at(f"`{name}` comes from {source.address}")
    if _may_be_written_at_apply(release):
        yield reasons.UNKNOWN_AT_PLAN.at("the chart is not in the repository, and `depends_on` may write it")


def _plans_manifests(module: Module) -> bool:
    blocks = [block for each in module.with_callers() for block in helm_blocks(each)]
    experiments = [nested(block, "experiments") for block in blocks if block_type(block) == "provider"]
    return any(each.unreadable or any(may_be_on(it, "manifest") for it in each.sections) for each in experiments)


def _is_known_late(reference: Reference) -> bool:
    block = reference.declaration
    if block is None or _reads_an_argument(reference, block):
        return False
    return reference.address.kind == "resource" or is_read_late(reference)


def _reads_an_argument(reference: Reference, block: Section) -> bool:
    return bool(reference.path) and block.value(str(reference.path[0])) is not None


def _may_be_written_at_apply(release: Section) -> bool:
    chart, depends_on = release.value("chart"), release.value("depends_on")
    if not (chart and depends_on and any(address.type in _MAY_WRITE_FILES for address in addresses_in(depends_on))):
        return False
    is_url = any(text and "://" in text for text in possible_texts(chart))
    return not is_url and names_one_chart(release) and not files_at(release.value("repository") or chart)


def risks_of_connection(provider: Section) -> Iterator[Risk]:
    if not _has_releases(provider.module):
        return
    settings = [provider.value("kubernetes"), *(block.whole for block in provider.blocks("kubernetes"))]
    for reference in (each for setting in filter(None, settings) for each in references_leading_to(setting)):
        if is_read_late(reference) and _is_known_late(reference):
            yield reasons.DEFERRED_PROVIDER.at(str(reference.address))


def _has_releases(module: Module) -> bool:
    """A child, even one that cannot be read, may have some."""
    return bool(module.addresses(*RELEASE) or module.addresses("module"))
