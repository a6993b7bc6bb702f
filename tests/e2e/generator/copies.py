"""The ways in which another program copies a part of the configuration into its root."""

from dataclasses import replace

from . import cluster, providers
from .configuration import Apply, Configuration
from .module import Module, block
from .settings import AWS_FILE, choose_inputs
from .uses import use_as_root

ROOT = "app/stacks/apps"  # where Terraspace keeps one


def add_copied_root(config: Configuration, module: Module) -> None:
    """Takes the files that are copied out of the module, which is to be placed at ROOT."""
    config.risks.append("a copied file")
    # Apart from its child, a file does not show where its token comes from.
    can_move_token = "token from" not in config.choices.made
    part = config.choices.pick("copied", aws=int(AWS_FILE in module.files), providers=int(can_move_token))
    names = [AWS_FILE] if part == "aws" else [providers.FILE]
    if part == "providers" and config.choices.chance("the data sources are copied too", 60):
        names.append(cluster.FILE)
    program = config.choices.pick("copied by", makefile=1, script=1, terraspace=1, terragrunt=2)
    folder = "config/terraform" if program == "terraspace" else "shared"
    paths = [f"{folder}/{name}" for name in names]
    for name, path in zip(names, paths, strict=True):
        config.add_file(path, module.text_of(name))
        del module.files[name]
    if program == "terragrunt":
        _add_unit(config, module, paths)
        return
    if program == "makefile":
        config.add_file("Makefile", f"apply:\n\tcp {' '.join(paths)} {ROOT}/\n")
    elif program == "script":
        config.add_file("bin/prepare.sh", f'cp "$TOP"/{folder}/*.tf "$1"\n')
    use_as_root(config, module, ROOT, "dev")
    config.applies.append(replace(config.applies.pop(), copies=tuple((path, ROOT) for path in paths)))


def can_be_copied(config: Configuration, module: Module) -> bool:
    has_a_part = AWS_FILE in module.files or "token from" not in config.choices.made
    return has_a_part and not module.needs_provider_passed


def _add_unit(config: Configuration, module: Module, paths: list[str]) -> None:
    inputs = choose_inputs(config.choices, module, "dev")
    blocks = [
        block("terraform", f'source = "../{ROOT}"'),
        block("inputs =", *(f"{k} = {v}" for k, v in inputs.items())),
    ]
    for path in paths:
        name = path.rpartition("/")[2]
        lines = f'path = "{name}"', 'if_exists = "overwrite"', f'contents = file("../{path}")'
        blocks.append(block(f'generate "{name.removesuffix(".tf")}"', *lines))
    config.add_file("live/terragrunt.hcl", "\n\n".join(blocks) + "\n")
    config.applies.append(Apply("live", terragrunt=True))
