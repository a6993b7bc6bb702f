"""What `explain` says about an error."""

import re
import shlex

from tfrewrite.report.explain.diagnosis import Diagnosis, RuleMatch
from tfrewrite.report.explain.doc_blocks import Code, DocBlock, Heading, NumberedList, Terms
from tfrewrite.report.explain.ranking import Files, RankedCause, ranked_causes

_PROGRAM = re.compile(r'exec: (?:executable |exec: "|fork/exec )([\w./-]{1,100})')


def about_diagnosis(diagnosis: Diagnosis, files: Files | None = None) -> list[DocBlock]:
    blocks, rules, warnings = list[DocBlock](), list[str](), list[str]()
    for error, message in diagnosis.errors.items():
        ranked = ranked_causes(error, message, files)
        program = match[1] if (match := _PROGRAM.search(message)) else "PROGRAM"
        lead = "The likely cause:" if len(ranked) == 1 else "The likely causes, in order:"
        blocks += Heading(error.title), lead, NumberedList([(it.cause.what, _details(it, program)) for it in ranked])
        if own := [name for it in ranked if not it.is_absent for name in it.cause.rules]:
            rules += own
            warnings += filter(None, [error.before_commands])
    for rule_match in diagnosis.rule_matches:
        blocks += _about_match(rule_match)
        rules.append(rule_match.rule.name)
    if not rules:
        return [*blocks, f"tfrewrite {'finds nothing to rewrite' if files else 'has no rule'} for this."]
    origins = dict.fromkeys(it.rule.origin for it in diagnosis.rule_matches if it.rule.origin)
    loading = [word for origin in origins for word in ("--rules", origin)]
    return [*blocks, Heading("Commands"), *warnings, *_commands(list(dict.fromkeys(rules)), loading, files)]


def _details(ranked: RankedCause, program: str) -> dict[str, str]:
    cause, details = ranked.cause, {}
    if ranked.place or ranked.is_absent:
        details["Your files"] = ranked.place or "tfrewrite does not find this there."
    details |= {"How to tell": cause.sign.replace("{program}", program), "Next step": cause.step}
    if cause.rules:
        details["Rules"] = " with ".join(f"`{name}`" for name in cause.rules)
    return details


def _about_match(match: RuleMatch) -> list[DocBlock]:
    rule = match.rule
    details = {"Matched": f"`{match.phrase}`", "Fault": rule.summary, "Symptom": rule.explanation.symptom}
    return [Heading(rule.name), Terms({term: text for term, text in details.items() if text})]


def _commands(rules: list[str], loading: list[str], files: Files | None) -> list[DocBlock]:
    about_rule = shlex.join(["tfrewrite", "explain", *loading, rules[0]])
    arguments = shlex.join([*loading, "--select", ",".join(rules), *(files.paths if files else ())])
    where = "" if files else " Run them in your Terraform directory."
    ranking = "" if files else " To rank the causes by your files, give `explain` their path after the message."
    return [
        f"These show the fault, print the patch, and apply it.{where}",
        Code("\n".join(f"tfrewrite {command} {arguments}" for command in ("check", "diff", "fix")), "sh"),
        f"A finding that `fix` leaves says why, and what to do. For more, run `{about_rule}`.{ranking}",
    ]
