"""The ways in which a Terragrunt unit names a module, and generates providers for it."""

from .configuration import REPOSITORY_URL, Apply, Configuration, relative_path
from .identity import assume_role
from .module import Module, block, quoted
from .settings import AWS_FILE, choose_inputs

UNIT = "terragrunt.hcl"


def add_unit(config: Configuration, module: Module, directory: str, name: str, generated: str | None = None) -> None:
    """`generated` is Terraform that the unit writes into the module."""
    choices = config.choices
    parent, place = f"units/{name}", f"units/{name}/apps"
    files = Module()  # by path from `parent`
    unit = f"apps/{UNIT}"
    deep = choices.chance(f"{name} merges deeply", 40)
    strategy = 'merge_strategy = "deep"' if deep else None
    files.add(unit, 'include "root"', 'path = find_in_parent_folders("root.hcl")', strategy)
    files.add("root.hcl", "locals", f'stage = "{name}"')
    left_out = _leave_aws_file_open(config, files, module, name)
    if left_out is None:
        _generate_aws(config, files, module, name, deep)
    if generated:
        file = _place_of(config, files, f"{name} providers in")
        files.add(file, *_generate("kubernetes", "kubernetes.tf", generated.replace("${", "$${")))
    extra = None
    inputs = choose_inputs(choices, module, name)
    if inputs and choices.chance(f"{name} inputs in a file", 25):
        files.files["apps/values.tfvars"] = [f"{key} = {value}" for key, value in inputs.items()]
        arguments = ['commands = ["apply", "plan"]', 'arguments = ["-var-file=${get_terragrunt_dir()}/values.tfvars"]']
        extra = block('extra_arguments "values"', *arguments)
    elif inputs:
        file = _place_of(config, files, f"{name} inputs in")
        files.add(file, "inputs =", *(f"{key} = {value}" for key, value in inputs.items()))
    source = f'source = "{_source(config, directory, place, name)}"'
    files.add(_place_of(config, files, f"{name} source in"), "terraform", source, extra, left_out)
    config.place(files, parent)
    config.applies.append(Apply(place, terragrunt=True))


def _place_of(config: Configuration, files: Module, decision: str) -> str:
    place = config.choices.pick(decision, unit=3, root=2, second_include=1)
    if place == "second_include":
        return _second_include(files)
    return "root.hcl" if place == "root" else f"apps/{UNIT}"


def _second_include(files: Module) -> str:
    if "stage.hcl" not in files.files:
        files.files["stage.hcl"] = []
        files.add(f"apps/{UNIT}", 'include "stage"', 'path = find_in_parent_folders("stage.hcl")')
    return "stage.hcl"


def _source(config: Configuration, directory: str, place: str, name: str) -> str:
    # A module that calls others needs the whole repository copied, which // asks for.
    folder = "" if directory == "." else f"//{directory}"
    return {
        "path": relative_path(".", place) + folder,
        "repository_root": "${get_repo_root()}" + folder,
        "git": f"{REPOSITORY_URL}{folder}?ref=main",
        "environment": f'${{get_env("MODULES", get_repo_root())}}{folder}',
    }[config.choices.pick(f"{name} unit source", path=4, repository_root=3, git=2, environment=1)]


def _leave_aws_file_open(config: Configuration, files: Module, module: Module, name: str) -> str | None:
    """Perhaps let a setting decide whether the module's aws.tf is used. Return what the `terraform` block needs."""
    is_alone = not (module.inputs or module.aws_alias or any("override" in file for file in module.files))
    if AWS_FILE not in module.files or not is_alone:
        return None
    how = config.choices.pick(f"{name} treats aws.tf", plainly=2, skip_from_a_local=1, excluded=1, removed=1)
    if how == "plainly":
        return None
    config.risks.append("a unit that may drop aws.tf")
    if how == "excluded":
        return f'exclude_from_copy = ["{AWS_FILE}", "**/{AWS_FILE}"]'
    header, path, _, contents = _generate("aws", AWS_FILE, _provider("ambient", None))
    if how == "removed":
        lines = ['if_exists = "overwrite"', "disable = true", 'if_disabled = "remove"']
    else:
        lines = [f"if_exists = {files.add_local(f'apps/{UNIT}', 'mode', quoted('skip'))}"]
    files.add(f"apps/{UNIT}", header, path, *lines, contents)
    return ""


def _generate_aws(config: Configuration, files: Module, module: Module, name: str, deep: bool) -> None:
    choices = config.choices
    # Beside the module's own provider, a second block would be an error: it must override it, or replace its file.
    overrides = module.configures_aws and AWS_FILE in module.files
    if not choices.chance(f"{name} generates aws", 25 if overrides else 85):
        return
    path = "unit_override.tf" if overrides else "provider.tf"
    has_override_file = any("override" in file for file in module.files)
    if overrides and not module.inputs and not has_override_file and choices.chance(f"{name} overwrites aws.tf", 40):
        path = AWS_FILE
    alias = module.aws_alias if overrides else None
    identity = choices.pick(f"{name} template identity", ambient=4, profile=1, role=1, interpolated=1)
    if identity != "ambient" or overrides:
        config.risks.append("a template's identity")
    provider = _provider(identity, alias)
    # Only a deep merge lets a generate block replace one of the same name.
    form = choices.pick(f"{name} template", heredoc=5, replaced=5 if deep else 0, not_merged=1, file=1, read_config=1)
    if form == "replaced":
        files.add("root.hcl", *_generate("aws", path, _provider("ambient" if identity != "ambient" else "role", alias)))
        files.add(
            _second_include(files) if choices.chance(f"{name} replaced by an include", 50) else f"apps/{UNIT}",
            *_generate("aws", path, provider),
        )
    elif form == "read_config":
        files.add("common.hcl", *_generate("aws", path, provider))
        files.files[f"apps/{UNIT}"].append(
            'generate = read_terragrunt_config(find_in_parent_folders("common.hcl")).generate'
        )
    elif form == "file" and identity != "interpolated":
        files.files["aws.tftpl"] = [provider]
        contents = 'contents = file("${get_parent_terragrunt_dir("root")}/aws.tftpl")'
        files.add("root.hcl", 'generate "aws"', f'path = "{path}"', 'if_exists = "overwrite"', contents)
    else:
        files.add(_place_of(config, files, f"{name} template in"), *_generate("aws", path, provider))
    if form == "not_merged":
        files.add("shared.hcl", *_generate("aws", path, _provider("ambient", alias)))
        lines = ['path = find_in_parent_folders("shared.hcl")', "expose = true", 'merge_strategy = "no_merge"']
        files.add(f"apps/{UNIT}", 'include "shared"', *lines)


def _provider(identity: str, alias: str | None) -> str:
    line = {
        "profile": 'profile = "other"',
        "role": assume_role("unit"),
        "interpolated": 'profile = "${get_env("DEPLOY_PROFILE", "deploy")}"',
    }.get(identity)
    return block('provider "aws"', alias and f"alias = {quoted(alias)}", 'region = "eu-west-1"', line)


def _generate(label: str, path: str, contents: str) -> tuple[str, ...]:
    heredoc = f"contents = <<-EOT\n{contents.rstrip()}\nEOT"
    return f'generate "{label}"', f'path = "{path}"', 'if_exists = "overwrite"', heredoc
