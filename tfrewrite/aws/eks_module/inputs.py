"""The arguments of a call, or the keys of an object, with what is to change in them."""

from collections.abc import Collection, Iterator

from tfrewrite.aws.eks_module.input_values import Possible
from tfrewrite.aws.eks_module.new_code import (
    Line,
    add_lines,
    key_code,
    map_code,
    object_code,
    operand_code,
    put,
    without_copied_comments,
)
from tfrewrite.aws.eks_module.operands import Operand, Rewrite
from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.strings import quote
from tfrewrite.terraform.sections import Change, Expression, changes

_STAY_LAST = ("tags", "depends_on", "providers")


class Inputs:
    """Every key is given by its old name. `defaults` has those of `inherited` that the object lacks."""

    def __init__(self, own: Operand, defaults: Operand | None = None, inherited: Collection[str] = ()) -> None:
        self.own, self._defaults, self._inherited = own, defaults, inherited
        self.possible = self.with_defaults(own.possible)
        self._literal = own.literal_object
        self._renamed, self._removed = dict[str, str](), set[str]()
        self._values, self._fallbacks = dict[str, Rewrite](), dict[str, str]()
        self._elsewhere = list[Change]()
        self.not_inherited = list[str]()
        """Keys of the defaults that must not reach the object."""

    def with_defaults(self, possible: Possible) -> Possible:
        return possible.over(self._defaults.possible, self._inherited) if self._defaults else possible

    def __getitem__(self, key: str) -> Operand:
        own = self.own.attribute(key)
        default = self._defaults.attribute(key) if self._defaults and key in self._inherited else None
        if not own.possible.may_be_absent or default is None or not default.possible.values:
            return own
        if not own.possible.values:
            return default
        return own.computed(f"try({own.code}, {default.code})", self.possible[key])

    def rename(self, key: str, new_key: str) -> None:
        self._renamed[key] = new_key

    def remove(self, key: str) -> None:
        """For a key that the new version does not have, so that a computed object may keep it."""
        self._removed.add(key)

    def unset(self, key: str) -> None:
        if self._literal and not self._may_inherit_by_merge(key):
            self.remove(key)
        elif self[key].possible.values:
            self.assign(key, "null")

    def assign(self, key: str, code: str) -> None:
        self.rewrite(key, Rewrite(code))

    def rewrite(self, key: str, rewrite: Rewrite) -> None:
        if rewrite:
            self._values[key] = rewrite

    def fall_back(self, key: str, code: str) -> None:
        """The value wherever the key is absent."""
        self._fallbacks[key] = code

    def replace_null(self, key: str, code: str) -> None:
        """The value wherever the key is absent or null."""
        value = self[key]
        if value.possible.is_unset and value.is_fixed:
            self.assign(key, code)
        elif value.possible.may_be_absent or code == '""':
            self.assign(key, f"try(coalesce({value.code}), {code})")
        else:
            self.assign(key, f"coalesce({value.code}, {code})")

    def extend(self, key: str, entries: dict[str, str], test: str | None = None) -> None:
        """Adds entries to a map, where `test` holds. The map's own entries win."""
        value, code = self[key], map_code(entries)
        code = f"{test} ? {code} : {{}}" if test else code
        if value.possible.is_unset and value.is_fixed:
            self.assign(key, code)
        elif value.literal_object and not test:
            inner = Inputs(value)
            for name in (it for it in entries if it not in value.possible.keys):
                inner.fall_back(name, entries[name])
            self.rewrite(key, inner.result())
        else:
            self.assign(key, f"merge({code}, {value.code})")

    def take(self, key: str) -> str:
        """Removes a key, and returns the code of its converted value."""
        code, elsewhere = self[key].as_code(self._values.pop(key, Rewrite()))
        self._elsewhere += elsewhere
        self.remove(key)
        return str(code)

    def result(self) -> Rewrite:
        written = self._written_keys()
        copied = list(self._copied_defaults(written))
        done = written | {attribute.name for attribute in self._literal_defaults()}
        changed = [key for key in self._values | self._renamed if key not in done and key not in self._removed]
        over = [Line(key_code(self._renamed.get(key, key)), self._code(key)) for key in changed]
        fallbacks = {
            key: code for key, code in self._fallbacks.items() if key not in self._values and key not in written
        }
        merged = [key for key in fallbacks if not self._literal or self._may_inherit_by_merge(key)]
        under = [Line(key_code(key), fallbacks.pop(key)) for key in merged]
        if self._literal:
            added = [*copied, *over, *(Line(key_code(key), code) for key, code in fallbacks.items())]
            own, over = Rewrite(changes=self._edit(self._literal, added)), []
        else:
            own, under = Rewrite(), copied + under
        before = [object_code(under)] * bool(under) + self._computed_defaults()
        if under and over:
            own = self.own.wrapped(
                "merge(\n" + "".join(f"{it},\n" for it in before), own, f",\n{object_code(over)},\n)"
            )
        elif before or over:
            after = f", {object_code(over)})" if over else ")"
            own = self.own.wrapped(f"merge({''.join(f'{it}, ' for it in before)}", own, after)
        return Rewrite(own.code, [*own.changes, *self._elsewhere])

    def _written_keys(self) -> set[str | None]:
        node = self._literal and self._literal.node
        return {attribute.name for attribute in node.attributes()} if isinstance(node, nodes.Container) else set()

    def _literal_defaults(self) -> list[nodes.Attribute]:
        """Those that are copied. A value that the object may also set is converted in a line of its own."""
        place = self._defaults and self._defaults.literal_object
        attributes = place.node.attributes() if place and isinstance(place.node, nodes.Object) else []
        return [
            it
            for it in attributes
            if it.name in self._inherited
            and not (it.name in self._values | self._renamed and self.own.attribute(it.name).possible.values)
        ]

    def _copied_defaults(self, written: set[str | None]) -> Iterator[Line]:
        for attribute in self._literal_defaults():
            key = str(attribute.name)
            if self._defaults and key not in written and key not in self._removed:
                default = self._defaults.attribute(key)
                code = self._code(key) if key in self._values else default.code
                line = Line.of(default.place, attribute, code)
                yield line._replace(key=self._renamed.get(key, line.key))

    def _computed_defaults(self) -> list[str]:
        if self._defaults is None or self._defaults.literal_object:
            return []
        if not self.not_inherited:
            return [self._defaults.code]
        names, code = ", ".join(map(quote, self.not_inherited)), operand_code(self._defaults.code)
        return [f"{{ for key, value in {code} : key => value if !contains([{names}], key) }}"]

    def _may_inherit_by_merge(self, key: str) -> bool:
        if self._defaults is None or self._defaults.literal_object:
            return False
        return bool(self._defaults.possible.unread or self._defaults.possible[key].values)

    def _code(self, key: str) -> str:
        value, rewrite = self[key], self._values.get(key, Rewrite())
        code, elsewhere = value.as_code(rewrite)
        self._elsewhere += elsewhere
        return f"try({code}, null)" if value.possible.may_be_absent and not rewrite else str(code)

    def _edit(self, place: Expression, added: list[Line]) -> list[Change]:
        container, source = place.node, place.source
        assert isinstance(container, nodes.Container)
        kept = [it for it in container.attributes() if it.name not in self._removed]
        is_in_rows = bool(kept) and bool(source.writer.layout(container).own_lines(kept[-1].start, kept[-1].end))
        has_room = not kept and source.writer.layout(container).starts_line(container.end - 1)
        if added and not is_in_rows and not has_room and isinstance(container, nodes.Object):
            lines = [Line.of(place, it, self._code(str(it.name))) for it in kept]
            lines = [
                line._replace(key=self._renamed.get(str(it.name), line.key))
                for it, line in zip(kept, lines, strict=True)
            ]
            return put(place, object_code(lines + added))
        found = changes(source, source.writer.remove([it for it in container.attributes() if it not in kept]))
        for attribute in kept:
            key = str(attribute.name)
            if key in self._renamed:
                renamed = place.at(attribute.key).text.replace(key, self._renamed[key])
                found.append(Change(source, Edit(attribute.key.start, attribute.key.end, renamed)))
            if key in self._values and container.attribute(key) is attribute:
                found += self[key].in_place(self._values[key])
        if added and has_room:
            found += add_lines(place, None, added, False)
        elif added:
            is_call = isinstance(container, nodes.Body)
            if is_call:
                added = sorted(added, key=lambda line: "\n" in line.code)
                added[1:] = (line._replace(above=("",) * ("\n" in line.code)) for line in added[1:])
            after = next((it for it in reversed(kept) if not is_call or it.name not in _STAY_LAST), kept[-1])
            is_set_off = is_call or len(kept) > 2 or "\n" in place.at(after).text or bool(added[0].above)
            found += add_lines(place, after, added, is_set_off)
        return without_copied_comments(found)
