"""Secrets are masked in every output that is for reading."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cli.forked import run
from tests.support import FIXABLE
from tfrewrite.engine.masking.code import mask_code, masked_line
from tfrewrite.engine.masking.patterns import mask_prose
from tfrewrite.engine.results import FileChange
from tfrewrite.report.patch import readable_patch

FORMATS = ["text", "concise", "json", "sarif", "github", "github-summary", "gitlab", "markdown"]
KEY = "Qm9vZ2llV29vZ2llQnVnbGVCb3lPZkNvbXBhbnlC"


@pytest.mark.parametrize(
    "text",
    [
        'source = "git::https://me:hush@git.example/eks.git?ref=v1"',
        'source = "git::https://hush@git.example/eks.git?ref=a@b"',
        'source = "git::ssh://git@git.example/eks.git?ref=v1&sshkey=hush"',
        'source = "https://store.example/eks.zip?sv=1&sig=hush"',
        'proxy_url = "socks5://me:hush@hush/hush#hush@proxy.example:1080"',
        'host = "https://${lookup(var.users, "ci")}:hush@eks.example"',
        'env = { HTTPS_PROXY = "me:hush@proxy.example:3128" }',
        "# export HTTPS_PROXY=http://me:hush@proxy.example",
        "export AWS_SECRET_ACCESS_KEY=hush",
        "  password: hush hush",
        "login --password hush",
        'a = { token = var.token, db_pass = "hush" }',
        'headers = { Authorization = "Basic hush" }',
        'external_id = "hush"',
        'value = "ghp_hushhushhushhushhush"',
        "client_key = <<-EOT\n  hush\nEOT",
        "-----BEGIN RSA PRIVATE KEY-----\nhush\n-----END RSA PRIVATE KEY-----",
        'variable "db_password" {\n  type    = string\n  default = "hush"\n}',
        'set_sensitive {\n  name  = "a"\n  value = <<EOT\nhush\nEOT\n}',
        'set {\n  name  = "auth.adminPassword"\n  value = "hush"\n}',
        'set {\n  name = "db.password"\n  type = "string"\n\n# Rotated yearly.\n  value = "hush"\n}',
        'set {\n\tvalue = "hush"\n\tname = "db.password"\n}',
        'set = [{ value = "hush", name = "db.password" }]',
        'dynamic "set_sensitive" {\n  for_each = { dsn = "hush" }\n}',
        "- value: hush\n  name: DB_PASSWORD",
        "- name: DB_PASSWORD\n  value: hush",
        "password: |\n  hush",
        'resource "kubernetes_secret" "db" {\n  data = {\n    dsn = "hush"\n  }\n}',
        'args = [\n  "--client-secret",\n  "hush",\n]',
        'token = coalesce(\n  var.token,\n  "hush",\n)',
        'values = [yamlencode({ "auth.password" = "hush" })]',
        'for_each = {\n"${var.chart}.db.password.value" = "hush"\n}',
        'set_list {\n  name = "apiKeys"\n  value = [\n    "hush",\n  ]\n}',
        'set {\n    name = "db.password"\n\tvalue = "hush"\n}',
        'set_sensitive {\nname = "a"\nvalue = "hush"\n}',
        'set_sensitive = [for it in ["hush"] : { name = "a", value = it }]',
        'dynamic "set" {\n  for_each = ["hush"]\n  content {\n    name = "db.password"\n    value = set.value\n  }\n}',
        'variable "dsn" {\n  default = "hush"\n  sensitive = true\n}',
        'locals {\n  a = "hush"\n  b = local.a\n}\nmodule "db" {\n  password = local.b\n}',
        'dsn = sensitive("hush")',
        'dsn = lookup(var.db, "password", "hush")',
        'password = var.on ? "hush${var.a}hush" : "%{if var.b}hush%{endif}"',
        'values = [<<EOT\nauth.password: ${var.a}hush\nb:\n  token: ${coalesce(var.b, "hush")}\nEOT\n]',
        'values = [<<EOT\n%{ if var.a }\n"auth.password": hush\n%{ endif }\nEOT\n]',
        'command = "helm install --set db.password=hush"',
        'policy = "{\\"password\\": \\"hush\\"}"',
        'contents = <<EOT\nset {\nvalue = "$${var.a}hush"\n\tname = "${local.b}.password"\n}\nEOT',
        '# set {\n#   name  = "db.password"\n#   value = "hush"\n# }',
        '/*\npassword = "hush"\n*/',
        'password = var.a # was "hush"',
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_secret_is_masked_and_columns_stay(text, newline):
    lines = [*text.split("\n"), 'region = "eu-west-1"']
    masked = mask_code(newline.join(lines)).split(newline)
    assert "hush" not in "\n".join(masked)
    assert (list(map(len, masked)), masked[-1]) == (list(map(len, lines)), lines[-1])


@pytest.mark.parametrize(
    "text",
    [
        "token = data.aws_eks_cluster_auth.quay.token",
        'token = "${var.token}"',
        'token = data.aws_eks_cluster_auth.quay["north"].token',
        'token = data.aws_eks_cluster_auth.quay["north"].token oops',
        '# token = data.aws_eks_cluster_auth.quay["north"].token',
        'token = var.mode == "static" ? lookup(var.all, "north", null) : join("", local.a[0])',
        'password = file("${path.module}/db.txt")',
        'a = { token = var.token, region = "eu-west-1" }',
        'set_sensitive {\n  name  = "db.dsn"\n  value = var.dsn\n}',
        'variable "token" {\n  description = "The token: whose \'source\' is yours"\n}',
        'args = ["token", "-i", "quay"]',
        'actions = ["secretsmanager:GetSecretValue"]',
        "token = try(local.token, null)",
        "password = random_password.db.result",
        'data "aws_secretsmanager_secret" "db" {',
        "automount_service_account_token = true",
        'source = "git::ssh://git@git.example/eks.git//modules/a?ref=v1.2&depth=1"',
        'source = "git@git.example:acme/eks.git"',
        'host = "https://eks.example:443"',
        'set {\n  name = var.token_key\n}\nset {\n  value = "3"\n  name = "replicas"\n}',
        "- name: DB_PASSWORD\n- value: info\n  name: LOG_LEVEL",
        'image = "nginx:1.27@sha256:abc"',
        'arn = "arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly"',
        'args = [\n  "eks", "get-token",\n  "--cluster-name", "quay",\n]',
    ],
)
def test_other_code_is_shown_as_it_is(text):
    assert mask_code(text) == text


PIECES = ["token", "--password", " ", "=", ":", '"', "'", "://", "@", "?a=", "${", "}", "<<A", "A", "{", "\n", "\\"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_masking_only_ever_puts_stars_in_place_of_characters(text):
    masked = mask_code(text)
    assert all(new in (old, "*") for old, new in zip(text, masked, strict=True))


def test_prose_may_name_a_token():
    text = 'the token\'s source "a" is https://me:hush@git.example/eks'
    assert mask_prose(text) == text.replace("me:hush", "*******")


def test_a_patch_is_masked_though_the_name_is_above_the_hunk():
    before = "password = <<EOT\r\n" + "hush\r\n" * 5 + "EOT\r\na = 1\r\n"
    patch = readable_patch(FileChange("main.tf", before, before.replace("a = 1", "a = 2")))
    assert patch.split("\n")[2:] == ["@@ -5,4 +5,4 @@", " ****", " ****", " EOT", "-a = 1", "+a = 2"]


@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_json_is_masked_by_its_tree(start):
    text = start + '{"variable": {"db_password": {\n"default": "hush"}},\n"locals": {"a": "b"}}'
    assert mask_code(text) == text.replace("hush", "****")


def test_one_line_is_masked_by_its_block():
    text = '\ufeffa = 1\r\nset {\r\n  value = ["hush", 12]\r\n  name = "token"\r\n}'
    assert (masked_line(text, 1), masked_line(text, text.index("value"))) == ("a = 1", '  value = ["****", **]')


@pytest.mark.parametrize(("name", "has_fix"), [("db.password", False), ("db.user", True)])
def test_sarif_has_no_fix_that_would_hold_a_secret(project, name, has_fix):
    shown = outputs(project.write(release_on_helm_3(name)), "diff", ["sarif"])
    assert ("hush" in shown, "insertedContent" in shown) == (has_fix, has_fix)


def test_batch_reports_are_masked_also_once_merged(project):
    project.write({"infra/main.tf": release_on_helm_3("db.password")})
    project.cli("batch", "infra", "--out", "first")
    project.cli("batch", "--merge", "first", "--out", "merged")
    for name in ("first/report.md", "first/report.html", "merged/report.md", "merged/report.html"):
        assert ("****" in project.read(name), "hush" in project.read(name)) == (True, False)


def release_on_helm_3(name):
    return f"""
        terraform {{
          required_providers {{
            helm = {{ source = "hashicorp/helm", version = "~> 3.1" }}
          }}
        }}

        resource "helm_release" "db" {{
          name  = "db"
          chart = "./chart"

          set_list {{
            name = "{name}"
            value = [
              "hush",
            ]
          }}
        }}
    """


def outputs(project, command, formats):
    results = [run(project.root, command, "--format", name) for name in formats]
    assert all(result.status for result in results)
    return "".join(result.out + result.err for result in results)


@pytest.mark.parametrize(
    "line",
    [
        "secret_key = hush/hush+hush hush",
        "secret_key = 9hush",
        "secret_key hush",
        "secret_key = hush(hush",
        "secret_key: hush",
        'secret_key = "hush',
        'secret_key = "hush"hush"',
        "secret_key = 'hush'",
        "secret_key = “hush”",
        "https_proxy = http://me:hush@proxy.example",
        f"{KEY} {KEY}",
    ],
)
def test_a_syntax_error_quotes_no_secret(project, line):
    shown = outputs(project.write(f'provider "aws" {{\n  {line}\n}}\n\n{FIXABLE}'), "check", FORMATS)
    assert ("main.tf:" in shown, "hush" in shown, KEY in shown) == (True, False, False)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        'resource "helm_release" "db" {\n  set {\n    name = "db.password"\n    value = "hush\\q"\n  }\n}',
        'resource "helm_release" "db" {\n  set {\n    value = 9hush hush\n    name = "db.password"\n  }\n}',
        'variable "db_password" {\n  default = "hush\n}',
        'resource "kubernetes_secret" "db" {\n  data = {\n    dsn = "hush\\q"\n  }\n}',
        "locals {\n  password = <<EOT\nhush${hush hush}\nEOT\n}",
    ],
)
def test_a_syntax_error_quotes_no_secret_that_another_line_names(project, text, newline):
    content = f"{text}\n\n{FIXABLE}".replace("\n", newline).encode()
    shown = outputs(project.write({"main.tf": content}), "diff", FORMATS)
    assert ("syntax error" in shown, "hush" in shown) == (True, False)


def test_a_file_in_utf16_is_not_quoted(project):
    result = run(project.write({"main.tf": 'password = "hush"'.encode("utf-16-be")}).root, "check")
    assert (result.status, "hush" in result.err.replace("\\x00", "")) == (2, False)


def test_urls_around_a_change_are_masked(project):
    project.write("""
        provider "kubernetes" {
          host      = "https://me:hush@eks.example"
          proxy_url = "http://me:hush@proxy.example"
          exec {
            api_version = "client.authentication.k8s.io/v1alpha1"
            env         = { HTTPS_PROXY = "http://me:hush@proxy.example" }
            command     = "aws"
            args        = ["eks", "get-token", "--cluster-name", "quay"]
          }
        }
    """)
    shown = outputs(project, "diff", ["github", "github-summary", "markdown"])
    assert ("*******@proxy.example" in shown, "hush" in shown) == (True, False)


def test_a_finding_and_the_block_that_it_shows_are_masked(project):
    project.write("""
        module "eks" {
          source = "git::https://me:hush@git.example/eks.git?sshkey=hush"
        }

        data "aws_eks_cluster" "quay" {
          name       = module.eks.name
          depends_on = [module.eks]
        }

        provider "kubernetes" {
          host      = data.aws_eks_cluster.quay.endpoint
          proxy_url = "http://me:hush@proxy.example"
          exec {
            api_version = "client.authentication.k8s.io/v1beta1"
            command     = "aws"
            args        = ["eks", "get-token", "--cluster-name", "quay", "--output", "json"]
            env         = { HTTPS_PROXY = "http://me:hush@proxy.example", AWS_SECRET_ACCESS_KEY = "hush" }
          }
        }

        resource "helm_release" "dns" {
          name = "dns"
        }
    """)
    assert "hush" not in outputs(project, "check", FORMATS)
