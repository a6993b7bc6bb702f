"""Signs that Terraform runs on a machine which its users do not set up."""

from collections.abc import Iterator

from tfrewrite.aws.reasons import UNREAD_TERRAGRUNT
from tfrewrite.aws.runner_images import installs_the_cli, why_no_cli
from tfrewrite.ci.runs import Run, ask_runs
from tfrewrite.ci.scripts import Script
from tfrewrite.kubernetes.reasons import HOSTED_RUNNER, OTHER_CREDENTIALS
from tfrewrite.lint.reasons import UNRESOLVED_USE, Reason, Risk
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.data_files import data_files_named_in
from tfrewrite.terraform.hosted_backends import hosted_backend_in_files, hosted_backend_in_wrapper
from tfrewrite.terraform.module import Module
from tfrewrite.terraform.uses.model import Answer, AskFurther, Use, UseKind, ask_uses, name_from

_KUBE_VARIABLES = {"KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS", "KUBE_TOKEN"}
"""Their credentials take the place of exec, once the provider has no token."""


def hosted_runner(module: Module, for_the_aws_cli: bool = True) -> list[Risk]:
    answers = ask_uses(module, _runner_of, for_the_aws_cli)
    if own := hosted_backend_in_files(module):
        answers = {**answers, HOSTED_RUNNER: own}
    elif HOSTED_RUNNER not in answers and (path := module.workspace.tree.atlantis_file(module.directory)):
        answers = {**answers, HOSTED_RUNNER: f"there is an {name_from(module, path)}"}
    return [
        reason.at(detail if isinstance(detail, str) else f"{name_from(module, detail.path)} cannot be read")
        for reason, detail in answers.items()
    ]


def _runner_of(use: Use, for_the_aws_cli: bool) -> Iterator[Answer | AskFurther]:
    module = use.module
    if use.kind is UseKind.UNREADABLE:
        yield UNRESOLVED_USE, use
    if module is None:
        return
    if sign := hosted_backend_in_files(module) or hosted_backend_in_wrapper(module):
        yield HOSTED_RUNNER, sign
    if use.call:
        yield AskFurther(module, for_the_aws_cli)
        return
    if not wrappers.is_fully_read(module):
        yield UNREAD_TERRAGRUNT, f"{name_from(module, use.path)}, or a file that it includes, cannot be read"
    for file in wrappers.files_of(module):
        loaded = data_files_named_in(file.text_of_blocks("terraform"), module) if file.mentions("env_vars") else []
        if "KUBE_" in (text := "\n".join([file.text, *loaded])):
            yield from _other_credentials([Script(name_from(module, file.path), text)])
    yield from ask_runs(module, _risks_of_any_exec).items()
    if for_the_aws_cli:
        yield from ask_runs(module, _lacks_the_cli).items()


def _other_credentials(scripts: list[Script]) -> Iterator[tuple[Reason, str]]:
    for script in scripts:
        for name in sorted(script.variables & _KUBE_VARIABLES):
            yield OTHER_CREDENTIALS, f"{script.name} sets `{name}`"


def _risks_of_any_exec(run: Run) -> Iterator[tuple[Reason, str]]:
    if run.job.service:
        yield HOSTED_RUNNER, f"{run.job.name} shows that {run.job.service} runs Terraform"
    yield from _other_credentials(run.scripts)


def _lacks_the_cli(run: Run) -> Iterator[tuple[Reason, str]]:
    job = run.job
    if job.problem:
        yield HOSTED_RUNNER, f"{job.name} {job.problem}"
    for image, setups in run.containers().items():
        # By their Dockerfiles, none of the actions that bring a container has the CLI.
        why = f"the action {job.action}, which has no AWS CLI" if job.action and not image else why_no_cli(image)
        if why and not any(map(installs_the_cli, setups)):
            yield HOSTED_RUNNER, f"{job.name} may run Terraform in {why}"
