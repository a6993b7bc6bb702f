import re

import pytest

from tests.support import ROOT
from tfrewrite.report.explain.manual import generated_pages
from tfrewrite.rules.registry import REASONS, RULES

PAGES = generated_pages()


@pytest.mark.parametrize("name", PAGES)
def test_the_page_is_up_to_date(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == PAGES[name], "run scripts/generate-docs"


def test_every_rule_and_reason_is_described_once():
    assert re.findall("(?m)^## (.*)", PAGES["rules.md"]) == sorted(RULES)
    assert sorted(re.findall("(?m)^- `(.*?)`: ", PAGES["reasons.md"])) == sorted(REASONS)
    paragraphs = [line for page in PAGES.values() for line in page.splitlines() if line]
    assert len(paragraphs) == len(set(paragraphs))
