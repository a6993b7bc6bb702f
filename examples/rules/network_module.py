"""Raises a module's version and renames its input. The module is an invented one."""

import re
from collections.abc import Iterator

from tfrewrite.lint import Context, Explanation, Finding, Fix, Reason, Rule, Trigger

SOURCE = "app.terraform.io/example/network/aws"
NAT_REPLACED = Reason(
    "nat-replaced",
    "unsafe",
    "Version 3 replaces the NAT gateway, which changes its address.",
    "Check who has the old address on an allow list.",
)


def check(context: Context) -> Iterator[Finding]:
    for call in context.module.blocks("module"):
        version = re.fullmatch(r"(~> *|= *|)2(?:\.\d+)+", call.literal("version") or "")
        if call.literal("source") != SOURCE or version is None:
            continue
        raised = '"~> 3.0"' if version[1].startswith("~>") else '"3.0.0"'
        edits = call.set("version", raised) + call.rename("cidr", "cidr_block")
        fix = Fix.unsafe(edits, NAT_REPLACED.at()) if call.value("nat_gateway") else Fix.safe(edits)
        yield Finding(call, call.place("version"), "this is version 2", "Move to 3, where `cidr` is `cidr_block`.", fix)


RULE = Rule(
    "network-3",
    "The network module is at version 2",
    [Trigger("module", SOURCE)],
    check,
    Explanation(reasons=[NAT_REPLACED], title="Move the network module to version 3"),
)
