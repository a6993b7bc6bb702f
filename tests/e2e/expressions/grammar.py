"""Random expressions. Most are well typed, so that Terraform gives a result, but any part may be of any type."""

import re
from collections.abc import Mapping, Sequence
from random import Random


def _forms(text: str) -> list[str]:
    return re.split(r"\s+;\s+", text.strip())


# A kind is a letter: string, number, bool, list, mapping, anything, template text and file name.
# `@s` stands for a string, and `@S` for one that may read a loop's `k` and `v`. `@=` is of the form's own kind.
_LITERALS = {
    "s": _forms(r"""
        "a" ; "b" ; "a" ; "c" ; "" ; "1" ; "0" ; "01" ; "1.50" ; "-2" ; "1e2" ; "true" ; "false" ; "null" ; " a b " ;
        "Ab-c" ; "a,b,,c" ; "a/b/" ; "/a/../b" ; "//" ; "1.2.3" ; "a\n" ; "a\r\n" ; "a\r" ; "\t\"\\" ; "<&>" ; "$${a}" ;
        "%%{a}" ; "$$" ; "\u00e9" ; "e\u0301" ; "\u0301" ; "e" ; "\u00df\u00a0" ; "\u001f" ; "\u007f" ; "\u0000" ;
        "YQ==" ; "YR==" ; "/a/" ; "%s" ; path.module"""),
    "n": _forms("0 ; 1 ; 2 ; 0 ; 1 ; 3 ; 10 ; -1 ; -2 ; 1.5 ; 0.1 ; 2.0 ; 1e3 ; 007 ; 9007199254740993 ; 100.50"),
    "b": _forms("true ; false"),
    "l": _forms("""
        [] ; ["a"] ; ["b", "a"] ; ["b", "a", "b"] ; [2, 10, 1] ; [1, "a", true] ; ["", null, "a"] ; [true, false] ;
        [{a = 1}, {a = "x"}] ; [{a = "x", b = [1]}] ; [["b", "a"], ["c"]] ; [{a = 1}, {b = 2}] ; [null] ; [[], [1]] ;
        toset(["c"]) ; tolist([2, 1]) ; [toset(["x"])] ; compact([""]) ; range(0) ; ["10", "9", "9"] ; toset([])"""),
    "m": _forms("""
        {} ; {a = 1} ; {b = "x", a = "y"} ; {a = 1, b = "x"} ; {a = null, c = true} ; {a = {b = 1}, b = {b = "x"}} ;
        {a = ["b", "a"]} ; {a = [{a = 1}], b = []} ; {"1" = "x", 0 = "y", true = "z"} ; {a = 1, a = 2} ;
        {a = toset(["x"])} ; tomap({a = 1}) ; tomap({b = "1"}) ; tomap({a = toset([1])}) ; {a = [2, 1, 2], b = {}}"""),
    "t": ["a", " ", "  b ", "-", "$${a}", "%%{b}"],
    "f": _forms('"${path.module}/files/plain.txt" ; "files/marked.txt" ; "files/none" ; "./files/../files/plain.txt"'),
}
_OF_ANY_KIND = _forms("""
    (true ? @= : @=) ; (false ? @= : @=) ; (true ? {a = @=} : @m).a ; (true ? [@=] : @l)[0] ; (@b ? @= : @=) ;
    (@b ? @= : @a) ; (@b ? @a : @=) ; (@b ? @= : null) ; (@b ? null : @=) ;
    @b ? @= : @b ? @= : @= ; try(@=, @=) ; try(@a, @=) ; try(@m.a, @=) ; try(@l[@n], @m[@s], @=) ; coalesce(@=, @=) ;
    coalesce(null, @=, @a) ; lookup(@m, "a", @=) ; lookup(@m, @s, @=) ; lookup({a = @=}, "a") ; one([@=]) ;
    element([@=, @=], @n) ; [@=, @a][0] ; {a = @=, b = @a}.a ; {a = @=, (@s) = @=}["a"] ; "${@=}" ; sensitive(@=) ;
    nonsensitive(sensitive(@=)) ; ephemeralasnull(@=) ; jsondecode(jsonencode(@=)) ; tolist([@=, @=])[0] ;
    tomap({a = @=, b = @=}).a ; merge({a = @=}, @m).a ; concat([@=], @l)[0] ; [for v in [@=] : v][0]""")
