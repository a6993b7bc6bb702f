"""Writes an expression anew with one of its results replaced, and the locals on the way written out."""

from itertools import pairwise

from tfrewrite.hcl import nodes
from tfrewrite.terraform.sections import Change, Expression
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.values.following import follow, non_blank
from tfrewrite.terraform.values.model import Value


def rebuild(
    result: Value, code: str, target: Source, *, never_null: bool = False, undecoded: bool = False
) -> str | None:
    """The whole expression that `result` was followed from, on one line, or None if it has no such form.

    With `never_null`, a null branch becomes "". With `undecoded`, a `base64decode` on the way is dropped.
    """
    compound = False
    for outer, inner in reversed(list(pairwise(result.sites))):
        node = outer.node
        if isinstance(node, nodes.Conditional):
            test, then, otherwise = _parts(outer, inner, f"({code})" if compound else code, target, never_null)
            if test is None or then is None or otherwise is None:
                return None
            code, compound = f"{test} ? {then} : {otherwise}", True
        elif isinstance(node, nodes.Call) and inner.node in node.items and not (undecoded and _decodes(node)):
            arguments = _parts(outer, inner, code, target, never_null)
            if None in arguments:
                return None
            code, compound = f"{node.function}({', '.join(map(str, arguments))})", False
    return code


def replace_value(result: Value, code: str, *, undecoded: bool = False) -> list[Change] | None:
    """Edit the attribute that `result` was followed from, and no local: as little of it as will do."""
    start = result.sites[0]
    here = [site for site in result.sites if start.holds(site)]
    first = len(here) - 1
    if undecoded:
        first = next((at for at, site in enumerate(here) if _decodes(site.node)), first)
    rebuilt = rebuild(result._replace(sites=result.sites[first:]), code, start.source, undecoded=undecoded)
    if rebuilt is None:
        return None
    in_conditional = first and isinstance(here[first - 1].node, nodes.Conditional)
    return here[first].replace(f"({rebuilt})" if in_conditional and " ? " in rebuilt else rebuilt)


def _decodes(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Call) and node.function == "base64decode"


def _parts(outer: Expression, inner: Expression, code: str, target: Source, never_null: bool) -> list[str | None]:
    parts = list[str | None]()
    for child in outer.node.children():
        is_test = isinstance(outer.node, nodes.Conditional) and not parts
        if child is inner.node:
            parts.append(code)
        elif never_null and not is_test and not non_blank(follow(outer.at(child))):
            parts.append('""')
        else:
            parts.append(outer.at(child).code_for(target))
    return parts
