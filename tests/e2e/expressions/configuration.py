"""Makes a configuration from a seed, and asks `terraform console` for the value of each of its expressions."""

import base64
import json
import re
import subprocess
from collections import defaultdict
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

from ..lab.programs import program
from .grammar import Grammar

FAILS = "fails"
"""What an expression that fails gives, since it is then put in a `try`."""
_NOT_JSON = object()
_KINDS = {str: "s", Decimal: "n", bool: "b", list: "l", dict: "m"}
_REPETITIONS = [
    ("", [""]),
    ("count = 2", ["[0]", "[1]", "[*]"]),
    ("count = (@b) ? 1 : 0", ["[0]", "[*]"]),
    ('for_each = {a = "x", b = 1}', ['["a"]', ".b", '["c"]']),
    ('for_each = toset(["0", "a"])', ["[0]", '["a"]']),
]
_READS = ["one(@[*])", "one(@)", 'join("", @)', "element(@, 0)", "[for v in @ : v]", 'concat(@, ["a"])[0]']


def _decoded(line: str) -> Any:
    try:
        return json.loads(base64.b64decode(line.partition('"')[2]), parse_int=Decimal, parse_float=Decimal)
    except ValueError:
        return _NOT_JSON


class Configuration:
    def __init__(self, seed: int, folder: Path) -> None:
        self.root, self._folder, self._random = folder / "root", folder, Random(seed)
        self._names = defaultdict[str, list[str]](list)
        self._grammar = Grammar(self._random, self._names)
        self._units: dict[str, dict[str, str]] = {}
        """Declarations that Terraform may refuse, each as what it adds to some files."""
        self._files = self._grammar.files() | {".git/HEAD": "", "main.tf": "", "../hidden.tfvars": ""}
        self.results: dict[str, tuple[str, Any]] = {}
        """For each local, its code and its value."""

    def generate(self, size: int) -> None:
        """Each stage reads what the earlier ones declare."""
        expression, random = self._grammar.expression, self._random
        self._add_locals([expression(kind, 1) for kind in "snblm" * 4], is_hidden=True)
        self._add_units([self._variable(f"unit{at}") for at in range(12)])
        self._add_locals([expression("a", random.randint(1, 2)) for _ in range(size // 4)])
        self._add_units([self._call(f"unit{at}") for at in range(12, 30)])
        self._add_locals([expression("a", random.randint(1, 3)) for _ in range(size - size // 4)])
        self._write()

    def _add_locals(self, codes: list[str], is_hidden: bool = False) -> None:
        """A hidden one becomes a variable, whose value is in a file outside the repository."""
        for code, result in zip(codes, self._console(codes), strict=True):
            if result is _NOT_JSON:
                continue
            name = f"value{self._files['main.tf'].count('{')}"
            if is_hidden:
                self._files["main.tf"] += f'variable "{name}" {{\ntype = {self._hidden_type(result)}\n}}\n'
                literal = re.sub(r"([$%])\{", r"\1\1{", json.dumps(result, default=float))
                self._files["../hidden.tfvars"] += f"{name} = {literal}\n"
            else:
                code = f'try({code}, "{FAILS}")' if result == FAILS else code
                self._files["main.tf"] += f"locals {{\n{name} = {code}\n}}\n"
                self.results[name] = code, result
            if result != FAILS:
                self._names[_KINDS.get(type(result), "s")].append(f"{'var' if is_hidden else 'local'}.{name}")

    def _hidden_type(self, result: Any) -> str:
        is_flat = isinstance(result, list) and not any(isinstance(it, list | dict) for it in result)
        return self._random.choice(["any", "set(string)", "list(string)"]) if is_flat else "any"

    def _declaration(self, name: str, has_holes: bool) -> tuple[str, str]:
        """A variable, and the argument that sets it."""
        random, type_ = self._random, self._grammar.type(self._random.randint(0, 2))
        default = random.choice(["", f"default = {type_.value(random, False)}"])
        nullable = random.choice(["", "nullable = false"])
        argument = "" if default and random.random() < 0.3 else f"{name} = {type_.value(random, has_holes)}"
        return f'variable "{name}" {{\ntype = {type_}\n{default}\n{nullable}\n}}\n', argument

    def _variable(self, name: str) -> tuple[str, dict[str, str], list[str]]:
        declaration, argument = self._declaration(name, has_holes=False)
        files = {f"{name}.tf": declaration, self._random.choice([f"{name}.auto.tfvars", "../hidden.tfvars"]): ""}
        # A file that nothing in the repository shows may only set what would otherwise be unset.
        path = f"{name}.auto.tfvars" if "default" in declaration else [*files][-1]
        return name, files | {path: f"{argument}\n"}, [f"var.{name}"]

    def _call(self, name: str) -> tuple[str, dict[str, str], list[str]]:
        random = self._random
        declaration, argument = self._declaration("given", has_holes=True)
        repetition, instances = random.choice(_REPETITIONS)
        names = {"count": ["count.index"], "for_each": ["each.key", "each.value"]}.get(repetition.split(" ")[0], ["1"])
        own = Grammar(random, {kind: ["var.given", "var.own"] for kind in "snblm"}).expression("a", 2)
        outputs = {"given": "var.given", "both": "[var.own, var.given]", "computed": f"try({own}, var.own)"}
        child = declaration + 'variable "own" {}\n'
        child += "".join(f'output "{key}" {{\nvalue = {code}\n}}\n' for key, code in outputs.items())
        arguments = self._grammar.filled(f"{repetition}\nown = {random.choice(names)}\n{argument}", 1)
        call = f'module "{name}" {{\nsource = "./{name}"\n{arguments}\n}}\n'
        reads = [f"module.{name}{random.choice(instances)}.{key}" for key in outputs]
        wrapped = [random.choice(_READS).replace("@", read) for read in reads]
        return name, {f"{name}.tf": call, f"{name}/main.tf": child}, [*reads, *wrapped, f"module.{name}"]

    def _add_units(self, units: list[tuple[str, dict[str, str], list[str]]]) -> None:
        self._units |= {name: files for name, files, _ in units}
        for command in ("get", "console"):
            while (done := self._run(command, "1")).returncode or "Error:" in done.stderr:
                refused = set(re.findall(r"unit\d+", done.stderr)) & {name for name, *_ in units} & self._units.keys()
                assert refused, done.stderr
                for name in refused:
                    for path in self._units.pop(name):
                        (self.root / path).unlink(missing_ok=True)
        self._add_locals([read for name, _, reads in units if name in self._units for read in reads])

    def _console(self, codes: list[str]) -> list[Any]:
        # The console takes one line, and a heredoc has several. The outer `try` is for Terraform's own crashes.
        asked = "".join(f'try(jsonencode(try({code}, "{FAILS}")), ""),\n' for code in codes)
        (self.root / "asked.tf").parent.mkdir(exist_ok=True)
        (self.root / "asked.tf").write_text(f"locals {{\nasked = [\n{asked}]\n}}\n")
        done = self._run("console", "[for it in local.asked : base64encode(nonsensitive(sensitive(it)))]")
        (self.root / "asked.tf").unlink()
        assert done.returncode == 0 and "Error:" not in done.stderr, done.stderr
        return list(map(_decoded, done.stdout.split(",\n")[:-1]))

    def _write(self) -> None:
        files = defaultdict(str, self._files)
        for path, text in (each for unit in self._units.values() for each in unit.items()):
            files[path] += text
        for path, text in files.items():
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(text.encode())

    def _run(self, command: str, line: str) -> subprocess.CompletedProcess[str]:
        self._write()
        flags = ["-var-file=../hidden.tfvars"] if command == "console" else []
        return subprocess.run(
            [program("terraform"), command, "-no-color", *flags],
            input=line,
            cwd=self.root,
            env={"HOME": str(self._folder), "CHECKPOINT_DISABLE": "1", "TF_INPUT": "0"},
            capture_output=True,
            text=True,
            timeout=120,
        )
