"""What one git repository ignores besides its .gitignore files, and what it tracks."""

import os
import re
import unicodedata
from contextlib import suppress
from functools import cached_property

from tfrewrite.hcl.errors import BOM
from tfrewrite.terraform.files import InputError, read_bytes
from tfrewrite.terraform.tree import ancestors, is_within

_SECONDS = 60


class GitRepository:
    """A submodule or a linked work tree is a repository of its own."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.failure: str | None = None
        """Why git could not answer, once it was asked."""
        home = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
        shared = _common_directory(root)
        settings = _core_settings([*_user_config_files(home), os.path.join(shared, "config")])
        personal = os.path.expanduser(settings.get("excludesfile", os.path.join(home, "ignore")))
        self.ignore_case = settings.get("ignorecase", "").lower() in ("true", "yes", "on", "1")
        self.excludes = read_lines(os.path.join(root, personal)) + read_lines(os.path.join(shared, "info", "exclude"))

    def tracks(self, path: str) -> bool:
        """False too if git cannot tell. The first call runs git."""
        return self._key(os.path.relpath(path, self.root).replace(os.sep, "/")) in self._tracked

    def committed_text(self, path: str) -> str:
        """What the last commit has for a file. Empty if it has nothing, or git cannot tell."""
        name = os.path.relpath(path, self.root).replace(os.sep, "/")
        return self._git("cat-file", "blob", f"HEAD:{name}").decode(errors="replace")

    def not_checked_out(self) -> list[str]:
        """The tracked files that a sparse checkout leaves out. If git cannot tell, the file that defines it."""
        patterns = os.path.join(_git_directory(self.root), "info", "sparse-checkout")
        if not os.path.exists(patterns):
            return []
        skipped = (os.path.join(self.root, path) for tag, path in self._index if tag == "S")
        missing = [path for path in skipped if not os.path.lexists(path)]
        return [patterns] if self.failure else missing

    def has_checked_out(self, directory: str) -> bool:
        """False if a sparse checkout leaves out any of it, or it lies in a submodule that is not initialised."""
        if directory in self._partial_directories or (self.failure and self._partial_directories):
            return False
        # Of directories, git tracks only submodules.
        folders = (it for it in ancestors(directory) if it != self.root and is_within(it, self.root))
        return not (os.path.exists(os.path.join(self.root, ".gitmodules")) and any(map(self.tracks, folders)))

    @cached_property
    def _partial_directories(self) -> frozenset[str]:
        return frozenset(it for folder in set(map(os.path.dirname, self.not_checked_out())) for it in ancestors(folder))

    @cached_property
    def _tracked(self) -> frozenset[str]:
        return frozenset(self._key(path) for _, path in self._index)

    @cached_property
    def _index(self) -> list[tuple[str, str]]:
        """Each tracked file's status tag and path."""
        return [(entry[0], entry[2:]) for entry in os.fsdecode(self._git("ls-files", "-tz")).split("\0") if entry]

    def _git(self, *arguments: str) -> bytes:
        import subprocess  # Slow to import, and most runs never ask git.

        command = ["git", "-c", "core.fsmonitor=", "-c", f"core.hooksPath={os.devnull}", *arguments]
        try:
            done = subprocess.run(
                command, cwd=self.root, env=_environment(self.root), input=b"", capture_output=True, timeout=_SECONDS
            )
        except FileNotFoundError:
            self.failure = "git is not on PATH"
        except (OSError, subprocess.TimeoutExpired) as error:
            self.failure = f"git failed: {getattr(error, 'strerror', f'no answer in {_SECONDS} seconds')}"
        else:
            if done.returncode == 0:
                return done.stdout
            self.failure = "git failed: " + done.stderr.decode(errors="replace").strip().partition("\n")[0]
        return b""

    def _key(self, path: str) -> str:
        """On macOS and Windows, the index and the disk can spell one name differently."""
        return unicodedata.normalize("NFC", path).lower() if self.ignore_case else path


def read_lines(path: str) -> tuple[str, ...]:
    """As git splits them. It too passes over a file that it cannot read."""
    with suppress(InputError):
        text = os.fsdecode(read_bytes(path)).removeprefix(BOM)
        return tuple(line.removesuffix("\r") for line in text.split("\n") if line)
    return ()


def _git_directory(root: str) -> str:
    """In a submodule or a linked work tree, .git is a file that names the real one."""
    directory = os.path.join(root, ".git")
    for line in read_lines(directory)[:1]:
        directory = os.path.join(root, line.removeprefix("gitdir: "))
    return directory


def _common_directory(root: str) -> str:
    directory = _git_directory(root)
    return os.path.join(directory, *read_lines(os.path.join(directory, "commondir"))[:1])


def _user_config_files(home: str) -> list[str]:
    if "GIT_CONFIG_GLOBAL" in os.environ:
        return [os.environ["GIT_CONFIG_GLOBAL"]]
    return [os.path.join(home, "config"), os.path.expanduser("~/.gitconfig")]


def _core_settings(paths: list[str]) -> dict[str, str]:
    """Only [core] has keys with these names. Reading them here spares most runs a call of git."""
    setting = re.compile(r'\s*(excludesfile|ignorecase)\s*=\s*(?:"([^"]*)"|([^#;]*))', re.IGNORECASE)
    matches = filter(None, (setting.match(line) for path in paths for line in read_lines(path)))
    return {match[1].lower(): match[2] or (match[3] or "").strip() for match in matches}


def _environment(root: str) -> dict[str, str]:
    # In a git hook, GIT_DIR and its kind name the caller's repository. GIT_CONFIG_* may hold safe.directory.
    inherited = {name: value for name, value in os.environ.items() if not re.match("GIT_(?!CONFIG_)", name)}
    return inherited | {
        "GIT_CEILING_DIRECTORIES": os.path.dirname(root),
        # A partial clone would fetch what a sparse index lacks, and might prompt.
        "GIT_ALLOW_PROTOCOL": "",
        "GIT_OPTIONAL_LOCKS": "0",
        "LC_ALL": "C",
    }
