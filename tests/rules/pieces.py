"""Builders for the Terraform in these tests, and the two things that a test says of it: stays, or is fixed."""

import re
import subprocess
from textwrap import indent

import pytest

from tests.support import labels

TOKEN = "data.aws_eks_cluster_auth.quay.token"
ROLE = '"arn:aws:iam::111122223333:role/pilot"'
API = "client.authentication.k8s.io"
COMMUNITY = "terraform-aws-modules/eks/aws"
LOOKUP = "data.aws_eks_cluster.quay"


def cases(names, table):
    """Parametrizes a test with a table whose keys are the ids."""
    return pytest.mark.parametrize(names, table.values(), ids=table.keys())


def tf(*blocks):
    return "\n".join(filter(None, blocks))


def block(header, *lines):
    body = "".join(indent(line.rstrip("\n"), "  ") + "\n" for line in lines if line)
    return f"{header} {{\n{body}}}\n"


def aws(*lines):
    return block('provider "aws"', *lines)


def role(*lines, arn=ROLE):
    return block("assume_role", f"role_arn = {arn}", *lines)


def auth(*lines, name='"quay"'):
    return block('data "aws_eks_cluster_auth" "quay"', f"name = {name}", *lines)


def lookup(name, *lines):
    return block('data "aws_eks_cluster" "quay"', f"name = {name}", *lines)


def cluster(*lines, name='"quay"'):
    return block('resource "aws_eks_cluster" "quay"', f"name = {name}", *lines)


def call(source, *lines, label="eks"):
    return block(f'module "{label}"', f'source = "{source}"', *lines)


def community(version, *lines):
    return call(COMMUNITY, f'version = "{version}"', *lines)


def variable(name, *lines):
    return block(f'variable "{name}"', *lines)


def local(*lines):
    return block("locals", *lines)


def output(name, value, *lines):
    return block(f'output "{name}"', f"value = {value}", *lines)


def requires(label, version=None, source=None):
    source = source or f"hashicorp/{label}"
    entry = block(f"{label} =", f'source = "{source}"', version and f'version = "{version}"')
    return block("terraform", block("required_providers", entry))


def lock(source, version, host="registry.terraform.io"):
    return block(f'provider "{host}/{source}"', f'version = "{version}"')


def connection(*lines, token=TOKEN, host="var.endpoint", ca="base64decode(var.ca)"):
    attributes = {"host": host, "cluster_ca_certificate": ca, "token": token}
    return [*(f"{name} = {value}" for name, value in attributes.items() if value), *lines]


def kube(*lines, label="kubernetes", **attributes):
    return block(f'provider "{label}"', *connection(*lines, **attributes))


def helm(*lines, header="kubernetes", **attributes):
    return block('provider "helm"', block(header, *connection(*lines, **attributes)))


def through(source=LOOKUP):
    """Keywords for kube() and helm() that take host and CA from a lookup or a resource."""
    return {"host": f"{source}.endpoint", "ca": f"base64decode({source}.certificate_authority[0].data)"}


def get_token(*flags, name='"quay"', json=True):
    """The argument list. A flag is quoted here; its value is an expression."""
    words = [f'"{word}"' if word.startswith("--") else word for word in flags]
    ending = ['"--output"', '"json"'] if json else []
    return "[" + ", ".join(['"eks"', '"get-token"', '"--cluster-name"', name, *words, *ending]) + "]"


def run(args=None, *lines, command='"aws"', api=f'"{API}/v1beta1"', header="exec"):
    return block(header, f"api_version = {api}", f"command = {command}", f"args = {args or get_token()}", *lines)


def kube_exec(*arguments, label="kubernetes", **keywords):
    return kube(run(*arguments, **keywords), token=None, label=label)


def dynamic_exec(args=None, **keywords):
    return block('dynamic "exec"', "for_each = var.cli ? [1] : []", run(args, header="content", **keywords))


def guard(flag, value):
    return f'{value} == null || {value} == "" ? [] : ["{flag}", {value}]'


PLAIN = tf(auth(), kube())


def squeeze(text):
    """On one line, so that layout does not matter."""
    return re.sub(r",? (?=[\])])|(?<=[\[(]) ", "", " ".join(text.split()))


def values(text, name):
    """The expression of each attribute with this name."""
    found = []
    for match in re.finditer(rf"(?m)^\s*{name}\s*= ", text):
        depth, end = 0, match.end()
        while end < len(text) and (depth or text[end] != "\n"):
            depth += (text[end] in "([{") - (text[end] in ")]}")
            end += 1
        found.append(squeeze(text[match.end() : end]))
    return found


def args(text):
    (only,) = values(text, "args")
    return only


def cluster_name(text):
    return re.search(r'"--cluster-name", (.*?)(, "--|\]$|\], )', args(text))[1]


def repository(project):
    subprocess.run(["git", "init", "-q", str(project.root)], check=True)
    return project


def stays(project, files, *left, paths=(), **options):
    """Nothing changes, and exactly these findings are left. If none is unsafe, --unsafe-fixes changes nothing too."""
    before = project.write(files).files()
    report = project.fix(*paths, **options)
    assert (labels(report), [change.after for change in report.changes]) == (sorted(left), [])
    assert project.files() == before
    assert all(finding.help and finding.message for finding in report.findings)
    if not any(":unsafe" in label for label in left):
        assert project.diff(*paths, **options | {"unsafe_fixes": True}).changes == ()
    return report


def fixed(project, files, *left, read="main.tf", paths=(), **options):
    """The new text of one file, after a fix that leaves exactly these findings."""
    report = project.write(files).fix(*paths, **options)
    assert labels(report) == sorted(left)
    assert report.changes
    return project.read(read)


def risked(project, files, label, read="main.tf", **options):
    """The new text of one file, which changes only once this finding's reason is allowed."""
    stays(project, files, label, **options)
    return fixed(project, files, read=read, allow=(label.split(":")[-1],), **options)


def looked_up(owner, name, *lines):
    """The exec names the cluster as the lookup does, so that the lookup's wait is not at stake."""
    return tf(owner, lookup(name, *lines), kube(run(get_token(name=name)), token=None, **through()))


WRAPPER = tf(
    cluster(name="var.name"),
    output("id", "aws_eks_cluster.quay.id"),
    output("url", "aws_eks_cluster.quay.endpoint"),
    output("ca", "aws_eks_cluster.quay.certificate_authority[0].data"),
)