_COMPOUND = {
    "s": _forms(r"""
        "@t@t" ; "@t@t@t" ; "x${@a}" ; heredoc ; heredoc ; heredoc ; tostring(@a) ; trimspace(@s) ; base64decode(@s) ;
        base64decode(base64encode(@s)) ; base64encode(@s) ; format("%s-%d%%", @s, @n) ; format("%s", @a) ;
        format("%v %5.1f %q", @a, @n, @s) ; format(@s, @s) ; format("%s%s", @l ...) ; join(@s, @l) ; join("", @l[*]) ;
        join(",", @l, @l) ; jsonencode(@a) ; jsonencode(@m) ; lower(@s) ; upper(@s) ; substr(@s, @n, @n) ; chomp(@s) ;
        trim(@s, @s) ; trimprefix(@s, @s) ; trimsuffix(@s, @s) ; replace(@s, @s, @s) ; basename(@s) ; dirname(@s) ;
        title(@s) ; file(@f) ; abspath(@f) ; templatefile("files/template#.tpl", {k = @s, v = @a}) ;
        templatefile(@f, @m)"""),
    "n": _forms("""
        (@n + @n) ; (@n - @n) ; (@n * @n) ; (@n / @n) ; (@n % @n) ; @n - @n * @n ; @n - @n - @n ; -@n ; length(@l) ;
        length(@m) ; length(@s) ; tonumber(@a) ; tonumber(@s) ; min(@n, @n) ; max(@n, @n, @n) ; max(@l ...) ;
        abs(@n)"""),
    "b": _forms("""
        (@a == @a) ; (@s == @s) ; (@n == @n) ; (@l == @l) ; (@m != @m) ; (@a != null) ; (@s != "") ; (@n < @n) ;
        (@n >= @n) ; (@n > @n) ; (@n <= @n) ; (@b && @b) ; (@b || @b) ; @b || @b && @b ; @b == @n < @n ; !@b ;
        can(@a) ; can(@s) ; can(@l) ; can(@m) ; can(@n) ; can(@b) ; can(@m.a) ; can(@l[@n]) ; contains(@l, @a) ;
        contains(@l, @s) ; startswith(@s, @s) ; endswith(@s, @s) ; strcontains(@s, @s) ; tobool(@a) ; tobool(@s) ;
        alltrue([@b, @b]) ; anytrue([@b, @b]) ; alltrue(@l) ; anytrue(@l)"""),
    "l": _forms("""
        [@a] ; [@s, @s] ; [@n, @s] ; [@m, @m] ; [@l, @l] ; [@a, @a, @a] ; [for k, v in @l : @A] ;
        [for k, v in @m : @S] ;
        [for k, v in @l : [k, v] if @B] ; [for k, v in @m : v if @B] ; @l[*] ; @a[*] ; @l[*].a ; (@l.*.a) ; @l[*].b[0] ;
        (@l.*.b[0]) ; @m[*].a[*].a ; (@l.*.0) ; tolist(@l) ; tolist(@l) ; toset(@l) ; toset(@l) ; toset([@s, @s]) ;
        concat(@l, @l) ; concat(tolist(@l), tolist(@l)) ; concat([@l, @l] ...) ; coalescelist(@l, @l) ; keys(@m) ;
        values(@m) ; flatten(@l) ; flatten([@l, @a, [@l]]) ; compact(@l) ; distinct(@l) ; slice(@l, @n, @n) ;
        slice(@l, 0, 1) ; reverse(@l) ; sort(@l) ; split(@s, @s) ; split(",", @s) ; range(@n) ; range(@n, @n) ;
        range(0, 5, @n) ; setunion(@l, @l) ; list(@a) ; fileset("files", "*.t{xt,pl}") ; fileset(path.module, @s) ;
        fileset(path.module, "**/data1*")"""),
    "m": _forms("""
        {a = @a} ; {a = @s, b = @s} ; {a = @n, b = @a} ; {a = @l, c = @m} ; {(@s) = @a, b = @a} ; {"x${@s}" = @a} ;
        {for k, v in @m : k => @A} ; {for k, v in @l : @S => v} ; {for k, v in @l : @S => @A ...} ;
        {for k, v in @m : k => v if @B} ; {for k, v in @m : @S => k ... if @B} ; tomap(@m) ; tomap(@m) ; merge(@m, @m) ;
        merge(@m, null, @m) ; merge(tomap(@m), tomap(@m)) ; merge([@m, @m] ...) ; merge(@l ...) ; zipmap(@l, @l) ;
        zipmap([@s, @s], [@a, @a]) ; yamldecode(file("files/data#.yaml")) ; yamldecode(file("files/data#.yaml")) ;
        jsondecode(file("files/data#.json"))"""),
    "a": _forms("""
        null ; @m.a ; @m[@s] ; @m[@n] ; @l[0] ; @l[@n] ; @l[@s] ; @l[0].a ; one(@l) ; element(@l, @n) ; lookup(@m, @s) ;
        yamldecode(@s) ; jsondecode(@s) ; tostring(null) ; tolist(null)"""),
    "t": [
        *["${@s}", "${@n}", "${@b}", " ${~ @s ~} ", "%{ if @b }@t%{ endif }", "%{ if @b }@t%{ else }@t%{ endif }"],
        *[" %{~ if @b ~} @t %{~ else ~} @t %{~ endif ~} ", "%{ for k, v in @l }@T${k}%{ endfor }"],
        *["%{ for k, v in @m ~} @T %{~ endfor }", "%{ if @b }%{ else }@t%{ endif }"],
    ],
}
_LINES = [
    *["@t", "  @t@t", "    a", "\ta", "", "  ", "      ", 'a\\n"', "  ${@s}", "${@s ~}", "  ${~ @s}"],
    *["  %{ if @b }\n    @t\n  %{ endif }", "%{ if @b ~}\n  @t\n%{ else ~}\n\n@t\n%{~ endif ~}"],
    *["  %{~ for k, v in @l ~}\n  - @T\n  %{~ endfor ~}", "    %{ for k, v in @m }\n    ${k}\n %{ endfor }"],
]
_YAML = _forms(r"""
    a ; 1 ; 1.0 ; 1.10 ; 010 ; 0x1F ; 0o17 ; 0b11 ; 1_000 ; 1e3 ; +1 ; .5 ; -0 ; .inf ; 1:30 ; 1.2.3 ; v1.2 ;
    yes ; No ; y ; on ; OFF ; tRue ; ~ ; Null ; "1" ; 'y' ; "a\tb" ; "e\u0301" ; !!str 1 ; [1, b] ; {a: 1, a: 2} ;
    {1: a} ; {y: a} ; {<<: *base, b: 2} ; {a: 2, <<: *base} ; {"<<": *base} ; {<<: [*base]} ; *base ; = ; << ; a #b ;
    2001-01-01""")
