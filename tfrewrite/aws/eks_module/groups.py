"""What keeps a node group as it is, where that depends on several of its inputs or on the state."""

import json
from collections import defaultdict
from collections.abc import Iterator

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module import version_21 as table
from tfrewrite.aws.eks_module.call_state import CallState
from tfrewrite.aws.eks_module.calls import Call
from tfrewrite.aws.eks_module.change_kinds import Condition
from tfrewrite.aws.eks_module.conversion import Member, Target
from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.inputs import Inputs
from tfrewrite.aws.eks_module.new_code import key_code, map_code
from tfrewrite.aws.eks_module.outcome import Outcome
from tfrewrite.hcl.strings import quote
from tfrewrite.lint.reasons import UNFOLLOWABLE
from tfrewrite.terraform.versions import Versions

_CUSTOM = "CUSTOM"
_RESOURCES = {table.GROUP_MAPS[name]: resource_type for name, resource_type in table.GROUP_RESOURCES.items()}


class Groups:
    def __init__(self, call: Call, outcome: Outcome, running: CallState) -> None:
        self._call, self._outcome, self._running = call, outcome, running

    def keep_managed(self, group: Target) -> None:
        if self._call.submodule:
            _keep_service_cidr(group.inputs, prefers_old=False)
        self._keep_ami_type(group)
        self._check_null_version(group)
        self._check_template(group, table.MANAGED)
        self._keep_placement(group, table.MANAGED, ("enable_efa_support", "create_placement_group"), "subnet_ids")
        config = group.inputs["update_config"]
        if empty := [it for it in group.members if _is_empty(it.possible["update_config"])]:
            # An empty block is refused. With none, EKS replaced one node at a time.
            running = self._from_state(group, empty, table.MANAGED, "update_config", "update_config")
            code = running or "{ max_unavailable = 1 }"
            if not config.is_fixed:
                code = f"try(length({config.code}) > 0 ? {config.code} : {code}, null)"
            group.inputs.assign("update_config", code)

    def keep_self_managed(self, group: Target) -> None:
        self._check_template(group, table.SELF_MANAGED)
        self._keep_placement(group, table.SELF_MANAGED, ("enable_efa_support",), "vpc_zone_identifier")

    def keep_user_data(self, call: Target) -> None:
        _keep_service_cidr(call.inputs, prefers_old=True)
        for member in (it for it in call.members if self._lacks_a_type(it.possible)):
            self._write_ami_types(call, {None: self._type_of_platform(call, member)})

    def _check_null_version(self, group: Target) -> None:
        """With a null, 20 left the group's version alone. On 21 it follows the cluster's."""
        for member in group.members if self._call.submodule == table.CLUSTER else ():
            if member.possible["cluster_version"].may_be_null and not _has_own_ami(member.possible["ami_id"]):
                versions = {it for _, it in self._running.by_group(_RESOURCES[table.MANAGED], "version", member.key)}
                text, place = "a null `cluster_version` now means the cluster's", group.inputs["cluster_version"].place
                if self._running.missing:
                    self._outcome.risk(reasons.NEEDS_STATE, member.name, f"{text}, and {self._running.missing}", place)
                elif versions - set(self._running.values("aws_eks_cluster", "version")):
                    self._outcome.risk(reasons.NEW_EFFECT, member.name, f"{text}, so the group is upgraded", place)

    def _check_template(self, group: Target, kind: str) -> None:
        for member in (it for it in group.members if it.possible.meets(table.HAS_TEMPLATE[kind])):
            for key in table.NAMED_WHEN_NULL if self._call.submodule == table.CLUSTER else ():
                if member.possible[key].may_be_null:
                    text = f"a null `{key}` becomes the module's own text"
                    self._outcome.risk(reasons.NODES_REPLACED, member.name, text, group.inputs[key].place)
            options, value = member.possible["metadata_options"], group.inputs["metadata_options"]
            each, place = Possible.any_of([options, value.on_other_branches]), value.place
            gaps = [f"`{key}` becomes {new}" for key, new in table.METADATA_FILLED_IN.items() if each[key].may_be_unset]
            if options.unread:
                self._outcome.risk(reasons.UNREAD_INPUT, member.name, "`metadata_options` cannot be read", place)
            elif gaps and not options.is_unset:
                self._outcome.risk(
                    reasons.NODES_REPLACED, member.name, f"in `metadata_options`, {', '.join(gaps)}", place
                )

    def _keep_placement(self, group: Target, kind: str, switches: tuple[str, ...], subnets_attribute: str) -> None:
        """Beside a placement group of its own, 20 ignored `placement` and took only the subnets of one zone."""
        inputs, placed = group.inputs, [it for it in group.members if it.possible.meets(Condition(switches))]
        if any(inputs[key].is_fixed_at(True) for key in switches):
            inputs.unset("placement")
        else:
            for member in (it for it in placed if it.possible["placement"].may_be_on):
                self._outcome.risk(
                    reasons.NEW_EFFECT, member.name, "`placement` starts to count", inputs["placement"].place
                )
        several = [it for it in placed if not _is_one_subnet(it.possible["subnet_ids"])]
        if several and (code := self._from_state(group, several, kind, "subnet_ids", subnets_attribute)):
            inputs.assign("subnet_ids", code)

    def _from_state(self, group: Target, members: list[Member], kind: str, key: str, attribute: str) -> str | None:
        """Code for the one value that all these groups run with."""
        found = [it for member in members for it in self._running.by_group(_RESOURCES[kind], attribute, member.key)]
        codes = {_code_of(value) for _, value in found}
        is_shared = len(codes) > 1 or len(members) < len(group.members)
        if problem := self._running.missing or ("other groups or uses share this code" if is_shared else ""):
            text = f"the group changes unless `{key}` is set to its running value, and {problem}"
            for member in members:
                self._outcome.risk(reasons.NEEDS_STATE, member.name, text, group.inputs[key].place)
            return None
        self._outcome.kept += [key] * len(codes)
        return next(iter(codes), None)

    def _lacks_a_type(self, group: Possible) -> bool:
        ami_type = group["ami_type"]
        return ami_type.may_be_unset or _CUSTOM in ami_type.texts

    def _keep_ami_type(self, group: Target) -> None:
        wanted = defaultdict[str | None, set[str]](set)
        for member in group.members:
            self._check_early_type(member, group)
            if member.possible["ami_id"].may_be_null:
                text = "`ami_id` may be null, with which 20 sent no AMI type, release or Kubernetes version"
                self._outcome.risk(reasons.NEW_EFFECT, member.name, text, group.inputs["ami_id"].place)
            for key, ami_type in self._types_to_write(group, member):
                wanted[key].add(ami_type)
        if any(len(types) > 1 for types in wanted.values()):
            text = "the uses of this code run different AMI types, so each must set `ami_type`"
            self._outcome.risk(reasons.NO_EQUIVALENT, group.members[0].name, text, group.inputs["ami_type"].place)
        else:
            self._write_ami_types(group, {key: min(types) for key, types in wanted.items()})

    def _types_to_write(self, group: Target, member: Member) -> Iterator[tuple[str | None, str]]:
        """With the key of each group that the member stands for."""
        ami_type = member.possible["ami_type"]
        if (_CUSTOM in ami_type.texts and not ami_type.may_be_unset) or _has_own_ami(member.possible["ami_id"]):
            if self._lacks_a_type(member.possible):
                yield member.key, self._type_for_running(group, member, _CUSTOM)
        elif ami_type.is_known and not ami_type.may_be_unset:
            return
        elif not self._running.missing:
            for key, running in self._running.by_group(_RESOURCES[table.MANAGED], "ami_type", member.key):
                yield key, self._type_for_running(group, member, str(running))
        else:
            text = f"`ami_type` may be null, which replaces the group, and {self._running.missing}"
            if ami_type.may_be_unset:
                likely = self._type_for_running(group, member, self._likely_type(member))
                text = f"`ami_type` is not set and {self._running.missing}; unless it runs {likely}, it is replaced"
                yield member.key, likely
            self._outcome.risk(reasons.NEEDS_STATE, member.name, text, group.inputs["ami_type"].place)

    def _write_ami_types(self, group: Target, by_key: dict[str | None, str]) -> None:
        inputs, types = group.inputs, set(by_key.values())
        value = inputs["ami_type"]
        is_custom = _CUSTOM in value.possible.texts
        if not types or (types == {table.DEFAULT_AMI_TYPE} and not is_custom):
            return
        has_instances = self._call.submodule and self._call.block.value("for_each")
        own_key = "each.key" if has_instances else group.key_code
        if len(types) == 1:
            code = quote(min(types))
        elif own_key and None not in by_key:
            others = ", ".join(
                f"{key_code(str(key))} = {quote(it)}" for key, it in by_key.items() if it != table.DEFAULT_AMI_TYPE
            )
            code = f"lookup({{ {others} }}, {own_key}, {quote(table.DEFAULT_AMI_TYPE)})"
        else:
            self._outcome.risk(
                reasons.NO_EQUIVALENT, "", "groups that share this code need different `ami_type`s", value.place
            )
            return
        self._outcome.kept.append("ami_type")
        if value.is_fixed_at(_CUSTOM):
            inputs.assign("ami_type", code)
        elif is_custom:
            inputs.assign(
                "ami_type", f'try(coalesce({value.code}), "{_CUSTOM}") == "{_CUSTOM}" ? {code} : {value.code}'
            )
        elif value.possible.may_be_null or not value.possible.is_known:
            inputs.replace_null("ami_type", code)
        else:
            inputs.fall_back("ami_type", code)

    def _type_of_platform(self, group: Target, member: Member) -> str:
        """With an AMI of the group's own, the type only picks the format of the user data."""
        platform = member.possible["platform"]
        names = platform.texts | ({"linux"} if platform.may_be_unset else set())
        if len(names) == 1 and platform.is_known and min(names) in table.AMI_TYPE_OF_PLATFORM:
            return table.AMI_TYPE_OF_PLATFORM[min(names)]
        self._outcome.risk(
            UNFOLLOWABLE,
            member.name,
            "`platform` is not one known value; set `ami_type`",
            group.inputs["platform"].place,
        )
        return table.DEFAULT_AMI_TYPE

    def _type_for_running(self, group: Target, member: Member, running: str) -> str:
        if running == _CUSTOM:
            if not member.possible["ami_id"].may_be_on:
                text = "its type is CUSTOM, and without `ami_id` 21 sends another: set that to its template's image"
                self._outcome.risk(reasons.NO_EQUIVALENT, member.name, text, group.inputs["ami_type"].place)
            return self._type_of_platform(group, member)
        used = [key for key in table.USER_DATA_INPUTS if member.possible[key].may_be_on]
        follows_platform = used and member.possible["ami_type"].may_be_unset
        if follows_platform and _format_of(running) != _format_of(self._type_of_platform(group, member)):
            text = f"its user data changes to the format of {running}, which changes what `{used[0]}` does"
            self._outcome.risk(reasons.NODES_REPLACED, member.name, text, group.inputs[used[0]].place)
        return running

    def _likely_type(self, member: Member) -> str:
        """EKS chose the type when the group was made: Amazon Linux 2 up to Kubernetes 1.29."""
        own = member.possible["cluster_version"]
        version = self._call.arguments.possible["cluster_version"] if own.is_unset else own
        is_early = (
            version.is_known and version.texts and all(Versions.parse(it).within("< 1.30") for it in version.texts)
        )
        return table.AMI_TYPE_OF_PLATFORM["linux"] if is_early else table.DEFAULT_AMI_TYPE

    def _check_early_type(self, member: Member, group: Target) -> None:
        if any(member.possible[key].may_be_on for key in table.USER_DATA_INPUTS):
            for part, release in table.AMI_TYPES_SINCE.items():
                if self._call.is_before(release) and any(part in it for it in member.possible["ami_type"].texts):
                    text = f"from {release}, its `ami_type` and not `platform` picks its user data"
                    self._outcome.risk(reasons.EARLY_RELEASE, member.name, text, group.inputs["ami_type"].place)


