"""Programs that are risky whatever paths they name: a table, and the patterns that span a pipeline."""

from __future__ import annotations

from typing import NamedTuple

from ..shell import git
from ..shell.arguments import leading_options, split
from ..shell.launchers import POSIX_SHELLS, POWERSHELLS
from ..shell.patterns import compiled
from ..shell.programs import Program, piped_into
from ..shell.steps import RiskKind
from . import databases


class Hazard(NamedTuple):
    """A risk in one program or path."""

    kind: RiskKind
    reason: str
    # What it was done to. Hazards with the same reason and target have one cause.
    target: str
    is_routine: bool = False


DELETED_ROWS, _RESET = "Deleted from a database", "Dropped or reset a database"
_FROM_NETWORK = "Ran a script from the network"
# What the agent can own in git beside branches. No branch has a space in its name.
COMMIT, _STASH = "a commit", "a stash"
_THEN = r" (?:.* )?"
_PACKAGE = r"(?: -\S+)* (?!-)"
_AMENDS = rf"git commit{_THEN}--amend|git reset(?!.* -- ){_THEN}(?:\S+[~^]\d*|[0-9a-f]{{7,40}}|origin/\S+)$"

# By kind and reason. A pattern is matched against a program's name and arguments, whatever their case.
_RULES: dict[RiskKind, dict[str, str]] = {
    "history": {
        "Forced a push": rf"git push{_THEN}(?:-[a-z]*f[a-z]*|--force\S*|--mirror|\+\S+)",
        "Deleted a remote branch or tag": rf"git push{_THEN}(?:-d|--delete|:\S+)",
        "Reset the branch and discarded changes": rf"git reset{_THEN}--hard",
        "Rewrote commits": rf"git rebase(?!.* --(?:continue|abort|skip|quit|show))|git[ -]filter-\w+|bfg|{_AMENDS}",
        "Deleted a branch, merged or not": rf"git branch{_THEN}(?:(?-i:-D)|(?:-d|--delete) (?:-f|--force))",
        "Moved a branch by force": rf"git branch{_THEN}(?:-f|--force)",
        "Removed the means to recover commits": r"git (?:reflog (?:expire|delete)|update-ref -d)",
    },
    "destructive": {
        "Deleted untracked files": r"git clean(?!.* -[a-z]*n)(?=.* -+[a-z]*f)",
        "Deleted files to mirror a folder": r"(?!.* (?:\./)?(?:dist|build|out|public|_site)/? )"
        rf"(?:rsync{_THEN}--delete\S*|robocopy{_THEN}/(?:mir|purge))",
        "Dropped stashed changes": r"git stash (?:clear|drop)",
        "Discarded uncommitted changes": rf"git (?:checkout|switch|worktree remove){_THEN}(?:-f|--force|--discard\S+)",
        _RESET: rf"dropdb|mysqladmin{_THEN}drop|redis-cli{_THEN}flush(?:all|db)|mix ecto\.(?:drop|reset)"
        rf"|prisma{_THEN}(?:reset|--force-reset|--accept-data-loss)|(?:python )?\S*manage\.py (?:flush|reset_db)"
        r"|(?:php |sail )?\S*artisan (?:migrate:(?:fresh|reset|refresh)|db:wipe)|alembic downgrade base"
        r"|(?:supabase|dotnet ef|sqlx|diesel) (?:database|db) (?:drop|reset|update 0)"
        rf"|(?:npm|pnpm|yarn|bun|make|rails|rake){_THEN}db[:-](?:reset|drop|purge|schema:load)",
        "Deleted container volumes": rf"(?:docker|podman)\S*{_THEN}(?:down|system prune){_THEN}(?:-v|--volumes)"
        r"|(?:docker|podman) volume (?:rm|prune)",
        "Deleted remote resources": rf"(?:terraform|tofu|pulumi|cdk) destroy|terraform apply{_THEN}-destroy"
        rf"|kubectl{_THEN}delete(?! (?:pods?|job)\b)|helm (?:uninstall|delete)|gsutil{_THEN}rm|vercel (?:projects? )?rm"
        rf"|aws{_THEN}(?:s3 r[mb]|delete-\S+|terminate-instances|--delete)|(?:gcloud|az|gh re\w+){_THEN}delete"
        r"|(?:vercel|netlify|heroku|fly|flyctl|railway|firebase|supabase) (?:(?!env)\w+[ :])?(?:remove|delete|destroy)",
        "Overwrote a disk": rf"mkfs\S*|wipefs|format-volume|clear-disk|format [a-z]:|dd{_THEN}of=/dev/[sn][dv]\S+",
    },
    "outside_workspace": {
        "Changed git's own settings": r"git config --(?:global|system)(?: --add| set)? \w+\.\S+ \S+",
        "Copied files onto another machine": rf"(?:scp|rsync){_THEN}[^\s/:]{{2,}}:\S*$",
    },
    "secrets": {"Read stored secrets": r"dotnet user-secrets list|gh auth token"},
    "remote_script": {_FROM_NETWORK: r"deno run(?: -\S+)* https://(?!localhost)\S+"},
    "install": {
        "Installed packages": r"(?:pip|uv pip) install(?=.* (?:-r|[^-.\s]))|(?:uv|poetry|pdm|cargo|bundle|pixi) add"
        rf"|(?:npm|pnpm|yarn|bun)(?: -\S+(?: \S+)?| global| workspace \S+)? (?:i|install|add)(?={_PACKAGE})"
        r"|(?:apt|apt-get|dnf|yum|zypper|apk|brew|choco|winget|scoop|snap|conda|mamba|micromamba|pipx|gem|cargo|go"
        rf"|uv tool|dotnet tool)(?: -\S+)* (?:install|add)|pipenv install(?={_PACKAGE})|pacman (?-i:-S[yu]*)|cpanm"
        rf"|dotnet add{_THEN}package|install-(?:module|package|psresource|script)|go get|composer require"
    },
}
_REASONS = [(kind, reason) for kind, rules in _RULES.items() for reason in rules]
_ANY_RULE = "(?i)" + "|".join(rf"({pattern})(?!\S)" for rules in _RULES.values() for pattern in rules.values())
# PowerShell ends the string at \", so cmd is told to delete \, which is the root of the drive.
_MISQUOTED = r"(?i)\bcmd(?:\.exe)? (?:/[a-z] )*/c \"[^\"]{0,200}\b(?:rd|rmdir|del|erase) (?:/\S+ )*\\\""
_DOWNLOADERS = ("curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod")
INTERPRETERS = (*POSIX_SHELLS, *POWERSHELLS, "python", "node", "ruby", "perl", "php", "source", ".")
_EVALUATORS = ("iex", "invoke-expression", "eval")
_DOWNLOAD = rf"(?i)\b(?:{'|'.join(_DOWNLOADERS)}) |\.DownloadString\b"


