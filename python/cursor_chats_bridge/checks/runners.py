"""The test runners, compilers and linters that are recognised, and how much of a project a run of one covers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from ..shell import syntax
from ..shell.arguments import leading_options, split
from ..shell.patterns import compiled
from ..shell.programs import Program, join
from ..text import paths

Kind = Literal["test", "build", "types", "lint", "format"]


class Runner(NamedTuple):
    name: str
    kind: Kind
    # Matches a program's name and its subcommand.
    command: str
    # The names of its summary formats, separated by commas. "*" for a script, which can start any runner.
    formats: str = ""
    # The options that select part of the work. One that ends in "=" takes a value.
    filters: str = ""
    # The other options that take a value, besides COMMON_OPTIONS.
    with_value: str = ""
    # How its operands select: as "paths", as parts of "names", as dotted "modules", as Go "packages", or as "goals".
    operands: str = "paths"
    language: str = ""
    # The runner whose work it does first, as tests are compiled before they run.
    includes: str = ""
    exits_0_on_failure: bool = False


COMMON_OPTIONS = (
    "--config --mode --color --reporter --timeout --format --output-format --cache-dir --max-warnings -j --jobs"
)
_PYTEST_FILTERS = "-k= -m= --deselect= --ignore= --ignore-glob= --lf --last-failed"
_PYTEST_OPTIONS = (
    "-n -p -c -o -W -r --tb --cov --cov-report --cov-config --rootdir --junitxml --junit-xml --html --dist --basetemp "
    "--log-level --log-cli-level --log-file --capture --show-capture --import-mode --override-ini --confcutdir "
    "--asyncio-mode --ds --numprocesses --timeout-method --browser --base-url"
)
_JS_OPTIONS = (
    "-c --env --environment --pool --maxworkers --reporters --coveragereporters --coveragedirectory --outputfile"
)
_JEST_FILTERS = (
    "-t= --testnamepattern= --testpathpattern= --testpathpatterns= --testpathignorepatterns= --project= --grep= -g= "
    "--exclude= --shard= --onlychanged --changed --changedsince= --lastcommit --onlyfailures"
)
_CARGO_FILTERS = "--test= --bin= --lib --doc --skip= --exclude= --ignored"
_CARGO_OPTIONS = "--features -F --target --manifest-path --test-threads -D -W -A --profile"
_DOTNET_OPTIONS = (
    "-c --configuration -v --verbosity -l --logger -o --output -r --runtime -f --framework -a --arch -s --settings "
    "--collect --results-directory --blame-hang-timeout"
)
_MAVEN_OPTIONS = "-s -f -P -T"
_SCRIPT_FILTERS = f"{_JEST_FILTERS} {_PYTEST_FILTERS} --filter= -filter= -only= -tag= -run="
_NPM = r"(?:npm|pnpm|yarn|bun|turbo|nx|lerna)(?: run(?:-script)?(?: -s| --silent)?)?"
_TASK = r"(?:g?make|just|task|rake|composer|hatch|mise|deno task)(?: run)?"
_SUFFIX = r"(?:[:_-]\S+)?"
_CHECK = r"(?:check|verify|validate|(?<!npm )ci)"
_TEST_FILE = r"(?:python|node|tsx)(?= (?:\S*[\\/])?(?:test_\w+\.py|\S*\.test\.[cm]?[jt]s)(?!\S))"
# A script such as "make check", which is a test run only if a test runner's summary shows.
CHECK_SCRIPT = "check script"

# The first that matches counts.
RUNNERS = (
    Runner(
        "pytest",
        "test",
        r"py\.?test",
        "pytest",
        _PYTEST_FILTERS,
        _PYTEST_OPTIONS,
        language="python",
        includes="test file",
    ),
    Runner(
        "unittest",
        "test",
        r"unittest(?: discover)?|(?:python \S*)?manage\.py test|django-admin test",
        "unittest",
        "-k= -p= --tag= --exclude-tag=",
        "-t --settings",
        "modules",
        "python",
    ),
    Runner("jest", "test", "jest|react-scripts test", "jest", f"{_JEST_FILTERS} -o", _JS_OPTIONS, "names", "js"),
    Runner("vitest", "test", "vitest(?: run)?", "vitest", _JEST_FILTERS, _JS_OPTIONS, "names", "js"),
    Runner("mocha", "test", "mocha", "mocha", "-g= --grep= -f= --fgrep=", "-R -r --require -t", language="js"),
    Runner("playwright", "test", "playwright test", "playwright", _JEST_FILTERS, "-c", "names"),
    Runner(
        "node",
        "test",
        r"(?:node|tsx)(?=(?: \S+)* --test(?!\S))",
        "node",
        "--test-name-pattern= --test-skip-pattern= --test-only",
        "--import --require -r --loader --test-reporter",
        language="js",
    ),
    Runner("bun", "test", "bun test", "bun", _JEST_FILTERS, operands="names", language="js"),
    Runner(
        "cargo",
        "test",
        r"cargo (?:\+\S+ )?(?:test|t|nextest run)",
        "cargo,cargo build",
        _CARGO_FILTERS,
        _CARGO_OPTIONS,
        "names",
        includes="cargo build",
    ),
    Runner(
        "go", "test", "go test", "go", "-run= -skip= -short", "-timeout -tags -coverprofile", "packages", "", "go build"
    ),
    Runner(
        "dotnet", "test", "dotnet test", "dotnet,dotnet build", "--filter=", _DOTNET_OPTIONS, includes="dotnet build"
    ),
    Runner(
        "maven",
        "test",
        r"mvnw?(?!.* -D(?:skipTests|maven\.test\.skip))(?=.* (?:test|verify|package|install)(?!\S))",
        "maven,maven build",
        "-dtest= -dgroups= -pl= --projects=",
        _MAVEN_OPTIONS,
        "goals",
        includes="maven build",
    ),
    Runner(
        "gradle",
        "test",
        r"gradlew?(?!.* -x test)(?=.*[ :](?:test\w*|check|build)(?!\S))",
        "gradle",
        "--tests=",
        operands="goals",
        includes="gradle build",
    ),
    Runner(
        "pester",
        "test",
        "invoke-pester",
        "pester",
        "-tag= -tagfilter= -excludetag= -excludetagfilter= -testname= -fullnamefilter= -excludepath=",
        "-output -configuration -show -outputfile -outputformat -codecoverage -erroraction",
        exits_0_on_failure=True,
    ),
    Runner("prove", "test", "prove", "prove", with_value="-I"),
    Runner("tap", "test", r"tape?|bats|perl(?= (?:-\S+ )*\S+\.t(?!\S))", "tap,node", "-f= --filter="),
    Runner("rspec", "test", "rspec|rails test|mix test", "rspec", "-e= --example= -t= --tag= -n= --only="),
    Runner("phpunit", "test", r"phpunit|pest|php artisan test|php \S*phpunit", "phpunit", "--filter= --testsuite="),
    Runner("ctest", "test", "ctest", "ctest", "-R= -E= -L=", "--test-dir -C"),
    Runner("tox", "test", "tox|nox", "*", "-e= -s= -k=", language="python"),
    Runner(
        "npm test",
        "test",
        rf"{_NPM} (?:t|tests?{_SUFFIX}|e2e|coverage)|ng test",
        "*",
        _SCRIPT_FILTERS,
        "",
        "names",
        "js",
    ),
    Runner(
        "task test",
        "test",
        rf"{_TASK}(?: (?:clean|build|lint|fmt|format))* (?:tests?{_SUFFIX}|spec)",
        "*",
        _SCRIPT_FILTERS,
    ),
    Runner(CHECK_SCRIPT, "test", rf"(?:{_TASK}|{_NPM}) {_CHECK}|{_CHECK}\.(?:sh|ps1)", "*", _SCRIPT_FILTERS),
    Runner("test file", "test", _TEST_FILE, "unittest,pytest,node,tap"),
    *(Runner(name, "test", name, language="js") for name in ("ava", "uvu", "jasmine")),
    Runner("other test", "test", "(?:deno|swift|flutter|dart|zig build|bazel|sbt) test|cypress run", "*", "--filter="),
    Runner(
        "test script",
        "test",
        r"(?:(?:python|node) (?:\S*[\\/])?)?(?:run[-_]?)?(?:all[-_]|unit[-_])?tests?\.(?:sh|ps1|py|js)|run[-_]?tests?",
        "*",
        _SCRIPT_FILTERS,
    ),
    Runner("cargo build", "build", "cargo (?:build|check|b|c)", "cargo build", _CARGO_FILTERS, _CARGO_OPTIONS),
    Runner("clippy", "lint", "cargo clippy", "cargo build", _CARGO_FILTERS, _CARGO_OPTIONS, includes="cargo build"),
    Runner("go build", "build", "go build", "go build", "", "-o -tags -ldflags", "packages"),
    Runner("go vet", "lint", "go vet", "go build", operands="packages", includes="go build"),
    Runner("golangci-lint", "lint", "golangci-lint run", "go build"),
    Runner("dotnet build", "build", "dotnet (?:build|publish)|msbuild", "dotnet build", "", _DOTNET_OPTIONS),
    Runner("maven build", "build", r"mvnw?(?=.*(?:compile|package|install)\b)", "maven build", "-pl=", "", "goals"),
    Runner("gradle build", "build", r"gradlew?(?=.*[ :](?:build|assemble|compile))", "gradle", operands="goals"),
    Runner(
        "tsc", "types", "tsc|vue-tsc", "tsc", "", "--target --module --lib --outdir --typeroots --jsx", language="js"
    ),
    Runner("mypy", "types", "mypy", "mypy", "-p= -m=", "--python-version --config-file", language="python"),
    Runner("pyright", "types", "(?:based)?pyright", "pyright", language="python"),
    Runner("eslint", "lint", "eslint|next lint", "eslint", "--rule= --ignore-pattern=", "-c -f --ext", language="js"),
    Runner("ruff format", "format", "ruff format", "formatter", language="python"),
    Runner("ruff", "lint", "ruff check|ruff(?= [.-])", "ruff", "--select= --ignore= --exclude=", language="python"),
    Runner("black", "format", "black", "formatter", language="python"),
    Runner("prettier", "format", "prettier", "formatter", language="js"),
    Runner("cargo fmt", "format", "cargo fmt"),
    *(Runner(name, "lint", name) for name in ("flake8", "pylint", "rubocop", "shellcheck", "stylelint")),
    Runner("biome", "lint", "biome (?:check|lint|ci)", language="js"),
    Runner("bundler", "build", "(?:vite|next|ng|astro|nuxt) build|webpack", "bundler,tsc", language="js"),
    Runner("npm build", "build", rf"{_NPM} (?:build|compile){_SUFFIX}", "*", _SCRIPT_FILTERS, language="js"),
    Runner("npm types", "types", rf"{_NPM} (?:type-?check|check[:-]types|tsc)", "*", _SCRIPT_FILTERS, language="js"),
    Runner("npm lint", "lint", rf"{_NPM} lint{_SUFFIX}", "*", _SCRIPT_FILTERS, language="js"),
    Runner("npm format", "format", rf"{_NPM} (?:format|fmt){_SUFFIX}", "*", _SCRIPT_FILTERS, language="js"),
    Runner("task lint", "lint", rf"{_TASK} lint{_SUFFIX}", "*"),
    Runner(
        "task build", "build", rf"{_TASK} (?:build|all)|(?:g?make|ninja)(?=(?: -\S+| \d+)*$)|cmake(?= --build)", "*"
    ),
    Runner("docker build", "build", "docker(?:[ -]compose)? build", "", "", "-t --tag -f --build-arg --platform"),
)

_RUNS_NOTHING = (
    "-h --help --version -version --collect-only --co --list --listtests --list-tests -list --no-run --dry-run "
    "--fixtures --markers --showconfig --init --print-config"
)
# Programs that take options before their subcommand, with those that have a value.
_EARLY_OPTIONS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "--prefix -C --dir --cwd --filter -F -w --workspace"),
    **dict.fromkeys(("make", "gmake"), "-C -f --directory"),
}
_FOLDER_OPTIONS = "--prefix -C --dir --cwd --directory --build"
_PACKAGE_OPTIONS = "--filter -F -w --workspace"
_CRATE_OPTIONS = "-p --package"
# Words that select nothing: numbers, switches, variables, Vitest's "run" and MSBuild's options.
_NO_TARGET = r"(?:[\d.]*\d%?|true|false|auto|run|\w+=.*|/\w+:.*|/(?:m|nologo|warnaserror|restore))$"
# A task's variables that select tests, as in "make test TESTS=a.py".
_SELECTING_VARIABLE = r"(?:TESTS?|FILTER|PKG|FILES?|SPEC)=.|\w*(?:ARGS|OPTS|FLAGS)=.*(?:-k |-run |\.py\b)"
# The environment variables from which a runner takes further options, also when a script starts it.
_OPTION_VARIABLES = {"pytest": "pytest_addopts", "go": "goflags", "maven": "maven_args", "rspec": "spec_opts"}
# Suites that a project's plain test script usually leaves out.
_SEPARATE_SUITE = r"e2e|integration|smoke|acceptance"


@dataclass(frozen=True, slots=True)
class Coverage:
    """What a run was asked to check."""

    folder: str
    # Keys of the files and folders, with a test's name as a further component. The folder itself if none was named.
    targets: frozenset[str]
    filters: frozenset[str] = frozenset()
    separate_suite: str = ""
    # The packages of a monorepo, or the crates, that were chosen by name. Empty for all.
    packages: frozenset[str] = frozenset()

    def covers(self, other: Coverage, by_name: bool) -> bool:
        return self._moved_to(other.folder)._covers(other._moved_to(self.folder), by_name)

    def _moved_to(self, folder: str) -> Coverage:
        """The scope as a run in this folder, if the folder has the name of its only package."""
        if self.packages != {paths.last_part(folder)}:
            return self
        targets = frozenset(paths.key(folder + target.removeprefix(self.folder)) for target in self.targets)
        return replace(self, folder=folder, targets=targets, packages=frozenset())

    def _covers(self, other: Coverage, by_name: bool) -> bool:
        def contains(wide: str, narrow: str) -> bool:
            is_named = by_name and wide != self.folder and paths.relative(wide, self.folder) in narrow
            is_matched = "*" in wide and fnmatchcase(narrow, wide)
            is_inside = (wide == "." and not paths.is_absolute(narrow)) or paths.contains(wide, narrow)
            return is_inside or is_named or is_matched

        return (
            self.filters <= other.filters
            and (not self.packages or frozenset() < other.packages <= self.packages)
            and self.separate_suite == other.separate_suite
            and all(any(contains(wide, narrow) for wide in self.targets) for narrow in other.targets)
        )


def recognise(program: Program, folder: str) -> tuple[Runner, Coverage] | None:
    """The runner that a program is, if it is one and does its work. ``folder`` is where the line began."""
    early, words = _split_at_subcommand(program)
    line = " ".join([program.name, *(word[:200].replace(" ", "_") or "''" for word in words)])
    found = compiled("|".join(f"({runner.command})(?!\\S)" for runner in RUNNERS)).match(line)
    if not found or not found.lastindex or split([*early, *words]).has(_RUNS_NOTHING):
        return None
    runner, command = RUNNERS[found.lastindex - 1], found[0].split(" ")
    # A folder inside a container says nothing about the project's.
    moved = "" if program.is_remote and program.folder.startswith("/") else program.folder
    rest = early + words[len(command) - 1 :] + _options_from_environment(runner, program)
    scope = _scope(runner, command[-1], rest, join(folder, moved) if moved else folder)
    # Which files xargs hands to it is not known.
    return runner, replace(scope, filters=scope.filters | {"xargs"}) if "xargs" in program.launchers else scope


def _split_at_subcommand(program: Program) -> tuple[list[str], list[str]]:
    """The options before a program's subcommand, and the words from there on."""
    # To pnpm, -w is the workspace's root and takes no value.
    words = [word for word in program.arguments[:100] if (program.name, word) != ("pnpm", "-w")]
    if program.name in ("turbo", "nx"):
        return [], _as_one_script(program.name, words)
    if program.name == "yarn" and words[:1] == ["workspace"] and words[2:]:
        return ["--workspace", words[1]], words[2:]
    rest = leading_options(words, _EARLY_OPTIONS[program.name])[1] if program.name in _EARLY_OPTIONS else words
    return words[: len(words) - len(rest)], rest


