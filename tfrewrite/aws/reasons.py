"""Why a fix that rests on an AWS identity or an EKS cluster is not safe."""

from tfrewrite.kubernetes.reasons import OR_SAVED_TOKEN
from tfrewrite.lint.reasons import Reason

SESSION_NAME = Reason(
    "session-name",
    "unsafe",
    "`aws eks get-token` always names its session EKSGetTokenAuth.",
    "Check that neither the role's trust policy nor a Kubernetes user name depends on the session name. "
    + OR_SAVED_TOKEN,
)
OLD_AWS_PROVIDER = Reason(
    "old-aws-provider",
    "unsafe",
    "Below 4.0 the aws provider prefers keys in the environment and tolerates a missing profile; --profile does not.",
    "Check that the profile exists, and is the identity in use, wherever Terraform runs.",
)
PROVIDER_KEYS = Reason(
    "provider-keys",
    "unsafe",
    "The aws provider's keys would reach exec through `env`, where an inherited AWS_SESSION_TOKEN can mix in.",
    "Check that the keys may be handed to a child process, and that they outlive an apply.",
)
CREDENTIALS_FILE = Reason(
    "credentials-file",
    "unsafe",
    "The aws provider's credentials or config file would reach exec through `env`.",
    "Check that the AWS CLI finds the same identity in that file.",
)
UNREAD_TERRAGRUNT = Reason(
    "unread-terragrunt",
    "unsafe",
    "Terragrunt may supply the aws provider, and its settings were not read.",
    "Check that it sets no profile, role or keys; if it does, add --profile or --role-arn to exec by hand.",
)
UNSEEN_PROVIDER = Reason(
    "unseen-provider",
    "unsafe",
    "The token is signed by an aws configuration that could not be found or read.",
    "Check that it sets no profile, role or keys; if it does, add --profile or --role-arn to exec by hand.",
)
EXTERNAL_ID = Reason(
    "external-id",
    "none",
    "`aws eks get-token` cannot send an external id.",
    "Pass exec a --profile that has the role and the external id, or run `aws-iam-authenticator token --cluster-id "
    "NAME --role ARN --external-id ID`. " + OR_SAVED_TOKEN,
)
PUBLISHED_MODULE = Reason(
    "published-module",
    "unsafe",
    "The module is meant to be called from other repositories, whose aws provider may set a profile or a role.",
    "Check that no caller does; or take the profile and the role as variables, and pass them to exec.",
)
OTHER_PARTITION = Reason(
    "other-partition",
    "unsafe",
    "The region is in a separate partition, such as GovCloud or China, and this module cannot refer to it.",
    "Set AWS_REGION wherever Terraform runs, or add --region to exec. Otherwise the AWS CLI signs for the commercial "
    "partition.",
)
SESSION_SETTINGS = Reason(
    "session-settings",
    "none",
    "`aws eks get-token` cannot send session tags, a session policy or a source identity.",
    "Assume the role before Terraform starts, or make exec call a script that assumes it and then runs get-token. "
    + OR_SAVED_TOKEN,
)
ROLE_CHAIN = Reason(
    "role-chain",
    "none",
    "`aws eks get-token` assumes exactly one role, and the aws provider's roles are chained or dynamic.",
    'For one optional role, write exec with `concat([...], var.role == null ? [] : ["--role-arn", var.role])`. '
    "For a chain, describe it as profiles with source_profile and pass the last with --profile. " + OR_SAVED_TOKEN,
)
WEB_IDENTITY = Reason(
    "web-identity",
    "none",
    "`aws eks get-token` has no flags for a web identity.",
    "Write exec with AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE in its `env`, or set them where Terraform runs. "
    + OR_SAVED_TOKEN,
)
LITERAL_KEYS = Reason(
    "literal-keys",
    "none",
    "The aws provider's keys are written in the file, and secrets are never copied.",
    "Move the keys to the environment, where exec inherits them, and run tfrewrite again. " + OR_SAVED_TOKEN,
)
KEYS_AND_PROFILE = Reason(
    "keys-and-profile",
    "none",
    "The aws provider has both keys and a profile; it prefers the keys, and the AWS CLI the profile.",
    "Keep only one of them, and run tfrewrite again. " + OR_SAVED_TOKEN,
)
CREDENTIAL_SETTING = Reason(
    "credential-setting",
    "none",
    "The aws provider has a credential, network or STS setting that exec would not inherit.",
    "Write exec by hand, and put the AWS CLI's matching variable, such as AWS_ENDPOINT_URL_STS, in its `env`. "
    + OR_SAVED_TOKEN,
)
CALLER_IDENTITY = Reason(
    "caller-identity",
    "none",
    "The AWS identity is set by a caller or a template, out of this module's scope.",
    "Pass the profile or role in as a variable, and write exec with --profile or --role-arn; "
    "or move this provider block to where the aws provider is. " + OR_SAVED_TOKEN,
)
NOT_A_NAME = Reason(
    "not-a-name",
    "none",
    "At this version of the module, that output is not the cluster's name.",
    "Use `cluster_name` from version 19, as the rule cluster-id does, and `cluster_id` before 18.31.",
)
DEPENDENCY_CYCLE = Reason(
    "dependency-cycle",
    "none",
    "The module's outputs wait for a Kubernetes resource, so a direct reference would make a cycle.",
    "Add outputs for the endpoint and the CA that depend on the cluster alone, and run tfrewrite again.",
)
OTHER_CLUSTER = Reason(
    "other-cluster",
    "unsafe",
    "The existing exec has never run, and may name another cluster than the token does.",
    "Make its --cluster-name the same expression as the token's name.",
)
OTHER_IDENTITY = Reason(
    "other-identity",
    "unsafe",
    "The existing exec may sign in as someone other than the aws provider does.",
    "Check that the cluster admits that identity, or give exec the provider's profile and role.",
)

OF_THE_IDENTITY = (
    *(SESSION_NAME, OLD_AWS_PROVIDER, PROVIDER_KEYS, CREDENTIALS_FILE, UNREAD_TERRAGRUNT, UNSEEN_PROVIDER),
    *(EXTERNAL_ID, SESSION_SETTINGS, ROLE_CHAIN, WEB_IDENTITY, LITERAL_KEYS, KEYS_AND_PROFILE),
    *(CREDENTIAL_SETTING, CALLER_IDENTITY, PUBLISHED_MODULE, OTHER_PARTITION),
)
"""What any rule that carries the aws provider's identity can meet."""
