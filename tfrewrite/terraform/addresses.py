"""The address of something that a module declares, and of one instance of it in a state or a plan."""

import re
from dataclasses import dataclass, replace

from tfrewrite.hcl.strings import quote, unescape

InstanceKey = int | str | None

OBJECTS = ("resource", "data", "ephemeral")
"""The kinds that a provider manages."""

_HAVE_A_TYPE = (*OBJECTS, "provider")
_PREFIXES = {"resource": "", "variable": "var"}
_NAME = r"[^\W\d][\w-]*"
_KEY = r'(?:\[\s*(\d+|"(?:[^"\\]|\\.)*")\s*\])?'
_MODULE = re.compile(rf"module\.({_NAME}){_KEY}(?:\.(?!\Z)|\Z)")
_OBJECT = re.compile(rf"(?:({'|'.join(OBJECTS)})\.)?({_NAME})\.({_NAME}){_KEY}")


@dataclass(frozen=True, slots=True)
class Address:
    kind: str
    """A block's type, such as "resource" or "variable"; "local"; or the first word of `each.key` and the like."""
    type: str = ""
    """A resource's or a data source's type, or a provider's local name."""
    name: str = ""
    """For a provider, its alias."""
    key: InstanceKey = None
    module: tuple["Address", ...] = ()
    """The module instances that lead to it, from the root."""

    @classmethod
    def of(cls, kind: str, *labels: str) -> "Address":
        """The address that a block with this type and these labels declares."""
        if kind in _HAVE_A_TYPE and labels:
            return cls(kind, labels[0], ".".join(labels[1:]))
        return cls(kind, "", ".".join(labels))

    @classmethod
    def parse(cls, text: str) -> "Address":
        """Reads an address such as `module.app["eu"].aws_vpc.main[0]`, or raises ValueError."""
        path, at = list[Address](), 0
        while call := _MODULE.match(text, at):
            path.append(cls("module", "", call[1], _key(call[2])))
            at = call.end()
        if path and at == len(text):
            return replace(path[-1], module=tuple(path[:-1]))
        if found := _OBJECT.fullmatch(text, at):
            return cls(found[1] or "resource", found[2], found[3], _key(found[4]), tuple(path))
        raise ValueError("expected the address of a module or a resource")

    def __str__(self) -> str:
        words = [*map(str, self.module), _PREFIXES.get(self.kind, self.kind), self.type, self.name]
        key = "" if self.key is None else f"[{quote(self.key) if isinstance(self.key, str) else self.key}]"
        return ".".join(filter(None, words)) + key

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.type, self.name)))

    def is_a(self, kind: str, *types: str) -> bool:
        return self.kind == kind and self.type in types

    def without_keys(self) -> "Address":
        """The address of the block that this is an instance of."""
        return replace(self, key=None, module=tuple(replace(call, key=None) for call in self.module))


def _key(code: str | None) -> InstanceKey:
    if code is None:
        return None
    return unescape(code[1:-1]) if code.startswith('"') else int(code)
