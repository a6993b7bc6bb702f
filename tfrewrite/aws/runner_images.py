"""Which images lack the AWS CLI, and what installs it. Each row names the source that shows it.

GitHub's own runners all have it, ubuntu-slim too: see each image's Readme in actions/runner-images.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from tfrewrite.ci.scripts import UNKNOWN


class Image(NamedTuple):
    name: str
    """A regular expression for the end of the name, so that mirrors match too."""
    tag: str = ".*"


WITHOUT_THE_CLI = (
    # hashicorp/terraform, build.Dockerfile
    Image("hashicorp/terraform"),
    # opentofu/opentofu, Dockerfile
    Image("opentofu/opentofu"),
    # alpine-docker/terragrunt, Dockerfile
    Image("alpine/terragrunt"),
    # devops-infra/docker-terragrunt, the table of tags in README.md
    Image("devops-?infra/docker-terragrunt(/docker-terragrunt)?", tag="(?!aws-).*"),
    # gitlab-org/terraform-images, Dockerfile
    Image("gitlab-org/terraform-images/.+"),
    # The successor of those. Its Dockerfile was not at hand, so this row errs towards holding a fix back.
    Image("gitlab-opentofu"),
    # runatlantis/atlantis, Dockerfile
    Image("runatlantis/atlantis"),
    # spacelift-io/runner-terraform, Dockerfile: only the default tags have it
    Image("spacelift(-io)?/runner-terraform", tag="(gcp|azure)-.*"),
    # Scalr/runner, Dockerfile: only the full image has it
    Image("scalr/runner", tag=".*-slim"),
    # zenika-open-source/terraform-azure-cli, Dockerfile
    Image("zenika/terraform-azure-cli"),
    # CircleCI-Public/cimg-base and cimg-deploy, Dockerfile.template. The language images build on cimg/base.
    Image("cimg/(base|deploy|go|node|openjdk|python|ruby)"),
    # Atlassian's "Use Docker images as build environments"
    Image("atlassian/default-image"),
    # Docker's official images hold a bare system, or one language
    Image(
        "library/(almalinux|alpine|amazonlinux|bash|buildpack-deps|busybox|centos|debian|docker|fedora|golang|node"
        "|python|rockylinux|ruby|ubuntu)"
    ),
    # The same systems, as their vendors publish them
    Image(r"(amazonlinux|almalinux|rockylinux|ubuntu|lts|fedora|centos)/(\w+linux|ubuntu|fedora|centos)"),
    Image(r"ubi\d+(/ubi)?(-minimal|-micro)?"),
)


_INSTALLS_THE_CLI = re.compile(
    r"""\b(?:install|add|use|-S|FROM|from=)\b[^\n;&|]{0,500}?(?<![\w-])aws-?cli(?:-?v?2)?(?![\w-])
      | \b(?:aws|awscli-bundle)/install\b | (?:install|setup)-aws-?cli | \baws-?cli[/-](?:install|setup)
      # A job that would fail without the CLI has it, however it got there.
      | ^[ \t]*(?:(?:run|command):\ )?aws\ (?!.*\|\|)""",
    re.MULTILINE | re.VERBOSE,
)


@lru_cache(maxsize=256)
def installs_the_cli(setup: str) -> bool:
    return bool(_INSTALLS_THE_CLI.search(setup))


def why_no_cli(reference: str) -> str | None:
    """A phrase for an image that is known to lack the CLI, or is not named. A tag that is not known may be any."""
    registry, slash, last = reference.lower().partition("@")[0].rpartition("/")
    last, _, tag = last.partition(":")
    name, tag = registry + slash + last, tag or "latest"
    if registry in ("", "docker.io", "mirror.gcr.io", UNKNOWN):
        name = f"library/{last}"
    for image in WITHOUT_THE_CLI:
        if re.fullmatch(f"(.*/)?({image.name})", name) and (tag.startswith(UNKNOWN) or re.fullmatch(image.tag, tag)):
            return f"the image {reference}, which has no AWS CLI"
    return "an image that the files do not name" if UNKNOWN in last else None
