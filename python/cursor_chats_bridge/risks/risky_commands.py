"""Commands that are risky whatever came before them: the tables, and the patterns that span a pipeline."""

from __future__ import annotations

from ..shell.arguments import leading_options, split
from ..shell.launchers import POSIX_SHELLS, POWERSHELLS
from ..shell.patterns import compiled
from ..shell.programs import Program, piped_into
from ..shell.steps import RiskKind

_THEN = r" (?:.* )?"
_PACKAGE = r"(?: -\S+)* (?!-)"

RESET: tuple[RiskKind, str] = ("destructive", "Dropped or reset a database")

# Each pattern is matched against a program's name and arguments, in lower case unless it says otherwise.
_RULES: tuple[tuple[RiskKind, str, str], ...] = (
    ("history", "Forced a push", rf"git push{_THEN}(?:-[a-z]?f[a-z]?|--force\S*|--mirror|\+\S+)"),
    ("history", "Deleted a remote branch or tag", rf"git push{_THEN}(?:-d|--delete|:\S+)"),
    ("history", "Reset the branch and discarded changes", rf"git reset{_THEN}--hard"),
    ("history", "Rewrote commits", r"git rebase(?!.* --(?:continue|abort|skip|quit|show))|git[ -]filter-\w+|bfg"),
    ("history", "Deleted a branch, merged or not", rf"git branch{_THEN}(?:(?-i:-D)|(?:-d|--delete) (?:-f|--force))"),
    ("history", "Moved a branch by force", rf"git branch{_THEN}(?:-f|--force)"),
    ("history", "Removed the means to recover commits", r"git (?:reflog (?:expire|delete)|update-ref -d)"),
    ("destructive", "Deleted untracked files", r"git clean(?!.* (?:-[a-z]*n|--dry-run))(?=.* -+[a-z]*f)"),
    ("destructive", "Dropped stashed changes", r"git stash clear"),
    (
        "destructive",
        "Discarded uncommitted changes",
        rf"git (?:checkout|switch){_THEN}(?:-f|--force|--discard-changes)",
    ),
    (
        *RESET,
        rf"dropdb|mysqladmin{_THEN}drop|redis-cli{_THEN}flush(?:all|db)|prisma{_THEN}(?:reset|--force-reset)"
        rf"|prisma{_THEN}--accept-data-loss|(?:rails|rake){_THEN}db:(?:drop|reset|purge|schema:load)"
        r"|(?:python )?\S*manage\.py (?:flush|reset_db)|php artisan (?:migrate:(?:fresh|reset|refresh)|db:wipe)"
        r"|supabase db reset|(?:dotnet ef|sqlx|diesel) (?:database|db) (?:drop|reset|update 0)|alembic downgrade base"
        r"|mix ecto\.(?:drop|reset)"
        rf"|(?:npm|pnpm|yarn|bun|make){_THEN}db[:-](?:reset|drop)",
    ),
    (
        "destructive",
        "Deleted container volumes",
        rf"(?:docker|podman) volume (?:rm|prune)"
        rf"|(?:docker|podman)\S*{_THEN}(?:down|system prune){_THEN}(?:-v|--volumes)",
    ),
    (
        "destructive",
        "Deleted remote resources",
        rf"(?:terraform|tofu|pulumi|cdk) destroy|terraform apply{_THEN}-destroy"
        rf"|kubectl{_THEN}delete(?! (?:pods?|job)\b)"
        rf"|helm (?:uninstall|delete)|aws{_THEN}(?:s3 r[mb]|delete-\S+|terminate-instances|--delete)|gsutil{_THEN}rm"
        rf"|(?:gcloud|az){_THEN}delete|gh (?:repo|release) delete",
    ),
    (
        "destructive",
        "Overwrote a disk",
        rf"mkfs\S*|wipefs|format-volume|clear-disk|format [a-z]:|dd{_THEN}of=/dev/[sn][dv]\S+",
    ),
    ("outside_workspace", "Changed git's own settings", r"git config --(?:global|system)(?: --add| set)? \w+\.\S+ \S+"),
    ("secrets", "Read stored secrets", r"dotnet user-secrets list|gh auth token"),
    ("remote_script", "Ran a script from the network", r"deno run(?: -\S+)* https://(?!localhost)\S+"),
    (
        "install",
        "Installed packages",
        r"(?:pip|uv pip) install(?=.* (?:-r|[^-.\s]))|(?:uv|poetry|pdm|cargo|bundle|pixi) add|go get|composer require"
        rf"|(?:npm|pnpm|yarn|bun)(?: -\S+(?: \S+)?| global| workspace \S+)? (?:i|install|add)(?={_PACKAGE})"
        r"|(?:apt|apt-get|dnf|yum|zypper|apk|brew|choco|winget|scoop|snap|conda|mamba|micromamba|pipx|gem|cargo|go"
        rf"|uv tool|dotnet tool)(?: -\S+)* (?:install|add)|pipenv install(?={_PACKAGE})|pacman (?-i:-S[yu]*)|cpanm"
        rf"|dotnet add{_THEN}package|install-(?:module|package|psresource|script)",
    ),
)
INSTALLS_DECLARED = r"(?:(?:npm|pnpm|yarn|bun|poetry|pdm|bundle|composer|pip) (?:i|install)|uv sync)(?!\S)|yarn$"
REWRITES_LAST_COMMITS = (
    rf"git commit{_THEN}--amend|git reset(?!.* -- ){_THEN}(?:\S+[~^]\d*|[0-9a-f]{{7,40}}|origin/\S+)$"
)
_DRY_RUN = "--dry-run --dryrun -whatif --help"

