"""What a release's switches and its `ignore_changes` say."""

from tfrewrite.hcl import nodes
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.every_use import possible_texts


def may_be_on(block: Section, switch: str) -> bool:
    value = block.value(switch)
    return value is not None and bool(set(possible_texts(value)) - {None, "false"})


def is_on(block: Section, switch: str) -> bool:
    value = block.value(switch)
    return value is not None and possible_texts(value) == ["true"]


def may_be_absent(block: Section, argument: str) -> bool:
    value = block.value(argument)
    return value is None or None in possible_texts(value)


def ignore_changes_of(release: Section) -> Expression | None:
    """An override's `lifecycle` block replaces only the arguments that it sets."""
    layers = (Section(release.module, (layer,)) for layer in reversed(release.layers))
    values = (lifecycle.value("ignore_changes") for layer in layers for lifecycle in layer.blocks("lifecycle"))
    return next(filter(None, values), None)


def ignores(release: Section, *arguments: str) -> bool:
    """Whether `ignore_changes` covers one of these arguments, or a part of one."""
    ignored = ignore_changes_of(release)
    if ignored is None:
        return False
    items = ignored.node.items if isinstance(ignored.node, nodes.Tuple) else [ignored.node]
    names = {ignored.at(item).text.strip('"').partition("[")[0].partition(".")[0] for item in items}
    return not names.isdisjoint(("all", *arguments))
