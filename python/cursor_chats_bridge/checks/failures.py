"""Which failures still stand at the end of a chat, and which test runs leave a doubt."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from ..shell import effects, exit_codes, git
from ..shell.patterns import compiled
from ..shell.programs import Program, programs
from ..shell.steps import Step
from ..text import paths
from .coverage import Coverage, recognise
from .error_lines import signature
from .sequence import StepChecks, checks_in_order
from .verdicts import INTERRUPTED, Check, could_not_start

# Programs that only look, or that tidy up. Their exit code is an answer, such as "not found", and no failure.
_PROBES = (
    r"(?:which|where|whereis|type|command|test|\[\[?|ls|dir|cat|head|tail|wc|stat|file|find|fd|[ef]?grep|rg|ag|findstr"
    r"|diff|cmp|fc|jq|yq|sed|awk|sort|uniq|cut|tr|tree|du|df|echo|printf|pwd|date|sleep|true|false|exit|for|printenv"
    r"|env|ps|pgrep|pkill|kill|killall|taskkill|tasklist|lsof|netstat|ss|nc|ping|dig|nslookup|curl|wget|iwr|irm|gci|gc"
    r"|rm|del|rmdir|mkdir|chmod|cp|mv|source|\.|set|pg_isready|psql|sqlite3|mysql|redis-cli|gh|pre-commit|open"
    r"|(?:test|compare|resolve|remove|stop)-\w+|invoke-(?:webrequest|restmethod)|id|getent|readlink|realpath|fuser"
    r"|git (?!(?:push|pull|commit|merge|rebase|cherry-pick|clone|am)(?!\S))\S+|pidof|hash|pkg-config|dpkg-query"
    r"|(?:dpkg|rpm|pacman) -[lsqQ]\w*|go env|pip check|(?:python|node|ruby|perl|php|tsx) (?:-[cepr]|-|--eval)"
    r"|\S+ (?:(?:compose|pip|image|container|volume|network|config|tool|auth|sts) )?(?:--prefix|ls|list|show|view|info"
    r"|inspect|ps|logs|status|get|get-caller-identity|query|whoami|is-\w+|-[vV]$|describe|outdated|audit|why|version"
    r"|help)|.* (?:--version|--help|-version|--list))(?!\S)"
)
# The numbers of later commands and of later requests at which a chat has left a failure behind.
_CHECK_LIFETIME = (50, 10)
_OTHER_LIFETIME = (10, 2)


@dataclass(frozen=True, slots=True)
class Result:
    step: Step
    # None for a command that is no test, build or linter.
    check: Check | None
    # The failed runs of the same work that led up to it, the latest first.
    earlier: tuple[Step, ...] = ()

    @property
    def is_test(self) -> bool:
        return self.check is not None and self.check.runner.kind == "test"

    @property
    def repeats(self) -> int:
        """How many runs in a row, this one included, have reported the same errors."""
        errors = signature(self.step.output) if self.earlier else None
        return 1 + len(list(takewhile(lambda step: errors and signature(step.output) == errors, self.earlier)))


@lru_cache(maxsize=4096)
def covers(wide: Check, narrow: Check) -> bool:
    """Whether a pass of ``wide`` shows that ``narrow`` would pass."""
    if not narrow.has_run:
        return wide.runner.kind == narrow.runner.kind
    if any(covers(inner, narrow) for inner in wide.inner if not inner.runner.is_script):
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
    is_same = theirs.name == ours.name and (not ours.is_script or wide.scope.folder == narrow.scope.folder)
    if is_same or theirs.name in (ours.includes, *wide.started):
        return True
    runs_one_file = "file" in (ours.operands, theirs.operands)
    if ours.kind != theirs.kind or runs_one_file or not (ours.is_script or theirs.is_script):
        return False
    tools = [(run.started - {"npm", "make"}) if run.runner.is_script else {run.runner.name} for run in (wide, narrow)]
    if all(tools):
        return tools[0] >= tools[1]
    # Of a script whose output names no runner, the language is all that is known.
    is_any_language = not ours.language or (theirs.is_script and not theirs.language)
    return ours.language == theirs.language or (ours.is_script and is_any_language)


def standing_failures(steps: Iterable[Step]) -> list[Result]:
    """The recent failures that no later run of the same work made good: tests first, then the latest first."""
    sequence = checks_in_order(steps)
    failures: list[Result] = []
    for step, runs in _recent(sequence, *_CHECK_LIFETIME):
        if not step.took_effect:
            continue
        before = failures
        failures = [failure for failure in failures if not _is_ended_by(failure, step, runs)]
        for check in _failed_in(step, runs):
            same = [failure for failure in before if _is_same_work(failure, Result(step, check))]
            failures.append(Result(step, check, (same[-1].step, *same[-1].earlier) if same else ()))
    latest = {id(step) for step, _ in _recent(sequence, *_OTHER_LIFETIME)}
    lasting = [failure.check for failure in failures if failure.check and _is_lasting(failure.check)]
    # Once the agent has turned to other things, a failure says nothing new beside that of a wider run.
    widest = [run for run in lasting if all(covers(run, other) or not covers(other, run) for other in lasting)]
    failures = [failure for failure in failures if id(failure.step) in latest or failure.check in widest]
    return sorted(failures, key=lambda failure: (failure.is_test, failure.check is not None))[::-1]


def _recent(sequence: StepChecks, commands: int, requests: int) -> StepChecks:
    """The end of a chat, from the last so many commands or requests on, whichever is shorter."""
    for number, (step, _) in reversed(list(enumerate(sequence))):
        commands, requests = commands - bool(step.command), requests - (step.action == "prompt")
        if not (commands and requests):
            return sequence[number:]
    return sequence


def _is_lasting(check: Check) -> bool:
    """Whether it is one of the project's own checks, as opposed to a trial or a one-off script."""
    return check.has_run and check.runner.operands != "file"


