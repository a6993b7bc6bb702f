"""A flag whose value can be null or empty is passed only when it has a value."""

import pytest

from tests.rules.pieces import PLAIN, args, aws, call, cases, fixed, get_token, guard, local, role, tf, variable

REQUIRED = variable("p", "type = string")
SET = variable("p", 'default = "dock"')


@cases(
    "files",
    {
        "null default": {"v.tf": variable("p", "default = null")},
        "empty default": {"v.tf": variable("p", 'default = ""')},
        "overridden default": {"v.tf": SET, "override.tf": variable("p", "default = null")},
        "default in json": {"v.tf.json": '{"variable": {"p": {"default": null}}}'},
        "terraform.tfvars": {"v.tf": SET, "terraform.tfvars": 'p = ""\n'},
        "auto.tfvars": {"v.tf": REQUIRED, "ci.auto.tfvars": "p = null\n"},
        "one tfvars of several": {"v.tf": REQUIRED, "a.tfvars": 'p = "a"\n', "b.tfvars": 'p = ""\n'},
        "tfvars.json": {"v.tf": REQUIRED, "terraform.tfvars.json": '{"p": null}'},
        "tfvars in a folder": {"v.tf": REQUIRED, "envs/ci.tfvars": 'p = ""\n'},
        "a caller's null": {"v.tf": SET, "live/main.tf": call("../", "p = null")},
        "a caller's conditional": {"v.tf": REQUIRED, "live/main.tf": call("../", 'p = var.ci ? "" : "dock"')},
        "a caller's own default": {
            "v.tf": REQUIRED,
            "live/main.tf": tf(variable("q", "default = null"), call("../", "p = var.q")),
        },
    },
)
@pytest.mark.parametrize("setting", ["profile", "region"])
def test_a_variable_that_can_be_empty(project, setting, files):
    text = fixed(project, {"main.tf": tf(aws(f"{setting} = var.p"), PLAIN)} | files)
    assert args(text).startswith("concat([")
    assert guard(f"--{setting}", "var.p") in args(text)


@cases(
    "files",
    {
        "required": {"v.tf": REQUIRED},
        "with a default": {"v.tf": SET},
        "set in tfvars": {"v.tf": REQUIRED, "terraform.tfvars": 'p = "dock"\nother = null\n'},
        "set by a caller": {"v.tf": REQUIRED, "live/main.tf": call("../", 'p = "dock"')},
        "empty in another module": {"v.tf": REQUIRED, "other/main.tf": variable("p", "default = null")},
    },
)
def test_a_variable_that_nothing_shows_empty(project, files):
    text = fixed(project, {"main.tf": tf(aws("profile = var.p"), PLAIN)} | files)
    assert args(text) == get_token("--profile", "var.p")


@cases(
    ("value", "written", "rest"),
    {
        "conditional": ('var.ci ? null : "dock"', '(var.ci ? null : "dock")', ""),
        "try": ("try(var.s.profile, null)", None, ""),
        "lookup": ('lookup(var.s, "profile", "")', None, ""),
        "one": ("one(var.profiles)", None, ""),
        "local": ("local.p", None, local('p = var.ci ? "" : "dock"')),
        "local of a variable": ("local.p", None, tf(local("p = var.p"), variable("p", "default = null"))),
        "key of a local": ("local.s.p", None, local("s = { p = var.ci ? null : var.q }")),
        "chosen key": ("local.s[terraform.workspace]", None, local('s = { dev = "dock", ci = null }')),
        "key of a chosen key": ("local.s[var.e].p", None, local('s = { a = { p = "dock" }, b = { p = "" } }')),
        "merged defaults": ("local.s.p", None, local("defaults = { p = null }", "s = merge(local.defaults, var.s)")),
        "variable in a chosen key": (
            "local.s[var.e]",
            None,
            tf(variable("p", "default = null"), local("s = { a = var.p }")),
        ),
        "key of a default": ("var.s.p", None, variable("s", "default = { p = null }")),
        "optional attribute": ("var.s.p", None, variable("s", "type = object({ p = optional(string) })")),
        "function of an empty default": ("lower(var.p)", None, variable("p", 'default = ""')),
    },
)
def test_an_expression_that_can_be_empty(project, value, written, rest):
    assert f'{written or value} == null || {written or value} == "" ? [] :' in args(
        fixed(project, tf(rest, aws(f"profile = {value}"), PLAIN))
    )


def test_a_wrapped_variable_is_guarded(project):
    text = fixed(project, tf(variable("p", 'default = ""'), aws('profile = "${var.p}"'), PLAIN))
    assert '== "" ? [] : ["--profile"' in args(text)


@cases("value", {"template": '"team-${var.p}"', "literal local": "local.p"})
def test_an_expression_that_is_never_empty(project, value):
    text = fixed(project, tf(variable("p", 'default = ""'), local('p = "dock"'), aws(f"profile = {value}"), PLAIN))
    assert args(text) == get_token("--profile", value)


@cases(
    ("value", "rest"),
    {
        "required variable": ("var.p", REQUIRED),
        "variable with a default": ("var.p", SET),
        "directive": ('"%{if var.ci}arn:aws:iam::1:role/ci%{endif}"', ""),
        "remote state": ("data.terraform_remote_state.iam.outputs.role", ""),
        "local of a variable": ("local.role", tf(REQUIRED, local("role = var.p"))),
    },
)
def test_a_role_is_guarded_unless_it_is_never_empty(project, value, rest):
    assert f'== "" ? [] : ["--role-arn", {value}]' in args(fixed(project, tf(rest, aws(role(arn=value)), PLAIN)))


def test_guards_keep_every_flag(project):
    provider = aws('region = "eu-west-3"', "profile = var.p", role(arn="var.r"))
    text = args(fixed(project, tf(variable("p", "default = null"), provider, PLAIN)))
    parts = ['"--region", "eu-west-3"', guard("--profile", "var.p"), guard("--role-arn", "var.r"), '"--output", "json"']
    assert [text.count(part) for part in parts] == [1, 1, 1, 1]


@cases(
    "value",
    {
        "several lines": '(\n  var.ci\n  ? null # on the runner\n  : "dock"\n)',
        "call on several lines": 'try(\n  var.s.profile, # if given\n  "",\n)',
        "trailing comment": "var.ci ? null : var.q # why",
    },
)
def test_a_value_with_comments_stays_valid(project, value):
    assert '"--profile"' in fixed(project, tf(aws(f"profile = {value}"), PLAIN))
