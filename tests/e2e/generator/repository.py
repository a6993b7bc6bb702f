"""Puts one module and its uses together."""

from dataclasses import replace

from . import providers
from .choices import Choices
from .configuration import Configuration
from .copies import ROOT, add_copied_root, can_be_copied
from .mocks import add_test
from .module import Module
from .terragrunt import add_unit
from .uses import add_use, publish


def generate(choices: Choices) -> Configuration:
    config = Configuration(choices, choices.pick("program", terraform=3, tofu=2))
    module = providers.kubernetes_module(config)
    directory = {"apps": "apps", "modules": "modules/apps", "top": "."}[
        choices.pick("folder", apps=5, modules=4, top=1)
    ]
    if can_be_copied(config, module) and choices.chance("a file is copied", 12):
        directory = ROOT
        add_copied_root(config, module)
    else:
        _add_uses(config, module, directory)
    config.place(module, directory)
    # The mocked STS knows one partition, so a cluster in another cannot be refreshed.
    if config.needs_kubeconfig and "govcloud" not in choices.made.values():
        config.applies = [replace(how, then="plan") for how in config.applies]
    add_test(config, module, directory)
    first = config.applies[0]
    if module.has_create:
        config.applies.append(replace(first, turned_off=True))
    if module.ignored:
        config.add_file(".gitignore", "*override.tf\n")
        config.applies.append(replace(first, fresh_clone=True))
    return config


def _add_uses(config: Configuration, module: Module, directory: str) -> None:
    standalone = not module.needs_provider_passed
    layout = config.choices.pick("uses", one=11, two=6, published=1, generated_providers=2 if standalone else 0)
    if layout == "published":
        publish(config, module, directory)
    elif layout == "generated_providers":
        generated = module.text_of(providers.FILE)
        del module.files[providers.FILE]
        add_unit(config, module, directory, "dev", generated)
    else:
        first = add_use(config, module, directory, "dev", may_be_root=True)
        if layout == "two":
            add_use(config, module, directory, "prod", may_be_root=first != "root")
