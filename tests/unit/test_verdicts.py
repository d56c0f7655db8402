"""Did the tests pass, and does a failure still stand?

The files in data/runners hold what the real runners printed, in a pipe or on a terminal, for tiny projects whose
result was known. Each names its runner's version. The short outputs in this file are made up.
"""

import json
from pathlib import Path

import pytest

from cursor_chats_bridge.checks.failures import doubtful_test, standing_failures
from cursor_chats_bridge.checks.untested import untested_changes
from cursor_chats_bridge.checks.verdicts import checks
from cursor_chats_bridge.shell.exit_codes import was_refused
from cursor_chats_bridge.shell.path_kinds import Project
from cursor_chats_bridge.shell.steps import Step

CAPTURES = [
    pytest.param(file.stem, run, id=f"{file.stem}: {run['command']}")
    for file in sorted((Path(__file__).parents[1] / "data" / "runners").glob("*.json"))
    for run in json.loads(file.read_bytes())["runs"]
]
EDIT = Step(0, "edit", path="/shop/cart.py")
PROMPT = Step(0, "prompt")
PASSED, FAILED = "9 passed in 0.1s", "1 failed, 8 passed in 0.1s"
JEST_PASSED = "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total"
JEST_FAILED = "Test Suites: 1 failed, 1 total\nTests:       1 failed, 1 passed, 2 total"
FORMAT_THEN_LINT = (
    "> shop@1.0.0 format\n> prettier -w .\n\n> shop@1.0.0 lint\n> eslint .\n\n✖ 1 problem (1 error, 0 warnings)"
)
NOT_A_CMDLET = "pytest : Die Benennung wurde nicht erkannt.\n    + FullyQualifiedErrorId : CommandNotFoundException"


def ran(command, exit_code=0, output="", status="completed"):
    return Step(0, "command", status, command, "/shop", exit_code, output)


def verdicts(step):
    return " ".join(check.verdict for check in checks(step))


@pytest.mark.parametrize(("runner", "run"), CAPTURES)
def test_real_output_gets_its_verdict(runner, run):
    assert verdicts(ran(run["command"], run["exit_code"], run["output"])) == run["verdict"]
    with_crlf = run["output"].replace("\n", "\r\n")
    assert verdicts(ran(run["command"], run["exit_code"], with_crlf)) == run["verdict"]


@pytest.mark.parametrize(("runner", "run"), [case for case in CAPTURES if case.values[1]["verdict"] == "failed"])
def test_real_failure_is_no_pass_wherever_it_is_cut(runner, run):
    lines = run["output"].splitlines(keepends=True)
    command = run["command"].partition(" | ")[0]
    for count in range(1, len(lines) + 1):
        assert verdicts(ran(f"{command} | tail -{count}", 0, "".join(lines[-count:]))) != "passed", count
        if " | " not in run["command"]:
            assert verdicts(ran(f"{command} | head -{count}", 0, "".join(lines[:count]))) != "passed", count


