"""Code from outside, such as a script's: checked, and indented for the place where it goes."""

import re
from collections.abc import Iterator

from tfrewrite.hcl.document import find_comments
from tfrewrite.hcl.edit.layout import close_brackets
from tfrewrite.hcl.errors import EditError, HclSyntaxError
from tfrewrite.hcl.lexer import CLOSES, COMMENT, NAME, OPENS, tokenize
from tfrewrite.hcl.parser import parse

_PREFIX = "_ = "
_LINE_BREAK_OR_COMMENT = re.compile(rf"(\n)[ \t]*|{COMMENT}")


def is_name(word: str) -> bool:
    return bool(re.fullmatch(NAME, word)) and word.replace("-", "_").isidentifier()


class Snippet:
    """One expression, of any number of lines. Raises HclSyntaxError, with a position in `code`."""

    def __init__(self, code: str) -> None:
        if not isinstance(code, str):
            raise EditError(f'a value is HCL code in a string, such as "true", and not a {type(code).__name__}')
        self.code = code.strip(" \t\r\n").replace("\r\n", "\n")
        self._text = f"{_PREFIX}{self.code}\n"
        try:
            value = parse(self._text).attributes()[0].value
            if (value.start, value.end) != (len(_PREFIX), len(self._text) - 1):
                at = value.end if value.start == len(_PREFIX) else len(_PREFIX)
                raise HclSyntaxError("expected one expression, with nothing before or after it", self._text, at)
        except HclSyntaxError as error:
            code = code.replace("\r\n", "\n")
            offset = code.index(self.code) + min(max(error.offset - len(_PREFIX), 0), len(self.code))
            raise HclSyntaxError(error.message, code, offset) from None
        self._tokens = [token for token in tokenize(self._text) if token[0] != "NEWLINE"]

    def comments(self) -> list[str]:
        return [self._text[start:end] for start, end in find_comments(self._text)]

    def ends_in_heredoc(self) -> bool:
        kind, start, _ = self._tokens[-1]
        return kind == "CLOSE_TEMPLATE" and self._text[start] != '"'

    def indented(self, indent: str, unit: str, newline: str) -> str:
        """Each later line is indented as `terraform fmt` would, below a first line that has `indent`."""
        lines, open_brackets = list[str](), list[int]()
        for line, balance in self._lines():
            close_brackets(open_brackets, -balance)
            lines.append(indent + unit * len(open_brackets) + line if lines and line else line)
            if balance > 0:
                open_brackets.append(balance)
        return "\n".join(lines).replace("\n", newline)

    def _lines(self) -> Iterator[tuple[str, int]]:
        """Each line, and how many more brackets it opens than closes. A template or a comment is not split."""
        start = at = len(_PREFIX)
        balance = templates = 0
        for kind, begin, end in self._tokens[2:]:
            for match in _LINE_BREAK_OR_COMMENT.finditer(self._text, at, begin):
                if match[1] and not templates:
                    yield self._text[start : match.start()], balance
                    start, balance = match.end(), 0
            balance += (kind in OPENS) - (kind in CLOSES)
            templates += (kind == "OPEN_TEMPLATE") - (kind == "CLOSE_TEMPLATE")
            at = end
        yield self._text[start:at], balance
