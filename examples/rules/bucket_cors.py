"""Moves nested blocks to a resource of their own, with their comments."""

from collections.abc import Iterator

from tfrewrite.lint import Address, Context, Entry, Finding, Fix, Rule, Section, Trigger, needs_provider

NEW_TYPE = "aws_s3_bucket_cors_configuration"


def check(context: Context) -> Iterator[Finding]:
    for bucket in context.module.blocks("resource", "aws_s3_bucket"):
        if bucket.blocks("cors_rule"):
            remedy = f"Move it to an `{NEW_TYPE}`."
            yield Finding(bucket, bucket.place("cors_rule"), "`cors_rule` is deprecated", remedy, move(bucket))


def move(bucket: Section) -> Fix:
    name = bucket.labels[1]
    is_repeated = bucket.value("count") or bucket.value("for_each")
    is_dynamic = any(block.labels for block in bucket.blocks("cors_rule"))
    is_taken = bucket.module.is_declared(Address.of("resource", NEW_TYPE, name))
    if is_repeated or is_dynamic or is_taken or bucket.blocks("lifecycle"):
        return Fix.by_hand()
    copied = [Entry(key, value.text) for key in ("provider", "region") if (value := bucket.value(key))]
    removal, blocks = bucket.cut("cors_rule")
    contents = [*copied, Entry("bucket", f"aws_s3_bucket.{name}.id")]
    addition = bucket.append_block(f'resource "{NEW_TYPE}" "{name}"', [*contents, *blocks])
    # Before 4.9, the bucket would delete the rules that it no longer lists.
    return Fix(removal + addition, needs_provider(bucket.module, "hashicorp/aws", "4.9.0"))


RULE = Rule("bucket-cors", "A bucket has its CORS rules inline", [Trigger("resource", "aws_s3_bucket")], check)