@pytest.mark.parametrize(("runner", "run"), [case for case in CAPTURES if " | " not in case.values[1]["command"]])
def test_real_output_is_read_through_a_script_that_hides_the_exit_code(runner, run):
    expected = run["verdict"] if run["output"].strip("\x1b[0m\n") else "unknown"
    if run.get("nests_a_run"):
        expected = "failed"  # A script may as well have made two runs.
    if runner == "tap" and expected == "passed":
        expected = "unknown"  # TAP has no total.
    script = "make lint" if runner == "linters" else "make test"
    assert verdicts(ran(f"{script} || true", 0, run["output"])) == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (ran("pytest 2>&1 | tail -3", 0, "9 passed"), "passed"),
        (ran("docker compose exec web pytest"), "passed"),
        (ran("pytest --cov", 1, PASSED), "failed"),
        (ran("pytest && git commit -m x", 1, PASSED), "passed"),
        (ran("ruff check && pytest", 1, "Found 1 error."), "failed"),
        (ran("tsc && npm test", 1, JEST_FAILED), "passed failed"),
        (ran("pytest && mypy", 1, PASSED), "passed failed"),
        (ran("pytest a; pytest b", 0, f"{FAILED}\n{PASSED}"), "failed passed"),
        (ran("mvn -q test 2>&1 | tail"), "unknown"),
        (ran("npm run build | tail -30", 0, "Route /error 1 kB"), "unknown"),
        (ran("npm run build | tail -30", 0, "Type error: a is no b"), "failed"),
        (ran("pytest | grep FAILED", 1), "unknown"),
        (ran("pytest >log 2>&1; tail -1 log", 0, FAILED), "failed"),
        (ran('pytest >/dev/null; echo "exit: $?"', 0, "exit: 1"), "failed"),
        (ran("pytest | tail -0; echo $?", 0, "0"), "unknown"),
        (ran("pytest >/dev/null && echo ok || echo failed", 0, "ok"), "passed"),
        (ran("pytest >/dev/null && echo ok || echo failed", 0, "failed"), "failed"),
        (ran("node --experimental-vm-modules node_modules/jest/bin/jest.js", 1), "failed"),
        (ran("dotnet build | tail -3", 0, "    1 Error(s)\n\nTime Elapsed 00:00:01.20"), "failed"),
        (ran("set -o pipefail; pytest | tail -1"), "passed"),
        (ran("npm test; exit $LASTEXITCODE", 1), "failed"),
        (ran("npm test 2>&1 | Select-Object -Last 9", 1, JEST_PASSED), "failed"),
        (ran("(mypy && pytest) | head -1", 0, "a.py:1: note"), "unknown unknown"),
        (ran("pytest >/dev/null && cd ..; ls"), "unknown"),
        (ran("pytest | tail", 0, "bash: pytest: command not found"), "failed"),
        (ran("nvm use; pytest | head -2", 0, "bash: nvm: command not found\n...."), "unknown"),
        (ran("pytest", 130), "unknown"),
        (ran("pytest", None), "unknown"),
        (ran("pytest &"), "unknown"),
        (ran("pytest", None, status="rejected"), ""),
        *[(ran(line), "") for line in ("pytest --version", "pip install pytest", "echo pytest", "cat jest.config.js")],
    ],
)
def test_exit_code_counts_only_for_the_program_that_gave_it(step, expected):
    assert verdicts(step) == expected


