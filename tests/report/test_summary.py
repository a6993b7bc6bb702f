import io

from tfrewrite.engine.results import Mode, Report
from tfrewrite.report.summary import Summary
from tfrewrite.report.terminal import Style


def test_one_last_line_names_the_rules_that_seem_to_apply():
    summary, reports = Summary(Mode.CHECK), [Report(suggested_rules=(name,)) for name in ("b", "a", "b")]
    for report in reports:
        summary.add(report)
    assert summary.render(Style(io.StringIO())).splitlines() == [
        "No findings.",
        "Other rules seem to apply: a, b. Run one at a time, with `--extend-select RULE`.",
    ]
    assert Report.join(reports).exit_status == 0