_JSON = _forms(r"""1 ; 1.0 ; 1e2 ; -0 ; "a" ; "e\u0301" ; "\ud800" ; null ; true ; [1, "a"] ; {"a": 1, "a": 2} ; NaN""")
_FILES = 12
_HOLE = re.compile(r"@([a-zA-Z=])")


def functions_called() -> set[str]:
    return set(re.findall(r"(\w+)\(", str([_OF_ANY_KIND, _COMPOUND])))


class Grammar:
    def __init__(self, random: Random, names: Mapping[str, Sequence[str]]) -> None:
        """`names` are the references that may be written, by their kind."""
        self._random, self._names = random, names

    def expression(self, kind: str, depth: int, in_loop: bool = False) -> str:
        random = self._random
        if kind in "snblm" and random.random() < 0.05:
            kind = "a"
        if kind == "a" and random.random() < 0.85:
            kind = random.choice("ssnbllmm")
        if kind in "snblma" and in_loop and random.random() < 0.3:
            return random.choice(["v", "v", "k", "try(v.a, k)"])
        if kind == "f" or (kind != "a" and (depth <= 0 or random.random() < (0.4 if kind == "t" else 0.15))):
            names = self._names.get(kind)
            return random.choice(names if names and random.random() < 0.4 else _LITERALS[kind])
        form = random.choice(_OF_ANY_KIND if kind in "snblm" and random.random() < 0.35 else _COMPOUND[kind])
        if form == "heredoc":
            form = f"(<<{random.choice(['', '-'])}END{depth}\n{self._lines()}\n  END{depth}\n)"
        return self.filled(form.replace("@=", f"@{kind}"), depth - 1, in_loop)

    def filled(self, form: str, depth: int, in_loop: bool = False) -> str:
        form = form.replace("#", str(self._random.randrange(_FILES)))
        return _HOLE.sub(lambda hole: self.expression(hole[1].lower(), depth, in_loop or hole[1].isupper()), form)

    def _lines(self) -> str:
        return "\n".join(self._random.choices(_LINES, k=self._random.randint(1, 3)))

    def files(self) -> dict[str, str]:
        choice = self._random.choice
        files = {"files/plain.txt": "a\r\n b\n", "files/marked.txt": "\ufeffe\u0301 $${a}", "files/.old/data1": ""}
        for at in range(_FILES):
            template = self.filled(self._lines(), 0, in_loop=True).replace("path.module", "k")
            files[f"files/template{at}.tpl"] = template + choice(["", "\n", "\r\n"])
            block = choice(["|\n  a\n\n", ">-\n  a\n  b\n", "\n", f"\n- {choice(_YAML)}\n", "|\n  1\n---\n"])
            files[f"files/data{at}.yaml"] = f"base: &base {{a: 1}}\na: {choice(_YAML)}\nb: {choice(_YAML)}\nc: {block}"
            files[f"files/data{at}.json"] = f'{{"a": {choice(_JSON)}, "b": {choice(_JSON)}}}'
        return files

    def type(self, depth: int) -> "Type":
        random = self._random
        name = random.choice(["string", "number", "bool", "any", *["list", "set", "map", "object", "tuple"] * depth])
        if name in ("list", "set", "map"):
            return Type(name, {"": self.type(depth - 1)})
        if name not in ("object", "tuple"):
            return Type(name, {})
        parts = {key: self.type(depth - 1) for key in "ab"}
        for part in parts.values() if name == "object" else ():
            part.optional = random.choice(["{}", "optional({})", f"optional({{}}, {part.value(random, False)})"])
        return Type(name, parts)


