"""The tables agree with both versions' inputs and outputs, as scripts/list-eks-inputs lists them."""

import pytest

from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.interfaces import interfaces

OLD, NEW = interfaces(table.OLD), interfaces(table.NEW)
each_submodule = pytest.mark.parametrize("submodule", table.ARGUMENTS)


def gone(shape):
    return {*shape.renamed, *shape.removed, *shape.folded.values()}


def at(keys, path):
    for step in path.split("."):
        keys = keys[step]
    return keys


def shapes_in(shape, keys):
    yield shape, keys
    for name, inner in shape.inner.items():
        yield from shapes_in(inner, at(keys, shape.renamed.get(name, name)))


def test_every_submodule_has_a_table_or_is_gone():
    assert set(table.ARGUMENTS) == set(OLD) & set(NEW) == set(OLD) - {table.AWS_AUTH}


@each_submodule
def test_exactly_the_arguments_that_went_are_renamed_removed_or_folded(submodule):
    assert gone(table.ARGUMENTS[submodule]) == OLD[submodule].inputs.keys() - NEW[submodule].inputs.keys()


@pytest.mark.parametrize("name", table.GROUP_MAPS)
def test_exactly_the_keys_that_went_from_a_group_are_renamed_or_removed(name):
    assert gone(table.ARGUMENTS[table.CLUSTER].inner[name]) == OLD[""].inputs[name].keys() - NEW[""].inputs[name].keys()


@pytest.mark.parametrize("name", table.GROUP_MAPS)
def test_each_new_key_of_a_group_is_known_to_start_counting(name):
    shape = table.ARGUMENTS[table.CLUSTER].inner[name]
    new = NEW[""].inputs[name].keys() - OLD[""].inputs[name].keys() - set(shape.newly_read)
    # The first two are declared and never passed on. The others only describe a group that has rules.
    idle = {"cluster_primary_security_group_id", "use_custom_launch_template", "create_security_group"}
    assert {key for key in new - idle if not key.startswith("security_group_")} == set()


@each_submodule
def test_every_name_that_the_tables_write_is_taken_by_version_21(submodule):
    for shape, keys in shapes_in(table.ARGUMENTS[submodule], NEW[submodule].inputs):
        for name in (*shape.renamed.values(), *shape.newly_read, *shape.required, *(it.key for it in shape.defaults)):
            assert at(keys, name) is not None


@each_submodule
def test_each_nested_key_that_is_no_longer_read_is_in_the_tables(submodule):
    known = {name for shape, _ in shapes_in(table.ARGUMENTS[submodule], NEW[submodule].inputs) for name in gone(shape)}
    unread = [read.split(".") for read in set(OLD[submodule].reads) - set(NEW[submodule].reads)]
    # The policy of Karpenter 0.33, and the warm pool's own block, went whole.
    assert [read for read in unread if known.isdisjoint(read) and read[0] != "instance_reuse_policy"] == []


@each_submodule
def test_each_changed_default_is_written_out(submodule):
    shape, old, new = table.ARGUMENTS[submodule], OLD[submodule], NEW[submodule]

    def default(interface, name):
        return sorted(interface.defaults.get(name, "").split())

    pairs = [(name, shape.renamed.get(name, name)) for name in old.inputs]
    changed = {name for name, now in pairs if now in new.inputs and default(old, name) != default(new, now)}
    # The type comes from the state or from `platform`. Encryption stays on: its default is now in the type.
    elsewhere = {"ami_type", "cluster_encryption_config"}
    assert changed - elsewhere <= {row.key for row in shape.defaults if row.if_absent}
    for row in (it for it in shape.defaults if it.key in changed and it.key != "metadata_options"):
        assert row.code == old.defaults.get(row.key, '""')


@each_submodule
def test_exactly_the_outputs_that_went_are_listed(submodule):
    assert set(table.REMOVED_OUTPUTS.get(submodule, ())) == set(OLD[submodule].outputs) - set(NEW[submodule].outputs)
