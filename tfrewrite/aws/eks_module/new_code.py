"""New code of several lines, and the edits that put it into a call or an object."""

import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from tfrewrite.hcl import nodes
from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.hcl.edit.insertion import insert_lines, item_indent
from tfrewrite.hcl.edit.snippets import Snippet, is_name
from tfrewrite.hcl.parser import parse
from tfrewrite.hcl.strings import escape_sequences, quote
from tfrewrite.terraform.sections import Change, Expression, changes
from tfrewrite.terraform.source import Source

_COMMENT_LINE = re.compile(r"[ \t]*((?:#|//|/\*).*?)\r?\n")


class Line(NamedTuple):
    """`key = code` in a call or an object, with its comments."""

    key: str
    code: str
    above: tuple[str, ...] = ()
    beside: str = ""

    @classmethod
    def of(cls, place: Expression, attribute: nodes.Attribute, code: str) -> "Line":
        """With the comments of an attribute that it is a copy of."""
        layout = place.source.writer.layout(attribute)
        key, lines = place.at(attribute.key).text, layout.own_lines(attribute.start, attribute.end)
        if lines is None:
            return cls(key, code)
        top = layout.before_comment_lines(lines.start)
        beside = " ".join(layout.comments(attribute.end, lines.end))
        return cls(key, code, tuple(layout.comments(top, attribute.start)), beside)


def key_code(key: str) -> str:
    return key if is_name(key) and key not in ("for", "null", "true", "false") else quote(key)


def object_code(lines: Iterable[Line]) -> str:
    """Aligned as `terraform fmt` would, and not yet indented."""
    rows, run = list[str](), list[Line]()

    def end_run() -> None:
        width = max((len(line.key) for line in run), default=0)
        rows.extend(f"{line.key:{width}} = {line.code} {line.beside}".rstrip() for line in run)
        run.clear()

    for line in lines:
        opens_brackets = "\n" in line.code and not line.code.startswith("<<")
        if line.above or opens_brackets:
            end_run()
        rows += line.above
        run.append(line)
        if opens_brackets:
            end_run()
    end_run()
    return "\n".join(["{", *rows, "}"]) if rows else "{}"


def map_code(entries: dict[str, str]) -> str:
    return object_code(Line(key_code(key), code) for key, code in entries.items())


def operand_code(code: str) -> str:
    """In parentheses, if an operator or a step beside it could take a part of it."""
    (node,) = parse(f"_ = ({code}\n)\n").attributes()[0].value.children()
    return f"({code})" if isinstance(node, nodes.Conditional | nodes.Operation) else code


def put(place: Expression, code: str) -> list[Change]:
    node = place.node
    holder = nodes.Attribute(node.start, node.end, None, node, node)
    return changes(place.source, place.source.writer.set_value(holder, Snippet(code)))


def add_lines(place: Expression, after: nodes.Node | None, lines: Sequence[Line], is_set_off: bool) -> list[Change]:
    """`place` is a block's body or an object, and `after` one of its items; None is the line of its closing brace."""
    container, writer = place.node, place.source.writer
    assert isinstance(container, nodes.Container)
    layout = writer.layout(container)
    unit, newline = layout.unit(), layout.newline(container.start)
    if after is None:
        at, indent = layout.line_start(container.end - 1), layout.indent(container.start)
    elif rest := layout.rest_of_line(after.end):
        at, indent = rest.end, item_indent(layout, container, after).removesuffix(unit)
    else:
        indent = layout.indent(container.start) + unit
        entries = [Entry(it.key, Snippet(it.code).indented(indent, unit, newline)) for it in lines]
        return changes(place.source, writer.add(container, entries, after))
    rows = Snippet(object_code(lines)).indented(indent, unit, newline).split(newline)[1:-1]
    if is_set_off:
        is_followed = after is not container.items[-1] and layout.after_blank_lines(at) == at
        rows = ["", *rows, *[""] * (is_followed and "\n" in lines[-1].code)]
    return [Change(place.source, insert_lines(layout, at, rows))]


def blocks_below(place: Expression, blocks: Sequence[tuple[str, dict[str, str]]]) -> list[Change]:
    """Each header with its arguments, after the top-level item at `place`."""
    layout = place.source.writer.layout(place.node)
    rest, newline = layout.rest_of_line(place.node.end), layout.newline(place.node.start)
    rows = list[str]()
    for header, arguments in blocks:
        rows += "", f"{header} {Snippet(map_code(arguments)).indented('', layout.unit(), newline)}"
    return [Change(place.source, insert_lines(layout, rest.end, rows))] if rows and rest else []


def generated_blocks(place: Expression, blocks: Sequence[tuple[str, dict[str, str]]]) -> list[Change]:
    """The same for a Terragrunt file: in a `generate` block at its end."""
    source = place.source
    layout = source.writer.layout(source.item(source.headers[-1]))
    unit, newline = layout.unit(), layout.newline(place.node.start)
    contents = "\n\n".join(f"{header} " + Snippet(map_code(it)).indented("", unit, "\n") for header, it in blocks)
    heredoc = f"<<-EOT\n{textwrap.indent(escape_sequences(contents), unit * 2)}\n{unit}EOT"
    body = map_code({"path": '"eks_moved.tf"', "if_exists": '"overwrite_terragrunt"', "contents": heredoc})
    rows = ["", f'generate "eks_moved" {Snippet(body).indented("", unit, newline)}']
    return [Change(source, insert_lines(layout, source.end, rows))] if blocks else []


def without_copied_comments(all_changes: list[Change]) -> list[Change]:
    """A removal leaves its comments behind, which is not needed for those that went along with a copy."""
    leftovers = [it for it in all_changes if it.edit.end > it.edit.start and not _COMMENT_LINE.sub("", it.edit.text)]
    copies, used = "\n".join(it.edit.text for it in all_changes if it not in leftovers), Counter[str]()

    def unless_copied(comment: re.Match[str]) -> str:
        used[comment[1]] += 1
        count = len(re.findall(rf"(?<![#/]){re.escape(comment[1])}(?=\r?\n)", copies))
        return "" if used[comment[1]] <= count else comment[0]

    return [
        it._replace(edit=it.edit._replace(text=_COMMENT_LINE.sub(unless_copied, it.edit.text)))
        if it in leftovers
        else it
        for it in all_changes
    ]


def joined(all_changes: Iterable[Change]) -> list[Change]:
    """Edits that start at one offset become one, insertions first and in the order given."""
    by_source = defaultdict[Source, list[Edit]](list)
    for source, edit in dict.fromkeys(all_changes):
        by_source[source].append(edit)
    found = list[Change]()
    for source, edits in by_source.items():
        for start, group in groupby(sorted(edits, key=lambda edit: edit[:2]), lambda edit: edit.start):
            same = list(group)
            found.append(Change(source, Edit(start, same[-1].end, "".join(edit.text for edit in same))))
    return found
