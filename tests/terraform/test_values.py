"""The evaluator's answers. tests/e2e/test_evaluator.py compares generated ones with Terraform's."""

import pytest

from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.values.every_use import evaluate
from tfrewrite.terraform.values.following import follow, resolve
from tfrewrite.terraform.values.model import MAX_ALTERNATIVES, UNKNOWN, UNKNOWN_PART, Collection

from ..support import module_at

ANY = "?"
DECLARATIONS = """
variable "unset" {}
variable "stage" { default = "dev" }
variable "limits" {
  type    = map(number)
  default = {}
}
variable "apps" {
  type    = list(object({ name = string, port = optional(number, 80), tag = optional(string) }))
  default = [{ name = 1, extra = true }, { name = "b", port = "81" }]
}
"""
CHILD = """
variable "size" {
  type     = string
  default  = "small"
  nullable = false
}
output "size" { value = var.size }
"""


@pytest.fixture
def ask(tmp_path):
    """Gives the expression `code`, in a repository with these other files."""

    def ask(code, files=None):
        files = {".git/HEAD": "", "main.tf": f"locals {{\n  it = {code}\n}}\n{DECLARATIONS}", **(files or {})}
        for name, text in files.items():
            (tmp_path / "repository" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "repository" / name).write_bytes(text.encode())
        return module_at(tmp_path / "repository").local("it")

    return ask


def plain(values):
    """A list of the different values. An element that has several is a tuple of them."""
    found = [_plain(value.data) for value in values]
    return [it for at, it in enumerate(found) if it not in found[:at]]


def _plain(data):
    if not isinstance(data, Collection):
        return ANY if data is UNKNOWN else data.replace(UNKNOWN_PART, ANY) if isinstance(data, str) else data
    elements = {key: plain(values()) for key, values in data.entries.items()}
    elements |= {} if data.is_complete else {"...": plain(data.elements())}
    elements = {key: found[0] if len(found) == 1 else tuple(found) for key, found in elements.items()}
    return elements if data.is_mapping else list(elements.values())


def locals_(first, step, count):
    lines = [f"l0 = {first}", *(f"l{at + 1} = {step.replace('@', f'local.l{at}')}" for at in range(count))]
    return {"chain.tf": "locals {\n" + "\n".join(lines) + "\n}\n"}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('"${var.stage}-${1 + 2 * 3}-${true}"', ["dev-7-true"]),
        ('"a-${var.unset}"', ["a-?"]),
        ('"%{ for it in [1, 2] }${it}%{ if it < 2 }, %{ else }.%{ endif }%{ endfor }"', ["1, 2."]),
        ('"a ${~ 1 ~} b"', ["a1b"]),
        ("<<-END\n    a\n      ${var.stage}\n  END", ["a\n  dev\n"]),
        ('var.stage == "dev" ? "a" : "b"', ["a"]),
        ('var.unset ? "a" : "b"', ["a", "b"]),
        ("var.unset || true", [True]),
        ("[for at, it in toset([2, 1]) : at + it if it > 1]", [[4]]),
        ('{ for it in ["a", "b", "a"] : it => upper(it)... }', [{"a": ["A", "A"], "b": ["B"]}]),
        ("[{ a = [1, 2] }][*].a[0]", [[1]]),
        ("[{ a = [1, 2] }].*.a[0]", [[1, 2]]),
        ("var.apps", [[{"name": "1", "port": 80, "tag": None}, {"name": "b", "port": 81, "tag": None}]]),
        ('try(var.apps[2].name, var.apps[1].name, "none")', ["b"]),
        ('try(var.unset.name, "none")', [ANY, "none"]),
        ("[can(var.apps[2]), can(var.apps[1]), can(var.unset[1])]", [[False, True, ANY]]),
        ("merge({ a = 1, b = 1 }, var.unset, { b = 2 }).b", [2]),
        ('lookup(var.limits, "cpu", 2)', [2]),
        ('join("/", concat(split(".", "a.b"), compact(["", "c"])))', ["a/b/c"]),
        ("jsonencode({ b = [1.5, null], a = coalesce(null, var.stage) })", ['{"a":"dev","b":[1.5,null]}']),
        ("uuid()", [ANY]),
        ('"e\\u0301" == "\\u00e9"', [True]),
        ('"${"e"}${jsondecode("\\"\\\\u0301\\"")}"', ["\u00e9"]),
    ],
)
def test_expressions(ask, code, expected):
    assert plain(evaluate(ask(code))) == expected


