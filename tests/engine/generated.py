"""Random modules, and ways to spell one differently without changing what it means."""

import re
from random import Random

from hypothesis import strategies

randoms = strategies.integers(0, 2**48).map(Random)

# Labels are written as @word, so that they can be renamed.
LABEL = re.compile(r"@(\w+)")
AWS_SETTINGS = [
    *[[]] * 3,
    *[['region = "eu-north-1"'], ["region = var.@region"], ['profile = "dock"', "region = var.@region"]],
    *[["profile = var.@profile"], ["access_key = var.@key", "secret_key = var.@secret"]],
    ["assume_role {", 'role_arn = "arn:aws:iam::111122223333:role/pilot"', "}"],
    ["assume_role {", "role_arn = var.@role", 'session_name = "night"', "}"],
    ["assume_role {", "role_arn = var.@role", 'external_id = "pier"', "}"],
]
OWNERS = {
    "aws_eks_cluster.@owner": ['resource "aws_eks_cluster" "@owner" {', 'name = "quay"', "}"],
    "module.@owner": [
        *('module "@owner" {', 'source = "terraform-aws-modules/eks/aws"', 'version = "19.15.3"'),
        *('cluster_name = "quay"', "}"),
    ],
}


def module(random):
    """Top-level blocks, each a list of lines with no indentation."""
    return _Module(random).blocks


class _Module:
    def __init__(self, random):
        self.random, self.blocks, self.locals = random, [], {}
        self.owner = random.choice([*OWNERS, None])
        self.index = random.choice(["", "", "", "[0]"])
        self.blocks += [OWNERS[self.owner]] if self.owner else []
        self.blocks += [['provider "aws" {', *random.choice(AWS_SETTINGS), "}"]] * self.chance(0.8)
        self.blocks += [['variable "@profile" {', f"default = {random.choice(['null', '7'])}", "}"]]
        self.blocks += [["terraform {", 'backend "remote" {}', "}"]] * self.chance(0.1)
        self.blocks += [['resource "time_sleep" "@pause" {', 'create_duration = "9s"', "}"]]
        self.blocks += [self.data("aws_eks_cluster", "@lookup"), self.data("aws_eks_cluster_auth", "@auth")]
        self.blocks += [self.provider(number) for number in range(random.randint(1, 3))]
        for number, name in enumerate([*self.locals.values(), f"data.aws_eks_cluster_auth.@auth{self.index}.token"]):
            self.blocks += [[f'output "@shown{number}" {{', f"value = {name}", "}"]] * self.chance(0.1)
        lines = [f"{name.removeprefix('local.')} = {code}" for code, name in self.locals.items()]
        cut = random.randint(0, len(lines))
        self.blocks += [["locals {", *part, "}"] for part in (lines[:cut], lines[cut:]) if part]

    def chance(self, odds):
        return self.random.random() < odds

    def cluster_name(self):
        made = {"aws_eks_cluster.@owner": [".name", ".id"], "module.@owner": [".cluster_name"]}.get(self.owner, [])
        return self.indirect(self.random.choice(['"quay"', *(self.owner + part for part in made)]))

    def data(self, kind, label):
        waits = self.random.choice([None, None, "time_sleep.@pause", self.owner])
        lines = ["count = var.@wanted ? 1 : 0"] * bool(self.index) + [f"name = {self.cluster_name()}"]
        return [f'data "{kind}" "{label}" {{', *lines, *[f"depends_on = [{waits}]"] * bool(waits), "}"]

    def indirect(self, code):
        while self.chance(0.25):
            code = self.locals.setdefault(code, f"local.@held{len(self.locals)}")
        return code

    def wrapped(self, code):
        forms = [*["%s"] * 8, "(%s)", '"${%s}"', 'try(%s, "")', "var.@wanted ? %s : null", "coalesce(var.@other, %s)"]
        return self.indirect(self.random.choice(forms) % self.indirect(code))

    def provider(self, number):
        random, lookup = self.random, f"data.aws_eks_cluster.@lookup{self.index}"
        name, opening = random.choice(
            [("kubernetes", None), ("kubectl", None), ("helm", "kubernetes {"), ("helm", "kubernetes = {")]
        )
        host, authority = f"{lookup}.endpoint", f"{lookup}.certificate_authority[0].data"
        host, authority = (host, authority) if self.chance(0.7) else ("var.@host", "var.@authority")
        lines = [f"host = {self.wrapped(host)}", f"cluster_ca_certificate = base64decode({self.wrapped(authority)})"]
        has_token, has_exec = random.choice([(True, False), (True, False), (False, True), (True, True)])
        if has_token:
            lines.append(f"token = {self.wrapped(f'data.aws_eks_cluster_auth.@auth{self.index}.token')}")
        lines += ['config_path = "kubeconfig"'] * self.chance(0.05) + ["load_config_file = false"] * self.chance(0.15)
        parts = [[line] for line in lines]
        parts += [self.exec("exec = {" if opening == "kubernetes = {" else "exec {", lookup)] if has_exec else []
        random.shuffle(parts)
        lines = [line for part in parts for line in part]
        lines = [opening, *lines, "}"] if opening else lines
        return [f'provider "{name}" {{', *[f'alias = "@alias{number}"'] * bool(number), *lines, "}"]

    def exec(self, opening, lookup):
        random = self.random
        name = random.choice([self.cluster_name(), f"{lookup}.id", f"{lookup}.name"])
        words = ['"eks"', '"get-token"', '"--cluster-name"', name]
        words += random.choice([[], [], ['"--output"', '"json"'], ['"--output"', '"text"'], ['"--profile"', '"dock"']])
        version = self.indirect(f'"client.authentication.k8s.io/{random.choice(["v1alpha1", "v1beta1"])}"')
        listed = ["args = [", *(f"{word}," for word in words), "]"]
        arguments = listed if self.chance(0.3) else [f"args = {self.indirect('[' + ', '.join(words) + ']')}"]
        return [opening, f"api_version = {version}", 'command = "aws"', *arguments, "}"]