@pytest.mark.parametrize(
    ("command", "exit_code", "output", "expected"),
    [
        ("pytest", 0, NOT_A_CMDLET, "failed"),
        ("tsc | tail", 0, "Killed", "failed"),
        ("tsc | tail", 0, "", "unknown"),
        ("shellcheck a.sh | tail", 0, "In a.sh line 2:\necho $a\n     ^-- SC2086 (info): Double quote it.", "failed"),
        ("npm run build | tail", 0, "✓ Compiled successfully\n\n> Build error occurred", "failed"),
        ("npm run build | tail", 0, "✓ Compiled successfully\nError: the page /cart has no export", "failed"),
        ("vitest run | tail", 0, "  Tests  2 passed (2)\nERROR: Coverage for lines (5%) does not meet 80%", "failed"),
        ("npm test | head", 0, "FAIL src/cart.test.js", "failed"),
        ("npm run build", 0, "Error: the cache is stale, and is rebuilt", "unknown"),
        ("npm run build", 0, "warning: 'error' is unused\nzsh:1: command not found: dump_zsh_state", "passed"),
        ("cat old.log; npm test | head", 0, "Error: disk full", "unknown"),
        ("npm run build 2>&1 | Select-Object -Last 5", 1, "", "failed"),
        ("dotnet build | Select-String error", 1, "", "failed"),
        ("dotnet build | Select-String error; Write-Host done", 0, "done", "passed"),
        ("dotnet build | Select-Object -First 1", 0, "Restoring", "unknown"),
        ("npm run format && npm run lint", 1, FORMAT_THEN_LINT, "passed failed"),
        ("npm run lint && npm test", 1, "> shop@1.0.0 lint\n> ./lint", "failed"),
        ("npm ci && npm test", 1, "", "unknown"),
        ("rtk pytest", 1, "", "failed"),
        ("python -m py_compile cart.py", 1, "SyntaxError: invalid syntax", "failed"),
        ("node --check cart.js", 0, "", "passed"),
        ("node scripts/test-login.js", 0, "✅ opens\n❌ logs in", "failed"),
        ("./smoke_test.sh | tail", 0, "✅ refuses an invalid token\nAll 4 checks passed", "passed"),
        ("./smoke_test.sh | tail", 0, "❌ logs in\nAll tests passed", "unknown"),
        ("python verify_totals.py | tail", 0, "すべてのテストに成功しました", "passed"),
        ("python test_tax.py | tail", 0, "Total: 5, Passed: 4, Failed: 1", "failed"),
        (".\\test_tax.bat | tail -1", 0, "Total: 5, Passed: 5, Failed: 0", "passed"),
        ("./test.sh | tail", 0, "Build succeeded", "unknown"),
        ("swift build | tail -1", 0, "Build complete! (2.1s)", "passed"),
        ("npm run build | grep -E 'error|built'", 0, "✓ built in 1s", "passed"),
        ("npm run build | grep built", 0, "✓ built in 1s", "unknown"),
        ("mvn test | tail -2", 0, "[INFO] No tests to run.\n[INFO] BUILD SUCCESS", "passed"),
        ("mvn test | tail -30", 0, "[INFO] No tests to run.\n[INFO] BUILD SUCCESS", "no_tests"),
        ("python test_tax.py", 0, "Tests passed: 3/5", "failed"),
        ("python test_tax.py", 0, "Result: 3/5 tests passed", "failed"),
        ("python test_tax.py | tail", 0, "Tests passed: 5/5", "passed"),
        ("python test_tax.py", 0, "税率: OK\n端数: 失敗", "failed"),
        ("python test_tax.py", 0, "Error connecting to the database", "failed"),
        ("python test_tax.py", 0, "The request was refused", "unknown"),
        ("./run_tests.sh", 0, "❌ logs in", "failed"),
        ("npm test | tail", 0, "Not all tests passed", "failed"),
        ("npm install && npm test | tail", 0, "FAIL cart.test.js", "failed"),
        ("cd api && dotnet build", 0, "Set-Location: Cannot find path 'api' because it does not exist.", "failed"),
        ("dotnet build", 0, "System.ArgumentException: the terminal could not draw its prompt", "unknown"),
        ("npm test -- --list", 0, "Total: 3 tests in 1 file", ""),
        ("python -m py_compile cart.py && echo OK; ls", 0, "OK", "passed"),
        ("tsc && echo OK; mypy && echo OK; ls", 0, "OK", "unknown unknown"),
        ("dotnet test | tail", 0, "テストの実行の概要: 成功!", "passed"),
        ("dotnet test | tail", 0, "テストの実行の概要: 失敗しました!", "failed"),
        ("dotnet test | tail", 0, "テスト概要: 合計: 3, 失敗数: 0, 成功数: 3, スキップ済み数: 0", "passed"),
        ("dotnet test | tail", 0, "テスト概要: 合計: 3, 失敗数: 1, 成功数: 2, スキップ済み数: 0", "failed"),
        ("dotnet test | tail", 0, "テストの実行に失敗しました。", "failed"),
    ],
)
def test_pass_needs_evidence(command, exit_code, output, expected):
    assert verdicts(ran(command, exit_code, output)) == expected


def test_failure_in_the_middle_of_a_megabyte_is_found():
    noise = "tests/test_cart.py::test_error PASSED\n" * 14_000
    assert verdicts(ran("pytest a; pytest b", 0, f"{noise}{FAILED}\n{noise}{PASSED}")) == "failed passed"
    assert verdicts(ran("npm test | cat", 0, f"{'1' * 500_000}\nFAIL a.js\n{'error ' * 80_000}")) == "failed"


def test_output_that_was_stored_without_its_middle_shows_no_pass():
    assert verdicts(ran("pytest a; pytest b; ls", 0, PASSED)._replace(output_is_cut=True)) == "unknown unknown"
    assert verdicts(DOTNET_END._replace(command="dotnet test | cat", output_is_cut=True)) == "unknown"


