"""tfrewrite.toml: finds the nearest one at or above a module, and lets the caller's options override it."""

import os

from tfrewrite.engine.options import ExcludePatterns, Options, Settings, UsageError, require_known
from tfrewrite.hcl.errors import BOM
from tfrewrite.lint.rule import Rules
from tfrewrite.terraform.files import CONFIG_FILE, InputError, read_text
from tfrewrite.terraform.tree import Tree

_KEYS = (
    *("select", "extend-select", "ignore", "extend-ignore", "exclude", "extend-exclude"),
    *("allow", "unsafe-fixes", "kubernetes-version", "warn", "baseline", "external"),
)


class Configuration:
    def __init__(
        self, options: Options, rules: Rules, tree: Tree, flag_roots: tuple[str, ...], boundary: str | None
    ) -> None:
        options.validate(rules)
        self._rules, self.notes = rules, list[tuple[str, str]]()
        self._options, self._tree, self._flag_roots, self._boundary = options, tree, flag_roots, boundary
        self._by_directory: dict[str, Settings] = {}
        self._for_every_module = None
        if options.config or options.isolated:
            self._for_every_module = self._settings_from(options.config and os.path.abspath(options.config))

    def settings_for(self, directory: str) -> Settings:
        if self._for_every_module:
            return self._for_every_module
        if directory not in self._by_directory:
            path, parent = os.path.join(directory, CONFIG_FILE), os.path.dirname(directory)
            listing = self._tree.listings.get(directory)
            if CONFIG_FILE in listing.files if listing else os.path.lexists(path):
                self._by_directory[directory] = self._settings_from(path)
            elif directory in (parent, self._boundary):
                self._by_directory[directory] = self._settings_from(None)
            else:
                self._by_directory[directory] = self.settings_for(parent)
        return self._by_directory[directory]

    def _settings_from(self, path: str | None) -> Settings:
        flags = self._options
        stored = load(path, self._rules) if path else Options()
        directory = os.path.realpath(os.path.dirname(path)) if path else None
        options = _merged(stored, flags)
        selected = (*(options.select or ()), *(options.extend_select or ()))
        if path and (missing := ", ".join(name for name in dict.fromkeys(selected) if name not in self._rules)):
            self.notes.append((path, f"selects {missing}, which did not run; pass `--rules FILE` to load it"))
        if flags.no_baseline:
            options = options._replace(baseline=None)
        elif options.baseline:
            base = directory if directory and flags.baseline is None else "."
            options = options._replace(baseline=_absolute(os.path.join(base, options.baseline)))
        from_file = (*((stored.exclude or ()) if flags.exclude is None else ()), *(stored.extend_exclude or ()))
        from_flags = (*(flags.exclude or ()), *(flags.extend_exclude or ()))
        exclusions = ExcludePatterns(from_file, directory), ExcludePatterns(from_flags)
        return Settings(options, self._flag_roots, tuple(each for each in exclusions if each.patterns))


def _merged(stored: Options, flags: Options) -> Options:
    """A flag replaces its key, and an `extend` flag adds to it. A rule that a flag selects is not ignored by a key."""
    selected = {*(flags.select or ()), *(flags.extend_select or ())}
    stored = stored._replace(
        extend_select=stored.extend_select if flags.select is None else None,
        ignore=tuple(rule for rule in stored.ignore or () if rule not in selected),
        extend_ignore=tuple(rule for rule in stored.extend_ignore or () if rule not in selected),
    )
    return stored._replace(**{name: value for name, value in flags._asdict().items() if value is not None})._replace(
        extend_select=(*(stored.extend_select or ()), *(flags.extend_select or ())),
        extend_ignore=(*(stored.extend_ignore or ()), *(flags.extend_ignore or ())),
    )


def _absolute(path: str) -> str:
    """The file itself may be a link: the paths in a baseline are relative to where it is named."""
    return os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))


def load(path: str, rules: Rules) -> Options:
    import tomllib

    try:
        table = tomllib.loads(read_text(path).removeprefix(BOM))
        if "rules" in table:
            raise UsageError("unknown key 'rules'. This file cannot load code: pass `--rules FILE`")
        require_known(table, _KEYS, "key")
        table |= {key: tuple(value) for key, value in table.items() if isinstance(value, list)}
        options = Options(**{key.replace("-", "_"): value for key, value in table.items()})
        options.validate(rules)
    except InputError as error:
        raise UsageError(f"{path}: {error.message}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path}: {error}") from None
    return options
