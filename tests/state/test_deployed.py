"""`--state`, and the question that rules ask of it."""

import pytest

from tests.state.documents import state_of
from tfrewrite.engine.options import Options, UsageError
from tfrewrite.engine.results import Mode
from tfrewrite.engine.run import Run
from tfrewrite.lint.rule import Trigger
from tfrewrite.rules.registry import RULES
from tfrewrite.terraform.addresses import Address
from tfrewrite.terraform.state.deployed import deployed

BLOCK = 'resource "helm_release" "a" {}\n'
CALLER = 'module "m" {\n  source = "../app"\n}\n'
UNIT = 'terraform {\n  source = "../app"\n}\n'
A, IN_M = "helm_release.a", 'module.m["x"].helm_release.a[0]'


def ask(project, files, states):
    """The ids of the block's instances, and what is missing."""
    answers = set()

    def check(context):
        if context.module.is_declared(Address.parse(A)):
            found = deployed(context.module, Address.parse(A))
            answers.add((tuple(sorted(it.attributes["id"] for it in found.instances)), "; ".join(found.missing)))
        return []

    options = []
    for number, (root, *addresses) in enumerate(states):
        project.write({f"{number}.tfstate": state_of(*addresses, lineage=str(number))})
        options.append(f"{root}{project.root}/{number}.tfstate")
    rule = RULES["output-json"]._replace(triggers=(Trigger("resource", "helm_release"),), check=check)
    Run(
        ["."], Options(state=tuple(options)), Mode.CHECK, {rule.name: rule}, base=str(project.write(files).root)
    ).report()
    [answer] = answers
    return answer


@pytest.mark.parametrize(
    ("files", "states", "ids", "missing"),
    [
        ({"main.tf": BLOCK}, [], (), "no state was given"),
        ({"main.tf": BLOCK}, [("", A)], (A,), ""),
        ({"main.tf": BLOCK}, [("",)], (), "a state of the root is empty, as in a wrong workspace"),
        ({"main.tf": BLOCK}, [("", f"{A}[0]"), (".=", f"{A}[1]")], (f"{A}[0]", f"{A}[1]"), ""),
        (
            {"main.tf": BLOCK + f"moved {{\n  from = helm_release.b\n  to = {A}\n}}\n"},
            [("", "helm_release.b")],
            ("helm_release.b",),
            "",
        ),
        ({"app/main.tf": BLOCK, "dev/main.tf": CALLER}, [("", IN_M)], (IN_M,), ""),
        (
            {"app/main.tf": BLOCK, "dev/main.tf": CALLER, "prod/main.tf": CALLER},
            [("dev=", IN_M)],
            (IN_M,),
            "no state was given for prod",
        ),
        ({"app/main.tf": BLOCK, "dev/terragrunt.hcl": UNIT}, [("", A)], (A,), ""),
        (
            {"app/main.tf": BLOCK, "dev/terragrunt.hcl": UNIT, "prod/terragrunt.hcl": UNIT},
            [("dev=", A)],
            (A,),
            "no state was given for prod",
        ),
        (
            {"app/main.tf": BLOCK, "dev/terragrunt.hcl": UNIT, "prod/terragrunt.hcl": UNIT},
            [("dev=", A), ("prod=", f"{A}[0]")],
            (A, f"{A}[0]"),
            "",
        ),
    ],
)
def test_every_use_needs_a_state(project, files, states, ids, missing):
    assert ask(project, files, states) == (ids, missing)


@pytest.mark.parametrize(
    ("files", "sign"),
    [
        ({"dev.tfvars": "", "prod.tfvars": ""}, "2 .tfvars files"),
        ({"envs/dev/terraform.tfvars": "", "envs/prod/terraform.tfvars": ""}, "2 .tfvars files"),
        ({"dev.s3.tfbackend": "", "backends/prod.hcl": ""}, "2 backend files"),
        ({"terraform.tfstate.d/dev/terraform.tfstate": "", "terraform.tfstate": ""}, "2 local workspaces"),
        ({"more.tf": "locals {\n  a = terraform.workspace\n}\n"}, "several workspaces"),
        ({"atlantis.yaml": "projects:\n- dir: .\n  workspace: a\n- dir: .\n  workspace: b\n"}, "2 Atlantis projects"),
    ],
)
def test_the_files_show_that_a_workspace_is_missing(project, files, sign):
    assert sign in ask(project, {"main.tf": BLOCK, **files}, [("", A)])[1]
    assert ask(project, {}, [("", A), ("", A)])[1] == ""


@pytest.mark.parametrize(
    ("files", "sign"),
    [
        (
            {"app/v.tf": 'variable "v" {}\n', "a.tfvars": "v = 1", "envs/b.tfvars": "v = 2", "c.tfvars": "w = 3"},
            "2 .tfvars",
        ),
        ({"Makefile": "plan:\n\tcd app && terraform workspace select $(ENV)\n"}, "chosen by Makefile"),
        (
            {"app/v.tf": "locals {\n  m = { a = 1, b = 2, c = 3 }\n  v = local.m[terraform.workspace]\n}\n"},
            "3 workspaces",
        ),
        (
            {
                "app/v.tf": 'variable "m" {\n  default = { a = 1, b = 2, c = 3, default = 4 }\n}\n'
                "locals {\n  env = terraform.workspace\n  v = lookup(var.m, local.env, 0)\n}\n"
            },
            "3 workspaces in var.m",
        ),
    ],
)
def test_signs_outside_the_root_and_tables_of_workspaces(project, files, sign):
    assert sign in ask(project, {"app/main.tf": BLOCK, **files}, [("", A)])[1]


def test_files_for_every_environment_show_no_other(project):
    files = dict.fromkeys(["terraform.tfvars", "a.auto.tfvars", "secrets.tfvars", "prod.tfvars", "tests/a.tfvars"], "")

    assert ask(project, {"main.tf": BLOCK, **files}, [("", A)])[1] == ""


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["{}"], "2 roots, such as dev and prod"),
        (["app={}"], "the state of another root"),
        (["nowhere={}"], "not a root module"),
        (["dev={}", "prod={}"], "given for both dev and prod"),
        (["dev={}.gone"], "cannot be read"),
    ],
)
def test_a_state_that_does_not_fit_is_a_usage_error(project, options, said):
    project.write({"app/main.tf": BLOCK, "dev/main.tf": CALLER, "prod/main.tf": CALLER, "s": state_of(IN_M)})

    with pytest.raises(UsageError, match=said):
        project.check(state=tuple(it.format(project.root / "s") for it in options))
