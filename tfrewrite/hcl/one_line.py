"""An expression on one line and without its comments, for copying to another place."""

from tfrewrite.hcl import nodes
from tfrewrite.hcl.lexer import tokenize
from tfrewrite.hcl.nodes import Node

_TIGHT_AFTER = {"LPAREN", "LBRACKET", "DOT", "NAMESPACE", "BANG", "OPEN_INTERPOLATION", "OPEN_TEMPLATE", "TEXT", "SIGN"}
_TIGHT_BEFORE = {"RPAREN", "RBRACKET", "DOT", "NAMESPACE", "COMMA", "ELLIPSIS"}
_IN_TEMPLATE = {"TEXT", "OPEN_INTERPOLATION", "OPEN_DIRECTIVE", "CLOSE_TEMPLATE"}
_ENDS_OPERAND = {"NAME", "NUMBER", "STRING", "CLOSE_TEMPLATE", "RBRACE", "RBRACKET", "RPAREN"}


def one_line(text: str, node: Node, raw: str | None = None) -> str | None:
    """Spaced as `terraform fmt` would. None for a heredoc, which has no such form. `raw` spells the tokens."""
    raw = text if raw is None else raw
    code = raw[node.start : node.end]
    if isinstance(node, nodes.Literal) or code.replace(".", "_").replace("-", "_").isidentifier():
        return code
    pieces, previous, braces = list[str](), "LPAREN", 0
    for kind, start, end in tokenize(text, node.start, node.end):
        word = raw[start:end]
        if kind == "OPEN_TEMPLATE" and word != '"':
            return None
        braces += (kind == "LBRACE") - (kind == "RBRACE")
        if kind == "NEWLINE":
            if not braces:
                continue
            kind, word = "COMMA", ","
        if kind == "MINUS" and previous not in _ENDS_OPERAND:
            kind = "SIGN"
        if previous == "COMMA" and kind in ("RPAREN", "RBRACKET", "RBRACE"):
            pieces.pop()
        pieces.append(word if _is_tight(previous, kind) else f" {word}")
        previous = kind
    return "".join(pieces)


def _is_tight(previous: str, kind: str) -> bool:
    if previous in _TIGHT_AFTER or kind in _TIGHT_BEFORE or kind in _IN_TEMPLATE:
        return True
    if kind == "CLOSE_SEQUENCE" or previous == "OPEN_DIRECTIVE":
        return True
    if kind in ("LPAREN", "LBRACKET"):
        return previous in _ENDS_OPERAND
    return previous == "LBRACE" and kind == "RBRACE"


def as_operand(node: Node, code: str) -> str:
    """`code`, which spells `node`, in parentheses unless it is a traversal or a call."""
    return code if isinstance(node, nodes.Traversal | nodes.Call | nodes.Name | nodes.Parentheses) else f"({code})"