@pytest.mark.parametrize(
    ("exit_code", "output", "is_refused"),
    [
        (1, 'Das Token "&&" ist in dieser Version kein gültiges Anweisungstrennzeichen.', True),
        (1, "\ufffdg\ufffd[\ufffdN\ufffd\ufffd '&&' \ufffd\u0342\ufffd", True),
        (0, "+ cd a && rm -r b\n+      ~~\n    + FullyQualifiedErrorId : InvalidEndOfLine", True),
        (0, "const AND = '&&'", False),
        (1, "+ cd a && rm -r b\nrm: b is busy", False),
    ],
)
def test_windows_powershell_refusing_a_line_is_seen_in_any_language(exit_code, output, is_refused):
    assert was_refused("cd a && rm -r b", exit_code, output) == is_refused


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("pytest -s | tail; echo done", f"{FAILED}\n{PASSED}", "passed"),
        ("pytest -s | tail", f"{PASSED}\n{FAILED}", "failed"),
        ("pytest --cov | tail", f"FAIL Required test coverage of 90% not reached.\n{PASSED}", "failed"),
        ("for n in 1 2; do pytest | tail -1; done", f"{FAILED}\n{PASSED}", "failed"),
        ("1..2 | % { pytest | select -Last 1 }", f"{FAILED}\n{PASSED}", "failed"),
        ("pytest | tail -1; python compare.py", f"{FAILED}\n{PASSED}", "failed"),
        ("pytest -s | head -2", f"{FAILED}\n{PASSED}", "failed"),
        ("tox | tail", f"{FAILED}\n{PASSED}", "failed"),
    ],
)
def test_last_summary_decides_only_where_the_runner_ran_once(command, output, expected):
    assert verdicts(ran(command, 0, output)) == expected


DOTNET_PASSED = (
    "Passed!  - Failed:     0, Passed:     3, Skipped:     0, Total:     3, Duration: 9 ms - A.dll (net8.0)\n"
)
DOTNET_FAILED = DOTNET_PASSED.replace("Passed!  - Failed:     0", "Failed!  - Failed:     1")
DOTNET_END = ran("dotnet test | tail -1", 0, DOTNET_PASSED)
CARGO_END = ran("cargo test | tail -1", 0, "test result: ok. 0 passed; 0 failed; 0 ignored")
WIDER = [
    ("pytest tests/a.py -x", "pytest"),
    ("pytest tests/a.py::T::test_b[1]", "python -m pytest --tb short -n 4 tests\\a.py"),
    ("pytest -k total", "uv run pytest tests/"),
    ("pytest -ktotal", "pytest"),
    ('PYTEST_ADDOPTS="-k total" pytest', "pytest"),
    ("export PYTEST_ADDOPTS=\"-m 'not slow'\"; make test", "make test"),
    ("$env:PYTEST_ADDOPTS = '--lf'; pytest", "env PYTEST_ADDOPTS=--lf true; pytest"),
    ("GOFLAGS=-run=Total go test ./...", "go test ./..."),
    ("pytest -m 'not slow'", "make test"),
    ("cd api && pytest", "pytest"),
    ("python -m unittest tests.test_a.T", "python -m unittest discover -s tests"),
    ("dotnet test --filter Total", "dotnet test Shop.sln --no-restore -c Release"),
    ("npx jest src/cart.test.js", "npm test"),
    ("npm test -- src/cart.test.js -t total", "yarn test cart"),
    ("npm run test:unit", "npm test"),
    ("pnpm --filter web test", "pnpm -r test"),
    ("npm --prefix web test", "npm test"),
    ("pnpm vitest run cart", "yarn vitest run"),
    ("pnpm turbo run test --filter=web", "npx turbo lint test build --concurrency 2"),
    ("npx nx run web:test --testNamePattern=total", "npx nx test web"),
    ("rspec spec/a_spec.rb:42", "bundle exec rspec spec/a_spec.rb"),
    ("go test", "go test -race ./..."),
    ("go test ./cart -run Total", "go test ./cart/..."),
    ("cargo test -p cart total", "cargo test --workspace"),
    ("mvn -Dtest=CartTest test", "./mvnw clean verify"),
    ("cargo build", "cargo test"),
    ("cargo test -p cart total", "cargo test --package cart"),
    ("cargo test -p cart -p tax", "cargo test"),
    ("pnpm --filter api test cart", "pnpm --filter @shop/api... test"),
    ("pnpm test cart", "pnpm -w test run"),
    ("pytest tests/test_cart_tax.py", "pytest tests/test_cart*.py"),
    ("dotnet test --filter Total", "dotnet test -f net8.0 --settings ci.runsettings /nologo"),
    ("git diff --name-only | xargs pytest", "pytest --import-mode importlib --capture no --junit-xml report.xml"),
    ("make test TESTS=tests/a.py", "make test VERBOSE=1 ARGS=-v"),
    ("npx jest -o", "npx jest --maxWorkers 50% --coverageReporters text"),
    ("npx jest --changedSince main", "npx jest"),
    ("dotnet test --filter Total", "dotnet test /p:CollectCoverage=true"),
    ("ruff check src/a.py", "ruff check ."),
    ("npx eslint src/a.js", "npm run lint"),
]


