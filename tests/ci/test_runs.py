"""Which modules the words of a job hold back. Whole pipelines are in rules/static-token/ci-jobs.toml."""

import json
import os

import pytest

from tests.support import FIXABLE, labels
from tfrewrite.ci import checkout

MODULES = ["dns", "envs/dev", "envs/prod"]
ALL = " ".join(MODULES)
HELD = ["static-token:unsafe:hosted-runner"]
HELPERS = {
    "ci/tf.sh": 'cd "$(dirname "$0")/../envs/$2"\nterraform "$1"\n',
    "ci/lint.sh": "terraform fmt -check\n",
    "ci/outer.sh": "sh ci/outer.sh\nsh ci/tf.sh\n",
    "ci/tools.sh": "command -v aws || apk add aws-cli\n",
    "ci/run.py": 'subprocess.run(["terraform", "apply"])\n',
    "ci/kube.vars": "KUBE_TOKEN=quay\n",
    "test/go.mod": "require github.com/gruntwork-io/terratest v0.50.0\n",
    "Makefile": "tools:\n\tapk add aws-cli\nship:\n\t$(TERRAFORM) apply\n",
}


def held_back(project, files):
    project.write({".git/HEAD": ""} | {f"{module}/main.tf": FIXABLE for module in MODULES} | files)
    report = project.check()
    assert (report.errors, len(report.findings)) == ((), len(MODULES))
    return " ".join(os.path.dirname(it.path) for it in report.findings if it.fix != "safe")


def gitlab(script, image):
    return {".gitlab-ci.yml": json.dumps({"job": {"image": image, "script": script}})}


WITHOUT_THE_CLI = {
    "terraform init && terraform validate": "",
    "# terraform plan": "",
    "kubectl apply -f terraform": "",
    "terragrunt" + " --non-interactive" * 40 + " init": "",
    "terraform apply": ALL,
    'echo "step #1" && terraform apply': ALL,
    "sops exec-env secrets.json 'terraform apply'": ALL,
    "alias tf=terraform; tf apply": ALL,
    # Folders
    "cd dns; terraform test": "dns",
    "cd dns\nterraform \\\n  import a.b c": "dns",
    'OUT="$(terraform -chdir=dns plan)"': "dns",
    "cd dns; terraform $ACTION": "dns",
    "cd dns; terraform init; cd ../envs/dev; terraform plan": ALL,
    "cd envs; cd prod; terraform plan": ALL,
    'cd "envs/$ENV"; terraform plan': "envs/dev envs/prod",
    "cd dns; terraform -chdir=$D plan": ALL,
    "cd dns; terraform init; ./tool envs/dev; terraform plan": "dns envs/dev",
    "cd dns; terraform init; cd -; terragrunt run --all plan": ALL,
    "cp -r dns /tmp/copy; cd /tmp/copy; terraform plan": ALL,
    "terragrunt plan --working-dir dns": "dns",
    # Files that it names
    "ci/lint.sh": "",
    "bash -x ./ci/tf.sh apply prod": ALL,
    "sh ci/outer.sh": ALL,
    "python3 ci/run.py": ALL,
    "cd test; go test ./...": ALL,
    "./generated/deploy.sh": ALL,
    "make ship": ALL,
    # Installing
    "apk add --no-cache git aws-cli; terraform apply": "",
    "python3 -m pip install 'awscli>=1'; terraform apply": "",
    "sudo ./aws/install --update; terraform apply": "",
    ". ci/tools.sh; terraform apply": "",
    "aws sts get-caller-identity\nterraform apply": "",
    "if ! which aws; then apk add aws-cli; fi; terraform apply": "",
    "aws --version || true; terraform apply": ALL,
    "apk add git # aws-cli\nterraform apply": ALL,
    "apk add aws-cli-doc; terraform apply": ALL,
    "terraform apply; apk add aws-cli": ALL,
    "if [ $X = 1 ]; then\n  apk add aws-cli\nfi\nterraform apply": ALL,
    "[ $X = 1 ] && apk add aws-cli\nterraform apply": ALL,
}
IN_AN_IMAGE_OF_ONES_OWN = {
    "terraform apply": "",
    "docker build -t quay terraform/$APP && terraform apply": "",
    "docker run --rm -v $PWD:/w -w /w/dns hashicorp/terraform:1.9 plan": ALL,
    "apk add aws-cli; docker run debian:13 terraform apply": ALL,
    "docker run --rm $IMAGE terraform apply": ALL,
    "docker run --rm hashicorp/terraform validate": "",
    "docker run --rm registry.example.test/tools terraform apply": "",
    "cd dns; KUBE_TOKEN=$T terraform apply": "dns",
    "export $(cat ci/kube.vars); cd dns; terraform apply": "dns",
    "unset KUBE_TOKEN; echo ${KUBE_TOKEN:-none}; terraform apply": "",
}


