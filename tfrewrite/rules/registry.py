"""Every rule. A file in this package that defines RULE is one, and needs no mention elsewhere."""

from importlib import import_module
from pkgutil import iter_modules

from tfrewrite import rules
from tfrewrite.lint import Rule
from tfrewrite.lint.rule import reasons_of


def _find_rules() -> dict[str, Rule]:
    files = (import_module(f"{rules.__name__}.{file.name}") for file in iter_modules(rules.__path__))
    found: list[Rule] = [file.RULE for file in files if hasattr(file, "RULE")]
    return {rule.name: rule for rule in sorted(found, key=lambda rule: (rule.order, rule.name))}


RULES = _find_rules()
REASONS = reasons_of(RULES)