@pytest.mark.parametrize(("narrow", "wide"), WIDER)
def test_wider_pass_clears_a_narrower_failure_and_never_the_other_way_round(narrow, wide):
    assert standing_failures([ran(narrow, 1), ran(wide)]) == []
    assert [failure.step.command for failure in standing_failures([ran(wide, 1), ran(narrow)])] == [wide]


@pytest.mark.parametrize(
    ("steps", "standing"),
    [
        ([ran("dotnet test", 1), ran("dotnet test --no-restore")], []),
        ([ran("pytest", 127), ran("uv run pytest tests/a.py")], []),
        ([ran("pytest", 127)], ["pytest"]),
        ([ran("cd api && pytest", 1, "cd: no such file or directory: api"), ran("pytest a.py")], []),
        ([ran("cd . && pytest", 1, "有効なステートメント区切りではありません。"), ran("pytest a.py")], []),
        ([ran("npm test", 1, "npm.ps1 cannot be loaded because running scripts is disabled"), ran("jest a")], []),
        ([ran("cargo test --lib", 101, "error: no library targets found"), ran("cargo test --bin shop")], []),
        ([ran("cargo build", 101), ran("cargo test total")], []),
        ([ran("dotnet test a.cs", 1, "a.cs(1,1): error MSB4025: no project"), ran("dotnet test --filter A")], []),
        ([ran("npx nx run-many -t test", 1), ran("npx nx test web")], ["npx nx run-many -t test"]),
        ([ran("cargo build", 101), ran("cargo test -p tax")], ["cargo build"]),
        ([ran("dotnet build", 1), ran("dotnet test --filter Total")], []),
        ([ran("pytest --ignore e2e", 1), ran("pytest --ignore a.py --ignore e2e")], ["pytest --ignore e2e"]),
        ([ran("npm test", 1, JEST_FAILED), ran("npx jest", 0, JEST_PASSED)], []),
        ([ran("pytest", 1, FAILED), ran("make test", 0, JEST_PASSED)], ["pytest"]),
        ([ran("pytest", 1), ran("npm test")], ["pytest"]),
        ([ran("npm run test:e2e", 1), ran("npm test")], ["npm run test:e2e"]),
        ([ran("pytest", 1), ran("pytest", 0, "1 skipped")], ["pytest"]),
        ([ran("pytest a.py", 1), ran("mypy", 1), ran("pytest -x", 1)], ["pytest -x", "mypy"]),
        ([ran("cd /shop/api && pytest a.py", 1), ran("pytest a.py")], []),
        ([ran("cd api"), ran("pytest", 1), ran("cd /shop/api && pytest")], []),
        ([ran("(cd api; ls)"), ran("pytest", 1), ran("cd /shop/api && pytest")], ["pytest"]),
        ([ran("pytest", 1), ran("make check", 0, "All checks passed!")], ["pytest"]),
        ([ran("pytest", 1), ran("make check", 0, PASSED)], []),
        ([ran("python tests/test_a.py", 1), ran("pytest")], []),
        ([ran("pytest tests/test_a.py", 1), ran("python tests/test_a.py")], ["pytest tests/test_a.py"]),
        ([ran("git push", 1), ran("git commit -m x"), ran("git commit", 1, "nothing to commit")], ["git push"]),
        ([ran("git stash -q; pytest | tail -1; git stash pop", 0, FAILED)], []),
        ([ran("git stash"), ran("pytest", 1), ran("git stash pop; mypy", 1)], ["git stash pop; mypy"]),
        ([ran("npm test -w api", 1), ran("npm test -w web")], ["npm test -w api"]),
        ([ran("cd . && pytest", 1, "'&&' is not a valid statement separator"), ran("pytest a.py")], []),
        ([ran("pytest a.py b.py", 1), ran("pytest a.py")], ["pytest a.py b.py"]),
        ([ran("playwright test a", 1), ran("npm run test:e2e", 0, "> playwright test\n")], []),
        ([ran("tsc", 2), ran("tsc | grep TS", 1)], []),
        ([ran("ruff check", 1), ran("make lint test", 0, f"All checks passed!\n{PASSED}")], []),
        ([ran("pytest try.py", 1), ran("rm try.py")], []),
        ([ran("ruff format --check", 1), ran("ruff format")], []),
        ([ran("tsc --noEmit", 2), ran("npm run build", 0, "> shop@1.0.0 build\n> tsc && vite build")], []),
        ([ran("./deploy.sh", 1), ran("cat log"), ran("git commit -m x"), ran("pytest")], ["./deploy.sh"]),
        ([ran("pip install x", 1), ran("uv add x")], []),
        ([ran("python repro.py", 1), EDIT, ran("pytest")], ["python repro.py"]),
        ([ran("python repro.py", 1), EDIT, ran("uv run python ./repro.py -v")], []),
        ([ran("python repro.py", 1), ran("rm repro.py")], []),
        ([ran("./deploy.sh prod", 1), ran("touch notes.txt")], ["./deploy.sh prod"]),
        ([ran("./deploy.sh prod", 1), ran("bash deploy.sh prod")], []),
        ([ran("./deploy.sh prod", 1), *[ran("ls")] * 10], []),
        ([ran("./deploy.sh prod", 1), ran("./deploy.sh staging")], ["./deploy.sh prod"]),
        ([ran("./deploy.sh prod", 1), PROMPT], ["./deploy.sh prod"]),
        ([ran("./deploy.sh prod", 1), PROMPT, PROMPT], []),
        ([ran("./test_api.sh", 1), ran("touch notes.txt"), ran("./test_db.sh"), ran("npm test")], ["./test_api.sh"]),
        ([ran("./test_api.sh", 1), ran("bash test_api.sh --verbose")], []),
        ([ran("pytest", 1), *[ran("ls")] * 49], ["pytest"]),
        ([ran("pytest", 1), *[ran("ls")] * 50], []),
        ([ran("./mvnw test", 127, "bash: ./mvnw: No such file or directory"), *[ran("ls")] * 10], []),
        ([ran("npm run format && npm run lint", 1, FORMAT_THEN_LINT), ran("npm run lint")], []),
        ([ran("npm run format && npm run lint", 1), ran("npm run lint")], []),
        ([ran("npm ci && npm test", 1)], ["npm ci && npm test"]),
        ([ran("tsc", 2), ran("tsc | tail", 0, "Killed")], ["tsc | tail"]),
        ([ran("tsc", 2), ran("tsc", 130)], ["tsc"]),
        ([ran("pytest", 1, FAILED), ran("pytest", 0, NOT_A_CMDLET)], ["pytest", "pytest"]),
        *[
            ([ran(probe, 1)], [])
            for probe in ("which ruff", "cat setup.cfg", "git diff --quiet", "python -c 'import x'", "nvidia-smi")
        ],
        *[
            ([ran(probe, 1)], [])
            for probe in ("git merge-base a b", "uv pip show x", "systemctl is-active db", "reg query HKCU", "node -v")
        ],
        ([ran("robocopy a b", 1)], []),
        ([ran("robocopy a b", 8)], ["robocopy a b"]),
        ([ran("pytest", 1), ran("pytest | tail -2", 0, "!!!!! KeyboardInterrupt !!!!!\n2 passed in 5s")], ["pytest"]),
        ([ran("ruff check", 127), ran("npm run lint", 1, 'npm error Missing script: "lint"')], []),
    ],
)
def test_failures_that_stand(steps, standing):
    assert [failure.step.command for failure in standing_failures(steps)] == standing


