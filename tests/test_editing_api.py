"""`tfrewrite.edit`: literal cases, the manual's recipes, and random edits against a model."""

import re
from collections import Counter

import pytest
from hypothesis import given, note

import tfrewrite
from tests.hcl.editing import comments
from tests.hcl.generated import files, randoms
from tests.hcl.test_hcl_long_lists import styles
from tests.hcl.test_hcl_properties import examples, shape, value_shape
from tests.support import ROOT
from tfrewrite.hcl import nodes
from tfrewrite.hcl.parser import parse

MANUAL = (ROOT / "docs/python-api.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall("### (.*?)\n.*?```python\n(.*?)```", MANUAL, re.DOTALL))

EDITS = {
    "a value": ("  a  = 1 # one\n  bb = 2 # two\n", ("set", "a", "100"), "  a  = 100 # one\n  bb = 2   # two\n"),
    "a new attribute goes before the blocks": (
        "  a = 1\n\n  c {}\n",
        ("set", "long", "2"),
        "  a    = 1\n  long = 2\n\n  c {}\n",
    ),
    "lines that were not aligned": ("  a = 1\n  bb = 2\n", ("set", "ccc", "3"), "  a = 1\n  bb = 2\n  ccc = 3\n"),
    "through a block and an object": (
        "  c {\n    d = {\n      e = 1\n    }\n  }\n",
        ("set", "c.d.e", "2"),
        "  c {\n    d = {\n      e = 2\n    }\n  }\n",
    ),
    "a key with dots": ("  t = {}\n", ("set", ("t", "k8s.io/a"), "1"), '  t = {\n    "k8s.io/a" = 1\n  }\n'),
    "several lines": (
        "  a = 1\n",
        ("set", "long", "\n      f({\n   x = 1\n # c\n\n yy = [\n2,\n]\n        })\n"),
        "  a = 1\n  long = f({\n    x = 1\n    # c\n\n    yy = [\n      2,\n    ]\n  })\n",
    ),
    "a heredoc": ("  a = 1\n", ("set", "a", "<<E\n{\nE\n"), "  a = <<E\n{\nE\n"),
    "a heredoc before a comment": ("  a = 1 # c\n", ("set", "a", "<<E\nx\nE"), "  a = (<<E\nx\nE\n  ) # c\n"),
    "comments of the old value": ("  a = [\n    1, # c\n  ]\n", ("set", "a", "[]"), "  # c\n  a = []\n"),
    "comments that the new value has": (
        "  a = [\n    1, # c\n  ]\n",
        ("set", "a", "[\n    2, # c\n  ]"),
        "  a = [\n    2, # c\n  ]\n",
    ),
    "renaming": ("  long = 1\n  b    = 2\n", ("rename", "long", "a"), "  a = 1\n  b = 2\n"),
    "renaming a quoted key": ('  t = { "a" = 1 }\n', ("rename", "t.a", "b"), '  t = { "b" = 1 }\n'),
    "removing": ("  long = 1 # c\n  b    = 2\n", ("remove", "long"), "  # c\n  b = 2\n"),
    "removing a repeated key": ("  t = { a = 1, b = 2, a = 3 }\n", ("remove", "t.a"), "  t = { b = 2 }\n"),
    "a block": ("  a = 1\n", ("add_block", "c", 'x"y'), '  a = 1\n\n  c "x\\"y" {\n  }\n'),
}


@styles
@pytest.mark.parametrize(("before", "call", "after"), EDITS.values(), ids=EDITS)
def test_an_edit(style, before, call, after):
    editor = tfrewrite.edit(style(f"\ufeffm {{\n{before}}}"))
    getattr(editor.blocks("m")[0], call[0])(*call[1:])
    assert str(editor) == style(f"\ufeffm {{\n{after}}}")


def test_a_files_own_attributes():
    editor = tfrewrite.edit("a = 1\ninputs = {\n  b = 2\n}\n")
    editor.set("long", "2", after="a")
    editor.set("inputs.b", editor.get("a"))
    assert str(editor) == "a    = 1\nlong = 2\ninputs = {\n  b = 1\n}\n"


def test_what_is_not_there():
    editor = tfrewrite.edit("a = 1\n")
    assert (editor.get("b"), editor.get("b.c"), editor.remove("b"), editor.rename("b", "c")) == (
        None,
        None,
        False,
        False,
    )
    assert (editor.blocks("a"), editor.rename("a", "b"), editor.remove("b"), str(editor)) == ([], True, True, "")


def test_blocks_are_found_by_their_first_labels_and_follow_edits():
    editor = tfrewrite.edit('r "a" "x" {}\nr "b" "=" {}\nr "=" {}\nr a y {\n  n {}\n}\n')
    first, last = editor.blocks("r", "a")
    (nested,) = last.blocks()
    assert (last.type, last.labels, last.line, nested.line, nested.column) == ("r", ("a", "y"), 4, 5, 3)
    editor.remove_block(first)
    nested.set("k", "1")
    assert (nested.line, str(editor)) == (4, 'r "b" "=" {}\nr "=" {}\nr a y {\n  n {\n    k = 1\n  }\n}\n')
    editor.remove_block(last)
    for removed in (first, nested):
        with pytest.raises(ValueError, match="was removed"):
            removed.set("k", "2")
    with pytest.raises(ValueError, match="not directly inside"):
        editor.remove_block(first)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (("set", "a", "1.2.3"), tfrewrite.ParseError, "line 1, column 1: expected a number"),
        (("set", "new", "\n[\n  1 2]"), tfrewrite.ParseError, "line 3, column 5: expected"),
        (("set", "a", ""), tfrewrite.ParseError, "expected an expression"),
        (("set", "a", "1\nb = 2"), tfrewrite.ParseError, "one expression"),
        (("set", "a", "1\n}\nb {\nc = 1"), tfrewrite.ParseError, "line 2, column 1"),
        (("set", "a", "1 # c"), tfrewrite.ParseError, "one expression"),
        (("set", "new", "[\n" * 200 + "]" * 200), tfrewrite.ParseError, "levels deep"),
        (("set", "a b", "1"), tfrewrite.ParseError, "not a valid name"),
        (("rename", "a", "b = 1\nc"), tfrewrite.ParseError, "not a valid name"),
        (("add_block", 'x "y"'), tfrewrite.ParseError, "not a valid name"),
        (("set", "a", 1), TypeError, "HCL code"),
        (("get", ()), TypeError, "a path"),
        (("rename", "a", "t"), ValueError, "already an attribute"),
        (("set", "n", "1"), ValueError, "already a block"),
        (("set", "x.y", "1"), ValueError, "no block or object 'x'"),
        (("get", "t.k"), ValueError, "not written as an object"),
        (("remove", "n.k"), ValueError, "2 'n' blocks"),
    ],
)
def test_a_call_that_raises_changes_nothing(call, error, message):
    text = "m {\n  a = 1\n  t = merge(x)\n  n {}\n  n {}\n}\n"
    editor = tfrewrite.edit(text)
    with pytest.raises(error, match=message):
        getattr(editor.blocks()[0], call[0])(*call[1:])
    assert str(editor) == text


