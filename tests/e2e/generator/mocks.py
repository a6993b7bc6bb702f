"""A test of a root, whose overrides give only what the configuration reads."""

from dataclasses import replace

from ..lab.cluster import URL
from .cluster import CHILD, DATA, FILE, NAME
from .configuration import Configuration
from .module import Module, block


def add_test(config: Configuration, module: Module, directory: str) -> None:
    first, code = config.applies[0], "".join(module.files.get(FILE, []))
    has_both = 'module "eks"' in code and 'data "aws_eks_cluster" "this"' in code
    is_a_root = first.directory == directory and not first.terragrunt
    if not (has_both and is_a_root) or module.has_create or not config.choices.chance("a test overrides the child", 60):
        return
    config.risks.append("a test's overrides")
    outputs = [f"{name} = {NAME}" for name in ("cluster_id", "cluster_name", "ready_name", "token")]
    declared = "".join(
        module.files["eks/outputs.tf"] if "eks/outputs.tf" in module.files else module.files["eks/main.tf"]
    )
    outputs = [line for line in outputs if f'output "{line.split()[0]}"' in declared]
    values = f'endpoint = "{URL}"', 'certificate_authority = [{ data = "" }]'
    blocks = [
        block("override_module", f"target = {CHILD}", block("outputs =", *outputs)),
        block("override_data", f"target = {DATA}", block("values =", *values)),
        block('run "smoke"', "command = plan"),
    ]
    config.add_file(f"{directory}/tests/smoke.tftest.hcl", "\n\n".join(blocks) + "\n")
    config.applies.append(replace(first, then="test"))