@pytest.mark.parametrize(
    ("steps", "doubt"),
    [
        ([ran("pytest", 5, "no tests ran in 0.01s")], "no_tests"),
        ([ran("pytest -k typo", 5, "9 deselected in 0.01s"), ran("pytest -k total")], None),
        ([ran("pytest | head -1", 0, "...."), ran("pytest a.py")], "unknown"),
        ([ran("pytest a.py | head -1", 0, "...."), ran("pytest")], None),
        ([ran("Invoke-Pester")], "unknown"),
    ],
)
def test_doubt_about_the_last_round_of_tests(steps, doubt):
    found = doubtful_test(steps)
    assert (found and found.check.verdict) == doubt


@pytest.mark.parametrize(
    ("steps", "has_failure", "has_doubt"),
    [
        ([DOTNET_END], False, False),
        ([ran("dotnet test | tail -2", 0, DOTNET_PASSED.replace("A.dll", "B.dll") + DOTNET_PASSED)], False, True),
        ([ran("dotnet test | tail -1", 0, DOTNET_FAILED.replace("A.dll", "B.dll")), DOTNET_END], True, True),
        ([ran("dotnet test | tail -9", 0, DOTNET_PASSED)], False, False),
        ([ran("dotnet test Checks/Checks.csproj | tail -1", 0, DOTNET_PASSED)], False, False),
        ([ran("cd Shop.Tests; dotnet test | select -Last 1", 0, DOTNET_PASSED)], False, False),
        ([ran("dotnet test", 1, DOTNET_FAILED), DOTNET_END], False, False),
        ([ran("dotnet test | tail -1", 0, DOTNET_FAILED), DOTNET_END], False, False),
        ([ran("dotnet test", 1, "a.cs(1,1): error CS1002: ; expected"), DOTNET_END], False, False),
        ([ran("dotnet test", 1, DOTNET_FAILED.replace("A.dll", "B.dll") + DOTNET_PASSED), DOTNET_END], True, True),
        ([ran("dotnet test | sls '成功!|失敗!'", 0, DOTNET_PASSED)], False, False),
        ([ran("dotnet test A.Tests | tail -1; dotnet test B.Tests | tail -1", 0, DOTNET_PASSED * 2)], False, False),
        ([ran("dotnet test", 0, DOTNET_PASSED), DOTNET_END], False, False),
        ([ran("dotnet test", 0, DOTNET_PASSED.replace("net8", "net9") + DOTNET_PASSED), DOTNET_END], False, True),
        ([ran("cargo test", 101), CARGO_END], False, True),
        ([ran("npm test --workspaces | tail -2", 0, JEST_PASSED)], False, True),
        ([ran("mvn test -Dmaven.test.failure.ignore | tail -1", 0, "[INFO] BUILD SUCCESS")], False, True),
    ],
)
def test_end_of_a_run_of_several_parts_is_doubted_where_a_part_seems_to_be_missing(steps, has_failure, has_doubt):
    assert (bool(standing_failures(steps)), bool(doubtful_test(steps))) == (has_failure, has_doubt)


def test_scratch_files_that_a_wildcard_deletes_again_call_for_no_test_run():
    steps = [ran("pytest"), ran("echo 1 > try_a.py; echo 2 > try_b.py; echo 3 > cart.py"), ran("rm try_*.py")]
    assert list(untested_changes(steps, Project(("/shop",))).files) == ["/shop/cart.py"]
