"""A file as whole parsed documents: itself, and each Terragrunt template in it. Edits are made here."""

from functools import lru_cache
from typing import NamedTuple

from tfrewrite.hcl import edits
from tfrewrite.hcl.alignment import realign
from tfrewrite.hcl.document import Document, comment_spans, parse_document
from tfrewrite.hcl.edits import Edit, Shift
from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.terraform.files import InputError
from tfrewrite.terraform.source import Source
from tfrewrite.terraform.survey import CACHED_FILE_BYTES
from tfrewrite.terraform.templates import templates_in


class Rewritten(NamedTuple):
    text: str
    shifts: tuple[Shift, ...]


def documents_of(path: str, text: str) -> list[Document]:
    try:
        parse = _parse_small if len(text) < CACHED_FILE_BYTES else _parse_large
        return parse(text, path.endswith(".hcl"))
    except HclSyntaxError as error:
        raise InputError.from_syntax(path, error) from None


def comments_in(document: Document) -> list[tuple[int, int]]:
    return comment_spans(document.text, document.tokens, document.body.start, document.body.end)


def rewrite(path: str, text: str, changes: list[Edit]) -> Rewritten:
    """Make edits, and keep the columns around them aligned."""
    return (_rewrite_small if len(text) < CACHED_FILE_BYTES else _rewrite)(text, path.endswith(".hcl"), tuple(changes))


def _rewrite(text: str, has_templates: bool, changes: tuple[Edit, ...]) -> Rewritten:
    path = ".hcl" * has_templates
    shift = Shift(changes)
    edited = edits.apply(text, shift.edits)
    padding = [
        edit
        for old, new in zip(documents_of(path, text), documents_of(path, edited), strict=True)
        for edit in realign(old.text, old.tokens, new.text, new.tokens, shift)
    ]
    return Rewritten(edits.apply(edited, padding), (shift, Shift(padding)))


def _parse(text: str, has_templates: bool) -> list[Document]:
    templates = templates_in(Source.of_file("", "", text)) if has_templates else []
    sources = filter(None, (template.source for template in templates))
    return [parse_document(text), *(parse_document(source.text, source.start, source.end) for source in sources)]


_rewrite_small = lru_cache(maxsize=256)(_rewrite)
_parse_small = lru_cache(maxsize=256)(_parse)
_parse_large = lru_cache(maxsize=2)(_parse)
