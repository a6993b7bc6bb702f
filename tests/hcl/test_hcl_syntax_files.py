"""Valid HCL that other parsers and rewriters got wrong."""

from pathlib import Path

import pytest

from tfrewrite.hcl import nodes
from tfrewrite.hcl.document import parse_document
from tfrewrite.hcl.outline import outline

from .editing import EXEC, FLAG, File, comments

FOLDER = Path(__file__).parent / "syntax"
BLOCK = '  exec {\n    command = "aws"\n  }\n'


def load(name):
    return File((FOLDER / f"{name}.tf").read_bytes().decode())


def code(file, node):
    return file.text[node.start : node.end]


def names(container):
    return [item.name for item in container.items]


def kinds(node):
    return [type(item).__name__ for item in node.items]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.tf")), ids=lambda path: path.stem)
def test_rebuilt_from_tokens_and_trivia(path):
    document = parse_document(path.read_bytes().decode())
    pieces = list(document.pieces())
    assert "".join(piece.text for piece in pieces).encode() == path.read_bytes()
    assert all(piece.text.strip() == "" for piece in pieces if piece.kind in ("SPACE", "LINE_BREAK"))
    assert [header[1:] for header in outline(document.text)] == [(item.start, item.end) for item in document.body.items]


@pytest.mark.parametrize(
    ("name", "container", "expected"),
    [
        ("heredoc_empty", "locals", ["banner", "footer"]),
        ("heredoc_marker_in_body", "locals", ["note", "pages"]),
        ("heredoc_close_trailing_space", "locals", ["motd", "retries"]),
        ("heredoc_nested_directive_parens", "locals", ["menu", "after"]),
        ("keyword_object_keys", "gate", ["in", "if", "for"]),
        ("null_attribute_name", "required_providers", ["null"]),
        ("ternary_then_object_item", "labels", ["owner", "shift"]),
        ("string_ends_in_backslash", "locals", ["share", "next"]),
        ("comment_empty", "locals", ["tide"]),
        ("quoted_object_key", "helm", ["source", "version"]),
        ("interpolated_object_key", "notes", [None, None]),
        ("empty_multiline_collections", "extras", []),
        ("empty_multiline_collections", "spares", []),
    ],
)
def test_items(name, container, expected):
    assert names(load(name).value(container)) == expected


def test_only_the_marker_alone_closes_a_heredoc():
    file = load("heredoc_marker_in_body")
    assert code(file, file.value("note").items[0]) == "THE_END_IS_NEAR\nthis is the END\nEND of story\n"


def test_blanks_after_a_marker_stay():
    file = load("heredoc_close_trailing_space")
    assert file.after(file.remove("retries")) == "locals {\n  motd = <<MSG\nwelcome\nMSG \t\n}\n"


def test_quotes_and_comment_markers_in_a_heredoc_are_text():
    file = load("heredoc_unbalanced_quote")
    assert kinds(file.value("script")) == ["Text"]
    assert comments(file.text) == []


def test_parentheses_between_directives_are_text():
    loop = load("heredoc_nested_directive_parens").value("menu").items[1]
    assert loop.names == ("dish",)
    assert kinds(loop) == ["Traversal", "Text", "IfDirective", "Text"]


def test_lines_added_to_a_crlf_file_end_in_crlf():
    file = load("crlf")
    assert file.after(file.add("locals", FLAG)) == file.text.replace("  TXT\r\n", "  TXT\r\n  flag  = true\r\n")


def test_an_edit_after_wide_characters_lands_in_its_place():
    file = load("unicode_identifier")
    assert file.after(file.writer.replace(file.value("total").items[1], "3")) == file.text.replace("* 2", "* 3")


def test_line_breaks_in_parentheses_mean_nothing():
    (conditional,) = load("leading_operator_lines").value("sail").items
    assert kinds(conditional) == ["Operation", "Literal", "Literal"]
    assert [conditional.items[0].operator, conditional.items[0].items[1].operator] == ["||", "&&"]


def test_precedence():
    root = load("operator_precedence").value("fee")
    assert isinstance(root, nodes.Conditional)
    total = root.items[0].items[0].items[0]
    assert [root.items[0].operator, total.operator, total.items[1].operator] == ["&&", "+", "*"]


def test_an_interpolation_may_span_lines():
    assert kinds(load("newline_in_interpolation").value("bucket")) == ["Text", "Interpolation"]


def test_a_brace_in_a_nested_string_is_text():
    call = load("nested_quotes_regex_brace").value("suffix").items[1].items[0]
    assert call.items[0].value == "[a-f]{4}$"


def test_escaped_sequences_hold_no_reference():
    file = load("escaped_interpolation")
    assert file.value("open").value == "cost ${unclosed"
    assert file.value("decoy").value == "${data.aws_eks_cluster_auth.x.token} %{if"


def test_a_one_line_block_is_opened_up_for_a_new_block():
    file = load("single_line_block_insert")
    assert file.after(file.add('provider "k', EXEC), file.add('provider "h', EXEC)) == (
        f'provider "kubernetes" {{\n  token = data.aws_eks_cluster_auth.quay.token\n\n{BLOCK}}}\n'
        f'provider "helm" {{\n{BLOCK}}}\n'
    )


def test_comment_markers_inside_comments_and_strings():
    file = load("comment_markers_nested")
    assert comments(file.text) == [
        "/*\n# keep me inside\n*/",
        "# see https://docs.example.test/a",
        "//tight",
        "/* real */",
    ]
    assert [file.value("url").value, file.value("glob").value] == ["https://example.test/#top", "logs/*"]


def test_a_comment_before_for():
    assert load("comment_in_for").value("by_id").names == ("crate",)


def test_a_reference_moved_into_a_key_gets_parentheses():
    file = load("interpolated_object_key")
    result = file.after(file.writer.replace(file.item('"${').key, "var.topic"))
    assert result == 'locals {\n  notes = {\n    (var.topic) = "a"\n    (var.other) = "b"\n  }\n}\n'


def test_two_blocks_grow_in_one_run():
    file = load("two_multiline_edits")
    changes = [file.writer.substitute(block.body, block.body.attribute("token"), [EXEC]) for block in file.body.items]
    expected = [f'provider "kubernetes" {{\n  alias = "{alias}"\n\n{BLOCK}}}\n' for alias in ("red", "green")]
    assert file.after(*changes) == "\n".join(expected)
