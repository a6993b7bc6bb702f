"""The formats that show a whole report at once. Each has a module here with `render(report, mode)`."""

from importlib import import_module
from typing import NamedTuple

from tfrewrite.engine.results import Mode, Report


class Format(NamedTuple):
    module: str
    """Imported only when it is used."""
    needs_replacements: bool = False
    goes_to_a_file: bool = False
    """Errors are then repeated on stderr, so that a job's log says why it failed."""

    def render(self, report: Report, mode: Mode) -> str:
        return str(import_module(f"{__package__}.{self.module}").render(report, mode))


FORMATS = {
    "json": Format("json_format"),
    "sarif": Format("sarif", needs_replacements=True, goes_to_a_file=True),
    "github": Format("github"),
    "markdown": Format("markdown", goes_to_a_file=True),
}
