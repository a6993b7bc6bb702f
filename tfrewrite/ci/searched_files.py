"""The files that are searched whole, each as one job: Jenkinsfiles, other systems' pipelines, scripts, Dockerfiles."""

import os
import re
from collections.abc import Iterator

from tfrewrite.ci.checkout import Checkout
from tfrewrite.ci.job import Job, may_run_terraform
from tfrewrite.ci.scripts import TOOL, Script

_DECLARED_IMAGE = re.compile(
    r"""\b(?:(?:image|docker)[ \t(]+["']|(?:image|container)[ \t]*:[ \t]*["']?)(\$\{\{.*?\}\}|[\w$][^\s"',]*)"""
)
_JENKINS_LIBRARY = re.compile(r"""(?:@Library|\blibrary)[ (\[]+["']([^"'\n]+)""")
_BASE_IMAGE = re.compile(r"(?im)^FROM\s+(?:--\S+\s+)*(\S+)")


def pipeline_jobs(name: str, start: str, content: str) -> Iterator[Job]:
    """Which step runs in which image is not read, so an install counts only where there is one image."""
    text = Script(name, content).text
    if os.path.basename(name).startswith("cloudbuild"):
        text = re.sub(r"\bname:", "image:", text)  # A step's name is its image.
    images = {match[1]: match.end() for match in reversed(list(_DECLARED_IMAGE.finditer(text)))}
    # A declared image is no container that the job's commands start.
    commands = _DECLARED_IMAGE.sub("", text)
    for image, end in images.items():
        setup = Script(name, text[end:]).setup if len(images) == 1 else ""
        yield Job(name, start, commands, image, setup=setup)
    if not images:
        yield Job(name, start, text)
    for library in filter(may_run_terraform, _JENKINS_LIBRARY.findall(text)):
        yield Job.unreadable(name, start, f"loads the library {library}, which cannot be read")


def script_jobs(checkout: Checkout) -> Iterator[Job]:
    for path in checkout.scripts:
        yield Job(checkout.name_of(path), os.path.dirname(path), checkout.text_to_search(path))
    # Something runs an image that is made for Terraform, whether or not the files show what.
    for path in checkout.container_files:
        script = Script(checkout.name_of(path), checkout.text_to_search(path))
        if script.names_a_tool:
            bases = _BASE_IMAGE.findall(script.text)
            images = [*(it for it in bases + script.images if re.search(TOOL, it)), *bases[-1:]]
            variables = "\n".join(script.variables)
            for image in dict.fromkeys(images):
                yield Job(script.name, checkout.top, variables, image, setup=script.text, runs_terraform=True)
