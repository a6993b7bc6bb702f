"""helm 3 plans the version that it finds for a chart, and insists that `version` is that one."""

import os
import re
from collections.abc import Iterator

from tfrewrite.hcl import nodes
from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.known_values import possible_texts
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.expressions.following import resolve, text_of
from tfrewrite.terraform.files import text_to_search
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.sections import Expression, Section

_EXACT = re.compile(r"v?\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?")
_IN_THIS_MODULE = re.compile(r'"\$\{path\.module\}([^"$%\\]*)"')
_FROM_A_FOLDER = re.compile(r'(?:"\$\{\s*|abspath\(\s*)*path\.(?:module|root|cwd)\b')
_ONE_CHART = re.compile(r"\.{0,2}/|https?://|.*\.tgz\Z")
_CHART_VERSION = re.compile(r"""^version:[ \t]*["']?([^\s"'#]+)""", re.MULTILINE)


def risks_of_version(release: Section) -> Iterator[Risk]:
    version = release.value("version")
    texts = possible_texts(version) if version else [None]
    is_fixed = names_one_chart(release)
    if not is_fixed and any(not text for text in texts) and not _ignores_version(release):
        yield reasons.UNPINNED_CHART.at("`version` can be null or empty" if version else "")
    for text in texts:
        if text is not None and (problem := _problem_with(text, release, is_fixed)):
            yield reasons.CHART_VERSION.at(problem)
            return


def names_one_chart(release: Section) -> bool:
    """Whether the chart is a folder or an archive, so that `version` chooses nothing."""
    chart, repository = release.value("chart"), release.value("repository")
    if chart is None:
        return False
    if repository and any(possible_texts(repository)):
        return _is_path(repository, re.compile(r"\.{0,2}/"))
    return _is_path(chart, _ONE_CHART) or _is_a_folder(chart)


def _is_path(value: Expression, pattern: re.Pattern[str]) -> bool:
    if _FROM_A_FOLDER.match(resolve(value).value.text):
        return True
    return all(text and pattern.match(text) and not text.startswith("oci:") for text in possible_texts(value))


def _is_a_folder(chart: Expression) -> bool:
    """With no repository, a bare name can only be a folder; `stable/nginx` is one if it exists."""
    name = text_of(chart)
    return name is not None and ("/" not in name or os.path.isdir(os.path.join(chart.module.directory, name)))


def _ignores_version(release: Section) -> bool:
    ignored = [value.node for block in release.blocks("lifecycle") if (value := block.value("ignore_changes"))]
    names = [node for each in ignored for node in (each, *each.children())]
    return any(isinstance(node, nodes.Name) and node.name in ("all", "version") for node in names)


def _problem_with(version: str, release: Section, is_fixed: bool) -> str | None:
    if UNKNOWN in version:
        return "its value is not in the files"
    if not _EXACT.fullmatch(version):
        return f'"{version}" is not an exact version'
    if not is_fixed:
        return None
    chart = release.value("chart")
    if chart and all(text and text.endswith(f"{version.removeprefix('v')}.tgz") for text in possible_texts(chart)):
        return None
    actual = _version_in_chart_file(release)
    if actual is None:
        return "the chart's Chart.yaml was not found"
    return None if actual.removeprefix("v") == version.removeprefix("v") else f"Chart.yaml says {actual}"


def _version_in_chart_file(release: Section) -> str | None:
    parts = [_folder_named_by(value) for name in ("repository", "chart") if (value := release.value(name))]
    if None in parts:
        return None
    path = os.path.join(release.module.directory, *map(str, parts), "Chart.yaml")
    found = _CHART_VERSION.search(text_to_search(path))
    return found[1] if found else None


def _folder_named_by(value: Expression) -> str | None:
    """Relative to the module. A plain path is relative to the root, which is known only if nothing calls it."""
    if found := _IN_THIS_MODULE.fullmatch(resolve(value).value.text):
        return f".{found[1]}"
    text = text_of(value)
    return None if value.module.callers and text and "/" in text else text
