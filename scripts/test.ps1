<#
.SYNOPSIS
Sets up the tools in .tools/ and runs ruff, mypy, PSScriptAnalyzer and both test suites.
.PARAMETER Only
Runs only these checks, separated by commas: ruff, mypy, analyzer, pytest, pester, pytest-3.14,
wine-pytest, wine-pester, wine-wsl. "wine" stands for the last three.
.PARAMETER Filter
Runs only the Pester files whose names contain this, and the pytest tests that it selects as an expression of -k.
.PARAMETER AllPythons
Also runs the tests marked "platform" on Python 3.14 from conda-forge, on Linux or macOS.
.PARAMETER Wine
Also runs those tests, and Pester's for Windows, with Windows builds of PowerShell and Python, on x86-64 Linux.
.PARAMETER Full
Leaves nothing out on Python 3.14 and under Wine, where -AllPythons or -Wine asks for them.
.EXAMPLE
./scripts/test.ps1 -Only pester -Filter Install
#>
[Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSAvoidUsingWriteHost', '', Justification = 'Its output is for a person.')]
[CmdletBinding()]
param([string[]] $Only, [string] $Filter, [switch] $AllPythons, [switch] $Wine, [switch] $Full)

Set-StrictMode -Version 3.0
$ErrorActionPreference = 'Stop'
. (Join-Path $PSScriptRoot 'Tools.ps1')
. (Join-Path $PSScriptRoot 'ParallelPester.ps1')

$pytest = @('-m', 'pytest', '-q', '-n', 'auto', '--dist', 'worksteal') + @(if ($Filter) { '-k', $Filter })
$platformOnly = @(if (-not $Full) { '-m', 'platform' })
$pesterFiles = "*$Filter*.Tests.ps1"

# A check throws to fail. The analyzer alone may instead return why it did not run, unless it was asked for by name.
$checks = [ordered]@{
    ruff          = {
        Invoke-Tool $env:CURSOR_BRIDGE_PYTHON '-m', 'ruff', 'check'
        Invoke-Tool $env:CURSOR_BRIDGE_PYTHON '-m', 'ruff', 'format', '--check'
    }
    mypy          = { Invoke-Tool $env:CURSOR_BRIDGE_PYTHON '-m', 'mypy' }
    analyzer      = {
        try { $analyzer = Get-ToolModule PSScriptAnalyzer 1.24.0 }
        catch {
            if ($Only) { throw }
            return 'not run: PSScriptAnalyzer could not be installed from the PowerShell Gallery'
        }
        Import-Module $analyzer
        $findings = @('CursorChatsBridge.psd1', 'CursorChatsBridge.psm1', 'powershell', 'scripts' |
                ForEach-Object { Invoke-ScriptAnalyzer -Path $_ -Recurse -Severity Warning, Error })
        $findings | Out-Host
        if ($findings) { throw "$($findings.Count) findings." }
    }
    pytest        = {
        Use-ToolClaude
        if ([Environment]::OSVersion.Platform -eq 'Win32NT') { Invoke-Tool $env:CURSOR_BRIDGE_PYTHON $pytest }
        else { Invoke-Tool bash (@('scripts/unprivileged.sh', $env:CURSOR_BRIDGE_PYTHON) + $pytest) }
    }
    pester        = {
        Use-ToolClaude
        $manifests = @(Get-ToolPester)
        # Packaging needs PSResourceGet, which only PowerShell 7 ships.
        if ($PSVersionTable.PSEdition -eq 'Desktop') { $manifests += Get-ToolModule Microsoft.PowerShell.PSResourceGet 1.1.1 }
        Invoke-PesterInParallel -Path @(Get-ChildItem -LiteralPath Pester -Filter $pesterFiles | ForEach-Object { $_.FullName }) -Module $manifests
    }
    'pytest-3.14' = { Use-ToolClaude; Invoke-Tool bash (@('scripts/other-python.sh', '3.14') + $pytest + $platformOnly) }
    'wine-pytest' = { Invoke-Tool bash (@('scripts/wine.sh', 'python') + $pytest + $platformOnly + @('-p', 'support.wine_skips')) }
    'wine-pester' = { Invoke-Tool bash (@('scripts/wine.sh', 'pester', (Get-ToolPester), $pesterFiles) + @(if (-not $Full) { 'Full' })) }
    'wine-wsl'    = { Use-ToolClaude; Invoke-Tool bash 'scripts/wine.sh', 'wsl' }
    wine          = {
        $background.Process.WaitForExit()
        $background.Output.Result, $background.Errors.Result | Out-Host
        if ($background.Process.ExitCode) { throw 'See the summary above.' }
    }
}

function Start-WineCheck {
    # Wine waits much of its time, so its checks run beside the others, in a second run of this script.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'Only runs tests.')]
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [string[]] $Name)
    # Both runs need these, and only one may fetch them.
    Use-ToolClaude
    $null = Get-ToolPester
    $variables = @{ TEST_SCRIPT = $PSCommandPath; TEST_ONLY = $Name -join ','; TEST_FILTER = $Filter; TEST_FULL = "$Full" }
    Start-ToolShell '& $env:TEST_SCRIPT -Only $env:TEST_ONLY -Filter $env:TEST_FILTER -Full:($env:TEST_FULL -eq ''True''); exit $LASTEXITCODE' $variables
}

# powershell -File passes a list as one string.
$names = @(if ($Only) { $Only -split ',' } else { 'ruff', 'mypy', 'analyzer', 'pytest', 'pester' })
if ($AllPythons) { $names += 'pytest-3.14' }
if ($Wine -or 'wine' -in $names) { $names += 'wine-pytest', 'wine-pester', 'wine-wsl' }
$names = @($names -ne 'wine' | Select-Object -Unique)
foreach ($name in $names) {
    if (-not $checks.Contains($name)) { throw "There is no check named '$name'. Choose from: $($checks.Keys -join ', ')." }
}

$callersPython, $callersPath = $env:CURSOR_BRIDGE_PYTHON, $env:PATH
$background = $null
Push-Location -LiteralPath $ProjectRoot
try {
    Use-ToolPython '-r', 'python/requirements.txt', 'uv', 'hatchling', 'pytest', 'pytest-xdist', 'ruff', 'mypy'
    $wineChecks = @($names -like 'wine-*')
    if ($wineChecks -and $wineChecks.Count -lt $names.Count) {
        $names = @($names -notlike 'wine-*') + 'wine'
        $background = Start-WineCheck $wineChecks
    }
    $outcomes = foreach ($name in $names) {
        Write-Host "`n== $name"
        $clock = [Diagnostics.Stopwatch]::StartNew()
        $outcome = try { @(& $checks[$name]; 'passed')[0] } catch { "FAILED: $_" }
        '{0,-13}{1,4:N0} s  {2}' -f $name, $clock.Elapsed.TotalSeconds, $outcome
    }
}
finally {
    if ($background -and -not $background.Process.HasExited) { $background.Process.Kill() }
    Pop-Location
    $env:CURSOR_BRIDGE_PYTHON, $env:PATH = $callersPython, $callersPath
}
Write-Host "`n== summary`n$($outcomes -join "`n")"
exit [int][bool]($outcomes -cmatch 'FAILED')
