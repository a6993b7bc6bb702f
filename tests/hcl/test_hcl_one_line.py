import pytest

from tfrewrite.hcl.edit.one_line import as_operand, one_line
from tfrewrite.hcl.parser import parse


def value(text):
    return parse(text).items[0].value


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("var.a-b.c", "var.a-b.c"),
        ('"a  # b"', '"a  # b"'),
        ("a . b [ 0 ] . * . c [*]", "a.b[0].*.c[*]"),
        ("a.0 .1", "a.0 .1"),
        ("f( # c\n  1, /* d */\n  [2,\n],\n)", "f(1, [2])"),
        ("p :: q(a ...)", "p::q(a...)"),
        ("{\r\n  a=1 # c\r\n  b:{}\r\n}", "{ a = 1, b : {} }"),
        ("(\n  ! a\n  ? - 1\n  : b -2\n)", "(!a ? -1 : b - 2)"),
        ('"a ${ b } c${\nd}%{ if e }f%{ endif ~}"', '"a ${b} c${d}%{if e}f%{endif~}"'),
        ('"${{a=1}}"', '"${ { a = 1 } }"'),
        ("[for x in[1]: x if (x)]", "[for x in [1] : x if(x)]"),
        ("{\n for k,v in m:\n k=>v ...\n}", "{ for k, v in m : k => v... }"),
        ("<<X\nX", None),
        ("f(<<X\nX\n)", None),
    ],
)
def test_one_line(code, expected):
    text = f"a = {code}\n"
    assert one_line(text, value(text)) == expected


@pytest.mark.parametrize(
    ("code", "expected"), [("a.b", "a.b"), ("f(x)", "f(x)"), ("(a)", "(a)"), ("a ? b : c", "(a ? b : c)")]
)
def test_as_operand(code, expected):
    assert as_operand(value(f"a = {code}"), code) == expected
