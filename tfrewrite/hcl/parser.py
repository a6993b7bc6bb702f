"""Tokens to a tree. The loop runs lark's tables without lark's token and tree objects, which cost more than it does."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from sys import intern
from typing import Any, NamedTuple

from tfrewrite.hcl import builder, tables
from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.hcl.lexer import MAX_TOKENS, Token, tokenize
from tfrewrite.hcl.nodes import Body

_WORDS = {
    "NAME": "a name",
    "STRING": "a quoted label",
    "NUMBER": "a number",
    "NEWLINE": "a line break",
    "LBRACE": "'{'",
    "RBRACE": "'}'",
    "LBRACKET": "'['",
    "RBRACKET": "']'",
    "LPAREN": "'('",
    "RPAREN": "')'",
    "EQUALS": "'='",
    "COLON": "':'",
    "COMMA": "','",
    "ARROW": "'=>'",
    "SPLAT": "'*'",
    "CLOSE_SEQUENCE": "'}'",
    "IN": "'in'",
    "IF": "'if'",
    "FOR": "'for'",
    "ELSE": "'else'",
    "ENDIF": "'endif'",
    "ENDFOR": "'endfor'",
    "OPEN_DIRECTIVE": "a closing directive",
    "$END": "the end of the file",
}
_STARTS_EXPRESSION = {"NAME", "STRING", "NUMBER", "LBRACE", "LBRACKET", "LPAREN", "FOR"}
_CONTINUES_EXPRESSION = {"LBRACKET", "LPAREN"}


class _Machine(NamedTuple):
    start: int
    accept: int
    actions: list[dict[str, int]]
    rules: list[tuple[str, int, Callable[..., Any] | None]]
    landings: list[dict[str, dict[str, int]]]
    """The answers of `_landing` so far."""


@cache
def machine() -> _Machine:
    loaded = tables.load()
    # Interned, the names that JSON gave match the lexer's without a comparison of their characters.
    actions = [{intern(symbol): action for symbol, action in row.items()} for row in loaded["actions"]]
    rules = [(intern(name), size, getattr(builder, alias) if alias else None) for name, size, alias in loaded["rules"]]
    return _Machine(loaded["start"], loaded["accept"], actions, rules, [{} for _ in actions])


def parse(text: str, start: int = 0, end: int | None = None) -> Body:
    """Parse `text[start:end]` as a file. Spans count from the start of the whole text."""
    end = len(text) if end is None else end
    # Tokens are counted, and errors described, without the shortcuts.
    if end - start < MAX_TOKENS:
        with suppress(HclSyntaxError):
            return parse_tokens(text, start, end, tokenize(text, start, end, shortcuts=True))
    return parse_tokens(text, start, end, tokenize(text, start, end))


def parse_tokens(text: str, start: int, end: int, tokens: Iterable[Token]) -> Body:
    state, accept, actions, rules, landings = machine()
    states = [state]
    values: list[Any] = []
    tokens = iter(tokens)
    for token in chain(islice(tokens, MAX_TOKENS), _finish(text, end, tokens)):
        kind = token[0]
        while (action := actions[state].get(kind)) is not None and action < 0:
            symbol, size, build = rules[~action]
            # The commonest sizes are spelt out: slices and star-calls cost more than most builders do.
            if size == 1:
                if build:
                    values[-1] = build(text, values[-1])
            elif build is None:
                raise AssertionError(f"the grammar's rule for {symbol} needs an alias")
            elif size == 2:
                last = values.pop()
                values[-1] = build(text, values[-1], last)
                states.pop()
            elif size == 3:
                last, middle = values.pop(), values.pop()
                values[-1] = build(text, values[-1], middle, last)
                states.pop()
                states.pop()
            elif size:
                values[-size:] = (build(text, *values[-size:]),)
                del states[1 - size :]
            else:
                values.append(build(text))
                states.append(state)
            try:
                state = states[-1] = landings[states[-2]][symbol][kind]
            except KeyError:
                state = states[-1] = _landing(states[-2], symbol, kind)
                landings[states[-2]].setdefault(symbol, {})[kind] = state
        if action is None:
            if state == accept:
                break
            raise _unexpected(text, token, states)
        state = action
        states.append(state)
        values.append(token)
    return builder.checked_body(text, start, end, values[0])


def _landing(below: int, symbol: str, kind: str) -> int:
    """The state after a reduction. An operand is handed up through every level of precedence; that is skipped."""
    _, _, actions, rules, _ = machine()
    state = actions[below][symbol]
    action = actions[state].get(kind, 0)
    return _landing(below, rules[~action][0], kind) if action < 0 and rules[~action][2] is None else state


def _finish(text: str, end: int, rest: Iterator[Token]) -> Iterator[Token]:
    if token := next(rest, None):
        raise HclSyntaxError(f"more than {MAX_TOKENS:,} tokens, which is the limit", text, token[1])
    yield "$END", end, end


def _unexpected(text: str, token: Token, states: list[int]) -> HclSyntaxError:
    kind, start, end = token
    possible = {candidate for candidate in (*_WORDS, "BANG", "DOT") if _can_shift(candidate, states)}
    expected = []
    if "BANG" in possible:
        expected.append("an expression")
        possible -= _STARTS_EXPRESSION
    elif "DOT" in possible:
        possible -= _CONTINUES_EXPRESSION
    expected += dict.fromkeys(word for candidate, word in _WORDS.items() if candidate in possible)
    choices = " or ".join(filter(None, [", ".join(expected[:-1]), *expected[-1:]]))
    # A string may be a secret, so it is never quoted back.
    found = {"STRING": "a string", "NEWLINE": "a line break", "$END": "the end of the file"}.get(kind)
    return HclSyntaxError(f"expected {choices}, found {found or repr(text[start:end].strip()[:40])}", text, start)


def _can_shift(kind: str, states: list[int]) -> bool:
    """LALR merges look-aheads, so a state's own row lists tokens that cannot really come next."""
    _, accept, actions, rules, _ = machine()
    states = states.copy()
    while states[-1] != accept:
        action = actions[states[-1]].get(kind)
        if action is None or action >= 0:
            return action is not None
        symbol, size, _build = rules[~action]
        del states[len(states) - size :]
        states.append(actions[states[-1]][symbol])
    return True
