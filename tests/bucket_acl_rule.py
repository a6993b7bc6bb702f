"""A rule that has nothing to do with Kubernetes. docs/architecture.md shows it as a first rule."""

from tfrewrite.lint.finding import Finding
from tfrewrite.lint.fix import Fix
from tfrewrite.lint.reasons import Reason
from tfrewrite.lint.rule import Explanation, Rule, Trigger
from tfrewrite.terraform.values.following import resolve

PUBLIC_SITE = Reason("public-site", "unsafe", "The bucket serves a website.", "Check who must reach it.")


def check(context):
    for bucket in context.module.blocks("resource", "aws_s3_bucket"):
        acl = bucket.value("acl")
        if acl is None or resolve(acl).literal != "public-read":
            continue
        edits = resolve(acl).expression.replace('"private"')
        fix = Fix.unsafe(edits, PUBLIC_SITE.at()) if bucket.blocks("website") else Fix.safe(edits)
        yield Finding(bucket, bucket.place("acl"), "anyone can read this bucket", "Make it private.", fix)


RULE = Rule(
    "public-bucket",
    "An S3 bucket can be read by anyone",
    (Trigger("resource", "aws_s3_bucket"),),
    check,
    Explanation(
        symptom="An apply fails with `InvalidBucketAclWithBlockPublicAccessError`.",
        cause="The canned ACL public-read lets anyone list the bucket.",
        before='resource "aws_s3_bucket" "logs" {\n  acl = "public-read"\n}\n',
        after='resource "aws_s3_bucket" "logs" {\n  acl = "private"\n}\n',
        not_safe="When the bucket serves a website.",
        reasons=(PUBLIC_SITE,),
        errors=("InvalidBucketAclWithBlockPublicAccessError",),
    ),
)