def test_text_that_is_not_hcl():
    with pytest.raises(tfrewrite.ParseError, match="line 2"):
        tfrewrite.edit("m {\n  a = \n}\n")


def test_the_public_attributes_are_pinned_and_documented():
    editor = tfrewrite.edit("m {}\n")
    methods = {"blocks", "get", "set", "rename", "remove", "add_block", "remove_block"}
    for value, names in ((editor, methods), (editor.blocks()[0], methods | {"type", "labels", "line", "column"})):
        assert {name for name in dir(value) if name[0] != "_"} == names
        assert all(f"`{name}" in MANUAL for name in names)


RECIPE_CASES = {
    "Raise a module's version across a repository": (
        """\
module "old" {
  source  = "terraform-aws-modules/vpc/aws"
  version = "5.1.0" # keep in step
}

module "unpinned" {
  source = "terraform-aws-modules/vpc/aws"

  name = "quay"
}

module "other" {
  source = "./vpc"
}
""",
        """\
module "old" {
  source  = "terraform-aws-modules/vpc/aws"
  version = "~> 6.0" # keep in step
}

module "unpinned" {
  source  = "terraform-aws-modules/vpc/aws"
  version = "~> 6.0"

  name = "quay"
}

module "other" {
  source = "./vpc"
}
""",
        "",
    ),
    "Rename a module's inputs, and tag what it creates": (
        """\
module "eks" {
  cluster_name    = "quay"
  cluster_version = "1.33"
}
""",
        """\
module "eks" {
  name               = "quay"
  kubernetes_version = "1.33"
  tags = {
    Team = "platform"
  }
}
""",
        "",
    ),
}


