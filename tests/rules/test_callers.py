"""A module without an aws provider signs as its callers do, and runs where they run."""

from tests.rules.pieces import (
    PLAIN,
    ROLE,
    args,
    auth,
    aws,
    block,
    call,
    cases,
    fixed,
    get_token,
    kube,
    repository,
    requires,
    risked,
    role,
    stays,
    tf,
)

PROFILE = aws('profile = "dock"')
ADMIN = aws('alias = "admin"', role())
CHILD = call("./addons")
CLOUD = block("terraform", block("cloud", 'organization = "example"'))
PASSED = tf(auth("provider = aws.cluster"), kube())


def passing(providers, source="./addons"):
    return call(source, f"providers = {{ {providers} }}")


@cases(
    "files",
    {
        "profile": {"main.tf": tf(PROFILE, CHILD)},
        "role": {"main.tf": tf(aws(role()), CHILD)},
        "keys": {"main.tf": tf(aws("access_key = var.a", "secret_key = var.b"), CHILD)},
        "profile in an override": {"main.tf": tf(aws(), CHILD), "override.tf": PROFILE},
        "profile in json": {"main.tf": CHILD, "aws.tf.json": '{"provider": {"aws": {"profile": "dock"}}}'},
        "call in json": {"main.tf": PROFILE, "call.tf.json": '{"module": {"a": {"source": "./addons"}}}'},
        "call in a tofu file": {"main.tofu": tf(PROFILE, CHILD)},
        "source set by an override": {"main.tf": tf(PROFILE, call("./old")), "override.tf": CHILD},
        "one caller of two": {"a/main.tf": call("../addons"), "b/main.tf": tf(PROFILE, call("../addons"))},
        "one call of two": {"main.tf": tf(ADMIN, call("./addons", label="a"), passing("aws = aws.admin"))},
        "two levels up": {"main.tf": tf(PROFILE, call("./mid")), "mid/main.tf": call("../addons")},
        "passed alias": {"main.tf": tf(aws(), ADMIN, passing("aws = aws.admin"))},
        "quoted alias": {"main.tf": tf(aws(), ADMIN, passing('"aws" = "aws.admin"'))},
        "alias passed twice": {
            "main.tf": tf(aws(), ADMIN, passing("aws.hop = aws.admin", "./mid")),
            "mid/main.tf": passing("aws = aws.hop", "../addons"),
        },
        "alias of the child": {"main.tf": tf(ADMIN, passing("aws.cluster = aws.admin")), "addons/main.tf": PASSED},
        "empty proxy block": {"main.tf": tf(PROFILE, CHILD), "addons/aws.tf": aws()},
        "proxy block with an alias": {
            "main.tf": tf(ADMIN, passing("aws.cluster = aws.admin")),
            "addons/main.tf": tf(aws('alias = "cluster"'), PASSED),
        },
        "providers map without aws": {"main.tf": tf(PROFILE, passing("tls = tls.other"))},
        "trailing slash": {"main.tf": tf(PROFILE, call("./addons/"))},
        "double slash": {"main.tf": tf(PROFILE, call(".//addons"))},
        "roundabout path": {"live/eu/main.tf": tf(PROFILE, call("../../live/../addons"))},
        "backslashes": {"live/main.tf": tf(PROFILE, call("..\\\\addons"))},
        "caller's other name for aws": {
            "main.tf": tf(
                requires("amazon", source="hashicorp/aws"),
                block('provider "amazon"', 'profile = "dock"'),
                passing("aws = amazon"),
            )
        },
    },
)
def test_a_caller_sets_the_identity(project, files):
    stays(project, {"addons/main.tf": PLAIN} | files, "static-token:none:caller-identity")


@cases(
    "files",
    {
        "no provider": {"main.tf": CHILD},
        "a region is no identity": {"main.tf": tf(aws("region = var.region"), CHILD)},
        "an alias that is not passed": {"main.tf": tf(aws(), ADMIN, CHILD)},
        "an ambient alias is passed": {"main.tf": tf(PROFILE, aws('alias = "b"'), passing("aws = aws.b"))},
        "a neighbour that does not call": {"main.tf": tf(PROFILE, call("./addons-two"))},
        "a commented call": {"main.tf": f"{PROFILE}/*\n{CHILD}*/\n"},
        "a registry module of that name": {"main.tf": tf(PROFILE, call("example/addons/aws"))},
        "the nearest provider wins": {
            "main.tf": tf(PROFILE, call("./mid")),
            "mid/main.tf": tf(aws('region = "eu-west-3"'), call("../addons")),
        },
    },
)
def test_callers_are_ambient(project, files):
    assert args(fixed(project, {"addons/main.tf": PLAIN} | files, read="addons/main.tf")) == get_token()


def test_the_modules_own_provider_beats_the_callers(project):
    files = {"main.tf": tf(PROFILE, CHILD), "addons/main.tf": tf(aws(role()), PLAIN)}
    assert args(fixed(project, files, read="addons/main.tf")) == get_token("--role-arn", ROLE)


def test_an_alias_that_no_caller_in_sight_passes(project):
    aliases = block("aws =", 'source = "hashicorp/aws"', "configuration_aliases = [aws.cluster]")
    files = tf(block("terraform", block("required_providers", aliases)), PASSED)
    stays(project, files, "static-token:unsafe:unseen-provider")


def test_a_caller_that_cannot_be_read_is_not_taken_as_ambient(project):
    project.write({"main.tf": tf(CHILD, 'provider "aws" {\n  profile = = "dock"\n}\n'), "addons/main.tf": PLAIN})
    report = repository(project).diff("addons")
    assert report.changes == ()
    assert report.exit_status != 0


@cases(
    "files",
    {
        "cloud": {"addons/backend.tf": CLOUD},
        "remote backend": {"addons/backend.tf": block("terraform", 'backend "remote" {}')},
        "unquoted label": {"addons/backend.tf": block("terraform", "backend remote {}")},
        "in an override": {"addons/backend_override.tf": CLOUD},
        "in json": {"addons/backend.tf.json": '{"terraform": {"backend": {"remote": {"organization": "x"}}}}'},
        "cloud in json": {"addons/backend.tf.json": '{"terraform": [{"cloud": {"organization": "x"}}]}'},
        "in a caller": {"main.tf": tf(CLOUD, CHILD)},
        "two levels up": {"main.tf": tf(CLOUD, call("./mid")), "mid/main.tf": call("../addons")},
        "in a caller, with a provider of its own": {"main.tf": tf(CLOUD, CHILD), "addons/aws.tf": PROFILE},
        "atlantis.yaml": {"atlantis.yaml": "version: 3\nprojects:\n  - dir: addons\n"},
    },
)
def test_a_hosted_runner(project, files):
    files = {"addons/main.tf": PLAIN} | files
    assert "get-token" in risked(project, files, "static-token:unsafe:hosted-runner", read="addons/main.tf")


@cases(
    "files",
    {
        "s3 backend": {"backend.tf": block("terraform", 'backend "s3" {}')},
        "remote state": {"state.tf": block('data "terraform_remote_state" "a"', 'backend = "remote"')},
        "cloud in a stranger": {"other/main.tf": CLOUD},
        "cloud in a comment": {"backend.tf": block("terraform", "# cloud {}")},
    },
)
def test_no_hosted_runner(project, files):
    assert "get-token" in fixed(project, {"main.tf": PLAIN} | files)
