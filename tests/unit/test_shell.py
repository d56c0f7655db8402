"""Which programs a command line runs, and what they do to files. No command here is ever run."""

import random
import subprocess

import pytest

from cursor_chats_bridge.shell.effects import PrintedCommit, commits_made, file_effects
from cursor_chats_bridge.shell.programs import MAX_PROGRAMS, programs
from cursor_chats_bridge.text.terminal import clean_output


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("pytest -q 2>&1 | tail -3", "pytest -q | tail -3"),
        ("a && b || c; d &\ne", "a && b || c ; d & e"),
        ("echo 'a; rm x' \"b | c\" # d; e", "echo a; rm x b | c"),
        ("a \\\n  -x \\\r\n  -y", "a -x -y"),
        ("Get-Item a `\r\n  -Force", "get-item a -Force"),
        ("cat <<'EOF' | sh -n\nrm -rf x\nEOF\nls", "cat | sh -n ; ls"),
        ("bash <<EOF\nmake\nEOF", "make"),
        ("CI=1 sudo -u me timeout -k 5 60 env A=b uv run --with x python3.12 -X dev -m pytest", "pytest"),
        ("docker compose -f a.yml exec -T -e A=1 web sh -c 'cd x && pytest' | tail", "pytest | tail"),
        ("kubectl exec -it pod -n prod -- ls", "ls"),
        ("npx --yes jest@29 a; pnpm exec vitest; npm run x", "jest a ; vitest ; npm run x"),
        ('& "C:\\Program Files\\Python\\python.exe" -m pytest tests\\a.py', "pytest tests\\a.py"),
        ('pwsh -NoProfile -Command "Invoke-Pester; exit 0"', "invoke-pester ; exit 0"),
        ("powershell -ExecutionPolicy Bypass -File .\\test.ps1 -All", "test.ps1 -All"),
        ('cmd /c "if exist out rmdir /s /q out & dir"', "rmdir /s /q out & dir"),
        ("if (Test-Path a) {Remove-Item a}", "test-path a ) remove-item a ;"),
        ("(a; b) | c", "a ; b | c"),
        ("{ a; b; } | c", "a ; b | c"),
        ("echo $(a | b) `c`", "a | b ) c ) echo $(a | b) $(c)"),
        ("for f in a b; do wc $f; done", "for f in a b ; wc $f ;"),
        ("D=out; ls $D/${D}", "ls out/out"),
        ("$out = npm test 2>&1", "npm test"),
        ("python tool.py -m fast", "python tool.py -m fast"),
        ("command -v ruff", "command -v ruff"),
        ("echo don't & dir", "echo don't & dir"),
    ],
)
def test_programs_that_really_run(line, expected):
    words = [word for one in programs(line) for word in (one.name, *one.arguments, one.followed_by) if word]
    assert " ".join(words) == expected