def moved(blocks, random):
    """The same blocks in another order, over several files."""
    files = {}
    for block in random.sample(blocks, len(blocks)):
        files.setdefault(random.choice(["a.tf", "main.tf", "providers.tf", "z.tf"]), []).append(block)
    return files


def other_labels(blocks, random):
    """Names that are each other's prefixes, and names that mean something elsewhere."""
    labels = sorted({label for block in blocks for line in block for label in LABEL.findall(line)})
    names = ["token", "name", "id", "exec", "aws", "eks", "host", "args", "cluster", "größe", "this", "endpoint"]
    names += [stem + "x" * count for stem in ("a", "a-", "a_") for count in range(len(labels))]
    return dict(zip(labels, random.sample(names, len(labels)), strict=True))


def with_comments(lines, random):
    """Each comment has a number, and some look like code."""
    for line in lines:
        texts = ["note", "token = data.aws_eks_cluster_auth.@auth.token }", 'profile = "x" {', '"${', "local.@held0"]
        above, before, inside, after = (f"{random.choice(texts)} c{random.getrandbits(40)}" for _ in range(4))
        if random.random() < 0.15:
            yield random.choice(["# %s", "// %s", "/* %s */", "/*\n%s\n*/"]) % above
        line = line.replace(" = ", f" = /* {inside} */ ", random.random() < 0.07)
        line = f"/* {before} */ {line}" if random.random() < 0.05 else line
        yield line + random.choice([*[""] * 12, f" # {after}", f" // {after}", f" /* {after} */"])


def with_spacing(lines, random):
    for line in lines:
        yield from [""] * (random.random() < 0.1)
        line = line.replace(" = ", random.choice(["=", " =\t", "   =  ", " = "]), 1)
        yield (
            random.choice(["", " ", "\t"])
            + line.replace(", ", random.choice([",", " , "]))
            + random.choice(["", " \t"])
        )


def text_of(blocks, labels=None):
    lines, depth = [], 0
    for line in (line for block in blocks for line in [*block, ""]):
        depth -= line in ("}", "]")
        lines.append("  " * depth + line if line else "")
        depth += line.endswith(("{", "["))
    return LABEL.sub(lambda match: (labels or {}).get(match[1], match[1]), "\n".join(lines))


def with_endings(text, random):
    endings = random.choice([["\r\n"], ["\r\n", "\n"]])
    text = re.sub("\n", lambda _: random.choice(endings), text.rstrip("\n") if random.random() < 0.5 else text)
    return random.choice(["", "\ufeff"]) + text
