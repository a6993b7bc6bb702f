"""Changes a value, also where a local holds it."""

from collections.abc import Iterator

from tfrewrite.lint import Context, Explanation, Finding, Fix, Rule, Trigger, evaluate, resolve


def check(context: Context) -> Iterator[Finding]:
    for volume in context.module.blocks("resource", "aws_ebs_volume"):
        written = volume.value("type")
        if written is None:
            continue
        place, value = volume.place("type"), resolve(written)
        if value.literal == "gp2":
            # The local is changed, unless something else reads it: then only this volume is.
            fix = Fix.safe(value.expression.replace('"gp3"'), if_shared=volume.set("type", '"gp3"'))
            yield Finding(volume, place, "this volume is gp2", "Make it gp3.", fix)
        elif any(possible.text == "gp2" for possible in evaluate(written)):
            yield Finding(volume, place, "this volume may be gp2", "Make it gp3 where the type is chosen.")


RULE = Rule(
    "gp3-volumes",
    "An EBS volume is gp2, and gp3 costs less",
    [Trigger("resource", "aws_ebs_volume")],
    check,
    Explanation(
        cause="gp3 costs less for each GiB, and AWS changes the type in place.",
        before='resource "aws_ebs_volume" "data" {\n  type = "gp2"\n}\n',
        after='resource "aws_ebs_volume" "data" {\n  type = "gp3"\n}\n',
        title="Move EBS volumes to gp3",
        assumes="The fixes assume that no volume needs more than gp3's default 3,000 IOPS and 125 MiB/s.",
    ),
)