@pytest.mark.parametrize(
    "code",
    [
        '(true ? { a = ["b", "a"] } : var.unset).a',
        '(true ? [["b", "a"]] : [var.unset])[0]',
        'tolist([["b", "a"], var.unset])[0]',
        'coalesce(["b", "a"], var.unset)',
        'true ? toset(["a"]) : tolist(["b"])',
        'true ? toset([10, 9]) : toset(["a"])',
        'lookup(var.limits, "cpu", "01")',
        'lookup(tomap({ a = { x = 1 } }), "b", { x = 2, y = 3 })',
        '"a\\u001f${~ "b"}"',
        "<<-END\n  %{ if\ntrue }a%{ endif }\n  END",
        'jsondecode("\\"\\\\ud800\\"")',
    ],
)
def test_what_terraform_may_convert_or_read_differently_is_unknown(ask, code):
    assert ANY in plain(evaluate(ask(code)))


@pytest.mark.parametrize(
    "code",
    [
        'true ? "a" : var.unset',
        "true ? tolist(null) : 1",
        '"%{ if 2 }a%{ endif }"',
        "[for it in [1] : it if []]",
        "[for it in [] : it if [][0]]",
        '{ for it in [1, 2] : (var.stage == "dev" ? "a" : "b") => it }',
        '{ for it in [1] : "a" => it.name... }',
        "merge({ a = 1 }, tostring(null))",
        "tostring(tolist(null))",
        'lookup(var.limits, "cpu", true)',
        'lookup(tomap({ a = 1 }), "a", [1])',
        "max({ a = 1 }...)",
        'jsondecode("{\\"a\\": 1, \\"a\\": \\"b\\"}")',
        'yamldecode("a: 1\\nb: {<<: [{c: 1}]}").a',
        'templatefile("text", [1])',
        'templatefile("text", { "a b" = 1 })',
    ],
)
def test_try_goes_on_after_what_may_fail(ask, code):
    assert "fallback" in plain(evaluate(ask(f'try({code}, "fallback")', {"text": "a"})))


def test_all_branches_and_follow_take_no_default_for_granted(ask):
    expression = ask('var.stage == "dev" ? var.stage : "b"')
    assert plain(evaluate(expression, all_branches=True)) == ["dev", ANY, "b"]
    assert plain(follow(expression)) == [ANY, "b"]


def test_a_variable_is_the_same_throughout_an_expression(ask):
    expression = ask('"${var.stage}-${var.stage}"', {"live/prod.tfvars": 'stage = "prod"\n'})
    assert plain(evaluate(expression)) == ["dev-dev", "prod-prod"]


@pytest.mark.parametrize(
    ("arguments", "code", "expected"),
    [
        ("", "module.disk.size", ["small"]),
        ("size = null", "module.disk.size", ["small"]),
        ("size = 1", "module.disk.size", ["1"]),
        ("count = 2\nsize = count.index", "module.disk[1].size", ["1"]),
        ("count = 0", 'try(module.disk[0].size, "none")', ["small", "none"]),
        ("count = var.unset", "one(module.disk[*].size)", ["small", None]),
        ("count = 2\nsize = count.index", 'module.disk["1"].size', ["0", "1"]),
        ('for_each = { a = "x", b = "y" }\nsize = each.value', 'module.disk["b"].size', ["y"]),
        ('for_each = toset(["0", "a"])\nsize = each.key', "module.disk[0].size", ["0", "a"]),
    ],
)
def test_a_childs_inputs_and_outputs(ask, arguments, code, expected):
    files = {"disk/main.tf": CHILD, "call.tf": f'module "disk" {{\nsource = "./disk"\n{arguments}\n}}\n'}
    assert plain(evaluate(ask(code, files))) == expected


def test_resolve_does_not_take_the_default_of_an_input_that_may_be_null(ask):
    files = {"disk/main.tf": CHILD, "call.tf": 'module "disk" {\nsource = "./disk"\nsize = var.unset\n}\n'}
    assert not resolve(ask("module.disk.size", files), into_modules=True).is_known


