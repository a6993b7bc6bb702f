"""The wording of what to run after an upgrade."""

PLAN_STEPS = ("`terraform init -upgrade`", "`terraform plan -out=tfplan`", "`terraform show -json tfplan > plan.json`")


def numbered(*steps: str) -> str:
    """Lines to put between two sentences. They still read well where a report joins them."""
    return "".join(f"\n  {number}. {step}" for number, step in enumerate(steps, 1)) + "\n"
