"""A secret in the files is never copied, into a file or into a finding."""

import json

from tests.rules.pieces import (
    API,
    PLAIN,
    TOKEN,
    auth,
    aws,
    block,
    call,
    cases,
    get_token,
    kube,
    kube_exec,
    local,
    lookup,
    role,
    run,
    tf,
    through,
)

SECRET = "hush-4711-hush"
QUOTED = f'"{SECRET}"'
RELEASE = block('resource "helm_release" "dns"', 'name = "dns"')
BARE = get_token(json=False)
ONE_LINE = f'token = {QUOTED}, exec = {{ api_version = "{API}/v1alpha1", command = "aws", args = {BARE} }}'


@cases(
    "files",
    {
        "literal keys": tf(aws('access_key = "id"', f"secret_key = {QUOTED}"), PLAIN),
        "keys in a local": tf(local(f"s = {QUOTED}"), aws("access_key = var.id", "secret_key = local.s"), PLAIN),
        "a literal fallback": tf(aws("access_key = var.id", f"secret_key = coalesce(var.s, {QUOTED})"), PLAIN),
        "a literal branch": tf(aws("access_key = var.id", f"secret_key = var.ci ? null : {QUOTED}"), PLAIN),
        "a literal in a call": tf(aws("access_key = var.id", f"secret_key = element([{QUOTED}], var.i)"), PLAIN),
        "external id": tf(aws(role(f"external_id = {QUOTED}")), PLAIN),
        "proxy password": tf(aws(f'https_proxy = "http://me:{SECRET}@proxy.example"'), PLAIN),
        "token beside exec": kube(run(), token=QUOTED),
        "token in a heredoc": kube(run(), token=f"<<EOT\n{SECRET}\nEOT"),
        "token in a branch": tf(auth(), kube(token=f"var.on ? {TOKEN} : {QUOTED}")),
        "password": tf(auth(), kube(f"password = {QUOTED}")),
        "one line": block('provider "helm"', f"kubernetes = {{ {ONE_LINE} }}"),
        "env": tf(auth(), kube(run(None, f"env = {{ AWS_SECRET_ACCESS_KEY = {QUOTED} }}"))),
        "a script's argument": kube_exec(f'["--secret", {QUOTED}]', command='"./token"', api=f'"{API}/v1alpha1"'),
        "the block to add": tf(kube_exec(None, f"env = {{ AWS_SECRET_ACCESS_KEY = {QUOTED} }}"), RELEASE),
        "the block to add, with a token": tf(lookup('"quay"'), kube(token=QUOTED, **through()), RELEASE),
        "a module's address": tf(
            call(f"git::https://me:{SECRET}@git.example/eks.git"),
            lookup("module.eks.name", "depends_on = [module.eks]"),
            kube(run(), token=None, **through()),
        ),
        "json": {"main.tf.json": json.dumps({"provider": {"kubernetes": {"token": SECRET, "exec": {"command": "x"}}}})},
    },
)
def test_the_secret_goes_nowhere(project, files):
    report = project.write(files).check()
    assert report.findings
    assert SECRET not in repr(report)
    project.fix(unsafe_fixes=True)
    assert b"".join(project.files().values()).count(SECRET.encode()) <= 1
