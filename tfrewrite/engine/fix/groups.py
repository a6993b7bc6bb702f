"""Findings that are fixed all together or not at all: whatever holds one back, holds back the others."""

import os
from collections import defaultdict
from collections.abc import Hashable, Mapping

from tfrewrite.engine.fix.finding_key import FindingKey
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.reasons import Reason, Risk


def with_risks_of_group(findings: Mapping[FindingKey, Finding]) -> dict[FindingKey, Finding]:
    causes = defaultdict[Hashable, dict[tuple[Reason, bool], Finding]](dict)
    for key, finding in findings.items():
        if finding.group is not None:
            for risk in finding.fix.risks:
                causes[key.rule, finding.group].setdefault((risk.reason, risk.is_allowed), finding)
    return {key: _inherit(finding, causes[key.rule, finding.group]) for key, finding in findings.items()}


def _inherit(finding: Finding, causes: dict[tuple[Reason, bool], Finding]) -> Finding:
    """A comment accepts a risk of its own block only, so the same risk of another block is still inherited."""
    own, here = {(it.reason, it.is_allowed) for it in finding.fix.risks}, os.path.dirname(finding.place.source.path)
    inherited = [
        Risk(reason, f"{cause.block.address} in {os.path.relpath(cause.place.source.path, here)}", True, is_allowed)
        for (reason, is_allowed), cause in causes.items()
        if not own & {(reason, is_allowed), (reason, False)}
    ]
    return finding.with_risks(*inherited)
