#!/usr/bin/env bash
# Runs the Windows and scheduler tests under Wine, with conda-forge's Windows builds of PowerShell 7 and Python.
# Started by test.ps1 -Wine, which passes the path of Pester's manifest.
set -euo pipefail
source "$(dirname "$0")/tools.sh"

for program in wine wineserver script; do
    command -v $program >/dev/null || { echo "The Wine lane needs '$program' (Debian: wine, wine64, bsdutils)." >&2; exit 1; }
done

windows=$project_root/.tools/windows
ensure_conda_packages "$windows" --platform=win-64 powershell python=3.11 click
# Linked from Linux, pure-Python packages land where Windows Python does not look.
if [ -d "$windows/lib/python3.11/site-packages" ]; then
    cp -R "$windows/lib/python3.11/site-packages/." "$windows/Lib/site-packages/"
    rm -r "$windows/lib"
fi

on_drive_z() { printf 'Z:%s' "${1//\//\\}"; }
scratch=$(mktemp -d)
in_wine() {
    env -i HOME="$scratch" PATH="$PATH" LANG=C.UTF-8 TERM=dumb \
        WINEPREFIX="$scratch/prefix" WINEDEBUG=-all WINEDLLOVERRIDES=mshtml= DOTNET_EnableWriteXorExecute=0 \
        WINEPATH="$(on_drive_z "$windows");$(on_drive_z "$windows/Library/bin")" POWERSHELL_TELEMETRY_OPTOUT=1 \
        CURSOR_BRIDGE_PYTHON="$(on_drive_z "$windows/python.exe")" "$@"
}
trap 'in_wine wineserver -k || true; in_wine wineserver -w; rm -rf "$scratch"' EXIT
in_wine wine wineboot -i >/dev/null 2>&1
in_wine wine winecfg -v win10 >/dev/null 2>&1
# Started on demand, the task service races with Wine's other services, and schtasks fails without a word.
in_wine wine reg add 'HKLM\System\CurrentControlSet\Services\Schedule' /v Start /t REG_DWORD /d 2 /f >/dev/null 2>&1
in_wine wineserver -w

# Under Wine, pwsh exits 0 having run nothing unless it has a terminal, so the verdict is read from a file.
cd "$scratch"
cat >run.ps1 <<'POWERSHELL'
Import-Module $env:PESTER
$run = Invoke-Pester -Path "$env:TESTS\Windows.Tests.ps1", "$env:TESTS\Scheduler.Tests.ps1" -Output Detailed -PassThru 6>report.txt
"wine: $($run.PassedCount) passed, $($run.FailedCount) failed, $($run.SkippedCount) skipped" >>report.txt
if ($run.Result -eq 'Passed' -and $run.PassedCount) { 'passed' >verdict.txt }
POWERSHELL
in_wine PESTER="$(on_drive_z "$1")" TESTS="$(on_drive_z "$project_root/Pester")" NO_COLOR=1 \
    PWSH="$windows/powershell/pwsh.exe" timeout 1500 \
    script -qec 'wine "$PWSH" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File run.ps1' terminal.txt </dev/null >/dev/null || true
cat report.txt || cat terminal.txt
test -f verdict.txt
