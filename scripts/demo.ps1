<#
.SYNOPSIS
Shows what happened in Cursor: in your own chats or, where there are none, in an invented profile.
.DESCRIPTION
If no Python with click is at hand, it makes one in .tools/. It installs no task and registers nothing with Claude.
.PARAMETER Invented
Takes the tour of the invented profile even though you have Cursor data.
.EXAMPLE
./scripts/demo.ps1 -Invented
#>
[Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSAvoidUsingWriteHost', '', Justification = 'Its output is for a person.')]
[CmdletBinding()]
param([switch] $Invented)

Set-StrictMode -Version 3.0
$ErrorActionPreference = 'Stop'
. (Join-Path $PSScriptRoot 'Tools.ps1')
. (Join-Path $ProjectRoot 'powershell/Private/Worker/Process.ps1')

function Show-Step {
    # Prints a command as it would be typed, then what it gives.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $Remark, [Parameter(Mandatory)] [scriptblock] $Command)
    Write-Host "`n# $Remark" -ForegroundColor DarkGreen
    Write-Host "PS> $("$Command".Trim())" -ForegroundColor Cyan
    # With no terminal there is no width, and Out-Host would print empty lines.
    $width = if ([Console]::IsOutputRedirected) { 100 } else { $Host.UI.RawUI.BufferSize.Width }
    Write-Host (& $Command | Out-String -Width $width).Trim("`r`n")
}

function Invoke-DemoPython {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string[]] $ArgumentList, [hashtable] $Environment = @{})
    $result = Invoke-BridgeProgram $python $ArgumentList -WorkingDirectory $PSScriptRoot -Environment $Environment
    if ($result.ExitCode) { throw "$python $ArgumentList failed: $($result.Error)" }
    if ($result.Output) { $result.Output.TrimEnd() }
}

function Show-OwnChat {
    [CmdletBinding()]
    [OutputType([void])]
    param()
    Write-Host "Reading your own Cursor data, which is never written to.`nA copy of the chats is kept in $(& $module { Get-BridgeHome })."
    Show-Step 'Take in what is new.' { Sync-CursorJournal }
    if (Get-CursorJournal -Since 09:00 -Last 1 -WarningAction SilentlyContinue) {
        Show-Step 'The latest of what was said since 09:00.' { Get-CursorJournal -Since 09:00 -Last 20 }
    }
    else { Show-Step 'Nothing was said since 09:00, so here are the latest messages.' { Get-CursorJournal -Last 6 } }
    Write-Host "`nAdd -Invented for a tour of the other cmdlets, on an invented profile."
}

function Show-Tour {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $Folder)
    $simulator = '-m', 'simulator.demo', $Folder
    Invoke-DemoPython ($simulator + 'write', 'tidy')
    $null = Sync-CursorJournal
    Invoke-DemoPython ($simulator + 'delete', 'ask')
    Show-Step 'BE TOLD. One agent is at work, and another needs you.' { Get-CursorAgent }
    Write-Host "`n# What Claude is told with your first prompt (Install-CursorBridge -LiveNotes)." -ForegroundColor DarkGreen
    Write-Host (Invoke-DemoPython (Join-Path $ProjectRoot 'python/run_worker.py'), 'brief' -Environment @{ CLAUDE_PROJECT_DIR = 'c:/src/shop' })

    $agent = Start-BridgeProcess $python ($simulator + 'finish') -WorkingDirectory $PSScriptRoot
    try { Show-Step 'REVIEW. Wait for the turn to end. The agent will say that all tests pass.' { Wait-CursorAgent shop -Timeout 1m | Get-CursorReview } }
    finally { Stop-BridgeProcess $agent }
    Show-Step 'The net change of that turn.' { Get-CursorChange -ChatId 'connection leak' }

    Show-Step 'UNDO a bad turn, and keep the next turn and your own edit.' { Undo-CursorTurn -ChatId Tidy -Turn 1 -Confirm:$false }

    Show-Step 'RECALL. Pipe in an error, and get its fix.' { "ModuleNotFoundError: No module named 'babel'" | Find-CursorChat }
    Show-Step 'Find a half-remembered chat, although Cursor has deleted it.' { Find-CursorChat where did we backfil order totals }
    Show-Step 'Read it. The pasted token was masked before it was stored.' { Get-CursorMessage 3f9b20c4 }
    Show-Step 'Save a browsable copy.' { (Get-CursorChat shop | Export-CursorChat -Path site -Format Html -Index).Name }
}

function Show-InventedChat {
    [CmdletBinding()]
    [OutputType([void])]
    param()
    $folder = [IO.Directory]::CreateDirectory((Join-Path ([IO.Path]::GetTempPath()) "cursor-chats-demo-$([IO.Path]::GetRandomFileName())")).FullName
    # Every variable by which the workers find Cursor or their own files.
    $moved = @{
        HOME = $folder; USERPROFILE = $folder; APPDATA = Join-Path $folder 'AppData/Roaming'; XDG_CONFIG_HOME = Join-Path $folder '.config'
        CURSOR_BRIDGE_HOME = Join-Path $folder 'bridge'; CURSOR_DATA_DIR = $folder; CURSOR_CONFIG_DIR = $folder
        # A click that pip installed for the user lies under the real home folder.
        PYTHONUSERBASE = Invoke-DemoPython '-c', 'import site; print(site.getuserbase())' -Environment @{ PYTHONUTF8 = '1' }
    }
    $saved = [Environment]::GetEnvironmentVariables()
    Push-Location -LiteralPath $folder
    try {
        foreach ($name in $moved.Keys) { Set-Item -LiteralPath "env:$name" -Value $moved[$name] }
        Show-Tour $folder
    }
    finally {
        foreach ($name in $moved.Keys) {
            if ($saved.ContainsKey($name)) { Set-Item -LiteralPath "env:$name" -Value $saved[$name] }
            else { Remove-Item -LiteralPath "env:$name" -ErrorAction Ignore }
        }
        Pop-Location
        Remove-Item -LiteralPath $folder -Recurse -Force -ErrorAction Continue
    }
}

$manifest = Join-Path $ProjectRoot 'CursorChatsBridge.psd1'
$module = Import-Module $manifest -PassThru
$callersPython = $env:CURSOR_BRIDGE_PYTHON
try {
    try { $env:CURSOR_BRIDGE_PYTHON = & $module { Find-BridgePython } }
    catch { Use-ToolPython }
    $python = $env:CURSOR_BRIDGE_PYTHON
    # Unlike a query, this creates nothing in the home folder.
    $status = if (-not $Invented) { & $module { Invoke-BridgeOperation status -ErrorAction Stop } }
    if ($status -and ($status.ChatCount -or @($status.Locations | Where-Object Exists).Count)) { Show-OwnChat }
    else {
        Write-Host "$(if ($status) { 'No Cursor data was found, so this' } else { 'This' }) is an invented demo profile.`nIt is in a temporary folder that is removed at the end."
        Show-InventedChat
    }
    Write-Host "`nTo go on by yourself, start $([Diagnostics.Process]::GetCurrentProcess().MainModule.FileName) and run:"
    $escape = [Management.Automation.Language.CodeGeneration]
    Write-Host "  `$env:CURSOR_BRIDGE_PYTHON = '$($escape::EscapeSingleQuotedStringContent($python))'"
    Write-Host "  Import-Module '$($escape::EscapeSingleQuotedStringContent($manifest))'"
    Write-Host '  Get-Command -Module CursorChatsBridge'
}
finally { $env:CURSOR_BRIDGE_PYTHON = $callersPython }
