# Dot-sourced by test.ps1.

function Invoke-PesterInParallel {
    # Runs each test file in a PowerShell of its own, as many at once as there are cores. Throws unless all pass.
    [CmdletBinding()]
    [OutputType([void])]
    param([string[]] $Path, [Parameter(Mandatory)] [string[]] $Module)
    if (-not $Path) { throw 'No test file matches.' }
    # The largest first, so that no long file is left to run alone at the end.
    $waiting = [Collections.Generic.Queue[string]]::new([string[]]@($Path | Sort-Object { (Get-Item -LiteralPath $_).Length } -Descending))
    $running, $passed, $failed, $skipped, $failedFiles = @(), 0, 0, 0, @()
    try {
        while ($waiting.Count -or $running) {
            while ($waiting.Count -and $running.Count -lt [Environment]::ProcessorCount) { $running += Start-PesterFile $waiting.Dequeue() $Module }
            Start-Sleep -Milliseconds 100
            foreach ($run in @($running | Where-Object { $_.Process.HasExited })) {
                $running = @($running -ne $run)
                $run.Output.Result + $run.Errors.Result -split '\r?\n' -notmatch '^(Starting disc|Discovery found|Running tests|Tests (completed|Passed)|$)' | Out-Host
                if ($run.Output.Result -match 'Tests Passed: (\d+), .*Failed: (\d+), .*Skipped: (\d+)') {
                    $passed += $Matches[1]; $failed += $Matches[2]; $skipped += $Matches[3]
                }
                if ($run.Process.ExitCode) { $failedFiles += $run.Name }
            }
        }
    }
    finally { $running | Where-Object { -not $_.Process.HasExited } | ForEach-Object { $_.Process.Kill() } }
    "Pester: $passed passed, $failed failed, $skipped skipped" | Out-Host
    if ($failedFiles) { throw "Failures in $($failedFiles -join ', ')." }
    if (-not $passed) { throw 'No test passed.' }
}

function Start-PesterFile {
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'Only runs tests.')]
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [string] $Path, [Parameter(Mandatory)] [string[]] $Module)
    $variables = @{
        PESTER_MODULES = $Module -join [IO.Path]::PathSeparator; PESTER_FILE = $Path
        # A short-lived PowerShell otherwise spends a quarter of its time compiling its own code again.
        DOTNET_TieredPGO = '0'; DOTNET_EnableWriteXorExecute = '0'; DOTNET_TC_CallCountThreshold = '1000'
    }
    $command = 'Import-Module ($env:PESTER_MODULES -split [IO.Path]::PathSeparator); ' +
    'exit [int]((Invoke-Pester -Path $env:PESTER_FILE -PassThru).Result -ne ''Passed'')'
    Start-ToolShell $command $variables | Add-Member -NotePropertyName Name -NotePropertyValue (Split-Path -Leaf $Path) -PassThru
}
