"""The edits that rules make through a block, each run through the engine and its verification."""

import pytest

from tfrewrite.engine.options import Options
from tfrewrite.engine.results import Mode
from tfrewrite.engine.run import Run
from tfrewrite.hcl.edit.entries import Entry
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.rule import Explanation, Rule, Trigger
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.renaming import mentions_in
from tfrewrite.terraform.sections import Section, changes


def fix_with(folder, files, check, newline="\n"):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text.replace("\n", newline).encode())
    rule = Rule(
        "trial",
        "A trial",
        (Trigger("resource"), Trigger("module")),
        lambda context: check(context.module),
        Explanation("", "", "", "", ""),
        modules_together=lambda workspace, directory: [directory, *workspace.tree.below(directory)],
    )
    report = Run(["."], Options(), Mode.FIX, {"trial": rule}, base=str(folder)).report()
    texts = {name: (folder / name).read_bytes().decode() for name in files}
    assert newline == "\n" or not any("\n" in text.replace(newline, "") for text in texts.values())
    return {name: text.replace(newline, "\n") for name, text in texts.items()}, [it.message for it in report.errors]


def finding(block, edits):
    return Finding(block, block.whole, "old", "Change it.", Fix(edits, updates_readers=True), group="all")


def retype(module, renames=lambda mention: not mention.is_history):
    edits = {}
    for block in module.written_blocks("resource", "tin_can"):
        edits[block.whole] = block.set_type("tin_box")
        if not block.whole.source.is_override:
            edits[block.whole] += block.append_block("moved", [Entry("from", "tin_can.a"), Entry("to", "tin_box.a")])
    for mention in filter(renames, mentions_in(module, lambda text: "tin_can" in text)):
        renamed = mention.renamed(Address.of("resource", "tin_box", mention.address.name))
        edits.setdefault(Section.of(mention.place).whole, []).extend(changes(mention.place.source, renamed))
    return [finding(Section.of(place), each) for place, each in edits.items()]


FILES = {
    "main.tf": """\
module "shelf" {
  source = "./shelf"
}

import {
  to = module.shelf[0].TYPE.a["x"]
  id = "a"
}
""",
    "shelf/main.tf": """\
resource "TYPE" "a" {
  size = 1
} # Keep.MOVED
output "both" {
  value      = "tin_can.a is ${TYPE.a.id}, ${[for tin_can in [] : tin_can.a][0]}"
  depends_on = [resource.TYPE.a]
}

moved {
  from = tin_can.old
  to   = tin_can.a
}
""",
    "shelf/override.tf": "resource TYPE a {\n  size = 2\n}\n",
    "shelf/tests/a.tftest.hcl": 'run "a" {\n  assert {\n    condition = TYPE.a.size == 2\n  }\n}\n',
}
BEFORE = {name: text.replace("TYPE", "tin_can").replace("MOVED", "") for name, text in FILES.items()}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_type_is_changed_everywhere(tmp_path, newline):
    moved = "\n\nmoved {\n  from = tin_can.a\n  to   = tin_box.a\n}\n"
    after = {name: text.replace("TYPE", "tin_box").replace("MOVED", moved) for name, text in FILES.items()}
    assert fix_with(tmp_path, BEFORE, retype, newline) == (after, [])


def test_a_test_that_keeps_the_old_address_fails_verification(tmp_path):
    def check(module):
        return retype(module, lambda it: not it.is_history and "tftest" not in it.place.source.name)

    texts, errors = fix_with(tmp_path, BEFORE, check)
    assert texts == BEFORE
    assert "tin_can.a would be gone but still read" in errors[0]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_entry_moves_with_its_comments(tmp_path, newline):
    def check(module):
        for block in module.blocks("resource", "tin_can"):
            if block.blocks("lid"):
                removal, entries = block.cut("lid", "settings")
                added = block.append_block('resource "tin_lid" "a"', [Entry("can", "tin_can.a.id"), *entries])
                yield finding(block, removal + added + block.rename("size", "volume") + block.set("paint", '"red"'))

    before = """\
resource "tin_can" "a" {
  size = 1

  # Why it has one.
  lid {
    # For now.
    tight = true
  } # The only one.
}
"""
    after = """\
resource "tin_can" "a" {
  volume = 1
  paint  = "red"
}

resource "tin_lid" "a" {
  can = tin_can.a.id

  # Why it has one.
  settings {
    # For now.
    tight = true
  } # The only one.
}
"""
    assert fix_with(tmp_path, {"main.tf": before}, check, newline) == ({"main.tf": after}, [])
