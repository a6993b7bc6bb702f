"""`# tfrewrite: ignore[rule]`, `# tfrewrite: ignore-file` and `# tfrewrite: allow[reason]`."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tfrewrite.engine.fix.documents import comments_in, documents_of
from tfrewrite.hcl.document import ParsedFile
from tfrewrite.hcl.nodes import Attribute, Block, Node
from tfrewrite.lint.finding import Finding
from tfrewrite.lint.reasons import ONLY_BY_NAME, Reason, Risk, is_allowed
from tfrewrite.terraform.prefilter import IGNORE_COMMENT
from tfrewrite.terraform.source import Source

_DIRECTIVE = re.compile(r"tfrewrite:\s*(ignore|allow)(-file)?(?![\w-])(?:[ \t]*\[([^\]]*)\]?)?")
_BLANK_LINE = re.compile(r"\n[ \t]*\r?\n")


class Suppression(NamedTuple):
    start: int
    end: int
    names: frozenset[str] | None
    """Of rules to ignore, where None is all of them; or of reasons to allow."""
    comment: int
    """Where the comment is."""
    allows: bool

    def is_about(self, block: Node) -> bool:
        """Whether it is above the block, or anywhere in it."""
        return block.start <= self.comment < block.end or (self.start < block.end and block.start < self.end)


class Suppressions:
    def __init__(self) -> None:
        self._found: dict[tuple[str, str], list[Suppression]] = {}
        self._used = defaultdict[tuple[str, int], set[str | None]](set)

    def covers(self, source: Source, offset: int, rule: str | None) -> bool:
        """Whether a comment silences this rule, or with None any rule, at an offset."""
        is_covered = False
        for index, (start, end, rules, _, allows) in enumerate(self.ranges(source.path, source.raw)):
            if not allows and start <= offset < end and (rule is None or rules is None or rule in rules):
                self._used[source.path, index].add(rule)
                is_covered = True
        return is_covered

    def with_allowed(self, finding: Finding) -> Finding:
        """Marks those of its own risks that a comment on its block accepts."""
        if not finding.fix.risks:
            return finding
        names = [
            (source.path, index, name)
            for source, block, _ in finding.block.layers
            for index, it in enumerate(self.ranges(source.path, source.raw))
            if it.allows and it.is_about(block)
            for name in it.names or ()
        ]

        def marked(risk: Risk) -> Risk:
            for path, index, name in names if can_be_allowed(risk.reason) and not risk.is_inherited else ():
                if is_allowed(risk.reason.name, [name]):
                    self._used[path, index].add(name)
                    risk = risk._replace(is_allowed=True)
            return risk

        return finding._replace(fix=replace(finding.fix, risks=tuple(map(marked, finding.fix.risks))))

    def ranges(self, path: str, text: str) -> list[Suppression]:
        """No fix loses a comment, so each keeps its index from one text of a file to the next."""
        if (path, text) not in self._found:
            documents = documents_of(path, text) if IGNORE_COMMENT[1] in text and not path.endswith(".json") else []
            self._found[path, text] = [suppression for document in documents for suppression in _ranges(document)]
        return self._found[path, text]

    def used_for(self, path: str, index: int) -> set[str | None]:
        """The names in a comment that have had an effect so far; None if it kept a block from being deleted."""
        return self._used[path, index]


def can_be_allowed(reason: Reason) -> bool:
    return reason.level == "unsafe" and reason.name not in ONLY_BY_NAME


def _ranges(document: ParsedFile) -> Iterator[Suppression]:
    tokens = [token for token in document.tokens if token[0] != "NEWLINE"]
    starts, text = [token[1] for token in tokens], document.text
    for start, end in comments_in(document):
        for match in _DIRECTIVE.finditer(text, start, end):
            allows, is_for_the_file = match[1] == "allow", bool(match[2])
            # A risk is accepted for one block, and never for a file.
            has_names = match[3] is not None and not (allows and is_for_the_file)
            names = frozenset(match[3].replace(",", " ").split()) if has_names else None
            after, span = bisect_left(starts, end), (0, 0)
            if is_for_the_file:
                span = 0, len(text)
            elif after and "\n" not in text[tokens[after - 1][2] : start]:
                span = _statement_on_line(document, start)
            elif after < len(tokens) and not _BLANK_LINE.search(text, end, starts[after]):
                span = _statement_on_line(document, starts[after])
            yield Suppression(*span, names, match.start(), allows)


def _statement_on_line(document: ParsedFile, offset: int) -> tuple[int, int]:
    """The outermost attribute or block that starts on a line; else the innermost that runs through it."""
    start = document.text.rfind("\n", 0, offset) + 1
    end = document.text.find("\n", offset) + 1 or len(document.text)
    around: Node | None = None
    pending: list[Node] = [document.body]
    while pending:
        node = pending.pop()
        if isinstance(node, Attribute | Block):
            if node.start >= start:
                return node.start, max(node.end, end)
            around = node if isinstance(node, Attribute) or node.end <= end else None
        children = node.children()
        first = bisect_right(children, start, key=lambda child: child.end)
        pending += reversed(children[first : bisect_left(children, end, key=lambda child: child.start)])
    return (around.start, around.end) if around else (start, end)
