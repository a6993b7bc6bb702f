"""Versions come from the lock file, the constraints and the legacy argument.

Below 2 the kubernetes provider needs `load_config_file = false`, and from 2 it refuses it, which shows what was proved.
"""

import pytest

from tests.rules.pieces import block, call, cases, kube, lock, requires, tf

LOCK = ".terraform.lock.hcl"


def proved(project, files, *lines):
    without = kube(*lines, token="var.token")
    old = project.write({"main.tf": without} | files).diff()
    new = project.write(kube(*lines, "load_config_file = false", token="var.token")).diff()
    assert old.errors == new.errors == ()
    return {(True, False): "old", (False, True): "new", (False, False): None}[bool(old.changes), bool(new.changes)]


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        *((text, "old") for text in ["1.13.3", "=1.13", "~> 1.11", "~>1.11.1", "< 2", ">= 1.9, < 2.0.0", "<= 1.13"]),
        *((text, "new") for text in ["2", "v2.1.0", "~> 2.0", "~> 2", ">= 2", "> 2.0", "3.0.0-beta1", ">=2.1, != 2.5"]),
        *((text, None) for text in [">= 1.11", "<= 2.0", "< 3", "!= 2.0.0", "> 1.11", "latest", " "]),
    ],
)
def test_a_constraint(project, constraint, expected):
    assert proved(project, {"versions.tf": requires("kubernetes", constraint)}) == expected


OPEN = requires("kubernetes", ">= 1.11")


@cases(
    ("files", "expected"),
    {
        "lock file": ({"v.tf": OPEN, LOCK: lock("hashicorp/kubernetes", "1.13.4")}, "old"),
        "lock file alone": ({LOCK: lock("hashicorp/kubernetes", "2.38.0")}, "new"),
        "OpenTofu's lock file": ({LOCK: lock("hashicorp/kubernetes", "2.38.0", "registry.opentofu.org")}, "new"),
        "another provider's lock": ({LOCK: lock("example/kubernetes", "1.0.0")}, None),
        "a plain string": ({"v.tf": block("terraform", 'required_providers { kubernetes = "~> 1.11" }')}, "old"),
        "an override": (
            {"v.tf": requires("kubernetes", "1.13.4"), "override.tf": requires("kubernetes", "2.1")},
            "new",
        ),
        "an override without one": (
            {"v.tf": requires("kubernetes", "1.13"), "override.tf": requires("kubernetes")},
            None,
        ),
        "json": ({"v.tf.json": '{"terraform": {"required_providers": {"kubernetes": {"version": "1.13"}}}}'}, "old"),
        "a stranger's": ({"other/v.tf": requires("kubernetes", "1.13.4")}, None),
        "a child's": ({"call.tf": call("./eks"), "eks/v.tf": requires("kubernetes", "~> 1.11")}, "old"),
        "the only caller's": ({"live/main.tf": tf(requires("kubernetes", "1.13.4"), call("../"))}, "old"),
        "callers that differ": (
            {f"{v}/main.tf": tf(requires("kubernetes", v), call("../")) for v in ("1.13.4", "2.38.0")},
            None,
        ),
    },
)
def test_other_evidence(project, files, expected):
    assert proved(project, files) == expected


def test_the_legacy_argument(project):
    assert proved(project, {}, 'version = "~> 1.11"') == "old"


def test_a_lock_file_that_the_constraint_rules_out_is_stale(project):
    files = {"v.tf": requires("kubernetes", "~> 2.0"), LOCK: lock("hashicorp/kubernetes", "1.13.4")}
    assert proved(project, files) != "old"


def test_a_modules_own_lock_file_does_not_bind_its_callers(project):
    caller = {"live/main.tf": call("../"), f"live/{LOCK}": lock("hashicorp/kubernetes", "2.38.0")}
    assert proved(project, {LOCK: lock("hashicorp/kubernetes", "1.13.4")} | caller) != "old"
