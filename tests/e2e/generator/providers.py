"""The module that tfrewrite is to fix: its kubernetes, helm and kubectl providers, and a resource for each."""

from dataclasses import replace

from .cluster import NAME, ClusterWriter, Connection, config_map
from .configuration import Configuration
from .identity import add_own_provider, assume_role, role_arn
from .module import Module, block

FILE = "providers.tf"
_API_VERSION = 'api_version = "client.authentication.k8s.io/v1beta1"'


def kubernetes_module(config: Configuration) -> Module:
    choices = config.choices
    module = Module()
    add_own_provider(config, module)
    login = choices.pick("login", token=16, token_and_exec=2, exec=2)
    config.has_static_token = login != "exec"
    connection = ClusterWriter(config, module, config.has_static_token).write()
    connection = _through_locals(config, module, connection)
    exec_lines = _exec_lines(config, connection) if login != "token" else []
    if login == "token_and_exec" and not config.needs_grant and choices.chance("exec has never worked", 60):
        connection, exec_lines = _with_blank_profile(config, module, connection)

    module.add(FILE, 'provider "kubernetes"', *_arguments(connection), _exec_block(exec_lines))
    module.add("main.tf", *config_map("kubernetes", connection.condition.argument))
    second = choices.pick("second provider", none=12, alias=2, helm=1, kubectl=1)
    if second != "none":
        connection = _with_another_token(config, module, connection)
        {"alias": _add_alias, "helm": _add_helm, "kubectl": _add_kubectl}[second](module, connection, exec_lines)
    is_plain = second != "kubectl" and not (config.needs_grant or module.has_create)
    if is_plain and choices.chance("a kubeconfig fills in", 20):
        _add_kubectl_with_kubeconfig(config, module, connection)
    aliases = f", configuration_aliases = [aws.{module.aws_alias}]" if module.needs_provider_passed else ""
    requirements = block(
        "required_providers",
        f'aws = {{ source = "hashicorp/aws"{aliases} }}',
        'kubectl = { source = "alekc/kubectl" }' if second == "kubectl" or config.needs_kubeconfig else None,
    )
    module.add("versions.tf", "terraform", requirements)
    return module


def _through_locals(config: Configuration, module: Module, connection: Connection) -> Connection:
    form = config.choices.pick("connection in", provider=6, locals=2, one_object=1)
    values = {name: value for name in ("host", "ca", "token") if (value := getattr(connection, name))}
    if form == "locals":
        return replace(connection, **{name: module.add_local(FILE, name, value) for name, value in values.items()})
    if form == "one_object":
        module.add(FILE, "locals", block("cluster =", *(f"{name} = {value}" for name, value in values.items())))
        return replace(connection, **{name: f"local.cluster.{name}" for name in values})
    return connection


def _with_another_token(config: Configuration, module: Module, connection: Connection) -> Connection:
    """Perhaps a token from another aws configuration, so that two providers log in as different users."""
    if config.needs_grant or not connection.token or not config.choices.chance("second token", 40):
        return connection
    module.add(FILE, 'provider "aws"', 'alias = "second"', assume_role("second"))
    module.add(FILE, 'data "aws_eks_cluster_auth" "second"', "provider = aws.second", f"name = {NAME}")
    return replace(connection, token="data.aws_eks_cluster_auth.second.token")


def _with_blank_profile(config: Configuration, module: Module, connection: Connection) -> tuple[Connection, list[str]]:
    """The aws provider ignores an empty profile, and the AWS CLI refuses it in its environment."""
    config.risks.append("an exec that cannot work")
    module.add(FILE, 'variable "blank"', 'default = ""')
    module.add(FILE, 'provider "aws"', 'alias = "blank"', "profile = var.blank")
    module.add(FILE, 'data "aws_eks_cluster_auth" "blank"', "provider = aws.blank", f"name = {NAME}")
    args = f'args = ["eks", "get-token", "--cluster-name", {NAME}]'
    lines = [_API_VERSION, 'command = "aws"', args, "env = { AWS_PROFILE = var.blank }"]
    return replace(connection, token="data.aws_eks_cluster_auth.blank.token"), lines


