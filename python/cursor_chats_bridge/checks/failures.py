"""Which failures still stand at the end of a chat, and which test runs leave a doubt."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from ..shell import effects, exit_codes, git
from ..shell.patterns import compiled
from ..shell.programs import Program, programs
from ..shell.steps import Step
from ..text import paths
from ..text.terminal import clean_output
from .runners import Coverage, recognise
from .sequence import checks_in_order
from .summaries import summaries
from .verdicts import INTERRUPTED, NOT_FOUND, NOT_STARTED, Check

# Programs that only look, or that tidy up. Their exit code is an answer, such as "not found", and no failure.
_PROBES = (
    r"(?:which|where|whereis|type|command|test|\[\[?|ls|dir|cat|head|tail|wc|stat|file|find|fd|[ef]?grep|rg|ag|findstr"
    r"|diff|cmp|fc|jq|yq|sed|awk|sort|uniq|cut|tr|tree|du|df|echo|printf|pwd|date|sleep|true|false|exit|for|printenv"
    r"|env|ps|pgrep|pkill|kill|killall|taskkill|tasklist|lsof|netstat|ss|nc|ping|dig|nslookup|curl|wget|iwr|irm|gci|gc"
    r"|sls|rm|del|rmdir|mkdir|source|\.|set|pg_isready|psql|sqlite3|mysql|redis-cli|gh|pre-commit|open|select|stop-process"
    r"|(?:get|test|compare|select|resolve|measure|where|format|write|out)-\w+|invoke-(?:webrequest|restmethod)|remove-item"
    r"|git (?!(?:push|pull|commit|merge|rebase|cherry-pick|clone|am)(?!\S))\S+"
    r"|id|getent|readlink|realpath|fuser|pidof|hash|pkg-config|dpkg-query"
    r"|(?:dpkg|rpm|pacman) -[lsqQ]\w*|go env|pip check"
    r"|\S+ (?:(?:compose|pip|image|container|volume|network|config|tool|auth|sts) )?"
    r"(?:--prefix|ls|list|show|view|info|inspect|ps|logs|status|get|get-caller-identity|query|whoami|is-\w+|-[vV]$"
    r"|describe|outdated|audit|why|version|help)"
    r"|(?:python|node|ruby|perl|php|tsx) (?:-[cepr]|-|--eval)|.* (?:--version|--help|-version))(?!\S)"
)
# The exit code of a server that "timeout" ended, or of a program whose reader left.
_ENDED_ON_PURPOSE = (124, 141)
# The oldest failures are forgotten past this many, which keeps the comparisons linear.
_MAX_STANDING = 100


@dataclass(frozen=True, slots=True)
class Result:
    step: Step
    # None for a command that is no test, build or linter.
    check: Check | None

    @property
    def is_test(self) -> bool:
        return self.check is not None and self.check.runner.kind == "test"


@lru_cache(maxsize=4096)
def covers(wide: Check, narrow: Check) -> bool:
    """Whether a pass of ``wide`` shows that ``narrow`` would pass."""
    if not narrow.has_run:
        return wide.runner.kind == narrow.runner.kind
    if any(covers(inner, narrow) for inner in wide.inner if inner.runner.formats != "*"):
        return True
    scopes = [scope for scope in (wide.scope, wide.other_scope) if scope]
    if narrow.runner.kind == "build":
        scopes = [_compiled_for(wide, scope) for scope in scopes]
    return _does_work_of(wide, narrow) and any(
        ours.covers(theirs, wide.runner.operands == "names")
        for ours in scopes
        for theirs in filter(None, (narrow.scope, narrow.other_scope))
    )


def _compiled_for(check: Check, scope: Coverage) -> Coverage:
    """What a run compiles, which is no less for picking some tests by name."""
    if check.runner.kind != "test" or not check.runner.includes:
        return scope
    targets = frozenset([scope.folder]) if check.runner.operands == "names" else scope.targets
    return replace(scope, targets=targets, filters=frozenset())


def _does_work_of(wide: Check, narrow: Check) -> bool:
    ours, theirs = wide.runner, narrow.runner
    # The same script in another folder can start another runner.
    is_same = theirs.name == ours.name and (ours.formats != "*" or wide.scope.folder == narrow.scope.folder)
    if is_same or theirs.name in (ours.includes, *wide.started):
        return True
    if ours.kind != theirs.kind or "*" not in (ours.formats, theirs.formats):
        return False
    tools = [
        (one.started - {"npm", "make"}) if one.runner.formats == "*" else {one.runner.name} for one in (wide, narrow)
    ]
    if all(tools):
        return tools[0] >= tools[1]
    # Of a script whose output names no runner, the language is all that is known.
    scripts = [one for one in (ours, theirs) if one.formats == "*"]
    return ours.language == theirs.language or (ours.formats == "*" and not all(one.language for one in scripts))


def standing_failures(steps: Iterable[Step]) -> list[Result]:
    """The failures that nothing later made good, one a command: tests first, then the latest first."""
    failed: list[Result] = []
    other: Step | None = None
    edited_since_other = False
    for step, found in checks_in_order(steps):
        if not step.took_effect or not (step.command or failed or other):
            continue
        for check in found:
            # A build or a linter that has run again with no known result is not known to fail either.
            if check.has_run and (check.verdict in ("passed", "failed") or check.runner.kind != "test"):
                failed = [rest for old in failed[-_MAX_STANDING:] if (rest := _remainder(old, check))]
            elif check.ends_well:
                # What had failed no longer does. The run itself is left as a doubt.
                failed = [old for old in failed if not _is_outdated(old.check, check)]
            # A linter that is not installed was only tried.
            if check.verdict == "failed" and (check.has_run or check.runner.kind == "test"):
                failed = [old for old in failed if old.check != check] + [Result(step, check)]
        for path in deleted_paths(step) if failed else []:
            failed = [old for old in failed if old.check and not _checked_only(old.check, path)]
        if failed and (built := _builds_by_running(step)):
            failed = [old for old in failed if old.check and old.check.runner.name not in built]
        edited_since_other = edited_since_other or step.action == "edit"
        if _failed_otherwise(step, found):
            other, edited_since_other = step, False
        elif other and _got_past(step, other, found, edited_since_other):
            other = None
    results = [*failed, *([Result(other, None)] if other else [])]
    latest_first = sorted(results, key=lambda result: (result.is_test, result.check is not None))[::-1]
    return [one for n, one in enumerate(latest_first) if all(one.step is not seen.step for seen in latest_first[:n])]


def _is_outdated(failure: Check | None, later: Check) -> bool:
    return failure is not None and covers(later, failure) and failure.projects <= later.projects


def _remainder(failure: Result, later: Check) -> Result | None:
    """The part of a failed run that a later run has not repeated."""
    old = failure.check
    if not old or covers(later, old):
        return None
    if not 1 < len(old.scope.targets) <= 20:
        return failure

    def part(targets: frozenset[str]) -> Check:
        return replace(old, scope=replace(old.scope, targets=targets), other_scope=None)

    rest = frozenset(one for one in old.scope.targets if not covers(later, part(frozenset([one]))))
    return failure if rest == old.scope.targets else Result(failure.step, part(rest))


def _builds_by_running(step: Step) -> list[str]:
    """The builds that a ``cargo run``, ``dotnet run`` or ``go run`` has repeated without an error."""
    line = programs(step.command) if step.exit_code == 0 else ()
    builds = [
        f"{one.name} build" for one in line if compiled(r"(?:cargo|dotnet|go) run\b(?!.*--no-build)").match(one.text)
    ]
    return [
        name for name in builds if all(one.verdict != "failed" for one in summaries(clean_output(step.output), name))
    ]


def deleted_paths(step: Step) -> list[str]:
    """The keys of the files and folders that a step deletes."""
    if step.action == "delete":
        return [step.path]
    return [paths.resolve(one.path, step.path) for one in effects.file_effects(step.command) if one.kind == "delete"]


def _checked_only(check: Check, path: str) -> bool:
    named = check.scope.targets - {check.scope.folder}
    return bool(named) and all(paths.contains(path.removesuffix(".py"), target) for target in named)


def _is_probe(program: Program) -> bool:
    # A tool that is called by its bare name, with nothing to work on, can only report.
    is_bare = not program.arguments and not compiled(r"[./\\]").search(program.word)
    return is_bare or bool(compiled(_PROBES).match(git.subcommand(program).text[:300]))


def _failed_otherwise(step: Step, found: tuple[Check, ...]) -> bool:
    """Whether the step is a command that failed in something other than a check or a probe."""
    if step.action != "command" or step.exit_code in (*INTERRUPTED, *NOT_FOUND, *_ENDED_ON_PURPOSE):
        return False
    if not (step.exit_code or step.status == "error") or any(check.verdict != "passed" for check in found):
        return False
    if "nothing to commit" in step.output or compiled(NOT_STARTED).search(step.output[:1000]):
        return False
    line = programs(step.command)
    ending = [program for position, program in enumerate(line) if exit_codes.reaches_end(line, position)]
    # Robocopy reports the kinds of work that it did with the codes below 8.
    if ending and ending[-1].name == "robocopy" and (step.exit_code or 8) < 8:
        return False
    return bool(ending) and not _is_probe(ending[-1]) and not recognise(ending[-1], "")


def _got_past(step: Step, failure: Step, found: tuple[Check, ...], edited_since: bool) -> bool:
    """Whether a later command suggests that the agent reached its aim, perhaps another way."""
    if step.exit_code != 0:
        return False
    if found:
        return edited_since and all(check.verdict == "passed" for check in found)
    tried, done = _work(failure.command), _work(step.command)
    if "git push" in tried:
        return "git push" in done
    # Committing mends nothing but trouble with git.
    return any(not name.startswith("git ") for name in done) or (bool(done) and tried[-1].startswith("git "))


@lru_cache(maxsize=1024)
def _work(command: str) -> list[str]:
    """The names of the programs that are no probes."""
    return [git.subcommand(program).name for program in programs(command) if not _is_probe(program)]


def doubtful_test(steps: list[Step]) -> Result | None:
    """Of the last round of test runs, the latest whose result is unknown or that ran no test."""
    later: list[Check] = []
    projects = {name for _, found in checks_in_order(steps) for check in found for name in check.projects}
    for step, found in reversed(checks_in_order(steps)):
        if (later and step.action in ("edit", "delete")) or len(later) > _MAX_STANDING:
            break
        for check in reversed([check for check in found if check.runner.kind == "test"]):
            # A filter that matched nothing is put right by any later run.
            is_settled = any(check.verdict == "no_tests" or covers(one, check) for one in later)
            # With no sign of a second .NET project, doubting the end of a cut run would alert on most good ones.
            is_likely_whole = check.ends_well and len(check.projects) == len(projects) == 1
            if check.verdict in ("unknown", "no_tests") and not (is_settled or is_likely_whole):
                return Result(step, check)
            later.append(check)
    return None
