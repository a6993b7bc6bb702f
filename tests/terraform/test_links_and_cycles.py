"""A file that several modules share is right for all of them; a cycle is no hang and no guess."""

import pytest

from tests.rules.pieces import (
    LOOKUP,
    PLAIN,
    ROLE,
    TOKEN,
    args,
    auth,
    aws,
    block,
    call,
    cases,
    fixed,
    get_token,
    kube,
    kube_exec,
    local,
    lookup,
    output,
    repository,
    role,
    run,
    stays,
    tf,
    through,
    variable,
)
from tests.support import labels


def linked(project, text, target="common/kube.tf"):
    project.write({target: text})
    for name in ("blue", "green"):
        (project.root / name).mkdir(exist_ok=True)
        (project.root / name / "kube.tf").symlink_to(f"../{target}")
    return repository(project)


@pytest.mark.parametrize("paths", [(), ("blue",), ("common",)])
def test_a_shared_file_is_fixed_once_and_stays_a_link(project, paths):
    assert args(fixed(linked(project, PLAIN), {}, read="common/kube.tf", paths=paths)) == get_token()
    assert (project.root / "blue/kube.tf").is_symlink()


@pytest.mark.parametrize("paths", [(), ("blue",), ("green",), ("common",)])
def test_modules_with_different_identities(project, paths):
    linked(project, PLAIN).write({"blue/aws.tf": aws('profile = "blue"'), "green/aws.tf": aws()})
    report = project.fix(*paths, unsafe_fixes=True)
    assert (report.changes, set(labels(report))) == ((), {"static-token:none:shared-file"})


def test_modules_with_the_same_identity(project):
    files = {f"{name}/aws.tf": aws("profile = var.p") for name in ("blue", "green")}
    assert args(fixed(linked(project, PLAIN), files, read="blue/kube.tf")) == get_token("--profile", "var.p")


@pytest.mark.parametrize("paths", [(), ("blue",)])
def test_a_reader_in_one_module_keeps_the_data_source(project, paths):
    linked(project, PLAIN).write({"green/out.tf": output("t", TOKEN)}).fix(*paths)
    assert auth() in project.read("common/kube.tf")


@pytest.mark.parametrize("paths", [(), ("blue",)])
def test_a_shared_data_source_stays_for_the_module_that_still_reads_it(project, paths):
    files = {"blue/main.tf": kube(), "green/main.tf": output("t", TOKEN)}
    assert args(fixed(linked(project, auth()), files, read="blue/main.tf", paths=paths)) == get_token()
    assert project.read("common/kube.tf") == auth()


def test_a_shared_local_is_not_changed_under_another_module(project):
    shared = local(f"args = {get_token(json=False)}")
    linked(project, shared).write({"blue/main.tf": kube_exec("local.args"), "green/main.tf": output("a", "local.args")})
    report = project.fix("blue")
    assert (report.changes, len(labels(report))) == ((), 1)


def test_a_risk_in_one_module_holds_for_the_file(project):
    report = linked(project, PLAIN).write({"green/backend.tf": block("terraform", "cloud {}")}).fix("blue")
    assert (report.changes, len(labels(report))) == ((), 1)


def test_an_identity_is_read_through_a_link(project):
    text = fixed(linked(project, aws(role())), {"blue/main.tf": PLAIN}, read="blue/main.tf")
    assert args(text) == get_token("--role-arn", ROLE)


def test_a_caller_through_a_linked_directory(project):
    project.write({"modules/addons/main.tf": PLAIN, "live/main.tf": tf(aws(role()), call("./modules/addons"))})
    (project.root / "live/modules").symlink_to("../modules")
    stays(project, {}, "static-token:none:caller-identity")


def test_a_call_in_a_linked_file(project):
    files = {"blue/aws.tf": aws(role()), "addons/main.tf": PLAIN}
    stays(linked(project, call("../addons"), "deep/er/call.tf"), files, "static-token:none:caller-identity")


def test_a_file_outside_the_repository_is_not_written(project):
    outside = project.root.parent / "kube.tf"
    outside.write_text(PLAIN)
    (project.root / "main.tf").symlink_to(outside)
    stays(repository(project), {}, "static-token:none:protected-file")


CYCLE = local("a = local.b", "b = local.a")


@cases(
    ("files", "rule"),
    {
        "token": (tf(CYCLE, kube(token="local.a")), "static-token"),
        "args": (tf(CYCLE, kube_exec("local.a")), "output-json"),
        "growing args": (
            tf(local(f"a = concat({get_token(json=False)}, local.a)"), kube_exec("local.a")),
            "output-json",
        ),
        "api version": (tf(CYCLE, kube_exec(api="local.a")), "exec-api-version"),
    },
)
def test_a_cycle_of_locals_is_reported(project, files, rule):
    stays(project, files, f"{rule}:none:unfollowable")


@cases(
    "files",
    {
        "token in a branch": tf(auth(), local(f"a = var.on ? {TOKEN} : local.a"), kube(token="local.a")),
        "profile": tf(CYCLE, aws("profile = local.a"), PLAIN),
        "name": tf(CYCLE, lookup("local.a"), auth(name="local.a"), kube(run(), **through())),
        "lookup names itself": tf(lookup(f"{LOOKUP}.name"), auth(name=f"{LOOKUP}.id"), kube(run(), **through())),
        "module calls itself": tf(call("./"), PLAIN),
        "modules call each other": {"main.tf": tf(call("./a"), PLAIN), "a/main.tf": call("../")},
        "an output of itself": tf(
            call("./"), output("id", "module.eks.id"), lookup("module.eks.id"), auth(), kube(**through())
        ),
        "a token of itself": tf(call("./"), output("t", "module.eks.t"), auth(), kube(run(), token="module.eks.t")),
        "a variable of itself": tf(call("./", "p = var.p"), variable("p"), aws("profile = var.p"), PLAIN),
        "a long chain": tf(
            auth(), local(f"t0 = {TOKEN}", *(f"t{n + 1} = local.t{n}" for n in range(1200))), kube(token="local.t1200")
        ),
        "a wide chain": tf(
            local("p0 = var.p", *(f"p{n + 1} = var.on ? local.p{n} : local.p{n}" for n in range(18))),
            aws("profile = local.p18"),
            PLAIN,
        ),
    },
)
def test_a_cycle_elsewhere_ends_with_a_finding(project, files):
    assert "static-token" in [finding.rule for finding in project.write(files).fix().findings]