@styles
@pytest.mark.parametrize("title", RECIPES)
def test_a_recipe_of_the_manual(project, monkeypatch, capsys, style, title):
    before, after, printed = RECIPE_CASES[title]
    monkeypatch.chdir(project.write({"main.tf": style(before).encode()}).root)
    exec(RECIPES[title], {})
    assert (project.read(), capsys.readouterr().out) == (style(after), printed)
    assert RECIPES.keys() == RECIPE_CASES.keys()


CODES = ["1", "a ? b : c", '"${x}"', "{}", "{\nk = 1\nkk = [\n2]\n}", "<<E\n ${x}\nE", "f(<<-E\n  y\n  E\n)"]
NAMES = ["a", "bb", "new", "for", "null", "größe"]


def model_of(text, container):
    """A list of [name, value] for attributes, and [(type, labels), model] for blocks. Objects are models too."""
    return [
        [(item.type, item.labels), model_of(text, item.body)]
        if isinstance(item, nodes.Block)
        else [item.name, model_of_value(text, item.value)]
        for item in container.items
    ]


def model_of_value(text, value):
    return model_of(text, value) if isinstance(value, nodes.Object) else repr(shape(text, value)).replace("\\r", "")


def random_edit(random, target, model):
    """Makes one call, and the same change in the model."""
    while (blocks := [it for it in model if isinstance(it[0], tuple)]) and random.random() < 0.6:
        index = random.randrange(len(blocks))
        if random.random() < 0.15:
            target.remove_block(target.blocks()[index])
            model[:] = [it for it in model if it is not blocks[index]]
            return
        target, model = target.blocks()[index], blocks[index][1]
    if random.random() < 0.15:
        target.add_block("added", "x")
        model.append([("added", ("x",)), []])
        return
    path = []
    while (values := {key: it for key, it in model if isinstance(key, str)}) and random.random() < 0.6:
        if isinstance(values[key := random.choice(list(values))], list):
            path, model = [*path, key], values[key]
    edit_attribute(random, target, [*path, random.choice([*values, *NAMES[:3]])], model)


def edit_attribute(random, target, path, model):
    found, action = [it for it in model if it[0] == path[-1]], random.randrange(4)
    if action == 0:
        assert target.remove(path) == bool(found)
        model[:] = [it for it in model if it[0] != path[-1]]
    elif action == 1:
        name = random.choice(NAMES)
        assert target.rename(path, name) == bool(found)
        for each in found:
            each[0] = name
    else:
        target.set(path, code := random.choice(CODES))
        assert repr(value_shape(target.get(path) + "\n")).replace("\\r", "") == repr(value_shape(code + "\n"))
        value = model_of_value(f"_ = {code}\n", parse(f"_ = {code}\n").items[0].value)
        if found:
            found[-1][1] = value
        else:
            attributes = [index for index, it in enumerate(model) if not isinstance(it[0], tuple)]
            model.insert(attributes[-1] + 1 if attributes else len(model), [path[-1], value])


@examples
@given(files, randoms)
def test_edits_do_what_they_say_and_nothing_else(text, random):
    editor, model = tfrewrite.edit(text), model_of(text, parse(text))
    for _ in range(5):
        try:
            random_edit(random, editor, model)
        except ValueError as error:
            assert "there is already" in str(error)
        note(repr(new := str(editor)))
        assert model_of(new, parse(new)) == model
    assert Counter(comments(new.replace("\r", ""))) == Counter(comments(text.replace("\r", "")))
    assert new.startswith("\ufeff") == text.startswith("\ufeff")
    assert "\r" in text or "\r" not in new


@examples
@given(files)
def test_setting_each_value_to_itself_changes_nothing(text):
    editor = tfrewrite.edit(text)
    for target, view in [
        (editor, tfrewrite.parse(text)),
        *zip(editor.blocks(), tfrewrite.parse(text).blocks, strict=True),
    ]:
        for name, code in view.attributes.items():
            assert target.get(name) == code
            target.set(name, code)
    assert str(editor) == text


def test_line_endings_survive_a_file_being_emptied():
    editor = tfrewrite.edit('provider "aws" {\r\n}\r\n')
    editor.remove_block(editor.blocks()[0])
    editor.add_block("provider", "google").set("project", '"quay"')
    assert str(editor) == 'provider "google" {\r\n  project = "quay"\r\n}\r\n'
