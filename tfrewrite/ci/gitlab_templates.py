"""The jobs that plan or apply in GitLab's own templates (lib/gitlab/ci/templates) and in its OpenTofu component."""

import re

from tfrewrite.ci.documents import Table

_TERRAFORM_IMAGE = "registry.gitlab.com/gitlab-org/terraform-images/stable"
_OPENTOFU_REGISTRY = "registry.gitlab.com/components/opentofu"
_TERRAFORM_JOBS = {"build": "plan", "deploy": "apply", "destroy": "destroy"}
_OPENTOFU_JOBS = ("plan", "apply", "destroy", "test")
_OTHER_JOBS = ("fmt", "init", "validate", "graph", "delete-state")


def template(name: str) -> Table | None:
    match = re.fullmatch(r"(Terraform|OpenTofu)(/Base)?(\.latest)?\.gitlab-ci\.yml", name)
    if match is None:
        return None
    pipeline: Table = {"variables": {"TF_ROOT": "$CI_PROJECT_DIR"}}
    if match[1] == "OpenTofu":
        pipeline |= _hidden_opentofu_jobs(".opentofu:", {"image": f"{_OPENTOFU_REGISTRY}/gitlab-opentofu"})
        jobs = {job: {"extends": f".opentofu:{job}"} for job in ("plan", "apply")}
    else:
        pipeline["image"] = {"name": _TERRAFORM_IMAGE}
        for prefix in (".terraform:", "."):
            pipeline |= {prefix + job: {"script": f"gitlab-terraform {it}"} for job, it in _TERRAFORM_JOBS.items()}
            pipeline |= {prefix + job: {} for job in _OTHER_JOBS}
        jobs = {job: {"extends": f".terraform:{job}"} for job in ("build", "deploy")}
    return pipeline if match[2] else pipeline | jobs


def component(address: str, inputs: dict[str, str]) -> Table | None:
    match = re.search(r"/opentofu/([\w-]+)@", address)
    if match is None:
        return None
    image = f"{inputs.get('image_registry_base', _OPENTOFU_REGISTRY)}/{inputs.get('image_name', 'gitlab-opentofu')}"
    root = inputs.get("root_dir", "$CI_PROJECT_DIR")
    settings = {"image": image, "variables": {"GITLAB_TOFU_ROOT_DIR": root}}
    if match[1] == "job-templates":
        return _hidden_opentofu_jobs(inputs.get("job_name_prefix", ".opentofu:"), settings)
    if match[1] == "custom-command":
        return {inputs.get("as", match[1]): settings | {"script": f"gitlab-tofu {inputs.get('command', '')}"}}
    commands = ["plan", "apply"] if match[1] == "full-pipeline" else match[1].split("-")
    jobs = {
        inputs.get("as", inputs.get("job_name_prefix", "") + command): settings | {"script": f"gitlab-tofu {command}"}
        for command in commands
        if command in _OPENTOFU_JOBS
    }
    return jobs or {inputs.get("as", match[1]): {}}


def _hidden_opentofu_jobs(prefix: str, settings: Table) -> Table:
    return {prefix + job: settings | {"script": f"gitlab-tofu {job}"} for job in (*_OPENTOFU_JOBS, *_OTHER_JOBS)}