def _exec_lines(config: Configuration, connection: Connection) -> list[str]:
    identity = config.choices.pick("exec identity", ambient=4, profile=1, role=1, env=1)
    if identity != "ambient":
        config.risks.append("exec has an identity of its own")
    flags = {"profile": ', "--profile", "other"', "role": f', "--role-arn", "{role_arn("exec")}"'}.get(identity, "")
    name = (
        f'coalesce({connection.name}, "none")'
        if "null" in connection.name or "one(" in connection.name
        else connection.name
    )
    lines = [_API_VERSION, 'command = "aws"', f'args = ["eks", "get-token", "--cluster-name", {name}{flags}]']
    return [*lines, 'env = { AWS_PROFILE = "other" }'] if identity == "env" else lines


def _exec_block(lines: list[str], header: str = "exec") -> str | None:
    return block(header, *lines) if lines else None


def _arguments(connection: Connection) -> list[str | None]:
    token = connection.token and f"token = {connection.token}"
    return [f"host = {connection.host}", f"cluster_ca_certificate = {connection.ca}", token]


def _add_alias(module: Module, connection: Connection, exec_lines: list[str]) -> None:
    module.add(FILE, 'provider "kubernetes"', 'alias = "apps"', *_arguments(connection), _exec_block(exec_lines))
    child = Module()
    child.add("main.tf", *config_map("alias"))
    module.add_child("workload", child)
    providers = "providers = { kubernetes = kubernetes.apps }"
    module.add("main.tf", 'module "workload"', 'source = "./workload"', providers, connection.condition.argument)


def _add_helm(module: Module, connection: Connection, exec_lines: list[str]) -> None:
    module.add(
        FILE, 'provider "helm"', block("kubernetes =", *_arguments(connection), _exec_block(exec_lines, "exec ="))
    )
    release = [
        'name = "helm-${substr(uuid(), 0, 8)}"',
        'chart = pathexpand("~/chart")',
        "wait = false",
        "disable_openapi_validation = true",
    ]
    module.add("main.tf", 'resource "helm_release" "this"', *release, connection.condition.argument)


def _add_kubectl(module: Module, connection: Connection, exec_lines: list[str]) -> None:
    module.add(FILE, 'provider "kubectl"', *_arguments(connection), "load_config_file = false", _exec_block(exec_lines))
    module.add("main.tf", *_manifest("uuid()"), connection.condition.argument)


def _add_kubectl_with_kubeconfig(config: Configuration, module: Module, connection: Connection) -> None:
    """Every plan reads the token or the host late. kubectl then takes it from ~/.kube/config."""
    config.needs_kubeconfig = True
    config.risks.append("a kubeconfig that fills in")
    late = config.choices.pick("read late", token=2, host=1)
    wait = "depends_on = [terraform_data.nodes]"
    module.add(
        FILE, 'resource "terraform_data" "nodes"', "triggers_replace = timestamp()", f"input = {connection.host}"
    )
    # A session name holds static-token back, so that the token stays.
    session = 'session_name = "terraform"' if config.choices.chance("the token stays", 60) else None
    module.add(
        FILE, 'provider "aws"', 'alias = "late"', block("assume_role", f'role_arn = "{role_arn("late")}"', session)
    )
    lookup = "provider = aws.late", f"name = {NAME}"
    module.add(FILE, 'data "aws_eks_cluster_auth" "late"', *lookup, wait if late == "token" else None)
    connection = replace(connection, token="data.aws_eks_cluster_auth.late.token")
    if late == "host":
        module.add(FILE, 'data "aws_eks_cluster" "late"', *lookup, wait)
        connection = replace(connection, host="data.aws_eks_cluster.late.endpoint")
    module.add(FILE, 'provider "kubectl"', *_arguments(connection))
    module.add("main.tf", 'resource "terraform_data" "name"')
    module.add("main.tf", *_manifest("terraform_data.name.id"))


def _manifest(unique: str) -> tuple[str, str]:
    metadata = f'{{ name = "kubectl-${{substr({unique}, 0, 8)}}", namespace = "default" }}'
    body = f'yaml_body = yamlencode({{ apiVersion = "v1", kind = "ConfigMap", metadata = {metadata} }})'
    return 'resource "kubectl_manifest" "this"', body
