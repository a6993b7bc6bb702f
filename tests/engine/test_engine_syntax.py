"""Which syntax errors are seen, given that most blocks are never parsed."""

import pytest

from tests.support import AUTH, FIXABLE, labels
from tfrewrite.engine.results import Mode

OBVIOUS = {
    "no value": "  size =\n",
    "two signs": "  size = = 1\n",
    "an open list": "  sizes = [1, 2\n",
    "an open call": "  size = max(1, 2\n",
    "an open string": '  name = "quay\n',
    "an open block": "  tags {\n",
    "an open heredoc": "  text = <<EOT\n",
    "an open comment": "  /* later\n",
    "an open comment after an ARN": '  arn = "bucket/*"\n  /* later\n',
    "an open comment after a closed one": "  /* one */\n  /* two\n",
    "an open heredoc after a closed one": "  a = <<EOT\nEOT\n  b = <<EOT\n",
    "a heredoc that only mentions its marker": "  a = <<EOT\nup to EOT\n",
    "a heredoc with no marker": "  a = <<\n",
    "an open call after a smiley": "  # :(\n  size = max(1, 2\n",
}


def resource(body):
    return f'resource "aws_sqs_queue" "jobs" {{\n{body}}}\n'


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize("beside", [{}, {"main.tf": FIXABLE}], ids=["alone", "beside a provider"])
@pytest.mark.parametrize("body", OBVIOUS.values(), ids=OBVIOUS)
def test_an_obvious_slip_is_seen_in_any_file(project, body, beside, mode):
    report = project.write({"queue.tf": resource(body), **beside}).run(mode)
    assert ([error.path for error in report.errors], report.changes) == (["queue.tf"], ())


def test_what_only_looks_like_a_slip_is_none(project):
    report = project.write({"queue.tf": resource('  # size =\n  name = "a = = ( ["\n'), "main.tf": FIXABLE}).fix()
    assert len(report.changes) == 1


def test_a_module_that_is_cut_short_is_unreadable_to_its_caller_however_it_is_called(project):
    caller = """
        module "eks" {
          source = "../eks"
        }

        data "aws_eks_cluster" "quay" {
          name       = module.eks.name
          depends_on = [module.eks]
        }

        provider "kubernetes" {
          host = data.aws_eks_cluster.quay.endpoint
        }
    """
    project.write({"live/main.tf": caller, "eks/queue.tf": resource("  tags {\n"), ".git/HEAD": ""})
    assert labels(project.check()) == labels(project.check("live")) == ["data-indirection:none:unreadable-module"]


@pytest.mark.parametrize("broken", ["queue.tf", "terragrunt.hcl"])
def test_a_slip_in_a_child_does_not_hide_its_token(project, broken):
    child = AUTH + 'output "token" {\n  value = data.aws_eks_cluster_auth.quay.token\n}\n'
    caller = 'module "eks" {\n  source = "../eks"\n}\nprovider "kubernetes" {\n  token = module.eks.token\n}\n'
    project.write({"live/main.tf": caller, "eks/main.tf": child, f"eks/{broken}": resource("  size =\n")})
    assert labels(project.check("live")) == ["static-token:none:child-token"]


@pytest.mark.parametrize("before", ["", resource(""), resource("  text = <<EOT\nfree text\nEOT\n")])
@pytest.mark.parametrize("after", [resource(""), resource("  text = <<EOT\nfree text\nEOT\n")])
@pytest.mark.parametrize("line", ["oops\n", 'resource "aws_sqs_queue" "late"\n'])
def test_a_stray_line_is_seen_in_any_file(project, before, line, after):
    [error] = project.write({"queue.tf": before + line + after}).check().errors
    assert error.line == before.count("\n") + 1


def test_nothing_is_written_beside_any_syntax_error(project):
    report = project.write({"queue.tf": resource("  size = 1 2\n"), "main.tf": FIXABLE}).run(Mode.FIX)
    assert [(error.path, error.line) for error in report.errors] == [("queue.tf", 2)]
    assert project.read() == FIXABLE