@pytest.mark.parametrize(("script", "modules"), WITHOUT_THE_CLI.items(), ids=ascii)
def test_a_job_without_the_cli(project, script, modules):
    assert held_back(project, HELPERS | gitlab(script, "alpine:3")) == modules


@pytest.mark.parametrize(("script", "modules"), IN_AN_IMAGE_OF_ONES_OWN.items(), ids=ascii)
def test_a_job_in_an_image_of_ones_own(project, script, modules):
    assert held_back(project, HELPERS | gitlab(script, "registry.example.test/tools")) == modules


def stack(kind, body):
    return "admin/main.tf", f'resource "{kind}" "quay" {{\n{body}\n}}\n'


def workflow(job):
    return ".github/workflows/a.yml", f"jobs: {{ a: {job} }}"


ORB = "orbs: { x: %s }\nworkflows: { a: { jobs: [%s] } }\n"
GCP_RUNNER = 'runner_image = "public.ecr.aws/spacelift/runner-terraform:gcp-latest"'
ONE_FILE = [
    ("Jenkinsfile", "agent { docker { image 'hashicorp/terraform:1.9' } }\nsh 'terraform apply'", ALL),
    ("ci/ship.jenkinsfile", "docker.image('ubuntu').inside { dir('dns') { sh 'terraform plan' } }", "dns"),
    ("Jenkinsfile.prod", "yaml '''\n- image: alpine/terragrunt\n'''\nsh 'terragrunt apply'", ALL),
    ("Jenkinsfile", 'docker { image "${params.IMAGE}" }\nsh "terraform apply"', ALL),
    ("Jenkinsfile", "@Library('terraform-steps') _\nship()", ALL),
    ("Jenkinsfile", "agent any\nsh 'terraform apply'", ""),
    ("Jenkinsfile", "image 'hashicorp/terraform'\nsh 'terraform validate'", ""),
    ("Jenkinsfile", "image 'hashicorp/terraform'\nsh 'apk add aws-cli'\nsh 'terraform apply'", ""),
    ("Jenkinsfile", "image 'alpine'\nsh 'apk add aws-cli'\nimage 'hashicorp/terraform'\nsh 'terraform apply'", ALL),
    (".drone.yml", "steps:\n- image: hashicorp/terraform\n  commands: [terraform apply]", ALL),
    ("cloudbuild.yaml", "steps:\n- name: hashicorp/terraform:1.9\n  args: [apply]", ALL),
    (".buildkite/pipeline.yml", "steps:\n- command: tofu plan\n  image: ghcr.io/opentofu/opentofu", ALL),
    ("azure-pipelines.yml", "pool: { vmImage: ubuntu-latest }\nsteps: [{ script: terraform apply }]", ""),
    ("Makefile", "IMAGE := hashicorp/terraform:1.9\napply:\n\tdocker run $(IMAGE) apply", ALL),
    ("dns/Makefile", "apply:\n\taws s3 ls\n\tdocker run hashicorp/terraform:1.9 apply", "dns"),
    ("scripts/ship.sh", "export KUBE_CONFIG_PATH=~/.kube/config\nterraform apply", ALL),
    ("compose.yaml", "services: { tf: { image: 'hashicorp/terraform:1.9' } }", ALL),
    ("Dockerfile", "FROM hashicorp/terraform:1.9", ALL),
    ("Dockerfile", "FROM hashicorp/terraform:1.9\nRUN apk add \\\n  aws-cli", ""),
    ("Dockerfile", "FROM node:22\nCMD npm run deploy", ""),
    ("env0.yml", "version: 2", ALL),
    ("envs/env0.yaml", "version: 2", "envs/dev envs/prod"),
    ("envs/.envrc", "export KUBE_CONFIG_PATH=~/.kube/config", "envs/dev envs/prod"),
    (".envrc", "source_env ci/kube.vars", ALL),
    (".envrc", "# export KUBE_TOKEN=quay\nexport KUBECONFIG=config", ""),
    ("mise.toml", '[env]\nKUBE_CONFIG_PATH = "config"', ALL),
    (".gitmodules", '[submodule "live"]\n\tpath = live\n', ALL),
    (".gitmodules", '[submodule "dns"]\n\tpath = dns\n', ""),
    (*stack("spacelift_stack", f'project_root = "dns"\n{GCP_RUNNER}'), "dns"),
    (*stack("spacelift_stack", f"project_root = each.key\n{GCP_RUNNER}"), ALL),
    (*stack("spacelift_stack", 'project_root = "dns"\nrunner_image = var.image'), "dns"),
    (*stack("spacelift_stack", 'project_root = "dns"'), ""),
    (*stack("env0_template", 'path = "envs/dev"'), "envs/dev"),
    (*stack("tfe_workspace", 'working_directory = "/dns"'), "dns"),
    (*stack("tfe_workspace", 'working_directory = "elsewhere"'), ""),
    (*workflow("{ steps: [{ uses: hashicorp/tfc-workflows-github/actions/create-run@v1 }] }"), ALL),
    (*workflow("{ uses: quay/terraform-support/.github/workflows/run.yml@v1 }"), ALL),
    (*workflow("{ uses: quay/terraform-support/.github/workflows/update-badge.yml@v1 }"), ""),
    (*workflow("{ steps: [{ uses: $/.github/actions/terraform }] }"), ALL),
    (*workflow("{ container: alpine, steps: [{ run: '${{ inputs.command }}' }] }"), ALL),
    (".gitlab-ci.yml", "a: { tags: [saas-linux-small-amd64], script: terraform apply }", ALL),
    (".gitlab-ci.yml", "a: { script: [tfenv install, terraform apply] }", ALL),
    (".gitlab-ci.yml", "a: { tags: [quay], script: [tfenv install, terraform apply] }", ""),
    (".gitlab-ci.yml", "a: { image: public.ecr.aws/lts/ubuntu, run: [{ script: terraform apply }] }", ALL),
    (".gitlab-ci.yml", "a: { image: !!str alpine, script: terraform apply, retry: !!int x }", ALL),
    (".gitlab-ci.yml", "image: alpine\na: { script: terraform apply, inherit: { default: !!bool false } }", ""),
    (".gitlab-ci.yml", "a: { image: $I, variables: { I: quay/tools }, script: terraform apply }", ""),
    (
        ".gitlab-ci.yml",
        "spec: { inputs: { i: { default: quay/tools } } }\n---\na:\n  image: $[[ inputs.i ]]\n  script: tofu plan",
        ALL,
    ),
    (".circleci/config.yml", ORB % ("quay/terraform@1", "x/apply"), ALL),
    (".circleci/config.yml", ORB % ("quay/terraform@1", "x/lint"), ""),
    (
        ".circleci/config.yml",
        ORB % ("quay/ci@1", "a") + "jobs: { a: { executor: x/big, steps: [run: tofu plan] } }",
        ALL,
    ),
    (
        ".circleci/config.yml",
        ORB % ("{ jobs: { a: { docker: [image: alpine], steps: [run: tofu plan] } } }", "x/a"),
        ALL,
    ),
]