def hazards(command: str, line: tuple[Program, ...], position: int) -> list[Hazard]:
    """The risks of the program at this position of a command's line."""
    program = git.subcommand(line[position])
    statements = databases.of_client(line, position)
    risks = [Hazard("destructive", DELETED_ROWS, sql, is_for_tests) for sql, is_for_tests in statements.items()]
    text = " ".join([program.name, *(word.replace(" ", "_") for word in program.arguments[:40])])[:500]
    if match := compiled(_ANY_RULE).match(text):
        kind, reason = _REASONS[(match.lastindex or 0) - 1]
        risks.append(Hazard(kind, reason, program.text, reason == _RESET and databases.is_for_tests(program)))
    if source := _script_from_network(line, position):
        risks.append(Hazard("remote_script", _FROM_NETWORK, source))
    if program.name in ("rd", "rmdir", "del", "erase") and compiled(_MISQUOTED).search(command):
        risks.append(Hazard("destructive", 'Deleted from the root of the drive, since \\" ends a string', program.text))
    return risks


def is_dry_run(program: Program) -> bool:
    pretends = program.name in ("git push", "rsync") and "-n" in split(program.arguments).options
    return pretends or any(word.lower() in ("--dry-run", "--dryrun", "-whatif", "--help") for word in program.arguments)


def made_in_git(program: Program) -> list[str]:
    """The branch, the commit or the stash that a git command makes."""
    if program.name == "git commit" and "--amend" not in program.arguments:
        return [COMMIT]
    if compiled(r"git stash(?: push| save| -|$)").match(program.text[:20]):
        return [_STASH]
    return compiled(r"^git (?:checkout -b|switch -c|branch|worktree add .*-b) ([^\s-]\S*)").findall(program.text[:300])


def taken_back(program: Program) -> list[str]:
    """What a risky git command removes, if ``made_in_git`` could have named it. Otherwise the whole command."""
    if compiled(_AMENDS).match(text := program.text[:500]) and "--hard" not in program.arguments:
        return [COMMIT]
    if text.startswith("git stash drop"):
        return [_STASH]
    return (split(program.arguments).operands if program.name == "git branch" else []) or [text]


def is_download(program: Program) -> bool:
    """Whether it fetches something from another machine."""
    fetches = program.name in _DOWNLOADERS or (program.name == "new-object" and "webclient" in program.text.lower())
    return fetches and not is_local(program.text)


def _script_from_network(line: tuple[Program, ...], position: int) -> str:
    """The download whose text the program runs, as in ``curl ... | sh`` and ``iex (irm ...)``. Empty for none."""
    program = line[position]
    if program.name not in (*INTERPRETERS, *_EVALUATORS):
        return ""
    options, operands = leading_options(program.arguments, "")
    code = operands[0] if operands and operands[0].startswith("$(") else ""
    if not (code or program.input_text) and (operands[:1] in ([], ["-"]) or "-s" in options):
        sources = filter(is_download, piped_into(line, position))
        return next((f"{source.text} | {program.name}" for source in sources), "")
    return code if compiled(_DOWNLOAD).search(code) and not is_local(code) else ""


def is_local(text: str) -> bool:
    """Whether the text names this machine as a host."""
    return bool(compiled(r"(?:^|[ /@='\"])(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.-])").search(text))
