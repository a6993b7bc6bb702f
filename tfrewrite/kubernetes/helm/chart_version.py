"""helm 3 plans the version that it finds for a chart, and insists that `version` is that one."""

import os
import re
from collections.abc import Iterator

from tfrewrite.kubernetes.helm import reasons
from tfrewrite.kubernetes.helm.local_charts import local_charts
from tfrewrite.kubernetes.helm.release_settings import ignores, is_on
from tfrewrite.lint.reasons import Risk
from tfrewrite.terraform.module_sources import UNKNOWN
from tfrewrite.terraform.sections import Expression, Section
from tfrewrite.terraform.values.every_use import possible_texts
from tfrewrite.terraform.values.paths import FOLDER

_EXACT = re.compile(r"v?\d+\.\d+\.\d+(?:-[\w.-]+)?(?:\+[\w.-]+)?")
_ONE_CHART = re.compile(r"\.{0,2}/|https?://|.*\.tgz\Z")


def risks_of_version(release: Section) -> Iterator[Risk]:
    version = release.value("version")
    texts = possible_texts(version) if version else [None]
    is_fixed = names_one_chart(release)
    keeps_its_chart = is_fixed or ignores(release, "version") or is_on(release, "upgrade_install")
    if not keeps_its_chart and any(not text for text in texts):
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
    texts = [text or "" for text in possible_texts(value)]
    return all(text.startswith(FOLDER) or (pattern.match(text) and not text.startswith("oci:")) for text in texts)


def _is_a_folder(chart: Expression) -> bool:
    """With no repository, a bare name can only be a folder; `stable/nginx` is one if it exists."""
    names = [text or UNKNOWN for text in possible_texts(chart)]
    return all(
        UNKNOWN not in it and ("/" not in it or os.path.isdir(os.path.join(chart.module.directory, it))) for it in names
    )


def is_exact(version: str) -> bool:
    return bool(_EXACT.fullmatch(version))


def keeps_its_spelling(release: Section) -> bool:
    """helm 2 stores `version` as the chart spells it, with or without a `v`, and helm 3 as the release does."""
    version = release.value("version")
    given = set(filter(None, possible_texts(version))) if version else set()
    return not given or given == {chart.version for chart in local_charts(release)}


def _problem_with(version: str, release: Section, is_fixed: bool) -> str | None:
    if UNKNOWN in version:
        return "its value is not in the files, or CI or a hosted workspace may set another"
    if not is_exact(version):
        return f'"{version}" is not an exact version'
    if not is_fixed:
        return None
    chart = release.value("chart")
    if chart and all(text and text.endswith(f"{version.removeprefix('v')}.tgz") for text in possible_texts(chart)):
        return None
    actual = [each.version for each in local_charts(release)]
    if not actual:
        return "the chart's Chart.yaml was not found"
    return next((f"Chart.yaml says {it}" for it in actual if it.removeprefix("v") != version.removeprefix("v")), None)
