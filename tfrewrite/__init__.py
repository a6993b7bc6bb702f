"""Parse and edit HCL, and plan and apply fixes. Only the names in `__all__` are public; see docs/python-api.md."""

from tfrewrite.version import __version__

# Not from `typing`: under `python -m`, the working directory is still on `sys.path` here.
TYPE_CHECKING = False

__all__ = [
    "Block",
    "BlockEditor",
    "Document",
    "Editor",
    "Finding",
    "ParseError",
    "Plan",
    "Problem",
    "Result",
    "UsageError",
    "__version__",
    "apply",
    "edit",
    "parse",
    "plan",
    "unparse",
]

if TYPE_CHECKING:
    from tfrewrite._api.editing import BlockEditor, Editor, edit
    from tfrewrite._api.fixing import Finding, Plan, Problem, Result, apply, plan
    from tfrewrite._api.syntax import Block, Document, ParseError, parse, unparse
    from tfrewrite.engine.options import UsageError
else:
    # The command line imports this package too, and must not wait for the parser and the rules.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from tfrewrite._api import editing, fixing, syntax
        from tfrewrite.engine import options

        return next(getattr(module, name) for module in (options, syntax, editing, fixing) if hasattr(module, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
