"""The risk of reading something else than before, where a test gives only the values that were read."""

import re
from collections.abc import Iterable

from tfrewrite.lint.reasons import MOCKED_VALUE, Risk
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.files import TESTS
from tfrewrite.terraform.mentions import texts_of_tests
from tfrewrite.terraform.module import Module


def overridden_in_tests(module: Module, addresses: Iterable[Address]) -> list[Risk]:
    """For each of these objects that an `override_*` block targets, or targets a part of."""
    names = dict.fromkeys(map(str, addresses))
    return [
        MOCKED_VALUE.at(f"a test overrides {name}")
        for name in names
        if _is_in_tests(module, rf'\btarget"?\s*[=:][^\n]*?(?<![\w-]){re.escape(name)}(?![\w-])')
    ]


def mocked_in_tests(module: Module, label: str) -> list[Risk]:
    """If a test mocks this provider."""
    is_mocked = _is_in_tests(module, rf'\bmock_provider(?:\s+"?|"\s*:[\s\[]*\{{\s*"){re.escape(label)}\b')
    return [MOCKED_VALUE.at(f"a test mocks the {label} provider")] if is_mocked else []


def given_in_tests(module: Module, object_type: str, attribute: str) -> list[Risk]:
    """If a mock or an override gives this attribute of such an object a value of its own."""
    is_given = _is_in_tests(module, rf'(?s)\b{object_type}\b.{{0,300}}?\b{attribute}"?\s*[=:]')
    return [MOCKED_VALUE.at(f"a test gives {object_type} its `{attribute}`")] if is_given else []


def _is_in_tests(module: Module, pattern: str) -> bool:
    return any(re.search(pattern, text) for text in module.remember(_test_code, lambda: _test_code(module)))


def _test_code(module: Module) -> list[str]:
    # A file that names a test file may write it, and hold its text.
    written = [source.text for source in module.sources if any(map(source.mentions, TESTS))]
    return [*texts_of_tests(module), *written]