def test_commit_message_is_only_text():
    line = 'git commit -m "$(cat <<\'EOF\'\nDon\'t (ever) "rm -rf" > x\n\ngit push -f\nEOF\n)" && git status'
    assert [program.name for program in programs(line)] == ["cat", "git", "git"]
    assert [program.name for program in programs("git commit -m @'\nit's; rm x\n'@; ls")] == ["git", "ls"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("echo a > x.txt 2>/dev/null; echo b >>y.txt 2>&1; dir > NUL; ls 2>$null", "write x.txt, write y.txt"),
        ("cat > 'a b.py' <<EOF\nif a > b: pass\nEOF", "write a b.py"),
        ("cd api && (cd db && touch a) && tee -a ../b /c", "write api/db/a, write b, write /c"),
        ("pushd a; popd; cd b; cd -; rm x", "delete x"),
        ("sed -i 's/a/b/' a b; sed -i '' -e s/a/b/ c; sed -n 1p d", "write a, write b, write c"),
        ("perl -pi -e 's/a/b/' a; perl -Ilib b", "write a"),
        ("cp -r a b; cp a src/c lib/", "write b, write lib/a, write lib/c"),
        ("git -C api mv flour.py meal.py", "move api/flour.py api/meal.py"),
        ("mv src/a.py lib/; mv -t lib b; mv old/ new", "move src/a.py lib/a.py, move b lib/b, move old/ new"),
        ("rm -rf -- a src/{b,c}.py; git rm --cached d", "delete a, delete src/b.py, delete src/c.py"),
        ("Remove-Item -Recurse a, b -ErrorAction Stop; Remove-Item c -WhatIf; rm Env:X", "delete a, delete b"),
        ("Move-Item -Destination b -Path a", "move a b"),
        ("Rename-Item src\\a.py -NewName b.py", "move src\\a.py src\\b.py"),
        ("cd /d C:\\shop && ren a.py b.py && del /f /q c", "move C:/shop/a.py C:/shop/b.py, delete C:/shop/c"),
        ("(Get-Content a) -replace 'x','y' | Set-Content a -Encoding utf8", "write a"),
        ("@'\nrm x\n'@ | Out-File -Encoding utf8 -FilePath .\\a.py", "write .\\a.py"),
        ("New-Item -ItemType Directory a; New-Item b", "write b"),
        ("curl -sLo a.zip https://example.com; curl -o /dev/null example.com", "write a.zip"),
        ("git checkout HEAD -- a; git restore --staged b; git restore c", "write a, write c"),
        ("docker exec web sh -c 'rm a > b' > c", "write c"),
        *[
            (line, "unknown_write")
            for line in (
                *("uv run ruff format", "npx prettier --write .", "ruff check --fix", "git checkout main"),
                *("patch -p1 < a.diff", "git stash pop", "find . -name '*.o' -delete", "ls | xargs rm"),
                *("rg -l a | xargs sed -i s/a/b/", "python - <<E\nPath('a').write_text('')\nE", "gci | Remove-Item"),
            )
        ],
        *[
            (line, "")
            for line in (
                *("black --check .", "git checkout -b topic", "git stash list", "git commit -m 'rm a > b'"),
                *("[[ a > b ]]", "echo $((1 > 2))", "python -c 'print(1 > 2)'", "git apply --check a.diff"),
            )
        ],
    ],
)
def test_file_effects(line, expected):
    assert ", ".join(" ".join(filter(None, (e.kind, e.path, e.target))) for e in file_effects(line)) == expected


@pytest.mark.needs_git
def test_commits_are_read_from_what_git_prints(tmp_path):
    def git(*words):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.run(["git", *identity, *words], cwd=tmp_path, capture_output=True, encoding="utf-8").stdout

    git("init")
    output = git("commit", "--allow-empty", "-m", "Add [the] 最初")
    made = PrintedCommit(git("rev-parse", "--short", "HEAD").strip(), "Add [the] 最初")
    assert commits_made("git add -A && git commit -m x", output) == [made]
    assert commits_made("cat 'git commit.log'", output) == []


def test_any_text_is_read_without_an_error():
    pieces = [*"'\"`$(){}<>|&;\\\n #,=@\0\u3000", "<<E", "rm", "mv", "cd", "sh -c", "git", "sed -i", "ren", "$a", "-m"]
    pieces += ["python", "ssh", "exist", "not", "Get-Item", "cp", "xargs", "--", "cmd /c", "a", "@'\n", "export"]
    generator = random.Random(1)
    for _ in range(3000):
        line = generator.choice(["", " "]).join(generator.choices(pieces, k=generator.randint(1, 12)))
        assert all(effect.path or effect.kind == "unknown_write" for effect in file_effects(line)), line


@pytest.mark.parametrize("piece", ["(", "$(", '"$(', "sudo ", "eval ", "cd a;", "a;", "<<E ", "A=$A$A.;", "{", "<#"])
def test_endless_nesting_and_repetition_are_bounded(piece):
    assert len(programs(piece * 3000)) <= MAX_PROGRAMS + 20


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("\x1b[1;31mFAIL\x1b[0m a\x1b(B\x1b[m\r\n", "FAIL a\n"),
        ("10%\r50%\r100%\r\r\nnext", "100%\nnext"),
        ("|\x1b[1G\x1b[0K/\x1b[1G\x1b[0Kdone", "done"),
        ("\x1b]633;C\x07\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\ 日本語", "link 日本語"),
        ("\x1b]never ended\nkept\x1b", "never ended\nkept"),
    ],
)
def test_clean_output(raw, shown):
    assert clean_output(raw) == shown
