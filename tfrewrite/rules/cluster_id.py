"""The community module's `cluster_id` becomes `cluster_name` where it is used as the cluster's name."""

from collections.abc import Iterator

from tfrewrite.aws.arguments import arguments_of
from tfrewrite.aws.cluster_id_fix import read_the_name
from tfrewrite.aws.cluster_names import AUTH, CLUSTER, null_cluster_ids
from tfrewrite.kubernetes.checks import PROVIDERS
from tfrewrite.kubernetes.connections import connections_in
from tfrewrite.lint import (
    Context,
    Explanation,
    Expression,
    Finding,
    Module,
    Rule,
    Section,
    Trigger,
    common_reasons,
)

_DATA_SOURCES = (Trigger("data", CLUSTER), Trigger("data", AUTH), Trigger("ephemeral", AUTH))
_MESSAGE = "from version 19 of the module `cluster_id` is not the cluster's name: it is null or empty"


def check(context: Context) -> Iterator[Finding]:
    module = context.module
    if module.addresses("module") or module.callers:
        for block, place, name in _names(module):
            if reads := null_cluster_ids(name):
                yield Finding(
                    block, place, _MESSAGE, "Use the module's `cluster_name` output.", read_the_name(reads, module)
                )


def _names(module: Module) -> Iterator[tuple[Section, Expression, Expression]]:
    """Each expression that must be a cluster's name, with its block and the place to report."""
    for block_type, data_source in _DATA_SOURCES:
        for block in filter(None, map(module.declaration, module.addresses(block_type, str(data_source)))):
            if name := block.value("name"):
                yield block, block.place("name"), name
    for connection in (each for first in connections_in(module) for each in first.for_each_exec()):
        if connection.exec:
            for name in arguments_of(connection.exec).cluster_names:
                yield connection.provider.block, connection.exec.section.place("args"), name


_EXAMPLE = """\
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"
}

data "aws_eks_cluster" "main" {
  name = module.eks.OUTPUT
}
"""

RULE = Rule(
    "cluster-id",
    "The community module's `cluster_id` is used as the cluster's name, which it is not from version 19",
    (*_DATA_SOURCES, *PROVIDERS),
    check,
    Explanation(
        symptom='After an upgrade of terraform-aws-modules/eks, `The argument "name" is required, but no definition '
        "was found`, `Null value found in list`, or `Unauthorized`.",
        cause="Up to version 18 `cluster_id` held the cluster's name. From 19 it holds the id of a cluster on "
        "Outposts, and is null or empty for any other. The name is in `cluster_name`.",
        before=_EXAMPLE.replace("OUTPUT", "cluster_id"),
        after=_EXAMPLE.replace("OUTPUT", "cluster_name"),
        not_safe="When it is in a shared local or in another module, or a test overrides the module.",
        reasons=(common_reasons.SET_ELSEWHERE, common_reasons.MOCKED_VALUE),
        errors=(r"module\.[\w-]+\.cluster_id\b",),
        title="Use cluster_name, not cluster_id",
    ),
    order=5,
)
