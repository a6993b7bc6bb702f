"""The LALR tables that lark derives from the grammar.

Importing lark and deriving them takes longer than a whole run on one module, so they are kept as
JSON beside the package's bytecode: as private as the code itself, and never a pickle.
"""

import json
import os
import zlib
from contextlib import suppress
from typing import Any, TypedDict

_HERE = os.path.dirname(os.path.abspath(__file__))
_IN_WHEEL = os.path.join(_HERE, "hcl.lark")
_IN_CHECKOUT = os.path.join(_HERE, "..", "..", "grammar", "hcl.lark")


class Tables(TypedDict):
    start: int
    accept: int
    actions: list[dict[str, int]]
    """For each state and symbol: the next state, or `~n` to reduce by rule n."""
    rules: list[tuple[str, int, str | None]]
    """Each rule's symbol, length and alias."""


def load() -> Tables:
    with open(_IN_WHEEL if os.path.exists(_IN_WHEEL) else _IN_CHECKOUT, "rb") as file:
        grammar = file.read()
    cache = os.path.join(_HERE, "__pycache__", f"lalr-1-{zlib.crc32(grammar):08x}.json")
    with suppress(OSError, ValueError), open(cache, "rb") as file:
        cached: Tables = json.load(file)
        return cached
    tables = derive(grammar.decode())
    # A read-only installation derives them in every run.
    with suppress(OSError):
        os.makedirs(os.path.dirname(cache), exist_ok=True)
        with open(f"{cache}.{os.getpid()}", "w", encoding="utf-8") as draft:
            json.dump(tables, draft)
        os.replace(draft.name, cache)
    return tables


def derive(grammar: str) -> Tables:
    from lark import Lark
    from lark.lexer import Lexer
    from lark.parsers.lalr_analysis import Shift

    class NoLexer(Lexer):
        def __init__(self, configuration: object) -> None:
            pass

        def lex(self, *state: Any) -> Any:
            return iter(())

    # Strict: a conflict in the grammar is an error, not settled silently.
    parser = Lark(grammar, parser="lalr", lexer=NoLexer, strict=True)
    table = parser.parse_interactive("").parser_state.parse_conf.parse_table
    numbers = {rule: number for number, rule in enumerate(parser.rules)}
    actions = [
        {str(symbol): target if action is Shift else ~numbers[target] for symbol, (action, target) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    rules = [(str(rule.origin.name), len(rule.expansion), rule.alias and str(rule.alias)) for rule in parser.rules]
    return Tables(start=table.start_states["start"], accept=table.end_states["start"], actions=actions, rules=rules)