def _keep_service_cidr(inputs: Inputs, prefers_old: bool) -> None:
    old, new = (inputs[name] for name in table.SERVICE_CIDR)
    if old.possible.values:
        both = ", ".join(it.code for it in ((old, new) if prefers_old else (new, old)))
        inputs.assign(table.SERVICE_CIDR[1], f"coalesce({both})" if new.possible.values else old.code)


def _is_empty(value: Possible) -> bool:
    return not value.is_unset and not value.may_be_on


def _has_own_ami(ami_id: Possible) -> bool:
    """An attribute of a resource or a data source is an id. Any other unknown value may be empty."""
    is_id = (
        it.text if it.is_known else it.reference and it.reference.address.kind in ("data", "resource")
        for it in ami_id.values
    )
    return not ami_id.may_be_unset and all(is_id)


def _is_one_subnet(subnets: Possible) -> bool:
    return not subnets.may_be_unset and not subnets.unread and len(subnets.keys) == 1


def _format_of(ami_type: str) -> str:
    return ami_type.partition("_")[0]


def _code_of(value: object) -> str:
    """A list of subnets, or the one block of `update_config`."""
    match value:
        case [dict() as block]:
            return map_code({key: json.dumps(it) for key, it in block.items() if it})
        case list():
            return f"[{', '.join(quote(str(it)) for it in sorted(value))}]"
    return "null"