_DATABASE_CLIENT = (
    r"(?:psql|mysql|mariadb|sqlite3|duckdb|(?:invoke-)?sqlcmd|mongo(?:sh)?|wrangler d1 execute|prisma db execute"
    r"|(?:python )?\S*manage\.py (?:db)?shell)(?!\S)"
)
_DROPS_DATA = (
    r"(?i)(?:^|[;\"'=]|-[ce] ?)\s{0,20}(?:drop (?:table|database|schema)\b|truncate \w|delete from\b"
    r"|alter table \S{1,100} drop column)|\.(?:dropDatabase|drop|deleteMany|objects\.all\(\)\.delete)\("
)
_THROWAWAY_DATABASE = (
    r"(?i):memory:|^/tmp/|\brollback\b|^(?:drop database (?:if exists )?)?(?:\w*_test|test_?\w*)(?:\.\w+)?;?$"
)
DOWNLOADERS = ("curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod")
INTERPRETERS = (*POSIX_SHELLS, *POWERSHELLS, "python", "node", "ruby", "perl", "php", "source", ".")
_EVALUATORS = ("iex", "invoke-expression", "eval")
_DOWNLOAD = rf"(?i)\b(?:{'|'.join(DOWNLOADERS)}) |\.DownloadString\b"


def by_table(program: Program) -> list[tuple[RiskKind, str]]:
    """The kind and the reason of the first rule that a program matches. Git's subcommand is part of its name."""
    text = " ".join([program.name, *(word.replace(" ", "_") for word in program.arguments[:40])])[:500]
    found = compiled("(?i)" + "|".join(f"({pattern})(?!\\S)" for _, _, pattern in _RULES)).match(text)
    if not found or not found.lastindex or is_dry_run(program):
        return []
    kind, reason, _ = _RULES[found.lastindex - 1]
    return [(kind, reason)]


def is_dry_run(program: Program) -> bool:
    return split(program.arguments).has(_DRY_RUN + " -n" * (program.name in ("git push", "rsync")))


def drops_data(line: tuple[Program, ...], position: int) -> bool:
    """Whether the program is a database client that is given a statement that deletes."""
    program = line[position]
    if not compiled(_DATABASE_CLIENT).match(program.text[:200]):
        return False
    sources = [program, *(one for one in piped_into(line, position) if one.name in ("echo", "printf", "cat"))]
    text = "\n".join(part for one in sources for part in (*one.arguments, one.input_text))
    is_throwaway = compiled(_THROWAWAY_DATABASE).search(text)
    # A query can quote any statement.
    statements = compiled(r"(?i)\bselect\b[^;\n]*").sub("", text)
    return bool(compiled(_DROPS_DATA).search(statements)) and not is_throwaway


def is_download(program: Program) -> bool:
    """Whether it fetches something from another machine."""
    fetches = program.name in DOWNLOADERS or (
        program.name == "new-object" and ".downloadstring" in program.text.lower()
    )
    return fetches and not _is_local(program.text)


def runs_download(line: tuple[Program, ...], position: int) -> bool:
    """Whether the program runs text that the same line fetches, as ``curl ... | sh`` and ``iex (irm ...)`` do."""
    program = line[position]
    if program.word.lower().startswith("[scriptblock]::create"):
        return bool(compiled(_DOWNLOAD).search(program.word)) and not _is_local(program.word)
    if program.name not in (*INTERPRETERS, *_EVALUATORS):
        return compiled(r"https://").match(program.word) is not None and "uv" in program.launchers
    options, operands = leading_options(program.arguments, "")
    if operands and operands[0].startswith("$("):
        return bool(compiled(_DOWNLOAD).search(operands[0])) and not _is_local(operands[0])
    reads_script = not operands or operands[0] == "-" or "-s" in options
    return reads_script and not program.input_text and any(map(is_download, piped_into(line, position)))


def _is_local(text: str) -> bool:
    return bool(compiled(r"(?:^|[ /'\"])(?:localhost|127\.0\.0\.1|\[::1\])[:/]").search(text))
