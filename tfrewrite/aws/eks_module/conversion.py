"""Applies a table of shapes to a value. It knows no input by name."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tfrewrite.aws.eks_module import reasons
from tfrewrite.aws.eks_module.change_kinds import Effect, Shape
from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.inputs import Inputs
from tfrewrite.aws.eks_module.interfaces import Keys
from tfrewrite.aws.eks_module.new_code import key_code, map_code, operand_code
from tfrewrite.aws.eks_module.operands import Operand, Rewrite
from tfrewrite.aws.eks_module.outcome import Outcome, where
from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.terraform.sections import Change, Expression

Elements = Sequence[tuple[str | None, Possible]]


class Member(NamedTuple):
    """One object that a piece of code may stand for, such as one group of a loop."""

    key: str | None
    possible: Possible
    name: str
    """For messages."""


class Target(NamedTuple):
    """What a step that no table can express works on."""

    inputs: Inputs
    members: list[Member]
    """Without those that are switched off."""
    key_code: str | None
    """Reads a member's key."""


@dataclass(frozen=True)
class Site:
    """What is known of the place where a value is passed."""

    shape: Shape
    accepted: Keys
    """The keys that the new version takes here."""
    name: str = ""
    """The group or the like that it belongs to, for messages."""
    step: Callable[[Target], None] | None = None
    effects: Sequence[Effect] = ()
    """Besides those of the shape."""
    defaults: Operand | None = None
    inherited: Collection[str] = ()
    """The keys that the old version read from the defaults."""

    def below(self, key: str) -> "Site":
        accepted = self.accepted
        for step in self.shape.renamed.get(key, key).split("."):
            accepted = accepted.get(step, {})
        return Site(self.shape.inner[key], accepted, self.name)


