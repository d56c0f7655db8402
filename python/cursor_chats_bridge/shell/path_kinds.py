"""What kind of file a path names: a test, source code, data, disposable, or outside the project."""

from __future__ import annotations

from dataclasses import dataclass

from ..text import paths
from .patterns import compiled

_TEST_FILE = (
    r"(?:^|/)(?:tests?|__tests__|specs?|e2e|t|[^/]*\.[Tt]ests)/|(?:^|/)(?:test_[^/]*|conftest\.py|tests\.(?:py|rs))$"
    r"|[._-](?i:tests?|spec|cy)\.\w+$|[a-z]Tests?\.(?:java|cs|kt|php|swift)$|tests\.cs$|\.(?:t|bats)$"
)
_SOURCE = (
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|[cf]s|vb|razor|cshtml|[ch](?:pp)?|cc|rb|php|swift|dart"
    r"|exs?|lua|p[lm]|t|sh|bats|ps[md]?1|sql|s?css|html)$"
)
_PROSE = (
    r"(?i)(?:\.(?:mdx?|mdc|rst|adoc|png|jpe?g|gif|svg|ico|log)|(?<!requirements)(?<!cmakelists)\.txt"
    r"|(?:^|/)(?:licen[cs]e|notice|\.gitignore|\.gitattributes|\.editorconfig|\.cursorrules|\.env\.example))$"
)
_DATA = (
    r"(?i)\.(?:db|sqlite3?|duckdb|mdb|rdb|dump|[ct]sv|jsonl|ndjson|parquet|xlsx?|docx?|pptx?|pdf|pkl|ipynb)$"
    r"|(?:^|/)(?:data|datasets?|uploads?|backups?|storage|media)/"
)
_SETTINGS = r"\.(?:json|ya?ml|toml|ini|cfg|xml|example|\w*proj|sln|bat|cmd)$"
_CACHES = r"node_modules|__pycache__|\.[\w.-]*cache|caches?|_cacache|deriveddata"
_DISPOSABLE = (
    rf"(?i)(?:^|/)(?:{_CACHES}|\.?_?build(?:[-_][\w*]+)?|cmake-build-\w+|dist(?:-\w+)?|out|target|bin|obj|vendor|pods"
    r"|\.?venv[\w.-]*|env|\.(?:tox|nox|next|nuxt|turbo|vite|svelte-kit|angular|expo|gradle|terraform|output|eggs|vs)"
    r"|\.(?:dart_tool|astro|docusaurus|hypothesis|wrangler|serverless|stack-work|vercel|netlify)|bower_components"
    r"|[^/]*\.egg-info|\.?coverage(?:\.[\w*]+)?|htmlcov|\.nyc_output|test-?results|playwright-report|storybook-static"
    r"|_site|(?:__)?generated(?:__)?|logs?|\.ipynb_checkpoints|[._]?(?:te?mp|scratch|debug|repro)(?:[-_.*\d][^/]*)?)(?:/|$)"
    r"|\.(?:py[co]|o|class|log|te?mp|bak|bck|orig|rej|swp|pid|lock|out|tsbuildinfo|map|ds_store|snap\.new)$|-lock\.(?:json|yaml)$"
    r"|(?:^|/)test[-_](?!data|fixtures)[^/.]+$|(?:^|[/_-])test[\w-]*\.(?:db|sqlite3?)[\w*-]*$|^[$%][{\w:]*(?:te?mp|build|dist|cache)|^publish(?:/|$)"
)
_TEMPORARY = (
    r"(?i)(?:(?:/private)?(?:/var)?/tmp|(?:/private)?/var/folders|/dev/shm|[a-z]:(?:/windows)?/te?mp"
    r"|.*/appdata/local/temp|[$%]\{?(?:env:)?(?:tmpdir|te?mp)[%}]?)(?:/[^/]*|$)"
)
_ABSOLUTE = r"(?i)/|~|[a-z]:|(?:\$env:|%)\w*(?:appdata|program)|\$profile(?:\.|$)"
_HOME = r"(?i)(?:~|\$\{?home\}?|\$env:userprofile|%userprofile%)(?=[\\/]|$)"
_HOME_IN_PATH = r"(?:[a-z]:)?/(?i:users|home)/[^/]+|/root\b"
# Cursor keeps its plans, terminal logs and worktrees here.
_CURSORS_OWN = r"/\.cursor/(?:plans|projects|worktrees)/"


@dataclass(frozen=True)
class Project:
    # The keys of the workspace's folders. Empty if they are not known.
    folders: tuple[str, ...] = ()

    def resolve(self, written: str, folder: str) -> str:
        """The key of a path in a command. One that begins with an unknown variable keeps it."""
        if home := compiled(_HOME).match(written):
            known = compiled(_HOME_IN_PATH).match("".join(self.folders[:1]))
            return paths.key((known[0] if known else "~") + written[home.end() :])
        if folder[1:2] == ":":
            # Git Bash writes C:\ as /c/.
            written = compiled(r"^/([A-Za-z])(?=/)").sub(r"\1:", written)
        return paths.key(written) if written.startswith(("$", "%")) else paths.resolve(written, folder)

    def relative(self, key: str) -> str:
        """The path from the workspace, whose own name and place say nothing about a file."""
        return next((key[len(root) :].lstrip("/") or "." for root in self.folders if paths.contains(root, key)), key)

    def is_outside(self, key: str) -> bool:
        """Whether the path is known to lie outside the workspace, in a place that is not meant for scratch files."""
        is_elsewhere = self.folders and self.relative(key) == key and compiled(_ABSOLUTE).match(key)
        return bool(is_elsewhere) and not self._is_scratch(key)

    def is_disposable(self, key: str) -> bool:
        """Whether it is a build's output, a cache, a log or a temporary file."""
        pattern = rf"(?i)/(?:{_CACHES})(?:/|$)" if self.is_outside(key) else _DISPOSABLE
        return self._is_scratch(key) or bool(compiled(pattern).search(self.relative(key)))

    def is_temporary(self, key: str) -> bool:
        """Whether it lies outside the workspace, in the system's temporary folder."""
        temporary = compiled(_TEMPORARY).match(key)
        # A project that lies in a temporary folder does not make its neighbours scratch files.
        is_apart = temporary and not any(paths.contains(temporary[0], root) for root in self.folders)
        return bool(is_apart) and self.relative(key) == key

    def _is_scratch(self, key: str) -> bool:
        return self.is_temporary(key) or (self.relative(key) == key and bool(compiled(_CURSORS_OWN).search(key)))


def is_test_file(relative_path: str) -> bool:
    return bool(compiled(_TEST_FILE).search(relative_path))


def is_source(path: str) -> bool:
    return bool(compiled(_SOURCE).search(path))


def is_prose(path: str) -> bool:
    """Whether it is documentation or a picture, on which no test depends."""
    return bool(compiled(_PROSE).search(path))


def is_file(path: str) -> bool:
    """Whether its extension shows it to be no folder."""
    return is_source(path) or is_prose(path) or bool(compiled(_SETTINGS).search(path))


def is_data(relative_path: str) -> bool:
    return bool(compiled(_DATA).search(relative_path)) and not is_source(relative_path.removesuffix(".sql"))