def test_resolve_does_not_pick_one_of_several_values(ask):
    assert not resolve(ask("{ a = 1, (var.unset) = 2 }.a")).is_known


def test_a_child_has_the_inputs_of_every_call(ask, tmp_path):
    calls = 'module "a" {\nsource = "./disk"\nsize = var.stage\n}\nmodule "b" {\nsource = "./disk"\n}\n'
    ask("1", {"disk/main.tf": CHILD, "calls.tf": calls})
    output = module_at(tmp_path / "repository", "disk").declaration(Address.of("output", "size"))
    assert plain(evaluate(output.value("value"))) == ["small", "dev"]


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ('file("${path.module}/data/it")', "\ufeffa\r\n", "\ufeffa\r\n"),
        ('templatefile("data/it", { name = var.stage })', "\ufeffa ${name}", "a dev"),
        ('yamldecode(file("data/it")).b', "\ufeffa: &a {v: 1.2.3}\r\nb: {<<: *a, w: no}", {"v": "1.2.3", "w": False}),
        ('yamldecode(file("data/it"))', "a: 010", {"a": ANY}),
        ('fileset(path.module, "**/it")', "", ["data/.old/it", "data/it"]),
    ],
)
def test_files(ask, code, text, expected):
    assert plain(evaluate(ask(code, {"data/it": text, "data/.old/it": ""}))) == [expected]


@pytest.mark.parametrize(
    "code",
    [
        'file("../outside/it")',
        'file("${path.module}/link")',
        'templatefile("folder/it", {})',
        'fileset("../outside", "*")',
        'fileset(".", "**")',
    ],
)
def test_nothing_outside_the_repository_is_read(ask, tmp_path, code):
    (tmp_path / "repository").mkdir()
    (tmp_path / "repository/link").symlink_to("../outside/it")
    (tmp_path / "repository/folder").symlink_to("../outside")
    assert plain(evaluate(ask(code, {"../outside/it": "secret"}))) == [ANY]


@pytest.mark.parametrize(
    ("first", "step", "count"),
    [
        ('"ab"', '"${@}${@}"', 60),
        ('"ab"', 'format("%s%s", @, @)', 60),
        ('"ab"', 'join(@, ["a", "b", "c"])', 60),
        ('"aa"', 'replace(@, "a", @)', 60),
        ("[1, 2]", "concat(@, @)", 60),
        ("[1, 2]", "flatten([@, @])", 30),
        ("[1, 2]", "[@, @]", 60),
        ("[1, 2]", "[for a in @ : [for b in @ : [a, b]]]", 30),
        ("2", "@ * @", 60),
        ("1", "@", 2000),
    ],
)
def test_what_grows_without_end_is_unknown(ask, first, step, count):
    expression = ask(f"jsonencode(local.l{count})", locals_(first, step, count))
    assert plain(evaluate(expression)) == [ANY]


def test_alternatives_are_bounded(ask):
    files = locals_('""', '"${@}${uuid() == "" ? "a" : "b"}"', 60)
    found = evaluate(ask("local.l60", files))
    assert len(found) <= MAX_ALTERNATIVES + 1
    assert not all(value.is_known for value in found)


@pytest.mark.parametrize("code", ["local.it", '"a${local.it}"', "[local.it][0]", "merge({ a = 1 }, local.it).b"])
def test_a_cycle_is_unknown(ask, code):
    assert [value.is_known for value in evaluate(ask(code))] == [False]


@pytest.mark.parametrize(
    "text",
    [
        "l0: &l0 [a, a]\n" + "".join(f"l{at + 1}: &l{at + 1} [*l{at}, *l{at}]\n" for at in range(60)),
        "a: &a [*a]",
        "a: &a {<<: *a}",
        "[" * 100_000 + "]" * 100_000,
        "- " * 100_000 + "a",
        "? " * 500_000 + "a",
        "-  " * 100_000 + "a",
    ],
    ids=["aliases", "own alias", "own merge", "brackets", "dashes", "keys", "wide dashes"],
)
def test_yaml_without_bounds_is_unknown(ask, text):
    expression = ask('try(jsonencode(yamldecode(file("data"))), "fallback")', {"data": text})
    assert plain(evaluate(expression)) == [ANY, "fallback"]