class Conversion:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome

    def convert_arguments(self, call: Operand, site: Site, special: Mapping[str, Site]) -> Rewrite:
        """`special` has the arguments that need more than their shape, by their old name."""
        inputs, shape = Inputs(call), site.shape
        for key in shape.inner:
            below = special.get(key) or site.below(key)
            if key in shape.folded:
                defaults = inputs[shape.folded[key]].with_other_objects()._replace(follows_locals=False)
                inputs.remove(shape.folded[key])
                if defaults.may_be_turned_on:
                    below = replace(below, defaults=defaults)
            self._convert_key(inputs, key, below)
        self._apply_rows(inputs, [Member(None, inputs.possible, "")], site, None)
        return inputs.result()

    def _convert_key(self, inputs: Inputs, key: str, site: Site) -> None:
        value, shape = inputs[key], site.shape
        possible = value.possible
        if possible.is_unset and not (site.step and value.may_be_turned_on):
            return
        if shape.empty_becomes and not value.may_be_turned_on:
            if shape.empty_becomes == "absent":
                inputs.unset(key)
            else:
                inputs.assign(key, "null")
            return
        rewrite = self._collection(value, site) if shape.collection else self._object(value, [(None, possible)], site)
        if shape.empty_becomes and value.may_be_empty:
            rewrite = _null_if_empty(value, rewrite)
        if rewrite.code is not None and possible.may_be_unset:
            rewrite = value.wrapped("try(", rewrite, ", null)")
        inputs.rewrite(key, rewrite)

    def _collection(self, value: Operand, site: Site) -> Rewrite:
        literal, elements, shape = value.literal, list(value.possible.elements()), site.shape
        taken = {key: Possible.any_of(it for other, it in elements if other == key) for key, _ in elements}
        for key, element in value.on_other_branches.elements():
            if key is not None and (key not in taken or element.unlike(taken[key])):
                elements.append((key, element))
        items = _items(literal) if literal else None
        if literal is None or items is None:
            return self._loop(value, elements, site)
        found = list[Change]()
        for key, key_node, node in items:
            own = [it for it in elements if key in (None, it[0])] if value.possible.is_known else []
            if key is None and isinstance(literal.node, nodes.Object):
                keys = Possible.of(literal.at(key_node or node))
                own = [(name, Possible.of(literal.at(node))) for name in (keys.texts if keys.is_known else [None])]
            item = value.at(node, literal, Possible.any_of(possible for _, possible in own))
            code = literal.at(key_node).text if key_node and key is None else None
            found += item.in_place(self._object(item, own or [(key, item.possible)], site, code))
        rewrite = Rewrite(changes=found)
        if literal.text.startswith("{") == (shape.collection == "map"):
            return rewrite
        if shape.collection == "list":
            return value.wrapped("values(", rewrite, ")")
        if isinstance(literal.node, nodes.Tuple) and all(isinstance(it, nodes.Object) for it in literal.node.items):
            return Rewrite(changes=[*_list_to_map(literal, _map_keys(elements, len(items), shape)), *found])
        code, elsewhere = value.as_code(rewrite)
        return Rewrite(_loop_code(value._replace(code=str(code)), shape, shape.noun), elsewhere)

    def _loop(self, value: Operand, elements: Elements, site: Site) -> Rewrite:
        if site.step and not elements and not value.is_fixed:
            # The files give it no element, so those that are running come from `-var` or the like.
            elements = [(None, Possible.unknown(value.place))]
        item = value.computed(site.shape.noun, Possible.any_of(possible for _, possible in elements))
        body = self._object(item, elements, site, "key")
        if body.code is None and not value.on_any_branch.may_be_other_than(str(site.shape.collection)):
            return body
        return Rewrite(_loop_code(value, site.shape, body.code or item.code), body.changes)

    def _object(self, value: Operand, elements: Elements, site: Site, key_code: str | None = None) -> Rewrite:
        taken, value = value.possible, value.with_other_objects()
        keys = dict.fromkeys(key for key, _ in elements)
        elements = [*elements, *((key, Possible((it,))) for it in value.possible.unlike(taken) for key in keys)]
        inputs, shape = Inputs(value, site.defaults, site.inherited), site.shape
        members = [Member(key, inputs.with_defaults(it), site.name or _name(shape, key)) for key, it in elements]
        names = {member.name for member in members}
        site = replace(site, name=names.pop() if len(names) == 1 else _name(shape, None))
        for operand in filter(None, (value, site.defaults)):
            self._check_keys(operand, site)
        if site.defaults:
            unused = [key for key in site.defaults.possible.keys if key not in site.inherited]
            inputs.not_inherited = [key for key in unused if key in site.accepted]
            for key in unused:
                self._outcome.note(f"version 20 ignored `{key}` in the defaults, so it is not passed on")
        for key in shape.inner:
            self._convert_key(inputs, key, site.below(key))
        self._apply_rows(inputs, members, site, key_code)
        return inputs.result()

    def _check_keys(self, value: Operand, site: Site) -> None:
        shape = site.shape
        if (place := value.possible.unread) and (site.step or _concerns_keys(shape)):
            self._outcome.risk(
                reasons.UNREAD_INPUT, site.name, f"the keys of {where(place)} cannot be read", value.place
            )
        known = {*site.accepted, *shape.renamed, *shape.removed}
        for key in value.possible.keys if site.accepted and value is not site.defaults else ():
            if key not in known:
                self._outcome.note(f"neither version reads the key `{key}`", site.name)

    def _apply_rows(self, inputs: Inputs, members: list[Member], site: Site, key_code: str | None) -> None:
        shape = site.shape
        running = [member for member in members if not _is_switched_off(member, inputs)]
        for member in running:
            self._report((*shape.effects, *site.effects), member, inputs)
            for key in shape.newly_read:
                if member.possible[key].may_be_on:
                    self._outcome.risk(reasons.NEW_EFFECT, member.name, f"`{key}` starts to count", inputs[key].place)
        for row in shape.defaults:
            settled = tuple(it for it in row.when.unless if _is_settled(inputs[it[0]]))
            concerned = [it.possible[row.key] for it in members if it.possible.meets(row.when._replace(unless=settled))]
            value = inputs[row.key]
            if row.if_null and any(it.may_be_null for it in concerned):
                if row.if_absent or not value.possible.may_be_absent:
                    inputs.replace_null(row.key, row.code)
                else:
                    inputs.assign(row.key, f"try({value.code} == null ? {row.code} : {value.code}, null)")
            elif row.if_absent and any(it.may_be_absent for it in concerned) and (running or site.name):
                inputs.fall_back(row.key, row.code)
            else:
                continue
            self._outcome.kept.append(row.key)
        if site.step:
            site.step(Target(inputs, running, key_code))
        for key in shape.removed:
            if any(key in it.when.any_of for it in shape.effects) and not inputs[key].is_fixed:
                self._outcome.note(f"what is given for `{key}` has no effect any more", site.name)
            inputs.remove(key)
        rename_keys(inputs, shape)

    def _report(self, effects: Sequence[Effect], member: Member, inputs: Inputs) -> None:
        for when, reason, text in effects:
            if member.possible.meets(when):
                key = next((it for it in when.any_of if member.possible[it].may_be_on), None)
                place = inputs[key].place if key else inputs.own.place
                if reason:
                    self._outcome.risk(reason, member.name, text, place)
                else:
                    self._outcome.note(text, member.name)


