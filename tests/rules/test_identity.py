"""exec signs as the module's aws provider signed, or the fix is not safe."""

import pytest

from tests.rules.pieces import (
    PLAIN,
    ROLE,
    args,
    auth,
    aws,
    block,
    cases,
    fixed,
    get_token,
    kube,
    local,
    lock,
    requires,
    risked,
    role,
    squeeze,
    stays,
    tf,
    values,
    variable,
)
from tests.support import labels


@cases(
    ("provider", "flags"),
    {
        "no provider": ("", []),
        "empty provider": (aws(), []),
        "region": (aws('region = "eu-west-3"'), ["--region", '"eu-west-3"']),
        "profile": (aws('profile = "dock"'), ["--profile", '"dock"']),
        "role": (aws(role()), ["--role-arn", ROLE]),
        "duration is harmless": (aws(role('duration = "1h"')), ["--role-arn", ROLE]),
        "duration_seconds is harmless": (aws(role("duration_seconds = 900")), ["--role-arn", ROLE]),
        "all, in a fixed order": (
            aws(role(), 'profile = "dock"', 'region = "eu-west-3"'),
            ["--region", '"eu-west-3"', "--profile", '"dock"', "--role-arn", ROLE],
        ),
        "null profile": (aws("profile = null"), []),
        "empty profile": (aws('profile = ""'), []),
        "null keys": (aws("access_key = null", "secret_key = null"), []),
        "null external id": (aws(role("external_id = null")), ["--role-arn", ROLE]),
        "empty assume_role": (aws("assume_role {}"), []),
        "default tags": (aws(block("default_tags", 'tags = { profile = "x" }'), "ignore_tags {}"), []),
        "harmless settings": (aws('allowed_account_ids = ["1"]', "max_retries = 3", 'retry_mode = "adaptive"'), []),
        "skipped checks": (aws("skip_region_validation = true", "skip_credentials_validation = true"), []),
        "an alias that is not used": (aws('alias = "other"', 'profile = "dock"'), []),
        "an unused alias that cannot be carried": (aws('alias = "other"', role('external_id = "x"')), []),
        "role with a literal part": (
            aws(role(arn='"arn:aws:iam::${var.account}:role/pilot"')),
            ["--role-arn", '"arn:aws:iam::${var.account}:role/pilot"'],
        ),
    },
)
def test_settings_are_carried(project, provider, flags):
    assert args(fixed(project, tf(provider, PLAIN))) == get_token(*flags)


@cases("selector", {"reference": "aws.admin", "quoted": '"aws.admin"'})
def test_the_alias_of_the_data_source_is_followed(project, selector):
    providers = tf(aws('profile = "dock"'), aws('alias = "admin"', role()))
    text = fixed(project, {"aws.tf": providers, "main.tf": tf(auth(f"provider = {selector}"), kube())})
    assert args(text) == get_token("--role-arn", ROLE)


def test_an_aws_provider_under_another_local_name(project):
    amazon = tf(requires("amazon", source="hashicorp/aws"), block('provider "amazon"', 'profile = "dock"'))
    text = fixed(project, tf(amazon, auth("provider = amazon"), kube()))
    assert args(text) == get_token("--profile", '"dock"')


def test_the_region_of_the_data_source_comes_first(project):
    text = fixed(project, tf(aws('region = "eu-west-3"'), auth('region = "us-east-2"'), kube()))
    assert args(text) == get_token("--region", '"us-east-2"')


def test_a_null_region_on_the_data_source_falls_back_to_the_providers(project):
    files = tf(variable("r", "default = null"), aws('region = "eu-west-3"'), auth("region = var.r"), kube())
    report = project.write(files).fix()
    assert labels(report) or '"eu-west-3"' in args(project.read())


