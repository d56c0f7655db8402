#!/usr/bin/env bash
# Runs tests under Wine, with conda-forge's Windows builds of PowerShell 7 and Python. Started by test.ps1, as one of:
#   wine.sh python ARGUMENT...
#   wine.sh pester PESTER_MANIFEST FILE_PATTERN [EXCLUDED_TAG]
#   wine.sh wsl
set -euo pipefail
source "$(dirname "$0")/tools.sh"
source "$project_root/scripts/wine/setup.sh"

run_python() {
    cd "$project_root"
    # Every stat asks mountmgr for the volume's number, which triples the time of Python's imports. Only pwsh needs it.
    local libraries='mshtml=;mountmgr.sys='
    # UTF-8 is for pytest's own report. Each test starts from an emptied environment, and so from code page 932.
    in_wine WINEDLLOVERRIDES="$libraries" PYTHONIOENCODING=utf-8 \
        timeout 1800 wine "$windows/python.exe" "$@" </dev/null 2>&1 | cat
}

run_pester() {
    cd "$scratch"
    # Under Wine, pwsh exits 0 having run nothing unless it has a terminal, so the verdict is read from a file.
    in_wine PESTER="$(on_drive_z "$1")" PATTERN="$2" TAG="${3:-none}" PWSH="$windows/powershell/pwsh.exe" \
        RUN="$(on_drive_z "$wine_files/pester.ps1")" timeout 1500 script -qec \
        'wine "$PWSH" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File "$RUN" "$PESTER" "$PATTERN" "$TAG"' \
        terminal.txt </dev/null >/dev/null || true
    cat report.txt || true
    [ -f verdict.txt ] || { cat terminal.txt; return 1; }
    grep -q Passed verdict.txt
}

# The real Claude Code on Linux starts the Windows Python, as it does in WSL.
run_wsl() {
    cd "$project_root"
    in_wine WINEDLLOVERRIDES='mshtml=;mountmgr.sys=' env >"$scratch/variables"
    CURSOR_BRIDGE_TEST_WINE=$scratch/variables "$CURSOR_BRIDGE_PYTHON" -m pytest -q tests/system/test_wsl.py "$@"
}

require_wine_programs
ensure_windows_tools
start_wine
"run_$1" "${@:2}"
