"""Whether two expressions provably have the same value."""

from collections.abc import Callable

from tfrewrite.hcl import nodes
from tfrewrite.terraform.references import Key, Reference
from tfrewrite.terraform.sections import Expression
from tfrewrite.terraform.values.following import resolve
from tfrewrite.terraform.values.model import Value

Alias = Callable[[Reference], Expression | None]
"""Gives an expression that a reference is known to equal."""

_MAX_DEPTH = 60
_LONG_SPELLING = 500


def same_value(first: Expression | None, second: Expression | None, alias: Alias = lambda _: None) -> bool:
    if first is None or second is None:
        return first is second
    prints = _Fingerprints(alias)
    return prints.of(first, 0) == prints.of(second, 0)


class _Fingerprints:
    """Spells expressions so that equal spellings mean equal values. A known string is `"` and its text."""

    def __init__(self, alias: Alias) -> None:
        self._alias = alias
        self._known: dict[Expression, str] = {}
        self._long: dict[str, str] = {}
        """Long spellings are numbered, or locals that each read the last twice would double in length."""

    def of(self, value: Expression, depth: int) -> str:
        if value not in self._known:
            # Until it is worked out it equals only itself, which also ends a cycle.
            self._known[value] = f"#{len(self._known)}"
            result = resolve(value, into_modules=True)
            if depth < _MAX_DEPTH and not result.is_cut_off:
                text = self._of_value(result, depth + 1)
                self._known[value] = text if len(text) < _LONG_SPELLING else self._short(text)
        return self._known[value]

    def _short(self, text: str) -> str:
        return self._long.setdefault(text, f"@{len(self._long)}")

    def _of_value(self, result: Value, depth: int) -> str:
        value, node = result.expression, result.expression.node
        if reference := result.reference:
            if equal := self._alias(reference):
                return self.of(equal, depth)
            keys = [reference.instance, *reference.keys] if reference.instance else list(reference.keys)
            return f"{id(value.module)}{reference.address}{self._of_keys(keys, depth)}"
        if result.is_literal:
            return f'"{result.literal}' if isinstance(result.literal, str) else repr(result.literal)
        if isinstance(node, nodes.Text) and not value.has_terragrunt_part:
            return f'"{value.text}'
        if isinstance(node, nodes.Interpolation):
            return self.of(value.at(node.items[0]), depth)
        parts = [self.of(value.at(child), depth) for child in node.children()]
        if isinstance(node, nodes.Template) and not node.heredoc and not result.keys:
            return '"' + "".join(part[1:] if part.startswith('"') else f"\0{part}\0" for part in parts)
        if isinstance(node, nodes.Call | nodes.Operation | nodes.Conditional | nodes.Tuple):
            head = [getattr(node, field, None) for field in ("function", "expands", "operator")]
            return f"{type(node).__name__}{head}{parts}{self._of_keys(list(result.keys), depth)}"
        scope = value.source.path if value.has_terragrunt_part else id(value.module)
        return f"{scope}{value.text!r}{self._of_keys(list(result.keys), depth)}"

    def _of_keys(self, keys: list[Key], depth: int) -> list[object]:
        return [
            self.of(key.expression, depth) if key.expression and key.constant is None else key.constant for key in keys
        ]