def _as_one_script(name: str, words: list[str]) -> list[str]:
    """Turborepo's or Nx's arguments as those of ``npm run``. Of several tasks, the tests are taken."""
    end = words.index("--") if "--" in words else len(words)
    package_options, task_options = "--filter -F -p --projects", "-t --target --targets"
    given = split(words[:end], f"{package_options} {task_options} --concurrency --parallel --base --head")
    tasks = ",".join([*given.operands, *given.values(task_options)]).split(",")
    packages = given.values(package_options)
    verb = tasks.pop(0) if tasks[0] in ("run", "run-many", "affected") else ""
    if name == "nx" and verb == "run" and tasks:
        packages, tasks = [tasks[0].partition(":")[0]], [tasks[0].partition(":")[2]]
    elif name == "nx" and not verb:
        packages, tasks = tasks[1:], tasks[:1]
    chosen = [task for task in tasks if task.startswith("test")] or tasks
    used = f"{package_options} {task_options}".split()
    options = [f"{option}={value}" for option, value in given.options.items() if option not in used]
    options += [f"--filter={package}" for package in packages]
    options += ["--changed"] if verb == "affected" or given.has("--affected") else []
    return ["run", *chosen[:1], *options, *words[end:]]


def _options_from_environment(runner: Runner, program: Program) -> list[str]:
    is_test_script = runner.formats == "*" and runner.kind == "test"
    names = [variable for name, variable in _OPTION_VARIABLES.items() if is_test_script or name == runner.name]
    values = [value for name, value in program.variables if name in names]
    return [word for value in values for command in syntax.parse(value) for word in command.words]