class Type:
    """A variable's type constraint."""

    def __init__(self, name: str, parts: dict[str, "Type"]) -> None:
        self.name, self.parts, self.optional = name, parts, "{}"

    def __str__(self) -> str:
        inner = ", ".join(f"{key} = {part}" if self.name == "object" else str(part) for key, part in self.parts.items())
        inner = {"object": f"{{{inner}}}", "tuple": f"[{inner}]"}.get(self.name, inner)
        return self.optional.replace("{}", f"{self.name}({inner})" if inner else self.name, 1)

    def value(self, random: Random, has_holes: bool) -> str:
        """A value that mostly converts to it."""
        if random.random() < 0.12:
            return "null"
        if not self.parts:
            kind = {"string": random.choice("ssnb"), "number": "n", "bool": "b"}.get(self.name) or random.choice(
                "snblm"
            )
            text = {"number": ['"1"', '"02"'], "bool": ['"true"', '"0"']}.get(self.name, [])
            literal = random.choice([it for it in _LITERALS[kind] if not re.search(r"path|\(", it)] + text)
            return f"@{kind}" if has_holes and random.random() < 0.5 else literal
        if "" in self.parts:
            parts = dict.fromkeys("bac"[: random.randint(0, 3)], self.parts[""])
        else:
            parts = {key: it for key, it in self.parts.items() if it.optional == "{}" or random.random() < 0.5}
        values = {key: part.value(random, has_holes) for key, part in parts.items()}
        if self.name in ("map", "object"):
            return "{" + ", ".join(f"{key} = {value}" for key, value in values.items()) + "}"
        return f"[{', '.join(values.values())}]"
