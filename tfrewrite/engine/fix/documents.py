"""A file as whole parsed documents: itself, and each Terragrunt template in it. Edits are made here."""

from functools import lru_cache
from typing import NamedTuple

from tfrewrite.hcl.document import ParsedFile, comment_spans, parse_document
from tfrewrite.hcl.edit import edits
from tfrewrite.hcl.edit.alignment import realign
from tfrewrite.hcl.edit.edits import Edit, Shift
from tfrewrite.hcl.errors import HclSyntaxError
from tfrewrite.hcl.lexer import tokenize
from tfrewrite.terraform import wrappers
from tfrewrite.terraform.files import CACHED_FILE_BYTES, InputError
from tfrewrite.terraform.source import Source


class Rewritten(NamedTuple):
    text: str
    shifts: tuple[Shift, ...]


def documents_of(path: str, text: str) -> list[ParsedFile]:
    try:
        return [parse_document(it.text, it.start, it.end) for it in sources_of(text, path.endswith(".hcl"))]
    except HclSyntaxError as error:
        raise InputError.from_syntax(path, error) from None
    except InputError as error:
        raise error.in_file(path) from None


def comments_in(document: ParsedFile) -> list[tuple[int, int]]:
    return comment_spans(document.text, document.tokens, document.body.start, document.body.end)


def rewrite(path: str, text: str, changes: list[Edit], tidy: bool) -> Rewritten:
    """Make edits and, if `tidy`, keep the columns around them aligned. Raises ValueError if they do not give HCL."""
    if not tidy:
        return Rewritten(edits.apply(text, changes), (Shift(changes),))
    return (_rewrite_small if len(text) < CACHED_FILE_BYTES else _rewrite)(text, path.endswith(".hcl"), tuple(changes))


def _rewrite(text: str, has_templates: bool, changes: tuple[Edit, ...]) -> Rewritten:
    shift = Shift(changes)
    edited = edits.apply(text, shift.edits)
    padding = list[Edit]()
    before, after = sources_of(text, has_templates), sources_of(edited, has_templates)
    # A fix may add a template after the others.
    for old, new in zip(before, after[: len(before)], strict=True):
        # Only the top-level blocks from the first edit to the last are looked at again.
        inside = [edit for edit in shift.edits if _source_at(before, edit.start) is old]
        if touched := [it for it in old.headers if inside and it.end >= inside[0].start and it.start <= inside[-1].end]:
            start, end = min(touched[0].start, inside[0].start), max(touched[-1].end, inside[-1].end)
            old_tokens = list(tokenize(old.text, start, end))
            new_tokens = list(tokenize(new.text, new.start + start - old.start, new.end - (old.end - end)))
            padding += realign(old.text, old_tokens, new.text, new_tokens, shift)
    return Rewritten(edits.apply(edited, padding), (shift, Shift(padding)))


def _source_at(sources: list[Source], offset: int) -> Source:
    """A template, or else the file."""
    return next(it for it in reversed(sources) if it.start <= offset <= it.end)


def sources_of(text: str, has_templates: bool) -> list[Source]:
    file = Source.of_file("", "", text)
    return [file, *wrappers.generated_sources(file)] if has_templates else [file]


_rewrite_small = lru_cache(maxsize=256)(_rewrite)
