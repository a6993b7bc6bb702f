"""What a variable's type shows of a value that the files do not give."""

from tfrewrite.hcl import nodes
from tfrewrite.terraform.references import Key
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.model import UNKNOWN, Collection, Value, constant


def by_its_type(value: Value) -> list[Value]:
    """An unknown part of a variable, as a collection of unknowns if its type is one; and as null if it is optional."""
    reference = value.reference if value.data is UNKNOWN else None
    block = reference.declaration if reference and reference.address.kind == "variable" else None
    type_ = block.value("type") if block else None
    for key in reference.keys if reference else ():
        type_ = type_ and _type_at(_without_optional(type_), key)
    if type_ is None:
        return [value]
    is_nullable = _constructor(type_) == "optional" and len(type_.node.children()) == 1
    return [_shaped(value, _without_optional(type_)), *[Value(type_, None)] * is_nullable]


def _shaped(value: Value, type_: Expression) -> Value:
    def part(key: Key) -> Value:
        return value._replace(keys=(*value.keys, key), sites=())

    match _constructor(type_), type_.node.children():
        case "object", [nodes.Object() as declared]:
            names = (str(entry.name) for entry in declared.attributes())
            return value._replace(data=Collection("object", {name: constant(part(Key(name))) for name in names}))
        case "map", _:
            return value._replace(data=Collection("map", {}, lambda key: [part(key)]))
        case "list" | "set" as kind, _:
            return value._replace(data=Collection("set" if kind == "set" else "list", {}, lambda key: [part(key)]))
    return value


def _type_at(type_: Expression, key: Key) -> Expression | None:
    match _constructor(type_), type_.node.children():
        case "object", [nodes.Object() as declared] if entry := declared.attribute(str(key.constant)):
            return type_.at(entry.value)
        case "map" | "list" | "set", [element]:
            return type_.at(element)
    return None


def _constructor(type_: Expression) -> str:
    return type_.node.function if isinstance(type_.node, nodes.Call) and type_.node.items else ""


def _without_optional(type_: Expression) -> Expression:
    return type_.at(type_.node.children()[0]) if _constructor(type_) == "optional" else type_
