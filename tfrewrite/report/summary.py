"""The totals that end a run's output."""

import io
from collections import Counter
from collections.abc import Iterator

from tfrewrite.engine.results import Mode, Report
from tfrewrite.report.terminal import Style, lines_of, on_one_line
from tfrewrite.report.wording import plural

_MOST_FILES_NAMED = 10


class Summary:
    """Reports are added one at a time, and are not kept."""

    def __init__(self, mode: Mode) -> None:
        self._mode = mode
        self._counts = Counter[str]()
        self._unsafe_reasons = Counter[str]()
        self._emptied, self._assumptions, self._suggested_rules = list[str](), set[str](), set[str]()

    def add(self, report: Report) -> None:
        self._counts.update(
            files=len(report.changes), errors=len(report.errors), ignored=report.ignored, baselined=report.baselined
        )
        self._emptied += [change.path for change in report.changes if change.empties_the_file]
        self._suggested_rules.update(report.suggested_rules)
        for finding in report.findings:
            state = "fixed" if finding.applied else "fixable" if finding.fixable else finding.fix
            self._counts.update(["findings", state])
            if finding.severity == "warning" and not finding.applied:
                self._counts["warnings"] += 1
            if finding.fixable and finding.assumes:
                self._assumptions.add(finding.assumes)
            if state == "fixable" and finding.fix == "unsafe":
                self._counts["accepted"] += 1
            if state == "unsafe":
                self._unsafe_reasons.update(finding.reasons)

    def lines(self, style: Style) -> list[str]:
        return [*self._total(style), *self._fixes(), *self._remarks(style), *lines_of(sorted(self._assumptions))]

    def render(self, style: Style) -> str:
        """For text output, which ends by naming the rules that are not selected and seem to apply."""
        lines, names = self.lines(style), sorted(self._suggested_rules)
        if len(names) == 1:
            lines.append(f"Another rule seems to apply: run with `--extend-select {names[0]}`.")
        elif names:
            listed = ", ".join(names)
            lines.append(f"Other rules seem to apply: {listed}. Run one at a time, with `--extend-select RULE`.")
        return "\n".join(lines) + "\n"

    def _total(self, style: Style) -> Iterator[str]:
        counts = self._counts
        noun = "new finding" if counts["baselined"] else "finding"
        if counts["findings"]:
            warnings = f", including {plural(counts['warnings'], 'warning')}" if counts["warnings"] else ""
            yield style(f"{plural(counts['findings'], noun)}{warnings}.", "bold")
        elif not counts["errors"]:
            yield style(f"No {noun}s.", "bold", "green")

    def _fixes(self) -> Iterator[str]:
        counts = self._counts
        files = f" in {plural(counts['files'], 'file')}" if counts["files"] else ""
        if counts["fixed"]:
            yield f"{counts['fixed']} fixed{files}."
        if counts["fixable"]:
            how = "`tfrewrite fix` with the same options" if counts["accepted"] else "`tfrewrite fix`"
            verb = "could not be written" if self._mode is Mode.FIX else f"can be fixed{files} by {how}"
            yield f"{counts['fixable']} {verb}."
        if counts["unsafe"]:
            named = ", ".join(name for name, _ in self._unsafe_reasons.most_common())
            yield f"{counts['unsafe']} can be fixed with `--unsafe-fixes`, or `--allow` for: {named}."
        if counts["none"]:
            yield f"{counts['none']} must be fixed by hand."

    def _remarks(self, style: Style) -> Iterator[str]:
        counts = self._counts
        if counts["ignored"]:
            yield f"{plural(counts['ignored'], 'finding')} ignored by comments."
        if counts["baselined"]:
            yield f"{plural(counts['baselined'], 'finding')} in the baseline; `--no-baseline` includes them."
        if self._emptied:
            named, rest = self._emptied[:_MOST_FILES_NAMED], len(self._emptied) - _MOST_FILES_NAMED
            more = f" and {rest} more, each with a note" if rest > 0 else ""
            yield f"Left empty, and yours to delete: {on_one_line(', '.join(named))}{more}"
        if counts["errors"]:
            yield style(f"{plural(counts['errors'], 'error')}: those modules were not fully done.", "red")


def summary_lines(report: Report, mode: Mode) -> list[str]:
    summary = Summary(mode)
    summary.add(report)
    return summary.lines(Style(io.StringIO()))