def _scope(runner: Runner, subcommand: str, words: list[str], folder: str) -> Coverage:
    filters = runner.filters.replace("=", "")
    with_value = [name[:-1] for name in runner.filters.split() if name.endswith("=")]
    is_script = runner.formats == "*"
    is_cargo = runner.command.startswith("cargo")
    package_options = _PACKAGE_OPTIONS if is_script and runner.language == "js" else _CRATE_OPTIONS * is_cargo
    locations = f"{_FOLDER_OPTIONS if is_script else ''} {package_options}"
    given = split(
        [word for word in words if word != "--"], " ".join([*with_value, runner.with_value, COMMON_OPTIONS, locations])
    )
    if is_script and given.value(_FOLDER_OPTIONS):
        folder = join(folder, given.value(_FOLDER_OPTIONS))
    folder = paths.key(folder or ".")
    # "@shop/web..." is the package web with those on which it depends.
    packages = frozenset(paths.last_part(name.removesuffix("...")) for name in given.values(package_options))
    named = [name for name in filters.split() if given.has(name) and name not in package_options.split()]
    chosen = {f"{name}={','.join(sorted(given.values(name)))}" for name in named}
    # A filter that came out of a cluster of letters, such as the k of -k1, has lost its value.
    chosen = {one for one in chosen if not (one.endswith("=") and one[:-1] in with_value)}
    chosen |= {word for word in words if compiled(r"-[km][^\s=]").match(word) and word[:2] in with_value}
    chosen |= {word for word in words if is_script and compiled(_SELECTING_VARIABLE).match(word)}
    suite = compiled(_SEPARATE_SUITE).search(subcommand)
    if is_script and compiled(r"\w[:_-](?!(?:all|ci|run|fix|check|cov\w*|verbose)$)").search(subcommand[3:]):
        chosen |= {subcommand} if runner.name != "test script" and runner.kind != "types" else set()
    operands = [word for word in given.operands if not compiled(_NO_TARGET).match(word)]
    if runner.operands == "goals":
        chosen |= {word.rpartition(":")[0] for word in operands if word.startswith(":")}
        operands = []
    targets = {_target(runner, part, folder) for word in operands for part in word.split(",") if part}
    default = _target(runner, ".", folder)
    return Coverage(folder, frozenset(targets or [default]), frozenset(chosen), suite[0] if suite else "", packages)


def _target(runner: Runner, operand: str, folder: str) -> str:
    if runner.operands == "packages":
        operand = operand.removesuffix("...") or "." if operand.endswith("...") else operand + "/*.go"
    elif runner.operands == "modules" and operand != "." and not paths.looks_like_path(operand):
        operand = operand.removesuffix(".py").replace(".", "/")
    operand = compiled(r"\.py(?=::|$)|[\\/]\*\*.*").sub("", operand)
    # The name or the line of a test, and its parameters, are further components.
    operand = compiled(r"::|(?<=\w\w):(?=\d)|(?=\[)").sub("/", operand)
    target = paths.resolve(operand or ".", folder)
    if compiled(r"\.(?:slnx?|\w\wproj)$|tsconfig[\w.]*json$").search(target):
        return paths.key(target + "/..")
    # A project's folder of tests is all of its tests.
    is_every_test = runner.kind == "test" and paths.last_part(target).lower() in ("tests", "test", "spec", "t")
    return paths.key(target + "/..") if is_every_test else target
