"""The table of the test runners, compilers and linters that are recognised."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from .summaries import TEST_FORMATS

Kind = Literal["test", "build", "types", "lint", "format"]


@dataclass(frozen=True, kw_only=True)
class Runner:
    name: str
    kind: Kind = "test"
    # Matches a program's name and its subcommand.
    command: str
    # The names of its summary formats, separated by commas. "*" for a script, which can start any runner.
    formats: str = ""
    # The options that select part of the work. One that ends in "=" takes a value.
    filters: str = ""
    # The other options that take a value, besides COMMON_OPTIONS.
    with_value: str = ""
    # How its operands select. With "file", the work is the one file that it runs, whatever the arguments.
    operands: Literal["paths", "names", "modules", "packages", "goals", "file"] = "paths"
    language: str = ""
    # The runner whose work it does first, as tests are compiled before they run.
    includes: str = ""
    exits_0_on_failure: bool = False

    @property
    def is_script(self) -> bool:
        return self.formats == "*"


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
    "--exclude= --shard= --onlychanged --changed --changedsince= --lastcommit --onlyfailures --affected"
)
_CARGO_FILTERS = "--test= --bin= --lib --doc --skip= --exclude= --ignored"
_CARGO_OPTIONS = "--features -F --target --manifest-path --test-threads -D -W -A --profile"
_DOTNET_OPTIONS = (
    "-c --configuration -v --verbosity -l --logger -o --output -r --runtime -f --framework -a --arch -s --settings "
    "--collect --results-directory --blame-hang-timeout"
)
_SCRIPT_FILTERS = f"{_JEST_FILTERS} {_PYTEST_FILTERS} --filter= -filter= -only= -tag= -run="
_NPM = r"(?:npm|pnpm|yarn|bun|turbo|nx|lerna)(?: run(?:-script)?(?: -s| --silent)?)?"
_TASK = r"(?:g?make|just|task|rake|composer|hatch|mise|deno task)(?: run)?"
_SUFFIX = r"(?:[:_-]\S+)?"
_CHECK = r"(?:check|verify|validate|(?<!npm )ci)"
_NPM_SCRIPTS: dict[Kind, str] = {
    "build": "build|compile", "types": "type-?check|check[:-]types|tsc", "lint": "lint", "format": "format|fmt"
}  # fmt: skip
_INTERPRETER = r"(?:python|node|tsx|ts-node|bun|ruby|php)"
_TEST_PROGRAM = r"(?:[\w.-]*[-_.])?(?:tests?|verify|validate|smoke)(?:[-_.][\w.-]*)?\.(?:sh|ps1|py|[cm]?[jt]s|rb|php)"
# A script such as "make check", which is a test run only if a test runner's summary shows.
CHECK_SCRIPT = "check script"

# The first that matches counts.
RUNNERS = (
    Runner(name="pytest", command=r"py\.?test", formats="pytest", filters=_PYTEST_FILTERS, with_value=_PYTEST_OPTIONS,
           language="python", includes="test file"),
    Runner(name="unittest", command=r"unittest(?: discover)?|(?:python \S*)?manage\.py test|django-admin test",
           formats="unittest", filters="-k= -p= --tag= --exclude-tag=", with_value="-t --settings", operands="modules",
           language="python", includes="test file"),
    Runner(name="jest", command=r"jest|react-scripts test|node (?:-\S+ )*\S*node_modules\S*jest(?:\.js)?",
           formats="jest", filters=f"{_JEST_FILTERS} -o", with_value=_JS_OPTIONS, operands="names", language="js"),
    Runner(name="vitest", command="vitest(?: run)?", formats="vitest", filters=_JEST_FILTERS, with_value=_JS_OPTIONS,
           operands="names", language="js"),
    Runner(name="mocha", command="mocha", formats="mocha", filters="-g= --grep= -f= --fgrep=",
           with_value="-R -r --require -t", language="js"),
    Runner(name="playwright", command="playwright test", formats="playwright", filters=_JEST_FILTERS, with_value="-c",
           operands="names"),
    Runner(name="node", command=r"(?:node|tsx)(?=(?: \S+)* --test(?!\S))", formats="node", language="js",
           filters="--test-name-pattern= --test-skip-pattern= --test-only",
           with_value="--import --require -r --loader --test-reporter"),
    Runner(name="bun", command="bun test", formats="bun", filters=_JEST_FILTERS, operands="names", language="js"),
    Runner(name="cargo", command=r"cargo (?:\+\S+ )?(?:test|t|nextest run)", formats="cargo,cargo build",
           filters=_CARGO_FILTERS, with_value=_CARGO_OPTIONS, operands="names", includes="cargo build"),
    Runner(name="go", command="go test", formats="go", filters="-run= -skip= -short",
           with_value="-timeout -tags -coverprofile", operands="packages", includes="go build"),
    Runner(name="dotnet", command="dotnet test", formats="dotnet,dotnet build", filters="--filter=",
           with_value=_DOTNET_OPTIONS, includes="dotnet build"),
    Runner(name="maven", formats="maven,maven build", filters="-dtest= -dgroups= -pl= --projects=", operands="goals",
           command=r"mvnw?(?!.* -D(?:skipTests|maven\.test\.skip))(?=.* (?:test|verify|package|install)(?!\S))",
           with_value="-s -f -P -T", includes="maven build"),
    Runner(name="gradle", command=r"gradlew?(?!.* -x test)(?=.*[ :](?:test\w*|check|build)(?!\S))", formats="gradle",
           filters="--tests=", operands="goals", includes="gradle build"),
    Runner(name="pester", command="invoke-pester", formats="pester", exits_0_on_failure=True,
           filters="-tag= -tagfilter= -excludetag= -excludetagfilter= -testname= -fullnamefilter= -excludepath=",
           with_value="-output -configuration -show -outputfile -outputformat -codecoverage -erroraction"),
    Runner(name="prove", command="prove", formats="prove", with_value="-I"),
    Runner(name="tap", command=r"tape?|bats|perl(?= (?:-\S+ )*\S+\.t(?!\S))", formats="tap,node",
           filters="-f= --filter="),
    Runner(name="rspec", command="rspec|rails test|mix test", formats="rspec",
           filters="-e= --example= -t= --tag= -n= --only="),
    Runner(name="phpunit", command=r"phpunit|pest|php artisan test|php \S*phpunit", formats="phpunit",
           filters="--filter= --testsuite="),
    Runner(name="ctest", command="ctest", formats="ctest", filters="-R= -E= -L=", with_value="--test-dir -C"),
    Runner(name="tox", command="tox|nox", formats="*", filters="-e= -s= -k=", language="python"),
    Runner(name="npm test", command=rf"{_NPM} (?:t|tests?{_SUFFIX}|e2e|coverage)|ng test", formats="*",
           filters=_SCRIPT_FILTERS, operands="names", language="js"),
    Runner(name="monorepo test", command=r"(?:turbo|nx)(?=.*[ :=,]test)", formats="*", filters=_SCRIPT_FILTERS,
           language="js"),
    Runner(name="task test", command=rf"{_TASK}(?: (?:clean|build|lint|fmt|format))* (?:tests?{_SUFFIX}|spec)",
           formats="*", filters=_SCRIPT_FILTERS),
    Runner(name=CHECK_SCRIPT, command=rf"(?:{_TASK}|{_NPM}) {_CHECK}|{_CHECK}\.(?:sh|ps1)", formats="*",
           filters=_SCRIPT_FILTERS),
    *(Runner(name=name, command=name, language="js") for name in ("ava", "uvu", "jasmine")),
    Runner(name="other test", command="(?:deno|swift|flutter|dart|zig build|bazel|sbt) test|cypress run", formats="*",
           filters="--filter="),
    Runner(name="test script", formats="*", filters=_SCRIPT_FILTERS, command=r"run[-_]?tests?|(?:(?:python|node) "
           r"(?:\S*[\\/])?)?(?:run[-_]?)?(?:all[-_]|unit[-_])?tests?\.(?:sh|ps1|py|js)"),
    Runner(name="test file", command=r"python(?: -[uB])? (?:\S*[\\/])?test_\w+\.py", formats="unittest,pytest",
           operands="file"),
    Runner(name="test program", formats=",".join(TEST_FORMATS), operands="file",
           command=rf"(?:{_INTERPRETER}(?: -[uB3]| -X \S+)* (?:\S*[\\/])?)?{_TEST_PROGRAM}|(?:tests\.)?test_\w+"),

    Runner(name="cargo build", kind="build", command="cargo (?:build|check|b|c)", formats="cargo build",
           filters=_CARGO_FILTERS, with_value=_CARGO_OPTIONS),
    Runner(name="clippy", kind="lint", command="cargo clippy", formats="cargo build", filters=_CARGO_FILTERS,
           with_value=_CARGO_OPTIONS, includes="cargo build"),
    Runner(name="go build", kind="build", command="go build", formats="go build", with_value="-o -tags -ldflags",
           operands="packages"),
    Runner(name="go vet", kind="lint", command="go vet", formats="go build", operands="packages", includes="go build"),
    Runner(name="golangci-lint", kind="lint", command="golangci-lint run", formats="go build"),
    Runner(name="dotnet build", kind="build", command="dotnet (?:build|publish|pack)|msbuild", formats="dotnet build",
           with_value=_DOTNET_OPTIONS),
    Runner(name="maven build", kind="build", command=r"mvnw?(?=.*(?:compile|package|install)\b)",
           formats="maven build", filters="-pl=", operands="goals"),
    Runner(name="gradle build", kind="build", command=r"gradlew?(?=.*[ :](?:build|assemble|compile))",
           formats="gradle", operands="goals"),
    Runner(name="tsc", kind="types", command="tsc|vue-tsc", formats="tsc", language="js",
           with_value="--target --module --lib --outdir --typeroots --jsx"),
    Runner(name="mypy", kind="types", command="mypy", formats="mypy", filters="-p= -m=",
           with_value="--python-version --config-file", language="python"),
    Runner(name="pyright", kind="types", command="(?:based)?pyright", formats="pyright", language="python"),
    Runner(name="eslint", kind="lint", command="eslint|next lint", formats="eslint",
           filters="--rule= --ignore-pattern=", with_value="-c -f --ext", language="js"),
    Runner(name="ruff format", kind="format", command="ruff format", formats="formatter", language="python"),
    Runner(name="ruff", kind="lint", command="ruff check|ruff(?= [.-])", formats="ruff",
           filters="--select= --ignore= --exclude=", language="python"),
    Runner(name="black", kind="format", command="black", formats="formatter", language="python"),
    Runner(name="prettier", kind="format", command="prettier", formats="formatter", language="js"),
    Runner(name="cargo fmt", kind="format", command="cargo fmt"),
    *(Runner(name=name, kind="lint", command=name, formats="findings")
      for name in ("flake8", "pylint", "rubocop", "shellcheck", "stylelint", "flutter analyze", "terraform validate")),
    Runner(name="biome", kind="lint", command="biome (?:check|lint|ci)", language="js"),
    Runner(name="syntax", kind="lint", command="py_compile|compileall|node (?:--check|-c)|php -l|ruby -c|(?:ba)?sh -n"),
    Runner(name="bundler", kind="build", command="(?:vite|next|ng|astro|nuxt) build|webpack", formats="bundler,tsc",
           language="js"),
    *(Runner(name=f"npm {kind}", kind=kind, command=f"{_NPM} (?:{scripts}){_SUFFIX}", formats="*",
             filters=_SCRIPT_FILTERS, language="js") for kind, scripts in _NPM_SCRIPTS.items()),
    Runner(name="task lint", kind="lint", command=rf"{_TASK} lint{_SUFFIX}", formats="*"),
    Runner(name="task build", kind="build", formats="*",
           command=rf"{_TASK} (?:build|all)|(?:g?make|ninja)(?=(?: -\S+| \d+)*$)|cmake(?= --build)"
                   r"|build(?:\.sh|\.ps1)?"),
    Runner(name="docker build", kind="build", command="docker(?:[ -]compose)? build",
           with_value="-t --tag -f --build-arg --platform"),
    Runner(name="compiler", kind="build", with_value="-o -d -cp",
           command=r"gcc|g\+\+|clang(?:\+\+)?|javac|rustc|xcodebuild|pyinstaller|(?:swift|flutter) build"),
)  # fmt: skip
