"""The resources that set a service up to run a folder: a Spacelift stack, an env0 template, a workspace."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from tfrewrite.ci.checkout import Checkout
from tfrewrite.ci.job import Job
from tfrewrite.ci.scripts import UNKNOWN
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.runner_files import files_with_runner_resources
from tfrewrite.terraform.sections import Section
from tfrewrite.terraform.workspace import Workspace

_TYPES = {
    "spacelift_stack": ("project_root", ""),
    "tfe_workspace": ("working_directory", "HCP Terraform"),
    "scalr_workspace": ("working_directory", "Scalr"),
    "env0_template": ("path", "env0"),
}
"""The argument that names the folder; and the service, unless the resource chooses the image."""
_NAMES_A_TYPE = re.compile("|".join(_TYPES))


def stack_jobs(checkout: Checkout, workspace: Workspace) -> Iterator[Job]:
    files = files_with_runner_resources(workspace.tree, checkout.top)
    named = (it for it in files if _NAMES_A_TYPE.search(workspace.tree.files.text_to_search(it)))
    for directory in dict.fromkeys(map(os.path.dirname, named)):
        # A folder that cannot be read is reported, or is a possible use, already.
        with suppress(InputError):
            for module in workspace.views(directory):
                for kind in _TYPES:
                    for resource in module.blocks("resource", kind):
                        yield from _jobs_of(checkout, kind, resource)


def _jobs_of(checkout: Checkout, kind: str, resource: Section) -> Iterator[Job]:
    argument, service = _TYPES[kind]
    folder = os.path.normpath(os.path.join(checkout.top, (resource.literal(argument) or "").lstrip("/")))
    # A folder that is not here is another repository's.
    if folder in checkout.terraform_folders and resource.literal("execution_mode") != "local":
        image = resource.literal("runner_image") or (UNKNOWN if resource.value("runner_image") else "")
        name = f"{'.'.join(resource.labels)} in {checkout.name_of(resource.whole.source.path)}"
        yield Job(name, folder, image=image, service=service, runs_terraform=True)