def rename_keys(inputs: Inputs, shape: Shape) -> None:
    nested = set[str]()
    for key, new_key in shape.renamed.items():
        value, (outer, _, inner) = inputs[key], new_key.partition(".")
        if not value.possible.values:
            continue
        if inner:
            code = inputs.take(key)
            is_bare = value.possible.may_be_absent and code == value.code
            inputs.assign(outer, map_code({inner: f"try({code}, null)" if is_bare else code}))
            nested.add(outer)
        else:
            inputs.remove(new_key)
            inputs.rename(key, new_key)
    for key, code in shape.required.items():
        if key not in nested and inputs[key].possible.may_be_absent:
            inputs.fall_back(key, code)


def _null_if_empty(value: Operand, rewrite: Rewrite) -> Rewrite:
    node = value.place.node
    if value.is_written and isinstance(node, nodes.Conditional) and rewrite.code is None:
        branches = [value.at(it, value.place, Possible()) for it in node.items[1:]]
        empty = [it for it in branches if it.may_be_empty]
        if len(empty) == 1 and not empty[0].may_be_turned_on:
            return Rewrite(changes=[*rewrite.changes, *empty[0].in_place(Rewrite("null"))])
    code, elsewhere = value.as_code(rewrite)
    return Rewrite(f"length({value.code}) > 0 ? {operand_code(str(code))} : null", elsewhere)


def _is_switched_off(member: Member, inputs: Inputs) -> bool:
    return member.possible["create"].is_always(False) and _is_settled(inputs["create"])


def _is_settled(switch: Operand) -> bool:
    """A variable that turns something off may be set outside the files."""
    return switch.is_fixed or not switch.is_written


def _concerns_keys(shape: Shape) -> bool:
    return any((shape.renamed, shape.removed, shape.newly_read, shape.inner, shape.defaults))


def _name(shape: Shape, key: str | None) -> str:
    return "" if shape.collection != "map" else f"{shape.noun} `{key}`" if key else f"a computed {shape.noun}"


def _items(literal: Expression) -> list[tuple[str | None, nodes.Node | None, nodes.Node]] | None:
    """The key, the key's code and the code of each element. None if the elements are not written here."""
    node, text = literal.node, literal.source.text
    if isinstance(node, nodes.Object):
        return [(it.name, it.key, it.value) for it in node.attributes()]
    if isinstance(node, nodes.Tuple):
        return [(str(index), None, it) for index, it in enumerate(node.items)]
    if not isinstance(node, nodes.For):
        return None
    if text[node.start] == "[":
        return [(None, None, node.items[1])]
    is_grouped = text[node.items[2].end : node.end].lstrip().startswith("...")
    return None if is_grouped else [(None, node.items[1], node.items[2])]


def _loop_code(value: Operand, shape: Shape, body: str) -> str:
    source, line_break = operand_code(value.code), "\n" * ("\n" in body)
    if shape.collection == "list":
        return f"[{line_break}for {shape.noun} in {source} : {body}{line_break}]"
    if value.possible.may_be_a_set:  # The key of a set's element is the element itself.
        source = f"[for {shape.noun} in {source} : {shape.noun}]"
    is_list = shape.is_ordered and not value.possible.may_be_other_than("list")
    key = 'format("%02d", key)' if is_list else "key"
    space = line_break or " "
    return f"{{{space}for key, {shape.noun} in {source} : {key} => {body}{space}}}"


def _map_keys(elements: Elements, size: int, shape: Shape) -> list[str]:
    """Names taken from the objects if they will do, and otherwise the indexes."""
    if not shape.key_from:
        return [str(index) for index in range(size)]
    values = [Possible.any_of(it[shape.key_from] for key, it in elements if key == str(at)) for at in range(size)]
    names = [re.sub(r"^.*/", "", min(it.texts)) for it in values if it.is_known and len(it.texts) == 1]
    if len(set(names)) == size and not (shape.is_ordered and names != sorted(names)):
        return names
    return [str(index).zfill(len(str(size - 1))) for index in range(size)]


def _list_to_map(literal: Expression, keys: list[str]) -> list[Change]:
    node, text = literal.node, literal.source.text
    assert isinstance(node, nodes.Tuple)
    edits = [
        Edit(node.start, node.start + 1, "{ " if text[node.start + 1] == "{" else "{"),
        Edit(node.end - 1, node.end, " }" if text[node.end - 2] in "}," else "}"),
        *(Edit(item.start, item.start, f"{key_code(key)} = ") for key, item in zip(keys, node.items, strict=True)),
    ]
    return [Change(literal.source, edit) for edit in edits]
