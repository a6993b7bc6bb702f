"""What the words of a script show. Shell, Make, Groovy and Dockerfiles are searched, and never interpreted."""

import re
from functools import cached_property

UNKNOWN = "…"
"""Stands for the part of an image's name that the files do not give."""

TOOL = r"(?:terraform(?!-docs|-provider)|tofu|terragrunt)"

_NAMES_A_TOOL = re.compile(rf"{TOOL}|\b(?:terramate|terraspace|atmos|cdktf)\b", re.IGNORECASE)
_NAMES_A_PLAN = re.compile(r"(?<![a-z])(?<!kubectl )(?:plan|apply|destroy|refresh|deploy)(?![a-z])", re.IGNORECASE)
# These commands configure providers, and so run exec. A variable may be any of them.
_PLANS = re.compile(
    rf"""{TOOL}(?:[-_:]?v?[\d.]+|:\w+|\.exe)?[)}}"']*(?:[ \t]++-(?:\$\{{\{{[^}}\n]*\}}\}}|\S)*+){{0,20}}+[ \t]++["']?
         (?:(?:plan|apply|destroy|import|refresh|test)\b|\$|<<)
      | gruntwork-io/terratest
      | ^(?:run:\ |command:\ |script:\ )?(?:\$\{{\{{|\$\[\[|<<)\ *(?:inputs|matrix|parameters)\.""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(?:#|//).*")
_WORD = re.compile(r"[\w./-]+")
_VARIABLE_NAME = re.compile(r"(?<![\w$.])(?<!\$[{(])(?<!unset )[A-Z][A-Z0-9_]+\b")
_EXPRESSION = re.compile(r"\$\{\{.{0,300}?\}\}|\$\[\[.{0,300}?\]\]|<<.{0,300}?>>|\$[{(].{0,300}?[})]|\$\w+")
# `if !` mostly asks whether a program is missing, and then installs it.
_MAY_NOT_RUN = re.compile(r"\b(?:if (?!!)|case )(?s:.{0,5000})\b(?:fi|esac)\b|\] *&&.*|[ \t]#.*")

_FOLDER_SETTING = re.compile(
    r"""(?:\b(?:cd|pushd)[ \t]+ | [ \t](?:-C|--[a-z-]*dir[a-z]*)[ \t]+ | \bdir[ \t]*\(
         | (?<![a-z])(?:(?:ch|work)?dir(?:ectory)?|root|folder|cwd|(?<![\w-])path)["']?[ \t]*[:?]?[:=][ \t]*
        )["']*([^\s"';&|),]*)""",
    re.IGNORECASE | re.VERBOSE,
)
_CHECKOUT = re.compile(r"\$\{?(?:CI_PROJECT_DIR|GITHUB_WORKSPACE|BITBUCKET_CLONE_DIR)\}?|~/project")
_CHOOSES_FOLDERS = re.compile(
    r"-all\b|\b(?:stack|find|xargs|terramate|terraspace|atmos|terratest|podman|docker[ -](?:run|compose))\b"
)

_NAMES_A_CONTAINER = re.compile(r"docker|podman|image|container", re.IGNORECASE)
_IMAGE = re.compile(rf"(?<![\w./:@{UNKNOWN}-])(?:docker://)?([\w.{UNKNOWN}-]+(?:[/:][\w.{UNKNOWN}-]+)+)")
_IMAGE_FOR_TERRAFORM = re.compile(rf"(?=.*{TOOL})(?!github\.com/|\.).*/[\w.-]+(?::.*)?")
_RUNS_A_CONTAINER = re.compile(r"\b(?:docker|podman) run\b.*")
_IMAGE_FROM_A_VARIABLE = re.compile(rf"""\s["']?\$[({{]?(\w+)[)}}]?["']?\s+(?:{TOOL}|plan|apply|destroy)\b""")


def with_unknowns(text: str) -> str:
    return _EXPRESSION.sub(UNKNOWN, text)


class Script:
    def __init__(self, name: str, text: str) -> None:
        self.name = name
        self.text = _COMMENT_LINE.sub("", text.replace("\r\n", "\n")).replace("\\\n", " ")

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self.text))

    @cached_property
    def names_a_tool(self) -> bool:
        return bool(_NAMES_A_TOOL.search(self.text))

    @cached_property
    def names_a_plan(self) -> bool:
        return bool(_NAMES_A_PLAN.search(self.text) or _PLANS.search(self.text))

    @cached_property
    def plans(self) -> bool:
        """Whether it has a command that plans or applies, or one that is given to the job as an input."""
        return bool(_PLANS.search(self.text))

    @cached_property
    def variables(self) -> frozenset[str]:
        """The environment variables that it names, and does not only read."""
        return frozenset(_VARIABLE_NAME.findall(self.text))

    @cached_property
    def setup(self) -> str:
        """The lines that always run, before the first plan."""
        return _MAY_NOT_RUN.sub("", _PLANS.split(self.text, maxsplit=1)[0])

    @cached_property
    def folders(self) -> frozenset[str]:
        """Those that it changes to, or gives to a setting. Each is cut before a variable, and so may be empty."""
        values = _FOLDER_SETTING.findall(_CHECKOUT.sub(".", self.text))
        return frozenset("" if ".." in value else re.sub(r"[^/]*[$*?<{`%].*", "", value) for value in values)

    @cached_property
    def chooses_folders(self) -> bool:
        """Whether it runs a program that goes into folders which the script need not name."""
        return bool(_CHOOSES_FOLDERS.search(self.text))

    @cached_property
    def images(self) -> list[str]:
        """The words that may be an image in which it starts Terraform."""
        if not _NAMES_A_CONTAINER.search(self.text):
            return []
        named = _IMAGE.findall(with_unknowns(self.text))
        found = list(filter(_IMAGE_FOR_TERRAFORM.fullmatch, named))
        for command in _RUNS_A_CONTAINER.findall(self.text):
            if _PLANS.search(command):
                found += [word for word in _IMAGE.findall(command) if ":" in word]
            if (variable := _IMAGE_FROM_A_VARIABLE.search(command)) and variable[1] not in self.variables:
                found.append(UNKNOWN)
        return list(dict.fromkeys(found))
