"""Valid HCL in every layout, drawn from a source of random choices."""

from random import Random

from hypothesis import strategies

_NAMES = ["a", "bb", "long_name", "x-1", "größe", "in", "if", "else", "null", "true", "e1"]
_ATOMS = ["1", "2.5e-3", "true", "null", "var", "é", '""', '"a # b /* c"', r'"\\"', r'"\" \u00e9"', '"$${x} %%{y} $ %"']
_OPERATORS = ["+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "&&", "||"]
_HEREDOC_LINES = ["", "", "text", '  "open # /* {', "THE END", "END.", "}", "$${a}", "a = 1", "  \t"]


class Generator:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._endings = random.choice([["\n"], ["\n"], ["\r\n"], ["\n", "\r\n"]])
        self._unit = random.choice(["  ", "  ", "\t", "    ", ""])
        self._comment_rate = random.choice([0, 0.08, 0.3])
        self._comments = 0

    def file(self) -> str:
        text = self._items(0, 3)
        if self._chance(0.2) and not text.rstrip().endswith("END"):
            text = text.rstrip("\r\n")
        return "\ufeff" * self._chance(0.1) + text

    def _chance(self, rate: float) -> bool:
        return self._random.random() < rate

    def _pick(self, *choices: str) -> str:
        return self._random.choice(choices)

    def _newline(self) -> str:
        return self._random.choice(self._endings)

    def _comment(self, *forms: str) -> str:
        if not self._chance(self._comment_rate):
            return ""
        self._comments += 1
        return self._pick(*forms).replace("N", str(self._comments))

    def _space(self) -> str:
        return self._pick(" ", " ", " ", "", "  ", "\t") + self._comment("/* N */", "/* N # { */ ", "/* N\n */ ")

    def _line_end(self) -> str:
        text = self._pick("", "", "", " ") + self._comment(" # N", ' // N " {', " /* N */", "#N */") + self._newline()
        while self._chance(0.25):
            text += self._comment("  # N", "/* N\n\n# */", "// N {") + self._newline()
        return text

    def _gap(self, level: int, rate: float = 0.25) -> str:
        return self._line_end() + self._unit * level if self._chance(rate) else self._space()

    def _items(self, level: int, depth: int) -> str:
        text = self._line_end() * (level > 0 or self._chance(0.2))
        for name in self._random.sample([*_NAMES, "for"], self._random.randrange(5)):
            is_block = depth and self._chance(0.4 if level else 0.7)
            item = self._block(name, level, depth) if is_block else self._attribute(name, level, depth)
            text += self._unit * level + self._comment("/* N */ ", "/* N\n*/ ") + item
            text += "" if item.endswith("\n") else self._line_end()
        return text

    def _block(self, name: str, level: int, depth: int) -> str:
        head = name + self._pick("", ' "k8s"', ' "a b" c', r' "\""') + self._space()
        if self._chance(0.3):
            inside = f"a = {self._expression(level, depth - 1)}{self._space()}" * self._chance(0.7)
            return f"{head}{{{self._space()}{inside}}}"
        return f"{head}{{{self._items(level + 1, depth - 1)}{self._unit * level}}}"

    def _attribute(self, key: str, level: int, depth: int, sign: str = "=") -> str:
        return f"{key}{self._space()}{sign}{self._space()}{self._value(level, depth)}"

    def _value(self, level: int, depth: int) -> str:
        """An expression, or a heredoc with its line break."""
        if not self._chance(0.08):
            return self._expression(level, depth)
        lines = [self._pick(*_HEREDOC_LINES) for _ in range(self._random.randrange(4))]
        lines += [self._sequence(level, depth)] * self._chance(0.4)
        closing = self._pick("END", "  END", "END \t")
        return "".join(line + self._newline() for line in [self._pick("<<END", "<<-END"), *lines, closing])

    def _sequence(self, level: int, depth: int) -> str:
        inner = self._gap(level, 0.1) + self._expression(level, depth - 1) + self._gap(level, 0.1)
        forms = ["${X}", "${~X~}", "%{ if X}a%{ else }b%{ endif ~}", "%{for k, v in X}${k}%{endfor}"]
        return self._pick(*forms).replace("X", inner)

    def _expression(self, level: int, depth: int) -> str:
        if depth <= 0 or self._chance(0.25):
            return self._pick(*_ATOMS)

        def inner() -> str:
            return self._expression(level + 1, depth - 1)

        def gap() -> str:
            return " " + self._gap(level + 1)

        match self._random.randrange(13):
            case 0 | 1 | 2:
                return self._object(level, depth)
            case 3 | 4:
                return f"[{self._list(level, depth)}]"
            case 5:
                return f"{self._pick('f', 'provider::p::g')}({self._list(level, depth)})"
            case 6:
                return f"{inner()} {self._pick(*_OPERATORS)} {self._space()}{inner()}"
            case 7:
                return f"({gap()}{inner()}{gap()}?{gap()}{inner()}{gap()}: {inner()}{gap()})"
            case 8:
                return self._pick("-", "!") + inner()
            case 9:
                return f'"a{self._sequence(level, depth)}"'
            case 10:
                return f"[{gap()}for x in {inner()}{gap()}: {inner()}{self._pick('', ' if(x)', ' if !x')}]"
            case 11:
                return f"{{{gap()}for k, v in {inner()} : k =>{gap()}{inner()}{self._pick('', ' ...')}{gap()}}}"
        return "var" + self._pick(".a.b", ".0.a", ".0 .1", ".*.id", "[*].id", f"[{gap()}{inner()}{gap()}].x")

    def _list(self, level: int, depth: int) -> str:
        rate, count = self._random.choice([0, 0.4, 1]), self._random.randrange(4)
        text = self._gap(level + 1, rate)
        for index in range(count):
            text += self._value(level + 1, depth - 1)
            if index < count - 1 or self._chance(0.5):
                text += self._gap(level + 1, 0.5) * self._chance(0.15) + ","
            text += self._gap(level + (index < count - 1), rate)
        return text

    def _object(self, level: int, depth: int) -> str:
        rate, count = self._random.choice([0, 0.4, 1]), self._random.randrange(4)
        text = "{" + self._gap(level + 1, rate)
        for index in range(count):
            key = self._pick(*_NAMES, '"quoted"', "(var.k)", '"${k}"', *["for"] * bool(index))
            text += self._attribute(key, level + 1, depth - 1, self._pick("=", "=", ":"))
            if text.endswith("\n"):
                text += self._unit * level
            elif self._chance(rate):
                text += self._pick("", ",") + self._gap(level + (index < count - 1), 1)
            else:
                text += self._space() * self._chance(0.2) + "," * (index < count - 1 or self._chance(0.2)) + " "
        return text + "}"


# One seed for each example: drawing every choice from hypothesis makes a tenth as many files in the same time.
randoms = strategies.integers(0, 2**48).map(Random)
files = randoms.map(lambda random: Generator(random).file())
