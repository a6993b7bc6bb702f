"""report.html: one file that loads nothing. It can be read without its script, which sorts and filters."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from tfrewrite.batch.report import results, wording
from tfrewrite.batch.report.rollout_tables import rollout_tables
from tfrewrite.report.terminal import printable
from tfrewrite.report.units import Unit, by_unit

_LINE_KINDS = {"--- ": "file", "+++ ": "file", "@": "hunk", "-": "removed", "+": "added"}


def render(report: results.BatchReport) -> str:
    from jinja2 import Environment, StrictUndefined

    template, style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.html.jinja", "page.css", "page.js")
    )
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"sha256": _sha256, "line_kind": _line_kind, "by_unit": by_unit}
    environment.tests |= {"unit": lambda it: isinstance(it, Unit), "names": lambda it: isinstance(it, list)}
    page = environment.from_string(template, {"results": results, "wording": wording})
    return printable(page.render(report=report, tables=rollout_tables(report), style=style, script=script)) + "\n"


def _sha256(source: str) -> str:
    return "sha256-" + b64encode(sha256(source.encode()).digest()).decode()


def _line_kind(line: str) -> str:
    return _LINE_KINDS.get(line[:4]) or _LINE_KINDS.get(line[:1], "context")
