"""Programs that only start another: ``sudo``, ``uv run``, ``docker compose exec``, ``bash -c`` and the like."""

from __future__ import annotations

from dataclasses import dataclass

from ..text import paths
from .arguments import leading_options
from .patterns import compiled

POSIX_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "fish")
POWERSHELLS = ("pwsh", "powershell")


@dataclass(frozen=True)
class Launcher:
    # Its options that take a value.
    with_value: str = ""
    # The words that may follow it, of which one must.
    verbs: str = ""
    # How many operands stand before the command, such as a container's name.
    operands: int = 0
    # The options that name the folder in which the command runs.
    folder: str = ""
    # Whether the command runs in a container or on another machine.
    is_remote: bool = False
    optional_verbs: str = ""


@dataclass(frozen=True)
class Launch:
    words: list[str]
    folder: str
    is_remote: bool


_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --entrypoint --mount "
    "--platform --index -f --file --profile --project-name --context"
)
_LAUNCHERS = {
    name: launcher
    for names, launcher in {
        "sudo doas": Launcher("-u -g -h -p"),
        "time nohup exec builtin call winpty cross-env dotenvx stdbuf unbuffer corepack command": Launcher(),
        "setsid chronic caffeinate gsudo busybox proxychains proxychains4 torsocks strace": Launcher(),
        "rtk": Launcher(optional_verbs="proxy test err summary"),
        "watch ionice sshpass": Launcher("-n -c -p -f"),
        "flock chroot": Launcher("-w", operands=1),
        "op doppler infisical railway devbox volta": Launcher("--env-file --env --config --project --node", "run"),
        "direnv aws-vault": Launcher(verbs="exec", operands=1),
        "env": Launcher("-u -C --chdir", folder="-C --chdir"),
        "nice": Launcher("-n"),
        "timeout gtimeout": Launcher("-k -s --kill-after --signal", operands=1),
        "xvfb-run": Launcher("-s -n --server-args"),
        "xargs": Launcher("-I -n -P -d -L"),
        "dotenv": Launcher("-e -f -c"),
        "c8 nyc": Launcher("-r --reporter"),
        "npx bunx pnpx uvx": Launcher("-p --package --from --with --python"),
        "uv": Launcher(
            "--with --python -p --project --directory --extra --group --package --env-file --with-requirements",
            "run",
            folder="--directory",
        ),
        "poetry pipenv pdm hatch rye pipx pixi": Launcher("-C --directory -e --spec", "run", folder="-C --directory"),
        "conda mamba micromamba": Launcher("-n --name -p --prefix", "run"),
        "coverage": Launcher("--source --rcfile --include --omit", "run"),
        "npm pnpm yarn bun": Launcher(
            "--prefix -C --dir --cwd --filter -F -w --workspace",
            "exec dlx x",
            folder="--prefix -C --dir --cwd --filter -F -w --workspace",
        ),
        "bundle mise asdf rbenv pyenv": Launcher(verbs="exec"),
        "docker podman docker-compose": Launcher(_CONTAINER, "exec run", 1, is_remote=True),
        "kubectl": Launcher("-n --namespace -c --container --context", "exec", 1, is_remote=True),
        "ssh": Launcher("-i -p -o -l -F -J -L -R", operands=1, is_remote=True),
        "wsl": Launcher("-d --distribution -u --user --cd", folder="--cd"),
    }.items()
    for name in names.split()
}
# An unknown program that is followed by one of these commands runs it, unless it only prints or looks up words.
_WRAPPED = r"git (?:push|reset|clean|checkout|rebase|commit|branch)$"
_MENTIONS = "echo printf write-host write-output man help tldr grep rg rem"
# Programs of a project that pnpm, yarn and bun also start by their bare name, as in "pnpm vitest".
_NODE_TOOLS = (
    "vitest jest mocha playwright cypress tsc vue-tsc tsx eslint prettier biome turbo nx prisma supabase rimraf"
)


def program_name(word: str) -> str:
    """The name in lower case, without folder, version or Windows extension: ``python`` for ``bin/python3.12``."""
    name = compiled(r"\.(?:exe|cmd|bat|com)$|(?<=.)@.*").sub("", paths.last_part(word[-300:]).lower())
    if compiled(r"(?:py|python[\d.]*w?|pypy3?)$").match(name):
        return "python"
    return "pip" if compiled(r"pip[\d.]+$").match(name) else name


def launched(words: list[str]) -> Launch | None:
    """The command that these words start, if the first is a launcher."""
    name, rest = program_name(words[0]), words[1:]
    if name == "python":
        return _python_module(rest) if "-m" in rest else None
    is_wrapper = compiled(_WRAPPED).match(" ".join(rest[:2])) and name not in _MENTIONS.split()
    launcher = _LAUNCHERS.get(name, Launcher() if is_wrapper else None)
    if not launcher or (name == "command" and rest[:1] in (["-v"], ["-V"])):
        return None
    options, rest = leading_options(rest, launcher.with_value)
    if name in ("docker", "podman") and rest[:1] == ["compose"]:
        rest = leading_options(rest[1:], launcher.with_value)[1]
    if name in ("pnpm", "yarn", "bun") and rest and rest[0] in _NODE_TOOLS.split():
        rest = ["exec", *rest]
    if rest and rest[0] in f"{launcher.verbs} {launcher.optional_verbs}".split():
        more, rest = leading_options(rest[1:], launcher.with_value)
        options |= more
    elif launcher.verbs:
        return None
    if launcher.operands:
        rest = leading_options(rest[launcher.operands :], launcher.with_value)[1]
    if name == "ssh" and rest:
        rest = ["sh", "-c", " ".join(rest)]
    folder = next((options[option] for option in launcher.folder.split() if option in options), "")
    return Launch(rest, folder, launcher.is_remote) if rest else None


def _python_module(words: list[str]) -> Launch | None:
    position = words.index("-m")
    is_for_python = not leading_options(words[:position], "-X -W")[1] and "-c" not in words[:position]
    return Launch(words[position + 1 :], "", False) if is_for_python and words[position + 1 :] else None


def inline_script(words: list[str], input_text: str) -> str | None:
    """The command line that a shell is given to run, as in ``bash -c``, ``pwsh -Command`` or ``cmd /c``."""
    name, rest = program_name(words[0]), words[1:]
    if name == "eval":
        return " ".join(rest)
    if name in POSIX_SHELLS:
        script = _after(rest, r"-[a-z]{0,4}c[a-z]{0,2}$")
        return script[0] if script else None if leading_options(rest, "-o")[1] else input_text or None
    if name in POWERSHELLS or name == "cmd":
        script = _after(rest, r"(?i)//?[ck]$" if name == "cmd" else r"(?i)-c(?:om(?:mand)?)?$")
        quoted = [f'"{word}"' if " " in word else word for word in script]
        return script[0] if len(script) == 1 else " ".join(quoted) or None
    return None


def script_file(words: list[str]) -> list[str]:
    """For ``bash test.sh -q`` or ``pwsh -File test.ps1``, the script and its arguments."""
    if program_name(words[0]) not in (*POSIX_SHELLS, *POWERSHELLS):
        return []
    options, rest = leading_options(words[1:], "-o -executionpolicy -ep -workingdirectory")
    return rest if rest and "-n" not in options and rest[0].lower().endswith((".sh", ".ps1", ".bash")) else []


def _after(words: list[str], option: str) -> list[str]:
    return next((words[number + 1 :] for number, word in enumerate(words) if compiled(option).match(word)), [])
