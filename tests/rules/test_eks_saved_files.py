"""A file as people really save it gives the same upgrade as a clean one."""

import re
import tomllib
from pathlib import Path

import pytest

CASES = [
    case
    for path in sorted((Path(__file__).parent / "eks-upgrade").glob("*.toml"))
    for case in tomllib.loads(path.read_text())["case"]
    if "after" in case
]


def _as_tabs(indent):
    return "\t" * (len(indent[0]) // 2)


WAYS = {
    "CRLF and a byte order mark": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs, and no last line break": lambda text: re.sub(r"(?m)^(?:  )+", _as_tabs, text)[:-1],
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_result_is_saved_the_same_way(project, case, way):
    project.write({name: WAYS[way](text).encode() for name, text in case["before"].items()})

    project.fix(select=("eks-upgrade",))

    expected = {name: WAYS[way](text) for name, text in (case["before"] | case["after"]).items()}
    assert {name: data.decode() for name, data in project.files().items()} == expected
