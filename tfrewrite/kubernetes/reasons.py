"""Why a change of a provider's credentials is not safe, in any cloud."""

from tfrewrite.lint.reasons import Reason

OR_SAVED_TOKEN = "Or use `--select saved-token`, which fixes a saved plan but not an apply of over 15 minutes."

HOSTED_RUNNER = Reason(
    "hosted-runner",
    "unsafe",
    "Terraform runs on a hosted runner, which may lack the program that exec calls.",
    "Check that the runner's image has that program: on EKS, the AWS CLI. " + OR_SAVED_TOKEN,
)
OTHER_CREDENTIALS = Reason(
    "other-credentials",
    "unsafe",
    "The provider may also use a kubeconfig, a client certificate or a password, and the fix changes which one wins.",
    "Give the provider its host and CA, and remove the other source of credentials.",
)
KUBECONFIG_IN_USE = Reason(
    "kubeconfig-in-use",
    "unsafe",
    "While a value is unknown at plan time, the provider takes it from ~/.kube/config, and the fix stops that.",
    "Take the host and the CA straight from the cluster and sign in with exec, or check that no plan needs the file.",
)
OTHER_COMMAND = Reason(
    "other-command",
    "unsafe",
    "exec may not print the credentials that the provider expects.",
    "Run its command by hand, and check that it prints an ExecCredential with the provider's `api_version`.",
)
LOST_WAIT = Reason(
    "lost-wait",
    "unsafe",
    "The provider would lose a dependency, so a first apply could fail with Unauthorized.",
    "Put each `depends_on` on one data source, and pass its `.name` as `--cluster-name`.",
)
CHILD_TOKEN = Reason(
    "child-token",
    "none",
    "The token comes from a child module that does not output the cluster's name, or has another identity.",
    "Output the cluster's name from the child, and write exec with that name and the child's identity.",
)
CALLER_TOKEN = Reason(
    "caller-token",
    "none",
    "A caller, a Terragrunt unit or another root passes the token in, so a fix changes this module's interface.",
    "Take the cluster's name in place of the token, and write exec with it and with the caller's identity; "
    "or move this provider block to the caller.",
)
NO_EXEC = Reason(
    "no-exec",
    "none",
    "The pinned provider has no working exec.",
    f"Upgrade the provider, and run tfrewrite again. {OR_SAVED_TOKEN}",
)
HELM_2_SYNTAX = Reason(
    "helm-2-syntax",
    "none",
    "The configuration is on helm 3, which refuses this `kubernetes` block and any `exec` block added to it.",
    "Run `tfrewrite fix --extend-select helm-syntax`, and settle what that rule reports first.",
)
UNREADABLE_MODULE = Reason(
    "unreadable-module",
    "none",
    "The cluster seems to come from a module whose outputs cannot be read.",
    "Run `terraform init` and then tfrewrite again, or point host and CA at the module's outputs by hand.",
)
CONDITIONAL_CLUSTER = Reason(
    "conditional-cluster",
    "none",
    "The cluster or its data source is conditional, so one may exist without the other.",
    "Point host and CA at the cluster by hand, under the condition that creates it.",
)
MISSING_OUTPUT = Reason(
    "missing-output",
    "none",
    "The module that creates the cluster has no outputs that hold the cluster's own endpoint and CA.",
    "Add those outputs, and run tfrewrite again.",
)
