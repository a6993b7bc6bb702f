"""What `explain`, SARIF's rule help and the manual say about rules and reasons."""

from collections.abc import Sequence

from tfrewrite.lint.reasons import OF_ANY_RULE, Reason
from tfrewrite.lint.rule import Rule, Rules
from tfrewrite.report.explain.doc_blocks import Code, DocBlock, Heading, Terms


def rules_by_name(rules: Rules) -> list[Rule]:
    return [rules[name] for name in sorted(rules)]


def overview(rules: Rules) -> list[DocBlock]:
    usage = {
        "tfrewrite explain RULE": "The symptom, the cause, before and after.",
        "tfrewrite explain REASON": "Why a fix is not safe, and what to check.",
        "tfrewrite explain 'Error: ...'": "An error's likely causes, and the next step.",
        "tfrewrite explain 'Error: ...' PATH": "The same, with the causes that those files show first.",
        "tfrewrite explain - < apply.log": "The same, for a whole log.",
    }
    summaries = {rule.name: summary_of(rule) for rule in rules_by_name(rules)}
    return [Heading("Rules"), Terms(summaries), Heading("More"), Terms(usage)]


def about_rule(rule: Rule) -> list[DocBlock]:
    explanation = rule.explanation
    parts: dict[str, DocBlock] = {
        "Symptom": explanation.symptom,
        "Cause": explanation.cause,
        "Before": explanation.before and Code(explanation.before, "hcl"),
        "After": explanation.after and Code(explanation.after, "hcl"),
        "When the fix is not safe": explanation.not_safe,
    }
    blocks: list[DocBlock] = [Heading(rule.name), summary_of(rule)]
    blocks += [block for title, part in parts.items() if part for block in (Heading(title, 1), part)]
    for level, lead in (
        ("unsafe", "Fixed only with `--allow REASON` or `--unsafe-fixes`:"),
        ("none", "Fixed only by hand:"),
    ):
        if reasons := {reason.name: reason.why for reason in explanation.reasons if reason.level == level}:
            blocks += lead, Terms(reasons)
    return blocks


def about_reason(reason: Reason, rules: Rules) -> list[DocBlock]:
    accept = f"To accept the risk, pass `--allow {reason.name}`."
    no_flag = "There is no automatic fix, so `--allow` does not apply."
    givers = [f"`{rule.name}`" for rule in rules_by_name(rules) if reason in rule.explanation.reasons]
    given_by = f"Given by {', '.join(givers)}, and by a fix that depends on one that it holds back."
    return [
        Heading(reason.name),
        reason.why,
        f"{reason.advice} {accept if reason.level == 'unsafe' else no_flag}",
        given_by if givers and reason not in OF_ANY_RULE else "Any rule can give it.",
    ]


def no_match(nearest: Sequence[str]) -> list[DocBlock]:
    if nearest:
        return [f"No match. Did you mean {' or '.join(f'`tfrewrite explain {name}`' for name in nearest)}?"]
    return [
        "No match: that is not a rule, a reason, or an error that tfrewrite knows.",
        "`tfrewrite explain` lists the rules (with `--rules FILE`, your own too), "
        "`tfrewrite explain - < FILE` reads a whole log, and `tfrewrite check` looks for every fault in your files.",
    ]


def summary_of(rule: Rule) -> str:
    summary = rule.summary.removesuffix(".") + "."
    return summary if rule.on_by_default else f"{summary} Needs `--extend-select {rule.name}`."
