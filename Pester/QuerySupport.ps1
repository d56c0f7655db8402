# Dot-sourced by the tests of the query cmdlets, in BeforeAll.

. (Join-Path $PSScriptRoot 'Support.ps1')
Import-Module $Manifest -Force

function Add-DemoProfile {
    # The chats of scripts/simulator/demo.py: leak (7c1e) and backfill (3f9b) in shop, and a Japanese one (a85d).
    [OutputType([void])]
    param([string] $Step = 'write')
    $null = Invoke-Cursor "from simulator import demo; demo.$Step(cursor.home)"
}

function Watch-Python {
    # From now on, every Python that starts adds its process id to the file that this returns.
    [OutputType([string])]
    param([Parameter(Mandatory)] [psobject] $Scratch, [string] $ThenRun)
    $code = "import os`nwith open(os.path.join(os.path.dirname(__file__), 'started'), 'a') as f: print(os.getpid(), file=f)`n$ThenRun"
    [IO.File]::WriteAllText((Join-Path $Scratch.Bin 'sitecustomize.py'), $code)
    $env:PYTHONPATH = $Scratch.Bin
    Join-Path $Scratch.Bin 'started'
}

function Wait-Until {
    [OutputType([void])]
    param([Parameter(Mandatory)] [scriptblock] $Condition)
    $deadline = [datetime]::UtcNow.AddSeconds(60)
    while (-not (& $Condition)) {
        if ([datetime]::UtcNow -gt $deadline) { throw "Still not so after a minute: $Condition" }
        Start-Sleep -Milliseconds 50
    }
}

function Start-Background {
    # Runs commands in another runspace. Its Shell.Stop() is what Ctrl+C does; Shell.Dispose() cleans up.
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [string] $Code)
    $shell = [powershell]::Create().AddScript("Import-Module `$args[0]; $Code").AddArgument($Manifest)
    $nothing, $output = [Management.Automation.PSDataCollection[psobject]]::new(), [Management.Automation.PSDataCollection[psobject]]::new()
    $nothing.Complete()
    [pscustomobject]@{ Shell = $shell; Output = $output; Run = $shell.BeginInvoke($nothing, $output) }
}