def test_each_provider_gets_the_identity_of_its_own_token(project):
    second = tf(auth("provider = aws.admin"), kube('alias = "pier"')).replace("quay", "pier")
    text = fixed(project, tf(aws('profile = "dock"'), aws('alias = "admin"', role()), PLAIN, second))
    assert values(text, "args") == [get_token("--profile", '"dock"'), get_token("--role-arn", ROLE, name='"pier"')]


def test_an_ambient_identity_is_said_to_be_assumed(project):
    (finding,) = project.write(PLAIN).check().findings
    assert "ambient" in finding.message + finding.help


@cases(
    ("base", "override", "flags"),
    {
        "replaces": (aws('profile = "dock"'), aws('profile = "pier"'), ["--profile", '"pier"']),
        "adds": (aws('region = "r"'), aws('profile = "pier"'), ["--region", '"r"', "--profile", '"pier"']),
        "unsets": (aws('profile = "dock"'), aws("profile = null"), []),
        "replaces a whole block": (aws(role('external_id = "x"', arn='"old"')), aws(role()), ["--role-arn", ROLE]),
        "replaces a chain": (aws(role(arn='"a"'), role(arn='"b"')), aws(role()), ["--role-arn", ROLE]),
        "is the only provider": ("", aws('profile = "pier"'), ["--profile", '"pier"']),
        "is of another alias": (aws('alias = "b"'), aws('alias = "b"', 'profile = "pier"'), []),
    },
)
@pytest.mark.parametrize("name", ["override.tf", "a_override.tf"])
def test_an_override_of_the_aws_provider(project, name, base, override, flags):
    assert args(fixed(project, {"main.tf": tf(base, PLAIN), name: override})) == get_token(*flags)


def test_the_last_override_wins(project):
    files = {"main.tf": PLAIN, "a_override.tf": aws('profile = "a"'), "b_override.tf": aws('profile = "b"')}
    assert args(fixed(project, files)) == get_token("--profile", '"b"')


DYNAMIC_ROLE = block('dynamic "assume_role"', "for_each = var.roles", block("content", "role_arn = assume_role.value"))
KEYS = ("access_key = var.id", "secret_key = var.secret")


@cases(
    ("settings", "reason"),
    {
        "external id": ([role("external_id = var.x")], "external-id"),
        "session tags": ([role('tags = { a = "b" }')], "session-settings"),
        "transitive tags": ([role('transitive_tag_keys = ["a"]')], "session-settings"),
        "policy": ([role("policy = var.policy")], "session-settings"),
        "policy arns": ([role("policy_arns = var.arns")], "session-settings"),
        "source identity": ([role('source_identity = "me"')], "session-settings"),
        "chain": ([role(), role(arn='"second"')], "role-chain"),
        "dynamic role": ([DYNAMIC_ROLE], "role-chain"),
        "web identity": ([block("assume_role_with_web_identity", f"role_arn = {ROLE}")], "web-identity"),
        "dynamic web identity": ([DYNAMIC_ROLE.replace('role"', 'role_with_web_identity"')], "web-identity"),
        "literal keys": (['access_key = "id"', 'secret_key = "hush"'], "literal-keys"),
        "one literal key": (["access_key = var.id", 'secret_key = "hush"'], "literal-keys"),
        "literal session token": ([*KEYS, 'token = "hush"'], "literal-keys"),
        "keys and profile": ([*KEYS, 'profile = "dock"'], "keys-and-profile"),
        "sts endpoint": ([block("endpoints", 'sts = "https://sts.example"')], "credential-setting"),
        "sts region": (['sts_region = "us-east-1"'], "credential-setting"),
        "fips": (["use_fips_endpoint = true"], "credential-setting"),
        "proxy": (["https_proxy = var.proxy"], "credential-setting"),
        "ca bundle": (['custom_ca_bundle = "ca.pem"'], "credential-setting"),
        "metadata endpoint": (["ec2_metadata_service_endpoint = var.imds"], "credential-setting"),
        "two credentials files": (['shared_credentials_files = ["a", "b"]'], "credential-setting"),
        "any number of config files": (["shared_config_files = var.files"], "credential-setting"),
        "the strictest wins": ([role('session_name = "ci"', 'external_id = "x"')], "external-id"),
    },
)
def test_an_identity_that_exec_cannot_have(project, settings, reason):
    stays(project, tf(aws(*settings), PLAIN), f"static-token:none:{reason}")


