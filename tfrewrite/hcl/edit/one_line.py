"""An expression on one line and without its comments, for copying to another place."""

import re

from tfrewrite.hcl import nodes
from tfrewrite.hcl.lexer import CLOSES, ENDS_OPERAND, OPENS, tokenize
from tfrewrite.hcl.nodes import Node

_NAMES_AND_DOTS = re.compile(r"(?!\d)[\w.]+")
_TIGHT_AFTER = {"DOT", "NAMESPACE", "BANG", "OPEN_TEMPLATE", "TEXT", "SIGN"}
_TIGHT_BEFORE = {
    "DOT",
    "NAMESPACE",
    "COMMA",
    "ELLIPSIS",
    "TEXT",
    "OPEN_INTERPOLATION",
    "OPEN_DIRECTIVE",
    "CLOSE_TEMPLATE",
}
_WORDS = {"NAME", "IF", "IN"}
# fmt tells a sign from a subtraction by the token before it, and takes these for the end of an operand.
_BEFORE_SPACED_MINUS = {*ENDS_OPERAND, "IF", "IN", "ARROW", "OPEN_INTERPOLATION"}


def one_line(text: str, node: Node) -> str | None:
    """Spaced as `terraform fmt` would. None for a heredoc, which has no such form."""
    code = text[node.start : node.end]
    if isinstance(node, nodes.Literal) or _NAMES_AND_DOTS.fullmatch(code):
        return code
    pieces, previous, braces = list[str](), "LPAREN", 0
    for kind, start, end in tokenize(text, node.start, node.end):
        word = text[start:end]
        if kind == "OPEN_TEMPLATE" and text[start] != '"':
            return None
        braces += (kind == "LBRACE") - (kind == "RBRACE")
        if kind == "NEWLINE":
            if not braces:
                continue
            kind, word = "COMMA", ","
        if kind == "MINUS" and previous not in _BEFORE_SPACED_MINUS:
            kind = "SIGN"
        if previous == "COMMA" and kind in CLOSES:
            pieces.pop()
        if previous == "DOT" and pieces[-2][-1].isdigit() and _continues_number(pieces[-2], word):
            pieces[-1] = " ."
        pieces.append(word if _is_tight(previous, kind) else f" {word}")
        previous = kind
    return "".join(pieces)


def _continues_number(before_dot: str, after_dot: str) -> bool:
    """`a.0 .1` is two indexes, but `0.1` is one number."""
    exponent = after_dot[0] in "eE" and after_dot[1:].removeprefix("-")[:1].isdigit()
    return before_dot.lstrip()[0].isdigit() and (after_dot[0].isdigit() or exponent)


def _is_tight(previous: str, kind: str) -> bool:
    if previous in _TIGHT_AFTER or kind in _TIGHT_BEFORE:
        return True
    if previous == "LBRACE" or kind == "RBRACE":
        return previous == "LBRACE" and kind == "RBRACE"
    if (previous, kind) in (("OPEN_INTERPOLATION", "LBRACE"), ("RBRACE", "CLOSE_SEQUENCE")):
        return False
    if previous in OPENS or kind in CLOSES:
        return True
    if kind == "LBRACKET":
        return previous in CLOSES or previous in ("NAME", "IF", "NUMBER")
    return kind == "LPAREN" and previous in _WORDS


def as_operand(node: Node, code: str) -> str:
    """The code of `node`, in parentheses unless it is a traversal or a call."""
    return code if isinstance(node, nodes.Traversal | nodes.Call | nodes.Name | nodes.Parentheses) else f"({code})"
