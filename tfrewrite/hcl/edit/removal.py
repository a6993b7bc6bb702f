"""Edits that take items out with their commas and spare blank lines, and leave their comments."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tfrewrite.hcl.edit.edits import Edit
from tfrewrite.hcl.edit.layout import Layout, LineSpan
from tfrewrite.hcl.lexer import CLOSES, OPENS
from tfrewrite.hcl.nodes import Block, Node


def remove(layout: Layout, items: Sequence[Node]) -> list[Edit]:
    edits = list[Edit]()
    for run in _adjacent_runs(layout, items):
        edits += _remove_run(layout, run)
        edits += _escape_leading_for(layout, run)
    return [edit for edit in edits if edit.end > edit.start]


def remove_with_comments(layout: Layout, lines: LineSpan) -> list[Edit]:
    """For whole lines inside a block or an object, whose comments go elsewhere."""
    start, end, _ = lines
    above, below = layout.previous_line(start), layout.after_blank_lines(end)
    kind, following, _ = layout.after(end)
    if above == "blank" and (below > end or (kind in CLOSES and not layout.comments(end, following))):
        start = layout.before_blank_lines(start)
    return [Edit(start, below if above == "opening" else end, "")]


def _adjacent_runs(layout: Layout, items: Sequence[Node]) -> list[list[Node]]:
    """Items that follow each other share commas and blank lines, so they go together."""
    runs = list[list[Node]]()
    for item in sorted(items, key=lambda item: (item.start, -item.end)):
        if runs and item.start < runs[-1][-1].end:
            continue
        if runs and layout.after(_after_comma(layout, runs[-1][-1].end))[1] == item.start:
            runs[-1].append(item)
        else:
            runs.append([item])
    return runs


def _after_comma(layout: Layout, offset: int) -> int:
    kind, _, end = layout.after(offset)
    return end if kind == "COMMA" else offset


def _remove_run(layout: Layout, run: list[Node]) -> Iterator[Edit]:
    whole = layout.own_lines(run[0].start, run[-1].end)
    if whole is None:
        yield from _remove_inline(layout, run)
        return
    # Comment lines between the items stay exactly as they are.
    start = whole.start
    for item, following in pairwise(run):
        rest = layout.rest_of_line(item.end)
        if rest and layout.comments(rest.end, next_line := layout.line_start(following.start)):
            yield from _remove_lines(layout, LineSpan(start, rest.end, ""), item)
            start = next_line
    yield from _remove_lines(layout, whole._replace(start=start), run[-1])


def _remove_lines(layout: Layout, lines: LineSpan, last: Node) -> Iterator[Edit]:
    """Blank lines go in edits of their own, which a neighbour's removal can share."""
    start, end, _ = lines
    kept, above, below = layout.comment_lines(lines), layout.previous_line(start), layout.after_blank_lines(end)
    kind, following, _ = layout.after(end)
    is_last = (kind in CLOSES or kind == "EDGE") and not layout.comments(end, following)
    if kept or above == "comment":
        if isinstance(last, Block) and below == end and not is_last:
            kept += layout.newline(start)
    elif above == "blank" and (is_last or below > end):
        yield Edit(layout.before_blank_lines(start), start, "")
    elif above == "opening" and kind not in CLOSES:
        yield Edit(end, below, "")
    if layout.lacks_newline(end):
        kept = kept.rstrip("\r\n")
        if not kept and (top := layout.before_blank_lines(start)) > layout.start and not _ends_heredoc(layout, top):
            yield Edit(top - len(layout.newline(top - 1)), top, "")
    yield Edit(start, end, kept)


def _ends_heredoc(layout: Layout, line_end: int) -> bool:
    """Whether a heredoc ends on this line, and so needs its line break."""
    _, _, end = layout.before(line_end)
    return end > layout.line_start(line_end - 1) and layout.around(end - 1, end).ends_heredoc(end)


def _remove_inline(layout: Layout, run: list[Node]) -> Iterator[Edit]:
    start, end = run[0].start, _after_comma(layout, run[-1].end)
    before, after = layout.before(start), layout.after(end)
    if end == run[-1].end and before[0] == "COMMA":
        if lines := layout.own_lines(before[1], end):
            yield from _remove_lines(layout, lines, run[-1])
        else:
            cut = _cut(layout, before[1] if layout.starts_line(before[1]) else layout.before_spaces(before[1]), end)
            yield _extend_cut(layout, cut, cut.end + 1) if cut.text else cut
        return
    closes = after[0] in CLOSES and not layout.rest_of_line(end)
    alone = closes and before[0] == "LBRACE" and len(run) == 1
    if not closes or before[0] not in OPENS or layout.comments(before[2], after[1]):
        cut = _cut(layout, start, end)
        if alone:
            yield from (cut._replace(end=end), Edit(end, cut.end, ""))
        elif end > run[-1].end:
            yield cut
        else:
            yield _extend_cut(layout, cut, after[2] if closes else cut.end + 1)
    elif alone:
        # The same edits to the spaces as `Writer.add` makes when it spreads these braces over lines.
        yield from (Edit(before[2], start, ""), Edit(start, end, ""), Edit(end, after[1], ""))
    else:
        yield Edit(before[2], after[2], layout.text[after[1] : after[2]])


def _extend_cut(layout: Layout, cut: Edit, end: int) -> Edit:
    """Make a cut cover the next text unchanged, so that an edit which adds a comma there overlaps it."""
    return Edit(cut.start, end, cut.text + layout.raw[cut.end : end])


def _cut(layout: Layout, start: int, end: int) -> Edit:
    """Put a span's comments in its place, with the spaces that its neighbours then need."""
    text, following = layout.text, layout.after_spaces(end)
    from_comma = text[start:end].lstrip(" \t").startswith(",")
    closes = layout.after(end)[0] in CLOSES and layout.after(end)[1] == following
    ends_line = text.startswith(("\r", "\n"), following)
    if layout.comments(start, end):
        outer = layout.indent(layout.opening(start)[1])
        kept = layout.inline_comments(start, end, outer + layout.unit())
        kept = f" {kept}" if from_comma and not layout.starts_line(start) else kept
        if ends_line or kept.rstrip(" ").endswith("*/"):
            return Edit(start, end, kept.rstrip() + (" " if following == end and not closes and not ends_line else ""))
        return Edit(start, following, kept.rstrip(" \t") + outer if closes else kept)
    if layout.starts_line(start) and closes and layout.line_start(start) == layout.before_spaces(start):
        return Edit(layout.line_start(start), following, layout.indent(layout.opening(start)[1]))
    if from_comma:
        return Edit(start, end, "")
    if ends_line or (closes and not layout.starts_line(start) and layout.text[following] == "}"):
        return Edit(layout.before_spaces(start), end, "")
    return Edit(start, end if text.startswith(("#", "//"), following) and text[start - 1] in "[(" else following, "")


def _escape_leading_for(layout: Layout, run: list[Node]) -> Iterator[Edit]:
    """A name `for` that came to stand first in a list or an object would start a loop. Other edits may put it there."""
    _, start, end = layout.after(_after_comma(layout, run[-1].end))
    if layout.text[start:end] != "for":
        return
    kind, opening, _ = layout.opening(start)
    is_body = kind == "LBRACE" and layout.before(opening)[0] in ("NAME", "STRING")
    if kind in ("LBRACE", "LBRACKET") and not is_body:
        yield Edit(start, end, '"for"' if layout.after(end)[0] in ("EQUALS", "COLON") else "(for)")
