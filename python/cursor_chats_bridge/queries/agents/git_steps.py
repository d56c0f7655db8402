"""Whether a step committed or pushed."""

from __future__ import annotations

from ...shell import git
from ...shell.patterns import compiled
from ...shell.programs import programs
from ...shell.steps import Step
from ...text.terminal import clean_output

_REFUSAL = r"^(?:(?:fatal|error): |nothing (?:added )?to commit|no changes added to commit| ! \[).*"
_IDLE = {"--dry-run", "--help", "-h"}
_SUCCESS = {"commit": r"^\[.{1,300}\] ", "push": r"^ *[+*]? *(?:\S+\.\.\S+|\[new \w+\]) .*->|^Everything up-to-date"}


def runs(step: Step, verb: str) -> bool:
    """Whether a step runs ``git commit`` or ``git push``, other than as a dry run."""
    line = map(git.subcommand, programs(step.command)) if step.took_effect and verb in step.command else ()
    return any(program.name == f"git {verb}" and not _IDLE.intersection(program.arguments) for program in line)


def has_worked(step: Step, verb: str) -> bool:
    """Whether such a step is known to have succeeded."""
    output = clean_output(step.output)
    return bool(compiled(_SUCCESS[verb]).search(output)) or (
        step.exit_code == 0 and not compiled(_REFUSAL).search(output)
    )


def refusal(step: Step, verb: str) -> str | None:
    """Why such a step failed, if it is known to have. In a chain, the failure may be a later program's."""
    if has_worked(step, verb) or git.subcommand(programs(step.command)[-1]).name != f"git {verb}":
        return None
    line = compiled(_REFUSAL).search(clean_output(step.output))
    return line[0].strip() if line else f"exit {step.exit_code}" if step.exit_code else None