def _failed_in(step: Step, runs: tuple[Check, ...]) -> list[Check | None]:
    """The checks of a step that failed, or None for another program that did."""
    if failed := [check for check in runs if check.verdict == "failed"]:
        # A linter that is not installed was only tried.
        return [check for check in failed if check.has_run or check.runner.kind == "test"]
    # 124 is the code of a server that "timeout" ended.
    if not (step.command and (step.exit_code or step.status == "error")) or step.exit_code in (*INTERRUPTED, 124):
        return []
    line = programs(step.command)
    if not (last := _last_program(line)) or is_probe(last) or "nothing to commit" in step.output:
        return []
    # Robocopy reports the kinds of work that it did with the codes below 8.
    if (last.name == "robocopy" and (step.exit_code or 8) < 8) or could_not_start(step):
        return []
    if recognise(last, ""):
        # It is not known which member of the chain failed, but a pass of the last would make it good.
        return [check for check in runs if line[check.position] is last and check.verdict == "unknown"]
    return [] if exit_codes.was_refused(step.command, step.exit_code, step.output) else [None]


def _is_ended_by(failure: Result, step: Step, runs: tuple[Check, ...]) -> bool:
    """Whether a later step did the failed work again, or deleted it."""
    if not (old := failure.check):
        is_repeated = step.exit_code is not None and _work(failure.step) in map(_work_of, programs(step.command))
        is_deleted = any(paths.last_part(path) in _work(failure.step).split()[:1] for path in deleted_paths(step))
        has_ended = step.exit_code == 0 or None in _failed_in(step, runs)
        return (is_repeated and has_ended) or is_deleted
    is_deleted = any(_checked_only(old, path) for path in deleted_paths(step))
    return is_deleted or any(_supersedes(check, old) for check in runs)


def _supersedes(check: Check, old: Check) -> bool:
    """Whether a later run of the same work came to an end, so that the old failure no longer stands."""
    has_verdict = check.verdict in ("passed", "failed") and (check.has_run or not old.has_run)
    return (has_verdict or (check.ends_well and old.projects <= check.projects)) and covers(check, old)


def _is_same_work(first: Result, second: Result) -> bool:
    if first.check and second.check:
        return covers(first.check, second.check) or covers(second.check, first.check)
    return first.check is second.check and _work(first.step) == _work(second.step)


def deleted_paths(step: Step) -> list[str]:
    """The keys of the files and folders that a step deletes."""
    if step.action == "delete":
        return [step.path]
    changes = effects.file_effects(step.command)
    return [paths.resolve(effect.path, step.path) for effect in changes if effect.kind == "delete"]


def _checked_only(check: Check, path: str) -> bool:
    named = check.scope.targets - {check.scope.folder}
    return bool(named) and all(paths.contains(path.removesuffix(".py"), target) for target in named)


def is_probe(program: Program) -> bool:
    """Whether the program only looks or tidies up."""
    # A tool that is called by its bare name, with nothing to work on, can only report.
    is_bare = not program.arguments and not compiled(r"[./\\]").search(program.word)
    return is_bare or bool(compiled(_PROBES).match(git.subcommand(program).text[:300]))


def _last_program(line: tuple[Program, ...]) -> Program | None:
    """The program whose exit code is the line's."""
    places = (place for place in reversed(range(len(line))) if not exit_codes.is_cmdlet(line[place]))
    return next((line[place] for place in places if exit_codes.reaches_end(line, place)), None)


def _work(step: Step) -> str:
    last = _last_program(programs(step.command))
    return _work_of(last) if last else ""


def _work_of(program: Program) -> str:
    """A name for what a program does, which is the same for a retry with other options: a script, or a subcommand."""
    text = git.subcommand(program).text[:300]
    if compiled(r"\S+ (?:pip )?(?:install|add|ci|i|sync|restore)(?!\S)").match(text) and program.name != "git":
        return "install"
    script = compiled(r"[^\s\\/]+\.(?:sh|ps1|py|[cm]?[jt]s|rb|php)(?: \w+)?(?!\S)").search(text)
    named = compiled(r"\S+(?: run)?(?: \w\S*)?").match(text)
    return script[0] if script else named[0] if named else ""


def doubtful_test(steps: list[Step]) -> Result | None:
    """Of the last round of test runs, the latest whose result is unknown or that ran no test."""
    later: list[Check] = []
    projects = {name for _, runs in checks_in_order(steps) for check in runs for name in check.projects}
    for step, runs in reversed(_recent(checks_in_order(steps), *_CHECK_LIFETIME)):
        if later and step.action in ("edit", "delete"):
            break
        for check in reversed([check for check in runs if check.runner.kind == "test" and step.status != "running"]):
            # A filter that matched nothing is put right by any later run.
            is_settled = any(check.verdict == "no_tests" or covers(run, check) for run in later)
            # With no sign of a second .NET project, doubting the end of a cut run would alert on most good ones.
            is_likely_whole = check.ends_well and len(check.projects) == len(projects) == 1
            if check.verdict in ("unknown", "no_tests") and _is_lasting(check) and not (is_settled or is_likely_whole):
                return Result(step, check)
            later.append(check)
    return None