@pytest.mark.parametrize(("name", "text", "modules"), ONE_FILE, ids=ascii)
def test_one_file(project, name, text, modules):
    assert held_back(project, HELPERS | {name: text}) == modules


def test_a_local_action_of_this_repository(project):
    action = "runs: { steps: [{ uses: dflook/terraform-apply@v2, with: { path: dns } }] }"
    files = dict(
        [workflow("{ steps: [{ uses: $/.github/actions/ship }] }"), (".github/actions/ship/action.yml", action)]
    )
    assert "dns" in held_back(project, files)


PIPELINE = "apply:\n  image: hashicorp/terraform\n  script:\n    - cd dns\n    - |\n      terraform \\\n      apply\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_pipeline_as_windows_saves_it(project, encoding):
    assert held_back(project, {".gitlab-ci.yml": PIPELINE.replace("\n", "\r\n").encode(encoding)}) == "dns"


def doubling(line):
    return "".join(line.format(n=n, m=n - 1) + "\n" for n in range(1, 60))


@pytest.mark.parametrize(
    "text",
    [
        "apply: " + "[" * 50_000,
        ".a0: &a0 [x]\n" + doubling(".a{n}: &a{n} [*a{m}, *a{m}]") + "apply: { script: *a59 }",
        "apply: { extends: apply }",
    ],
    ids=["nesting", "aliases", "extends"],
)
def test_a_pipeline_past_a_limit_is_named(project, text):
    (finding,) = project.write({"main.tf": FIXABLE, ".gitlab-ci.yml": text}).check().findings
    assert ".gitlab-ci.yml is too deep or too large" in finding.help


def test_merges_that_double_end(project):
    merges = doubling(".a{n}: &a{n} {{ <<: [*a{m}, *a{m}] }}")
    text = ".a0: &a0 { image: alpine, script: terraform apply }\n" + merges + "apply: *a59"
    assert held_back(project, {".gitlab-ci.yml": text}) == ALL


def test_a_link_out_of_the_repository_is_not_read(project):
    project.write({"main.tf": FIXABLE, "../other.yml": "{}"}).link(".gitlab-ci.yml", "../other.yml")
    assert ".gitlab-ci.yml is not a file of the repository" in project.check().findings[0].help


def test_what_many_jobs_share_is_not_read_for_each(project, monkeypatch):
    read, names = checkout.read_bytes, []
    monkeypatch.setattr(checkout, "read_bytes", lambda path: names.append(os.path.basename(path)) or read(path))
    job = "jobs: { a: { container: alpine, steps: [{ run: make ship }] } }"
    workflows = {f".github/workflows/{number}.yml": job for number in range(20)}
    assert labels(project.write({"main.tf": FIXABLE} | HELPERS | workflows).check()) == HELD
    assert max(map(names.count, names)) == 2