@cases(
    ("settings", "reason", "carried"),
    {
        "session name": ([role('session_name = "ci"')], "session-name", f'"--role-arn", {ROLE}'),
        "key id": (KEYS, "provider-keys", "AWS_ACCESS_KEY_ID = var.id"),
        "secret key": (KEYS, "provider-keys", "AWS_SECRET_ACCESS_KEY = var.secret"),
        "session token": ([*KEYS, "token = var.session"], "provider-keys", "AWS_SESSION_TOKEN = var.session"),
        "keys and role": ([*KEYS, role()], "provider-keys", f'"--role-arn", {ROLE}'),
        "credentials": (['shared_credentials_files = ["/c"]'], "credentials-file", 'CREDENTIALS_FILE = "/c"'),
        "old credentials": (['shared_credentials_file = "/c"'], "credentials-file", 'CREDENTIALS_FILE = "/c"'),
        "config": (["shared_config_files = [var.file]"], "credentials-file", "AWS_CONFIG_FILE = var.file"),
    },
)
def test_an_identity_that_is_carried_on_request(project, settings, reason, carried):
    assert carried in squeeze(risked(project, tf(aws(*settings), PLAIN), f"static-token:unsafe:{reason}"))


@cases(
    "files",
    {
        "constraint": {"versions.tf": requires("aws", "~> 3.70")},
        "upper bound": {"versions.tf": requires("aws", ">= 3.0, < 4.0")},
        "lock file": {".terraform.lock.hcl": lock("hashicorp/aws", "3.76.1")},
        "legacy argument": {"aws.tf": aws('profile = "dock"', 'version = "~> 2.0"')},
    },
)
def test_a_profile_on_an_old_aws_provider(project, files):
    files = {"main.tf": PLAIN, "aws.tf": aws('profile = "dock"')} | files
    assert "--profile" in risked(project, files, "static-token:unsafe:old-aws-provider")


@cases(("version", "setting"), {"open range": (">= 3.0", 'profile = "dock"'), "no profile": ("~> 3.0", role())})
def test_an_aws_provider_that_is_new_enough(project, version, setting):
    assert "get-token" in fixed(project, tf(requires("aws", version), aws(setting), PLAIN))


def test_an_alias_that_is_declared_nowhere(project):
    stays(project, tf(aws(), auth("provider = aws.admin"), kube()), "static-token:unsafe:unseen-provider")


def test_every_risk_must_be_allowed(project):
    files = tf(block("terraform", "cloud {}"), aws(role('session_name = "ci"')), PLAIN)
    assert project.write(files).fix(allow=("hosted-runner",)).changes == ()
    assert "get-token" in fixed(project, files, allow=("hosted-runner", "session-name"))


def test_a_refusal_cannot_be_allowed(project):
    files = tf(aws(role('external_id = "x"')), PLAIN)
    stays(project, files, "static-token:none:external-id", allow=("external-id",))


def test_a_setting_is_copied_as_it_is_written(project):
    text = fixed(project, tf(aws("region = local.region"), local('region = "eu-west-3"'), PLAIN))
    assert args(text) == get_token("--region", "local.region")


def test_the_default_configuration_is_found_by_its_source_address(project):
    amazon = tf(requires("amazon", source="hashicorp/aws"), block('provider "amazon"', 'profile = "dock"'))
    report = project.write(tf(amazon, PLAIN)).fix()
    assert labels(report) or "--profile" in args(project.read())


def test_an_identity_in_a_template_that_a_pipeline_renders(project):
    files = {"main.tf": PLAIN, "aws-providers.jinja": aws(role(arn='"{{ role }}"'))}
    stays(project, files, "static-token:none:caller-identity")
