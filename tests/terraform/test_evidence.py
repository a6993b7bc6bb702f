"""Which files belong to a module, and that how the tool is called never changes what is safe."""

import pytest

from tests.rules.pieces import (
    API,
    PLAIN,
    args,
    auth,
    aws,
    block,
    call,
    cases,
    fixed,
    get_token,
    helm,
    kube,
    kube_exec,
    local,
    lookup,
    repository,
    role,
    run,
    stays,
    tf,
    through,
)
from tests.support import Project

PROFILE = aws('profile = "dock"')
MODULE = "stacks/addons"
CALLS = {
    "the root": ((), {}),
    "the module": ((MODULE,), {}),
    "its parent": (("stacks",), {}),
    "one file": ((f"{MODULE}/main.tf",), {}),
    "excluded evidence": ((), {"exclude": ("live", "atlantis.yaml", "aws.tf")}),
}
EVIDENCE = {
    "caller": ({"live/main.tf": tf(PROFILE, call(f"../{MODULE}"))}, "none:caller-identity"),
    "hosted caller": (
        {"live/main.tf": tf("terraform {\n  cloud {}\n}\n", call(f"../{MODULE}"))},
        "unsafe:hosted-runner",
    ),
    "atlantis": ({"atlantis.yaml": "version: 3\n"}, "unsafe:hosted-runner"),
    "sibling": ({f"{MODULE}/aws.tf": aws(role('external_id = "x"'))}, "none:external-id"),
    "terragrunt": (
        {
            "live/terragrunt.hcl": block("terraform", f'source = "../{MODULE}"')
            + f'generate "aws" {{\n  path = "aws.tf"\n  contents = <<EOF\n{PROFILE}EOF\n}}\n'
        },
        "none:caller-identity",
    ),
}


@cases(("paths", "options"), CALLS)
@cases(("files", "verdict"), EVIDENCE)
@pytest.mark.parametrize("ignored", ["", "live/\natlantis.yaml\naws.tf\n"], ids=["tracked", "ignored"])
def test_the_call_does_not_matter(project, files, verdict, paths, options, ignored):
    files = {f"{MODULE}/main.tf": PLAIN, ".gitignore": ignored} | files
    stays(repository(project), files, f"static-token:{verdict}", paths=paths, **options)


def test_the_working_directory_does_not_matter(project):
    repository(project).write({f"{MODULE}/main.tf": PLAIN} | EVIDENCE["caller"][0])
    stays(Project(project.root / MODULE), {}, "static-token:none:caller-identity")


def test_a_worktree_is_a_repository(project):
    files = {".git": "gitdir: elsewhere\n", f"{MODULE}/main.tf": PLAIN} | EVIDENCE["caller"][0]
    stays(project, files, "static-token:none:caller-identity", paths=(MODULE,))


def test_an_ignored_override_is_evidence(project):
    files = {".gitignore": "*_override.tf\n", "main.tf": PLAIN, "my_override.tf": aws(role('external_id = "x"'))}
    stays(repository(project), files, "static-token:none:external-id")


def test_a_named_file_is_fixed_alone_and_may_edit_its_module(project):
    files = {
        "main.tf": kube(),
        "data.tf": auth(),
        "aws.tf": PROFILE,
        "old.tf": helm(run(api=f'"{API}/v1alpha1"'), token=""),
    }
    assert args(fixed(project, files, paths=("main.tf",))) == get_token("--profile", '"dock"')
    assert (project.read("data.tf"), project.read("old.tf")) == ("", files["old.tf"])


def test_a_named_file_leaves_what_the_others_read(project):
    fixed(project, {"main.tf": PLAIN, "helm.tf": helm()}, paths=("main.tf",))
    assert (auth() in project.read(), project.read("helm.tf")) == (True, helm())


def test_a_named_file_does_not_change_a_local_under_another_command(project):
    alpha = local(f'api = "{API}/v1alpha1"')
    files = {
        "main.tf": tf(alpha, kube_exec(api="local.api")),
        "b.tf": helm(run(api="local.api", command='"x"'), token=""),
    }
    stays(project, files, "exec-api-version:unsafe:shared-local", paths=("main.tf",))


def test_an_edit_in_an_excluded_file(project):
    files = {"main.tf": kube_exec("local.args"), "locals.tf": local(f"args = {get_token(json=False)}")}
    stays(project, files, "output-json:none:protected-file", exclude=("locals.tf",))


@pytest.mark.parametrize("name", [".aws.tf", "aws.tf~", "#aws.tf#", "aws.tf.bak", "sub/aws.tf", "aws.hcl"])
def test_a_file_that_terraform_does_not_read_is_no_evidence(project, name):
    assert args(fixed(project, {"main.tf": PLAIN, name: PROFILE})) == get_token()


@pytest.mark.parametrize("directory", [".terraform/modules/eks", ".terragrunt-cache/a/b"])
def test_hidden_directories_are_not_searched(project, directory):
    stays(project, {f"{directory}/main.tf": PLAIN})


@cases(
    "broken",
    {
        "hcl": {"aws.tf": 'provider "aws" {\n  profile = \n}\n'},
        "unclosed": {"aws.tf": 'provider "aws" {\n  profile = "dock"\n'},
        "json": {"aws.tf.json": '{"provider": {"aws": '},
        "not utf-8": {"aws.tf": b'provider "aws" {\n  profile = "d\xe9"\n}\n'},
        "utf-16": {"aws.tf": PROFILE.encode("utf-16")},
    },
)
def test_a_module_with_an_unreadable_file_is_not_fixed(project, broken):
    report = project.write({"main.tf": PLAIN} | broken).diff()
    assert (report.changes, [error.path for error in report.errors]) == ((), list(broken))


@cases(
    "files",
    {
        "lock file": {".terraform.lock.hcl": 'provider "registry.terraform.io/hashicorp/kubernetes" {\n<<<<<<<\n'},
        "tfvars": {"terraform.tfvars": "p = = 1\n"},
        "modules.json": {".terraform/modules/modules.json": '{"Modules": [1, {"Key": null}]}'},
        "odd json": {"a.tf.json": '{"provider": [1, null], "module": {"a": 1}, "locals": "x", "data": {"a": []}}'},
        "odd blocks": {"a.tf": "provider {}\nmodule {}\ndata x {}\nvariable {}\nmodule a {\n  source = 1\n}\n"},
    },
)
def test_odd_evidence_is_no_crash(project, files):
    main = tf(aws("profile = var.p"), call("a/b/c"), lookup("module.eks.name"), auth(), kube(**through()))
    report = project.write({"main.tf": main} | files).diff()
    assert report.findings or report.errors
    assert all(error.path in files for error in report.errors)
